"""The failures that a user can fix: the reader's, and those of the hardware."""

from pathlib import Path

from vision.errors import BluesdayError as BluesdayError
from vision.errors import InputError as InputError
from vision.errors import cause as cause


class HardwareError(BluesdayError):
    """A part that is missing, busy or broken."""

    exit_status = 3


class DamagedError(InputError):
    """A stored file that is not as Bluesday wrote it."""


class NewerError(InputError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} is from a newer Bluesday. Upgrade to use it.")


class SettingError(InputError):
    """A change that is refused for the sake of one setting, whose field a form can then mark."""

    def __init__(self, message: str, key: str | None) -> None:
        super().__init__(message)
        self.key = key


class ConflictError(InputError):
    """What a command was meant for is no longer as its sender saw it."""


class ConfirmError(ConflictError):
    """A command would replace or drop something, and has not been confirmed."""

    def __init__(self, question: str, prompt: str) -> None:
        super().__init__(question)
        self.prompt = prompt  # The same in a few words, for a small display.


def error_message(error: Exception, part: str) -> str:
    """Words for any failure of a part, foreseen or not."""
    return str(error) if isinstance(error, BluesdayError) else f"{part} failed: {error!r}"
