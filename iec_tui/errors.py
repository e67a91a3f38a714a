"""The one exception that users are meant to see."""

import difflib
import operator
import unicodedata
from collections.abc import Collection, Iterable
from typing import Any, TypeVar, get_args

Word = TypeVar("Word", bound=str)


class IecError(Exception):
    """An expected failure: what went wrong, and what to do about it."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message, hint)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.message}. {self.hint}." if self.hint else f"{self.message}."


def matching(what: str, typed: str, known: Collection[str]) -> str:
    """The name that `typed` means: itself, or else the only one that differs from it just in case or outer spaces."""
    if typed in known:
        return typed
    alike = [name for name in known if _folded(name) == _folded(typed)]
    if len(alike) != 1:
        raise unknown(what, typed, alike or known)
    return alike[0]


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip().casefold()


def unknown(what: str, name: str, known: Iterable[str]) -> IecError:
    """The error for a name that is not among `known`, with the likeliest ones."""
    names = list(known)
    if close := difflib.get_close_matches(name, names, n=3):
        return IecError(f"There is no {what} '{name}'", "Try " + " or ".join(f"'{match}'" for match in close))
    listed = ", ".join(names[:12]) + (", ..." if len(names) > 12 else "")
    return IecError(f"There is no {what} '{name}'", f"Choose from: {listed}")


def missing_extra(need: str, extra: str) -> IecError:
    """The error for a library that comes with an optional `extra`. `need` is as in "Figures need matplotlib"."""
    return IecError(
        need, f'Install the {extra} extra from a clone: pip install ".[{extra}]", or uv tool install ".[all]"'
    )


def whole_number(value: Any, low: int, high: int, what: str) -> int:
    try:
        if low <= (number := operator.index(value)) <= high:
            return number
    except TypeError:
        pass
    raise IecError(f"{what} cannot be {value}", f"Give a whole number from {low} to {high}")


def one_of(word: Word, kind: Any, what: str) -> Word:
    """`kind` is a Literal."""
    if word not in get_args(kind):
        raise unknown(what, str(word), get_args(kind))
    return word
