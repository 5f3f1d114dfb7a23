"""The state machine. It has no I/O, and time arrives as an argument."""

from dataclasses import replace

from firmware.core import answers, events, menus
from firmware.core.events import Effect, Event
from firmware.core.game import Game
from firmware.core.plans import Plans
from firmware.core.questions import Question
from firmware.core.results import Fault, Refused
from firmware.core.screen import Screen, ScreenKind
from firmware.core.state import State, Step
from firmware.core.teaching import lessons_of, prompt_for, tellable_doubts
from firmware.errors import InputError
from procedure.dice import FACES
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
# With no press for this long, a question closes, and teaching stops.
QUESTION_OPEN_FOR_S, TEACHING_WAITS_S = 45, 300
PHONE_ASKS_FOR_S = 60
# A phone may ask only once the device has been left alone for this long. Players think between throws.
LEFT_ALONE_S, LEFT_ALONE_IN_A_GAME_S = 15, 120
# A hold that is reported sooner than this after a phone asked was begun for something else.
TIME_TO_NOTICE_S = 2
# Longer than waking the camera, the wait for rolling dice and the camera's own time-out together.
ANSWER_WITHIN_S = 20
NO_ANSWER = "The camera is not answering. Check its cable."
CALIBRATING = Screen(kind=ScreenKind.READING, headline="Calibrating...")


def step(state: State, event: Event, now_s: float) -> Step:
    """The state after an event, and what the loop must then do. A bad request raises InputError."""
    handled = (
        _on_phone(state, event, now_s)
        or _on_button(state, event, now_s)
        or _on_camera(state, event, now_s)
        or _on_request(state, event, now_s)
        or _on_loop(state, event, now_s)
    )
    after, effects = handled or (state, [])
    if after.watching != state.watching or (after.auto and after.game.name != state.game.name):
        effects = [
            *(it for it in effects if not isinstance(it, events.SetWatching)),
            events.SetWatching(after.watching),
        ]
    return after, effects


def view(state: State) -> Screen:
    """What every display shows in this state."""
    if state.reading:
        screen = Screen(kind=ScreenKind.READING, headline="Reading...")
    elif state.question:
        screen = state.question.screen()
    elif state.notice:
        screen = state.notice
    elif state.fault:
        screen = Fault(state.fault).screen()
    elif state.teaching:
        screen = prompt_for(state.teaching)
    elif state.mistakes and not state.attempt:
        lines = (state.mistakes[0], "The rest works. Press to play.")
        screen = Screen(kind=ScreenKind.FAULT, headline="Check settings", lines=lines)
    elif state.game.shows_plan and state.plans and (plan := state.plans.screen()):
        screen = plan
    else:
        screen = state.game.idle_screen() or replace(state.game.opening_screen(), kind=ScreenKind.READY)
    return replace(screen, attempt=state.attempt)


def _on_phone(state: State, event: Event, now_s: float) -> Step | None:
    """A phone's request to be let in, and whatever happens while that is open."""
    asking, waited_s = state.question and state.question.uninvited, now_s - state.since_s
    match event:
        case events.PhoneAsks() if asking:
            raise InputError("Another phone is asking. Hold the button only if that one is yours too.")
        case events.PhoneAsks():
            in_a_game = state.attempt and (state.game.in_mid_turn or state.game.under_way)
            too_soon = waited_s < (LEFT_ALONE_IN_A_GAME_S if in_a_game else LEFT_ALONE_S)
            if too_soon or state.reading or state.question or state.teaching:
                raise InputError("The device is in use. Leave its button alone for a while.")
            return _ask(state, menus.let_in(event), None, now_s), []
        case events.LetIn(ticket):
            return replace(state, let_in=ticket), []
        case events.Held() if waited_s >= TIME_TO_NOTICE_S:
            return None
        case events.Chose():
            return None
        case events.Tick() if asking and waited_s > PHONE_ASKS_FOR_S:
            return replace(state, question=None, since_s=now_s), []
        case _ if asking:
            after, effects = step(replace(state, question=None), event, now_s)
            played = (after.since_s, after.attempt) != (state.since_s, state.attempt)
            return after if played else replace(after, question=state.question), effects
    return None


def _on_button(state: State, event: Event, now_s: float) -> Step | None:
    match event:
        case events.Tapped() if state.question:
            # The dice are read as well. If they have changed, the tap was meant for them.
            state = replace(
                state, question=state.question.stepped(), since_s=now_s, rechecking=not state.fault
            )
            return state, [events.ReadDice(state.attempt, now_s)] if state.rechecking else []
        case events.Pressed() | events.Tapped() if state.fault:
            return replace(state, attempt=state.attempt + 1), _failure(state, state.fault)
        case events.Pressed() | events.Tapped() if not state.reading:
            by_button = isinstance(event, events.Tapped) and event.may_ask
            state = replace(
                _dismissed(state, now_s), attempt=state.attempt + 1, reading=True, by_button=by_button
            )
            return state, [events.ReadDice(state.attempt, now_s)]
        case events.Held() if state.question:
            return _choose(
                replace(state, game_before_hold=None), state.question, state.question.selected, now_s
            )
        case events.Held() if state.teaching:
            return step(replace(state, game_before_hold=None), events.Teach(on=False), now_s)
        case events.Held():
            return _switch_game(replace(state, game_before_hold=state.game.name), _next_game(state), now_s)
        case events.LongHeld(after_hold) if state.game_before_hold or not after_hold:
            state, effects = _switch_game(
                state, (after_hold and state.game_before_hold) or state.game.name, now_s
            )
            in_view = state.in_view if state.answers_throws else None
            return _ask(replace(state, game_before_hold=None), menus.menu(state), in_view, now_s), effects
    return None


def _on_camera(state: State, event: Event, now_s: float) -> Step | None:
    match event:
        case events.DiceRead(attempt, outcome, frame) if state.reading and attempt == state.attempt:
            return _answer(replace(state, reading=False, since_s=now_s), outcome, frame, now_s)
        case events.DiceRead(attempt, outcome, frame) if state.rechecking and attempt == state.attempt:
            if not _dice_have_changed(state, outcome):
                return replace(state, rechecking=False, asked_about=state.asked_about or outcome), []
            return _answer(replace(_dismissed(state, now_s), attempt=attempt + 1), outcome, frame, now_s)
        case events.Observed(AtRest(outcome) as rest) if state.question and not state.rechecking:
            if not _dice_have_changed(state, outcome):
                return replace(state, asked_about=state.asked_about or outcome), []
            return (
                step(_dismissed(state, now_s), event, now_s)
                if isinstance(outcome, Reading) or rest.lasting
                else None
            )
        case events.Observed(InMotion(outcome)) if state.answers_throws:
            return state.with_tray(throws.after_motion(state.tray, outcome)), []
        case events.Observed(AtRest() as rest, frame) if state.answers_throws:
            return (
                None
                if state.reading or state.rechecking or state.fault
                else answers.answer_rest(state, rest, frame, now_s)
            )
        case events.WatchingRestarted():
            return replace(state, in_view=None).with_tray(
                TrayState(answered=state.tray.answered, misread=state.tray.misread)
            ), []
        case events.CameraFailed(message):
            effects = _failure(state, message) if state.reading else []
            return replace(state, fault=message, reading=False, rechecking=False, notice=None), effects
        case events.CameraRecovered():
            return replace(state, fault=None), []
        case events.ColoursChanged(colours, pair) if colours == state.game.colours:
            return replace(state, pair=pair), []
        case events.ColoursChanged(colours, pair):
            games = (
                replace(game, colours=colours, latest=None if game.needs_colour else game.latest)
                for game in state.games
            )
            trays = {game.name: state.tray_of(game) for game in state.games if not game.needs_colour}
            return replace(state, games=tuple(games), trays=trays, pair=pair), []
    return None


def _on_request(state: State, event: Event, now_s: float) -> Step | None:
    """What a person asks for, on the panel or by a choice."""
    match event:
        case events.MoveMade() | events.Told() | events.Corrected() | events.UseColours() if state.reading:
            raise InputError("The dice are being read. Look again in a moment.")
        case (
            events.Told(attempt=int(meant))
            | events.Corrected(attempt=int(meant))
            | events.UseColours(int(meant))
        ) if meant != state.attempt:
            raise InputError("The dice have been read again since. Look again.")
        case events.Chose(number, index):
            if not (
                state.question
                and number == state.questions_asked
                and index in range(len(state.question.choices))
            ):
                raise InputError("That question is no longer open.")
            return _choose(state, state.question, index, now_s)
        case events.Ask(question):
            return _ask(state, question, state.asked_about, now_s), []
        case events.MoveMade(move):
            return answers.apply_result(_dismissed(state, now_s), *state.game.play_move(move))
        case events.Told(values, by_question=True) if state.last_read and len(values) < len(
            doubts := tellable_doubts(outcome := state.last_read.outcome)
        ):
            return _ask(state, menus.which_face(doubts, outcome.dice, values), outcome, now_s), []
        case events.Told(values):
            return answers.tell(replace(_dismissed(state, now_s), attempt=state.attempt + 1), values)
        case events.Corrected(index, value):
            return answers.correct(replace(_dismissed(state, now_s), attempt=state.attempt + 1), index, value)
        case events.UseColours():
            if not (pair := answers.refused_pair(state)):
                raise InputError("No two dice have been refused for their colours.")
            state, effects = step(state, events.Pressed(), now_s)
            return state, [events.UsePair(*pair), *effects]
        case events.Teach(on):
            return replace(_dismissed(state, now_s), teaching=FACES[0] if on else None, read=None), []
        case events.StartCalibration():
            return replace(state, notice=CALIBRATING), [event]
        case events.SwitchOff() if not state.can_switch_off:
            raise InputError("Only the installed service can switch the Pi off.")
        case events.TakeBack() | events.Restore() | events.ShowAddress() | events.SwitchOff():
            return state, [event]
        case events.SwitchGame(name):
            return _switch_game(state, name, now_s)
    return None


def _on_loop(state: State, event: Event, now_s: float) -> Step | None:
    """What the loop reports: the passing of time, and how its effects went."""
    waited_s = now_s - state.since_s
    match event:
        case events.RollStored(roll):
            game = replace(state.game, latest=replace(roll, repeat=False))
            return replace(state.with_game(game), notice=roll.screen()), []
        case events.Say(screen):
            return replace(state, notice=screen, since_s=now_s), []
        case events.PlansChanged(plans):
            return replace(
                state, plans=plans, notice=None if _is_outdated(state, plans) else state.notice
            ), []
        case events.Remembered(str(complaint)) if state.teaching:
            return replace(state, notice=_not_learnt(complaint)), []
        case events.Remembered(str(complaint)) if state.notice:
            return replace(state, notice=replace(state.notice, lines=(*state.notice.lines, complaint))), []
        case events.Remembered() if state.teaching == FACES[-1]:
            done = Screen(
                kind=ScreenKind.NEW_GAME, headline="All six learnt", lit=state.game.opening_screen().lit
            )
            return replace(state, teaching=None, notice=done), []
        case events.Remembered() if state.teaching:
            return replace(state, teaching=state.teaching + 1), []
        case events.Tick() if (state.reading or state.rechecking) and waited_s > ANSWER_WITHIN_S:
            state, effects = step(state, events.CameraFailed(NO_ANSWER), now_s)
            return state, [*effects, events.CheckCamera()]
        case events.Tick() if state.question and waited_s > QUESTION_OPEN_FOR_S:
            return _dismissed(state, now_s), []
        case events.Tick() if state.notice and waited_s > _shown_for_s(state.game, state.notice):
            return replace(state, notice=None), []
        case events.Tick() if state.teaching and waited_s > TEACHING_WAITS_S:
            return replace(state, teaching=None), []
    return None


def _answer(state: State, outcome: Outcome, frame: object, now_s: float) -> Step:
    """Answer a press. If the button found no throw to play, the game may ask how to end the turn."""
    if state.teaching:
        if isinstance(lessons := lessons_of(outcome, state.teaching), str):
            return replace(state, notice=_not_learnt(lessons)), []
        return state, [events.Remember(tuple(lessons), frame)]
    state, effects = answers.answer_press(state, outcome, frame)
    result = next(it.result for it in effects if isinstance(it, events.StoreAndPublish))
    must_wait = isinstance(result, Refused) and result.refusal.reason is Reason.TURN_OVER
    if state.by_button and (result.repeat or must_wait):
        for choice in state.game.menu():
            if choice.ends_turn and isinstance(choice.event, events.Ask):
                asked = _ask(state, choice.event.question, outcome, now_s)
                return replace(asked, throw_waits=must_wait), effects
    return state, effects


def _choose(state: State, question: Question, index: int, now_s: float) -> Step:
    event, waiting = question.choices[index].event, state.last_read if state.throw_waits else None
    state = replace(_dismissed(state, now_s), asked_about=state.asked_about)
    if event is None:
        return state, []
    state, effects = step(state, event, now_s)
    if waiting and state.game.under_way:  # The next player's throw, which had to wait for this choice.
        state, more = answers.answer_press(state, waiting.outcome, waiting.frame)
        return state, [*effects, *more]
    return state, effects


def _ask(state: State, question: Question, about: Outcome | None, now_s: float) -> State:
    return replace(
        state, question=question, questions_asked=state.questions_asked + 1, asked_about=about, since_s=now_s
    )


def _dismissed(state: State, now_s: float) -> State:
    """The state with no question and no notice."""
    return replace(
        state,
        question=None,
        asked_about=None,
        rechecking=False,
        throw_waits=False,
        notice=None,
        since_s=now_s,
    )


def _dice_have_changed(state: State, outcome: Outcome) -> bool:
    return state.asked_about is not None and throws.has_changed(state.asked_about, outcome)


def _not_learnt(why: str) -> Screen:
    return Screen(
        kind=ScreenKind.REFUSAL, headline="Not learnt", lines=(why, "Put that right, and press again.")
    )


def _shown_for_s(game: Game, screen: Screen) -> float:
    return SHOWN_FOR_S.get(screen.kind, DAYS_SHOWN_FOR_S if game.shows_plan else float("inf"))


def _is_outdated(state: State, plans: Plans) -> bool:
    """Whether the days on show have just stopped being a plan with those dates."""
    return bool(
        state.notice and state.plans and state.plans.include(state.notice) and not plans.include(state.notice)
    )


def _next_game(state: State) -> str:
    cycle = state.cycle or tuple(game.name for game in state.games)
    return cycle[(cycle.index(state.game.name) + 1) % len(cycle) if state.game.name in cycle else 0]


def _switch_game(state: State, name: str, now_s: float) -> Step:
    if name == state.game.name:
        return state, []
    games = tuple(sorted(state.games, key=lambda game: game.name != name))
    effects = _failure(state, "The game was switched before the dice were read.") if state.reading else []
    return replace(
        _dismissed(state, now_s), games=games, reading=False, notice=games[0].opening_screen()
    ), effects


def _failure(state: State, message: str) -> list[Effect]:
    return [events.StoreAndPublish(state.game.name, Fault(message))]
