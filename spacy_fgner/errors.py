"""The one error that stands for a user's mistake."""


class InputError(ValueError):
    """Bad input. The message is one line: the file, the line and the cause, where known."""
