"""What the screens about the focused panel share: dividing its rows, and exporting it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from textual.binding import Binding

from iec_tui.compute.watch import current_watch
from iec_tui.data.table import Table
from iec_tui.display import listed
from iec_tui.errors import IecError
from iec_tui.exploration import requested_views
from iec_tui.exploration.command_lines import stem_for
from iec_tui.exploration.exploration import Exploration
from iec_tui.files import user_path
from iec_tui.partitions import making
from iec_tui.partitions.conditions import ROW, split_conditions
from iec_tui.partitions.odd_rows import by_oddness
from iec_tui.partitions.oddness import Oddness
from iec_tui.partitions.partitioning import Partitioning
from iec_tui.partitions.periods import by_periods, time_columns
from iec_tui.projection import Projection
from iec_tui.results.export import KINDS, Exists, Subject, export
from iec_tui.results.telling_plots import telling_plot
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
        def answer(text: str) -> None:
            count = whole_number(text)
            self.change(lambda run: run.cut(count), lambda _: self._tell_shortfall(count))

        self.ask("Number of groups", answer, str(self._n_groups))

    @property
    def _n_groups(self) -> int:
        groups = self.snapshot.focused.colouring
        return len(groups.names) if groups else 1

    def _tell_shortfall(self, asked: int) -> None:
        if self._n_groups < asked:
            self.tell(f"The rows have too few different values for {asked} groups, so there are {self._n_groups}")

    def _ordered_columns(self) -> list[str]:
        return self.columns_where(lambda variable: variable.form != "string")

    def pick_plane(self, show: Callable[[Exploration, Projection], object]) -> None:
        """Ask for two axes, either of which may be a time or the row's number."""
        names = dict.fromkeys([ROW, *self._ordered_columns()])

        def second(x: str) -> None:
            def make(y: str) -> None:
                self.change(lambda run: show(run, requested_views.plane_of_columns(run.table, x, y)))

            self.pick("Up (y)", [name for name in names if name != x], make)

        self.pick("Across (x)", names, second)

    # Dividing the rows

    def action_divide(self) -> None:
        snapshot = self.snapshot
        table, setup = snapshot.table, snapshot.state.setup
        options: dict[str, Callable[[], object]] = {"the groups of this panel": self._use_own_groups}
        if snapshot.label:
            options[f"label: {snapshot.label.title}"] = partial(self._use, lambda _: snapshot.label)
        elif setup.chosen:
            options["each panel's own groups"] = partial(self._use, lambda _: None)
        for number, kept in reversed(list(enumerate(setup.kept, 1))):
            options[f"earlier {number}: {kept.title} ({listed(kept.names)})"] = partial(self._reuse, kept)
        options |= {
            "condition…": self._ask_conditions,
            "ranges of rows, time or a variable…": self._ask_ranges,
            "quantiles of a variable…": self._ask_quantiles,
            "periods between changes": self._ask_periods,
            "odd rows": self._use_odd_rows,
        }
        for name in table.categories:
            if name != table.choices.label:
                options[f"column {name}"] = partial(self._use, partial(making.by_column, name=name))
        self.choose("Divide the rows by", options)

    def _use(self, make: Callable[[Table], Partitioning | None]) -> None:
        self.change(lambda run: _divide(run, make(run.table)))

    def _reuse(self, partitioning: Partitioning) -> None:
        self._use(lambda _: partitioning)

    def _use_own_groups(self) -> None:
        panel = self.snapshot.focused
        self._reuse(self._titled(panel.partitioning if panel.clusters else panel.groups))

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

    def _ask_ranges(self) -> None:
        self.pick("Ranges of", dict.fromkeys([ROW, *self._ordered_columns()]), self._ask_cuts)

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

    def _ask_quantiles(self) -> None:
        def ask_count(name: str) -> None:
            self.ask("How many", partial(use, name), "4")

        def use(name: str, count: str) -> None:
            self._use(lambda table: making.by_quantiles(table, name, whole_number(count)))

        self._needs_every_row("Quantiles")
        self.pick("Quantiles of", self._ordered_columns(), ask_count)

    def _ask_periods(self) -> None:
        def use(name: str) -> None:
            self._find(lambda table: by_periods(table, name), "The table did not change, beyond drift")

        self._needs_every_row("Periods")
        names = time_columns(self.snapshot.table)
        if len(names) > 1:
            self.pick("Periods of", names, use)
        else:
            use(*names)

    def _use_odd_rows(self) -> None:
        self._needs_every_row("Odd rows")
        self._find(by_oddness, "No row is odd")

    def _find(self, search: Callable[[Table], Partitioning], if_nothing: str) -> None:
        """Explain what is found, on the plot that shows it best. If nothing is, the groups stay as they are."""

        def change(run: Exploration) -> bool:
            found = search(run.table)
            if len(found.names) < 2 or (isinstance(found.rule, Oddness) and not found.rule.found):
                return False
            _divide(run, found)
            if plot := telling_plot(run.table, found):
                run.steer(plot.view, found.title)
            return True

        def show(is_found: bool) -> None:
            if is_found:
                self.go_to("groups")
            else:
                self.tell(if_nothing)

        self.change(change, show)

    def go_to(self, screen: str) -> None:
        self.app.call_next(self.app.run_action, f"open('{screen}')")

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


def _divide(run: Exploration, partitioning: Partitioning | None) -> None:
    if run.state.mode == "clusters":
        run.set_mode("projections")
        current_watch().note("Left clusters mode, where each panel has groups of its own; m returns")
    run.use(partitioning)
