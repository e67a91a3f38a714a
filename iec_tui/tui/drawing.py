"""Drawing the panels: from which rows, and in which colours."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from iec_tui.data.table import Table
from iec_tui.exploration.snapshot import Panel
from iec_tui.plot.inks import Inks
from iec_tui.plot.picture import Line
from iec_tui.plot.scatter import Colouring, Scatter, render
from iec_tui.view import View

MOST_MAPPED = 1_000_000  # Rows. Placing one on a map takes a microsecond, and the sample gives the same small picture.


@dataclass(frozen=True)
class Order:
    """All that one panel's picture depends on."""

    table: Table
    scatter: Scatter
    size: tuple[int, int]
    inks: Inks


@dataclass(frozen=True)
class PanelPicture:
    lines: list[Line]
    rows: int
    off_view: int


def draw_panels(
    orders: tuple[Order, ...], known: dict[Order, PanelPicture], only_first: bool
) -> Iterator[dict[Order, PanelPicture]]:
    """All the pictures from the sample, and then from every row. Those that are `known` are not drawn again."""
    for stage in (0,) if only_first else (0, -1):
        by_table: dict[Table, list[Order]] = {}
        for order in dict.fromkeys(orders):
            table = stages_for(order.table, order.scatter.view)[stage]
            if order not in known or known[order].rows < table.rows_counted:
                by_table.setdefault(table, []).append(order)
        for table, some in by_table.items():
            drawn = render(table, [order.scatter for order in some], *some[0].size, some[0].inks)
            known = known | {o: PanelPicture(d.picture.lines(), d.rows, d.off_view) for o, d in zip(some, drawn)}
        yield known


def stages_for(table: Table, view: View) -> tuple[Table, ...]:
    """The tables to draw a small picture from, in turn."""
    if view.kind == "map" and table.n_rows > MOST_MAPPED:
        return (table.stages[0] if len(table.stages) > 1 else replace(table, is_sample=True),)
    return table.stages


def scatter_of(panel: Panel, highlight: str | None, inks: Inks) -> Scatter:
    colouring = Colouring(panel.colouring, highlight) if panel.colouring else None
    return Scatter(panel.view, colouring, numbered=not inks.depth)
