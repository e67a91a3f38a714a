"""Opening in the background, so that the app can start on a table's first rows and its first panels."""

import queue
import threading
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Generic, TypeVar

from iec_tui.compute.watch import Cancelled, Watch, checkpoint, current_watch, watching
from iec_tui.data.table import Table
from iec_tui.errors import IecError
from iec_tui.exploration.exploration import Exploration
from iec_tui.tui.app import IecApp

Result = TypeVar("Result")
_PATIENCE = 5.0  # Seconds that a cancelled read gets to remove its draft.


class Background(Watch, Generic[Result]):
    """Work on a thread of its own. Its progress and notes go to whoever is waiting for it at the time."""

    def __init__(self, work: Callable[[], Result]) -> None:
        self.results: list[Result] = []
        self._early: list[Mapping[int, Any]] = []
        self._events: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._work, args=(work,), daemon=True)
        self._thread.start()

    def wait_for_something_to_show(self) -> None:
        self._wait(lambda: bool(self.results or self._early))

    def result(self) -> Result:
        while not self.results:
            self.wait_for_something_to_show()
            while self._early:
                current_watch().early(self._early.pop(0))
        return self.results[-1]

    def stop(self) -> None:
        self.cancelled = True
        self._thread.join(_PATIENCE)

    def progress(self, task: str, share: float) -> None:
        self._events.put(lambda: current_watch().progress(task, share))

    def note(self, message: str) -> None:
        self._events.put(lambda: current_watch().note(message))

    def early(self, views: Mapping[int, Any]) -> None:
        self._events.put(lambda: self._early.append(views))

    def _give(self, result: Result) -> None:
        self._events.put(lambda: self.results.append(result))

    def _wait(self, is_over: Callable[[], bool]) -> None:
        while not is_over():
            checkpoint()
            try:
                self._events.get(timeout=0.1)()
            except queue.Empty:
                continue

    def _work(self, work: Callable[[], Result]) -> None:
        try:
            with watching(self):
                self._give(work())
        except Cancelled:
            pass
        except BaseException as error:

            def fail(error: BaseException = error) -> None:
                raise error

            self._events.put(fail)


class Arrival(Background[Table]):
    """Gives a preview, if the table is large, and then the whole."""

    def __init__(self, read: Callable[[Callable[[Table], None]], Table]) -> None:
        self._resumed = threading.Event()
        super().__init__(lambda: read(self._previewed))

    def tables(self) -> Iterator[Table]:
        """The tables that have not been given yet."""
        while True:
            self._wait(lambda: bool(self.results))
            yield (table := self.results.pop(0))
            if not table.is_preview:
                return
            self.resume()

    def resume(self) -> None:
        """Go on reading after the preview, which has had the cores to itself until now."""
        self._resumed.set()

    def stop(self) -> None:
        self.cancelled = True
        self.resume()
        super().stop()

    def _previewed(self, table: Table) -> None:
        self._give(table)
        self._resumed.wait()


def follow(arrival: Arrival, app: IecApp) -> None:
    """Read the rest behind the app, and go on with the whole table. If that cannot be done, quit."""
    session, preview = app.session, app.session.snapshot.whole

    def fail(error: IecError) -> None:
        app.post(lambda: app.fail(error))

    def the_rest() -> Iterator[Table]:
        arrival.resume()
        try:
            yield from arrival.tables()
        except IecError as error:
            fail(error)
        finally:
            arrival.stop()  # So that a cancelled read removes its draft before the process ends.

    def move_to_whole(run: Exploration, whole: Table) -> None:
        try:
            run.move_to_whole(whole)
        except IecError as error:
            fail(error)
        for note in whole.report.notes:
            if note not in preview.report.notes:
                current_watch().note(f"Reading: {note}")

    session.job("reading", None, the_rest, lambda whole: session.change(lambda run: move_to_whole(run, whole)))
