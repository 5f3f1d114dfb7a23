"""Everything that the machine remembers."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from firmware.core.calibration import Calibration
from firmware.core.commands import Question
from firmware.core.events import ChangeLessons, Effect, Now, Source
from firmware.core.game import Game
from firmware.core.lessons import Lesson
from firmware.core.plans import Plans
from firmware.core.results import Result
from firmware.core.screen import Screen
from firmware.core.sitting import Sitting
from vision.results import Appearance, Outcome, Reading, Refusal
from vision.stream.throws import TrayState
from vision.tray.learning import Survey

MAX_NEWS = 6


@dataclass(frozen=True)
class Idle:
    pass


@dataclass(frozen=True, kw_only=True)
class ReadingDice:
    by_button: bool = False  # Whether the button asked for it, so that a question may follow.
    sitting: Sitting | None = None  # The one that waits to be shown these dice.
    refused_pair: Refusal | None = None  # If these dice are still there, they become the owner's pair.


@dataclass(frozen=True)
class Asking:
    question: Question
    about: Outcome | None = None  # The dice as they lay when it was asked.
    rechecking: bool = False  # A tap has stepped, and the camera is making sure that the dice are the same.
    throw_waits: bool = False  # The dice that were last read are to be played once it is answered.


@dataclass(frozen=True)
class Teaching:
    sitting: Sitting
    question: Question | None = None  # Its options, while they are on the displays.


@dataclass(frozen=True)
class Calibrating:
    pass


Activity = Idle | ReadingDice | Asking | Teaching | Calibrating


class PhoneStatus(StrEnum):
    WAITING = "waiting"
    LET_IN = "admitted"
    CLOSED = "closed"


@dataclass(frozen=True)
class Phone:
    """A browser's request to be let in."""

    ticket: str = field(repr=False)
    address: str
    number: int  # Two digits from 1 to 6.
    since_s: float  # When it last asked, or was let in.
    status: PhoneStatus = PhoneStatus.WAITING


@dataclass(frozen=True, kw_only=True)
class Setup:
    """What the settings and the hardware decide. It holds until the device is opened again."""

    source: Source = field(default=Source("camera"))
    cycle: tuple[str, ...] = ()  # The games that holding the button goes through.
    auto: bool = False
    can_switch_off: bool = False
    dice_set_by_flag: bool = False
    mistakes: tuple[str, ...] = ()  # Those in the settings, which the device is going on without.
    first_attempt: int = 0  # The count of attempts when it was opened.


@dataclass(frozen=True, kw_only=True)
class LastRead:
    """What the last press or throw found, which a person may tell or correct."""

    outcome: Outcome  # As the game checked it.
    frame: Any = field(default=None, compare=False)
    survey: Survey | None = None  # What its frame says of the tray.
    told: tuple[Lesson, ...] = ()  # The doubts that a person has settled, as dice or as none.
    untold: Outcome | None = None  # The outcome before that.
    shows_last_roll: bool = False  # Whether the frame has the last roll's dice, where they fell.


@dataclass(frozen=True, kw_only=True)
class Undoable:
    """A correction or a lesson, since the last roll."""

    roll: int | None = None  # The one that it came from. A face that was taught in a sitting has none.
    before: Result | None = None  # For a correction, the roll as it was.
    lessons: ChangeLessons = field(default_factory=ChangeLessons)
    offer: Lesson | None = None  # What a correction would teach, if a person asks for that.
    told: tuple[Lesson, ...] = ()  # For a lesson, what a person said of the doubts that it came from.


@dataclass(frozen=True, kw_only=True)
class Table:
    """What the device knows of one game's dice."""

    tray: TrayState = field(default_factory=TrayState)
    last_roll: int | None = None  # Its id.
    position: object = None  # The game's, just after that roll.
    no_dice: tuple[Appearance, ...] = ()  # The things in that roll which a person called no die.
    last_read: LastRead | None = None
    undoable: tuple[Undoable, ...] = ()
    # The latest throws, each after the position that it led to. An undo may go back to any of them.
    # One that was corrected is here twice: as it was read, and then as it is.
    hands: tuple[tuple[object, Reading], ...] = ()


@dataclass(frozen=True, kw_only=True)
class State:
    games: tuple[Game, ...]  # The one in play comes first, and then the one before it.
    plans: Plans
    setup: Setup = field(default_factory=Setup)
    calibration: Calibration = field(default_factory=Calibration)
    title: str = ""  # That of the calendar's events.
    activity: Activity = field(default_factory=Idle)
    since_s: float = 0  # When a person last did anything, or was last answered.
    attempt: int = 0
    next_id: int = 1  # It starts at random, so that no other program gives a roll the same one.
    questions_asked: int = 0  # It numbers them, so that the panel can name the one that it answers.

    tables: Mapping[str, Table] = field(default_factory=dict)
    last_played: str | None = None  # The game that last took a throw, if any has since the start.
    in_view: Outcome | None = None  # What was last seen at rest. It is up to date only under `auto`.
    for_this_week: bool = False  # Whether the next throw is. A throw in another game ends that.
    undated_s: Mapping[int, float] = field(default_factory=dict)  # When each undated roll was thrown.
    game_before_hold: str | None = None  # The game that a hold has just left. A long hold goes back to it.
    phones: tuple[Phone, ...] = ()
    phones_let_in: int = 0  # It counts them, so that every open panel can tell of a new one.

    notice: Screen | None = None  # The last answer, or whatever else is shown in place of the idle screen.
    notice_expired: bool = False
    news: tuple[str, ...] = ()  # What has changed since the last press, beyond that answer.
    fault: str | None = None
    not_saved: str | None = None  # Why something waits to be saved.

    effects: tuple[Effect, ...] = ()  # Those of the step under way. `step` hands them over at its end.

    @property
    def game(self) -> Game:
        return self.games[0]

    @property
    def table(self) -> Table:
        return self.tables.get(self.game.name, Table())

    @property
    def last_read(self) -> LastRead | None:
        return self.table.last_read

    @property
    def undoable(self) -> tuple[Undoable, ...]:
        return self.table.undoable

    @property
    def question(self) -> Question | None:
        return self.activity.question if isinstance(self.activity, Asking | Teaching) else None

    @property
    def teaching(self) -> Sitting | None:
        return self.activity.sitting if isinstance(self.activity, Teaching | ReadingDice) else None

    @property
    def waits_for_camera(self) -> bool:
        match self.activity:
            case ReadingDice() | Calibrating() | Asking(rechecking=True):
                return True
        return False

    @property
    def answers_throws(self) -> bool:
        """Whether throws are answered without a press."""
        return self.setup.auto and self.game.follows_auto and not self.teaching

    @property
    def watching(self) -> bool:
        """Whether the camera should report what it sees without a press."""
        return self.answers_throws or isinstance(self.activity, Asking)

    def doing(self, *effects: Effect) -> "State":
        return replace(self, effects=(*self.effects, *effects))

    def begin(self, activity: Activity, now: Now, notice: Screen | None = None) -> "State":
        return replace(self, activity=activity, since_s=now.s, notice=notice, notice_expired=False)

    def showing(self, notice: Screen | None, now: Now) -> "State":
        return self.begin(Idle(), now, notice)

    def saying(self, *news: str) -> "State":
        return replace(self, news=(*self.news, *news)[-MAX_NEWS:])

    def with_game(self, game: Game) -> "State":
        return replace(self, games=(game, *self.games[1:]))

    def with_table(self, of_game: str | None = None, **changes: Any) -> "State":
        name = of_game or self.game.name
        return replace(self, tables={**self.tables, name: replace(self.tables.get(name, Table()), **changes)})

    def with_read(self, read: LastRead) -> "State":
        """Frames are large, so only one game keeps its last."""
        tables = {name: replace(table, last_read=None) for name, table in self.tables.items()}
        return replace(self, tables=tables).with_table(last_read=read)
