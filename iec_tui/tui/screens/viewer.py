"""The focused view at the size of the terminal, with a cursor to pan, zoom and draw gates by."""

from collections.abc import Iterator

import numpy as np
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.geometry import Offset

from iec_tui.arrays import Floats
from iec_tui.display import printable
from iec_tui.partitions.gates import Gates, outline
from iec_tui.partitions.partitioning import Partitioning
from iec_tui.plot import axes
from iec_tui.plot.inks import BEST, BOLD, REVERSED
from iec_tui.plot.picture import Picture
from iec_tui.plot.scatter import Colouring, Drawn, Scatter, render
from iec_tui.projection import Projection, Window
from iec_tui.tui.screens.panel_page import PanelPage
from iec_tui.tui.session import Session
from iec_tui.tui.widgets.long_list import LongList
from iec_tui.tui.widgets.plot import Plot
from iec_tui.tui.widgets.rulers import GUTTER, RULER_LINES, trace, with_rulers
from iec_tui.tui.widgets.sidebar import Term, legend_of, term_lines, terms_of
from iec_tui.tui.widgets.words import Words
from iec_tui.view import View

_ZOOM, _PAN = 1.6, 0.25
_TERMS = 12  # Of a formula.
_FINEST, _NEAR_ZERO, _WIDEST = 1e-5, 1e-3, 1e16  # Zooming stops where float32 could no longer tell the dots apart.
_CURSOR_MARGIN = 0.02  # Of the window.


class Viewer(PanelPage):
    HORIZONTAL_BREAKPOINTS = [(0, "-cramped"), (70, "-narrow"), (120, "-wide")]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.plot, self.bars = Plot(), LongList(can_focus=False)
        self._legend, self._bar_titles, self._formulas = Words(id="legend"), Words(), Words(id="formulas")
        self.framed: tuple[View, Window] | None = None  # A window of the user's, which goes when the view does.
        self.tint: Colouring | None = None  # Colours that stand in for the groups', on this screen only.
        self.moving: Projection | None = None  # A frame of a tour.
        self.cursor = np.array([0.5, 0.5])  # As shares of the window.
        self.corners: list[Floats] = []
        self.drawn: tuple[Drawn, Scatter] | None = None
        self._listed: tuple[object, list[Term]] = (None, [])
        self._named: tuple[object, Partitioning | None] = (None, None)
        self._pressed_at: Floats | None = None

    def compose_body(self) -> ComposeResult:
        yield Horizontal(self.plot, Vertical(self._legend, self._bar_titles, self.bars, id="side"))
        yield self._formulas

    def on_mount(self) -> None:
        self.cursor = self._middle()

    @property
    def view(self) -> View:
        return self.moving or self.snapshot.focused.view

    @property
    def scatter(self) -> Scatter:
        groups = self.snapshot.focused.colouring
        colouring = Colouring(groups, self.snapshot.state.setup.highlight) if groups else None
        window = self.framed[1] if self.framed and self.framed[0] is self.view else None
        marked = colouring if self.tint else None
        return Scatter(self.view, self.tint or colouring, window, numbered=True, marked=marked)

    @property
    def window(self) -> Window:
        return self.scatter.window or self.view.window(self.snapshot.table.sample)

    @property
    def point(self) -> Floats:
        """Under the cursor."""
        return self.window.points(self.cursor)

    @property
    def _margins(self) -> tuple[int, int]:
        """A map's coordinates mean nothing, so it has no rulers."""
        return (GUTTER, RULER_LINES) if isinstance(self.view, Projection) else (0, 0)

    @property
    def _picture_size(self) -> tuple[int, int]:
        return max(self.plot.size.width - self._margins[0], 1), max(self.plot.size.height - self._margins[1], 1)

    @property
    def terms(self) -> list[Term]:
        """Heaviest first when the screen first saw them, so that steering moves none."""
        view = self.view
        if self._listed[0] != (key := (view.space, view.kind)):
            weights = self._weights()
            if weights is None and isinstance(view, Projection):
                weights = (view.loadings**2).sum(axis=0)
            self._listed = (key, terms_of(view, np.asarray(weights)))
        return self._listed[1]

    def _weights(self) -> Floats | None:
        """Of the map's distance, or of the one whose clusters are shown."""
        view, clusters = self.view, self.snapshot.focused.clusters
        if clusters:
            return view.space.carry(clusters.weights, clusters.space, 2)
        return None if isinstance(view, Projection) else view.distance.weights

    # Showing

    def update_body(self) -> None:
        panel, scatter, size, inks = self.snapshot.focused, self.scatter, self._picture_size, self.inks
        tables = panel.table.stages[: 1 if self.moving else None]

        def stages() -> Iterator[tuple[Drawn, Scatter]]:
            return ((render(stage, [scatter], *size, inks)[0], scatter) for stage in tables)

        self.job("view", (tables, scatter, size, inks), stages, self.receive)
        self.job("names", panel.colouring, lambda: [(panel.colouring, panel.partitioning)], self._receive_names)
        self._show_picture()
        self._show_legend()
        self._show_bars()
        self._formulas.display = isinstance(view := self.view, Projection)
        if isinstance(view, Projection):
            lines = (f"{name} = {axes.title(view, axis, _TERMS)}" for axis, name in enumerate("xy"))
            self._formulas.show(Text("\n".join(map(printable, lines))))

    def receive(self, drawn: tuple[Drawn, Scatter]) -> None:
        self.drawn = drawn

    def _receive_names(self, named: tuple[object, Partitioning]) -> None:
        self._named = named

    def _show_picture(self) -> None:
        if not self.drawn or self.drawn[0].picture.glyphs.shape != self._picture_size[::-1]:
            return
        (drawn, scatter), picture = self.drawn, self.drawn[0].picture.copy()
        self._annotate(picture, drawn.window)
        if isinstance(scatter.view, Projection):
            self.plot.show(with_rulers(picture, scatter.view, drawn.window, self.inks))
        else:
            self.plot.show(picture.lines())

    def _annotate(self, picture: Picture, window: Window) -> None:
        groups = self.snapshot.focused.colouring
        for gate in groups.rule.gates if groups and isinstance(groups.rule, Gates) else ():
            if gate.view is self.view:
                trace(picture, window, gate.corners, "·", BOLD)
        if self.corners:
            trace(picture, window, outline(np.array(self.with_cursor())), "•", BEST)
        if not self.moving:
            picture.put(*picture.cell_at(self.cursor), "+", REVERSED)

    def _show_legend(self) -> None:
        groups, (source, named) = self.snapshot.focused.colouring, self._named
        groups = named if groups and named and source is groups else groups
        colouring = self.tint or (Colouring(groups) if groups else None)
        self._legend.display = colouring is not None
        if colouring:
            size = (self.bars.size.width, self.plot.size.height * 2 // 3)
            self._legend.show(legend_of(colouring, size, self.inks, numbered=not self.tint))

    def _show_bars(self) -> None:
        view, terms, weights, width = self.view, self.terms, self._weights(), self.bars.size.width - 1
        loadings = view.loadings if isinstance(view, Projection) else None

        def lines_of(part: slice) -> list[Text]:
            titles, lines, room = term_lines(terms[part], loadings, weights, width, self.inks)
            self._bar_titles.show(titles)
            self.bars.marked = (0, room)
            return lines

        self.bars.show((view, self.snapshot.focused.clusters, width, self.inks), len(terms), lines_of)

    # The cursor

    def with_cursor(self) -> list[Floats]:
        repeated = self.corners and np.array_equal(self.corners[-1], self.point)
        return self.corners if repeated else [*self.corners, self.point]

    def action_move(self, across: int, up: int) -> None:
        size, step = np.array(self._picture_size), np.array([across, up])
        inside = np.clip(self.cursor + step / size, 0.5 / size, 1 - 0.5 / size)
        if np.allclose(inside, self.cursor):
            self._frame(self.window.points(0.5 + _PAN * np.sign(step)), 1)
        self.cursor = inside
        self.update()

    def action_zoom(self, inwards: bool) -> None:
        self._frame(self.point, 1 / _ZOOM if inwards else _ZOOM)
        self.cursor = np.array([0.5, 0.5])
        self.update()

    def action_show_all(self) -> None:
        self.framed = None
        self.cursor = self._middle()
        self.update()

    def action_mark(self) -> None:
        self.corners = self.with_cursor()
        self.update()

    def close_gate(self) -> None:
        view, corners, self.corners = self.view, np.array(self.with_cursor()), []
        told = "Gated. Draw more, or Tab to see what is different about it; u undoes"
        self.change(lambda run: run.gate(view, corners), lambda _: self.tell(told))

    def _middle(self) -> Floats:
        """Of the rows, which is where zooming in is most likely to show something."""
        if self.scatter.window:
            return np.array([0.5, 0.5])
        median = np.median(self.view.coordinates(self.snapshot.table.sample), axis=0)
        return np.clip(self.window.shares(median), _CURSOR_MARGIN, 1 - _CURSOR_MARGIN)

    def _frame(self, centre: Floats, factor: float) -> None:
        size = self.window.size * factor
        if (size > _FINEST * np.maximum(abs(centre), _NEAR_ZERO)).all() and (size < _WIDEST).all():
            self.framed = (self.view, self.window.around(centre, factor))

    # The mouse

    def _shares_at(self, event: events.MouseEvent) -> Floats | None:
        """Where the pointer is in the window, if it is in the picture."""
        x, y = event.screen_offset - self.plot.region.offset - Offset(self._margins[0], 0)
        shares = np.array([(x + 0.5) / self._picture_size[0], 1 - (y + 0.5) / self._picture_size[1]])
        return shares if ((shares > 0) & (shares < 1)).all() else None

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self._pressed_at = None if self.is_asking else self._shares_at(event)

    def on_mouse_up(self, event: events.MouseUp) -> None:
        pressed_at, self._pressed_at, shares = self._pressed_at, None, self._shares_at(event)
        if pressed_at is not None and shares is not None:
            self.cursor = shares
            if (shares != pressed_at).all():
                self.corners = [self.window.points(pressed_at)]
                self.close_gate()
            else:
                self.action_mark()

    def on_click(self, event: events.Click) -> None:
        if event.chain == 2 and len(self.corners) > 1 and self._shares_at(event) is not None:
            self.close_gate()

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self._zoom_at(event, inwards=True)

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self._zoom_at(event, inwards=False)

    def _zoom_at(self, event: events.MouseEvent, inwards: bool) -> None:
        if (shares := self._shares_at(event)) is not None:
            self.cursor = shares
            self.action_zoom(inwards)
