"""Errors that a person can act on. Each message is one line: the cause, then the fix."""


class ReviewaggError(Exception):
    """The work failed, through no fault of the request."""

    exit_code = 1


class InputError(ReviewaggError):
    """A file, argument or setting is wrong."""

    exit_code = 2


def first_line(error: BaseException) -> str:
    """What another library's error says, short enough to quote in one of ours."""
    lines = str(error).strip().splitlines()
    return lines[0].strip()[:300] if lines else type(error).__name__
