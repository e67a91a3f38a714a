"""All the partitions at a glance."""

from iec_tui.display import counted
from iec_tui.plot.inks import BOLD, DIM, REVERSED
from iec_tui.plot.picture import Line
from iec_tui.plot.scatter import Colouring
from iec_tui.plot.tables import top_variables
from iec_tui.tui.keys import ENTER, SCROLLS, key
from iec_tui.tui.lines import boxed, clamped, line_of, window_on, wrapped
from iec_tui.tui.screens.partitions import PartitionScreen


class Overview(PartitionScreen):
    title = "the overview"
    about = (
        "Each partition's size, the variables that set it apart most, and a short rule for it. Precision is the share "
        "of the rule's rows that are in the partition, and recall the share of the partition that the rule finds."
    )

    def update(self) -> None:
        super().update()
        if self.topic.rankings:
            self.want_rules(self._page())

    def body(self) -> list[Line]:
        lines: list[Line] = []
        for name in self._page() if self.topic.rankings else ():
            ranking, summary, inner = self.rankings[name], self.topic.summaries.get(name), self.width - 2
            dot = Colouring(self.partitioning).style(self.partitioning.index(name), self.desk.inks)
            size = f"  {counted(ranking.sizes[0], 'row')}, {ranking.sizes[0] / self.rankings.table.rows_counted:.1%}"
            most = 2 if self._lines_each() > 4 else 1
            words = wrapped(top_variables(ranking), inner, most=2) + (
                wrapped(str(summary), inner, DIM, most) if summary else []
            )
            entry = [line_of(("● ", dot), (name, REVERSED if name == self.name else BOLD), size)]
            lines += boxed(entry + [[*line_of("  "), *line] for line in words], self.width, self._lines_each())
        return lines

    def remark(self) -> str:
        return (
            f"{self.names.index(self.name) + 1} of {counted(len(self.names), 'partition')}"
            if self.topic.rankings
            else ""
        )

    def exported_names(self) -> list[str]:
        return self.names

    @key(*SCROLLS, shown="↑↓", hint="partition")
    def move(self, name: str) -> None:
        """Select a partition"""
        self.topic.name = self.names[clamped(self.names.index(self.name) + SCROLLS[name], len(self.names))]

    @key(*ENTER, "o", "escape", "backspace", shown="Enter", hint="ranking")
    def back(self) -> None:
        """Its full ranking"""
        self.desk.close()

    def _lines_each(self) -> int:
        return 5 if 5 * len(self.names) <= self.height else 4

    def _page(self) -> list[str]:
        return self.names[window_on(self.names.index(self.name), len(self.names), self.height // self._lines_each())]
