"""Refuses a file that is too large for the memory, and says that this is why.

Linux promises memory that it does not have, and kills the program that then uses it. So a file's needs are
checked before it is decoded. Where a request for memory does fail, each library has its own way to say so.
"""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from vision.errors import InputError, cause

PROC = Path("/proc")
ADVICE = "Shrink it, or use a machine with more."
# OpenCV's and FFmpeg's words, then those for a library that cannot be loaded and a thread that cannot start.
SHORTAGE = re.compile("memory|bad_alloc|failed to map segment|temporarily unavailable", re.IGNORECASE)


def free_bytes() -> float:
    """What this program can still take without swapping. With no /proc to ask, there is no limit."""
    if not (PROC / "meminfo").exists():
        return math.inf
    under_ulimit = _figure("self/limits", "Max address space") - 1024 * _figure("self/status", "VmSize:")
    return max(0, min(under_ulimit, 1024 * _figure("meminfo", "MemAvailable:")))


def _figure(file: str, label: str) -> float:
    figure = (PROC / file).read_text(errors="replace").partition(label)[2].split()[0]
    return math.inf if figure == "unlimited" else int(figure)


def require(name: str, size: tuple[int, int], needed_bytes: int) -> None:
    """Raise InputError unless that much is free, for a picture of this width and height."""
    if needed_bytes > (free := free_bytes()):
        raise InputError(
            f"There is not enough memory for {name}: at {size[0]}x{size[1]} it needs about "
            f"{math.ceil(needed_bytes / 1e6)} MB, and {free // 1e6:.0f} MB is free. {ADVICE}"
        )


@contextmanager
def shortage_explained(name: str) -> Iterator[None]:
    """Turns any library's failure to get memory into an InputError, and lets other failures pass."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        if isinstance(error, MemoryError) or SHORTAGE.search(cause(error)):
            raise InputError(f"There is not enough memory for {name}. {ADVICE}") from error
        raise
