"""Which dice a person may name, and the lessons that their word makes."""

from dataclasses import replace
from typing import NamedTuple

from firmware.core.screen import Screen, ScreenKind
from procedure.dice import Colour
from vision.results import Appearance, Doubt, Outcome, Reason, Refusal, Sighting

# With any other reason, the die does not lie flat and in view.
TELLABLE = (Reason.UNCLEAR, Reason.UNFAMILIAR)
# A lesson gives way only to a reading that is this sure, as over 95% of real faces with pips are.
# Higher lets a slip be learnt. Lower keeps a bold 6 that is read as a 1 from being taught.
PLAINLY_PIPS = 0.97


class Lesson(NamedTuple):
    die: Appearance
    value: int  # 0 is no die.


def tellable_doubts(outcome: Outcome) -> tuple[Doubt, ...]:
    """A refusal's doubts, if a person's word would settle every one of them."""
    doubts = outcome.doubts if isinstance(outcome, Refusal) else ()
    tellable = tuple(doubt for doubt in doubts if isinstance(doubt, Doubt) and doubt.reason in TELLABLE)
    return tellable if len(tellable) == len(doubts) else ()


def as_told(die: Appearance, value: int) -> Sighting:
    looks = {name: getattr(die, name) for name in Appearance.__dataclass_fields__}
    return replace(Sighting(**looks, value=value, confidence=1.0), taught=False)


def teachable_dice(outcome: Outcome) -> list[Appearance] | str:
    """Every die in view, from left to right, or else why this frame cannot be learnt from."""
    doubts = tellable_doubts(outcome)
    if isinstance(outcome, Refusal) and not (doubts and all(doubt.is_die for doubt in doubts)):
        return outcome.message
    return sorted([*outcome.dice, *doubts], key=lambda die: die.x)


def lessons_of(outcome: Outcome, value: int) -> list[Lesson] | str:
    """The lessons in a frame whose dice should all show this value, or else what is wrong."""
    if isinstance(dice := teachable_dice(outcome), str):
        return dice
    lessons = [Lesson(die, value) for die in dice]
    # A picture that was taught may be the slip, so only pips can overrule a person here.
    return next(filter(None, (disagreement(it) for it in lessons if not it.die.taught)), lessons)


def disagreement(lesson: Lesson) -> str | None:
    die = lesson.die
    if isinstance(die, Sighting) and die.value != lesson.value and die.confidence > PLAINLY_PIPS:
        return f"The {die.colour} die shows {die.value}, not {lesson.value}."
    return None


def not_learnt(why: str) -> Screen:
    lines = (why, "Put that right and press again, or skip this face.")
    return Screen(kind=ScreenKind.REFUSAL, headline="Not learnt", lines=lines)


def face_in_words(colour: Colour, value: int) -> str:
    return f"the {colour} {value}" if value else f"the {colour} thing that is no die"
