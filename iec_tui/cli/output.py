"""Results to stdout; notes and progress to stderr."""

import json
import sys
import time
from typing import Any

from rich.console import Console, RenderableType

from iec_tui.compute.watch import COMPILING, Watch, current_watch
from iec_tui.display import printable, progress_bar
from iec_tui.plot.inks import TO_ASCII

_PIPED_WIDTH = 160


class Stderr(Watch):
    def __init__(self) -> None:
        self._is_terminal = sys.stderr.isatty()
        self._next_report, self._has_bar, self._said_compiling = time.monotonic() + 0.5, False, False

    def progress(self, task: str, share: float) -> None:
        if self._is_terminal and time.monotonic() > self._next_report:
            self._next_report, self._has_bar = time.monotonic() + 0.2, True
            print(f"\r{progress_bar(task, share)}\x1b[K", end="", file=sys.stderr, flush=True)

    def note(self, message: str) -> None:
        self.clear()
        print(printable(message), file=sys.stderr)

    def compiling(self) -> None:
        if self._is_terminal and not self._said_compiling:
            self._said_compiling = True
            self.note(COMPILING)

    def clear(self) -> None:
        if self._has_bar:
            self._has_bar = False
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)


def clear_progress() -> None:
    if isinstance(watch := current_watch(), Stderr):
        watch.clear()


def show(*renderables: RenderableType) -> None:
    console = Console(width=None if sys.stdout.isatty() else _PIPED_WIDTH, highlight=False, markup=False, emoji=False)
    with console.capture() as captured:
        console.print(*renderables, sep="\n")
    clear_progress()
    text = "".join(line.rstrip() + "\n" for line in captured.get().split("\n")[:-1])
    sys.stdout.write(text if console.encoding.startswith("utf") else text.translate(TO_ASCII))


def show_json(value: Any) -> None:
    print(json.dumps(value, indent=1, allow_nan=False))
