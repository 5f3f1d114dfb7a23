"""What a person can ask of the device, by the button, the panel or MQTT.

A question offers a few commands. A tap steps to the next choice, and a hold takes it.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from firmware.core.calibration import Area
from firmware.core.results import JsonObject
from firmware.core.screen import Screen, ScreenKind, leds_for
from firmware.core.sitting import Sitting
from procedure.days import Day

if TYPE_CHECKING:  # Typed values need no OpenCV.
    from vision.stages.taught import TaughtFace


class Command:
    """Something for `step` to do. If it cannot be done, `step` raises InputError."""


@dataclass(frozen=True, kw_only=True)
class Confirmable(Command):
    """A command that may replace or drop something. If so, it raises ConfirmError until it is confirmed."""

    confirmed: bool = False


@dataclass(frozen=True)
class Choice:
    label: str  # At most 16 letters fit the LCD.
    command: Command | None = None
    number: int | None = None  # What the LEDs show for it, if not its place in the list.
    about: str = ""  # What it would act on. It is shown in place of the prompt.
    ends_turn: bool = False  # A tap that finds no throw to play takes this choice of a game's menu.
    pictures: "tuple[TaughtFace, ...]" = ()  # The faces that it is about.


NEVER_MIND = Choice("Never mind")


@dataclass(frozen=True)
class Question:
    prompt: str
    choices: tuple[Choice, ...]  # The likeliest first.
    selected: int = 0
    hint: str = "tap: next, hold: OK"

    def stepped(self) -> "Question":
        return replace(self, selected=(self.selected + 1) % len(self.choices))

    def screen(self) -> Screen:
        choice = self.choices[self.selected]
        number = self.selected + 1 if choice.number is None else choice.number
        lit = frozenset(Day) if choice is NEVER_MIND else leds_for(number)
        headline = choice.about or self.prompt
        lines, pictures = (choice.label, self.hint), choice.pictures
        return Screen(kind=ScreenKind.QUESTION, headline=headline, lines=lines, pictures=pictures, lit=lit)


def question(prompt: str, choices: Iterable[Choice]) -> Question:
    return Question(prompt, (*choices, NEVER_MIND))


@dataclass(frozen=True)
class Press(Command):
    """Read the dice, whatever is on the screen. It comes from the panel or MQTT."""


@dataclass(frozen=True)
class Tap(Command):
    """The button was tapped: read the dice, or step to a question's next choice."""

    may_ask: bool = True  # False for the keyboard, since a script that types Enter expects only answers.


@dataclass(frozen=True)
class Hold(Command):
    """The button has been down for a second: go to the next game, or take a question's choice."""


@dataclass(frozen=True)
class LongHold(Command):
    """The button has stayed down: open the menu."""

    after_hold: bool = True  # Whether the same push was reported as `Hold` first.


@dataclass(frozen=True)
class Ask(Command):
    question: Question


@dataclass(frozen=True)
class Choose(Command):
    """Take a choice on the panel."""

    question_number: int
    index: int


@dataclass(frozen=True)
class SwitchGame(Command):
    game: str


@dataclass(frozen=True)
class MakeMove(Command):
    move: JsonObject


@dataclass(frozen=True)
class Tell(Command):
    """Say what the last refusal's doubts show, in order. 0 is no die."""

    values: tuple[int, ...]
    attempt: int | None = None  # The attempt that it is meant for, if the sender knows.
    by_question: bool = True  # These are the values so far, and the next question asks for the rest.


@dataclass(frozen=True)
class CorrectDie(Command):
    """One die of the last roll shows another value. Things that were called no die come after its dice."""

    index: int
    value: int  # 0 is no die.
    attempt: int | None = None
    also: tuple[tuple[int, int], ...] = ()  # More places and values, for two that were mixed up.


@dataclass(frozen=True)
class Remember(Confirmable):
    """Make the last correction a lesson, which holds for every later roll."""


@dataclass(frozen=True)
class Undo(Command):
    """Undo the last correction or lesson."""


@dataclass(frozen=True)
class UseColours(Command):
    """Play with the two dice that were last refused for their colours, if they are still there."""

    attempt: int | None = None


@dataclass(frozen=True)
class Teach(Command):
    on: bool


@dataclass(frozen=True)
class TeachOn(Command):
    """Go on teaching, with the sitting that one of its options leads to."""

    sitting: Sitting


@dataclass(frozen=True)
class ForgetFaces(Command):
    faces: "tuple[TaughtFace, ...]"


@dataclass(frozen=True)
class ThrowForThisWeek(Command):
    """The next throw for the days is for the week under way."""


@dataclass(frozen=True)
class AddPlan(Confirmable):
    """Make a roll from elsewhere a week's plan."""

    blue: int
    white: int
    week: str  # "this" or "next".
    origin: str


@dataclass(frozen=True)
class CorrectPlan(Command):
    """A plan's dice were these, whenever it was thrown."""

    id: int
    blue: int
    white: int


@dataclass(frozen=True)
class TakeBack(Command):
    id: int | None = None  # None is the latest plan.


@dataclass(frozen=True)
class BringBack(Confirmable):
    id: int


@dataclass(frozen=True)
class Move(Confirmable):
    id: int
    week: str


@dataclass(frozen=True)
class SetTitle(Command):
    title: str


@dataclass(frozen=True)
class Calibrate(Command):
    pass


@dataclass(frozen=True)
class ForgetCalibration(Command):
    """Undo the calibration, but keep the tray area."""


@dataclass(frozen=True)
class SetTray(Command):
    area: Area | None


@dataclass(frozen=True)
class Say(Command):
    """Show something that is no part of a game."""

    screen: Screen


@dataclass(frozen=True)
class ShowAddress(Command):
    pass


@dataclass(frozen=True)
class AskToPair(Command):
    """A browser without the token asks to be let in."""

    ticket: str = field(repr=False)  # The secret by which that browser is known.
    address: str
    luck: int  # A random number, which picks the one that the browser is to show.


@dataclass(frozen=True)
class LetIn(Command):
    """Let in the phone whose page shows this number."""

    number: int


@dataclass(frozen=True)
class ForgetPhones(Command):
    """Close every phone's request, answered or not, since the token is being replaced."""


@dataclass(frozen=True)
class Restart(Confirmable):
    """Close the device's parts, and open them again with the settings as they are then."""

    # Changes the files first. If it raises InputError, the device goes on as it was.
    prepare: Callable[[], object] | None = None
    afresh: bool = False  # Whether all the files are replaced, so that play must begin from those.


@dataclass(frozen=True)
class SwitchOff(Confirmable):
    """End the run, and have the system switch the Pi off."""
