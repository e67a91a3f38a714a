"""A scatter plot of every row as coloured pixels, for figures and reports."""

from dataclasses import dataclass

import numpy as np

from iec_tui.arrays import Floats, Ints
from iec_tui.data.table import Table
from iec_tui.plot.counting import CountDots, in_view
from iec_tui.plot.inks import N_SHADES, Inks, hex_of
from iec_tui.plot.picture import dominant, intensity
from iec_tui.plot.scatter import Scatter
from iec_tui.projection import Window


@dataclass(frozen=True, eq=False)
class Raster:
    window: Window
    colours: list[str]
    inks: Ints  # (height, width), top row first: places in `colours`.
    strength: Floats  # From 0, for no row, to 1.
    off_view: int
    layers: Ints  # The counts of each colour, if the rows are coloured by partition.


def raster_of(table: Table, scatter: Scatter, width: int, height: int) -> Raster:
    inks = Inks()
    view = scatter.view(table, inks)
    [layers] = in_view(table.reduce(CountDots([view], width, height), "Drawing"))
    strength = intensity(layers.sum(axis=0))
    if scatter.colouring:
        styles, places = scatter.colouring.layers(inks)[1], dominant(layers)
    else:
        styles = [inks.shade(level) for level in range(N_SHADES)]
        places = np.minimum(strength * N_SHADES, N_SHADES - 1).astype(int) * (table.n_rows > width * height / 10)
    return Raster(view.window, [*map(hex_of, styles)], places, strength, table.n_rows - int(layers.sum()), layers)


def legend_of(scatter: Scatter, most: int = 20) -> list[tuple[str, str]]:
    """Names with their colours."""
    if not (colouring := scatter.colouring):
        return []
    return [
        (name, hex_of(colouring.style(place, Inks()))) for place, name in enumerate(colouring.partitioning.names[:most])
    ]
