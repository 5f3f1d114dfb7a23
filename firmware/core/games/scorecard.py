"""A whole game of Yahtzee on the device, scored, with advice."""

from dataclasses import dataclass, field, replace
from typing import Self

from firmware.core.game import Game, StoredState
from firmware.core.games.match import Match, parse_players
from firmware.core.games.scorecard_results import Advice, Scored
from firmware.core.games.yahtzee import FIVE_LEDS, YahtzeeGame, check_five_dice
from firmware.core.results import JsonObject, Refused, Result, dice_from_json, die_json
from firmware.core.screen import Screen, ScreenKind
from firmware.errors import InputError
from procedure.dice import check_face
from procedure.scorecard import YAHTZEE_BONUS, Box, Card
from procedure.yahtzee import DICE, THROWS, Values
from vision.results import Outcome, Reading, Reason, Refusal, Sighting, values_of

VERSION = 1  # Of what `to_saved` gives.
TURN_OVER = "That was the last throw. Put the dice back and choose a box, or empty the tray and press."


def _folded(names: tuple[str, ...]) -> list[str]:
    return sorted(name.casefold() for name in names)


def advise(card: Card, values: Values, rolls_left: int) -> Advice:
    from procedure.solver import best_box, best_play

    play, fallback = best_play(card, values, rolls_left), best_box(card, values)
    return Advice(values=values, rolls_left=rolls_left, play=play, fallback=fallback)


@dataclass(frozen=True, kw_only=True)
class OneHand(YahtzeeGame):
    """Advice on a first throw, for a card, with no game to change."""

    card: Card

    def throw(self, reading: Reading) -> tuple[Self, Result]:
        return self, replace(advise(self.card, tuple(values_of(reading.dice)), THROWS - 1), dice=reading.dice)


@dataclass(frozen=True, kw_only=True)
class ScorecardGame(Game):
    name = "scorecard"
    dice_count = DICE
    keeps_dice = True

    match: Match = field(default_factory=Match)
    invited: tuple[str, ...] = ()  # The players that the settings or the flags named when it began.
    hidden: bool = False  # The players do not want advice.
    moves: int = 0  # How many there have been. A move must name this, so that a stale one is refused.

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
        match = Match(players=self.match.players) if self.match.over else self.match
        if not match.rolls_left:
            return self, Refused(Refusal(Reason.TURN_OVER, TURN_OVER, reading.dice))
        game = self._at(match.thrown(tuple(values_of(reading.dice))), reading.dice)
        assert game.latest
        return game, game.latest

    def refuse(self, refusal: Refusal) -> tuple[Self, Result]:
        """A press on an empty tray fills the best box."""
        if refusal.reason is Reason.NO_DICE and isinstance(self.latest, Advice) and self.latest.fallback.box:
            game = self._at(self.match.scored(self.latest.fallback.box))
            assert game.latest
            return game, game.latest
        return super().refuse(refusal)

    def play_move(self, move: JsonObject) -> tuple[Self, Result | None]:
        if move.get("seen") != self.moves:
            raise InputError("The game has moved on. Look again.")
        try:
            game = self._after_move(move)
        except (ValueError, TypeError) as error:
            raise InputError(f"That cannot be done: {error}.") from error
        return game, game.latest if "box" in move else None

    def _after_move(self, move: JsonObject) -> Self:
        dice = self.latest.dice if self.latest else ()
        match move:
            case {"box": str(box)}:
                return self._at(self.match.scored(Box(box.lower())), dice)
            case {"undo": True}:
                return self._at(self.match.undone(), () if self.match.hands else dice)
            case {"die": int(place), "value": int(value)} if self.match.hands and place in range(DICE):
                hand = list(self.match.hands[-1])
                hand[place] = check_face(value)
                return self._at(self.match.undone().thrown(tuple(hand)), dice)
            case {"hidden": bool(hidden)}:
                return replace(self, hidden=hidden)._at(self.match, dice)
            case {"players": typed, "new": bool(new)}:
                players = parse_players(typed)
                if not new and self.match.begun and len(players) != len(self.match.players):
                    raise ValueError("only a new game can have another number of players")
                return (
                    self._at(Match(players=players))
                    if new
                    else self._at(replace(self.match, players=players), dice)
                )
        raise ValueError("it is no move of this game")

    def _at(self, match: Match, dice: tuple[Sighting, ...] = ()) -> Self:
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
            moves=self.moves + 1,
            in_mid_turn=bool(match.hands),
            under_way=match.begun and not match.over,
        )

    def for_a_photo(self) -> Game:
        return OneHand(card=Card() if self.match.over else self.match.cards[self.match.seat])

    def to_panel(self) -> JsonObject:
        match = self.match
        advised = self.latest if isinstance(self.latest, Advice) else None
        return {
            "seen": self.moves,
            "begun": match.begun,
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
            "version": VERSION,
            "players": self.match.players,
            "invited": self.invited,
            "hidden": self.hidden,
            "turns": [{"hands": turn.hands, "box": turn.box} for turn in self.match.turns],
            "hands": self.match.hands,
            "dice": [die_json(die) for die in self.latest.dice] if self.latest else [],
        }

    def restore(self, stored: StoredState) -> Self:
        """Other players than last time begin a new game. The old one is kept until they throw."""
        fresh = replace(
            self, invited=stored.players, match=Match(players=stored.players) if stored.players else Match()
        )
        if (saved := stored.saved) is None:
            return fresh
        if saved["version"] != VERSION:
            raise ValueError("it is from a newer Bluesday")
        invited, match = tuple(saved["invited"]), Match(players=parse_players(saved["players"]))
        if stored.players and _folded(stored.players) not in (_folded(invited), _folded(match.players)):
            return fresh
        for turn in (*saved["turns"], saved):  # Playing it again checks it.
            for hand in turn["hands"]:
                match = match.thrown(hand)
            match = match if turn is saved else match.scored(Box(turn["box"]))
        return replace(self, invited=stored.players or invited, hidden=bool(saved["hidden"]))._at(
            match, dice_from_json(saved["dice"])
        )
