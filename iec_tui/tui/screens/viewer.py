"""One view that fills the terminal, with a cursor to pan and zoom by."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from iec_tui.arrays import Floats
from iec_tui.partitions.centres import Centres
from iec_tui.plot import axes
from iec_tui.plot.inks import REVERSED
from iec_tui.plot.picture import Line, Picture
from iec_tui.plot.scatter import Drawn, Scatter, render
from iec_tui.projection import Window
from iec_tui.tui.enlarged import GUTTER, variable_bars, with_rulers
from iec_tui.tui.keys import ARROWS, key
from iec_tui.tui.lines import beside, line_of
from iec_tui.tui.screen import Page

if TYPE_CHECKING:
    from iec_tui.tui.desk import Desk

_STRIDES = dict.fromkeys(ARROWS, 1) | {f"{held}+{name}": 6 for held in ("shift", "ctrl") for name in ARROWS}
_ZOOM, _PAN = 1.6, 0.25


class Viewer(Page):
    def __init__(self, desk: "Desk", scatter: Scatter, heading: str) -> None:
        super().__init__(desk)
        self.scatter, self.heading = scatter, heading
        self.cursor = self._middle()  # As shares of the window.
        self.order = self.by_weight()
        self.selected = 0  # A place in `order`.
        self.drawn: tuple[Drawn, Scatter] | None = None
        self.is_moving = False  # Frames come from the sample alone.
        desk.workers.cancel("grid")

    @property
    def window(self) -> Window:
        return self.scatter.window or self.scatter.projection.window(self.snapshot.table.sample)

    @property
    def point(self) -> Floats:
        """Under the cursor."""
        return self.window.points(self.cursor)

    @property
    def plot_size(self) -> tuple[int, int]:
        return self.width - GUTTER - self._bars_width, self.height - 4

    @property
    def weights(self) -> Floats | None:
        """Of the distance whose clusters are shown."""
        rule = self.scatter.colouring and self.scatter.colouring.partitioning.rule
        return self.scatter.projection.space.carry(rule.weights, rule.space, 2) if isinstance(rule, Centres) else None

    @property
    def _bars_width(self) -> int:
        return 0 if self.width < 70 else (27 if self.width < 120 else 44) + 4 * (self.weights is not None)

    def by_weight(self) -> list[int]:
        weights = (self.scatter.projection.loadings**2).sum(axis=0) if self.weights is None else self.weights
        return np.argsort(-weights, kind="stable").tolist()

    def update(self) -> None:
        table, scatter, size, inks = self.snapshot.table, self.scatter, self.plot_size, self.desk.inks
        tables = table.stages[: 1 if self.is_moving else None]

        def stages() -> Iterator[tuple[Drawn, Scatter]]:
            return ((render(stage, [scatter], *size, inks)[0], scatter) for stage in tables)

        self.desk.workers.look("view", (self, tables, scatter, size, inks), stages, self.deliver)

    def deliver(self, drawn: tuple[Drawn, Scatter]) -> None:
        self.drawn = drawn

    def status(self) -> str:
        drawn = self.drawn and self.drawn[0]
        lost = f" · {drawn.off_view:,} off view" if drawn and drawn.off_view else ""
        return f"{self.heading} · {self.rows_behind(drawn.rows if drawn else None)}{lost}"

    def legend(self, width: int) -> Line:
        colouring = self.scatter.colouring
        return line_of(colouring.legend(self.desk.inks, width, self.scatter.numbered)) if colouring else []

    def body(self) -> list[Line]:
        if not self.drawn or self.drawn[0].picture.glyphs.shape != self.plot_size[::-1]:
            return []
        drawn, projection = self.drawn[0], self.drawn[1].projection
        picture = drawn.picture.copy()
        self.annotate(picture, drawn.window)
        plot = with_rulers(picture, projection, drawn.window, self.desk.inks)
        if self._bars_width:
            bars = variable_bars(
                projection, self.order, self.selected, self.weights, self._bars_width, len(plot), self.desk.inks
            )
            plot = beside(plot, bars)
        return plot + [line_of(f"{name} = {axes.title(projection, axis, 12)}") for axis, name in enumerate("xy")]

    def annotate(self, picture: Picture, window: Window) -> None:
        picture.put(*picture.cell_at(self.cursor), "+", REVERSED)

    def shares_at(self, x: int, y: int) -> Floats | None:
        """Where a cell of the body is in the window, if it is in the plot."""
        width, height = self.plot_size
        shares = np.array([(x - GUTTER + 0.5) / width, 1 - (y + 0.5) / height])
        return shares if ((shares > 0) & (shares < 1)).all() else None

    @key(*_STRIDES, shown="arrows")
    def move(self, name: str) -> None:
        """Move the cursor, faster with Shift. At an edge it pans"""
        direction = np.multiply(ARROWS[name.rpartition("+")[2]], (1, -1))
        moved, half_cell = self.cursor + direction * _STRIDES[name] / self.plot_size, 0.5 / np.array(self.plot_size)
        inside = np.clip(moved, half_cell, 1 - half_cell)
        if np.allclose(inside, self.cursor):
            self._frame(self.window.points(0.5 + _PAN * direction), 1)
        self.cursor = inside

    @key("+", "=", "-", shown="+ -")
    def zoom(self, name: str) -> None:
        """Zoom in or out around the cursor"""
        self._frame(self.point, _ZOOM if name == "-" else 1 / _ZOOM)
        self.cursor = np.array([0.5, 0.5])

    @key("0")
    def show_all(self) -> None:
        """Show the whole view again"""
        self.scatter = replace(self.scatter, window=None)
        self.cursor = self._middle()

    def _middle(self) -> Floats:
        """Of the rows, which is where zooming in is most likely to show something."""
        if self.scatter.window:
            return np.array([0.5, 0.5])
        median = np.median(self.scatter.projection.coordinates(self.snapshot.table.sample), axis=0)
        return np.clip(self.window.shares(median), 0.02, 0.98)

    def _frame(self, centre: Floats, factor: float) -> None:
        size = self.window.size * factor
        if (size > 1e-5 * np.maximum(abs(centre), 1e-3)).all() and (size < 1e16).all():  # What float32 can tell apart.
            self.scatter = replace(self.scatter, window=self.window.around(centre, factor))
