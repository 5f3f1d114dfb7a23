"""How the machine answers dice: after a press, at rest with no press, or on a person's word."""

from collections.abc import Sequence
from dataclasses import replace

from firmware.core import events
from firmware.core.game import Game, check_outcome, play
from firmware.core.results import ROLLS, Refused, Result, Status
from firmware.core.screen import Screen, ScreenKind
from firmware.core.state import LastRead, State, Step
from firmware.core.teaching import Lesson, as_told, tellable_doubts
from firmware.errors import InputError
from procedure.dice import FACES
from vision.results import Outcome, Reading, Reason, Refusal, Sighting, values_of
from vision.stages.pair import apply_known_pair
from vision.stream import throws
from vision.stream.changes import is_at_one_of
from vision.stream.observations import AtRest
from vision.stream.throws import TrayState

NOT_THROWN = "These dice have been read before, and have not moved. Throw them, then press."
HALF_THROWN = Screen(
    kind=ScreenKind.READY, headline="One more die", lines=("Throw the other die too, or press to use these.",)
)
HOW_TO_TELL = "To tell me, hold the button for 3 seconds."
HOW_TO_USE = "To use these two, hold the button for 3 seconds."


def answer_press(state: State, outcome: Outcome, frame: object = None, *, told: bool = False) -> Step:
    """Play a new throw. Without one, give the last answer again."""
    game, checked = state.game, check_outcome(state.game, outcome)
    state = replace(state, read=LastRead(game=game.name, outcome=checked, frame=frame))
    if isinstance(checked, Reading) and not _is_new_to(state, game, checked):
        if game.latest is None:
            return apply_result(state, game, Refused(Refusal(Reason.NOT_THROWN, NOT_THROWN, checked.dice)))
        return apply_result(
            state.with_tray(throws.after_repeat(state.tray, checked)), game, replace(game.latest, repeat=True)
        )
    # Where a press uses up one of a turn's throws, dice that were left from another game must not.
    if isinstance(checked, Reading) and game.keeps_dice and not _is_new_to_the_others(state, checked):
        return apply_result(state, game, Refused(Refusal(Reason.NOT_THROWN, NOT_THROWN, checked.dice)))
    game, result = play(game, checked)
    if result.status is Status.TURN_ENDED:  # By an empty tray.
        return apply_result(state.with_tray(TrayState()), game, result)
    answered = result.refusal if isinstance(result, Refused) else checked
    return apply_result(
        state.with_tray(throws.after_answer(state.tray, answered)), game, replace(result, told=told)
    )


def answer_rest(state: State, rest: AtRest, frame: object, now_s: float) -> Step:
    """Play dice that have come to rest with no press, if they are a new throw."""
    game, checked = state.game, check_outcome(state.game, rest.outcome)
    state = replace(state, in_view=rest.outcome)
    tray, is_new = throws.after_rest(state.tray, replace(rest, outcome=checked), every_die=game.shows_plan)
    if not is_new and tray.half_thrown != state.tray.half_thrown:
        return replace(
            state.with_tray(tray), notice=HALF_THROWN if tray.half_thrown else None, since_s=now_s
        ), []
    if not is_new:
        return state.with_tray(tray), []
    read = LastRead(game=game.name, outcome=checked, frame=frame)
    state = replace(state.with_tray(tray), attempt=state.attempt + 1, since_s=now_s, read=read)
    return apply_result(state, *play(game, checked))


def tell(state: State, values: Sequence[int]) -> Step:
    """Answer the last refusal, with these values for its doubts."""
    if not (read := state.last_read) or not (doubts := tellable_doubts(read.outcome)):
        raise InputError("No die is in doubt that lies flat and in view, so there is nothing to tell.")
    if len(values) != len(doubts) or not all(type(value) is int and value in (0, *FACES) for value in values):
        raise InputError(f"Give {len(doubts)} value{'s' * (len(doubts) > 1)} from 1 to 6, or 0 for no die.")
    lessons = tuple(map(Lesson, doubts, values))
    dice = [*read.outcome.dice, *(as_told(*lesson) for lesson in lessons if lesson.value)]
    outcome = (
        Reading(tuple(sorted(dice, key=lambda die: die.x)))
        if dice
        else Refusal(Reason.UNCLEAR, "I see no dice now.")
    )
    outcome = (
        apply_known_pair(outcome, state.pair)
        if state.pair and state.pair.is_for(state.game.colours)
        else outcome
    )
    state, effects = answer_press(state, outcome, read.frame, told=True)
    return state, [*effects, events.Remember(lessons, read.frame)]


def correctable_dice(state: State) -> tuple[Sighting, ...]:
    """The dice of the answer that stands, if they are those that were last read."""
    latest, read = state.game.latest, state.last_read
    if not (latest and latest.status in ROLLS and read and isinstance(read.outcome, Reading)):
        return ()
    is_on_show = values_of(latest.dice) == sorted(die.value for die in latest.screen().dice)
    is_in_view = not _is_new_to(state, state.game, read.outcome)
    # Days that are past, replaced or taken back stay as they are.
    stands = not latest.screen().week or state.plans is None or state.plans.include(latest.screen())
    return latest.dice if is_on_show and is_in_view and stands else ()


def correct(state: State, index: int, value: int) -> Step:
    """Put right one die of the last answer. The corrected roll takes the misread one's place."""
    dice, read = correctable_dice(state), state.last_read
    if not (read and index in range(len(dice)) and value in (0, *FACES)):
        raise InputError("That cannot be corrected. Name a die of the last answer, and a value from 1 to 6.")
    if dice[index].value == value:
        return state, []
    right = (*dice[:index], *([as_told(dice[index], value)] if value else []), *dice[index + 1 :])
    if not right or state.game.dice_count not in (None, len(right)):
        raise InputError("Without that die there would be too few. Throw again.")
    game, result = state.game.throw_again(Reading(right))
    lessons = tuple(Lesson(die, value) for die in read.outcome.dice if is_at_one_of([dice[index]], die))
    state = state.with_tray(throws.after_correction(state.tray, right))
    state, effects = apply_result(state, game, replace(result, told=True), in_place_of=state.game.latest)
    return state, [*effects, events.Remember(lessons, read.frame, overrule=True)]


def refused_pair(state: State) -> tuple[Sighting, Sighting] | None:
    """The two dice that were last refused for their colours."""
    match state.last_read:
        case LastRead(outcome=Refusal(reason=Reason.COLOURS, dice=(first, second))):
            return first, second
    return None


def apply_result(state: State, game: Game, result: Result | None, in_place_of: Result | None = None) -> Step:
    """Go on with this game, and ask for it to be saved and for its result to be stored."""
    effects: list[events.Effect] = []
    if (saved := game.to_saved()) and saved != state.game.to_saved():
        effects.append(events.SaveGame(game.name, saved))
    if result is None:
        return replace(state.with_game(game), notice=None), effects
    screen = result.screen()
    if result.status in ROLLS and not result.repeat:
        state = replace(state, last_played=game.name)
    if isinstance(result, Refused) and (tellable_doubts(result.refusal) or refused_pair(state)):
        screen = replace(screen, lines=(*screen.lines, HOW_TO_USE if refused_pair(state) else HOW_TO_TELL))
    return replace(state.with_game(game), notice=screen), [
        *effects,
        events.StoreAndPublish(game.name, result, in_place_of),
    ]


def _is_new_to(state: State, game: Game, reading: Reading) -> bool:
    return throws.is_new_throw(state.tray_of(game), reading, keeps_dice=game.in_mid_turn)


def _is_new_to_the_others(state: State, reading: Reading) -> bool:
    others = (game for game in state.games[1:] if state.last_played in (None, game.name))
    return all(_is_new_to(state, other, reading) for other in others)
