"""A figure fit for a paper, by matplotlib."""

import textwrap
import warnings
from typing import BinaryIO

import numpy as np

from iec_tui.data.table import Table
from iec_tui.display import counted, printable, shorten
from iec_tui.errors import IecError
from iec_tui.plot import axes as scales
from iec_tui.plot.scatter import Scatter
from iec_tui.results.raster import legend_of, raster_of

_PIXELS = (1500, 1200)
_MARKED_ROWS = 30_000  # Up to here each row is a marker; beyond, pixels are shaded by their count.


def write_figure(table: Table, scatter: Scatter, kind: str, file: BinaryIO) -> None:
    try:
        import matplotlib
        from matplotlib.colors import to_rgba_array
        from matplotlib.figure import Figure
        from matplotlib.lines import Line2D
    except ImportError:
        raise IecError("Figures need matplotlib", 'Install it from the clone with: pip install ".[figures]"') from None

    coarseness = 1 if table.n_rows <= _MARKED_ROWS or table.n_rows > 3_000_000 else 2 if table.n_rows > 500_000 else 3
    width, height = (size // coarseness for size in _PIXELS)
    raster = raster_of(table, scatter, width, height)
    window, colours = raster.window, to_rgba_array(raster.colours)
    settings = {"text.parse_math": False, "text.usetex": False, "font.size": 9, "svg.hashsalt": "iec-tui"}
    with matplotlib.rc_context(settings), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph")
        figure = Figure(figsize=(7, 5), layout="constrained")
        plot = figure.add_subplot()
        if table.n_rows <= _MARKED_ROWS:
            down, across = np.nonzero(raster.strength)
            x, y = window.points(np.c_[(across + 0.5) / width, 1 - (down + 0.5) / height]).T
            size = np.clip(6000 / table.n_rows, 1.5, 20)
            plot.scatter(
                x, y, size, colours[raster.inks[down, across]], alpha=0.75, linewidths=0, rasterized=len(x) > 5000
            )
        else:
            image = colours[raster.inks]
            if scatter.colouring:  # Mixed where partitions overlap, since a sharp border would overstate the split.
                image = np.tensordot(raster.layers / np.maximum(raster.layers.sum(axis=0), 1), colours, (0, 0)).clip(
                    0, 1
                )
            image[..., 3] = np.where(raster.strength > 0, 0.25 + 0.75 * raster.strength, 0)
            plot.imshow(image, extent=(window.left, window.right, window.bottom, window.top), aspect="auto")
        limits = ((window.left, window.right), (window.bottom, window.top))
        for axis, ruler in enumerate((plot.xaxis, plot.yaxis)):
            marks = scales.ticks(scatter.projection, axis, *limits[axis], 8)
            ruler.set_ticks([place for place, _ in marks], [label for _, label in marks])
            ruler.set_label_text(textwrap.fill(printable(scales.title(scatter.projection, axis, 4)), 56), fontsize=8)
        plot.set(xlim=limits[0], ylim=limits[1])
        plot.spines[["top", "right"]].set_visible(False)
        off_view = f", {raster.off_view:,} off view" if raster.off_view else ""
        plot.set_title(counted(table.n_rows, "row") + off_view, loc="right", color="grey", fontsize=8)
        if entries := legend_of(scatter):
            names = shorten([name for name, _ in entries], 30)
            dots = [Line2D([], [], linestyle="", marker="o", color=colour) for _, colour in entries]
            figure.legend(dots, [f" {names[name]}" for name, _ in entries], loc="outside right upper", frameon=False)
        figure.savefig(file, format=kind, dpi=300)
