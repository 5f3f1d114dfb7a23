"""The state machine. It has no I/O, and time arrives as an argument."""

from dataclasses import replace

from firmware.core import answers, commands, events, menus, pairing, planning, teaching, telling
from firmware.core.calibration import Calibration
from firmware.core.commands import Choice, Command, Question
from firmware.core.events import Effect, Now, Report
from firmware.core.games.days import DAYS_GAME
from firmware.core.lessons import not_learnt
from firmware.core.plans import NO_CLOCK
from firmware.core.results import Fault, Refused
from firmware.core.screen import Screen, ScreenKind
from firmware.core.sitting import Sitting
from firmware.core.state import Asking, Calibrating, Idle, LastRead, ReadingDice, State, Teaching
from firmware.errors import ConfirmError, ConflictError, InputError
from vision.results import Outcome, Reading, Reason
from vision.stream import throws
from vision.stream.observations import AtRest, InMotion
from vision.stream.throws import TrayState

# How long a screen stays up before the idle one returns. A result stays, unless a plan follows it.
SHOWN_FOR_S = {
    ScreenKind.NEW_GAME: 2.5,
    ScreenKind.REFUSAL: 10,
    ScreenKind.START_OVER: 15,
    ScreenKind.CELEBRATION: 15,
    ScreenKind.NOTICE: 45,
}
DAYS_SHOWN_FOR_S = 300
# With no press for this long a question closes, and the wait for a lesson or for this week's throw ends.
QUESTION_OPEN_FOR_S, WAIT_FOR_DICE_S = 45, 300
# Longer than waking the camera, the wait for rolling dice and the camera's own time-out together.
ANSWER_WITHIN_S, CALIBRATE_WITHIN_S = 20, 60
NO_ANSWER = "The camera is not answering. Check its cable."
BUSY = "The dice are being read. Try again in a moment."
# These screens say nothing of what is stored, so they carry neither the news nor a warning.
ABOUT_THE_MOMENT = (ScreenKind.READING, ScreenKind.QUESTION, ScreenKind.FAULT, ScreenKind.NOTICE)


def step(state: State, event: Command | Report, now: Now) -> tuple[State, tuple[Effect, ...]]:
    """The state after an event, and what the loop must then do. A bad command raises InputError."""
    after = planning.follow_clock(state, now, event.rolls if isinstance(event, events.Loaded) else None)
    after = _on_command(after, event, now) if isinstance(event, Command) else _on_report(after, event, now)
    after = teaching.with_end_said(state, after)
    if after.watching != state.watching or (after.setup.auto and after.game.name != state.game.name):
        after = after.doing(events.SetWatching(after.watching))
    return (replace(after, effects=()) if after.effects else after), after.effects


def view(state: State) -> Screen:
    """What every display shows in this state."""
    screen = _screen(state)
    if screen.kind in ABOUT_THE_MOMENT:
        return replace(screen, attempt=state.attempt)
    warning = None if screen.kind is ScreenKind.REFUSAL else state.not_saved
    return replace(screen, lines=(*screen.lines, *state.news), warning=warning, attempt=state.attempt)


def _screen(state: State) -> Screen:
    match state.activity:
        case ReadingDice():
            return Screen(kind=ScreenKind.READING, headline="Reading...")
        case Calibrating():
            return Screen(kind=ScreenKind.READING, headline="Calibrating...")
        case Asking(question) | Teaching(question=Question() as question):
            return question.screen()
    if state.notice and not state.notice_expired:
        return state.notice
    if state.fault:
        return Fault(state.fault).screen()
    if state.teaching:
        return state.teaching.screen()
    ready = replace(state.game.opening_screen(), kind=ScreenKind.READY)
    if state.for_this_week and state.game.shows_plan:
        return replace(ready, headline="For this week")
    if state.setup.mistakes and state.attempt == state.setup.first_attempt:
        lines = (state.setup.mistakes[0], "The rest works. Press to play.")
        return Screen(kind=ScreenKind.FAULT, headline="Check settings", lines=lines)
    return (state.plans.screen() if state.game.shows_plan else state.game.idle_screen()) or ready


def _on_command(state: State, command: Command, now: Now) -> State:
    handled = (
        (isinstance(state.activity, Teaching) and teaching.on_button(state, state.activity, command, now))
        or _on_button(state, command, now)
        or _on_play(state, command, now)
        or _on_plans(state, command, now)
        or _on_upkeep(state, command, now)
    )
    return handled or state


def _on_button(state: State, command: Command, now: Now) -> State | None:
    match command, state.activity:
        case commands.Tap(), Asking(question) as asking:
            # The dice are read as well. If they have changed, the tap was meant for them.
            state = state.begin(replace(asking, question=question.stepped(), rechecking=not state.fault), now)
            return state if state.fault else state.doing(events.ReadDice(state.attempt, now.s))
        case commands.Press() | commands.Tap(), _:
            by_button = isinstance(command, commands.Tap) and command.may_ask
            return _read(state, ReadingDice(by_button=by_button, sitting=state.teaching), now)
        case commands.Hold(), Asking(question):
            return _choose(replace(state, game_before_hold=None), question.choices[question.selected], now)
        case commands.Hold() | commands.LongHold(), Calibrating():
            return state
        case commands.Hold() | commands.LongHold(), ReadingDice(sitting=Sitting() as sitting):
            return _on_command(teaching.go_on(state, sitting, now), command, now)
        case commands.Hold(), _:
            return _switch_game(replace(state, game_before_hold=state.game.name), _next_game(state), now)
        case commands.LongHold(after_hold), _ if state.game_before_hold or not after_hold:
            state = _switch_game(state, (after_hold and state.game_before_hold) or state.game.name, now)
            state = _interrupted(replace(state, game_before_hold=None), now)
            return _ask(
                state, Asking(menus.menu(state), state.in_view if state.answers_throws else None), now
            )
        case commands.Choose(number, index), Asking(question) if (
            number == state.questions_asked and index in range(len(question.choices))
        ):
            return _choose(state, question.choices[index], now)
        case commands.Choose(number, index), Teaching(sitting) if (
            number == state.questions_asked and index in range(len(choices := teaching.choices_of(sitting)))
        ):
            return _choose(state, choices[index], now)
        case commands.Choose(), ReadingDice(sitting=Sitting()):
            raise InputError(BUSY)
        case commands.Choose(), _:
            raise InputError("That question is no longer open.")
        case commands.Ask(question), _:
            return _ask(state, Asking(question), now)
    return None


def _on_play(state: State, command: Command, now: Now) -> State | None:
    match command:
        case commands.SwitchGame() | commands.ThrowForThisWeek() if isinstance(state.activity, Calibrating):
            raise InputError(BUSY)
        case commands.SwitchGame(name):
            return _switch_game(state.showing(None, now) if state.teaching else state, name, now)
        case (
            commands.MakeMove() | commands.Tell() | commands.CorrectDie() | commands.UseColours()
            | commands.Undo() | commands.Remember() | commands.Teach(on=True)
        ) if isinstance(state.activity, ReadingDice | Calibrating):  # fmt: skip
            raise InputError(BUSY)
        case (
            commands.Tell(attempt=int(meant))
            | commands.CorrectDie(attempt=int(meant))
            | commands.UseColours(int(meant))
        ) if meant != state.attempt:
            raise InputError("The dice have been read again since. Look again.")
        case commands.MakeMove(move):
            return telling.make_move(state, move, now)
        case commands.Tell(values, by_question=True) if state.last_read and len(values) < len(
            telling.doubts_to_tell(state)
        ):
            seen = state.last_read.untold or state.last_read.outcome
            return _ask(state, Asking(menus.which_face(state, values), seen), now)
        case commands.Tell(values):
            return telling.tell(state, values, now)
        case commands.CorrectDie():
            return telling.correct(state, command, now)
        case commands.Remember():
            return telling.remember(state, command)
        case commands.Undo():
            return telling.undo(state, now)
        case commands.UseColours():
            if not (refused := answers.refused_pair(state)):
                raise InputError("No two dice have been refused for their colours.")
            return _read(state, ReadingDice(refused_pair=refused), now)
        case commands.Teach(on=True):
            state = replace(state, news=()).with_table(last_read=None)
            return teaching.go_on(state, state.teaching or Sitting(), now)
        case commands.TeachOn(sitting):
            return teaching.go_on(state, sitting, now)
        case commands.Teach(on=False) if state.teaching:
            return state.showing(None, now)
        case commands.ForgetFaces(faces):
            return telling.forget(state, events.ChangeLessons(removed=faces))
    return None


def _on_plans(state: State, command: Command, now: Now) -> State | None:
    match command:
        case commands.TakeBack(None):
            if state.plans.latest is None:
                raise InputError("No days are chosen.")
            return _on_plans(state, commands.TakeBack(state.plans.latest.id), now)
        case commands.TakeBack(roll_id):
            return telling.forget_lessons_of(planning.on_command(state, command, now), roll_id)
        case commands.BringBack() | commands.Move() | commands.AddPlan():
            return planning.on_command(state, command, now)
        case commands.CorrectPlan():
            return telling.correct_plan(state, command, now)
        case commands.ThrowForThisWeek():
            if not state.plans.clock_is_set:
                raise InputError(NO_CLOCK)
            state = _interrupted(_switch_game(state, DAYS_GAME, now), now)
            return replace(state, for_this_week=True, news=()).showing(None, now)
        case commands.SetTitle(title):
            return replace(state, title=title).doing(events.SaveTitle(title))
    return None


def _on_upkeep(state: State, command: Command, now: Now) -> State | None:
    match command:
        case commands.Calibrate() | commands.Restart() | commands.Say() | commands.LetIn() if (
            state.waits_for_camera
        ):
            raise InputError(BUSY)
        case commands.Calibrate() if state.fault:
            raise ConflictError(state.fault)
        case commands.Calibrate():
            return state.begin(Calibrating(), now).doing(events.Measure())
        case commands.ForgetCalibration():
            return _with_calibration(state, state.calibration.forgotten())
        case commands.SetTray(area):
            return _with_calibration(state, replace(state.calibration, tray=area))
        case commands.Say(screen):
            return state.showing(screen, now)
        case commands.ShowAddress():
            return state.doing(events.FindAddress())
        case commands.AskToPair():
            return pairing.ask(state, command, now)
        case commands.LetIn(number):
            return pairing.let_in(state, number, now)
        case commands.ForgetPhones():
            return replace(state, phones=())
        case commands.SwitchOff() if not state.setup.can_switch_off:
            raise InputError("Only the installed service can switch the Pi off.")
        case commands.SwitchOff(confirmed=False) | commands.Restart(afresh=True, confirmed=False) if (
            state.not_saved
        ):
            raise ConfirmError(f"{state.not_saved} Go on, and lose what is not saved?", "Lose the unsaved?")
        case commands.SwitchOff():
            return state.doing(events.Exit(switch_off=True))
        case commands.Restart(prepare, afresh):
            state = state.showing(None, now) if state.teaching else state
            return state.doing(events.Exit(prepare=prepare, afresh=afresh))
    return None


def _on_report(state: State, report: Report, now: Now) -> State:
    match report, state.activity:
        case events.DiceRead(state.attempt, outcome, frame, survey), ReadingDice() as reading:
            return _answer(state, reading, LastRead(outcome=outcome, frame=frame, survey=survey), now)
        case events.DiceRead(state.attempt, outcome, frame, survey), Asking(rechecking=True) as asking:
            if not _have_changed(asking, outcome):
                return replace(
                    state, activity=replace(asking, rechecking=False, about=asking.about or outcome)
                )
            read = LastRead(outcome=outcome, frame=frame, survey=survey)
            return _answer(answers.next_attempt(state), ReadingDice(by_button=True), read, now)
        case events.Observed(AtRest(outcome) as rest), Asking(rechecking=False) as asking:
            if not _have_changed(asking, outcome):
                state = replace(state, activity=replace(asking, about=asking.about or outcome))
                return _on_rest(state, rest, report, now)
            if isinstance(outcome, Reading) or rest.lasting:
                return _on_report(state.showing(None, now), report, now)
        case events.Observed(InMotion(outcome)), _ if state.answers_throws:
            return state.with_table(tray=throws.after_motion(state.table.tray, outcome))
        case events.Observed(AtRest() as rest), Idle():
            return _on_rest(state, rest, report, now)
        case events.WatchingRestarted(), _:
            tray = TrayState(answered=state.table.tray.answered, misread=state.table.tray.misread)
            return replace(state, in_view=None).with_table(tray=tray)
        case events.Measured(measured, message), _:
            if measured:
                state = _with_calibration(state, state.calibration.after(measured))
            kind, headline = (
                (ScreenKind.NOTICE, "Calibrated") if measured else (ScreenKind.REFUSAL, "Cannot calibrate")
            )
            if isinstance(state.activity, Calibrating):
                return state.showing(Screen(kind=kind, headline=headline, lines=(message,)), now)
        case events.CameraFailed(message), _:
            return _camera_failed(state, message, now)
        case events.CameraRecovered(), _:
            return replace(state, fault=None)
        case events.Learnt() as learnt, _:
            return telling.on_learnt(state, learnt)
        case events.PicturesTaken(sitting, complaint), _:
            return teaching.go_on(state, sitting, now, not_learnt(complaint) if complaint else None)
        case events.Loaded(title=title), _:
            return replace(state, title=title)
        case events.CalibrationLoaded(calibration), _:
            return replace(state, calibration=calibration).doing(events.SetUp(calibration, is_saved=True))
        case events.SavingChanged(warning), _:
            return replace(state, not_saved=warning)
        case events.Failed(message), _:
            return state.showing(Screen(kind=ScreenKind.REFUSAL, headline="Not done", lines=(message,)), now)
        case events.Tick(), _:
            return _on_tick(pairing.follow_clock(state, now), now)
    return state


def _on_rest(state: State, rest: AtRest, seen: events.Observed, now: Now) -> State:
    if not state.answers_throws or state.fault:
        return state
    read = LastRead(outcome=rest.outcome, frame=seen.frame, survey=seen.survey)
    return answers.answer_rest(state, rest, read, now)


def _on_tick(state: State, now: Now) -> State:
    waited_s, activity = now.s - state.since_s, state.activity
    if state.waits_for_camera:
        limit_s = CALIBRATE_WITHIN_S if isinstance(activity, Calibrating) else ANSWER_WITHIN_S
        return (
            _camera_failed(state, NO_ANSWER, now).doing(events.CheckCamera()) if waited_s > limit_s else state
        )
    open_for_s = {Asking: QUESTION_OPEN_FOR_S, Teaching: WAIT_FOR_DICE_S}
    if waited_s > open_for_s.get(type(activity), float("inf")):
        return state.showing(None, now)
    if state.for_this_week and waited_s > WAIT_FOR_DICE_S:
        state = replace(state, for_this_week=False)
    if state.notice and not state.notice_expired:
        otherwise_s = DAYS_SHOWN_FOR_S if state.game.shows_plan else float("inf")
        if waited_s > SHOWN_FOR_S.get(state.notice.kind, otherwise_s):
            return replace(state, notice_expired=True)
    return state


def _read(state: State, reading: ReadingDice, now: Now) -> State:
    """Begin an attempt. A press during a read joins that read."""
    if isinstance(state.activity, ReadingDice):
        return state
    state = answers.next_attempt(state)
    if isinstance(state.activity, Calibrating):
        return _failure(state, "I am calibrating. Press again in a moment.", now)
    if state.fault:
        return _failure(_at_rest(state, now), state.fault, now)
    return state.begin(reading, now).doing(events.ReadDice(state.attempt, now.s))


def _answer(state: State, reading: ReadingDice, read: LastRead, now: Now) -> State:
    """Answer a press. If the button found no throw to play, the game may ask how to end the turn."""
    state = replace(state, in_view=read.outcome)
    if sitting := reading.sitting:
        return state.begin(Teaching(sitting), now).doing(
            events.TakePictures(sitting, read.outcome, read.frame)
        )
    if reading.refused_pair:
        state = answers.use_pair_if_there(state, reading.refused_pair, read.outcome)
        read = replace(read, outcome=answers.as_the_owners_pair(state, read.outcome))
    state = answers.answer_press(state, read, now)
    result = next(effect.result for effect in state.effects if isinstance(effect, events.Publish))
    must_wait = isinstance(result, Refused) and result.refusal.reason is Reason.TURN_OVER
    if reading.by_button and (result.repeat or must_wait):
        for choice in state.game.menu():
            if choice.ends_turn and isinstance(choice.command, commands.Ask):
                return _ask(state, Asking(choice.command.question, read.outcome, throw_waits=must_wait), now)
    return state


def _choose(state: State, choice: Choice, now: Now) -> State:
    """Carry out a choice. One that must be confirmed leads to another question."""
    asking = state.activity if isinstance(state.activity, Asking) else Asking(Question("", ()))
    waiting, state = state.last_read if asking.throw_waits else None, state.showing(None, now)
    if choice.command is None:
        return state
    try:
        state = _on_command(state, choice.command, now)
    except ConfirmError as unconfirmed:
        assert isinstance(choice.command, commands.Confirmable)
        yes = Choice("Yes", replace(choice.command, confirmed=True))
        state = _ask(state, Asking(commands.question(unconfirmed.prompt, [yes])), now)
    if isinstance(following := state.activity, Asking):
        return replace(state, activity=replace(following, about=following.about or asking.about))
    if waiting and state.game.under_way:  # The next player's throw, which had to wait for this choice.
        return answers.answer_press(state, replace(waiting, outcome=Reading(waiting.outcome.dice)), now)
    return state


def _ask(state: State, activity: Asking, now: Now) -> State:
    return replace(state, questions_asked=state.questions_asked + 1).begin(activity, now)


def _have_changed(asking: Asking, outcome: Outcome) -> bool:
    return asking.about is not None and throws.has_changed(asking.about, outcome)


def _with_calibration(state: State, calibration: Calibration) -> State:
    return replace(state, calibration=calibration).doing(events.SetUp(calibration))


def _next_game(state: State) -> str:
    cycle = state.setup.cycle or tuple(game.name for game in state.games)
    return cycle[(cycle.index(state.game.name) + 1) % len(cycle) if state.game.name in cycle else 0]


def _switch_game(state: State, name: str, now: Now) -> State:
    if name == state.game.name:
        return state
    games = tuple(sorted(state.games, key=lambda game: game.name != name))
    return replace(_interrupted(state, now), games=games).showing(games[0].opening_screen(), now)


def _interrupted(state: State, now: Now) -> State:
    """A press that will now get no reading still gets its answer."""
    is_reading = isinstance(state.activity, ReadingDice)
    return (
        _failure(state, "Something else was chosen before the dice were read.", now) if is_reading else state
    )


def _camera_failed(state: State, message: str, now: Now) -> State:
    if isinstance(state.activity, Asking):
        return replace(state, fault=message, activity=replace(state.activity, rechecking=False))
    if isinstance(state.activity, ReadingDice):
        state = _failure(state, message, now)
    if state.waits_for_camera:
        state = _at_rest(state, now)
    # A missing camera fails again every few seconds. That must not cut short a notice that is being read.
    stays = state.fault and state.notice and state.notice.kind is ScreenKind.NOTICE
    return replace(state, fault=message, notice=state.notice if stays else None)


def _at_rest(state: State, now: Now) -> State:
    """The state that waits for a press. Teaching goes on."""
    return state.begin(Teaching(state.teaching) if state.teaching else Idle(), now)


def _failure(state: State, message: str, now: Now) -> State:
    return answers.record(state, Fault(message), now).doing(events.Publish(Fault(message)))
