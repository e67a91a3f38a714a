"""The enlarged view: gate it, steer it, tour from it, and keep it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from textual import events
from textual.binding import Binding
from textual.timer import Timer

from iec_tui.compare.paging import NearestTo
from iec_tui.display import printable
from iec_tui.errors import IecError
from iec_tui.evolution.breeding import POPULATION
from iec_tui.exploration.exploration import Exploration
from iec_tui.exploration.state import Bookmark
from iec_tui.partitions import making
from iec_tui.plot.scatter import Colouring, Drawn, Scatter
from iec_tui.projection import Projection, Window
from iec_tui.results.export import KINDS, Subject, export
from iec_tui.search.local_plane import local_plane
from iec_tui.tui.palette import Command
from iec_tui.tui.screens.page import ENTER, FIND, back
from iec_tui.tui.screens.panel_page import COUNT, DIVIDE, EXPLAIN, EXPORT, VARIABLES
from iec_tui.tui.screens.row_list import Listing, RowsScreen
from iec_tui.tui.screens.viewer import Viewer
from iec_tui.tui.session import Session
from iec_tui.tui.tour import Tour
from iec_tui.view import View

_TURN = 0.15  # Of a loading, for each press.
_STRIDE = 6  # Cells, with Shift or Ctrl.
_SHADES = 6
_ARROWS = {"left": (-1, 0), "right": (1, 0), "up": (0, 1), "down": (0, -1)}
_FOR_PLANES = {"turn", "select", "take_out", "face", "mirror", "tour", "glide", "copy"}
_FRAME_SECONDS = 1 / 20
_WHERE_IS_THE_CURSOR = "\x1b[6n"
_SECONDS_FOR_ANSWER = {True: 5.0, False: 0.3}  # By whether the terminal has ever answered.


class EnlargedScreen(Viewer):
    ABOUT = (
        "To make a group of your own, drag a box around it, or mark corners with Space or clicks and then press Enter "
        "or double click. The wheel zooms. For a plane, the bars show how much each variable moves a row along x and "
        "along y, and the formulas are in the file's units. A map has no axes, so it cannot be steered; its list "
        "shows what each variable weighs in the distance between rows."
    )
    BINDINGS = [
        Binding("right", "move(1, 0)", show=False, key_display="arrows", tooltip="Move the cursor; Shift is faster"),
        *(Binding(key, f"move{step}", show=False) for key, step in _ARROWS.items() if key != "right"),
        *(
            Binding(f"shift+{k},ctrl+{k}", f"move{x * _STRIDE, y * _STRIDE}", show=False)
            for k, (x, y) in _ARROWS.items()
        ),
        Binding("plus,equals_sign", "zoom(True)", "in", key_display="+", tooltip="Zoom in around the cursor"),
        Binding("minus", "zoom(False)", "out", key_display="-", tooltip="Zoom out"),
        Binding("0", "show_all", "all", show=False, tooltip="Show the whole view again"),
        Binding("space", "mark", "gate", tooltip="Mark a corner of a gate"),
        Binding(ENTER, "accept", show=False, tooltip="Close the gate; with none begun, put this view on the grid"),
        Binding("x", "turn(0, 1)", "steer x", show=False, key_display="x X", tooltip="Steer this variable along x"),
        Binding("y", "turn(1, 1)", "steer y", show=False, key_display="y Y", tooltip="Steer this variable along y"),
        Binding("X", "turn(0, -1)", show=False),
        Binding("Y", "turn(1, -1)", show=False),
        Binding("full_stop", "select(1)", show=False, key_display=", .", tooltip="Select the next variable"),
        Binding("comma", "select(-1)", show=False),
        FIND,
        Binding("c", "colour", "colour", tooltip="Colour by any variable…"),
        Binding("w", "rows", "rows", show=False, tooltip="Show the rows, nearest the cursor first"),
        EXPLAIN,
        replace(EXPORT, show=False),
        COUNT,
        DIVIDE,
        VARIABLES,
        back("z"),
    ]
    PALETTE = [
        Command("plane", "Plot two variables, a time or the row number…"),
        Command("take_out", "Take the selected variable out, to see whether the pattern survives"),
        Command("face", "Swing round to face the tight structure among the rows in view"),
        Command("mirror(0)", "Mirror left to right"),
        Command("mirror(1)", "Mirror top to bottom"),
        Command("tour", "Tour through the rated planes, or all if none is rated"),
        Command("glide", "Glide to another panel…"),
        Command("bookmark", "Bookmark this view, for the report and for later…"),
        Command("copy", "Copy the formulas as SQL, and show them"),
    ]

    def __init__(self, session: Session, bookmark: Bookmark | None = None) -> None:
        super().__init__(session)
        if bookmark and bookmark.window:
            self.framed = (bookmark.view, bookmark.window)
        groups = self.snapshot.focused.colouring
        if bookmark and bookmark.partitioning and not (groups and groups.rule is bookmark.partitioning.rule):
            self.tint = Colouring(bookmark.partitioning)
        self._tour: Tour | None = None
        self._heading = ""  # Of the tour.
        self._frame_due: Timer | None = None
        self._terminal_answers = False

    @property
    def _plane(self) -> Projection:
        if not isinstance(self.view, Projection):
            raise IecError("A map has no axes to steer", "Choose a plane, or plot two variables")
        return self.view

    def status(self) -> str:
        snapshot, drawn = self.snapshot, self.drawn[0] if self.drawn else None
        panel, origin = snapshot.focused, snapshot.focused.origin
        name = origin[:1].upper() + origin[1:] if snapshot.is_steered else f"Panel {snapshot.state.focus + 1}"
        parts = [self._heading if self._tour else f"{name} · {panel.kind}, {panel.title}"]
        parts.append(self.rows_behind(drawn.rows if drawn else None))
        return " · ".join([*parts, f"{drawn.off_view:,} off view"] if drawn and drawn.off_view else parts)

    def note(self) -> str:
        if self._tour:
            return "Any key stops here"
        if self.corners:
            return "Enter closes the gate at the cursor (one corner makes a box); Space adds a corner"
        if self.scatter.window:
            return "0 shows everything again"
        if self.snapshot.is_steered:
            return "Enter keeps this view on the grid; u undoes a step"
        steering = "x X y Y steer the variable that , . select" if self.view.kind == "plane" else "a map has no axes"
        return f"Arrows move the cursor; {steering}"

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        applies = action not in _FOR_PLANES or self.view.kind == "plane"
        return applies and super().check_action(action, parameters)

    def action_accept(self) -> None:
        view, is_clusters = self.view, self.snapshot.state.mode == "clusters"
        if self.corners:
            self.close_gate()
        elif not self.snapshot.is_steered:
            self.back_to_grid()
        else:
            self.change(lambda run: run.share_view(view) if is_clusters else run.add_parent(view), self.back_to_grid)

    def action_back(self) -> None:
        """A gate that was begun is taken back first, a corner at a time."""
        if self.corners:
            self.corners = self.corners[:-1]
            self.update()
        else:
            super().action_back()

    # Steering

    def _steer(self, view: View, origin: str = "steered", window: Window | None = None) -> None:
        self.corners, self.framed = [], (view, window) if window else self.framed
        self.change(lambda run: run.steer(view, origin), is_minor=True)

    @property
    def _selected_feature(self) -> int:
        term = self.terms[self.bars.cursor]
        if len(term.places) > 1:
            raise IecError(f"'{term.name}' is an embedding, with no one direction to steer", "Rate the panel and breed")
        return term.places[0]

    def action_turn(self, axis: int, sign: int) -> None:
        self._steer(self._plane.steered(self._selected_feature, axis, sign * _TURN))

    def action_take_out(self) -> None:
        self._steer(self._plane.steered(self._selected_feature, None))

    def action_select(self, by: int) -> None:
        self.bars.move_to((self.bars.cursor + by) % len(self.terms))

    def action_find(self) -> None:
        names = [term.name for term in self.terms]
        self.pick("Find", names, lambda name: self.bars.move_to(names.index(name)))

    def action_plane(self) -> None:
        self.pick_plane(lambda run, plane: run.steer(plane, "two variables"))

    def action_face(self) -> None:
        plane, window, sample = self._plane, self.window, self.snapshot.table.sample

        def show(found: tuple[Projection, Window]) -> None:
            self._steer(found[0], "facing the structure", found[1])

        self.change(lambda _: local_plane(plane, window, sample), show)

    def action_mirror(self, axis: int) -> None:
        signs, plane, window = np.roll([-1.0, 1.0], axis), self._plane, self.window
        self._steer(replace(plane, axes=plane.axes * signs[:, None]), "mirrored", window.around(signs * window.centre))

    # Tours

    def action_tour(self) -> None:
        self._glide([place for place, panel in enumerate(self.snapshot.panels) if panel.rating] or range(POPULATION))

    def action_glide(self) -> None:
        panels = enumerate(self.snapshot.panels)
        places = {f"{place + 1} {panel.title}": place for place, panel in panels if panel.kind == "plane"}
        self.pick("Glide to panel", places, lambda option: self._glide([places[option]]))

    def _glide(self, places: Sequence[int]) -> None:
        here, stops = self._plane, {}
        for place in places:
            view = self.snapshot.panels[place].view
            axes = view.carried_to(here.space) if isinstance(view, Projection) else None
            if axes is not None and not np.allclose(axes, here.axes):
                stops[f"panel {place + 1}"] = Projection(here.space, axes)
        if not stops:
            raise IecError("There is no other plane to go to", "Rate other planes, or choose another panel")
        self._tour = Tour.from_now([here, *stops.values()], ["", *stops])
        self._next_frame()

    def _next_frame(self) -> None:
        self._frame_due = None
        if self._tour:
            frame, self._heading, is_over = self._tour.now()
            self.moving = replace(frame)
            if is_over:
                self._stop_tour(self._heading)
            else:
                self.update()

    def receive(self, drawn: tuple[Drawn, Scatter]) -> None:
        super().receive(drawn)
        if self._tour:
            self.set_timer(_FRAME_SECONDS, self._ask_if_shown)

    def _ask_if_shown(self) -> None:
        """Ask where the cursor is: the answer cannot come before the frame has got through a slow link."""
        if self._tour and not self._frame_due:
            self._frame_due = self.set_timer(_SECONDS_FOR_ANSWER[self._terminal_answers], self._next_frame)
            if driver := self.app._driver:
                driver.write(_WHERE_IS_THE_CURSOR)

    def terminal_answered(self) -> None:
        self._terminal_answers = True
        if self._frame_due:
            self._frame_due.stop()
            self._next_frame()

    def on_key(self, event: events.Key) -> None:
        if self._tour:
            self._stop_on_frame_shown()
            if event.key not in ("q", "ctrl+c"):
                event.stop().prevent_default()

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if self._tour:
            self._stop_on_frame_shown()
            event.prevent_default()

    def _stop_on_frame_shown(self) -> None:
        if self.drawn and isinstance(shown := self.drawn[1].view, Projection):
            self.moving = shown
        self._stop_tour("stopped")

    def _stop_tour(self, origin: str) -> None:
        view, self._tour = self.view, None
        self.change(lambda run: run.steer(view, origin), lambda _: setattr(self, "moving", None))

    # Looking and keeping

    def action_colour(self) -> None:
        table, groups = self.snapshot.table, "(the groups)"

        def colouring_by(name: str) -> Colouring | None:
            if name not in table.variables:
                return None
            if name in table.categories or table.variables[name].form == "string":
                return Colouring(making.by_column(table, name))
            return Colouring(making.by_quantiles(table, name, _SHADES), ordered=True)

        names = self.columns_where(lambda variable: variable.kind != "text")
        self.pick("Colour by", [groups, *names], lambda name: setattr(self, "tint", colouring_by(name)))

    def action_rows(self) -> None:
        order = NearestTo(self.view, self.window, self.point)
        self.open(RowsScreen(self.session, [Listing("Nearest the cursor", lambda _: order)], [*self.view.heaviest()]))

    def action_bookmark(self) -> None:
        scatter, offered = self.scatter, f"view {len(self.snapshot.state.bookmarks) + 1}"

        def keep(run: Exploration, name: str) -> None:
            groups = run.snapshot.focused.partitioning if scatter.colouring and not self.tint else scatter.partitioning
            run.bookmark(Bookmark(name, scatter.view, scatter.window, groups))

        def answer(name: str) -> None:
            self.change(lambda run: keep(run, name or offered), lambda _: self.tell(f"Bookmarked '{name or offered}'"))

        self.ask("Name", answer, offered)

    def action_copy(self) -> None:
        formulas = ", ".join(f"{self._plane.formula(axis, exact=True)} AS {name}" for axis, name in enumerate("xy"))
        self.app.copy_to_clipboard(printable(formulas))
        self.tell(f"Copied: {formulas}")

    def action_export(self) -> None:
        snapshot, scatter, tint = self.snapshot, self.scatter, self.tint

        def subject() -> Subject:
            named = Colouring(snapshot.focused.partitioning) if scatter.colouring else None
            return Subject.of_panel(snapshot, scatter=Scatter(scatter.view, tint or named, scatter.window))

        self.export_to("-report.html", KINDS, lambda *target: export(subject(), *target))
