"""Saving on a thread of its own, so that no key waits for the disk."""

import threading
import time
from collections.abc import Callable

from iec_tui.exploration.snapshot import Snapshot

_MINOR_DELAY = 2.0  # Seconds. A run of arrow keys is then one write.


class Saver:
    """Writes the latest snapshot that it was given, and skips those that it had no time for."""

    def __init__(self, write: Callable[[Snapshot], object], on_outcome: Callable[[Exception | None], object]) -> None:
        self._write, self._on_outcome = write, on_outcome
        self._changed = threading.Condition()
        self._pending: Snapshot | None = None
        self._due, self._is_closing = 0.0, False
        self._thread = threading.Thread(target=self._keep_writing, daemon=True)
        self._thread.start()

    def save(self, snapshot: Snapshot, is_minor: bool = False) -> None:
        with self._changed:
            due = time.monotonic() + (_MINOR_DELAY if is_minor else 0)
            self._pending, self._due = snapshot, min(due, self._due) if self._pending else due
            self._changed.notify()

    def close(self) -> None:
        """Write what is pending, and stop."""
        with self._changed:
            self._is_closing = True
            self._changed.notify()
        self._thread.join()

    def _keep_writing(self) -> None:
        while snapshot := self._next():
            try:
                self._write(snapshot)
            except Exception as error:
                self._on_outcome(error)
            else:
                self._on_outcome(None)

    def _next(self) -> Snapshot | None:
        with self._changed:
            while not self._is_closing and (self._pending is None or time.monotonic() < self._due):
                self._changed.wait(self._due - time.monotonic() if self._pending else None)
            snapshot, self._pending = self._pending, None
            return snapshot
