"""One game's dice in the simulated tray. It keeps some and puts them back, as a player's hands would."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from firmware.core.game import Game
from firmware.core.screen import ShownDie
from procedure.dice import Colour
from vision.scenes.cube import Die


@dataclass
class _Hand:
    """The dice of a throw that was read."""

    dice: list[Die]
    shown: Sequence[ShownDie] = ()  # As the answer has them, which may have been corrected.
    kept: list[Die] = field(default_factory=list)
    follows_advice: bool = True  # Until a player chooses, or throws.


class GameDice:
    def __init__(self) -> None:
        self.lying: list[Die] = []
        self._hands: dict[object, _Hand] = {}  # By the game's position.
        self._hand: _Hand | None = None  # The one that may be thrown again.
        self._roll: int | None = None
        self._position: object = None
        self._in_mid_turn = False

    def follow(self, game: Game, last_roll: int | None) -> None:
        """Note a hand that has been read. If play has gone back to an earlier one, lay that out again."""
        if last_roll not in (None, self._roll):
            self._hands[game.position] = _Hand(self.lying)
        elif game.position != self._position or (game.in_mid_turn and not self._in_mid_turn):
            hand = self._hands.get(game.position) if game.in_mid_turn else None
            self.lying = hand.dice if hand else []
        self._roll, self._position, self._in_mid_turn = last_roll, game.position, game.in_mid_turn
        may_throw_again = game.in_mid_turn and getattr(game.latest, "rolls_left", 0) > 0
        hand = self._hand = self._hands.get(game.position) if may_throw_again else None
        if hand and game.latest:
            hand.shown = game.latest.screen().dice
            if hand.follows_advice:
                hand.kept = [die for shown, die in _paired(hand.shown, hand.dice) if shown.kept]

    def to_keep(self) -> list[ShownDie]:
        """The answer's dice and whether each is kept, while they lie there and may be thrown again."""
        return [ShownDie(shown.value, colour_of(die), self._is_kept(die)) for shown, die in self._choosable()]

    def keep(self, place: int, on: bool) -> bool:
        """Keep one of `to_keep`, or let it be thrown. False means that there is no such die."""
        if not self._hand or place not in range(len(pairs := self._choosable())):
            return False
        die = pairs[place][1]
        self._hand.kept = [other for other in self._hand.kept if other is not die] + [die] * on
        self._hand.follows_advice = False
        return True

    def hold_for_a_throw(self) -> list[Die]:
        """The dice that stay where they are. They do for every throw, until one of those is read."""
        if self._hand:
            self._hand.follows_advice = False
        return list(filter(self._is_kept, self.lying))

    def _choosable(self) -> list[tuple[ShownDie, Die]]:
        hand = self._hand
        return _paired(hand.shown, hand.dice) if hand and hand.dice is self.lying else []

    def _is_kept(self, die: Die) -> bool:
        return self._hand is not None and any(die is other for other in self._hand.kept)


def colour_of(die: Die) -> Colour:
    return die.style.colour or Colour.OTHER


def _paired(shown: Sequence[ShownDie], dice: Sequence[Die]) -> list[tuple[ShownDie, Die]]:
    """Each die of an answer with the tray's die that is most like it. A corrected one gets what is left."""
    likenesses: list[Callable[[ShownDie, Die], bool]] = [
        lambda it, die: (it.value, it.colour) == (die.faces[2], colour_of(die)),
        lambda it, die: it.value == die.faces[2],
        lambda it, die: it.colour == colour_of(die),
        lambda it, die: True,
    ]
    left, found = dict(enumerate(dice)), dict[int, Die]()
    for is_like in likenesses:
        for place, it in enumerate(shown):
            alike = [number for number, die in left.items() if is_like(it, die)]
            if alike and place not in found:
                found[place] = left.pop(alike[0])
    return [(shown[place], found[place]) for place in sorted(found)]
