"""Every thread that the app starts. Results come back through `post`, on the thread that draws."""

import queue
import threading
import time
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Protocol

from iec_tui.compute.watch import COMPILING, Cancelled, Watch, watching
from iec_tui.display import progress_bar
from iec_tui.errors import IecError
from iec_tui.exploration.exploration import Exploration
from iec_tui.exploration.snapshot import Snapshot

_PROGRESS_SECONDS = 0.4


class Listener(Protocol):
    def post(self, call: Callable[[], object]) -> None:
        """Have `call` made on the drawing thread. The other methods are only called that way."""

    def changed(self, snapshot: Snapshot) -> None: ...

    def tell(self, message: str, trouble: bool = False) -> None: ...


@dataclass(eq=False)
class Task(Watch):
    workers: "Workers"
    wanted: Hashable = None
    cancelled: bool = False
    status: str = ""
    thread: threading.Thread | None = None
    _next_report: float = field(default_factory=lambda: time.monotonic() + _PROGRESS_SECONDS)

    def report(self, call: Callable[[], object]) -> None:
        """Have `call` made, unless the task is cancelled by then."""
        self.workers.listener.post(lambda: self.cancelled or call())

    def progress(self, task: str, share: float) -> None:
        if time.monotonic() > self._next_report:
            self._next_report = time.monotonic() + _PROGRESS_SECONDS
            self._show(progress_bar(task, share))

    def note(self, message: str) -> None:
        self.workers.listener.post(partial(self.workers.listener.tell, message))

    def compiling(self) -> None:
        self._show(COMPILING.partition(" for")[0] + " (first run)")

    def _show(self, status: str) -> None:
        if status != self.status:
            self.status = status
            self.workers.listener.post(lambda: None)


class Workers:
    """Changes run one at a time, in order, on the one thread that touches the exploration.

    Everything else is a look: it reads a frozen snapshot, has a slot, and is dropped when its slot is wanted again.
    """

    def __init__(self, run: Exploration, listener: Listener, save: Callable[[Snapshot], object] | None) -> None:
        self.listener, self._run, self._save = listener, run, save
        self._changes: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._changing: list[Task] = []
        self._looks: dict[str, Task] = {}
        self._running: list[Task] = []
        self._saved, self._saving_failed = run.snapshot if save is None else None, False
        self._changer = threading.Thread(target=self._make_changes, daemon=True)

    def start(self) -> None:
        self._changer.start()
        self.change(lambda run: None)  # So that even an untouched exploration is saved.

    @property
    def is_changing(self) -> bool:
        return bool(self._changing)

    @property
    def status(self) -> str:
        return next(
            (task.status for task in (*self._changing, *self._running) if task.status and not task.cancelled), ""
        )

    def is_running(self, slot: str | None = None) -> bool:
        return bool(self._running) if slot is None else self._looks.get(slot) in self._running

    def change(self, make: Callable[[Exploration], Any], then: Callable[[Any], object] | None = None) -> None:
        """Have `make` change the exploration. `then` gets what it returns, unless it fails."""
        task = Task(self)
        self._changing.append(task)

        def work() -> None:
            result = make(self._run)
            self._keep_safe()
            self.listener.post(partial(self.listener.changed, self._run.snapshot))
            if then:
                self.listener.post(partial(then, result))

        self._changes.put(partial(self._guarded, task, work, partial(self._changing.remove, task)))

    def look(
        self, slot: str, wanted: Hashable, stages: Callable[[], Iterable[Any]], deliver: Callable[[Any], object]
    ) -> None:
        """Deliver each result of `stages` in turn, unless the slot already has, or is getting, what is `wanted`."""
        if (earlier := self._looks.get(slot)) and earlier.wanted == wanted and not earlier.cancelled:
            return
        self.cancel(slot)
        task = self._looks[slot] = Task(self, wanted)
        self._running.append(task)

        def work() -> None:
            for result in stages():
                task.report(partial(deliver, result))

        task.thread = threading.Thread(
            target=self._guarded, args=(task, work, partial(self._running.remove, task)), daemon=True
        )
        task.thread.start()

    def cancel(self, slot: str) -> None:
        if task := self._looks.pop(slot, None):
            task.cancelled = True

    def abandon_long_change(self) -> None:
        """Give up a change that is reading the whole table, so that quitting need not wait for it."""
        for task in self._changing:
            task.cancelled = task.cancelled or "%" in task.status

    def stop(self, patience: float = 3.0) -> None:
        """Cancel every look, and wait a little for half-written files to be removed and changes to be saved."""
        self.abandon_long_change()
        self._changes.put(None)
        threads, deadline = [self._changer], time.monotonic() + patience
        for task in list(self._running):
            task.cancelled = True
            threads += [task.thread] if task.thread else []
        for thread in filter(threading.Thread.is_alive, threads):
            thread.join(max(deadline - time.monotonic(), 0))

    def _make_changes(self) -> None:
        for work in iter(self._changes.get, None):
            work()

    def _keep_safe(self) -> None:
        """Save before showing, so that whatever the user has seen survives a kill."""
        if self._save is None or self._saved is self._run.snapshot:
            return
        try:
            self._save(self._run.snapshot)
            self._saved, self._saving_failed = self._run.snapshot, False
        except OSError as error:
            if not self._saving_failed:
                problem = f"Cannot save ({error.strerror}). You can go on: each change tries again, and e still exports"
                self.listener.post(partial(self.listener.tell, problem, True))
            self._saving_failed = True

    @property
    def is_unsaved(self) -> bool:
        return self._saving_failed

    def _guarded(self, task: Task, work: Callable[[], None], finish: Callable[[], None]) -> None:
        try:
            with watching(task):
                work()
        except Cancelled:
            pass
        except IecError as error:
            task.report(partial(self.listener.tell, str(error), True))
        except BaseException as error:
            self.listener.post(partial(_raise, error))
        finally:
            self.listener.post(finish)


def _raise(error: BaseException) -> None:
    raise error
