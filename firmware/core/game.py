"""What the device asks of a game."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar, Self

from firmware.core.commands import Choice
from firmware.core.results import JsonObject, Refused, Result
from firmware.core.screen import Screen
from firmware.errors import InputError
from procedure.dice import Colour
from vision.results import Outcome, Reading, Reason, Refusal

Pair = tuple[Colour, Colour]
BLUE_AND_WHITE = (Colour.BLUE, Colour.WHITE)


@dataclass(frozen=True, kw_only=True)
class Game(ABC):
    """A game at some point in its play. It is a value: playing gives a new one."""

    name: ClassVar[str]  # As in the settings, the flags and the history.
    dice_count: ClassVar[int | None] = None  # None takes any number.
    follows_auto: ClassVar[bool] = False  # Whether --auto may answer its throws.
    keeps_dice: ClassVar[bool] = False  # Whether some dice may stay where they are during a throw.
    needs_colour: ClassVar[bool] = False
    shows_plan: ClassVar[bool] = False  # Whether the week's plan takes the place of its idle screen.
    file_version: ClassVar[int] = 0  # That of its own file, if it has more to keep than the history does.

    colours: Pair = BLUE_AND_WHITE  # The owner's pair of dice.
    latest: Result | None = None  # The last roll, which is given again if there has been no new throw.
    in_mid_turn: bool = False  # Whether the next throw may keep some of the last one's dice.
    under_way: bool = False  # Whether it has begun and is not over.

    @abstractmethod
    def opening_screen(self) -> Screen:
        """The screen that announces this game. It is also the idle screen, unless `idle_screen` gives one."""

    @abstractmethod
    def throw(self, reading: Reading) -> tuple[Self, Result]:
        """The game and the result, after a new throw that `check` has passed."""

    def idle_screen(self) -> Screen | None:
        return None

    def check(self, reading: Reading) -> Outcome:
        """The dice as this game names them, or its reason to refuse them."""
        if self.dice_count in (None, len(reading.dice)):
            return reading
        return wrong_count(
            reading, self.dice_count, f"I need {self.dice_count}.", f"Leave {self.dice_count}."
        )

    def refuse(self, refusal: Refusal) -> tuple[Self, Result]:
        """The game and the result, after a press that found no throw. An empty tray may end a turn."""
        return self, Refused(refusal)

    def throw_again(self, reading: Reading) -> tuple[Self, Result]:
        """The game and the result, with these dice in place of the last throw's, which were misread."""
        return self.throw(reading)

    def menu(self) -> Iterable[Choice]:
        """What this game adds to the device's menu. A choice may ask a question, or make a move."""
        return ()

    def play_move(self, move: JsonObject) -> tuple[Self, Result | None]:
        """The game after a player's choice, and the result if there is one. A bad move raises InputError."""
        raise InputError(f"The {self.name} game takes no moves.")

    @property
    def position(self) -> object:
        """How far play has come. The last throw can be corrected only while this stays the same."""
        return None

    @property
    def knows_last_throw(self) -> bool:
        """Whether the dice of `latest` are those of the last throw that counts, and not of an undone one."""
        return True

    def to_saved(self) -> JsonObject:
        """What its file holds."""
        return {}

    def restore(self, stored: JsonObject) -> Self:
        """The game as it stood before a restart: from its file if it has one, or else from its last roll."""
        return self

    def invite(self, players: tuple[str, ...]) -> Self:
        """The game with the players that the settings or the flags name."""
        return self

    def to_panel(self) -> JsonObject | None:
        """Whatever the panel draws for this game, beyond its screen."""
        return None

    def for_a_photo(self) -> "Game":
        """A game in which to play a photo, which is no throw of this one."""
        return type(self)(colours=self.colours)


def check_outcome(game: Game, outcome: Outcome) -> Outcome:
    return game.check(outcome) if isinstance(outcome, Reading) else outcome


def play(game: Game, checked: Outcome) -> tuple[Game, Result]:
    """The game and the result, for an outcome that has been through `check_outcome`."""
    return game.throw(checked) if isinstance(checked, Reading) else game.refuse(checked)


def wrong_count(reading: Reading, wanted: int | None, if_too_few: str, if_too_many: str) -> Refusal:
    count = len(reading.dice)
    advice = if_too_few if count < (wanted or 0) else if_too_many
    return Refusal(
        Reason.DICE_COUNT, f"I see {count} {'die' if count == 1 else 'dice'}. {advice}", reading.dice
    )
