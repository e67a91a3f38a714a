"""Questions at the foot of the screen: type an answer, or pick one from a list that typing narrows."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING

from iec_tui.display import shorten
from iec_tui.errors import IecError
from iec_tui.plot.inks import BOLD, DIM, PLAIN, REVERSED
from iec_tui.plot.picture import Line
from iec_tui.tui.keys import ENTER, SCROLLS, key
from iec_tui.tui.lines import clamped, fitted, line_of, window_on, wrapped
from iec_tui.tui.screen import Screen

if TYPE_CHECKING:
    from iec_tui.tui.desk import Desk

_LISTED = 12


class Ask(Screen):
    """A line to type. An offered answer goes if the first key types over it."""

    takes_text = True

    def __init__(
        self, desk: "Desk", question: str, answer: Callable[[str], object], offered: str = "", note: str = ""
    ) -> None:
        super().__init__(desk)
        self.under, self.question, self.answer, self.note = desk.screens[-1], question, answer, note
        self.typed, self.cursor, self.is_offer = offered, len(offered), bool(offered)

    def update(self) -> None:
        self.under.update()

    def status(self) -> str:
        return self.under.status()

    def legend(self, width: int) -> Line:
        return self.under.legend(width)

    def body(self) -> list[Line]:
        return self.under.body()

    def panes(self) -> list[tuple[int, int, tuple[int, int]]]:
        return self.under.panes()

    def overlay(self) -> list[Line]:
        return [fitted([], self.width, "─", DIM), *self._above(), self._typing()]

    def press(self, name: str) -> None:
        if len(name) > 1:
            super().press(name)
        else:
            before, after = ("", "") if self.is_offer else (self.typed[: self.cursor], self.typed[self.cursor :])
            self._edit(before + name + after, len(before) + 1)

    @key(*ENTER, shown="Enter", hint="accept")
    def accept(self) -> None:
        self.desk.close()
        self.answer(self.typed.strip())

    @key("escape", "ctrl+c", "tab", shown="Esc", hint="cancel")
    def cancel(self) -> None:
        self.desk.close()

    @key("backspace", "delete", "ctrl+u")
    def erase(self, name: str) -> None:
        if not self.typed and name == "backspace":
            self.cancel()
        start, end = {
            "backspace": (max(self.cursor - 1, 0), self.cursor),
            "delete": (self.cursor, self.cursor + 1),
        }.get(name, (0, self.cursor))
        self._edit(self.typed[:start] + self.typed[end:], start)

    @key("left", "right", "home", "end")
    def move(self, name: str) -> None:
        self._edit(self.typed, clamped(self.cursor + ({"left": -1, "right": 1} | SCROLLS)[name], len(self.typed) + 1))

    def _edit(self, typed: str, cursor: int) -> None:
        self.typed, self.cursor, self.is_offer = typed, cursor, False

    def _above(self) -> list[Line]:
        return wrapped(self.note, self.width, DIM, 3) if self.note else []

    def _typing(self) -> Line:
        question = (
            self.question if len(self.question) < self.width * 2 // 3 else self.question[: self.width * 2 // 3] + "…"
        )
        start = max(self.cursor - (self.width - len(question) - 5), 0)
        before, at, after = (
            self.typed[start : self.cursor],
            self.typed[self.cursor :][:1],
            self.typed[self.cursor + 1 :],
        )
        return line_of(
            (f"{question}: ", BOLD), (before, REVERSED if self.is_offer else PLAIN), (at or " ", REVERSED), after
        )


class Choose(Ask):
    def __init__(self, desk: "Desk", question: str, options: Mapping[str, Callable[[], object]]) -> None:
        super().__init__(desk, question, lambda _: None)
        self.options, self.selected = options, 0

    @key(*ENTER, shown="Enter", hint="choose")
    def accept(self) -> None:
        if matches := self._matches():
            self.desk.close()
            self.options[matches[self.selected]]()

    @key("up", "down", "pageup", "pagedown", shown="↑↓", hint="move, or type to narrow")
    def select(self, name: str) -> None:
        self.selected = clamped(self.selected + SCROLLS[name], len(self._matches()))

    def _edit(self, typed: str, cursor: int) -> None:
        super()._edit(typed, cursor)
        self.selected = 0

    def _matches(self) -> list[str]:
        wanted = self.typed.lower()
        matches = [label for label in self.options if wanted in label.lower()]
        return sorted(matches, key=lambda label: (label != self.typed, not label.lower().startswith(wanted)))

    def _above(self) -> list[Line]:
        matches, height = self._matches(), min(_LISTED, self.height - 3)
        page = matches[window_on(self.selected, len(matches), height)]
        labels = shorten(page, self.width - 2)
        lines = [
            line_of(" ", (labels[label], REVERSED if label == matches[self.selected] else PLAIN)) for label in page
        ]
        if len(matches) != len(page) or not matches:
            lines.append(line_of((f" {len(matches) - len(page):,} more" if matches else " nothing matches", DIM)))
        return lines


def ask(desk: "Desk", question: str, answer: Callable[[str], object], offered: str = "", note: str = "") -> None:
    desk.open(Ask(desk, question, answer, offered, note))


def choose(desk: "Desk", question: str, options: Mapping[str, Callable[[], object]]) -> None:
    desk.open(Choose(desk, question, options))


def choose_name(desk: "Desk", question: str, names: Iterable[str], answer: Callable[[str], object]) -> None:
    choose(desk, question, {name: partial(answer, name) for name in names})


def whole_number(text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise IecError(f"'{text}' is not a whole number", "Type one") from None
