"""How the machine changes the plans. Each change is saved, and each that no answer shows is announced."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import timedelta

from firmware.core import events
from firmware.core.commands import AddPlan, BringBack, Move, TakeBack
from firmware.core.events import Now
from firmware.core.games.days import DAYS_GAME, Days, StartOver, days_for
from firmware.core.plans import NO_CLOCK, NewFirstDay, Place, PlanChange, Plans, Roll, RollStatus, SetTime
from firmware.core.results import Result
from firmware.core.state import State
from firmware.core.weeks import week_for_a_throw
from firmware.errors import InputError


def changed(state: State, change: PlanChange) -> State:
    plans = state.plans
    if (after := plans.after(change)) == plans:
        return state
    return replace(state, plans=after).doing(events.ChangePlans(change, plans.today, plans.first_day))


def announced(state: State, before: Plans) -> State:
    """The state that says how the plans have changed. An answer that shows days gives way to the plans."""
    if not (news := tuple(state.plans.news_since(before))):
        return state
    shows_days = state.notice and state.notice.week
    return replace(state, notice=None if shows_days else state.notice, news=news)


def follow_clock(state: State, now: Now, loaded: Mapping[int, Roll] | None) -> State:
    """Bring the plans up to date with the clock, and with the history if that was just loaded."""
    before = state.plans
    if loaded is None and (before.today, before.clock_is_set) == (now.time.date(), now.clock_is_set):
        return state
    rolls = before.rolls if loaded is None else loaded
    state = replace(
        state, plans=replace(before, rolls=rolls, today=now.time.date(), clock_is_set=now.clock_is_set)
    )
    if now.clock_is_set:
        state = changed(state, NewFirstDay())
        for roll in [roll for roll in state.plans.rolls.values() if roll.week is None]:
            ago_s = now.s - state.undated_s.get(roll.id, now.s)  # After a restart, it counts as thrown now.
            state = changed(state, SetTime(roll.id, now.time - timedelta(seconds=ago_s)))
        state = replace(state, undated_s={})
    return announced(state, before)


def new_roll(roll_id: int, result: Days | StartOver, origin: str, now: Now) -> Roll:
    return Roll(roll_id, *result.pair(), result.colours, now.time.isoformat(timespec="seconds"), origin)


def place_throw(state: State, roll_id: int, result: Days | StartOver, now: Now) -> State:
    """A throw is for the next whole week, unless a person has asked for this one."""
    roll, plans = new_roll(roll_id, result, state.setup.source.origin, now), state.plans
    if not plans.clock_is_set:
        state = replace(state, undated_s={**state.undated_s, roll_id: now.s})
    elif state.for_this_week:
        roll = roll._replace(week=plans.start_of("this"))
    else:
        roll = roll._replace(week=week_for_a_throw(plans.today, plans.first_day))
    return changed(replace(state, for_this_week=state.for_this_week and not roll.days), Place(roll))


def bring_back_unless_outdated(state: State, roll_id: int | None) -> State:
    """A press on dice that were taken back restores their days, unless their week has a newer plan."""
    plans = state.plans
    roll = plans.rolls.get(roll_id or 0)
    if not roll or roll.status is not RollStatus.TAKEN_BACK or plans.why_fixed(roll):
        return state
    after, order = changed(state, BringBack(roll.id)), list(plans.rolls)
    replaced = (plan.id for plan in plans.current if after.plans.rolls[plan.id].replaced_by == roll.id)
    return state if any(order.index(other) > order.index(roll.id) for other in replaced) else after


def with_dates(result: Result, roll_id: int | None, before: Plans, plans: Plans) -> Result:
    """A result as it is shown: days get their week, and those that they have just replaced."""
    if isinstance(result, Days) and (roll := plans.rolls.get(roll_id or 0)):
        return replace(plans.dated(result, roll), replaces=before.replaced_by(plans, roll.id))
    return replace(result, superseded=True) if isinstance(result, Days) else result


def on_command(state: State, command: TakeBack | BringBack | Move | AddPlan, now: Now) -> State:
    plans, state = state.plans, replace(state, news=())
    if isinstance(command, AddPlan):
        return announced(_add(state, command, now), plans)
    plans.check(command)
    return announced(changed(state, command), plans)


def _add(state: State, command: AddPlan, now: Now) -> State:
    if not isinstance(days := days_for(command.blue, command.white, state.game.colours), Days):
        raise InputError("That roll means start over. Throw both dice again.")
    if not state.plans.clock_is_set:
        raise InputError(NO_CLOCK)
    roll = new_roll(state.next_id, days, command.origin, now)._replace(
        week=state.plans.start_of(command.week)
    )
    if not command.confirmed:
        state.plans.check_free(Place(roll))
    attempt = events.AddAttempt(roll.id, DAYS_GAME, days, now.time, events.Source(command.origin, "panel"))
    return changed(replace(state, next_id=roll.id + 1).doing(attempt), Place(roll))
