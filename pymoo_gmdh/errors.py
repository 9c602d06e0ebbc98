"""The error for input that can't be used, as against a fault in this package."""


class InputError(ValueError):
    """A table, file or option can't be used as given. The message names the cause.

    The command shows only these as one line. Any other exception is a bug, and keeps its traceback.
    """
