from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.virtual_pi.disk import disk
from tests.virtual_pi.machine import KVM, accelerator
from tests.virtual_pi.pi import Pi


def pytest_report_header():
    return f"virtual Pi: {'KVM' if accelerator() is KVM else 'software emulation'}"


@pytest.fixture(scope="session")
def boot(tmp_path_factory):
    """Switches on a Pi with a copy of a disk, and leaves the service's journal beside its console's log."""

    @contextmanager
    def booted(base, card=None):
        pi = Pi(base, tmp_path_factory.mktemp("pi"), card)
        try:
            pi.power_on()
            yield pi
            if pi.is_on:
                (pi.console.parent / "journal.log").write_text(pi.sh("journalctl --unit bluesday").out)
        finally:
            pi.cut_power()

    return booted


@dataclass(frozen=True)
class Installed:
    disk: Path
    said: str


@pytest.fixture(scope="session")
def installed(boot):
    """A first installation, with the power cut the moment that the installer ended."""
    with boot(disk()) as pi:
        pi.clone()
        said = pi.install("--panel").out
        pi.cut_power()
    return Installed(pi.disk, said)


@pytest.fixture(scope="module")
def pi(boot, installed):
    """That Pi, switched on again. A file's scenarios share it."""
    with boot(installed.disk) as pi:
        yield pi
