"""The one place that decides what is a new throw, for presses, `--auto` and videos alike.

A die is its colour, its value and its place. Since the last answer:

- Any die shows another value: a new throw.
- The same values, and every die has moved, but not all by one shift: a new throw if someone pressed,
  or if the dice tumbled or were out of sight.
- The same values, and all moved by one shift or one never moved: a bump, or a die slid aside. A die that
  lies at another angle has moved, even if it is in the same place.
- Fewer dice with the same values, with no press: the rest of a throw that is being cleared away, unless
  all of them have moved, and tumbled or were out of sight.
- The whole picture has shifted or turned, dice and all: the same throw.
- Dice that lay there at start-up, under a hand or not, need a press.
- For the days, with no press, every die must have been thrown again.
- Dice that lie on a hand or still spin are waited for.
- Dice that came to rest and left unread are refused, so that no throw vanishes because of its face.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from vision.results import Doubt, Outcome, Reading, Reason, Refusal, Sighting, Spot, values_of
from vision.stream.changes import (
    Change,
    change_between,
    is_at_one_of,
    leans,
    same_die_among,
    unmatched,
    with_places_of,
)
from vision.stream.observations import AtRest

# A passing hand never causes these refusals, so they are given without waiting.
IMMEDIATE_REFUSALS = (Reason.COLOURS, Reason.LEANING)
LEFTOVERS = (Change.FEWER, Change.FEWER_SLID, Change.FEWER_SCATTERED)
LEFT_UNREAD = "The dice left before I could read them. Let the next throw lie a little longer."


class TrayStatus(Enum):
    UNKNOWN = auto()  # Watching has just begun, or it has been too dark.
    EMPTY_AT_START = auto()  # No dice were in view at the start, though a hand may have hidden some.
    DICE_AT_START = auto()
    ANSWERED = auto()
    REFUSED = auto()


class Disturbance(Enum):
    """What has happened to a throw since it came to rest."""

    NONE = auto()
    MISSED_ONCE = auto()  # One frame without dice may only be blur.
    TUMBLED_OR_HIDDEN = auto()  # It tumbled, or was out of sight.


@dataclass(frozen=True)
class Throw:
    dice: tuple[Sighting, ...] = ()
    doubts: tuple[Spot, ...] = ()
    disturbance: Disturbance = Disturbance.NONE

    @property
    def spots(self) -> tuple[Spot, ...]:
        return *self.dice, *self.doubts


@dataclass(frozen=True, kw_only=True)
class TrayState:
    """What is remembered of the dice in the tray. Outcomes reach it after the game has checked them."""

    status: TrayStatus = TrayStatus.UNKNOWN
    answered: Throw | None = None
    unanswered: Throw | None = None  # What lay there at the start, or was refused after `answered`.
    misread: tuple[Sighting, ...] = ()  # `answered` as it was read, if a person has corrected it.
    # While dice are thrown again one at a time: all as they lie, and those still to be thrown.
    partial: Throw | None = None
    unthrown: tuple[Sighting, ...] = ()
    unread: Refusal | None = None  # A throw that has come to rest, and whose refusal is still held back.

    @property
    def half_thrown(self) -> bool:
        """Whether the dice show other values than before, though not all have been thrown."""
        before = self.unanswered if self.status is TrayStatus.DICE_AT_START else self.answered
        return bool(self.partial and before and unmatched(self.partial.dice, before.dice))


def is_new_throw(tray: TrayState, reading: Reading, *, keeps_dice: bool) -> bool:
    """Whether a press finds a new throw.

    Where dice are kept, throwing only some of them looks just like a slide, so a slide counts.
    """
    same = (Change.NONE, Change.BUMPED) if keeps_dice else (Change.NONE, Change.BUMPED, Change.SLID)
    known = filter(None, (tray.answered.dice if tray.answered else (), tray.misread))
    return all(change_between(dice, reading.dice) not in same for dice in known)


def after_correction(tray: TrayState, dice: tuple[Sighting, ...]) -> TrayState:
    """The state once a person has put the last throw right. Read either way, it is the same throw."""
    return replace(
        tray, answered=Throw(dice), misread=tray.misread or (tray.answered.dice if tray.answered else ())
    )


def after_knock(tray: TrayState, outcome: Outcome, earlier: Sequence[Reading]) -> TrayState:
    """The state with the new places of dice that were seen `earlier`, before the whole picture moved."""

    def are_these(dice: Sequence[Sighting]) -> bool:
        return any(change_between(dice, was.dice) in (Change.NONE, Change.BUMPED) for was in earlier)

    if are_these(tray.misread):
        return replace(tray, misread=outcome.dice)
    return _each_throw(tray, lambda throw: Throw(outcome.dice) if throw and are_these(throw.dice) else throw)


def after_repeat(tray: TrayState, reading: Outcome) -> TrayState:
    """The state after the answered dice were seen again."""
    if tray.answered and values_of(tray.answered.dice) == values_of(reading.dice):
        return replace(after_answer(tray, reading), misread=tray.misread)
    return tray


def has_changed(before: Outcome, now: Outcome) -> bool:
    """Whether dice have been thrown, moved or made readable. Taking them away is no change."""
    was, spots = _as_throw(before), _as_throw(now).spots
    if _reason(now) is Reason.MOVING:
        return False
    made_readable = isinstance(now, Reading) and bool(was.doubts)
    return (
        made_readable
        or _shows_new_values(was, now.dice)
        or not all(is_at_one_of(was.spots, it) for it in spots)
    )


def after_answer(tray: TrayState, outcome: Outcome) -> TrayState:
    """The state once this outcome has been shown to the player."""
    now, answered = _as_throw(outcome), tray.answered
    if isinstance(outcome, Reading):
        return TrayState(status=TrayStatus.ANSWERED, answered=now)
    if answered and not all(is_at_one_of(now.spots, die) for die in answered.dice):
        answered = _mark_disturbed(answered)
    return replace(tray, status=TrayStatus.REFUSED, answered=answered, unanswered=now, unread=None)


def needs_moving_frames(tray: TrayState) -> bool:
    """Whether reading a frame in which something moves could change the state."""
    starting = tray.status in (TrayStatus.UNKNOWN, TrayStatus.EMPTY_AT_START)
    throws = filter(None, (tray.answered, tray.unanswered))
    return starting or any(throw.disturbance is not Disturbance.TUMBLED_OR_HIDDEN for throw in throws)


def after_motion(tray: TrayState, outcome: Outcome) -> TrayState:
    """The state after a frame in which something moved."""
    if tray.status is TrayStatus.UNKNOWN:
        return _at_start(tray, outcome)
    if tray.status is TrayStatus.EMPTY_AT_START and outcome.dice and not tray.unanswered:
        tray = replace(tray, unanswered=_as_throw(outcome))  # To see whether they ever move.
    return _each_throw(tray, lambda throw: _disturbed(throw, outcome))


def left_unread(tray: TrayState, rest: AtRest) -> Refusal | None:
    """The refusal that is owed before this rest is looked at, if an unread throw has gone.

    A lone die that turns up elsewhere may only have spun there, or been slid, so it is owed nothing yet.
    """
    if tray.unread is None:
        return None
    was, spots = _as_throw(tray.unread), _as_throw(rest.outcome).spots
    replaced = was.dice and spots and not any(is_at_one_of(was.spots, spot) for spot in spots)
    if replaced or _reason(rest.outcome) is Reason.NO_DICE:
        # Mere places, since nobody can be asked what those dice showed.
        doubts = tuple(Spot(x=spot.x, y=spot.y, size=spot.size) for spot in was.doubts)
        return replace(tray.unread, message=LEFT_UNREAD, doubts=doubts)
    return None


def after_rest(tray: TrayState, rest: AtRest, *, every_die: bool = False) -> tuple[TrayState, bool]:
    """The state once the scene has stopped, and whether that is a throw to answer with no press.

    With `every_die`, it is not a throw until each of the dice that lay there has been thrown again.
    """
    outcome, now = rest.outcome, _as_throw(rest.outcome)
    tray = after_knock(replace(tray, unread=None), outcome, rest.earlier)
    if tray.status is TrayStatus.UNKNOWN:
        return _at_start(tray, outcome), False
    if tray.misread and change_between(tray.misread, outcome.dice) in (Change.NONE, Change.BUMPED):
        return tray, False
    if _reason(outcome) is Reason.NO_DICE and rest.lasting:
        tray = replace(tray, partial=None, unthrown=())
    if _reason(outcome) is Reason.MOVING and not rest.held:
        tray = _holding_back(tray, outcome)
    if _reason(outcome) in (Reason.NO_DICE, Reason.MOVING):
        return _each_throw(tray, _mark_disturbed), False
    if not now.spots:  # The light went out.
        return tray, False
    if tray.status in (TrayStatus.EMPTY_AT_START, TrayStatus.DICE_AT_START) and not tray.partial:
        first_seen = tray.unanswered.dice if tray.unanswered else ()
        if (
            rest.uncovered
            and (tray.unanswered or tray.status is TrayStatus.EMPTY_AT_START)
            and all(is_at_one_of(now.spots, die) for die in first_seen)
        ):
            return replace(tray, status=TrayStatus.DICE_AT_START, unanswered=now), False
    if tray.status is TrayStatus.EMPTY_AT_START:
        tray = replace(tray, unanswered=None)
    if every_die and (waiting := _partly_thrown(tray, outcome, rest.touched)):
        return waiting, False
    if same_throw := _state_if_known_throw(tray, outcome, rest.touched):
        return same_throw, False
    if isinstance(outcome, Refusal) and not rest.lasting and outcome.reason not in IMMEDIATE_REFUSALS:
        return _holding_back(tray, outcome), False
    return after_answer(tray, outcome), True


def _holding_back(tray: TrayState, outcome: Outcome) -> TrayState:
    """The state while dice that cannot be read are given time. A hand that has paused is no throw."""
    if not isinstance(outcome, Refusal):
        return tray
    if tray.answered and not outcome.doubts and change_between(tray.answered.dice, outcome.dice) in LEFTOVERS:
        return tray
    known = [
        spot for throw in (tray.answered, tray.unanswered, tray.partial) if throw for spot in throw.spots
    ]
    dice = [*outcome.dice, *(doubt for doubt in outcome.doubts if getattr(doubt, "is_die", True))]
    return tray if all(is_at_one_of(known, die) for die in dice) else replace(tray, unread=outcome)


def _partly_thrown(tray: TrayState, outcome: Outcome, touched: Sequence[Sighting]) -> TrayState | None:
    """If some dice have been thrown again and some have not, the state that waits for the rest."""
    before = tray.partial or (tray.unanswered if tray.status is TrayStatus.DICE_AT_START else tray.answered)
    if before is None or not before.dice:
        return None
    change = change_between(before.dice, outcome.dice, touched)
    if isinstance(outcome, Refusal):
        return tray if tray.partial and change is Change.FEWER else None
    if change in (Change.NONE, Change.BUMPED) and not tray.partial:
        return None
    tumbled = before.disturbance is Disturbance.TUMBLED_OR_HIDDEN and change is not Change.BUMPED
    waiting = tray.unthrown or before.dice
    left = [die for die in outcome.dice if not (tumbled and is_at_one_of(touched, die))]
    unthrown = tuple(filter(None, (same_die_among(left, die, may_slide=not tumbled) for die in waiting)))
    if not unthrown or (len(unthrown) == len(outcome.dice) and not tray.partial):
        return None
    return replace(tray, partial=_as_throw(outcome), unthrown=unthrown)


def _each_throw(tray: TrayState, change: Callable[[Throw | None], Throw | None]) -> TrayState:
    return replace(
        tray, answered=change(tray.answered), unanswered=change(tray.unanswered), partial=change(tray.partial)
    )


def _state_if_known_throw(tray: TrayState, outcome: Outcome, touched: Sequence[Sighting]) -> TrayState | None:
    """If these dice are a throw that is known already, the state with their new places."""
    now, is_reading = _as_throw(outcome), isinstance(outcome, Reading)
    if tray.answered and is_reading and not _thrown_since(tray.answered, now, touched):
        if len(now.dice) == len(tray.answered.dice):
            return after_repeat(tray, outcome)
        return replace(tray, answered=Throw(with_places_of(tray.answered.dice, now.dice)))
    # A refused throw that can now be read has yet to be answered.
    was_mended = is_reading and tray.status is not TrayStatus.DICE_AT_START
    if tray.unanswered and not was_mended and not _thrown_since(tray.unanswered, now, touched):
        return replace(tray, unanswered=now) if len(now.spots) >= len(tray.unanswered.spots) else tray
    return tray if tray.answered and not _thrown_since(tray.answered, now, touched) else None


def _thrown_since(before: Throw, now: Throw, touched: Sequence[Sighting]) -> bool:
    was_disturbed = before.disturbance is Disturbance.TUMBLED_OR_HIDDEN
    if not before.doubts and not now.doubts:
        change = change_between(before.dice, now.dice, touched)
        all_moved = change in (Change.SCATTERED, Change.FEWER_SCATTERED)
        return change is Change.OTHER_DICE or (all_moved and was_disturbed)
    # Some values are unknown, so places have to do.
    if _shows_new_values(before, now.dice):
        return True
    has_tipped = not before.doubts and any(_seems_turned_over(before, doubt) for doubt in now.doubts)
    has_moved = has_tipped or not all(is_at_one_of(before.spots, spot) for spot in now.spots)
    return has_moved and (was_disturbed or len(now.spots) > len(before.spots))


def _seems_turned_over(before: Throw, doubt: Spot) -> bool:
    """Whether it leans, or looks like another face than the one that lay there."""
    values = [die.value for die in before.dice if is_at_one_of([die], doubt)]
    return leans(doubt) or (isinstance(doubt, Doubt) and doubt.guess not in (None, *values))


def _shows_new_values(before: Throw, dice: Sequence[Sighting]) -> bool:
    """Whether more of the dice are new than the earlier doubts can account for."""
    return len(unmatched(dice, before.dice)) > len(before.doubts)


def _at_start(tray: TrayState, outcome: Outcome) -> TrayState:
    now = _as_throw(outcome)
    if _reason(outcome) is Reason.NO_DICE:
        return replace(_each_throw(tray, _mark_disturbed), status=TrayStatus.EMPTY_AT_START)
    if _reason(outcome) is Reason.UNCLEAR and not now.doubts:
        return tray
    return replace(tray, status=TrayStatus.DICE_AT_START, unanswered=now)


def _disturbed(throw: Throw | None, moving: Outcome) -> Throw | None:
    """A die that shows another face has tumbled. One that cannot be read may only be blurred."""
    if throw is None or throw.disturbance is Disturbance.TUMBLED_OR_HIDDEN:
        return throw
    if _reason(moving) is Reason.NO_DICE and throw.disturbance is Disturbance.NONE:
        return replace(throw, disturbance=Disturbance.MISSED_ONCE)
    if _reason(moving) in (Reason.NO_DICE, Reason.LEANING) or _shows_new_values(throw, moving.dice):
        return _mark_disturbed(throw)
    return replace(throw, disturbance=Disturbance.NONE)


def _mark_disturbed(throw: Throw | None) -> Throw | None:
    return throw and replace(throw, disturbance=Disturbance.TUMBLED_OR_HIDDEN)


def _as_throw(outcome: Outcome) -> Throw:
    return Throw(outcome.dice, outcome.doubts if isinstance(outcome, Refusal) else ())


def _reason(outcome: Outcome) -> Reason | None:
    return outcome.reason if isinstance(outcome, Refusal) else None
