"""Imports picamera2 without PyAV, which costs 24 MB and which it needs only to record video.

Later versions of picamera2 put that import off themselves. Bookworm's 0.3.31 does not.
"""

import sys
from importlib import import_module
from types import ModuleType


class _PyAvOnDemand(ModuleType):
    def __getattr__(self, name: str) -> object:
        self.step_aside()
        return getattr(import_module("av"), name)

    def step_aside(self) -> None:
        if sys.modules.get("av") is self:
            del sys.modules["av"]


def import_picamera2() -> ModuleType:
    """The module. Its encoders still work: they load PyAV when they first use it."""
    sys.modules.setdefault("av", on_demand := _PyAvOnDemand("av"))
    try:
        return import_module("picamera2")
    finally:
        on_demand.step_aside()
