"""One variable on the two sides of a comparison."""

from collections.abc import Iterator
from dataclasses import replace

from rich.style import Style
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding

from iec_tui.compare.differences import Difference
from iec_tui.compare.ranking import Ranking, Rankings
from iec_tui.display import shorten
from iec_tui.plot.charts import chart_of, marks_of
from iec_tui.plot.picture import Line
from iec_tui.plot.tables import details
from iec_tui.tui.screens.page import ENTER, Page, back
from iec_tui.tui.session import Session
from iec_tui.tui.widgets.plot import Plot


class ChartScreen(Page):
    ABOUT = "Each side is drawn as shares of its own rows. D is the largest vertical gap between the cumulative curves."
    BINDINGS = [
        Binding("up", "step(-1)", "previous", tooltip="The variable before, in the ranking"),
        Binding("down", "step(1)", "next", tooltip="The variable after, in the ranking"),
        back(f"{ENTER},tab"),
    ]

    def __init__(self, session: Session, rankings: Rankings, ranking: Ranking, place: int, colour: Style) -> None:
        super().__init__(session)
        self._rankings, self._ranking, self._place, self._colour = rankings, ranking, place, colour
        self._plot = Plot()

    @property
    def _difference(self) -> Difference:
        return self._ranking.differences[self._place]

    def compose_body(self) -> ComposeResult:
        yield self._plot

    def update_body(self) -> None:
        rankings, difference, size, inks = self._rankings, self._difference, self._plot.size, self.inks

        def stages() -> Iterator[list[Line]]:
            for table in rankings.table.stages:
                counted = replace(rankings, table=table)
                yield chart_of(counted, self._ranking.partition, difference, size, inks, self._colour)

        self.job("chart", (difference, size, inks), stages, self._plot.show)

    def status(self) -> str:
        name = shorten([self._difference.name], self.size.width // 4)[self._difference.name]
        return f"{name} · D {self._difference.distance:.2f} · {self.rows_behind(self._rankings.table.rows_counted)}"

    def aside(self, width: int) -> Text:
        sides = [self._ranking.partition, self._ranking.against or "the rest"]
        short, styles = shorten(sides, max(width // 2 - 3, 4)), (self._colour, self.inks.grey)
        return Text(" ").join(
            Text.assemble((mark, style), f" {short[side]}")
            for mark, style, side in zip(marks_of(self.inks), styles, sides)
        )

    def note(self) -> str:
        return f"{self._difference.words}; {details(self._difference)}"

    def action_step(self, by: int) -> None:
        self._place = max(min(self._place + by, len(self._ranking.differences) - 1), 0)
        self.update()
