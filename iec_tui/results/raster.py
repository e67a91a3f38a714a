"""A scatter plot of every row as coloured pixels, with its axes and its groups' names, for figures and reports."""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from rich.cells import cell_len

from iec_tui.arrays import Floats, Ints
from iec_tui.data.table import Table
from iec_tui.display import counted, joined, listed, shorten
from iec_tui.partitions.cutting import placeholder
from iec_tui.partitions.periods import Periods
from iec_tui.plot import axes
from iec_tui.plot.counting import CountDots, in_view
from iec_tui.plot.inks import N_SHADES, Inks, hex_of
from iec_tui.plot.picture import dominant, intensity
from iec_tui.plot.scatter import Scatter, middles
from iec_tui.projection import Projection, Window
from iec_tui.results.findings import title_of
from iec_tui.view import View

_MOST_NAMED = 24  # Groups whose names are written on a picture. Beyond that, only their numbers are.
_MOST_PERIODS_NAMED = 4  # Their names are long, and a time axis says the same.
_LABEL_WIDTH = 44
_RARE_SHARE, _RARE_ROWS = 0.005, 500
_TICKS, _TERMS, _TITLE_WIDTH = 8, 3, 72  # Of an axis.
_INK_CELLS = 100  # Across and down, for finding empty ground.
_REACH = 0.3  # Of the width: the furthest that a label moves.
# What a label's place costs for each box that it touches, for its gap from the anchor, and for being above or below it.
# A place full of rows costs 1.
_OVERLAP, _GAP, _ASKEW = 40.0, 7.0, 2.0
_BADGE_ON_INK = 0.4  # Enough to move a number off a group so small that it would hide it.


@dataclass(frozen=True)
class Mark:
    """A group on a picture."""

    number: int
    name: str
    colour: str
    label: str  # What to write beside its number: nothing where that would repeat it, or crowd the picture.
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

    @property
    def rare(self) -> list[int]:
        """The colours that have so few rows that they must be drawn larger, and on top, to be seen."""
        sizes = self.layers.sum(axis=(1, 2))
        return np.flatnonzero((sizes > 0) & (sizes <= min(_RARE_SHARE * sizes.sum(), _RARE_ROWS))).tolist()

    def axes(self) -> list[Axis]:
        """Across and up. A map has none, since only nearness means anything on it."""
        if not isinstance(self.view, Projection):
            return []
        window, found = self.window, []
        for axis, (low, high) in enumerate(((window.left, window.right), (window.bottom, window.top))):
            ticks = axes.ticks(self.view, axis, low, high, _TICKS)
            shares = [((place - low) / (high - low), label) for place, label in ticks]
            found.append(Axis(_axis_title(self.view, axis), shares))
        return found

    @property
    def caption(self) -> str:
        """What a reader needs in order to read it."""
        drawn = counted(int(self.layers.sum()), "row")
        beyond = f" Another {self.off_view:,} lie beyond its edges." if self.off_view else ""
        if isinstance(self.view, Projection):
            return f"A scatter plot of {drawn}.{beyond}"
        weights = self.view.heaviest()
        by = joined(list(weights)) if len(weights) <= _TERMS else counted(len(weights), "variable")
        return f"A map of {drawn}: those alike in {by} lie close, and directions mean nothing.{beyond}"


def _axis_title(plane: Projection, axis: int) -> str:
    """Its formula, unless that is too long to read."""
    if cell_len(formula := axes.title(plane, axis, _TERMS + 1)) <= _TITLE_WIDTH and not formula.endswith(" more"):
        return formula
    weights = plane.space.by_variable(abs(plane.axes[axis]))
    names = [*shorten([name for name, weight in weights.items() if weight], _TITLE_WIDTH // 4).values()]
    return f"a weighted sum of {joined(names) if len(names) <= _TERMS else listed(names, _TERMS)}"


def raster_of(table: Table, scatter: Scatter, width: int, height: int) -> Raster:
    inks = Inks()
    framed = scatter.framed(table, inks)
    [layers] = in_view(table.reduce(CountDots([framed], width, height), "Drawing"))
    strength = intensity(layers.sum(axis=0))
    if scatter.colouring:
        styles, places = scatter.colouring.layers(inks)[1], dominant(layers)
    else:
        styles = [inks.shade(level) for level in range(N_SHADES)]
        is_crowded = table.n_rows > width * height / 10
        places = np.minimum(strength * N_SHADES, N_SHADES - 1).astype(int) * is_crowded
    off_view, marks = table.n_rows - int(layers.sum()), _marks(table, scatter, framed.window)
    return Raster(scatter.view, framed.window, [*map(hex_of, styles)], places, strength, off_view, layers, marks)


def _marks(table: Table, scatter: Scatter, window: Window) -> list[Mark]:
    if not (colouring := scatter.colouring):
        return []
    shares = {place: window.shares(middle).tolist() for place, middle in middles(table, scatter).items()}
    seen = {place: (x, 1 - y) for place, (x, y) in shares.items() if 0 <= x <= 1 and 0 <= y <= 1}
    partitioning, marks = colouring.partitioning, []
    titles = [title_of(partitioning, name) for name in partitioning.names]
    short = shorten(titles, _LABEL_WIDTH)
    is_crowded = len(seen) > (_MOST_PERIODS_NAMED if isinstance(partitioning.rule, Periods) else _MOST_NAMED)
    for place, (name, title) in enumerate(zip(partitioning.names, titles)):
        number, colour = partitioning.number(name), hex_of(colouring.style(place, Inks()))
        label = "" if is_crowded or name == placeholder(number) else short[title]
        marks.append(Mark(number, title, colour, label, seen.get(place)))
    return marks


class Label(NamedTuple):
    """Points are shares of the picture's width from the left, and of its height from the top."""

    badge: Floats  # Where the group's number goes: at its middle, or as near as the other numbers allow.
    name: Floats  # The middle of its name.
    leader: Floats  # The point of the name's box that is nearest to the badge.


def labels_for(raster: Raster, anchors: Floats, badge: Floats, sizes: Floats) -> list[Label]:
    """Places for a `badge` at each of the (n, 2) `anchors`, and for names of these `sizes` beside them."""
    down, across = np.nonzero(raster.strength)
    height, width = raster.strength.shape
    ink = np.histogram2d(across, down, _INK_CELLS, ((0, width), (0, height)))[0].clip(0, 1)
    ink = sliding_window_view(np.pad(ink, 1), (3, 3)).max(axis=(2, 3))  # A row is drawn wider than its pixel.
    badges, nothing = np.tile(badge, (len(anchors), 1)), np.empty((0, 2))
    middles = _placed(anchors, badges, ink * _BADGE_ON_INK, nothing, nothing)
    names = _placed(middles, sizes, ink, middles, badges)
    return [*map(Label, middles, names, np.clip(middles, names - sizes / 2, names + sizes / 2))]


def _placed(anchors: Floats, sizes: Floats, ink: Floats, fixed: Floats, fixed_sizes: Floats) -> Floats:
    """The middle of each box: near its anchor, on empty ground, and clear of the others and of the `fixed` ones."""
    totals, places = np.pad(ink.cumsum(axis=0).cumsum(axis=1), (1, 0)), np.array(anchors, float)
    steps = np.array(list(product(np.linspace(-_REACH, _REACH, 101), np.linspace(-_REACH, _REACH, 61) / 2)))
    for sweep, box in product(range(2), np.flatnonzero(sizes.all(axis=1))):  # In the second, each heeds later ones too.
        half = np.minimum(sizes[box] / 2, 0.5)
        options = np.clip(anchors[box] + steps, half, 1 - half)
        (left, top), (right, bottom) = (np.round((options + way * half) * _INK_CELLS).astype(int).T for way in (-1, 1))
        covered = totals[right, bottom] - totals[left, bottom] - totals[right, top] + totals[left, top]
        offsets = abs(options - anchors[box])
        cost = covered / np.maximum((right - left) * (bottom - top), 1)
        cost += _GAP * np.hypot(*np.maximum(offsets - half, 0).T) + _ASKEW * offsets[:, 1] + offsets[:, 0] / 10
        others = [other for other in range(len(anchors) if sweep else box) if other != box and sizes[other].all()]
        middles, halves = np.vstack([fixed, places[others]]), np.vstack([fixed_sizes, sizes[others]]) / 2
        cost += _OVERLAP * (abs(options[:, None] - middles) < half + halves).all(axis=2).sum(axis=1)
        places[box] = options[cost.argmin()]
    return places
