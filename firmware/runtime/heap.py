"""Keeps the device's threads to one heap."""

import ctypes
import platform

M_ARENA_MAX = -8  # From glibc's malloc.h.


def share_one_heap() -> None:
    """glibc gives each thread its own, so the camera thread could not reuse what loading the models freed.

    This saves about 12 MB. Call it before any thread starts.
    """
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)
