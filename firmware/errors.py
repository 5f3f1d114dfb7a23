"""The failures that a user can mend: the reader's, and those of the hardware."""

from vision.errors import BluesdayError, InputError, cause

__all__ = ["BluesdayError", "HardwareError", "InputError", "cause", "error_message"]


class HardwareError(BluesdayError):
    """A part that is missing, busy or broken."""

    exit_status = 3


def error_message(error: Exception, part: str) -> str:
    """Words for any failure of a part, foreseen or not."""
    return str(error) if isinstance(error, BluesdayError) else f"{part} failed: {error!r}"
