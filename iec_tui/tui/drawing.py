"""Which rows a view is drawn from, and how a panel is coloured."""

from dataclasses import replace

from iec_tui.data.table import Table
from iec_tui.exploration.snapshot import Panel
from iec_tui.plot.inks import Inks
from iec_tui.plot.scatter import Colouring, Scatter
from iec_tui.view import View

MOST_MAPPED = 1_000_000  # Rows. Placing one on a map takes a microsecond, and the sample gives the same small picture.


def stages_for(table: Table, view: View) -> tuple[Table, ...]:
    """The tables to draw a small picture from, in turn."""
    if view.kind == "map" and table.n_rows > MOST_MAPPED:
        return (table.stages[0] if len(table.stages) > 1 else replace(table, is_sample=True),)
    return table.stages


def scatter_of(panel: Panel, highlight: str | None, inks: Inks) -> Scatter:
    colouring = Colouring(panel.colouring, highlight) if panel.colouring else None
    return Scatter(panel.view, colouring, numbered=not inks.depth)
