"""A name for this device that no other has, even one with the same host name."""

import secrets
from contextlib import suppress

from firmware.errors import InputError
from firmware.storage.files import Home, read_text, save


def device_identity(home: Home) -> str:
    """It is made once and kept. On a disk that cannot keep it, it lasts for this run."""
    path = home.identity
    with suppress(InputError):
        if (stored := read_text(path).strip()).isalnum():
            return stored[:12]
    identity = secrets.token_hex(6)
    with suppress(InputError):
        save(path, f"{identity}\n".encode())
    return identity
