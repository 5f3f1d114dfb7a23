"""The questions that every game shares: the menu, telling a die, and correcting one."""

from collections.abc import Iterator, Sequence

from firmware.core import commands, pairing
from firmware.core.answers import refused_pair
from firmware.core.commands import Choice, Question, question
from firmware.core.lessons import Lesson
from firmware.core.plans import Plans
from firmware.core.state import State
from firmware.core.telling import correctable, doubts_to_tell, offered_lesson, undo_label
from procedure.dice import FACES
from vision.results import Appearance


def menu(state: State) -> Question:
    return question("Menu", _menu_choices(state))


def _menu_choices(state: State) -> Iterator[Choice]:
    if doubts_to_tell(state):
        yield Choice("Tell me the die", commands.Tell(()))
    if refused_pair(state):
        yield Choice("Use these dice", commands.UseColours())
    if label := undo_label(state):
        yield Choice(label, commands.Undo())
    if offered_lesson(state):
        yield Choice("Remember that", commands.Remember())
    yield from state.game.menu()
    if things := correctable(state):
        yield Choice("Correct a die", commands.Ask(_which_die(things)))
    if state.game.shows_plan:
        yield from _plan_choices(state.plans)
    yield Choice("Teach my dice", commands.Teach(on=True))
    yield Choice("Calibrate", commands.Calibrate())
    yield Choice("Panel's address", commands.ShowAddress())
    if state.game.shows_plan and state.plans.clock_is_set:
        yield Choice("For this week", commands.ThrowForThisWeek(), about="Throw days")
    if state.setup.can_switch_off:
        surely = question("Switch off?", [Choice("Yes, switch off", commands.SwitchOff())])
        yield Choice("Switch off", commands.Ask(surely))
    yield from pairing.menu_choices(state)  # Last, so that a phone that asks moves no other choice.


def _plan_choices(plans: Plans) -> Iterator[Choice]:
    if (latest := plans.latest) and not plans.why_fixed(latest):
        yield Choice("Take days back", commands.TakeBack(latest.id), about=latest.result.summary())
    for name, week in plans.weeks.items():
        if (roll := week.taken_back) and not plans.why_fixed(roll):
            yield Choice(f"Restore {name} wk", commands.BringBack(roll.id), about=roll.result.summary())


def which_face(state: State, told: tuple[int, ...]) -> Question:
    """Asks for the first doubt that has not been told. The reader's best guess comes first."""
    assert state.last_read
    doubts, dice = doubts_to_tell(state), (state.last_read.untold or state.last_read.outcome).dice
    doubt = doubts[len(told)]
    likeliest = doubt.guess if doubt.is_die else 0
    values = sorted((*FACES, 0), key=lambda value: value != likeliest)
    choices = (Choice(f"It shows {v}" if v else "It is no die", commands.Tell((*told, v)), v) for v in values)
    return question(f"{_name(doubt, [*doubts, *dice])}?", choices)


def _which_die(things: Sequence[Lesson]) -> Question:
    def faces_for(index: int, name: str) -> Question:
        others = (value for value in FACES if value != things[index].value)
        return question(
            f"{name}?", (Choice(f"It shows {v}", commands.CorrectDie(index, v), v) for v in others)
        )

    names = [_name(thing.die, [it.die for it in things]) for thing in things]
    choices = (
        Choice(f"{name}: {things[i].value or 'no'}", commands.Ask(faces_for(i, name)))
        for i, name in enumerate(names)
    )
    return question("Which die?", list(choices)[:13])


def _name(die: Appearance, dice: Sequence[Appearance]) -> str:
    """The die's colour if no other has it, or else its place from the left."""
    if die.colour != "other" and [other.colour for other in dice].count(die.colour) == 1:
        return f"{die.colour.capitalize()} die"
    place = sum(other.x < die.x for other in dice) + 1
    return "Left die" if place == 1 else "Right die" if place == len(dice) else f"{place} from left"
