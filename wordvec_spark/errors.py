"""What can go wrong, in the user's terms. Each error knows the exit code that it stands for."""

from collections.abc import Iterable
from difflib import get_close_matches


class WordvecError(Exception):
    """The work failed for a reason other than the user's settings or input."""

    exit_code = 1


class UsageError(WordvecError):
    """The request cannot be met as it was made: bad arguments or settings."""

    exit_code = 2


class InputError(UsageError):
    """A file cannot be read as what it was given for."""

    @classmethod
    def at(cls, path: str, line: int | None, cause: str) -> "InputError":
        return cls(f"{path}: {cause}" if line is None else f"{path}:{line}: {cause}")


class UnknownWordError(UsageError, KeyError):
    """A word has no row in the table that was asked for it."""

    def __str__(self) -> str:
        return str(self.args[0])  # KeyError would quote the message.


class GateError(WordvecError):
    """The build is complete, but a quality gate keeps it from going live."""

    exit_code = 3


def did_you_mean(typed: str, known: Iterable[str], limit: int = 1) -> str:
    """A sentence naming the nearest known spellings, with a leading space, or nothing."""
    matches = get_close_matches(typed, known, n=limit)
    return f" Did you mean {', '.join(map(repr, matches))}?" if matches else ""
