"""Reading a table in the background, so that the app can open on its first rows."""

import queue
import threading
from collections.abc import Callable, Iterator

from iec_tui.compute.watch import Cancelled, Watch, checkpoint, current_watch, watching
from iec_tui.data.table import Table
from iec_tui.errors import IecError
from iec_tui.exploration.exploration import Exploration
from iec_tui.tui.desk import Desk


class Arrival(Watch):
    """Gives a preview, if the table is large, and then the whole. Progress goes to whoever is waiting for the next."""

    def __init__(self, read: Callable[[Callable[[Table], None]], Table]) -> None:
        self._events: queue.SimpleQueue[Table | BaseException | Callable[[Watch], None]] = queue.SimpleQueue()
        self._resumed = threading.Event()
        self._thread = threading.Thread(target=self._read, args=(read,), daemon=True)
        self._thread.start()

    def tables(self) -> Iterator[Table]:
        """The tables that have not been given yet."""
        while True:
            checkpoint()
            try:
                event = self._events.get(timeout=0.1)
            except queue.Empty:
                continue
            if isinstance(event, BaseException):
                raise event
            if not isinstance(event, Table):
                event(current_watch())
                continue
            yield event
            if not event.is_preview:
                return
            self.resume()

    def resume(self) -> None:
        """Go on reading after the preview, which has had the cores to itself until now."""
        self._resumed.set()

    def stop(self) -> None:
        self.cancelled = True
        self.resume()
        self._thread.join(5)

    def progress(self, task: str, share: float) -> None:
        self._events.put(lambda watch: watch.progress(task, share))

    def note(self, message: str) -> None:
        self._events.put(lambda watch: watch.note(message))

    def compiling(self) -> None:
        self._events.put(lambda watch: watch.compiling())

    def _read(self, read: Callable[[Callable[[Table], None]], Table]) -> None:
        def previewed(table: Table) -> None:
            self._events.put(table)
            self._resumed.wait()

        try:
            with watching(self):
                self._events.put(read(previewed))
        except Cancelled:
            pass
        except BaseException as error:
            self._events.put(error)


def follow(arrival: Arrival, desk: Desk, on_failure: Callable[[IecError], object]) -> None:
    """Read the rest behind the app, and go on with the whole table. If that cannot be done, quit."""
    preview = desk.snapshot.whole

    def fail(error: IecError) -> None:
        on_failure(error)
        desk.post(desk.host.exit)

    def the_rest() -> Iterator[Table]:
        arrival.resume()
        try:
            yield from arrival.tables()
        except IecError as error:
            fail(error)
        finally:
            arrival.stop()  # So that a cancelled read removes its draft before the process ends.

    def adopt(run: Exploration, whole: Table) -> None:
        try:
            run.adopt(whole)
        except IecError as error:
            fail(error)
        for note in whole.report.notes:
            if note not in preview.report.notes:
                current_watch().note(f"Reading: {note}")

    desk.workers.look("reading", None, the_rest, lambda whole: desk.workers.change(lambda run: adopt(run, whole)))
