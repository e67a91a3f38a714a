"""Scatter plots of a table: what to draw, how it is coloured, and the finished pictures."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from rich.style import Style
from rich.text import Text

from iec_tui.arrays import Floats, Ints
from iec_tui.data.table import Table
from iec_tui.display import shorten
from iec_tui.partitions.gates import Gates
from iec_tui.partitions.partitioning import Partitioning
from iec_tui.plot import counting
from iec_tui.plot.inks import BOLD, N_SHADES, PLAIN, REVERSED, Inks
from iec_tui.plot.picture import DOTS_ACROSS, DOTS_DOWN, Picture, draw
from iec_tui.projection import Window
from iec_tui.view import View

_MOST_NUMBERED = 50
_ROWS_FOR_MIDDLES = 5000
# Where a group's number may go, as columns and lines from its middle.
_NUDGES = ((0, 0), (1, 0), (-1, 0), (0, -1), (0, 1), (2, 0), (-2, 0), (2, -1), (-2, 1), (3, 0), (-3, 0))
_SMALL_GROUP = 6  # Inked cells around a group's middle, up to which its number would hide too much of it.
_SPARSE = 1 / 6  # Rows per cell, below which the single dots of a large picture are too faint.
_LARGE = 30  # Lines.
_LEAST_DOTS = 4  # Of a group that has that many rows. A tight one would otherwise be a single dot.


@dataclass(frozen=True)
class Colouring:
    partitioning: Partitioning
    highlight: str | None = None  # Shown against the rest in grey.
    ordered: bool = False  # The groups are ranges of one variable, so they get a ramp.

    def style(self, place: int, inks: Inks) -> Style:
        """The colour of a group. It follows from its number, so joining or splitting others does not change it."""
        names = self.partitioning.names
        if self.highlight in names and names[place] != self.highlight:
            return inks.grey
        if self.ordered:
            return inks.shade(round(place * (N_SHADES - 1) / max(len(names) - 1, 1)))
        is_outside = isinstance(self.partitioning.rule, Gates) and names[place] == self.partitioning.group_names[-1]
        if is_outside and names[place] != self.highlight:
            return inks.grey
        return inks.group(self.partitioning.number(names[place]))

    def layers(self, inks: Inks) -> tuple[tuple[int, ...], list[Style]]:
        """The layer of each group and then of the unassigned, and each layer's style."""
        names = self.partitioning.names
        if self.highlight in names:
            layers = (*(int(name != self.highlight) for name in names), 1)
            return layers, [self.style(names.index(self.highlight), inks), inks.grey]
        styles = [*(self.style(place, inks) for place in range(len(names))), inks.grey]
        distinct = list(dict.fromkeys(styles))
        return tuple(map(distinct.index, styles)), distinct

    def legend(self, inks: Inks, width: int, numbered: bool) -> Text:
        """As many of the names as fit, after their colours or the numbers that mark them."""
        names, legend = self.partitioning.names, Text()
        short = shorten(names, max(width // len(names) - 3, 11))
        first = names.index(self.highlight) if self.highlight in names else 0
        for shown, place in enumerate([*range(first, len(names)), *range(first)]):
            number = self.partitioning.number(names[place])
            mark = str(number) if numbered and not names[place].endswith(f" {number}") else "●"
            entry = Text.assemble((mark, self.style(place, inks)), f" {short[names[place]]} ")
            if legend.cell_len + entry.cell_len + (len(" +99") if shown < len(names) - 1 else 0) > width:
                return legend.append(f"+{len(names) - shown}")
            legend.append(entry)
        return legend


@dataclass(frozen=True)
class Scatter:
    view: View
    colouring: Colouring | None = None
    window: Window | None = None  # None fits one to the sample.
    numbered: bool = False  # Mark each group's middle with its number.
    marked: Colouring | None = None  # The groups to number, if they are not those that colour it.

    @classmethod
    def coloured(cls, view: View, partitioning: Partitioning | None, window: Window | None = None) -> "Scatter":
        return cls(view, Colouring(partitioning) if partitioning else None, window)

    @property
    def partitioning(self) -> Partitioning | None:
        return self.colouring.partitioning if self.colouring else None

    def framed(self, table: Table, inks: Inks) -> counting.FramedView:
        """What to count for it."""
        window = self.window or self.view.window(table.sample)
        if self.colouring is None:
            return counting.FramedView(self.view, window)
        return counting.FramedView(self.view, window, self.colouring.partitioning, self.colouring.layers(inks)[0])


@dataclass(frozen=True, eq=False)
class Drawn:
    picture: Picture
    window: Window
    rows: int  # That it rests on.
    off_view: int
    marks: Mapping[int, tuple[int, int]]  # The column and line of each numbered group, by its place among the names.

    def nearest_group(self, cell: tuple[int, int]) -> int | None:
        """The place of the group whose number is nearest to a cell, which is twice as tall as it is wide."""
        offsets = {place: (x - cell[0], 2 * (y - cell[1])) for place, (x, y) in self.marks.items()}
        return min(offsets, key=lambda place: math.hypot(*offsets[place]), default=None)


def render(table: Table, scatters: Sequence[Scatter], width: int, height: int, inks: Inks) -> list[Drawn]:
    """Pictures of `width` by `height` characters, from one pass over the table."""
    frames = [scatter.framed(table, inks) for scatter in scatters]
    counts = table.reduce(counting.CountDots(frames, width * DOTS_ACROSS, height * DOTS_DOWN), "Drawing")
    drawn = []
    for scatter, frame, counted in zip(scatters, frames, counts):
        layers = counting.in_view(counted)
        off_view = table.rows_counted - int(layers.sum())
        if (scatter.window or height > _LARGE) and layers.sum() < _SPARSE * width * height:
            layers = _thickened(layers)
        elif scatter.colouring:
            is_tight = (np.count_nonzero(layers, axis=(1, 2)) < _LEAST_DOTS) & (layers.sum(axis=(1, 2)) >= _LEAST_DOTS)
            layers = np.where(is_tight[:, None, None], _thickened(layers), layers)
        if colouring := scatter.colouring:
            styles = colouring.layers(inks)[1]
            picture = draw(layers[: len(styles)], inks, styles, colouring.highlight in colouring.partitioning.names)
        else:
            picture = draw(layers, inks)
        if scatter.window is None:
            _point_off_view(picture, counted.sum(axis=0), inks)
        marks = _number(picture, table, scatter, frame.window, inks) if scatter.numbered else {}
        drawn.append(Drawn(picture, frame.window, table.rows_counted, off_view, marks))
    return drawn


def _thickened(layers: Ints) -> Ints:
    """With each dot drawn as two by two."""
    padded = np.pad(layers, ((0, 0), (1, 0), (1, 0)))
    return layers + padded[:, :-1, 1:] + padded[:, 1:, :-1] + padded[:, :-1, :-1]


def _number(picture: Picture, table: Table, scatter: Scatter, window: Window, inks: Inks) -> dict[int, tuple[int, int]]:
    """Write each group's number at its middle, or beside a small lit one, or as near as the others allow."""
    colouring = scatter.marked or scatter.colouring
    if colouring is None or colouring.ordered:
        return {}
    partitioning, (height, width) = colouring.partitioning, picture.glyphs.shape
    marks, taken, is_inked = {}, set[tuple[int, int]](), picture.glyphs != ord(" ")
    for place, middle in middles(table, replace(scatter, colouring=colouring)).items():
        name, (x, y) = partitioning.names[place], picture.cell_at(window.shares(middle))
        number = str(partitioning.number(name))
        if not (0 <= x < width and 0 <= y < height):
            continue
        spots = [(max(min(x + dx, width - len(number)), 0), max(min(y + dy, height - 1), 0)) for dx, dy in _NUDGES]
        is_lit = colouring.highlight not in partitioning.names or name == colouring.highlight
        if is_lit and is_inked[max(y - 1, 0) : y + 2, max(x - 2, 0) : x + 3].sum() <= _SMALL_GROUP:
            spots.sort(key=lambda spot: is_inked[spot[1], spot[0] : spot[0] + len(number)].any())
        free = (spot for spot in spots if all((spot[0] + cell, spot[1]) not in taken for cell in range(len(number))))
        x, y = marks[place] = next(free, spots[0])
        taken |= {(x + cell, y) for cell in range(-1, len(number) + 1)}  # Or 1 beside 2 would read as 12.
        style = PLAIN if scatter.marked else replace(colouring, highlight=None).style(place, inks)
        picture.put(x, y, number, style + BOLD + (REVERSED if is_lit else PLAIN))
    return marks


def _point_off_view(picture: Picture, framed: Ints, inks: Inks) -> None:
    """An arrow at each edge that has rows beyond it, unless they are just a tail that runs on through the edge."""
    height, width = picture.glyphs.shape
    edges = {"<": framed.T, ">": framed.T[::-1], "^": framed[:, 1:-1], "v": framed[::-1, 1:-1]}
    for arrow, (beyond, *within) in edges.items():
        if beyond.sum() > 3 * sum(line.sum() for line in within[:2]):
            share = (np.argmax(beyond) + 0.5) / len(beyond)
            x = {"<": 0, ">": width - 1}.get(arrow, int(share * width))
            picture.put(x, {"^": 0, "v": height - 1}.get(arrow, int(share * height)), arrow, inks.grey)


def middles(table: Table, scatter: Scatter) -> dict[int, Floats]:
    """Where to mark each group: at its sampled row nearest the median, since that of a bent group lies outside it."""
    if scatter.colouring is None or len(scatter.colouring.partitioning.names) > _MOST_NUMBERED:
        return {}
    few = table.sample if len(table.sample) <= _ROWS_FOR_MIDDLES else table.sample.head(_ROWS_FOR_MIDDLES)
    points, codes = scatter.view.coordinates(few), scatter.colouring.partitioning.codes(few)
    size, found = scatter.view.window(table.sample).size, {}
    for place in np.unique(codes[codes >= 0]).tolist():
        own = points[codes == place]
        found[place] = own[np.argmin((((own - np.median(own, axis=0)) / size) ** 2).sum(axis=1))]
    return found
