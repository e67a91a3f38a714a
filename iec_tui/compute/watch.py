"""How long work reports progress and learns that it is no longer wanted."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

COMPILING = "Compiling for this machine, which only the first run needs to do"
_SECONDS_TO_JUDGE_BY = 1.0


class Cancelled(Exception):
    """Raised inside work that nobody waits for any more."""


class Watch:
    """Hears from the work done inside `watching`. This one stays silent; each front end has its own."""

    cancelled = False

    def progress(self, task: str, share: float) -> None:
        """`share` of `task` is done."""

    def note(self, message: str) -> None:
        """Something that the user should know now."""

    def compiling(self) -> None:
        """A kernel is being compiled, which happens once after installing."""

    def early(self, views: Mapping[int, Any]) -> None:
        """These places of the generation being made are final, and may be shown before the others."""


class TimeLeft:
    """How much longer a task will take, going by its pace so far."""

    def __init__(self) -> None:
        self._task, self._share = "", 0.0
        self._first_time, self._first_share = 0.0, 0.0

    def after(self, task: str, share: float) -> float | None:
        """Seconds, or None while it is too early to say. Another task, or a smaller share, starts afresh."""
        now = time.monotonic()
        if task != self._task or share < self._share:
            self._first_time, self._first_share = now, share
        self._task, self._share = task, share
        elapsed, gained = now - self._first_time, share - self._first_share
        return elapsed * (1 - share) / gained if elapsed >= _SECONDS_TO_JUDGE_BY and gained > 0 else None


_SILENT = Watch()
_current: ContextVar[Watch] = ContextVar("watch")
_span: ContextVar[tuple[float, float]] = ContextVar("span", default=(0.0, 1.0))


def current_watch() -> Watch:
    return _current.get(_SILENT)


@contextmanager
def watching(watch: Watch) -> Iterator[None]:
    token = _current.set(watch)
    try:
        yield
    finally:
        _current.reset(token)


@contextmanager
def part_of_task(start: float, stop: float) -> Iterator[None]:
    """Progress inside counts as going from share `start` to `stop`, so that several passes fill one bar. It nests."""
    token = _span.set((_overall(start), _overall(stop)))
    try:
        yield
    finally:
        _span.reset(token)


def _overall(share: float) -> float:
    start, stop = _span.get()
    return start + min(share, 1.0) * (stop - start)


def checkpoint(task: str = "", share: float = 0.0) -> None:
    """Stop here if the work is cancelled, and report progress if `task` is named."""
    watch = current_watch()
    if watch.cancelled:
        raise Cancelled
    if task:
        watch.progress(task, _overall(share))
