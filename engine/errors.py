"""The one kind of error that is meant for users."""


class InputError(Exception):
    """Something the user can put right. The message is translated and names the cause."""

    def __init__(self, message: str, field: str = "", span: tuple[int, int] | None = None):
        super().__init__(message)
        self.field = field  # the setting at fault, so that the form can mark it
        self.span = span  # the characters at fault, when that setting is typed text
