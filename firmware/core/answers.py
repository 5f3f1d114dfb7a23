"""How the machine answers dice: after a press, or at rest with no press."""

from dataclasses import replace

from firmware.core import events, learning, planning
from firmware.core.events import Now
from firmware.core.game import Game, Pair, check_outcome, play
from firmware.core.games.days import Days, StartOver
from firmware.core.lessons import tellable_doubts
from firmware.core.results import ROLLS, Refused, Result, Status
from firmware.core.screen import ButtonHint, Screen, ScreenKind
from firmware.core.state import LastRead, State
from vision.results import Outcome, Reading, Reason, Refusal
from vision.stages.pair import apply_known_pair, colours_for, learn
from vision.stream import throws
from vision.stream.changes import Change, change_between
from vision.stream.observations import AtRest
from vision.stream.throws import TrayState

NOT_THROWN = "These dice have been read before, and have not moved. Throw them, then press."
HALF_THROWN = Screen(
    kind=ScreenKind.READY, headline="One more die", lines=("Throw the other die too, or press to use these.",)
)
HOW_TO_TELL = ButtonHint("To tell me, hold the button for 3 seconds.")
HOW_TO_USE = ButtonHint("To use these two, hold the button for 3 seconds.")
MAX_HANDS = 40  # A whole game for one player.


def answer_press(state: State, read: LastRead, now: Now) -> State:
    """Play a new throw. Without one, give the last answer again."""
    game, tray = state.game, state.table.tray
    checked = learning.with_no_die_hidden(game, check_outcome(game, read.outcome), read.survey)
    if read.survey and read.survey.earlier:
        state = state.with_table(tray=(tray := throws.after_knock(tray, checked, read.survey.earlier)))
    before, state = state.last_read, state.with_read(replace(read, outcome=checked))
    if before and before.told and not read.told and _is_refused_again(before.outcome, checked):
        state = state.with_read(before)  # What was told can still be changed.
    if isinstance(checked, Reading):
        is_new = _is_new_to(state, game, checked) and not _is_put_back(state, checked)
        if game.latest and not is_new:
            if (
                before
                and before.shows_last_roll
                and change_between(before.outcome.dice, checked.dice) is Change.NONE
            ):
                state = state.with_read(before)
            return _repeat(state.with_table(tray=throws.after_repeat(tray, checked)), game.latest, now)
        # Where a press uses up one of a turn's throws, dice that were left from another game must not.
        if not is_new or (game.keeps_dice and not _is_new_to_the_others(state, checked)):
            return conclude(state, game, Refused(Refusal(Reason.NOT_THROWN, NOT_THROWN, checked.dice)), now)
    game, result = play(game, checked)
    if result.status is Status.TURN_ENDED:  # By an empty tray.
        return conclude(state.with_table(tray=TrayState()), game, result, now)
    if isinstance(checked, Reading) and game.position != state.game.position:
        earlier = (it for it in state.table.hands if it[0] != game.position)
        state = state.with_table(hands=(*earlier, (game.position, checked))[-MAX_HANDS:])
    tray = throws.after_answer(tray, result.refusal if isinstance(result, Refused) else checked)
    state = conclude(state.with_table(tray=tray), game, replace(result, told=bool(read.told)), now)
    return learning.learn_from(state, read, result)


def answer_rest(state: State, rest: AtRest, read: LastRead, now: Now) -> State:
    """Play dice that have come to rest with no press, if they are a new throw."""
    if missed := throws.left_unread(state.table.tray, rest):
        state = next_attempt(state).with_table(
            tray=throws.after_answer(state.table.tray, missed), last_read=None
        )
        state = conclude(state, state.game, Refused(missed), now)
    game, before, checked = state.game, state.table.tray, check_outcome(state.game, rest.outcome)
    tray, is_new = throws.after_rest(before, replace(rest, outcome=checked), every_die=game.shows_plan)
    # A hand among dice that have had their answer is no matter, so only a new throw is checked for this.
    if is_new and (hidden := learning.with_no_die_hidden(game, checked, read.survey)) is not checked:
        checked, (tray, is_new) = hidden, throws.after_rest(before, replace(rest, outcome=hidden))
    state = replace(state, in_view=rest.outcome).with_table(tray=tray)
    if is_new:
        game, result = play(game, checked)
        state = conclude(next_attempt(state).with_read(replace(read, outcome=checked)), game, result, now)
        return learning.learn_from(state, read, result)
    if tray.half_thrown != before.half_thrown:
        return state.showing(HALF_THROWN if tray.half_thrown else None, now)
    return state


def next_attempt(state: State) -> State:
    return replace(state, attempt=state.attempt + 1, news=())


def conclude(state: State, game: Game, result: Result, now: Now) -> State:
    """End an attempt: go on with this game, save the result under a new id, and show it."""
    roll_id, before = state.next_id, state.plans
    state = record(state, result, now)
    if isinstance(result, Refused) and state.last_read:
        state = state.with_read(replace(state.last_read, outcome=result.refusal))
    if result.status in ROLLS:
        read = state.last_read and replace(state.last_read, shows_last_roll=True)
        state = replace(state, last_played=game.name, for_this_week=state.for_this_week and game.shows_plan)
        no_dice = tuple(die for die, value in (read.told if read else ()) if not value)
        state = state.with_table(
            last_roll=roll_id, position=game.position, no_dice=no_dice, last_read=read, undoable=()
        )
        game = replace(game, latest=result)
    if isinstance(result, Days | StartOver):
        state = planning.place_throw(state, roll_id, result, now)
    return show(go_on_with(state, game), planning.with_dates(result, roll_id, before, state.plans), now)


def record(state: State, result: Result, now: Now) -> State:
    attempt = events.AddAttempt(state.next_id, state.game.name, result, now.time, state.setup.source)
    return replace(state, next_id=state.next_id + 1).doing(attempt)


def go_on_with(state: State, game: Game) -> State:
    must_save = bool(game.file_version) and game != state.game
    return state.with_game(game).doing(*[events.SaveGame(game)] * must_save)


def show(state: State, result: Result, now: Now) -> State:
    screen, frame = result.screen(), state.last_read.frame if state.last_read else None
    if isinstance(result, Refused) and (tellable_doubts(result.refusal) or refused_pair(state)):
        screen = replace(screen, lines=(*screen.lines, HOW_TO_USE if refused_pair(state) else HOW_TO_TELL))
    return state.showing(screen, now).doing(events.Publish(result, frame))


def refused_pair(state: State) -> Refusal | None:
    """The last refusal, if it was for the colours of two dice that could become the owner's pair."""
    match state.last_read:
        case LastRead(outcome=Refusal(reason=Reason.COLOURS, dice=(_, _)) as refusal):
            return None if state.setup.dice_set_by_flag else refusal
    return None


def use_pair_if_there(state: State, refused: Refusal, outcome: Outcome) -> State:
    """Make the refused dice the owner's pair, unless they have been changed for others."""
    if not isinstance(outcome, Reading) or len(outcome.dice) != 2 or throws.has_changed(refused, outcome):
        return state.saying("Those dice are no longer in the tray, so your pair stays as it was.")
    first, second = outcome.dice
    colours = colours_for(first, second, state.game.colours)
    learnt = learn(first, second, colours)
    calibration = replace(state.calibration, pair=None if isinstance(learnt, Refusal) else learnt[0])
    state = with_colours(replace(state, calibration=calibration), colours)
    return state.doing(events.SetUp(calibration, colours)).saying(
        f"Your dice are now {' and '.join(colours)}."
    )


def as_the_owners_pair(state: State, outcome: Outcome) -> Outcome:
    """The outcome, with two dice that look like the calibrated pair named for their parts."""
    pair = state.calibration.known_pair
    return apply_known_pair(outcome, pair) if pair and pair.is_for(state.game.colours) else outcome


def with_colours(state: State, colours: Pair) -> State:
    """The state with another pair. The last pair's roll is then no longer the one in the tray."""
    if colours == state.game.colours:
        return state
    games = (
        replace(it, colours=colours, latest=None if it.needs_colour else it.latest) for it in state.games
    )
    tables = {
        it.name: state.tables[it.name]
        for it in state.games
        if it.name in state.tables and not it.needs_colour
    }
    return replace(state, games=tuple(games), tables=tables)


def _repeat(state: State, latest: Result, now: Now) -> State:
    roll_id, before = state.table.last_roll, state.plans
    state = planning.bring_back_unless_outdated(state, roll_id)
    return show(state, planning.with_dates(replace(latest, repeat=True), roll_id, before, state.plans), now)


def _is_refused_again(before: Outcome, now: Outcome) -> bool:
    """Whether a press has found the same dice again, and still no roll."""
    if not (isinstance(before, Refusal) and isinstance(now, Refusal)) or now.doubts:
        return False
    return len(before.dice) == len(now.dice) and not throws.has_changed(before, now)


def _is_new_to(state: State, game: Game, reading: Reading) -> bool:
    table = state.tables.get(game.name)
    return table is None or throws.is_new_throw(table.tray, reading, keeps_dice=game.in_mid_turn)


def _is_put_back(state: State, reading: Reading) -> bool:
    """Whether these dice are the hand that an undo went back to, each lying where it lay."""
    game, table = state.game, state.table
    hands = (hand for position, hand in table.hands if position == game.position)
    is_back = any(change_between(hand.dice, reading.dice) is Change.NONE for hand in hands)
    return is_back and (game.in_mid_turn or table.position is None)


def _is_new_to_the_others(state: State, reading: Reading) -> bool:
    others = (game for game in state.games[1:] if state.last_played in (None, game.name))
    return all(_is_new_to(state, other, reading) for other in others)
