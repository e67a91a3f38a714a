"""The questions that several screens ask: how to divide the rows, which two variables, and where to export."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from iec_tui.data.space import Space
from iec_tui.data.table import Table
from iec_tui.display import listed
from iec_tui.errors import IecError
from iec_tui.exploration.commands import stem_for
from iec_tui.exploration.exploration import Exploration
from iec_tui.exploration.snapshot import Panel
from iec_tui.files import user_path
from iec_tui.partitions import making
from iec_tui.partitions.conditions import ROW, split_conditions
from iec_tui.partitions.partitioning import Partitioning
from iec_tui.projection import Projection, plane_of
from iec_tui.results.export import Exists
from iec_tui.tui.screens.ask import ask, choose, choose_name, whole_number

if TYPE_CHECKING:
    from iec_tui.tui.desk import Desk


def divide_rows(desk: "Desk", panel: Panel, then: Callable[[Partitioning | None], object]) -> None:
    """Ask for a partitioning, and make it the one that colours the panels. `then` gets it, or None for the default."""
    snapshot, workers = desk.snapshot, desk.workers
    table, state = snapshot.table, snapshot.state

    def use(make: Callable[[Table], Partitioning | None]) -> None:
        def change(run: Exploration) -> Partitioning | None:
            run.use(partitioning := make(run.table))
            return partitioning

        workers.change(change, then)

    def reuse(partitioning: Partitioning | None) -> None:
        use(lambda _: partitioning)

    def cut(name: str) -> None:
        example = f"{table.n_rows // 2}" if name not in table.variables else _middle(table, name)
        note = "Each value starts a new range. Put commas between several."
        ask(
            desk,
            f"Cut {name} at",
            lambda cuts: use(lambda table: making.by_cuts(table, name, cuts.split(","))),
            example,
            note,
        )

    def quantiles(name: str) -> None:
        if desk.snapshot.whole.is_preview:
            raise IecError("Quantiles need every row, and the file is still being read", "Try again when that is done")
        ask(
            desk, "How many", lambda count: use(partial(making.by_quantiles, name=name, count=whole_number(count))), "4"
        )

    def conditions(text: str) -> None:
        use(lambda table: making.by_conditions(table, split_conditions(text)))

    ordered = [name for name, variable in table.variables.items() if variable.form != "string"]
    where = f"panel {state.focus + 1}, generation {state.history.position}"
    options: dict[str, Callable[[], object]] = {}
    if panel.clusters and (clusters := panel.colouring):
        titled = clusters if clusters in state.setup.kept else replace(clusters, title=f"clusters of {where}")
        options["clusters of this panel"] = partial(reuse, titled)
    options["clumps of this panel"] = lambda: use(lambda t: making.by_clumps(t, panel.projection, f"clumps of {where}"))
    if state.setup.chosen or snapshot.label:
        options[f"label: {snapshot.label.title}" if snapshot.label else "none"] = partial(reuse, snapshot.label)
    for number, kept in reversed(list(enumerate(state.setup.kept, 1))):
        options[f"earlier {number}: {kept.title} ({listed(kept.names)})"] = partial(reuse, kept)
    note = "SQL on one row, such as: row > 160. For several partitions, put ; between conditions."
    options["condition…"] = lambda: ask(desk, "Where", conditions, note=note)
    options["ranges of rows, time or a variable…"] = lambda: choose_name(
        desk, "Ranges of", dict.fromkeys([ROW, *ordered]), cut
    )
    options["quantiles of a variable…"] = lambda: choose_name(desk, "Quantiles of", ordered, quantiles)
    for name in table.categories:
        if name != table.choices.label:
            options[f"column {name}"] = partial(use, partial(making.by_column, name=name))
    choose(desk, "Partitions from", options)


def _middle(table: Table, name: str) -> str:
    variable = table.variables[name]
    return variable.show(variable.facts.low / 2 + variable.facts.high / 2)


def pick_plane(desk: "Desk", space: Space, then: Callable[[Projection], object]) -> None:
    def second(x: str) -> None:
        others = [name for name in space.names if name != x]
        choose_name(desk, "Up (y)", others, lambda y: then(plane_of(space, space.places[x], space.places[y])))

    choose_name(desk, "Across (x)", space.names, second)


def export_to(desk: "Desk", ending: str, note: str, write: Callable[[Path, bool], str]) -> None:
    """Ask for a file's name, and `write` it in the background. `write` is told whether it may replace a file."""

    def start(path: Path, overwrite: bool = False) -> None:
        def stages() -> Iterator[str | None]:
            try:
                yield write(path, overwrite)
            except Exists:
                yield None

        def finished(message: str | None) -> None:
            if message is None:
                choose(desk, f"{path} exists", {"keep it": lambda: None, "replace it": partial(start, path, True)})
            else:
                desk.tell(message)

        desk.workers.look("export", object(), stages, finished)

    if desk.workers.is_running("export"):
        desk.tell("An export is still running")
    else:
        ask(
            desk,
            "Export to",
            lambda name: start(user_path(name)),
            stem_for(desk.snapshot.whole.origin) + ending,
            note,
        )
