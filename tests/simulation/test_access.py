import random

import pytest

from tests.simulation import access
from tests.simulation.household import ACTIONS
from tests.simulation.runs import run, shortest, steps_of


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_a_household_that_is_always_restoring_and_pairing_breaks_no_law(seed):
    rng = random.Random(seed)
    ours = [name for name, (do, _) in ACTIONS.items() if do.__module__ == access.__name__]
    steps = [(rng.choice(ours) if rng.random() < 0.3 else name, it) for name, it in steps_of(seed, 150)]
    assert run(steps)[0] is None, shortest(steps)
