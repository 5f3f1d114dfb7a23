"""What the scorecard game can answer."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from firmware.core.games.match import Match
from firmware.core.games.yahtzee import FIVE_LEDS, shown_hand, throws_left
from firmware.core.results import JsonObject, Result, Status
from firmware.core.screen import ButtonHint, Screen, ScreenKind
from procedure.days import Day
from procedure.scorecard import YAHTZEE_BONUS, hand_name
from procedure.yahtzee import DICE, Values

if TYPE_CHECKING:  # The solver is loaded only when this game is played.
    from procedure.solver import Play

COSTS_MEAN = "That is how many more points the best play would have expected from the same dice."


@dataclass(frozen=True, kw_only=True)
class Advice(Result):
    """A hand, and the play that is best for the final score."""

    values: Values
    rolls_left: int
    play: "Play"
    fallback: "Play"  # The box that a press on an empty tray would fill.
    player: str | None = None  # None for a hand that belongs to no game.
    hidden: bool = False
    joker_bonus: bool = False  # These five alike earn the bonus, whichever box they fill.

    def _own_json(self) -> JsonObject:
        play = self.play
        return {
            **({"player": self.player} if self.player else {}),
            "values": list(self.values),
            "hand": hand_name(self.values),
            "keep": list(play.keep),
            "rolls_left": self.rolls_left,
            **({"box": play.box, "points": play.points} if play.box else {}),
            **({"bonus": YAHTZEE_BONUS} if self.joker_bonus else {}),
            "expected": round(play.expected, 4),
        }

    def _screen(self) -> Screen:
        play, name = self.play, hand_name(self.values)
        keep = () if self.hidden or play.box else play.keep
        lines = [f"{self.player}: {name}" if self.player else name, throws_left(self.rolls_left)]
        if not self.hidden:
            lines.append(f"Expected final score: {play.expected:.1f}")
        if self.joker_bonus:
            lines.insert(1, f"Another Yahtzee: {YAHTZEE_BONUS} bonus points!")
        time_to_score = self.player and (self.rolls_left == 0 or (play.box and not self.hidden))
        if self.player:
            lines.insert(0 if time_to_score else len(lines), ButtonHint("Press again to choose a box."))
            box = "the best box" if self.hidden else str(self.fallback.box and self.fallback.box.words)
            lines.append(ButtonHint(f"To fill {box}, empty the tray and press."))
        last_chance = self.rolls_left == 0 or (not self.hidden and (play.box or self.rolls_left == 1))
        return Screen(
            kind=ScreenKind.CELEBRATION if len(set(self.values)) == 1 else ScreenKind.RESULT,
            headline=("Keep or score" if self.rolls_left else "Choose a box")
            if self.hidden
            else self.advice(),
            lines=tuple(lines),
            next_step="Press to score" if time_to_score else "",
            dice=shown_hand(self.values, self.dice, keep),
            lit=frozenset(map(Day, keep)) | ({Day.SUNDAY} if last_chance else set()),
        )

    def advice(self) -> str:
        if self.play.box:
            return f"{self.play.box.words}: {self.play.points}"
        return f"Keep {' '.join(map(str, self.play.keep))}" if self.play.keep else f"Throw all {DICE} again"

    def summary(self) -> str:
        return f"{hand_name(self.values).lower()} for {self.player}; {self.rolls_left} left"


@dataclass(frozen=True, kw_only=True)
class Scored(Result):
    """A box has been filled, and the turn has passed."""

    status = Status.TURN_ENDED

    match: Match  # With that turn as its last.
    costs: tuple[float, ...] = ()  # Once the game is over.

    def _own_json(self) -> JsonObject:
        match, seat, box = self.match, self.match.seat - 1, self.match.turns[-1].box
        fields = {
            "player": match.players[seat],
            "box": box,
            "points": match.cards[seat].filled[box],
            "totals": {name: card.total for name, card in zip(match.players, match.cards, strict=True)},
        }
        if match.over:
            costs = {name: round(cost, 1) for name, cost in zip(match.players, self.costs, strict=True)}
            return {**fields, "winners": list(match.winners), "costs": costs}
        return fields

    def _screen(self) -> Screen:
        match = self.match
        if not match.over:
            lines = (self.summary() + ".", "Throw five dice, then press.")
            return Screen(
                kind=ScreenKind.READY,
                headline=f"{match.players[match.seat]} to throw",
                lines=lines,
                next_step="Throw five dice",
                lit=FIVE_LEDS,
            )
        scores = sorted(
            zip(match.players, match.cards, self.costs, strict=True), key=lambda row: -row[1].total
        )
        verb = (
            "tie" if len(match.winners) > 1 else "wins" if len(scores) > 1 else f"scores {scores[0][1].total}"
        )
        return Screen(
            kind=ScreenKind.CELEBRATION,
            headline=f"{' and '.join(match.winners)} {verb}",
            lines=(
                *(f"{name}: {card.total}. Choices cost {cost:.1f}." for name, card, cost in scores),
                COSTS_MEAN,
            ),
        )

    def summary(self) -> str:
        match, box = self.match, self.match.turns[-1].box
        name, card = match.players[match.seat - 1], match.cards[match.seat - 1]
        return f"{box.words} gave {name} {card.filled[box]}, for a total of {card.total}"
