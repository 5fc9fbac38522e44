"""The errors that are meant for users."""

from pathlib import Path


class InputError(Exception):
    """Something the user can put right. The message is translated and names the cause."""

    def __init__(self, message: str, field: str = "", span: tuple[int, int] | None = None):
        super().__init__(message)
        self.field = field  # the setting at fault, so that the form can mark it
        self.span = span  # the characters at fault, when that setting is typed text


class OvertakenError(InputError):
    """Another window or program has written a file since it was last read or saved here."""

    def __init__(self, message: str, path: Path):
        super().__init__(message)
        self.path = path
