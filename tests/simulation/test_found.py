"""Faults that only a long run of the simulation has found."""

from datetime import date

from firmware.core.commands import CorrectPlan
from firmware.core.plans import NewFirstDay, Plans, Roll
from procedure.days import Day


def test_a_correction_that_lets_a_plan_follow_a_new_first_day_moves_it_at_once():
    from_wednesday = Roll(1, 2, 5, week=date(2027, 3, 3))  # Its Monday would become yesterday.
    plans = Plans(today=date(2027, 3, 2), first_day=Day.SUNDAY, rolls={1: from_wednesday})
    assert plans.after(NewFirstDay()) == plans
    corrected = plans.after(CorrectPlan(1, 5, 5))
    assert corrected.rolls[1].week == date(2027, 2, 28)
    assert corrected.after(NewFirstDay()) == corrected
