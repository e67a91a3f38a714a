"""The exploration as the screens see it, and the threads that work on it.

A *change* calls the `Exploration`. Changes run one at a time, in order, on the one thread that touches it.
A *job* reads a frozen snapshot on a thread of its own. It has a slot, and is dropped when the slot is wanted again.
Textual's own thread workers cannot be stopped and hold up quitting, which a pass over a billion rows must not.
"""

import queue
import threading
import time
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Protocol

from iec_tui.compute.watch import Cancelled, TimeLeft, Watch, watching
from iec_tui.display import progress_bar
from iec_tui.errors import IecError
from iec_tui.exploration.exploration import Exploration
from iec_tui.exploration.snapshot import Panel, Snapshot
from iec_tui.plot.inks import Inks
from iec_tui.tui.saver import Saver

_PROGRESS_SECONDS = 0.4
_PATIENCE = 3.0  # Seconds that quitting waits for cancelled work to remove its half-written files.


class Listener(Protocol):
    def post(self, call: Callable[[], object]) -> None:
        """From any thread: make `call` on the drawing thread, and then bring the screen up to date."""

    def tell(self, message: str, trouble: bool = False) -> None: ...


@dataclass(eq=False)
class Task(Watch):
    session: "Session"
    wanted: Hashable = None
    holds_keys: bool = False
    may_go_behind: bool = False
    cancelled: bool = False
    status: str = ""
    is_pass: bool = False  # It has been going through the rows for long enough to say so.
    thread: threading.Thread | None = None
    _time_left: TimeLeft = field(default_factory=TimeLeft)
    _next_report: float = field(default_factory=lambda: time.monotonic() + _PROGRESS_SECONDS)

    def report(self, call: Callable[[], object]) -> None:
        """Have `call` made, unless the task is cancelled by then."""
        self.session.listener.post(lambda: self.cancelled or call())

    def progress(self, task: str, share: float) -> None:
        seconds = self._time_left.after(task, share)
        if time.monotonic() > self._next_report:
            self._next_report, self.is_pass = time.monotonic() + _PROGRESS_SECONDS, True
            self.holds_keys = self.holds_keys and not self.may_go_behind
            self._show(progress_bar(task, share, seconds))

    def note(self, message: str) -> None:
        self.session.listener.post(partial(self.session.listener.tell, message))

    def early(self, views: Mapping[int, Panel]) -> None:
        _work_out(views.values())
        self.report(partial(setattr, self.session, "early", {**(self.session.early or {}), **views}))

    def _show(self, status: str) -> None:
        if status != self.status:
            self.status = status
            self.report(lambda: None)


class Session:
    snapshot: Snapshot  # There is none until `is_open`.
    _run: Exploration

    def __init__(self, listener: Listener, inks: Inks, save: Callable[[Snapshot], object] | None) -> None:
        self.listener, self.inks = listener, inks
        self.is_open = self.is_unsaved = False
        self.early: Mapping[int, Panel] | None = None  # The finished places of a generation that is being made.
        self._saver = Saver(save, lambda error: listener.post(partial(self._saved, error))) if save else None
        self._changes: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._changer = threading.Thread(target=self._make_changes, daemon=True)
        self._changing: list[Task] = []
        self._slots: dict[Hashable, Task] = {}
        self._running: list[Task] = []

    def open(self, explore: Callable[[], Exploration]) -> None:
        def first() -> None:
            self._run = explore()
            self._publish(None, is_minor=False)

        self._changer.start()
        self._enqueue(first)

    @property
    def is_changing(self) -> bool:
        return bool(self._changing)

    @property
    def holds_keys(self) -> bool:
        return self.is_changing or any(t.holds_keys and not t.cancelled for t in self._running)

    @property
    def progress(self) -> str:
        tasks = (*self._changing, *self._running)
        return next((task.status for task in tasks if task.status and not task.cancelled), "")

    def is_running(self, slot: Hashable = None) -> bool:
        return bool(self._running) if slot is None else self._slots.get(slot) in self._running

    def change(
        self, make: Callable[[Exploration], Any], then: Callable[[Any], object] | None = None, is_minor: bool = False
    ) -> None:
        """Have `make` change the exploration. `then` gets what it returns, unless it fails.

        A minor change, such as of the focus, is saved after a pause.
        """

        def work() -> None:
            if self.is_open:
                before = self._run.snapshot
                result = make(self._run)
                self._publish(before, is_minor, then and partial(then, result))

        self._enqueue(work)

    def job(
        self,
        slot: Hashable,
        wanted: Hashable,
        stages: Callable[[], Iterable[Any]],
        deliver: Callable[[Any], object],
        holds_keys: bool = False,
        may_go_behind: bool = False,
    ) -> None:
        """Deliver each result of `stages` in turn, unless the slot already has, or is getting, what is `wanted`.

        If it `holds_keys`, keys wait for the first result, since what they mean depends on it. If it
        `may_go_behind`, they stop waiting once it turns out to be long.
        """
        if (earlier := self._slots.get(slot)) and earlier.wanted == wanted:
            return
        self.cancel(slot)
        task = self._slots[slot] = Task(self, wanted, holds_keys, may_go_behind)
        self._running.append(task)

        def receive(result: Any) -> None:
            task.holds_keys = False
            deliver(result)

        def work() -> None:
            for result in stages():
                task.report(partial(receive, result))

        finish = partial(self._running.remove, task)
        task.thread = threading.Thread(target=self._guarded, args=(task, work, finish), daemon=True)
        task.thread.start()

    def cancel(self, slot: Hashable) -> None:
        if task := self._slots.pop(slot, None):
            task.cancelled = True

    def abandon_passes(self) -> None:
        """Give up a change that is going through the whole table, so that quitting need not wait for it."""
        for task in self._changing:
            task.cancelled = task.cancelled or task.is_pass

    def close(self) -> None:
        """Cancel all work, wait a little for it to clear up, and save."""
        self._changes.put(None)
        tasks, deadline = (*self._changing, *self._running), time.monotonic() + _PATIENCE
        for task in tasks:
            task.cancelled = True
        for thread in (self._changer, *(task.thread for task in tasks)):
            if thread and thread.is_alive():
                thread.join(max(deadline - time.monotonic(), 0))
        if self._saver:
            self._saver.close()

    def _enqueue(self, work: Callable[[], None]) -> None:
        task = Task(self)
        self._changing.append(task)

        def finish() -> None:
            self._changing.remove(task)
            self.early = None

        self._changes.put(partial(self._guarded, task, work, finish))

    def _make_changes(self) -> None:
        for work in iter(self._changes.get, None):
            work()

    def _publish(self, before: Snapshot | None, is_minor: bool, then: Callable[[], object] | None = None) -> None:
        snapshot = self._run.snapshot
        if self._saver and snapshot is not before:
            self._saver.save(snapshot, is_minor)
        _work_out([*snapshot.panels, snapshot.focused])

        def receive() -> None:
            self.snapshot, self.early, self.is_open = snapshot, None, True
            if then:
                then()

        self.listener.post(receive)

    def _saved(self, error: Exception | None) -> None:
        if error is not None and not isinstance(error, OSError):
            raise error
        if error is not None and not self.is_unsaved:
            problem = f"Cannot save ({error.strerror}). You can go on: each change tries again, and e still exports"
            self.listener.tell(problem, trouble=True)
        self.is_unsaved = error is not None

    def _guarded(self, task: Task, work: Callable[[], None], finish: Callable[[], None]) -> None:
        try:
            with watching(task):
                work()
        except Cancelled:
            pass
        except IecError as error:
            task.report(partial(_raise, error))
        except BaseException as error:
            self.listener.post(partial(_raise, error))
        finally:
            self.listener.post(finish)


def _work_out(panels: Iterable[Panel]) -> None:
    """Find each panel's groups now, so that the drawing thread has only to read them."""
    for panel in panels:
        _ = panel.colouring, panel.title


def _raise(error: BaseException) -> None:
    raise error
