"""A whole game of Yahtzee, as a list of what has been done. Everything else follows from that."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from firmware.core.results import JsonObject
from procedure.scorecard import Box, Card, checked_hand
from procedure.yahtzee import THROWS, Values

MAX_PLAYERS, LONGEST_NAME = 6, 20
COMMAS = "[,\uff0c\u3001\u060c]"  # Plain, full-width, ideographic and Arabic.
JOINERS = "[\u200c\u200d\U000e0020-\U000e007f]"


def parse_players(typed: object) -> tuple[str, ...]:
    """The names in a list, or in text with commas. A ValueError says what they should have been."""
    words = re.split(COMMAS, typed) if isinstance(typed, str) else typed
    if not (isinstance(words, list | tuple) and all(isinstance(word, str) for word in words)):
        raise ValueError("a list of names")
    names = tuple(filter(None, map(_clean_name, words)))
    if not 0 < len(names) <= MAX_PLAYERS:
        raise ValueError(f"1 to {MAX_PLAYERS} names, and that is {len(names)}")
    for place, name in enumerate(names):
        if len(name) > LONGEST_NAME:
            raise ValueError(
                f'names of at most {LONGEST_NAME} letters, and "{name[:LONGEST_NAME]}..." is longer'
            )
        if name.casefold() in map(str.casefold, names[:place]):
            raise ValueError(f'different names, and "{name}" is there twice')
    return names


def _clean_name(typed: str) -> str:
    """The name without what cannot be printed. Joiners stay, since Persian words and emoji need them."""
    name = " ".join("".join(c if c.isprintable() or re.match(JOINERS, c) else " " for c in typed).split())
    return name if re.sub(JOINERS, "", name).strip() else ""


@dataclass(frozen=True)
class Turn:
    hands: tuple[Values, ...]  # After each throw.
    box: Box


@dataclass(frozen=True, kw_only=True)
class Match:
    players: tuple[str, ...] = ("Player 1",)
    turns: tuple[Turn, ...] = ()
    hands: tuple[Values, ...] = ()  # Those of the turn under way.

    @cached_property
    def cards(self) -> tuple[Card, ...]:
        cards = [Card()] * len(self.players)
        for number, turn in enumerate(self.turns):
            seat = number % len(cards)
            cards[seat] = cards[seat].fill(turn.box, turn.hands[-1])
        return tuple(cards)

    @property
    def seat(self) -> int:
        """Whose turn it is."""
        return len(self.turns) % len(self.players)

    @property
    def rolls_left(self) -> int:
        return THROWS - len(self.hands)

    @property
    def throws(self) -> tuple[Values, ...]:
        """The hand after each throw of the whole game."""
        return *(hand for turn in self.turns for hand in turn.hands), *self.hands

    @property
    def begun(self) -> bool:
        return bool(self.turns or self.hands)

    @property
    def over(self) -> bool:
        return len(self.turns) == len(Box) * len(self.players)

    @property
    def winners(self) -> tuple[str, ...]:
        best = max(card.total for card in self.cards)
        return tuple(name for name, card in zip(self.players, self.cards, strict=True) if card.total == best)

    def thrown(self, hand: Values) -> "Match":
        if self.over or not self.rolls_left:
            raise ValueError("no throw is left")
        return replace(self, hands=(*self.hands, checked_hand(hand)))

    def scored(self, box: Box) -> "Match":
        if not self.hands:
            raise ValueError("the dice have not been thrown yet")
        self.cards[self.seat].fill(box, self.hands[-1])  # It raises if that may not be done.
        return replace(self, turns=(*self.turns, Turn(self.hands, box)), hands=())

    def undone(self) -> "Match":
        """Without the last thing done: a throw, or a choice of box."""
        if self.hands:
            return replace(self, hands=self.hands[:-1])
        if not self.turns:
            raise ValueError("there is nothing to undo")
        return replace(self, turns=self.turns[:-1], hands=self.turns[-1].hands)

    def renamed(self, players: tuple[str, ...]) -> "Match":
        """With other names in the same seats. A card must never pass from one player to another."""
        seats = {name.casefold(): seat for seat, name in enumerate(self.players)}
        if self.begun and len(players) != len(self.players):
            raise ValueError("only a new game can have another number of players")
        if self.begun and any(seats.get(name.casefold(), seat) != seat for seat, name in enumerate(players)):
            raise ValueError("only a new game can have the players in another order")
        return replace(self, players=players)

    def to_json(self) -> JsonObject:
        turns = [{"hands": turn.hands, "box": turn.box} for turn in self.turns]
        return {"players": self.players, "turns": turns, "hands": self.hands}

    @staticmethod
    def from_json(saved: JsonObject) -> "Match":
        """A match that breaks a rule raises ValueError."""
        turns = tuple(Turn(_hands_from_json(turn), Box(turn["box"])) for turn in saved["turns"])
        match = Match(players=parse_players(saved["players"]), turns=turns, hands=_hands_from_json(saved))
        if not all(turn.hands for turn in turns) or not match.cards or (match.over and match.hands):
            raise ValueError("it is no game of Yahtzee")  # Filling the cards has checked each box.
        return match

    def costs(self) -> tuple[float, ...]:
        """The expected points that each player's choices gave away against the best play.

        Only hands are seen, so each keep is taken to be the best that could have led to the next hand.
        """
        from procedure.solver import best_play, expected_score, keep_values, keeps_from

        cards, costs = [Card()] * len(self.players), [0.0] * len(self.players)
        for number, turn in enumerate(self.turns):
            card = cards[seat := number % len(cards)]
            cards[seat] = card.fill(turn.box, turn.hands[-1])
            chosen = []
            for used, (hand, after) in enumerate(pairwise(turn.hands), 1):
                worth, common = keep_values(card, THROWS - used), Counter(hand) & Counter(after)
                chosen.append(max(worth[keep] for keep in keeps_from(list(common.elements()))))
            chosen.append(expected_score(cards[seat]))
            for used, (hand, value) in enumerate(zip(turn.hands, chosen, strict=True), 1):
                costs[seat] += max(0, best_play(card, hand, THROWS - used).expected - value)
        return tuple(costs)


def _hands_from_json(turn: JsonObject) -> tuple[Values, ...]:
    if len(turn["hands"]) > THROWS or not all(type(it) is int for hand in turn["hands"] for it in hand):
        raise ValueError(f"a turn is up to {THROWS} throws of whole numbers")
    return tuple(map(checked_hand, turn["hands"]))
