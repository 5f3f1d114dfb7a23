"""The questions that every game shares: the menu, letting a phone in, telling a die, and correcting one."""

from collections.abc import Iterator, Sequence

from firmware.core import events
from firmware.core.answers import correctable_dice, refused_pair
from firmware.core.questions import NEVER_MIND, Choice, Question, question
from firmware.core.state import State
from firmware.core.teaching import tellable_doubts
from procedure.dice import FACES
from vision.results import Appearance, Doubt, Sighting


def menu(state: State) -> Question:
    return question("Menu", _menu_choices(state))


def _menu_choices(state: State) -> Iterator[Choice]:
    if state.last_read and tellable_doubts(state.last_read.outcome):
        yield Choice("Tell me the die", events.Told(()))
    if refused_pair(state):
        yield Choice("Use these dice", events.UseColours())
    yield from state.game.menu()
    if dice := correctable_dice(state):
        yield Choice("Correct a die", events.Ask(_which_die(dice)))
    if state.game.shows_plan and (plans := state.plans):
        current = [plan for plan in (plans.undated, plans.this.plan, plans.next.plan) if plan]
        if current:
            yield Choice("Take days back", events.TakeBack(max(plan.id or 0 for plan in current) or None))
        for name, week in plans.by_name.items():
            if week.taken_back and week.taken_back.id:
                yield Choice(f"Restore {name} wk", events.Restore(week.taken_back.id))
    yield Choice("Teach my dice", events.Teach(on=True))
    yield Choice("Calibrate", events.StartCalibration())
    yield Choice("Panel's address", events.ShowAddress())
    if state.can_switch_off:
        surely = question("Switch off?", [Choice("Yes, switch off", events.SwitchOff())])
        yield Choice("Switch off", events.Ask(surely))


def let_in(phone: events.PhoneAsks) -> Question:
    yes = Choice(f"Let in phone {phone.number}", events.LetIn(phone.ticket), phone.number)
    return Question("A phone asks", (yes, NEVER_MIND), uninvited=True)


def which_face(doubts: Sequence[Doubt], dice: Sequence[Sighting], told: tuple[int, ...]) -> Question:
    """Asks for the first doubt that has not been told. The reader's best guess comes first."""
    doubt = doubts[len(told)]
    likeliest = doubt.guess if doubt.is_die else 0
    values = sorted((*FACES, 0), key=lambda value: value != likeliest)
    choices = (Choice(f"It shows {v}" if v else "It is no die", events.Told((*told, v)), v) for v in values)
    return question(f"{_name(doubt, [*doubts, *dice])}?", choices)


def _which_die(dice: Sequence[Sighting]) -> Question:
    def faces_for(index: int, name: str) -> Question:
        others = (value for value in FACES if value != dice[index].value)
        return question(f"{name}?", (Choice(f"It shows {v}", events.Corrected(index, v), v) for v in others))

    names = [_name(die, dice) for die in dice]
    choices = (
        Choice(f"{name}: {dice[i].value}", events.Ask(faces_for(i, name))) for i, name in enumerate(names)
    )
    return question("Which die?", list(choices)[:13])


def _name(die: Appearance, dice: Sequence[Appearance]) -> str:
    """The die's colour if no other has it, or else its place from the left."""
    if die.colour != "other" and [other.colour for other in dice].count(die.colour) == 1:
        return f"{die.colour.capitalize()} die"
    place = sum(other.x < die.x for other in dice) + 1
    return "Left die" if place == 1 else "Right die" if place == len(dice) else f"{place} from left"
