"""All that can be done with the selected group."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from textual.binding import Binding

from iec_tui.compare.outcomes import outcome_of
from iec_tui.compare.paging import InFileOrder, TypicalFirst
from iec_tui.compare.ranking import Ranking, rank
from iec_tui.compare.summaries import Summary, summarise
from iec_tui.compute.threads import serial_blas
from iec_tui.display import printable
from iec_tui.errors import IecError
from iec_tui.exploration import requested_views
from iec_tui.exploration.exploration import Exploration
from iec_tui.partitions.oddness import ODD, Oddness
from iec_tui.partitions.partitioning import INSIDE, Partition
from iec_tui.results.description import Description
from iec_tui.results.export import KINDS, Subject, export, export_ranking
from iec_tui.tui.palette import Command
from iec_tui.tui.ranked import Ranked
from iec_tui.tui.screens.page import FIND, back
from iec_tui.tui.screens.panel_page import COUNT, DIVIDE, ENLARGE, EXPORT, VARIABLES, PanelPage
from iec_tui.tui.screens.row_list import Listing, RowsScreen
from iec_tui.tui.widgets.group_lines import Entry
from iec_tui.view import View


class GroupActions(PanelPage):
    BINDINGS = [
        Binding("r", "name", "name", tooltip="Name this group, and then each one after it…"),
        Binding("plus,equals_sign", "more", "more", key_display="+", tooltip="More groups"),
        Binding("minus", "fewer", "fewer", key_display="-", tooltip="Fewer groups"),
        Binding("s", "split", "split", show=False, tooltip="Split this group in two"),
        Binding("j", "join", "join", show=False, tooltip="Join another group to this one…"),
        Binding("o", "overview", "overview", tooltip="Overview: all the groups against their telling variables"),
        Binding("w", "rows", "rows", tooltip="Show the rows"),
        Binding("d", "drill", "drill", show=False, tooltip="Drill into this group: explore just its rows"),
        Binding("a", "against", "against", show=False, tooltip="Compare it against one other group, or the rest…"),
        Binding("left", "focus_list('groups')", show=False, key_display="←", tooltip="Move among the groups"),
        Binding("right", "focus_list('ranking')", show=False, key_display="→", tooltip="Move among the variables"),
        FIND,
        EXPORT,
        replace(ENLARGE, show=False),
        COUNT,
        DIVIDE,
        VARIABLES,
        back("tab"),
    ]
    PALETTE = [
        Command("outcome", "Outcome: show each group's rate or median of a column…"),
        Command("high", "Just what is high in each group, or every difference again"),
        Command("chart", "Chart the selected variable: histograms and cumulative curves"),
        Command("copy_rule", "Copy this group's rule as SQL, and show it"),
        Command("highlight", "Highlight this group in all nine panels"),
        Command("pull_apart", "Breed nine views that pull this group apart from the others"),
        Command("look_inside", "Breed nine views that look inside this group"),
        Command("separate", "The plane that best separates this group, with its accuracy on held-out rows"),
        Command("principal", "The PCA plot of the groups"),
    ]

    ranked: Ranked | None = None
    selected: int | None = None  # A group's number, which outlasts naming, joining and splitting.
    against_number: int | None = None

    @property
    def entries(self) -> list[Entry]:
        return self.ranked.entries if self.ranked else []

    @property
    def entry(self) -> Entry:
        if not self.entries:
            raise IecError("There are no groups here", "Press p to divide the rows")
        return next((entry for entry in self.entries if entry.number == self.selected), self.entries[0])

    @property
    def partition(self) -> Partition:
        name = self.entry.name
        assert self.ranked
        return self.ranked.partition(name)

    @property
    def others(self) -> list[Entry]:
        """The groups that the selected one can be compared with or joined to."""
        names, own = self.partition.partitioning.names, self.entry
        return [entry for entry in self.entries if entry != own and entry.name in names]

    @property
    def against(self) -> str | None:
        if self.against_number is None:
            return None
        return next((entry.name for entry in self.others if entry.number == self.against_number), None)

    @property
    def ranking(self) -> Ranking | None:
        """The one on screen."""
        raise NotImplementedError

    # Changing the groups

    def action_name(self) -> None:
        own, names = self.entry, self.partition.partitioning.names
        entries = [entry for entry in self.entries if entry.name in names]
        self._ask_names(entries[entries.index(own) :])

    def _ask_names(self, entries: list[Entry]) -> None:
        """Enter alone keeps a name and goes on, and Escape stops."""
        if not entries:
            return
        entry, self.selected = entries[0], entries[0].number
        is_nested = self.partition.partitioning.is_fitted  # The name of a condition may hold the same sign.
        outer, inside, own = entry.name.rpartition(INSIDE) if is_nested else ("", "", entry.name)

        def answer(name: str) -> None:
            partition, name = self.partition, name and outer + inside + name
            self.change(lambda run: run.rename(partition, name), lambda _: self._ask_names(entries[1:]))

        self.ask(f"Name of group {entry.number}" + (f", inside {outer}" if outer else ""), answer, own)

    def action_more(self) -> None:
        self.change(Exploration.more_groups)

    def action_fewer(self) -> None:
        self.change(Exploration.fewer_groups)

    def action_split(self) -> None:
        partition = self.partition
        self.change(lambda run: run.split(partition))

    def action_join(self) -> None:
        own, partition = self.entry, self.partition

        def join(other: Entry) -> None:
            self.change(lambda run: run.join(Partition(partition.partitioning, other.name), own.name))

        self.choose(f"Join {own.name} with", self._for_others(join))

    def _for_others(self, answer: Callable[[Entry], object]) -> dict[str, Callable[[], object]]:
        if not self.others:
            raise IecError("There is no other group", "Press + for more, or p to divide the rows another way")
        return {f"{entry.number} {entry.name}": partial(answer, entry) for entry in self.others}

    # Comparing

    def action_against(self) -> None:
        def compare(other: Entry | None) -> None:
            self.against_number = other.number if other else None

        self.choose(f"{self.entry.name} against", self._for_others(compare) | {"the rest": lambda: compare(None)})

    def action_outcome(self) -> None:
        names = self.columns_where(lambda variable: variable.kind != "text" and not variable.embedding)

        def use(name: str) -> None:
            self.change(lambda run: run.set_outcome(name if name in names else None))

        self.pick("Outcome", [*names, "(none)"], use)

    def action_high(self) -> None:
        self.change(lambda run: run.set_high(not run.state.setup.high))

    def action_rows(self) -> None:
        partition, space, ranking = self.partition, self.snapshot.focused.view.space, self.ranking
        listings = [
            Listing(f"{partition.name}, most typical first", lambda rows: TypicalFirst.within(rows, partition, space)),
            Listing(f"{partition.name}, in file order", lambda _: InFileOrder(partition)),
        ]
        rule = partition.partitioning.rule
        if isinstance(rule, Oddness) and partition.groups == [0]:
            listings[0] = Listing(f"{ODD} rows, worst first", lambda _: rule.worst_first, rule.reasons)
        telling = [difference.name for difference in ranking.differences] if ranking else []
        self.open(RowsScreen(self.session, listings, telling))

    def action_copy_rule(self) -> None:
        name, outcome = self.entry.name, self.snapshot.state.setup.outcome
        assert self.ranked
        rankings = self.ranked.description.rankings
        names, without = [name] if name in rankings.names else [], [outcome] if outcome else []

        def deliver(summaries: dict[str, Summary]) -> None:
            if name in summaries:
                self.app.copy_to_clipboard(printable(summaries[name].sql))
            self.tell(f"Copied: {summaries[name].sql}" if name in summaries else "No short rule describes it")

        self.job("copy", object(), lambda: [summarise(rankings, names, without)], deliver, holds_keys=True)

    # Going on from a group

    def action_drill(self) -> None:
        partition = self.partition
        self.change(lambda run: run.drill(partition), self.back_to_grid)

    def action_highlight(self) -> None:
        partition = self.partition
        self.change(lambda run: run.use(partition.partitioning, partition.name), self.back_to_grid)

    def action_pull_apart(self) -> None:
        partition, against = self.partition, self.against
        self.change(lambda run: run.pull_apart(partition, against), self.back_to_grid)

    def action_look_inside(self) -> None:
        partition = self.partition
        self.change(lambda run: run.look_inside(partition), self.back_to_grid)

    def action_separate(self) -> None:
        partition, against = self.partition, self.against

        def fit(run: Exploration) -> tuple[View, str]:
            with serial_blas():
                parting = requested_views.parting_view(run.analysis, partition, against)
            return parting.projection, f"{partition.name} apart: {parting.verdict}"

        self._enlarge(fit)

    def action_principal(self) -> None:
        self._enlarge(lambda run: (requested_views.principal_view(run.analysis), "PCA"))

    def _enlarge(self, find: Callable[[Exploration], tuple[View, str]]) -> None:
        def steer(run: Exploration) -> None:
            shown = run.snapshot.focused.partitioning
            run.steer(*find(run))
            if run.snapshot.focused.partitioning is not shown:  # These groups are the point, whatever its own are.
                run.use(shown)

        self.change(steer, lambda _: self.go_to("enlarged"))

    # Exporting

    def action_export(self) -> None:
        snapshot, partition, against = self.snapshot, self.partition, self.against
        names, setup = self.exported_names(), snapshot.state.setup
        shows_outcome = bool(self.ranked and self.ranked.description.outcome)

        def ranking(path: Path, overwrite: bool) -> str:
            pair = (partition.name, against) if against and len(names) == 1 else None
            rankings = rank(snapshot.table, partition.partitioning, pair)
            outcome = outcome_of(rankings, setup.outcome) if setup.outcome and shows_outcome else None
            return export_ranking(Description(rankings, names, outcome, setup.high), path, overwrite)

        def offer(ending: str, note: str, only: str | None = None) -> Callable[[], None]:
            return lambda: self.export_to(ending, note, lambda *to: export(Subject.of_panel(snapshot, only=only), *to))

        options = {
            "a report": offer("-report.html", KINDS),
            "every row, with its group": offer("-groups.csv", KINDS),
            "a figure": offer("-groups.png", KINDS),
            "the model, to apply to other files": offer("-model.json", KINDS),
            f"the rows of {partition.name}": offer("-part.csv", ".csv or .parquet", partition.name),
            "the ranking on screen": lambda: self.export_to("-ranking.csv", ".csv or .md", ranking),
        }
        self.choose("Export", options)

    def exported_names(self) -> list[str]:
        return [self.entry.name]
