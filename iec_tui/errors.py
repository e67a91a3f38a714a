"""The one exception that users are meant to see."""

import difflib
from collections.abc import Iterable


class IecError(Exception):
    """An expected failure: what went wrong, and what to do about it."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message, hint)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.message}. {self.hint}." if self.hint else f"{self.message}."


def unknown(what: str, name: str, known: Iterable[str]) -> IecError:
    """The error for a name that is not among `known`, with the likeliest ones."""
    names = list(known)
    if close := difflib.get_close_matches(name, names, n=3):
        return IecError(f"There is no {what} '{name}'", "Try " + " or ".join(f"'{match}'" for match in close))
    listed = ", ".join(names[:12]) + (", ..." if len(names) > 12 else "")
    return IecError(f"There is no {what} '{name}'", f"Choose from: {listed}")
