"""A scatter plot of every row as coloured pixels, with its axes and its groups' names, for figures and reports."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from iec_tui.arrays import Floats, Ints
from iec_tui.data.table import Table
from iec_tui.display import counted, joined
from iec_tui.plot import axes
from iec_tui.plot.counting import CountDots, in_view
from iec_tui.plot.inks import N_SHADES, Inks, hex_of
from iec_tui.plot.picture import dominant, intensity
from iec_tui.plot.scatter import Scatter, middles
from iec_tui.projection import Projection, Window
from iec_tui.view import View

MOST_NAMED = 24  # Groups whose names are written on a picture. Beyond that, only their numbers are.
_TICKS = 8
_INK_CELLS = 100  # Across and down, for finding empty ground.
_OVERLAP, _DISTANCE = 40.0, 6.0  # What these cost a name's place, against 1 for a place full of rows.


@dataclass(frozen=True)
class Mark:
    """A group on a picture."""

    number: int
    name: str
    colour: str
    middle: tuple[float, float] | None  # As shares of the width from the left, and of the height from the top.


@dataclass(frozen=True)
class Axis:
    title: str
    ticks: list[tuple[float, str]]  # Each at a share of the way from the left, or from the bottom.


@dataclass(frozen=True, eq=False)
class Raster:
    view: View
    window: Window
    colours: list[str]
    inks: Ints  # (height, width), top row first: places in `colours`.
    strength: Floats  # From 0, for no row, to 1.
    off_view: int
    layers: Ints  # The counts of each colour, if the rows are coloured by group.
    marks: list[Mark]

    def axes(self, terms: int) -> list[Axis]:
        """Across and up, with formulas of at most `terms`. A map has none, since only nearness means anything on it."""
        if not isinstance(self.view, Projection):
            return []
        window, found = self.window, []
        for axis, (low, high) in enumerate(((window.left, window.right), (window.bottom, window.top))):
            ticks = axes.ticks(self.view, axis, low, high, _TICKS)
            shares = [((place - low) / (high - low), label) for place, label in ticks]
            found.append(Axis(axes.title(self.view, axis, terms), shares))
        return found

    @property
    def caption(self) -> str:
        """What a reader needs in order to read it."""
        rows = counted(int(self.layers.sum()), "row") + (f", and {self.off_view:,} off view" if self.off_view else "")
        if isinstance(self.view, Projection):
            return f"{rows}."
        weights = self.view.heaviest()
        by = joined(list(weights)) if len(weights) <= 4 else counted(len(weights), "variable")
        return f"{rows}. On this map, rows that are alike in {by} lie close. Its directions and long gaps mean nothing."


def raster_of(table: Table, scatter: Scatter, width: int, height: int) -> Raster:
    inks = Inks()
    framed = scatter.view(table, inks)
    [layers] = in_view(table.reduce(CountDots([framed], width, height), "Drawing"))
    strength = intensity(layers.sum(axis=0))
    if scatter.colouring:
        styles, places = scatter.colouring.layers(inks)[1], dominant(layers)
    else:
        styles = [inks.shade(level) for level in range(N_SHADES)]
        is_crowded = table.n_rows > width * height / 10
        places = np.minimum(strength * N_SHADES, N_SHADES - 1).astype(int) * is_crowded
    off_view, marks = table.n_rows - int(layers.sum()), _marks(table, scatter, framed.window)
    return Raster(scatter.projection, framed.window, [*map(hex_of, styles)], places, strength, off_view, layers, marks)


def _marks(table: Table, scatter: Scatter, window: Window) -> list[Mark]:
    if not (colouring := scatter.colouring):
        return []
    shares = {place: window.shares(middle).tolist() for place, middle in middles(table, scatter).items()}
    seen = {place: (x, 1 - y) for place, (x, y) in shares.items() if 0 <= x <= 1 and 0 <= y <= 1}
    return [
        Mark(colouring.partitioning.number(name), name, hex_of(colouring.style(place, Inks())), seen.get(place))
        for place, name in enumerate(colouring.partitioning.names)
    ]


def label_places(raster: Raster, anchors: Floats, sizes: Floats) -> Floats:
    """The middle of each label: near its anchor, on empty ground, and clear of the others.

    All are (n, 2), as shares of the picture's width and height from the top left.
    """
    down, across = np.nonzero(raster.strength)
    shape = raster.strength.shape
    ink = np.histogram2d(across, down, _INK_CELLS, ((0, shape[1]), (0, shape[0])))[0] > 0
    totals = np.pad(ink.cumsum(axis=0).cumsum(axis=1), (1, 0))
    steps = np.array(list(product(np.linspace(-0.3, 0.3, 41), repeat=2)))
    places = np.array(anchors, float)
    for sweep, label in product(range(2), range(len(anchors))):  # The second lets each give way to later ones.
        half = np.minimum(sizes[label] / 2, 0.5)
        options = np.clip(anchors[label] + steps, half, 1 - half)
        (left, top), (right, bottom) = (
            np.round((options + sign * half) * _INK_CELLS).astype(int).T for sign in (-1, 1)
        )
        covered = totals[right, bottom] - totals[left, bottom] - totals[right, top] + totals[left, top]
        gap = np.hypot(*np.maximum(abs(options - anchors[label]) - half, 0).T)
        cost = covered / np.maximum((right - left) * (bottom - top), 1) + _DISTANCE * gap
        cost += 0.5 * np.hypot(*(options - anchors[label]).T)
        others = [other for other in range(len(anchors)) if other != label]
        placed = others if sweep else others[:label]
        cost += _OVERLAP * _overlaps(options, half, places[placed], sizes[placed] / 2)
        cost += _OVERLAP / 20 * _overlaps(options, half, anchors[others], np.full((len(others), 2), half[1]))
        places[label] = options[cost.argmin()]
    return places


def _overlaps(options: Floats, half: Floats, middles: Floats, halves: Floats) -> Ints:
    """How many of the other boxes a box would touch at each of `options`."""
    return (abs(options[:, None] - middles) < half + halves).all(axis=2).sum(axis=1)


def leader(anchor: Sequence[float], place: Sequence[float], size: Sequence[float]) -> tuple[float, float]:
    """The point of a label's box that is nearest to its anchor."""
    x, y = np.clip(anchor, np.subtract(place, np.divide(size, 2)), np.add(place, np.divide(size, 2))).tolist()
    return x, y
