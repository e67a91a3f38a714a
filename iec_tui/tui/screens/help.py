"""The help page, made from the bindings of the screen that asked for it."""

from typing import TYPE_CHECKING

from iec_tui.plot.inks import BOLD
from iec_tui.plot.picture import Line
from iec_tui.tui.keys import BACK, ENTER, SCROLLS, bindings_of, key
from iec_tui.tui.lines import beside, boxed, clamped, line_of, wrapped
from iec_tui.tui.screen import Screen

if TYPE_CHECKING:
    from iec_tui.tui.desk import Desk


class Help(Screen):
    def __init__(self, desk: "Desk", subject: Screen) -> None:
        super().__init__(desk)
        self.subject, self.top = subject, 0

    def status(self) -> str:
        return f"Help: {self.subject.title}"

    def body(self) -> list[Line]:
        return self._lines()[self.top :]

    def remark(self) -> str:
        return "↓ for more" if len(self._lines()) > self.top + self.height else ""

    @key("?", *BACK, *ENTER, "tab", shown="?", hint="back")
    def back(self) -> None:
        self.desk.close()

    @key(*SCROLLS, shown="↑↓", hint="scroll")
    def scroll(self, name: str) -> None:
        self.top = clamped(self.top + SCROLLS[name], len(self._lines()) - self.height + 1)

    @key("q", "ctrl+c", shown="q", hint="quit")
    def quit(self) -> None:
        self.desk.close()
        self.subject.press("q")

    def _lines(self) -> list[Line]:
        lines, bindings = [*wrapped(self.subject.about, min(self.width, 100)), []], bindings_of(self.subject)
        margin = 2 + max(len(binding.shown) for binding in bindings)
        for binding in bindings:
            words = wrapped(binding.help, self.width - margin)
            lines += beside(boxed([line_of((binding.shown, BOLD))], margin, len(words)), words)
        return lines
