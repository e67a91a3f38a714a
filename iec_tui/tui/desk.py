"""The stack of screens, and the frame around whichever is on top. It knows nothing of terminals."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from rich.segment import Segment

from iec_tui.exploration.exploration import Exploration
from iec_tui.exploration.snapshot import Snapshot
from iec_tui.plot.inks import BOLD, DIM, PLAIN, TO_ASCII, TROUBLE, Inks
from iec_tui.plot.picture import Line
from iec_tui.tui.lines import boxed, line_of, spread, wrapped
from iec_tui.tui.screen import Mouse, Screen
from iec_tui.tui.screens.grid import Grid
from iec_tui.tui.workers import Workers

SMALLEST = (40, 12)
_NOTICE_LINES = 5


class Host(Protocol):
    """What the desk needs of the terminal that it is shown on."""

    def post(self, call: Callable[[], object]) -> None:
        """From any thread: make `call` on the drawing thread, and then draw."""

    def when_shown(self, call: Callable[[], object]) -> None:
        """Post `call` once all that was drawn so far has reached the user."""

    def copy_to_clipboard(self, text: str) -> None: ...

    def exit(self) -> None: ...


@dataclass(frozen=True)
class Notice:
    text: str
    trouble: bool


class Desk:
    def __init__(
        self, run: Exploration, host: Host, inks: Inks, save: Callable[[Snapshot], object] | None = None
    ) -> None:
        self.snapshot, self.host, self.inks, self.post = run.snapshot, host, inks, host.post
        self.workers = Workers(run, self, save)
        self.size = (80, 24)
        self.notice: Notice | None = None
        self.screens: list[Screen] = [Grid(self)]
        self._deferred: list[Callable[[], object]] = []
        self._waiting: deque[str | Mouse] = deque()

    def changed(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot

    def tell(self, message: str, trouble: bool = False) -> None:
        """Show a message until the next key. Several that arrive together are all shown."""
        if self.notice and message not in self.notice.text:
            message, trouble = f"{self.notice.text.rstrip('.')}. {message}", trouble or self.notice.trouble
        self.notice = Notice(message, trouble)

    def once_drawn(self, call: Callable[[], object]) -> None:
        """Make `call` when the first pictures are ready, so that it does not hold them up."""
        self._deferred.append(call)

    def open(self, screen: Screen) -> None:
        self.screens.append(screen)

    def close(self, keep: int | None = None) -> None:
        """Close the top screen, or all but the first `keep`."""
        del self.screens[max(len(self.screens) - 1, 1) if keep is None else keep :]

    def receive(self, event: str | Mouse) -> None:
        """A key or a click waits until all before it have had their effect, so typing ahead changes nothing."""
        if event in ("q", "ctrl+c"):
            self.workers.abandon_long_change()
        self._waiting.append(event)

    @property
    def is_idle(self) -> bool:
        return not (self._waiting or self.workers.is_changing or self.workers.is_running())

    def advance(self) -> None:
        """Handle the events that can be handled now, and start whatever work the top screen then needs."""
        while not self.workers.is_changing:
            screen = self.screens[-1]
            screen.update()
            while self._deferred and not self.workers.is_running("grid"):
                self._deferred.pop()()
            if not self._waiting or not screen.is_ready_for(self._waiting[0]):
                return
            event, self.notice = self._waiting.popleft(), None
            screen.mouse(event) if isinstance(event, Mouse) else screen.press(event)

    def lines(self) -> list[Line]:
        (width, height), screen = self.size, self.screens[-1]
        if width < SMALLEST[0] or height < SMALLEST[1]:
            return boxed(wrapped("Enlarge the terminal to {}x{}, or q to quit".format(*SMALLEST), width), width, height)
        busy = self.workers.status or "not saved" * self.workers.is_unsaved
        aside = line_of((f" {busy}", BOLD)) if busy else screen.legend(max(width - len(screen.status()) - 2, 0))
        lines = [spread(line_of((screen.status(), BOLD)), aside, width), *boxed(screen.body(), width, height - 3)]
        lines += boxed([line_of((screen.remark(), DIM)), screen.footer()], width, 2)
        over = screen.overlay()
        if self.notice:
            over = [*wrapped(self.notice.text, width, TROUBLE if self.notice.trouble else PLAIN, _NOTICE_LINES), *over]
        over = over[-(height - 2) :]
        lines[height - 1 - len(over) : height - 1] = boxed(over, width, len(over))
        if self.inks.glyphs == "ascii":
            return [[Segment(text.translate(TO_ASCII), style) for text, style, _ in line] for line in lines]
        return lines
