"""Everything that the machine remembers."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from firmware.core.events import Effect
from firmware.core.game import Game
from firmware.core.plans import Plans
from firmware.core.questions import Question
from firmware.core.screen import Screen
from vision.results import Outcome
from vision.stages.pair import KnownPair
from vision.stream.throws import Throw, TrayState


@dataclass(frozen=True, kw_only=True)
class LastRead:
    """What the last press or throw found, which a person may tell or correct."""

    game: str
    outcome: Outcome  # As the game checked it.
    frame: Any = field(default=None, compare=False)


@dataclass(frozen=True, kw_only=True)
class State:
    games: tuple[Game, ...]  # The one in play comes first, and then the one before it.
    cycle: tuple[str, ...] = ()  # The games that holding the button goes through.
    trays: Mapping[str, TrayState] = field(default_factory=dict)  # What each game knows of the dice.
    last_played: str | None = None  # The game that last took a throw, if any has since the start.
    plans: Plans | None = None
    pair: KnownPair | None = None  # The two dice that calibration learnt.
    in_view: Outcome | None = None  # What last came to rest, while throws are answered without a press.
    auto: bool = False
    can_switch_off: bool = False
    attempt: int = 0
    reading: bool = False
    by_button: bool = False  # Whether the button asked for this reading, so that a question may follow.
    read: LastRead | None = None  # In whichever game. `last_read` gives it only for the one in play.
    notice: Screen | None = None  # What is shown in place of the idle screen.
    since_s: float = 0  # When the reading began, the notice came, or the question was last touched.
    fault: str | None = None
    mistakes: tuple[str, ...] = ()  # Those in the settings, which the device is going on without.
    question: Question | None = None
    questions_asked: int = 0  # It numbers them, so that the panel can name the one that it answers.
    asked_about: Outcome | None = None  # The dice as they lay when the question was asked.
    rechecking: bool = (
        False  # A tap has stepped, and the camera is making sure that the dice have not changed.
    )
    throw_waits: bool = False  # The dice that were last read are to be played once the question is answered.
    game_before_hold: str | None = None  # The game that a hold has just left. A long hold goes back to it.
    teaching: int | None = None  # The face that is being asked for.
    let_in: str | None = field(default=None, repr=False)  # The ticket of the phone that was last let in.

    @property
    def game(self) -> Game:
        return self.games[0]

    @property
    def last_read(self) -> LastRead | None:
        return self.read if self.read and self.read.game == self.game.name else None

    @property
    def tray(self) -> TrayState:
        return self.tray_of(self.game)

    def tray_of(self, game: Game) -> TrayState:
        """After a restart, a game knows only the dice of its last roll."""
        dice = game.latest.dice if game.latest else ()
        return self.trays.get(game.name, TrayState(answered=Throw(dice) if dice else None))

    @property
    def answers_throws(self) -> bool:
        """Whether throws are answered without a press."""
        return self.auto and self.game.follows_auto and not self.teaching

    @property
    def watching(self) -> bool:
        """Whether the camera should report what it sees without a press."""
        return self.answers_throws or (self.question is not None and not self.question.uninvited)

    def with_game(self, game: Game) -> "State":
        return replace(self.with_tray(self.tray), games=(game, *self.games[1:]))

    def with_tray(self, tray: TrayState) -> "State":
        return replace(self, trays={**self.trays, self.game.name: tray})


Step = tuple[State, list[Effect]]
