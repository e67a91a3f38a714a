"""One variable on the two sides of a comparison."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from iec_tui.compare.differences import Difference
from iec_tui.compare.distributions import distributions_of
from iec_tui.compare.ranking import Ranking, Rankings
from iec_tui.display import shorten
from iec_tui.plot import charts
from iec_tui.plot.inks import BOLD, Inks
from iec_tui.plot.picture import Line
from iec_tui.plot.tables import details, remarks
from iec_tui.tui.keys import BACK, ENTER, SCROLLS, key
from iec_tui.tui.lines import beside, boxed, clamped, line_of
from iec_tui.tui.screen import Page

if TYPE_CHECKING:
    from iec_tui.tui.desk import Desk


class Chart(Page):
    title = "the charts of a variable"
    about = "Each side is drawn as shares of its own rows. D is the largest vertical gap between the cumulative curves."

    def __init__(self, desk: "Desk", rankings: Rankings, ranking: Ranking, difference: Difference) -> None:
        super().__init__(desk)
        self.rankings, self.ranking, self.difference = rankings, ranking, difference
        self.lines: list[Line] = []

    def update(self) -> None:
        difference, inks, width, height = self.difference, self.desk.inks, self.width, self.height

        def stages() -> Iterator[list[Line]]:
            if difference.variable.kind == "category":
                yield _level_bars(difference, width, height, inks)
                return
            for table in self.rankings.table.stages:
                found = distributions_of(replace(self.rankings, table=table), self.ranking.partition, difference)
                size = (width // 2, height - 1) if width > 2.5 * height else (width, height // 2 - 1)
                blocks = [
                    boxed(
                        [line_of((title, BOLD)), *map(line_of, chart(found, difference, size[0] - 1, size[1], inks))],
                        size[0],
                        size[1] + 1,
                    )
                    for title, chart in (
                        ("Histograms", charts.histograms),
                        ("Cumulative curves", charts.cumulative_curves),
                    )
                ]
                yield beside(*blocks) if size[0] < width else blocks[0] + blocks[1]

        self.desk.workers.look(
            "chart", (self, difference, width, height, inks), stages, lambda lines: setattr(self, "lines", lines)
        )

    def status(self) -> str:
        name = shorten([self.difference.variable.name], self.width // 4)[self.difference.variable.name]
        return f"{name} · D {self.difference.distance:.2f} · {self.rows_behind(self.rankings.table.rows_counted)}"

    def legend(self, width: int) -> Line:
        inks, sides = self.desk.inks, [self.ranking.partition, self.ranking.against or "the rest"]
        short, marks = shorten(sides, max(width // 2 - 3, 4)), "●●" if inks.depth and inks.glyphs == "braille" else "#."
        return [
            part
            for side, name in enumerate(sides)
            for part in line_of((marks[side], inks.partition(side)), f" {short[name]} ")
        ]

    def body(self) -> list[Line]:
        return self.lines

    def remark(self) -> str:
        return f"{remarks(self.difference)}; {details(self.difference)}"

    @key(*SCROLLS, shown="↑↓", hint="variable")
    def move(self, name: str) -> None:
        """The previous or next variable in the ranking"""
        differences = self.ranking.differences
        self.difference = differences[clamped(differences.index(self.difference) + SCROLLS[name], len(differences))]

    @key(*ENTER, *BACK, "tab", shown="Enter", hint="back")
    def back(self) -> None:
        """Back to the ranking"""
        self.desk.workers.cancel("chart")
        self.desk.close()


def _level_bars(difference: Difference, width: int, height: int, inks: Inks) -> list[Line]:
    """Each side's share of the levels in which they differ most."""
    variable, lines = difference.variable, []
    shares = np.array([counts / counts.sum() for counts in difference.counts])
    levels = np.argsort(-abs(shares[0] - shares[1]), kind="stable")[: height // 2]
    names = [variable.show((variable.levels or ())[level]) for level in levels]
    short, margin = shorten(names, width // 4), width // 4 + 1
    for level, name in zip(levels, names):
        for side, mark in enumerate("█▒"):
            bar = mark * round(shares[side, level] / shares[:, levels].max() * (width - margin - 8))
            label = boxed([line_of(short[name] * (side == 0))], margin, 1)[0]
            lines.append(label + line_of((bar, inks.partition(side)), f" {shares[side, level]:.1%}"))
    return lines
