"""A seed's steps, and the shortest of them that still break the same law."""

import random
import traceback
from typing import NamedTuple

from tests.simulation.access import Access
from tests.simulation.bench import Bench
from tests.simulation.household import ACTIONS, Household
from tests.simulation.laws import Laws

STEPS_IN_A_RUN = 250


class Failure(NamedTuple):
    steps_done: int
    place: tuple[str, int]  # The file and the line that raised.
    trace: str


def steps_of(seed, count=STEPS_IN_A_RUN):
    """Each step is an action, and a seed for its details. Every household has habits of its own."""
    rng = random.Random(seed)
    weights = [weight * rng.choice([0, 0.3, 1, 1, 3]) for _, weight in ACTIONS.values()]
    return [(name, rng.randrange(10**6)) for name in rng.choices(list(ACTIONS), weights, k=count)]


def run(steps):
    """The failure if there is one, and the types of the commands that were given."""
    with Bench().running() as bench:
        laws = Laws(house := Household(bench))
        house.access = Access(house)
        for done, (name, seed) in enumerate(steps, 1):
            house.rng.seed(seed)
            try:
                with bench.disk():
                    ACTIONS[name][0](house)
                house.settle()
                if house.access.was_restored:  # The laws hold from that device on.
                    laws = Laws(house)
                laws.check()
                house.access.check()
            except Exception as error:
                last = traceback.extract_tb(error.__traceback__)[-1]
                return Failure(done, (last.filename, last.lineno), traceback.format_exc()), bench.commands
    return None, bench.commands


def shortest(steps):
    """Leave out runs of steps, long ones first, for as long as it fails in the same place."""
    failure, _ = run(steps)
    steps = steps[: failure.steps_done]
    for length in (64, 16, 4, 2, 1, 1):
        for start in reversed(range(0, len(steps), length)):
            other, _ = run(fewer := steps[:start] + steps[start + length :])
            if other and other.place == failure.place:
                steps, failure = fewer[: other.steps_done], other
    return steps, failure


def report(seed):
    steps, failure = shortest(steps_of(seed))
    lines = [f"  {name} ({details})" for name, details in steps]
    return "\n".join([f"Seed {seed} fails. The shortest steps:", *lines, "", failure.trace])
