import pytest

from firmware.config import KEYS
from firmware.core import commands
from tests.simulation.household import ACTIONS, SETTINGS
from tests.simulation.runs import report, run, steps_of


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, 30))])
def test_a_household_breaks_no_law(seed):
    assert run(steps_of(seed))[0] is None, report(seed)


def test_every_command_is_simulated():
    classes = (
        it for it in vars(commands).values() if isinstance(it, type) and issubclass(it, commands.Command)
    )
    missing = {it for it in classes if not it.__subclasses__()}
    for seed in range(30):
        steps = [(name, seed) for name in ACTIONS if name not in ("play_a_whole_game", "fill_the_disk")]
        failure, given = run(steps)
        assert failure is None, failure.trace
        if not (missing := missing - given):
            break
    assert not missing, "give each an action in household.py"


def test_every_setting_is_simulated():
    assert SETTINGS.keys() == KEYS.keys()
