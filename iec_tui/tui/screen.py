"""What all screens have in common."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal, get_args

from iec_tui.data.table import Table
from iec_tui.display import counted
from iec_tui.errors import IecError
from iec_tui.exploration.exploration import Exploration
from iec_tui.exploration.snapshot import Snapshot
from iec_tui.plot.inks import BOLD, Glyphs
from iec_tui.plot.picture import Line
from iec_tui.tui.keys import bindings_of, key
from iec_tui.tui.lines import line_of, spread, width_of

if TYPE_CHECKING:
    from iec_tui.tui.desk import Desk


@dataclass(frozen=True)
class Mouse:
    action: Literal["down", "up", "double", "scroll up", "scroll down"]  # A second click ends in "double".
    x: int
    y: int  # From the top of the body.


class Screen:
    """The desk calls `update` whenever anything may have changed, and then the methods that give lines."""

    title = ""  # For the help page.
    about = ""
    takes_text = False

    def __init__(self, desk: "Desk") -> None:
        self.desk = desk

    @property
    def snapshot(self) -> Snapshot:
        return self.desk.snapshot

    @property
    def width(self) -> int:
        return max(self.desk.size[0], 40)

    @property
    def height(self) -> int:
        """Of the body."""
        return max(self.desk.size[1], 12) - 3

    def change(self, make: Callable[[Exploration], Any], then: Callable[[Any], object] | None = None) -> None:
        self.desk.workers.change(make, then)

    def update(self) -> None:
        """Ask the workers for whatever there is to show."""

    def is_ready_for(self, event: str | Mouse) -> bool:
        return True

    def press(self, name: str) -> None:
        for binding in bindings_of(self):
            if name in binding.keys:
                method = getattr(self, binding.method)
                try:
                    method(*[name][: len(inspect.signature(method).parameters)])
                except IecError as error:
                    self.desk.tell(str(error), trouble=True)
                return

    def mouse(self, event: Mouse) -> None:
        if event.action.startswith("scroll"):
            self.press(event.action.removeprefix("scroll "))

    def status(self) -> str:
        return self.title

    def legend(self, width: int) -> Line:
        return []

    def body(self) -> list[Line]:
        return []

    def panes(self) -> list[tuple[int, int, tuple[int, int]]]:
        """The column, line and size of each part of the body that tends to stay while its surroundings change."""
        return []

    def remark(self) -> str:
        """A quiet line above the footer."""
        return ""

    def overlay(self) -> list[Line]:
        """Lines that cover the bottom of the body."""
        return []

    def footer(self) -> Line:
        """As many of the hints as fit, and always the ways out and to the rest."""
        hints = {b.method: line_of("  ", (b.shown, BOLD), f" {b.hint}") for b in bindings_of(self) if b.hint}
        always, line = [part for method in ("leave", "back", "help", "quit") for part in hints.pop(method, [])], Line()
        for hint in hints.values():
            if width_of([*line, *hint, *always]) - 2 > self.width:
                break
            line += hint
        return spread(line[1:], always, self.width)

    def rows_behind(self, rows: int | None, table: Table | None = None) -> str:
        """How many rows something rests on, for the status line."""
        table = table or self.snapshot.table
        if table.is_preview:
            return f"preview of {counted(rows or table.n_rows, 'row')}"
        return counted(table.n_rows, "row") if rows in (None, table.n_rows) else f"{rows:,} of {table.n_rows:,} rows"


class Page(Screen):
    """A screen that fills the body, with the keys that work on all of them."""

    @key("u")
    def undo(self) -> None:
        """Undo the last change to the partitions or the variables"""
        self.change(Exploration.undo, lambda _: self.undone())

    def undone(self) -> None:
        self.desk.tell("Undone")

    @key("f")
    def next_font(self) -> None:
        """Draw with braille, blocks or ASCII, for fonts that lack one"""
        kinds = get_args(Glyphs)
        self.desk.inks = replace(self.desk.inks, glyphs=kinds[(kinds.index(self.desk.inks.glyphs) + 1) % len(kinds)])
        self.desk.tell(f"Drawing with {self.desk.inks.glyphs}; --glyphs starts that way")

    @key("?", hint="help")
    def help(self) -> None:
        """This page"""
        from iec_tui.tui.screens.help import Help

        self.desk.open(Help(self.desk, self))

    @key("q", "ctrl+c", shown="q", hint="quit")
    def quit(self) -> None:
        """Quit; the same command resumes"""
        from iec_tui.tui.screens.ask import choose

        if self.desk.workers.is_running("export"):
            choose(
                self.desk,
                "An export is still running",
                {"wait for it": lambda: None, "abandon it and quit": self.desk.host.exit},
            )
        else:
            self.desk.host.exit()
