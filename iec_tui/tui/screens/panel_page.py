"""What the screens about the focused panel share: dividing its rows, and exporting it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from textual.binding import Binding

from iec_tui.data.table import Table
from iec_tui.display import listed
from iec_tui.errors import IecError
from iec_tui.exploration import pointing
from iec_tui.exploration.commands import stem_for
from iec_tui.exploration.exploration import Exploration
from iec_tui.files import user_path
from iec_tui.partitions import making
from iec_tui.partitions.conditions import ROW, split_conditions
from iec_tui.partitions.odd_rows import by_oddness
from iec_tui.partitions.partitioning import Partitioning
from iec_tui.partitions.periods import by_periods, time_columns
from iec_tui.projection import Projection
from iec_tui.results.export import KINDS, Exists, Subject, export
from iec_tui.tui.screens.page import Page, whole_number

EXPLAIN = Binding("tab", "app.open('groups')", "explain", tooltip="Explain the groups: what makes each one different")
ENLARGE = Binding("z", "app.open('enlarged')", "enlarge", tooltip="Enlarge the view, to zoom, steer or draw a gate")
VARIABLES = Binding(
    "v", "app.open('variables')", "variables", show=False, tooltip="Variables: turn on or off, transform, label"
)
EXPORT = Binding("e", "export", "export", tooltip="Export rows, a model, a figure or a report…")
DIVIDE = Binding(
    "p",
    "divide",
    "divide",
    show=False,
    tooltip="Divide the rows by a column, a condition, ranges, periods or odd rows…",
)
COUNT = Binding("k", "count", show=False, tooltip="Set the number of groups…")

Write = Callable[[Path, bool], str]  # Told whether it may replace a file, and says what it wrote.


class PanelPage(Page):
    def action_count(self) -> None:
        state, now = (
            self.snapshot.state,
            len(self.snapshot.focused.colouring.names) if self.snapshot.focused.colouring else 1,
        )
        recount = Exploration.set_k if state.mode == "clusters" else Exploration.cut

        def answer(text: str) -> None:
            count = whole_number(text)
            self.change(lambda run: recount(run, count), lambda _: self._tell_shortfall(count))

        self.ask("Number of groups", answer, str(now))

    def _tell_shortfall(self, asked: int) -> None:
        if (found := len(self.snapshot.focused.colouring.names) if self.snapshot.focused.colouring else 1) < asked:
            self.tell(f"The rows have too few different values for {asked} groups, so there are {found}")

    def pick_plane(self, show: Callable[[Exploration, Projection], object]) -> None:
        """Ask for two axes, either of which may be a time or the row's number."""
        variables = self.snapshot.table.variables
        names = dict.fromkeys([*(name for name, v in variables.items() if v.form != "string"), ROW])

        def second(x: str) -> None:
            def make(y: str) -> None:
                self.change(lambda run: show(run, pointing.plane_of_columns(run.table, x, y)))

            self.pick("Up (y)", [name for name in names if name != x], make)

        self.pick("Across (x)", names, second)

    # Dividing the rows

    def action_divide(self) -> None:
        snapshot = self.snapshot
        table, setup, panel = snapshot.table, snapshot.state.setup, snapshot.focused
        ordered = [name for name, variable in table.variables.items() if variable.form != "string"]
        options: dict[str, Callable[[], object]] = {"the groups of this panel": self._use_own_groups}
        if snapshot.label:
            options[f"label: {snapshot.label.title}"] = partial(self._use, lambda _: snapshot.label)
        elif setup.chosen:
            options["each panel's own groups"] = partial(self._use, lambda _: None)
        for number, kept in reversed(list(enumerate(setup.kept, 1))):
            options[f"earlier {number}: {kept.title} ({listed(kept.names)})"] = partial(self._reuse, kept)
        options |= {
            "condition…": self._ask_conditions,
            "ranges of rows, time or a variable…": lambda: self.pick(
                "Ranges of", dict.fromkeys([ROW, *ordered]), self._ask_cuts
            ),
            "quantiles of a variable…": lambda: self.pick("Quantiles of", ordered, self._ask_quantiles),
            "periods between changes…": lambda: self.pick("Periods of", time_columns(table), self._use_periods),
            "odd rows": self._use_odd_rows,
        }
        for name in table.categories:
            if name != table.choices.label:
                options[f"column {name}"] = partial(self._use, partial(making.by_column, name=name))
        if panel.clusters:
            options["the groups of this panel"] = partial(self._reuse, self._titled(panel.partitioning))
        self.choose("Divide the rows by", options)

    def _use(self, make: Callable[[Table], Partitioning | None]) -> None:
        def change(run: Exploration) -> bool:
            partitioning, was_clusters = make(run.table), run.state.mode == "clusters"
            if was_clusters:
                run.set_mode("projections")
            run.use(partitioning)
            return was_clusters

        told = "Left clusters mode, where each panel has groups of its own; m returns"
        self.change(change, lambda has_left: has_left and self.tell(told))

    def _reuse(self, partitioning: Partitioning) -> None:
        self._use(lambda _: partitioning)

    def _use_own_groups(self) -> None:
        panel = self.snapshot.focused
        self._use(lambda _: self._titled(panel.groups))

    def _titled(self, partitioning: Partitioning) -> Partitioning:
        """So that it can be told from others in the list of earlier ones."""
        state = self.snapshot.state
        title = f"groups of panel {state.focus + 1}, generation {state.history.position}"
        return partitioning if partitioning in state.setup.kept else replace(partitioning, title=title)

    def _ask_conditions(self) -> None:
        self.ask(
            "Where",
            lambda text: self._use(lambda table: making.by_conditions(table, split_conditions(text))),
            note="SQL on one row, such as: row > 160. For several groups, put ; between conditions.",
        )

    def _ask_cuts(self, name: str) -> None:
        table = self.snapshot.table
        variable = table.variables.get(name)
        middle = variable.show(variable.facts.low / 2 + variable.facts.high / 2) if variable else table.n_rows // 2
        self.ask(
            f"Cut {name} at",
            lambda cuts: self._use(lambda table: making.by_cuts(table, name, cuts.split(","))),
            str(middle),
            "Each value starts a new range. Put commas between several.",
        )

    def _ask_quantiles(self, name: str) -> None:
        self._needs_every_row("Quantiles")
        self.ask("How many", lambda n: self._use(partial(making.by_quantiles, name=name, count=whole_number(n))), "4")

    def _use_periods(self, name: str) -> None:
        self._needs_every_row("Periods")
        self._use(lambda table: by_periods(table, name))

    def _use_odd_rows(self) -> None:
        self._needs_every_row("Odd rows")
        self._use(by_oddness)

    def _needs_every_row(self, what: str) -> None:
        if self.snapshot.whole.is_preview:
            raise IecError(f"{what} need every row, and the file is still being read", "Try again when that is done")

    # Exporting

    def action_export(self) -> None:
        snapshot = self.snapshot
        self.export_to("-report.html", KINDS, lambda *target: export(Subject.of_panel(snapshot), *target))

    def export_to(self, ending: str, note: str, write: Write) -> None:
        if self.session.is_running("export"):
            raise IecError("An export is still running", "Try again when that is done")
        offered = stem_for(self.snapshot.whole.origin) + ending
        self.ask("Export to", lambda name: self._start_export(name, note, write), offered, note)

    def _start_export(self, name: str, note: str, write: Write, overwrite: bool = False) -> None:
        """Keys wait for a short one. A long one goes on behind whichever screens follow."""
        path, asked = user_path(name), self.question

        def stages() -> Iterator[str | IecError]:
            try:
                yield write(path, overwrite)
            except IecError as error:
                yield error

        def finished(outcome: str | IecError) -> None:
            page = self.top_page
            if not isinstance(outcome, IecError) or page.question not in (None, asked):
                page.tell(str(outcome))
            elif isinstance(outcome, Exists):
                again = partial(self._start_export, name, note, write, overwrite=True)
                page.choose(f"{path} exists", {"keep it": lambda: None, "replace it": again})
            else:
                page.ask("Export to", lambda other: self._start_export(other, note, write), name)
                page.tell(str(outcome), trouble=True)

        self.session.job("export", object(), stages, finished, holds_keys=True, may_go_behind=True)
