"""The command without a name: open the app, and on quitting say where things stand."""

import os
import signal
import threading
from collections.abc import Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace

from iec_tui.cli.streams import clear_progress
from iec_tui.data.reading.inputs import WhichTable
from iec_tui.data.table import Table
from iec_tui.display import counted, listed, printable
from iec_tui.errors import IecError
from iec_tui.exploration.command_lines import flags_for, input_words, stem_for
from iec_tui.exploration.exploration import Exploration
from iec_tui.exploration.opening import Request
from iec_tui.exploration.resuming import lost_columns, to_continue
from iec_tui.exploration.save_files import SaveFile
from iec_tui.exploration.saving import Saved
from iec_tui.partitions.making import by_conditions
from iec_tui.plot.inks import Glyphs
from iec_tui.tui.app import IecApp
from iec_tui.tui.arrival import Arrival, Background, follow
from iec_tui.tui.launch import on_hang_up, run_app, terminal
from iec_tui.tui.which_table import WhichTableApp


def explore(request: Request, new: bool, number: int | None, where: Sequence[str] | None, glyphs: Glyphs | None) -> int:
    try:
        return _explore(request, new, number, where, glyphs)
    except WhichTable as error:
        if not (os.isatty(1) or os.isatty(2)):
            raise
        with terminal(), ending_with_terminal():
            table = WhichTableApp(request.origin.title, error.tables).run()
    if table is None:
        return 0
    origin = replace(request.origin, reading=replace(request.origin.reading, table=table))
    return _explore(replace(request, origin=origin), new, number, where, glyphs)


def _explore(
    request: Request, new: bool, number: int | None, where: Sequence[str] | None, glyphs: Glyphs | None
) -> int:
    flags = (*flags_for(request.origin.reading, request.choices), *(f"--where={text}" for text in where or ()))
    request = replace(request, flags=flags)
    file, notes = SaveFile(request.origin.inputs, flags), list[str]()
    reading = request.origin.reading
    saved = None if new else to_continue(file, request.seed, request.paper, reading, number, notes, request.views)
    arrival = Arrival(lambda on_preview: request.read(saved, on_preview))

    def start() -> Exploration:
        run, resumed = _opened(request, arrival, saved, number is not None, file, notes)
        if where and not request.repeats(resumed):
            run.use(by_conditions(run.table, where))
        return run

    def on_first_pictures(app: IecApp) -> None:
        for note in notes:
            app.tell(note)
        if app.session.snapshot.whole.is_preview:
            follow(arrival, app)

    opening = Background(start)
    with ExitStack() as stack:
        for clear_up in (file.release, arrival.stop, opening.stop):
            stack.callback(clear_up)
        with ending_with_terminal():
            opening.result() if where else opening.wait_for_something_to_show()  # A condition may yet be refused.
        clear_progress()
        with terminal():
            code = run_app(opening.result, glyphs, file.write, on_first_pictures)
        for run in opening.results:
            print("\n".join(map(printable, _farewell(run, file, new))))
        return code


def ending_with_terminal() -> AbstractContextManager[None]:
    """For the waits before the app starts. The signal unwinds the main thread, which removes half-written files."""
    waiting = threading.get_ident()
    return on_hang_up(lambda: signal.pthread_kill(waiting, signal.SIGTERM))


def _opened(
    request: Request, arrival: Arrival, saved: Saved | None, insists: bool, file: SaveFile, notes: list[str]
) -> tuple[Exploration, Saved | None]:
    """On the preview if that will do, and otherwise on the whole table; and `saved`, if it could be resumed."""
    for table in arrival.tables():
        if saved and not insists and not table.is_preview and (lost := lost_columns(saved, table)):
            notes[:] = [f"Started a new exploration: the saved one, which is kept, needs {listed(lost)} as it was"]
            saved = None
            file.release()
        try:
            return request.explore(table, saved), saved
        except IecError:
            if not table.is_preview or (saved is None and not _is_worth_waiting(request, table)):
                raise
    raise AssertionError("the last table is never a preview")


def _is_worth_waiting(request: Request, preview: Table) -> bool:
    """A misspelt column should be refused now, and not after a long read."""
    choices = request.choices
    named = {*filter(None, [choices.label]), *(choices.only or ()), *choices.switched}
    return len(request.origin.inputs) > 1 or named <= set(preview.columns)


def _farewell(run: Exploration, file: SaveFile, was_new: bool) -> list[str]:
    state, panel, origin = run.state, run.snapshot.focused, run.table.origin
    place = f"panel {state.focus + 1} {run.snapshot.whereabouts}".strip()
    found = f"Generation {run.generation}, {place}: mostly {listed(list(panel.heaviest)[:3])}"
    names = panel.partitioning.names
    lines = [found + (f"; {counted(len(names), 'group')} ({listed(names)})" if len(names) > 1 else "")]
    if file.path is None or file.written is not run.snapshot:
        return [*lines, "It could not be saved. Set XDG_STATE_HOME to a writable folder with space."]
    command = "the same command, without --new," if was_new else "the same command"
    return [
        *lines,
        f"Saved in {file.path}; {command} resumes it.",
        f"To export: iec-tui export {input_words(origin)} -o {stem_for(origin)}-report.html",
    ]
