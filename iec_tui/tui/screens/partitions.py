"""What the screens about partitions share: the partition under discussion, and all that can be done with it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from iec_tui.compare.ranking import Ranking, Rankings, rank
from iec_tui.compare.summaries import Summary, summarise
from iec_tui.compute.threads import serial_blas
from iec_tui.display import printable
from iec_tui.errors import IecError
from iec_tui.exploration import pointing
from iec_tui.exploration.exploration import Exploration
from iec_tui.exploration.snapshot import Panel
from iec_tui.partitions.partitioning import Partition, Partitioning
from iec_tui.plot.picture import Line
from iec_tui.plot.scatter import Colouring, Scatter
from iec_tui.projection import Projection
from iec_tui.results.description import Description
from iec_tui.results.export import KINDS, Subject, export, export_ranking
from iec_tui.tui import dialogs
from iec_tui.tui.keys import key
from iec_tui.tui.lines import line_of
from iec_tui.tui.screen import Mouse, Page
from iec_tui.tui.screens.ask import ask, choose, choose_name
from iec_tui.tui.screens.rows import PartitionRows
from iec_tui.tui.screens.zoom import Zoom

if TYPE_CHECKING:
    from iec_tui.tui.desk import Desk


@dataclass
class Topic:
    """What the ranking and the overview are both about."""

    panel: Panel
    partitioning: Partitioning | None = None  # None for whatever describes the panel.
    name: str | None = None
    against: str | None = None
    rankings: Rankings | None = None  # Of every partition against the rest.
    summaries: dict[str, Summary | None] = field(default_factory=dict)


class PartitionScreen(Page):
    def __init__(self, desk: "Desk", topic: Topic) -> None:
        super().__init__(desk)
        self.topic = topic

    @property
    def rankings(self) -> Rankings:
        assert self.topic.rankings
        return self.topic.rankings

    @property
    def partitioning(self) -> Partitioning:
        return self.rankings.comparison.partitioning

    @property
    def names(self) -> list[str]:
        return self.rankings.names or list(self.partitioning.names)

    @property
    def name(self) -> str:
        return self.topic.name if self.topic.name in self.names else self.names[0]

    @property
    def partition(self) -> Partition:
        return Partition(self.partitioning, self.name)

    @property
    def against(self) -> str | None:
        return self.topic.against if self.topic.against in self.names and self.topic.against != self.name else None

    @property
    def ranking(self) -> Ranking | None:
        return self.rankings[self.name]

    def update(self) -> None:
        snapshot, table, topic = self.snapshot, self.snapshot.table, self.topic
        if topic.panel.whole.is_preview and not table.is_preview:
            colouring = topic.panel.colouring and snapshot.caught_up(topic.panel.colouring)
            topic.panel = replace(topic.panel, colouring=colouring, table=table, whole=snapshot.whole)
            topic.partitioning = topic.partitioning and snapshot.caught_up(topic.partitioning)
        panel, given = topic.panel, topic.partitioning

        def stages() -> Iterator[Rankings]:
            partitioning = given or panel.partitioning
            return (rank(stage, partitioning) for stage in table.stages)

        def deliver(rankings: Rankings) -> None:
            topic.rankings, topic.summaries = rankings, {}

        self.desk.workers.look("rankings", (table, given), stages, deliver)

    def want_rules(self, names: list[str]) -> None:
        rankings, summaries = self.rankings, self.topic.summaries
        if len(self.names) > 1 and (missing := [name for name in names if name not in summaries]):
            work = lambda: [dict.fromkeys(missing) | summarise(rankings, missing)]  # noqa: E731
            self.desk.workers.look("rules", (rankings, *missing), work, summaries.update)

    def is_ready_for(self, event: str | Mouse) -> bool:
        return (
            event in ("tab", "q", "ctrl+c")
            or self.topic.rankings is not None
            or not self.desk.workers.is_running("rankings")
        )

    def press(self, name: str) -> None:
        if self.topic.rankings or name in ("tab", "escape", "backspace", "q", "ctrl+c", "p", "u", "?"):
            super().press(name)

    def status(self) -> str:
        if not self.topic.rankings:
            return "Ranking…"
        return f"{self.partitioning.title} · {self.rows_behind(self.rankings.table.rows_counted)}"

    def legend(self, width: int) -> Line:
        unassigned = self.topic.rankings and self.rankings.unassigned
        return line_of(f"{unassigned:,} unassigned"[:width]) if unassigned else []

    def step(self, by: int) -> None:
        self.topic.name = self.names[(self.names.index(self.name) + by) % len(self.names)]

    def undone(self) -> None:
        self._show(None)
        super().undone()

    @key("p", hint="divide")
    def divide(self) -> None:
        """Describe something else: clumps, clusters, the label, any category, ranges, quantiles or a condition"""
        dialogs.divide_rows(self.desk, self.topic.panel, self._show)

    @key("tab", "escape", "backspace", shown="Tab", hint="back")
    def leave(self) -> None:
        """Back to the panels, or to the view that you steered"""
        self._close(
            keep=1 + max(p for p, screen in enumerate(self.desk.screens) if not isinstance(screen, PartitionScreen))
        )

    @key("r", hint="rename")
    def rename(self) -> None:
        """Rename the partition"""
        ask(self.desk, "New name", self._rename, self.name, "The name of another partition merges the two.")

    @key("h", hint="highlight")
    def highlight(self) -> None:
        """Follow it through all nine panels, against the rest in grey"""
        partition = self.partition
        self._then_leave(lambda run: run.use(partition.partitioning, partition.name))

    @key("d", hint="drill")
    def drill(self) -> None:
        """Drill into it: explore just its rows, until Backspace"""
        partition = self.partition
        self._then_leave(lambda run: run.drill(partition))

    @key("w", hint="rows")
    def rows(self) -> None:
        """Show its rows"""
        ranking = self.ranking
        first = [difference.variable.name for difference in ranking.differences] if ranking else []
        self.desk.open(PartitionRows(self.desk, self.partition, first))

    @key("e", hint="export")
    def export(self) -> None:
        """Export the ranking on screen, this partition's rows, or anything else about these partitions"""
        desk, snapshot, partitioning, name, against = (
            self.desk,
            self.snapshot,
            self.partitioning,
            self.name,
            self.against,
        )
        scatter = Scatter(snapshot.focused.projection, Colouring(partitioning))
        names = self.exported_names()

        def ranking(path: Path, overwrite: bool) -> str:
            pair = (name, against) if against and len(names) == 1 else None
            return export_ranking(Description(rank(snapshot.table, partitioning, pair), names), path, overwrite)

        def rows(ending: str, note: str, only: str | None) -> Callable[[], None]:
            subject = Subject(snapshot, scatter, partitioning, only)
            return lambda: dialogs.export_to(desk, ending, note, lambda *target: export(subject, *target))

        options = {
            "the ranking on screen": lambda: dialogs.export_to(desk, "-ranking.csv", ".csv or .md", ranking),
            f"the rows of {name}": rows("-part.csv", ".csv or .parquet", name),
            "a report, a model, a figure or all the rows": rows("-report.html", KINDS, None),
        }
        choose(desk, "Export", options)

    def exported_names(self) -> list[str]:
        return [self.name]

    @key("j")
    def merge(self) -> None:
        """Join it to another partition"""
        choose_name(self.desk, f"Join {self.name} to", self.others(), self._rename)

    @key("b")
    def breed(self) -> None:
        """Breed from it: nine views that pull it apart from the others, or that look inside it"""
        partition, against = self.partition, self.against
        options = {
            f"pull it apart from {against or 'the rest'}": lambda: self._then_leave(
                lambda run: run.pull_apart(partition, against)
            ),
            "look inside it": lambda: self._then_leave(lambda run: run.look_inside(partition)),
        }
        choose(self.desk, f"Breed from {self.name}", options)

    @key("s")
    def separate(self) -> None:
        """The view that best separates the two sides, with its accuracy on held-out rows"""
        partition, against = self.partition, self.against

        def fit(run: Exploration) -> pointing.Parting:
            with serial_blas():
                return pointing.parting_view(run.bench, partition, against)

        self.change(
            fit, lambda parting: self._enlarge(parting.projection, f"{partition.name} apart: {parting.verdict}")
        )

    @key("z")
    def principal_view(self) -> None:
        """The PCA plot of the partitions"""
        self.change(lambda run: pointing.principal_view(run.bench), lambda projection: self._enlarge(projection, "PCA"))

    @key("c")
    def copy_rule(self) -> None:
        """Copy its rule as SQL, and show it"""
        rankings, name = self.rankings, self.name

        def deliver(summaries: dict[str, Summary]) -> None:
            if name in summaries:
                self.desk.host.copy_to_clipboard(printable(summaries[name].sql))
            self.desk.tell(f"Copied: {summaries[name].sql}" if name in summaries else "No short rule describes it")

        self.desk.workers.look("copy", object(), lambda: [summarise(rankings, [name])], deliver)

    def others(self) -> list[str]:
        if len(self.names) < 2:
            raise IecError("There is no other partition", "Press p to divide the rows another way")
        return [name for name in self.names if name != self.name]

    def _enlarge(self, projection: Projection, title: str) -> None:
        self.desk.open(Zoom(self.desk, Scatter(projection, Colouring(self.partitioning)), title))

    def _rename(self, name: str) -> None:
        partition = self.partition
        self.change(lambda run: run.rename(partition, name), lambda renamed: self._show(renamed, name))

    def _show(self, partitioning: Partitioning | None, name: str | None = None) -> None:
        self.desk.workers.cancel("rankings")
        self.topic.panel = self.snapshot.focused
        self.topic.partitioning, self.topic.name, self.topic.rankings = partitioning, name or self.topic.name, None

    def _then_leave(self, make: Callable[[Exploration], object]) -> None:
        self.change(make, lambda _: self._close(keep=1))

    def _close(self, keep: int) -> None:
        for slot in ("rankings", "pair", "rules"):
            self.desk.workers.cancel(slot)
        self.desk.close(keep)
