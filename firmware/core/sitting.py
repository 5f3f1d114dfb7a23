"""One go at *Teach my dice*, which the device and the terminal both lead.

It asks for each face, then has a person check the pictures. Nothing is learnt until they accept them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

from firmware.core.screen import ButtonHint, Screen, ScreenKind, ShownDie
from procedure.days import Day
from procedure.dice import FACES, Colour

if TYPE_CHECKING:  # Typed values need no OpenCV.
    from vision.stages.taught import TaughtFace

NOTHING_LEARNT = "Teaching has ended, and nothing was learnt."


class Stage(Enum):
    SHOWING = auto()  # It waits to be shown a face.
    CLASH = auto()  # That face looks like one with another value.
    CHECKING = auto()
    ACCEPTED = auto()
    DROPPED = auto()


class Clash(NamedTuple):
    new: "TaughtFace"
    old: "TaughtFace"  # From this sitting, or taught before it.


class Option(NamedTuple):
    """Something that a person can do next."""

    label: str  # At most 16 letters fit the LCD.
    leads_to: "Sitting"
    value: int | None = None  # The face that it is about.


@dataclass(frozen=True, kw_only=True)
class Sitting:
    stage: Stage = Stage.SHOWING
    to_show: tuple[int, ...] = tuple(FACES)  # The first is the one that is asked for.
    pictures: "tuple[TaughtFace, ...]" = ()
    wrong: "tuple[TaughtFace, ...]" = ()  # Pictures from before, which go if these are accepted.
    clashes: tuple[Clash, ...] = ()
    before: "Sitting | None" = None  # What Back leads to.

    @property
    def face(self) -> int | None:
        """The one that it waits to be shown."""
        return self.to_show[0] if self.stage is Stage.SHOWING else None

    @property
    def prompt(self) -> str:
        if self.stage is Stage.CLASH:
            return "These look alike. Which is right?"
        return f"Show me {self.face}" if self.face else "Check the faces"

    @property
    def on_show(self) -> "tuple[TaughtFace, ...]":
        """The pictures that a person is asked about."""
        if self.stage is Stage.CLASH:
            return self.clashes[0]
        in_order = sorted(self.pictures, key=lambda picture: (picture.value, picture.colour))
        return tuple(in_order) if self.stage is Stage.CHECKING else ()

    def pictures_for(self, option: Option) -> "tuple[TaughtFace, ...]":
        """Those that a small display shows with an option: its face's, or else one of each value."""
        if self.stage is Stage.CHECKING and option.value:
            return tuple(picture for picture in self.on_show if picture.value == option.value)
        return tuple({picture.value: picture for picture in self.on_show}.values())

    def screen(self) -> Screen:
        face = self.to_show[0]
        return Screen(
            kind=ScreenKind.TEACHING,
            headline=self.prompt,
            lines=(f"Turn each die to its {face}, then press.", ButtonHint("Hold: back, skip or stop.")),
            dice=(ShownDie(face, Colour.WHITE),),
            lit=frozenset({Day(face)}),
        )

    def others(self, known: "Sequence[TaughtFace]") -> "list[TaughtFace]":
        """The pictures that the face which is asked for could clash with."""
        in_use = [picture for picture in known if picture.confirmed and picture not in self.wrong]
        return [picture for picture in (*self.pictures, *in_use) if picture.value != self.face]

    def shown(self, pictures: "Sequence[TaughtFace]", clashes: Sequence[Clash]) -> "Sitting":
        """The sitting once it has pictures of the face that it asked for. They replace its earlier ones."""
        kept = (picture for picture in self.pictures if picture.value != self.face)
        after = replace(self, pictures=(*kept, *pictures), clashes=tuple(clashes), before=self)
        return after._going_on()

    def options(self) -> list[Option]:
        """The likeliest first."""
        if self.stage is Stage.CLASH:
            assert self.before
            new, old = self.clashes[0]
            return [
                Option(f"It is the {new.value}", self._without_rivals(old.value), new.value),
                Option(f"It is the {old.value}" if old.value else "It is no die", self.before, old.value),
            ]
        if self.stage is Stage.CHECKING:
            again = (replace(self, stage=Stage.SHOWING, to_show=(face,), before=self) for face in FACES)
            return [
                Option("Use these faces", replace(self, stage=Stage.ACCEPTED), 0),
                *(Option(f"Show {sitting.face} again", sitting, sitting.face) for sitting in again),
                Option("Discard them", replace(self, stage=Stage.DROPPED)),
            ]
        here = replace(self, before=self)
        return [
            *([Option("Back", self.before)] if self.before else []),
            Option("Skip", here._going_on()),
            Option("Stop", replace(here, to_show=())._going_on()),
        ]

    def _without_rivals(self, value: int) -> "Sitting":
        """The new pictures are right. If this sitting had them as another face, it asks for that again."""
        rivals = [clash.old for clash in self.clashes if clash.old.value == value]
        pictures = tuple(picture for picture in self.pictures if picture not in rivals)
        is_missing = pictures != self.pictures and value not in self.to_show
        return replace(
            self,
            to_show=(self.to_show[0], *[value] * is_missing, *self.to_show[1:]),
            pictures=pictures,
            wrong=(*self.wrong, *rivals),
            clashes=tuple(clash for clash in self.clashes if clash.old.value != value),
        )._going_on()

    def _going_on(self) -> "Sitting":
        if self.clashes:
            return replace(self, stage=Stage.CLASH)
        at_the_end = Stage.CHECKING if self.pictures else Stage.DROPPED
        return replace(
            self, to_show=self.to_show[1:], stage=Stage.SHOWING if self.to_show[1:] else at_the_end
        )
