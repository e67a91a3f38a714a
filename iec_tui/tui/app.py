"""The Textual app: the stack of screens, and the keys that mean the same on all of them."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from rich.segment import Segment
from textual.binding import Binding
from textual.color import Color
from textual.filter import LineFilter

from iec_tui.errors import IecError
from iec_tui.exploration.exploration import Exploration
from iec_tui.exploration.snapshot import Snapshot
from iec_tui.plot.inks import TO_ASCII, Glyphs, Inks, depth_of
from iec_tui.tui.palette import Command, Commands
from iec_tui.tui.screens.enlarged import EnlargedScreen
from iec_tui.tui.screens.grid import GridScreen
from iec_tui.tui.screens.groups import GroupsScreen
from iec_tui.tui.screens.help import HelpScreen
from iec_tui.tui.screens.page import Page
from iec_tui.tui.screens.variable_list import VariablesScreen
from iec_tui.tui.session import Session
from iec_tui.tui.terminal_app import TerminalApp

_PAGES: dict[str, type[Page]] = {"groups": GroupsScreen, "enlarged": EnlargedScreen, "variables": VariablesScreen}


class AsciiOnly(LineFilter):
    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(text.translate(TO_ASCII), style) for text, style, _ in segments]


class IecApp(TerminalApp[None], inherit_bindings=False):
    COMMANDS = {Commands}
    BINDINGS = [
        Binding(
            "u", "undo", "undo", show=False, tooltip="Undo the last change to the groups, the view or the variables"
        ),
        Binding("question_mark", "help", "help", key_display="?", tooltip="Help: this screen and its keys"),
        Binding("q,ctrl+c", "quit", "quit", tooltip="Quit; the same command resumes"),
        Binding("ctrl+p", "command_palette", "menu", show=False, priority=True),
    ]
    PALETTE = [
        Command("draw_with('braille')", "Draw with braille dots"),
        Command("draw_with('blocks')", "Draw with blocks, for a font that has no braille"),
        Command("draw_with('ascii')", "Draw with ASCII only"),
    ]

    def __init__(
        self,
        explore: Callable[[], Exploration],
        glyphs: Glyphs = "braille",
        save: Callable[[Snapshot], object] | None = None,
        on_first_pictures: Callable[["IecApp"], object] | None = None,
    ) -> None:
        """`explore` is called once the app is up, so that the first panels show while the others are made."""
        super().__init__()
        self.session = Session(self, Inks(glyphs, 0 if self.no_color else depth_of(self.console)), save)
        self.failure: IecError | None = None
        self._explore, self._on_first_pictures = explore, on_first_pictures
        self._ascii_only = AsciiOnly()

    @property
    def pages(self) -> list[Page]:
        return [screen for screen in self.screen_stack if isinstance(screen, Page)]

    def get_default_screen(self) -> GridScreen:
        return GridScreen(self.session)

    def get_line_filters(self) -> Sequence[LineFilter]:
        filters = super().get_line_filters()
        return [*filters, self._ascii_only] if self.session.inks.glyphs == "ascii" else filters

    def on_mount(self) -> None:
        self.session.open(self._explore)

    def on_grid_screen_drawn(self) -> None:
        call, self._on_first_pictures = self._on_first_pictures, None
        if call:
            call(self)

    # Input

    def is_busy(self) -> bool:
        return self.session.holds_keys

    def key_arrived(self, key: str) -> None:
        """Ctrl+C never waits. A q stops a long change only if it cannot be a letter of some answer."""
        is_alone = len(self.typeahead) == 1
        if key == "ctrl+c" and (self.is_busy() or not is_alone):
            self.exit()
        elif key == "q" and is_alone and not self.pages[-1].is_asking:
            self.session.abandon_passes()

    def input_released(self) -> None:
        self.pages[-1].forget_message()

    def on_cursor_position(self) -> None:
        self.pages[-1].terminal_answered()

    async def run_action(self, *arguments: Any, **options: Any) -> bool:
        try:
            return await super().run_action(*arguments, **options)
        except IecError as error:
            self.tell(str(error), trouble=True)
            return True

    # What the session needs

    def post(self, call: Callable[[], object]) -> None:
        with suppress(RuntimeError):  # The event loop has closed, so nobody is listening.
            self.call_later(self._receive, call)

    def _receive(self, call: Callable[[], object]) -> None:
        try:
            call()
        except IecError as error:
            if self.session.is_open:
                self.tell(str(error), trouble=True)
            else:
                self.fail(error)
        self.pages[-1].update()
        self.typeahead.stir()

    def tell(self, message: str, trouble: bool = False) -> None:
        self.pages[-1].tell(message, trouble)

    def fail(self, error: IecError) -> None:
        """Quit, since there is no way to go on."""
        self.failure = error
        self.exit(return_code=1)

    # Actions

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "command_palette" or (isinstance(self.screen, Page) and not self.screen.is_asking)

    def action_open(self, name: str) -> None:
        """Open a screen, or return to it if it is open below this one."""
        kind = _PAGES[name]
        if any(isinstance(page, kind) for page in self.pages):
            while not isinstance(self.screen, kind):
                self.pop_screen()
        else:
            self.pages[-1].open(kind(self.session))

    def action_undo(self) -> None:
        self.session.change(Exploration.undo, lambda _: self.tell("Undone"))

    def action_help(self) -> None:
        self.push_screen(HelpScreen(self.pages[-1]))

    def action_draw_with(self, glyphs: Glyphs) -> None:
        self.session.inks = replace(self.session.inks, glyphs=glyphs)
        for page in self.pages:
            page.query("*").refresh()
        self.tell(f"Drawing with {glyphs}; --glyphs {glyphs} starts that way")
        self.pages[-1].update()

    async def action_quit(self) -> None:
        if self.session.is_running("export") and not self.pages[-1].is_asking:
            options = {"wait for it": lambda: None, "abandon it and quit": self.exit}
            self.pages[-1].choose("An export is still running", options)
        else:
            self.exit()
