"""Results to stdout; notes and progress to stderr."""

import io
import json
import os
import shutil
import sys
import time
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, TextIO

from iec_tui.compute.watch import COMPILING, TimeLeft, Watch, current_watch
from iec_tui.errors import IecError

if TYPE_CHECKING:
    from rich.console import RenderableType

_PIPED_WIDTH = 160
_FIRST_BAR_SECONDS, _BAR_SECONDS = 0.5, 0.2
_ERASE = "\r\x1b[K"


class Stderr(Watch):
    def __init__(self, on_compiling: Callable[[], None] | None = None) -> None:
        self._on_compiling = on_compiling
        self._is_terminal, self._time_left = sys.stderr.isatty(), TimeLeft()
        self._next_bar, self._has_bar, self._said_compiling = time.monotonic() + _FIRST_BAR_SECONDS, False, False

    def progress(self, task: str, share: float) -> None:
        from iec_tui.display import progress_bar

        seconds = self._time_left.after(task, share)
        if self._is_terminal and time.monotonic() > self._next_bar:
            self._next_bar, self._has_bar = time.monotonic() + _BAR_SECONDS, True
            _remark(_ERASE + progress_bar(task, share, seconds))

    def note(self, message: str) -> None:
        from iec_tui.display import printable

        self.clear()
        _remark(printable(message) + "\n")

    def compiling(self) -> None:
        if self._on_compiling:
            self._on_compiling()
        if self._is_terminal and not self._said_compiling:
            self._said_compiling = True
            self.note(COMPILING)

    def clear(self) -> None:
        if self._has_bar:
            self._has_bar = False
            _remark(_ERASE)


def clear_progress() -> None:
    if isinstance(watch := current_watch(), Stderr):
        watch.clear()


def say(notes: Iterable[str]) -> None:
    for note in notes:
        current_watch().note(note)


def width() -> int:
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else _PIPED_WIDTH


def show(*renderables: "RenderableType") -> None:
    """Tables and bars, in whatever characters the terminal has. No line is cut, so that a rule can be copied."""
    from rich.console import Console

    from iec_tui.plot.inks import TO_ASCII

    drawn, is_terminal = io.StringIO(), sys.stdout.isatty() or None
    console = Console(file=drawn, force_terminal=is_terminal, width=width(), highlight=False, markup=False, emoji=False)
    for renderable in renderables:
        console.print(renderable, crop=False)
    text = "".join(line.rstrip() + "\n" for line in drawn.getvalue().split("\n")[:-1])
    write(text if sys.stdout.encoding.lower().startswith("utf") else text.translate(TO_ASCII))


def show_json(value: Any) -> None:
    write(json.dumps(value, indent=1, allow_nan=False) + "\n")


def write(result: str | bytes) -> None:
    clear_progress()
    try:
        if result:
            sys.stdout.write(result) if isinstance(result, str) else sys.stdout.buffer.write(result)
        sys.stdout.flush()
    except OSError as error:
        _give_up(sys.stdout)
        if isinstance(error, BrokenPipeError):
            raise
        raise IecError(f"Cannot write to standard output: {error.strerror}", "Send it somewhere else") from error


def _remark(text: str) -> None:
    """The work goes on even if nobody can be told about it."""
    try:
        print(text, end="", file=sys.stderr, flush=True)
    except OSError:
        _give_up(sys.stderr)


def _give_up(stream: TextIO) -> None:
    """Python flushes it again at exit, and would complain."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
