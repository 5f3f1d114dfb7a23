"""How the machine takes a person's word: telling a die, correcting one, and undoing either.

A correction is about one roll, and a lesson about every later one. So a correction teaches nothing
unless a person asks for that apart.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from firmware.core import answers, events, planning
from firmware.core.commands import CorrectDie, CorrectPlan, Remember
from firmware.core.events import ChangeLessons, Now
from firmware.core.game import Game, check_outcome
from firmware.core.games.days import DAYS_GAME, Days, StartOver, days_for
from firmware.core.lessons import Lesson, as_told, face_in_words, tellable_doubts
from firmware.core.plans import RollStatus
from firmware.core.results import JsonObject, Result
from firmware.core.screen import ButtonHint
from firmware.core.state import State, Undoable
from firmware.errors import ConfirmError, InputError
from procedure.dice import FACES
from vision.results import Doubt, Reading, Reason, Refusal, Sighting
from vision.stream import throws
from vision.stream.changes import is_at_one_of, spots_of

HOW_TO_UNDO = ButtonHint("To undo, hold the button for 3 seconds.")
ONLY_THIS_ROLL = "Only this roll is corrected."
MOST_FACES_NAMED = 4


def doubts_to_tell(state: State) -> tuple[Doubt, ...]:
    """The last refusal's doubts. If they were told and that gave no roll, they can be told again."""
    read = state.last_read
    return tellable_doubts(read.untold or read.outcome) if read and isinstance(read.outcome, Refusal) else ()


def tell(state: State, values: Sequence[int], now: Now) -> State:
    """Answer the last refusal, with these values for its doubts, and learn them."""
    if not (read := state.last_read) or not (doubts := doubts_to_tell(state)):
        raise InputError("No die is in doubt that lies flat and in view, so there is nothing to tell.")
    if len(values) != len(doubts) or not all(type(value) is int and value in (0, *FACES) for value in values):
        raise InputError(f"Give {len(doubts)} value{'s' * (len(doubts) > 1)} from 1 to 6, or 0 for no die.")
    lessons, untold = tuple(map(Lesson, doubts, values)), read.untold or read.outcome
    state = answers.next_attempt(state)
    if mistaken := [done for done in state.undoable if read.told and done.told == read.told]:
        state = state.with_table(undoable=tuple(done for done in state.undoable if done not in mistaken))
        state = _with_lessons(state, _inverse_of(mistaken, None))
    dice = [*untold.dice, *(as_told(*lesson) for lesson in lessons if lesson.value)]
    reading = Reading(tuple(sorted(dice, key=lambda die: die.x)))
    outcome = (
        answers.as_the_owners_pair(state, reading) if dice else Refusal(Reason.UNCLEAR, "I see no dice now.")
    )
    state = answers.answer_press(state, replace(read, outcome=outcome, told=lessons, untold=untold), now)
    return state.doing(events.Learn(lessons, read.frame))


def correctable(state: State) -> tuple[Lesson, ...]:
    """The last roll's dice and then the things that were called no die, while they may be corrected."""
    if why_not_correctable(state) or not (latest := state.game.latest):
        return ()
    return *(Lesson(die, die.value) for die in latest.dice), *(Lesson(it, 0) for it in state.table.no_dice)


def why_not_correctable(state: State) -> str | None:
    read = state.last_read
    if read and isinstance(read.outcome, Refusal) and spots_of(read.outcome):
        instead = " To correct a plan, go to Weeks." if state.game.shows_plan else ""
        return f"The last dice were refused, so there is no answer to correct.{instead}"
    return _why_last_roll_is_fixed(state)


def _why_last_roll_is_fixed(state: State) -> str | None:
    latest, table = state.game.latest, state.table
    if not (latest and latest.dice):
        return "There is no throw of this game to correct yet."
    if not (table.last_roll and table.position == state.game.position):
        return "The last throw was undone, or its game has ended, so it cannot be corrected."
    if not isinstance(latest, Days | StartOver):
        return None
    roll = state.plans.rolls.get(table.last_roll)
    if not roll or roll.status in (RollStatus.REPLACED, RollStatus.TAKEN_BACK):
        return "The last throw is no longer a plan. To correct a plan, go to Weeks."
    return state.plans.why_fixed(roll)


def correct(state: State, command: CorrectDie, now: Now) -> State:
    """Put right a die of the last roll. If a person told that die, what was learnt from them goes."""
    things, read = correctable(state), state.last_read
    changes = dict([*command.also, (command.index, command.value)])
    if not all(index in range(len(things)) and value in (0, *FACES) for index, value in changes.items()):
        why = why_not_correctable(state) or "Name a die of the last answer, and a value from 1 to 6."
        raise InputError(f"That cannot be corrected. {why}")
    values = [changes.get(index, was) for index, (_, was) in enumerate(things)]
    if values == [thing.value for thing in things]:
        return state
    right = _with_values(state, things, values)
    seen = [*(it.die for it in read.told), *read.outcome.dice] if read and read.shows_last_roll else []
    changed = [things[command.index].die]
    offer = next((Lesson(die, command.value) for die in seen if is_at_one_of(changed, die)), None)
    forgotten = _inverse_of(state.undoable, state.table.last_roll)
    done = Undoable(roll=state.table.last_roll, before=state.game.latest, lessons=forgotten, offer=offer)
    state = _throw_again(state.with_table(undoable=(*state.undoable, done)), right, now, told=True)
    return _with_lessons(state.saying(ONLY_THIS_ROLL, HOW_TO_UNDO), forgotten)


def _with_values(state: State, things: Sequence[Lesson], values: Sequence[int]) -> tuple[Sighting, ...]:
    """The dice that these things are, with these values, as the game names them."""
    dice = tuple(
        die if isinstance(die, Sighting) and die.value == value else as_told(die, value)
        for (die, _), value in zip(things, values, strict=True)
        if value
    )
    if list(map(bool, values)) == [bool(thing.value) for thing in things]:
        return dice
    wanted = state.game.dice_count
    if len(dice) < (wanted or 1):
        raise InputError("Without that die there would be too few. Say which thing is a die, or throw again.")
    if wanted and len(dice) > wanted:
        raise InputError(f"That makes {len(dice)} dice, and I need {wanted}. Say which one is not a die.")
    reading = answers.as_the_owners_pair(state, Reading(tuple(sorted(dice, key=lambda die: die.x))))
    if isinstance(checked := check_outcome(state.game, reading), Refusal):
        raise InputError(checked.message)
    return checked.dice


def correct_plan(state: State, command: CorrectPlan, now: Now) -> State:
    """Put right a plan's dice, in whatever game. If it is the last throw, the tray's dice change with it."""
    (before := state.plans).check(command)
    roll, values = before.rolls[command.id], (command.blue, command.white)
    if not isinstance(days := days_for(*values, roll.colours), Days):
        raise InputError("That roll means start over. Take these days back, and throw again.")
    if values == (roll.blue, roll.white):
        return state
    days = replace(days, told=True)
    state = planning.announced(planning.changed(replace(state, news=()), command), before)
    game, table = next(it for it in state.games if it.name == DAYS_GAME), state.tables.get(DAYS_GAME)
    if game.latest and table and table.last_roll == roll.id:
        days = replace(days, dice=tuple(map(as_told, game.latest.dice, values)))
        games = tuple(replace(it, latest=days) if it is game else it for it in state.games)
        state = forget_lessons_of(replace(state, games=games), roll.id)
        state = state.with_table(DAYS_GAME, tray=throws.after_correction(table.tray, days.dice))
        if state.last_played == DAYS_GAME:
            shown = planning.with_dates(replace(days, corrected=True), roll.id, before, state.plans)
            state = state.doing(events.Publish(shown))
    return state.doing(events.AddCorrection(roll.id, days, now.time))


def offered_lesson(state: State) -> Lesson | None:
    """What the last correction would teach, while its frame is still at hand."""
    at_hand = state.undoable and state.last_read and state.last_read.shows_last_roll
    return state.undoable[-1].offer if at_hand else None


def remember(state: State, command: Remember) -> State:
    if not (lesson := offered_lesson(state)) or not state.last_read:
        raise InputError("There is no correction to learn from.")
    if not command.confirmed:
        die, told = lesson.die, lesson.value or "no die"
        seen = f"I read this {die.colour} face as {die.value}. " if isinstance(die, Sighting) else ""
        raise ConfirmError(f"{seen}Take every face like it as {told} from now on?", f"Always {told}?")
    return replace(state, news=()).doing(events.Learn((lesson,), state.last_read.frame, overrule=True))


def undo_label(state: State) -> str | None:
    """What `undo` would undo, if anything."""
    if not state.undoable or (state.undoable[-1].before and _why_last_roll_is_fixed(state)):
        return None
    return "Undo correction" if state.undoable[-1].before else "Undo the lesson"


def undo(state: State, now: Now) -> State:
    if not undo_label(state):
        raise InputError("There is no correction or lesson to undo.")
    return _undo_from(state, len(state.undoable) - 1, now)


def _undo_from(state: State, place: int, now: Now) -> State:
    """Undo a correction or a lesson, and the lessons that have followed it."""
    undone, first = state.undoable[place:], state.undoable[place]
    state = replace(state, news=()).with_table(undoable=state.undoable[:place])
    if first.before:
        state = _throw_again(state, first.before.dice, now, told=first.before.told)
        state = state.saying("The correction is undone.")
    return _with_lessons(state, _inverse_of(undone, first.roll))


def make_move(state: State, move: JsonObject, now: Now) -> State:
    """A move in the game. Its undo takes a correction before the throw, and with the throw its lessons."""
    game, result = state.game.play_move(move)
    state = replace(state, news=())
    if move.get("undo") and state.table.position == state.game.position:
        # A correction from before a box was filled is undone after that box.
        statuses = {place: done.before.status for place, done in enumerate(state.undoable) if done.before}
        if statuses and state.game.latest and statuses[max(statuses)] is state.game.latest.status:
            return _undo_from(state, max(statuses), now)
        if game.position != state.game.position:
            state = forget_lessons_of(state, state.table.last_roll).with_table(last_roll=None, position=None)
    if doubts_to_tell(state):
        state = state.with_table(last_read=None)  # Those dice were for the turn as it was.
    if result:
        return answers.conclude(state, game, result, now)
    return answers.go_on_with(state, _with_its_own_dice(state, game)).showing(None, now)


def _with_its_own_dice(state: State, game: Game) -> Game:
    """A hand that an undo has gone back to gets the dice that it was read from, or none."""
    if not (game.in_mid_turn and game.latest) or game.knows_last_throw:
        return game
    hand = dict(state.table.hands).get(game.position)
    as_read = replace(game, latest=replace(game.latest, dice=hand.dice if hand else ()))
    return as_read if as_read.knows_last_throw else replace(game, latest=replace(game.latest, dice=()))


def forget_lessons_of(state: State, roll_id: int | None) -> State:
    """A roll is being undone. If it is a game's last, whatever was learnt from it goes too."""
    for name, table in state.tables.items():
        if table.last_roll == roll_id:
            return _with_lessons(state.with_table(name, undoable=()), _inverse_of(table.undoable, roll_id))
    return state


def forget(state: State, change: ChangeLessons) -> State:
    """Remove taught faces. No undo from before may bring them back, so only corrections stay undoable."""
    for name, table in state.tables.items():
        corrections = (replace(done, lessons=ChangeLessons()) for done in table.undoable if done.before)
        state = state.with_table(name, undoable=tuple(corrections))
    return replace(state, news=()).doing(change)


def on_learnt(state: State, learnt: events.Learnt) -> State:
    if learnt.change.added or learnt.change.removed:
        read = state.last_read
        roll = state.table.last_roll if read and read.shows_last_roll else None
        done = Undoable(roll=roll, lessons=learnt.change, told=read.told if read else ())
        state = _with_lessons(state.with_table(undoable=(*state.undoable, done)), done.lessons)
        state = state.saying(HOW_TO_UNDO)
    return state.saying(learnt.complaint) if learnt.complaint else state


def _throw_again(state: State, dice: tuple[Sighting, ...], now: Now, *, told: bool) -> State:
    """The state with these dice as the last roll's. It keeps its id and its time."""
    roll_id, before = state.table.last_roll or 0, state.plans
    game, thrown = state.game.throw_again(Reading(dice))
    result: Result = replace(thrown, told=told)
    things = (*(state.game.latest.dice if state.game.latest else ()), *state.table.no_dice)
    no_dice = tuple(thing for thing in things if not is_at_one_of(dice, thing))
    tray = throws.after_correction(state.table.tray, dice)
    hands = (*state.table.hands, (game.position, Reading(dice))) if game.position else ()
    state = answers.next_attempt(state).with_table(tray=tray, no_dice=no_dice, hands=hands)
    if isinstance(result, Days | StartOver):
        state = planning.changed(state, CorrectPlan(roll_id, *result.pair()))
        was = before.rolls[roll_id]  # Starting over is for the same week as the roll.
        if was.week == before.start_of("this") and bool(was.days) != isinstance(result, Days):
            state = replace(state, for_this_week=isinstance(result, StartOver))
    if isinstance(result, StartOver):
        state = planning.announced(state, before)
    scored = replace(game.latest, told=told) if game.latest and game.latest != thrown else None
    state = state.doing(events.AddCorrection(roll_id, result, now.time, scored))
    result = scored or result  # If the hand is in a box already, its new score is shown.
    state = answers.go_on_with(state, replace(game, latest=result))
    shown = planning.with_dates(replace(result, corrected=True), roll_id, before, state.plans)
    return answers.show(state, shown, now)


def _inverse_of(undoable: Sequence[Undoable], roll_id: int | None) -> ChangeLessons:
    """The one change that undoes all of a roll's lessons. A face that came and went again needs none."""
    changes = [done.lessons for done in undoable if done.roll == roll_id]
    net = Counter(face for change in changes for face in change.added)
    net.subtract(face for change in changes for face in change.removed)
    return ChangeLessons(added=tuple(-net), removed=tuple(+net))


def _with_lessons(state: State, change: ChangeLessons) -> State:
    """Save a change to what was taught, and say so."""
    for verb, faces in (("Forgot", change.removed), ("Learnt", change.added)):
        if names := dict.fromkeys(face_in_words(face.colour, face.value) for face in faces):
            named = ", ".join(names) if len(names) <= MOST_FACES_NAMED else f"{len(names)} faces"
            state = state.saying(f"{verb} {named}.")
    return state.doing(change) if change.added or change.removed else state
