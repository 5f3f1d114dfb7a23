"""How the machine takes a person's word: telling a die, correcting one, and undoing either.

A correction is about one roll, and a lesson about every later one. So a correction teaches nothing
unless a person asks for that apart.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from firmware.core import answers, events, planning
from firmware.core.commands import Remember
from firmware.core.events import ChangeLessons, Now
from firmware.core.games.days import Days, StartOver
from firmware.core.plans import Correct, RollStatus
from firmware.core.results import ROLLS, JsonObject, Result
from firmware.core.screen import ButtonHint, Screen, ScreenKind
from firmware.core.state import LastRead, State, Teaching, Undoable
from firmware.core.teaching import Lesson, as_told, face_in_words, lessons_of, not_learnt, tellable_doubts
from firmware.errors import ConfirmError, InputError
from procedure.dice import FACES
from vision.results import Appearance, Reading, Reason, Refusal, Sighting
from vision.stream import throws
from vision.stream.changes import is_at_one_of, spots_of

HOW_TO_UNDO = ButtonHint("To undo, hold the button for 3 seconds.")
ONLY_THIS_ROLL = "Only this roll is corrected."


def tell(state: State, values: Sequence[int], now: Now) -> State:
    """Answer the last refusal, with these values for its doubts, and learn them."""
    if not (read := state.last_read) or not (doubts := tellable_doubts(read.outcome)):
        raise InputError("No die is in doubt that lies flat and in view, so there is nothing to tell.")
    if len(values) != len(doubts) or not all(type(value) is int and value in (0, *FACES) for value in values):
        raise InputError(f"Give {len(doubts)} value{'s' * (len(doubts) > 1)} from 1 to 6, or 0 for no die.")
    lessons = tuple(map(Lesson, doubts, values))
    dice = [*read.outcome.dice, *(as_told(*lesson) for lesson in lessons if lesson.value)]
    reading = Reading(tuple(sorted(dice, key=lambda die: die.x)))
    outcome = (
        answers.as_the_owners_pair(state, reading) if dice else Refusal(Reason.UNCLEAR, "I see no dice now.")
    )
    state = answers.answer_press(
        answers.next_attempt(state), replace(read, outcome=outcome, told=doubts), now
    )
    return state.doing(events.Learn(lessons, read.frame))


def correctable_dice(state: State) -> tuple[Sighting, ...]:
    """The dice of the game's last roll, while that may be corrected and no others are on show."""
    read, latest = state.last_read, state.game.latest
    shows_others = read and isinstance(read.outcome, Refusal) and spots_of(read.outcome)
    return latest.dice if latest and _may_change_last_roll(state) and not shows_others else ()


def _may_change_last_roll(state: State) -> bool:
    latest, table = state.game.latest, state.table
    if not (latest and latest.status in ROLLS and table.last_roll and table.position == state.game.position):
        return False
    if not isinstance(latest, Days | StartOver):
        return True
    roll, gone = state.plans.rolls.get(table.last_roll), (RollStatus.REPLACED, RollStatus.TAKEN_BACK)
    return bool(roll and roll.status not in gone and not state.plans.why_fixed(roll))


def correct(state: State, index: int, value: int, now: Now) -> State:
    """Put right one die of the last roll. If a person told that die, what was learnt from them goes."""
    dice, read = correctable_dice(state), state.last_read
    if not (index in range(len(dice)) and value in (0, *FACES)):
        raise InputError("That cannot be corrected. Name a die of the last answer, and a value from 1 to 6.")
    if dice[index].value == value:
        return state
    right = (*dice[:index], *([as_told(dice[index], value)] if value else []), *dice[index + 1 :])
    if not right or state.game.dice_count not in (None, len(right)):
        raise InputError("Without that die there would be too few. Throw again.")
    seen: list[Appearance] = [*read.told, *read.outcome.dice] if read and read.shows_last_roll else []
    offer = next((Lesson(die, value) for die in seen if is_at_one_of([dice[index]], die)), None)
    forgotten = _inverse_of(state.undoable, state.table.last_roll)
    done = Undoable(roll=state.table.last_roll, before=state.game.latest, lessons=forgotten, offer=offer)
    state = _throw_again(state.with_table(undoable=(*state.undoable, done)), right, now, told=True)
    return _with_lessons(state.saying(ONLY_THIS_ROLL, HOW_TO_UNDO), forgotten)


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
    if not state.undoable or (state.undoable[-1].before and not _may_change_last_roll(state)):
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
    elif isinstance(state.activity, Teaching):
        state = state.begin(Teaching(max(FACES[0], state.activity.face - 1)), now)
    return _with_lessons(state, _inverse_of(undone, first.roll))


def make_move(state: State, move: JsonObject, now: Now) -> State:
    """A move in the game. Its undo takes a correction before the throw, and with the throw its lessons."""
    game, result = state.game.play_move(move)
    state = replace(state, news=())
    if move.get("undo") and state.table.position == state.game.position:
        if corrections := [place for place, done in enumerate(state.undoable) if done.before]:
            return _undo_from(state, corrections[-1], now)
        state = forget_lessons_of(state, state.table.last_roll).with_table(last_roll=None, position=None)
    if result:
        return answers.conclude(state, game, result, now)
    return answers.go_on_with(state, game).showing(None, now)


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


def read_lesson(state: State, face: int, read: LastRead, now: Now) -> State:
    if isinstance(lessons := lessons_of(read.outcome, face), str):
        return state.begin(Teaching(face), now, not_learnt(lessons))
    return state.begin(Teaching(face), now).doing(events.Learn(tuple(lessons), read.frame))


def on_learnt(state: State, learnt: events.Learnt, now: Now) -> State:
    if learnt.change.added or learnt.change.removed:
        from_a_roll = state.last_read and state.last_read.shows_last_roll and not state.teaching
        done = Undoable(roll=state.table.last_roll if from_a_roll else None, lessons=learnt.change)
        state = _with_lessons(state.with_table(undoable=(*state.undoable, done)), done.lessons)
        state = state if state.teaching else state.saying(HOW_TO_UNDO)
    if not (face := state.teaching):
        return state.saying(learnt.complaint) if learnt.complaint else state
    if learnt.complaint:
        return state.begin(Teaching(face), now, not_learnt(learnt.complaint))
    if face < FACES[-1]:
        return state.begin(Teaching(face + 1), now)
    lit = state.game.opening_screen().lit
    return state.showing(Screen(kind=ScreenKind.NEW_GAME, headline="All six learnt", lit=lit), now)


def _throw_again(state: State, dice: tuple[Sighting, ...], now: Now, *, told: bool) -> State:
    """The state with these dice as the last roll's. It keeps its id and its time."""
    roll_id, before = state.table.last_roll or 0, state.plans
    game, thrown = state.game.throw_again(Reading(dice))
    result: Result = replace(thrown, told=told)
    state = answers.next_attempt(state).with_table(tray=throws.after_correction(state.table.tray, dice))
    if isinstance(result, Days | StartOver):
        state = planning.changed(state, Correct(roll_id, *result.pair()))
        was = before.rolls[roll_id]  # Starting over is for the same week as the roll.
        if was.week == before.start_of("this") and bool(was.days) != isinstance(result, Days):
            state = replace(state, for_this_week=isinstance(result, StartOver))
    if isinstance(result, StartOver):
        state = planning.announced(state, before)
    state = state.doing(events.AddCorrection(roll_id, result, now.time))
    state = answers.go_on_with(state, replace(game, latest=result))
    return answers.show(state, planning.with_dates(result, roll_id, before, state.plans), now)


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
            state = state.saying(f"{verb} {', '.join(names)}.")
    return state.doing(change) if change.added or change.removed else state
