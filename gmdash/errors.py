"""Errors whose message is written for the user."""


class InputError(ValueError):
    """A request or its data cannot be used. The message says what to change."""


class RunError(RuntimeError):
    """A valid request could not be computed."""


def cause(error: BaseException) -> str:
    """One line on why something failed."""
    if isinstance(error, InputError | RunError):
        return str(error)
    return f"{type(error).__name__}: {error}"
