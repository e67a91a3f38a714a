"""The partition table: one partition's variables, best first."""

from typing import TYPE_CHECKING

from iec_tui.compare.differences import Difference
from iec_tui.compare.ranking import Ranking, Rankings, rank
from iec_tui.display import shorten
from iec_tui.exploration.snapshot import Panel
from iec_tui.plot.inks import BOLD, DIM, PLAIN, REVERSED
from iec_tui.plot.picture import Line
from iec_tui.plot.scatter import Colouring
from iec_tui.plot.tables import details, heading, ranking_table, remarks
from iec_tui.results.description import unranked_lines
from iec_tui.tui.keys import ENTER, SCROLLS, key
from iec_tui.tui.lines import boxed, clamped, line_of, rendered, window_on, wrapped
from iec_tui.tui.screen import Mouse
from iec_tui.tui.screens.ask import choose_name
from iec_tui.tui.screens.chart import Chart
from iec_tui.tui.screens.overview import Overview
from iec_tui.tui.screens.partitions import PartitionScreen, Topic

if TYPE_CHECKING:
    from iec_tui.tui.desk import Desk

_ABOVE, _BELOW = 3, 4  # Lines around the variables.


class RankingScreen(PartitionScreen):
    title = "the partition table"
    about = (
        "D runs from 0, where a variable is distributed alike on both sides, to 1, where they do not overlap. The "
        "strip spans its range: bars are this partition, and grey is the other side. Dim rows differ no more than "
        "chance would make them. Groups found in the data always differ, so they get no p-value."
    )

    def __init__(self, desk: "Desk", panel: Panel) -> None:
        super().__init__(desk, Topic(panel, name=desk.snapshot.state.setup.highlight))
        self.selected = 0
        self._pair: Rankings | None = None
        for slot in ("grid", "view", "rankings", "pair"):
            desk.workers.cancel(slot)

    @property
    def ranking(self) -> Ranking | None:
        if self.against is None:
            return self.rankings[self.name]
        pair = self._pair
        is_current = pair and (pair.comparison.partitioning, pair.comparison.pair) == (
            self.partitioning,
            (self.name, self.against),
        )
        return pair[self.name] if pair and is_current else None

    def update(self) -> None:
        super().update()
        if not self.topic.rankings:
            return
        if self.against is None:
            self.want_rules([self.name])
            return
        table, partitioning, pair = self.snapshot.table, self.partitioning, (self.name, self.against)
        stages = lambda: (rank(stage, partitioning, pair) for stage in table.stages)  # noqa: E731
        self.desk.workers.look("pair", (table, partitioning, pair), stages, lambda found: setattr(self, "_pair", found))

    def is_ready_for(self, event: str | Mouse) -> bool:
        waits = self.topic.rankings and self.ranking is None and self.desk.workers.is_running("pair")
        return super().is_ready_for(event) and not waits

    def status(self) -> str:
        if self.topic.rankings and self.against and self.ranking and self._pair:
            return f"{self.partitioning.title} · {self.rows_behind(self._pair.table.rows_counted)}"
        return super().status()

    def body(self) -> list[Line]:
        if not self.topic.rankings or (ranking := self.ranking) is None:
            return []
        if len(self.rankings.names) < 2:
            advice = "The rows here form one group, so there is nothing to compare. Breed until a panel shows several, "
            advice += "or press p to divide them another way."
            if not self.partitioning.is_fitted:
                held = f"Only '{self.name}' has" if self.rankings.names else "No partition has"
                advice = f"{held} any rows, so there is nothing to compare. Press p to divide them another way."
            return [[], *wrapped(advice, self.width)]
        room, selected = max(self.height - _ABOVE - _BELOW, 1), self._selected(ranking)
        page = ranking.differences[
            window_on(clamped(self.selected, len(ranking.differences)), len(ranking.differences), room)
        ]
        table = rendered(ranking_table(ranking, page, self.width, self.desk.inks, selected), self.width)
        table += [line_of((line, DIM)) for line in unranked_lines(ranking)]
        lines = [self._tabs(), line_of((heading(ranking), BOLD)), *boxed(table, self.width, room + 1)]
        if selected:
            place = f"{ranking.differences.index(selected) + 1} of {len(ranking.differences):,}"
            lines += boxed(
                wrapped(
                    f"{place}. {selected.variable.name}: {remarks(selected)}; {details(selected)}", self.width, most=2
                ),
                self.width,
                2,
            )
        if self.against is None and (summary := self.topic.summaries.get(self.name)):
            lines += wrapped(f"Rule: {summary}", self.width, most=2)
        return lines

    def remark(self) -> str:
        if self.topic.rankings and self.partitioning.is_fitted:
            return "These groups were found in the same variables: D describes them, but is no test"
        return ""

    @key("left", "right", shown="←→", hint="next")
    def turn(self, name: str) -> None:
        """The previous or next partition"""
        self.step(1 if name == "right" else -1)
        self.selected = 0

    @key("o", hint="overview")
    def overview(self) -> None:
        """An overview of all the partitions"""
        self.desk.open(Overview(self.desk, self.topic))

    @key("a", hint="against")
    def compare(self) -> None:
        """Compare it against one other partition, or the rest"""
        others = self.others()

        def compare(name: str) -> None:
            self.topic.against = name if name in others else None

        choose_name(self.desk, f"{self.name} against", [*others, "the rest"], compare)

    @key(*ENTER, shown="Enter", hint="chart")
    def chart(self) -> None:
        """Histograms and cumulative curves of the selected variable"""
        if (ranking := self.ranking) and (selected := self._selected(ranking)):
            rankings = self._pair if self.against and self._pair else self.rankings
            self.desk.open(Chart(self.desk, rankings, ranking, selected))

    @key(*SCROLLS, shown="↑↓")
    def move(self, name: str) -> None:
        """Select a variable"""
        self.selected = clamped(self.selected + SCROLLS[name], len(self.ranking.differences) if self.ranking else 0)

    @key("/")
    def find(self) -> None:
        """Find a variable by name"""
        names = [difference.variable.name for difference in self.ranking.differences] if self.ranking else []
        choose_name(self.desk, "Find", names, lambda name: setattr(self, "selected", names.index(name)))

    def _selected(self, ranking: Ranking) -> Difference | None:
        return ranking.differences[clamped(self.selected, len(ranking.differences))] if ranking.differences else None

    def _tabs(self) -> Line:
        names, colouring = self.names, Colouring(self.partitioning)
        short = shorten(names, max(self.width // len(names) - 4, 14))
        each = 4 + max(map(len, short.values()))
        page = names[window_on(names.index(self.name), len(names), max(self.width // each, 1))]
        line = Line()
        for name in page:
            dot = colouring.style(self.partitioning.index(name), self.desk.inks)
            line += line_of(("● ", dot), (short[name], REVERSED if name == self.name else PLAIN), "  ")
        return line + line_of((f"+{len(names) - len(page)}" * (page != names), DIM))
