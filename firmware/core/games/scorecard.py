"""A whole game of Yahtzee on the device, scored, with advice."""

import json
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Self

from firmware.core.commands import Choice
from firmware.core.game import Game
from firmware.core.games.match import Match, parse_players
from firmware.core.games.scorecard_menu import choices
from firmware.core.games.scorecard_results import Advice, Scored
from firmware.core.games.yahtzee import FIVE_LEDS, YahtzeeGame, check_five_dice
from firmware.core.results import JsonObject, Refused, Result, dice_from_json, die_json
from firmware.core.screen import Screen, ScreenKind
from firmware.errors import InputError
from procedure.scorecard import YAHTZEE_BONUS, Box, Card
from procedure.yahtzee import DICE, THROWS, Values
from vision.results import Outcome, Reading, Reason, Refusal, Sighting, values_of

TURN_OVER = "That was the last throw. Choose a box for it first."


def _folded(names: tuple[str, ...]) -> list[str]:
    return sorted(name.casefold() for name in names)


def advise(card: Card, values: Values, rolls_left: int) -> Advice:
    from procedure.solver import best_box, best_play

    play, fallback = best_play(card, values, rolls_left), best_box(card, values)
    assert fallback.box
    joker_bonus = card.fill(fallback.box, values).extra_yahtzees > card.extra_yahtzees
    return Advice(values=values, rolls_left=rolls_left, play=play, fallback=fallback, joker_bonus=joker_bonus)


@dataclass(frozen=True, kw_only=True)
class OneHand(YahtzeeGame):
    """Advice on a first throw, for a card, with no game to change."""

    card: Card
    hidden: bool

    def throw(self, reading: Reading) -> tuple[Self, Result]:
        return self, replace(
            advise(self.card, tuple(values_of(reading.dice)), THROWS - 1),
            dice=reading.dice,
            hidden=self.hidden,
        )


@dataclass(frozen=True, kw_only=True)
class ScorecardGame(Game):
    name = "scorecard"
    dice_count = DICE
    keeps_dice = True
    file_version = 2  # Version 1 has no earlier games.

    match: Match = field(default_factory=Match)
    invited: tuple[str, ...] = ()  # The players that the settings or the flags named when it began.
    hidden: bool = False  # The players do not want advice.
    earlier: tuple[Match, ...] = ()  # The games before this one, finished or given up, the oldest first.

    def opening_screen(self) -> Screen:
        match = self.match
        who = "Throw five dice for a new game." if match.over else f"{match.players[match.seat]} to throw."
        lines = (f"{match.players[match.seat]}'s turn goes on.",) if match.hands else (who,)
        return Screen(kind=ScreenKind.NEW_GAME, headline="Scorecard", lines=lines, lit=FIVE_LEDS)

    def idle_screen(self) -> Screen | None:
        if self.latest is None:
            return None
        if self.match.hands:
            return replace(self.latest.screen(), kind=ScreenKind.RESULT)
        return replace(self.latest.screen(), kind=ScreenKind.READY, lit=FIVE_LEDS)

    def check(self, reading: Reading) -> Outcome:
        return check_five_dice(reading)

    def throw(self, reading: Reading) -> tuple[Self, Result]:
        game = self._begin(self.match.players) if self.match.over else self
        if not game.match.rolls_left:
            return self, Refused(Refusal(Reason.TURN_OVER, TURN_OVER, reading.dice))
        game = game._with_match(game.match.thrown(tuple(values_of(reading.dice))), reading.dice)
        assert game.latest
        return game, game.latest

    def throw_again(self, reading: Reading) -> tuple[Self, Result]:
        """A hand that has been scored stays in its box, with its new points."""
        if self.match.hands:
            return replace(self, match=self.match.undone()).throw(reading)
        game, thrown = replace(self, match=self.match.undone()).throw_again(reading)
        try:
            return game._with_match(game.match.scored(self.match.turns[-1].box), reading.dice), thrown
        except ValueError as error:
            raise InputError("That hand may not go in the box that was filled. Undo that first.") from error

    def menu(self) -> Iterable[Choice]:
        return choices(self.match, self.revision, can_undo=self._can_undo, hide_advice=self.hidden)

    @property
    def revision(self) -> int:
        """A number for the game as it stands. A move must name it, so that a stale one is refused."""
        return zlib.crc32(json.dumps([self.match.to_json(), self.hidden, len(self.earlier)]).encode())

    @property
    def _can_undo(self) -> bool:
        return not self.match.over and (self.match.begun or bool(self.earlier))

    @property
    def position(self) -> object:
        return len(self.earlier), len(self.match.throws), self.match.over

    @property
    def knows_last_throw(self) -> bool:
        hand = tuple(values_of(self.latest.dice)) if self.latest else None
        return self.match.throws[-1:] == (hand,) and not self.match.over

    def refuse(self, refusal: Refusal) -> tuple[Self, Result]:
        """A press on an empty tray fills the best box."""
        if refusal.reason is Reason.NO_DICE and isinstance(self.latest, Advice) and self.latest.fallback.box:
            game = self._with_match(self.match.scored(self.latest.fallback.box), self.latest.dice)
            assert game.latest
            return game, game.latest
        return super().refuse(refusal)

    def play_move(self, move: JsonObject) -> tuple[Self, Result | None]:
        if move.get("seen") != self.revision:
            raise InputError("The game has moved on. Look again.")
        try:
            game = self._after_move(move)
        except (ValueError, TypeError) as error:
            raise InputError(f"That cannot be done: {error}.") from error
        return game, game.latest if "box" in move else None

    def _after_move(self, move: JsonObject) -> Self:
        dice = self.latest.dice if self.latest else ()
        match move:
            case _ if len(move) != 2 + ("players" in move):  # It has `seen`, and exactly one move.
                pass
            case {"box": str(box)}:
                return self._with_match(self.match.scored(Box(box.lower())), dice)
            case {"undo": True} if self.match.over:
                raise ValueError("a finished game stays as it was")
            case {"undo": True} if self.earlier and not self.match.begun:
                return replace(self, earlier=self.earlier[:-1])._with_match(self.earlier[-1], dice)
            case {"undo": True}:
                return self._with_match(self.match.undone(), dice)
            case {"hidden": bool(hidden)}:
                return replace(self, hidden=hidden)._with_match(self.match, dice)
            case {"players": typed, "new": bool(new)}:
                try:
                    players = parse_players(typed)
                except ValueError as wanted:
                    raise InputError(f"Give {wanted}.") from None
                if new or self.match.over:  # New names for a finished game are for the next one.
                    return self._begin(players)
                return self._with_match(self.match.renamed(players), dice)
        raise ValueError("it is no move of this game")

    def _begin(self, players: tuple[str, ...]) -> Self:
        """A new game. The old one is kept, finished or not, so that this can be undone."""
        earlier = (*self.earlier, self.match) if self.match.begun else self.earlier
        return replace(self, earlier=earlier)._with_match(Match(players=players))

    def _with_match(self, match: Match, dice: tuple[Sighting, ...] = ()) -> Self:
        """The game at this point of a match, with `latest` to describe it. `dice` are as they were read."""
        latest: Result | None = None
        if match.hands:
            advised = advise(match.cards[match.seat], match.hands[-1], match.rolls_left)
            latest = replace(advised, player=match.players[match.seat], hidden=self.hidden, dice=dice)
        elif match.turns:
            latest = Scored(match=match, costs=match.costs() if match.over else (), dice=dice)
        return replace(
            self,
            match=match,
            latest=latest,
            in_mid_turn=bool(match.hands),
            under_way=match.begun and not match.over,
        )

    def for_a_photo(self) -> Game:
        return OneHand(
            card=Card() if self.match.over else self.match.cards[self.match.seat], hidden=self.hidden
        )

    def to_panel(self) -> JsonObject:
        match = self.match
        advised = self.latest if isinstance(self.latest, Advice) else None
        return {
            "seen": self.revision,
            "begun": match.begun,
            "over": match.over,
            "winners": match.winners if match.over else [],
            "throws_left": match.rolls_left,
            "can_undo": self._can_undo,
            "joker_bonus": bool(advised and advised.joker_bonus),
            "past": [
                {
                    "players": past.players,
                    "totals": [card.total for card in past.cards],
                    "winners": past.winners,
                }
                for past in reversed(self.earlier)
                if past.over
            ],
            "seat": None if match.over else match.seat,
            "hand": match.hands[-1] if match.hands else [],
            "options": match.cards[match.seat].options(match.hands[-1]) if match.hands else {},
            "advised": advised.play.box if advised and not self.hidden else None,
            "hidden": self.hidden,
            "boxes": {box: box.words for box in Box},
            "players": [
                {
                    "name": name,
                    "filled": card.filled,
                    "upper_total": card.upper_total,
                    "upper_bonus": card.upper_bonus,
                    "yahtzee_bonus": card.extra_yahtzees * YAHTZEE_BONUS,
                    "total": card.total,
                }
                for name, card in zip(match.players, match.cards, strict=True)
            ],
        }

    def to_saved(self) -> JsonObject:
        return {
            **self.match.to_json(),
            "invited": self.invited,
            "hidden": self.hidden,
            "dice": [die_json(die) for die in self.latest.dice] if self.latest else [],
            "earlier": [match.to_json() for match in self.earlier],
        }

    def restore(self, stored: JsonObject) -> Self:
        game = replace(
            self,
            invited=parse_players(stored["invited"]) if stored["invited"] != [] else (),
            hidden=bool(stored["hidden"]),
            earlier=tuple(map(Match.from_json, stored.get("earlier", ()))),
        )
        return game._with_match(Match.from_json(stored), dice_from_json(stored["dice"]))

    def invite(self, players: tuple[str, ...]) -> Self:
        """Other players than last time begin a new game, and the old one is kept as an earlier one."""
        game = replace(self, invited=players or self.invited)
        is_same_party = _folded(game.invited) in (_folded(self.invited), _folded(self.match.players))
        return game if is_same_party else game._begin(players)
