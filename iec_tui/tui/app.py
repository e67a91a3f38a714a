"""The Textual app: events go in to the desk, and lines come out to the canvas."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from itertools import zip_longest

from textual import events
from textual.app import App, ComposeResult
from textual.geometry import Region
from textual.message import Message

from iec_tui.evolution.breeding import POPULATION
from iec_tui.exploration.exploration import Exploration
from iec_tui.exploration.snapshot import Snapshot
from iec_tui.plot.inks import Glyphs, Inks, depth_of
from iec_tui.tui.canvas import Canvas, changes_between
from iec_tui.tui.desk import Desk
from iec_tui.tui.screen import Mouse

_FRAME_SECONDS = 1 / 20
_DOUBLE_CLICK_SECONDS = 0.5
_WHERE_IS_THE_CURSOR = "\x1b[6n"


class Call(Message):
    def __init__(self, call: Callable[[], object]) -> None:
        super().__init__()
        self.call = call


class IecApp(App[None], inherit_bindings=False):
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    CSS = "Screen { overflow: hidden; background: ansi_default; color: ansi_default; }"

    def __init__(self, run: Exploration, glyphs: Glyphs, save: Callable[[Snapshot], object] | None = None) -> None:
        super().__init__(ansi_color=True)  # The terminal's own background, be it light or dark.
        depth = 0 if self.no_color else depth_of(self.console)
        self.desk = Desk(run, self, Inks(glyphs, depth), save)
        # Textual resends a line from the edge of its widget, so each picture has its own, or a frame would cost it.
        self._canvases = [Canvas() for _ in range(1 + POPULATION)]
        self._is_drawing_due = self._terminal_answers = False
        self._on_answer: list[Callable[[], object]] = []
        self._last_click: tuple[int, int, float] = (-1, -1, 0.0)

    def compose(self) -> ComposeResult:
        yield from self._canvases

    def on_mount(self) -> None:
        self.desk.size = (self.size.width, self.size.height)
        self.desk.workers.start()

    def post(self, call: Callable[[], object]) -> None:
        with suppress(RuntimeError):  # The event loop has closed, so nobody is listening.
            self.post_message(Call(call))

    def on_call(self, message: Call) -> None:
        message.call()
        self._proceed()

    def when_shown(self, call: Callable[[], object]) -> None:
        """Ask where the cursor is, after the frame: the answer cannot come before the frame has got through."""

        def once() -> None:
            if call in self._on_answer:
                self._on_answer.remove(call)
                self.post(call)

        def query() -> None:
            self._on_answer.append(call)
            if self._driver:
                self._driver.write(_WHERE_IS_THE_CURSOR)
            asyncio.get_running_loop().call_later(5 if self._terminal_answers else 0.3, once)

        asyncio.get_running_loop().call_later(_FRAME_SECONDS, query)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.CursorPosition):
            self._terminal_answers, waiting, self._on_answer = True, self._on_answer, []
            for call in waiting:
                call()
        elif (received := self._translated(event)) is not None:
            for part in received:
                self.desk.receive(part)
        else:
            await super().on_event(event)
            if not isinstance(event, events.Resize):
                return
            self.desk.size = (event.size.width, event.size.height)
        self._proceed()

    def _translated(self, event: events.Event) -> list[str | Mouse] | None:
        if isinstance(event, events.Key):
            if event.key == "ctrl+z":
                self.action_suspend_process()
            return [event.character if event.is_printable and event.character else event.key]
        if isinstance(event, events.Paste):  # Only where text is wanted: elsewhere it would be a run of commands.
            return (
                [c if c.isprintable() else " " for c in event.text.strip()] if self.desk.screens[-1].takes_text else []
            )
        if not isinstance(event, events.MouseEvent):
            return None
        x, y = int(event.screen_x), int(event.screen_y) - 1
        if isinstance(event, events.MouseScrollUp | events.MouseScrollDown):
            return [Mouse("scroll up" if isinstance(event, events.MouseScrollUp) else "scroll down", x, y)]
        if not isinstance(event, events.MouseDown | events.MouseUp) or event.button > 1:
            return []
        if isinstance(event, events.MouseDown):
            return [Mouse("down", x, y)]
        again = self._last_click[:2] == (x, y) and event.time - self._last_click[2] < _DOUBLE_CLICK_SECONDS
        self._last_click = (x, y, event.time)
        return [Mouse("double" if again else "up", x, y)]

    def _proceed(self) -> None:
        self.desk.advance()
        if not self._is_drawing_due:  # Once for a burst of events.
            self._is_drawing_due = self.call_later(self._draw)

    def _draw(self) -> None:
        self._is_drawing_due = False
        lines = self.desk.lines()
        changes = changes_between(self._canvases[0].lines, lines)
        areas = [
            Region(0, 0, *self.desk.size),
            *(Region(x, y + 1, *size) for x, y, size in self.desk.screens[-1].panes()),
        ]
        for canvas, area in zip_longest(self._canvases, areas):
            canvas.show(lines, area or Region(), changes)
