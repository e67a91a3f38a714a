"""Asks which table to open, of a file that holds several."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.widgets import Footer

from iec_tui.tui.terminal_app import TerminalApp
from iec_tui.tui.widgets.prompt import Prompt, Question
from iec_tui.tui.widgets.words import Words


class WhichTableApp(TerminalApp[str], inherit_bindings=False):
    """Returns the name, or None if the user leaves."""

    ENABLE_COMMAND_PALETTE = False

    def __init__(self, source: str, tables: Sequence[str]) -> None:
        super().__init__()
        self._source, self._tables = source, tables

    def compose(self) -> ComposeResult:
        yield Words(id="status")
        yield Prompt()
        yield Footer(compact=True)

    def on_mount(self) -> None:
        self.query_one("#status", Words).show(f"{self._source} has {len(self._tables):,} tables; --table skips this")
        self.query_one(Prompt).ask(Question("Open", self.exit, options=self._tables))

    def on_prompt_answered(self, event: Prompt.Answered) -> None:
        self.exit(event.text)

    def on_prompt_cancelled(self) -> None:
        self.exit()
