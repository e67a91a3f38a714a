"""Scatter plots of a table: what to draw, how it is coloured, and the finished pictures."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rich.style import Style
from rich.text import Text

from iec_tui.arrays import Floats, Ints
from iec_tui.data.table import Table
from iec_tui.display import shorten
from iec_tui.partitions.centres import Centres
from iec_tui.partitions.gates import Gates
from iec_tui.partitions.partitioning import Partitioning
from iec_tui.plot.counting import CountDots, View, in_view
from iec_tui.plot.inks import N_COLOURS, N_SHADES, REVERSED, Inks
from iec_tui.plot.picture import DOTS_ACROSS, DOTS_DOWN, Picture, draw
from iec_tui.projection import Projection, Window


@dataclass(frozen=True)
class Colouring:
    partitioning: Partitioning
    highlight: str | None = None  # Shown against the rest in grey.
    ordered: bool = False  # The partitions are ranges of one variable, so they get a ramp.

    def style(self, place: int, inks: Inks) -> Style:
        """The colour of a partition. It follows from its place among the names, never from the order of rows."""
        names, rule = self.partitioning.names, self.partitioning.rule
        is_outside = isinstance(rule, Gates) and names[place] == self.partitioning.group_names[-1]
        if self.highlight in names:
            return inks.partition(place) if names[place] == self.highlight else inks.grey
        if self.ordered:
            return inks.shade(round(place * (N_SHADES - 1) / max(len(names) - 1, 1)))
        return inks.grey if is_outside else inks.partition(place)

    def layers(self, inks: Inks) -> tuple[tuple[int, ...], list[Style]]:
        """The layer of each partition and then of the unassigned, and each layer's style."""
        names = self.partitioning.names
        if self.highlight in names:
            layers = (*(int(name != self.highlight) for name in names), 1)
            return layers, [self.style(names.index(self.highlight), inks), inks.grey]
        count = min(len(names), N_COLOURS)
        layers = (*(place % N_COLOURS for place in range(len(names))), count)
        return layers, [*(self.style(place, inks) for place in range(count)), inks.grey]

    def legend(self, inks: Inks, width: int, numbered: bool) -> Text:
        """As many of the names as fit, after their colours or the numbers that mark them."""
        names, legend = self.partitioning.names, Text()
        short = shorten(names, max(width // len(names) - 3, 11))
        first = names.index(self.highlight) if self.highlight in names else 0
        for shown, place in enumerate([*range(first, len(names)), *range(first)]):
            mark = str(place + 1) if numbered and not names[place].endswith(f" {place + 1}") else "●"
            entry = Text.assemble((mark, self.style(place, inks)), f" {short[names[place]]} ")
            if legend.cell_len + entry.cell_len + 4 * (shown < len(names) - 1) > width:
                return legend.append(f"+{len(names) - shown}")
            legend.append(entry)
        return legend


@dataclass(frozen=True)
class Scatter:
    projection: Projection
    colouring: Colouring | None = None
    window: Window | None = None  # None fits one to the sample.
    numbered: bool = False  # Mark each partition's middle with its number.

    @classmethod
    def coloured(
        cls, projection: Projection, partitioning: Partitioning | None, window: Window | None = None
    ) -> "Scatter":
        return cls(projection, Colouring(partitioning) if partitioning else None, window)

    @property
    def partitioning(self) -> Partitioning | None:
        return self.colouring.partitioning if self.colouring else None

    def view(self, table: Table, inks: Inks) -> View:
        window = self.window or self.projection.window(table.sample)
        if self.colouring is None:
            return View(self.projection, window)
        return View(self.projection, window, self.colouring.partitioning, self.colouring.layers(inks)[0])


@dataclass(frozen=True, eq=False)
class Drawn:
    picture: Picture
    window: Window
    rows: int  # That it rests on.
    off_view: int


def render(table: Table, scatters: Sequence[Scatter], width: int, height: int, inks: Inks) -> list[Drawn]:
    """Pictures of `width` by `height` characters, from one pass over the table."""
    views = [scatter.view(table, inks) for scatter in scatters]
    counts = table.reduce(CountDots(views, width * DOTS_ACROSS, height * DOTS_DOWN), "Drawing")
    drawn = []
    for scatter, view, framed in zip(scatters, views, counts):
        layers = in_view(framed)
        off_view = table.rows_counted - int(layers.sum())
        if (scatter.window or height > 30) and layers.sum() < width * height / 6:  # So few that dots are faint.
            layers = layers + np.roll(layers, 1, axis=2) * (np.arange(layers.shape[2]) > 0)
            layers = layers + np.roll(layers, 1, axis=1) * (np.arange(layers.shape[1]) > 0)[:, None]
        if colouring := scatter.colouring:
            styles = colouring.layers(inks)[1]
            picture = draw(layers[: len(styles)], inks, styles, colouring.highlight in colouring.partitioning.names)
            for place, middle in middles(table, scatter).items() if scatter.numbered else ():
                picture.put(
                    *picture.cell_at(view.window.shares(middle)),
                    str(place + 1),
                    colouring.style(place, inks) + REVERSED,
                )
        else:
            picture = draw(layers, inks)
        if scatter.window is None:
            _point_off_view(picture, framed.sum(axis=0), inks)
        drawn.append(Drawn(picture, view.window, table.rows_counted, off_view))
    return drawn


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
    """Where to mark each partition: at its cluster's centre, or else at the median of its sampled rows."""
    if scatter.colouring is None or len(scatter.colouring.partitioning.names) > 50:
        return {}
    partitioning, projection = scatter.colouring.partitioning, scatter.projection
    rule = partitioning.rule
    if isinstance(rule, Centres) and rule.space is projection.space and len(partitioning.names) == rule.n_groups:
        return dict(enumerate(rule.centres @ projection.axes.T))
    few = table.sample.head(5000)
    points, codes = projection.coordinates(few), partitioning.codes(few)
    return {int(place): np.median(points[codes == place], axis=0) for place in np.unique(codes[codes >= 0])}
