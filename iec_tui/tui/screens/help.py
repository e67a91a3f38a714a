"""The help screen, made from the bindings of the screen that asked for it."""

from rich.table import Column, Table
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.screen import Screen
from textual.widgets import Footer, Static

from iec_tui.tui.palette import commands_of
from iec_tui.tui.screens.page import Page, back


class HelpScreen(Screen[None], inherit_bindings=False):
    BINDINGS = [back("question_mark,enter", "?")]

    def __init__(self, page: Page) -> None:
        super().__init__()
        self._about, self._commands = page.ABOUT, list(commands_of(page))

    def compose(self) -> ComposeResult:
        keys = Table.grid(Column(style="bold", justify="right", no_wrap=True), Column(), padding=(0, 2))
        for command in self._commands:
            if command.key:
                keys.add_row(Text(command.key), Text(command.title))
        rest = "\n".join(f"  {command.title}" for command in self._commands if not command.key)
        with VerticalScroll():
            yield Static(Text(self._about))
            yield Static(keys)
            yield Static(Text.assemble(("Ctrl+P", "bold"), f" finds any of those by name, and these:\n{rest}"))
        yield Footer(compact=True, show_command_palette=False)

    def action_back(self) -> None:
        self.app.pop_screen()
