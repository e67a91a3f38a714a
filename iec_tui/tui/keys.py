"""Keys are declared on the methods that they call. The footer and the help page are read from here."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

Method = TypeVar("Method", bound=Callable[..., Any])

ENTER = ("enter", "ctrl+j")  # The keypad's Enter arrives as ctrl+j through tmux.
BACK = ("escape", "backspace")  # Escape is slow through tmux.
ARROWS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
DIGITS = tuple("123456789")
SCROLLS = {"up": -1, "down": 1, "pageup": -10, "pagedown": 10, "home": -(10**9), "end": 10**9}


@dataclass(frozen=True)
class Binding:
    keys: tuple[str, ...]  # A printable key is named by its character, and any other as Textual names it.
    shown: str
    hint: str  # For the footer, if it belongs there.
    help: str
    method: str


def key(*keys: str, shown: str = "", hint: str = "") -> Callable[[Method], Method]:
    """Bind a method, whose docstring is its help. It is passed the key if it has a parameter for it."""

    def bind(method: Method) -> Method:
        binding = Binding(keys, shown or " ".join(keys), hint, method.__doc__ or hint, method.__name__)
        method.binding = binding  # type: ignore[attr-defined]
        return method

    return bind


def bindings_of(screen: object) -> tuple[Binding, ...]:
    """A screen's own first, and then those that it inherits and has not put to another use."""
    found: list[Binding] = []
    for ancestor in type(screen).__mro__:
        taken = {name for binding in found for name in binding.keys}
        declared = [member.binding for member in vars(ancestor).values() if hasattr(member, "binding")]
        found += [binding for binding in declared if not taken.issuperset(binding.keys)]
    return tuple(found)
