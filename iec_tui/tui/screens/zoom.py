"""The enlarged view: gate it, steer it, tour from it, and keep it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from iec_tui.arrays import Floats
from iec_tui.compare.rows import NearestTo
from iec_tui.display import printable
from iec_tui.errors import IecError
from iec_tui.exploration.state import Bookmark
from iec_tui.partitions import making
from iec_tui.partitions.gates import Gates, outline
from iec_tui.plot.inks import BEST, BOLD
from iec_tui.plot.picture import Picture
from iec_tui.plot.scatter import Colouring, Drawn, Scatter
from iec_tui.projection import Projection, Window
from iec_tui.results.export import KINDS, Subject, export
from iec_tui.search.facing import facing
from iec_tui.tui import dialogs
from iec_tui.tui.enlarged import trace
from iec_tui.tui.keys import BACK, DIGITS, ENTER, key
from iec_tui.tui.screen import Mouse
from iec_tui.tui.screens.ask import ask, choose_name
from iec_tui.tui.screens.rows import Rows
from iec_tui.tui.screens.viewer import Viewer
from iec_tui.tui.tour import Tour

if TYPE_CHECKING:
    from iec_tui.tui.desk import Desk

_TURN = 0.15  # Of a loading, for each press.


class Zoom(Viewer):
    title = "the enlarged view"
    about = (
        "The bars show how much each variable moves a row along x and along y, and the formulas are in the file's "
        "units. To grab a clump, mark corners around it with Space or clicks and press Enter, or drag a box."
    )

    def __init__(self, desk: "Desk", scatter: Scatter, heading: str) -> None:
        super().__init__(desk, scatter, heading)
        self.corners: list[Floats] = []
        self.tour: Tour | None = None
        self._mirrorings = 0
        self._earlier: list[tuple[Scatter, str] | None] = []  # For undo: views with their headings, or None for a gate.
        self._chosen, self._is_preview = self.snapshot.state.setup.chosen, self.snapshot.whole.is_preview
        self._pressed_at: Floats | None = None

    def press(self, name: str) -> None:
        if self.tour:
            self._stop_tour()
            if name not in ("q", "ctrl+c"):
                return
        super().press(name)

    def mouse(self, event: Mouse) -> None:
        self._stop_tour()
        shares = self.shares_at(event.x, event.y)
        if event.action == "down":
            self._pressed_at = shares
        elif event.action == "up" and shares is not None and self._pressed_at is not None:
            self.cursor = shares
            if (shares != self._pressed_at).all():
                self.corners = [self.window.points(self._pressed_at), self.point]
                self.accept()
            else:
                self.mark()
        elif event.action == "double" and len(self.corners) > 1:
            self.accept()
        elif event.action.startswith("scroll") and shares is not None:
            self.cursor = shares
            self.zoom("+" if event.action == "scroll up" else "-")

    def annotate(self, picture: Picture, window: Window) -> None:
        rule = self.scatter.colouring and self.scatter.colouring.partitioning.rule
        for gate in rule.gates if isinstance(rule, Gates) else ():
            if np.array_equal(gate.projection.axes, self.scatter.projection.axes):
                trace(picture, window, gate.corners, "·", BOLD)
        if self.corners:
            trace(picture, window, outline(np.array(self._with_cursor())), "•", BEST)
        if not self.tour:
            super().annotate(picture, window)

    def remark(self) -> str:
        if self.tour:
            return "Any key stops here"
        if self.corners:
            return "Enter closes the gate at the cursor (one corner makes a box); Space adds a corner"
        if self.scatter.window:
            return "s swings round to face what is in view; m mirrors; 0 shows everything again"
        return "Arrows move the cursor; + and - zoom around it" + "; Enter keeps this view" * (not self._is_on_grid())

    def update(self) -> None:
        if (chosen := self.snapshot.state.setup.chosen) is not self._chosen:
            self._chosen, colouring = chosen, self.snapshot.colouring
            self.scatter = replace(
                self.scatter, colouring=Colouring(colouring) if colouring else None, numbered=not self.desk.inks.depth
            )
        if self._is_preview and not self.snapshot.whole.is_preview:
            self._is_preview = False
            if shown := self.scatter.colouring:
                grown = replace(shown, partitioning=self.snapshot.caught_up(shown.partitioning))
                self.scatter = replace(self.scatter, colouring=grown)
        super().update()

    @key("u")
    def undo(self) -> None:
        """Undo the last steering or gate"""
        if self._earlier and (earlier := self._earlier.pop()):
            scatter, self.heading = earlier
            self.scatter = replace(self.scatter, projection=scatter.projection, window=scatter.window)
        else:
            super().undo()

    @key(" ", shown="Space", hint="gate")
    def mark(self) -> None:
        """Mark a corner of a gate"""
        self.corners = self._with_cursor()

    @key(*ENTER, shown="Enter")
    def accept(self) -> None:
        """Close the gate at the cursor. With no gate begun, put this view on the grid as a parent"""
        projection, corners = self.scatter.projection, self._with_cursor()
        if self.corners:
            self.corners = []
            self.change(lambda run: run.gate(projection, np.array(corners)), lambda _: self._gated())
        elif self._is_on_grid():
            self.desk.close(keep=1)
        elif self.weights is not None and self.snapshot.state.mode == "clusters":
            self.change(lambda run: run.share_view(projection), lambda _: self.desk.close(keep=1))
        else:
            self.change(lambda run: run.add_parent(projection), lambda _: self.desk.close(keep=1))

    @key("z", *BACK, shown="z", hint="back")
    def back(self, name: str) -> None:
        """Back. Backspace first takes back the corners of a gate"""
        if self.corners and name != "z":
            self.corners = self.corners[:-1] if name == "backspace" else []
        else:
            self.desk.workers.cancel("view")
            self.desk.close()

    @key("x", "X", "y", "Y", shown="x X y Y", hint="steer")
    def steer(self, name: str) -> None:
        """Turn the selected variable up along x or y, or down with the capital"""
        by = _TURN if name.islower() else -_TURN
        self._view(self.scatter.projection.steered(self.order[self.selected], "xy".index(name.lower()), by))

    @key(",", ".", shown=", .", hint="variable")
    def select(self, name: str) -> None:
        """Select the variable above or below"""
        self.selected = (self.selected + (1 if name == "." else -1)) % len(self.order)

    @key("/")
    def find(self) -> None:
        """Select a variable by name"""
        names = [self.scatter.projection.space.names[place] for place in self.order]
        choose_name(self.desk, "Find", names, lambda name: setattr(self, "selected", names.index(name)))

    @key("o")
    def take_out(self) -> None:
        """Take the selected variable out, to see whether the pattern survives; u puts it back"""
        self._view(self.scatter.projection.steered(self.order[self.selected], None))

    @key("a")
    def plane(self) -> None:
        """Start from any two variables as the axes"""

        def show(projection: Projection) -> None:
            self._view(projection)
            self.show_all()
            self.order, self.selected = self.by_weight(), 0

        dialogs.pick_plane(self.desk, self.scatter.projection.space, show)

    @key("s")
    def face(self) -> None:
        """Swing round to face the tight structure among the rows in view"""
        projection, window, sample = self.scatter.projection, self.window, self.snapshot.table.sample

        def show(found: tuple[Projection, Window]) -> None:
            self._view(found[0], "Facing")
            self.scatter = replace(self.scatter, window=found[1])

        self.change(lambda _: facing(projection, window, sample), show)

    @key("m")
    def mirror(self) -> None:
        """Mirror the view: left to right, and the next time top to bottom"""
        self._mirrorings += 1
        signs, window = np.roll([1.0, -1.0], self._mirrorings), self.window
        projection = self.scatter.projection
        self._view(replace(projection, axes=projection.axes * signs[:, None]), "Mirrored")
        self.scatter = replace(self.scatter, window=window.around(signs * window.centre))

    @key("tab", shown="Tab", hint="explain")
    def explain(self) -> None:
        """Rank the variables that make each group here different"""
        from iec_tui.tui.screens.ranking import RankingScreen

        panel = replace(self.snapshot.focused, projection=self.scatter.projection, colouring=self.scatter.partitioning)
        steered = [screen for screen in self.desk.screens if isinstance(screen, Zoom) and not screen._is_on_grid()]
        self.desk.close(keep=1)
        for screen in (*steered, RankingScreen(self.desk, panel)):  # They exist nowhere else, so Tab must return there.
            self.desk.open(screen)

    @key("t", hint="tour")
    def tour_rated(self) -> None:
        """Tour through the rated panels, or all nine if none is rated"""
        self._glide([place for place, panel in enumerate(self.snapshot.panels) if panel.rating] or range(len(DIGITS)))

    @key(*DIGITS, shown="1-9")
    def glide(self, name: str) -> None:
        """Glide to that panel"""
        self._glide([int(name) - 1])

    @key("v", hint="colour")
    def colour(self) -> None:
        """Colour by any variable"""
        table = self.snapshot.table

        def by(name: str) -> None:
            if name not in table.variables:
                colouring = None
            elif name in table.categories or table.variables[name].form == "string":
                colouring = Colouring(making.by_column(table, name))
            else:
                colouring = Colouring(making.by_quantiles(table, name, 6), ordered=True)
            self.scatter = replace(self.scatter, colouring=colouring, numbered=not self.desk.inks.depth)

        choose_name(self.desk, "Colour by", [*table.variables, "(density)"], by)

    @key("w", hint="rows")
    def rows(self) -> None:
        """Show the rows under the cursor, nearest first"""
        order, first = (
            NearestTo(self.scatter.projection, self.window, self.point),
            list(self.scatter.projection.heaviest()),
        )
        self.desk.open(Rows(self.desk, "Nearest the cursor", lambda _: order, first))

    @key("b", hint="bookmark")
    def bookmark(self) -> None:
        """Bookmark this view, for the report and for b on the grid"""
        scatter, offered = self.scatter, f"view {len(self.snapshot.state.bookmarks) + 1}"

        def keep(name: str) -> None:
            mark = Bookmark(name or offered, scatter.projection, scatter.window, scatter.partitioning)
            self.change(lambda run: run.bookmark(mark), lambda _: self.desk.tell(f"Bookmarked as '{mark.name}'"))

        ask(self.desk, "Name", keep, offered)

    @key("c")
    def copy(self) -> None:
        """Copy the formulas as SQL, and show them"""
        formulas = printable(
            ", ".join(
                f"{self.scatter.projection.formula(axis, exact=True)} AS {name}" for axis, name in enumerate("xy")
            )
        )
        self.desk.host.copy_to_clipboard(formulas)
        self.desk.tell(f"Copied: {formulas}")

    @key("e", hint="export")
    def export(self) -> None:
        """Export this view: figure, report, rows or model"""
        snapshot, scatter = self.snapshot, self.scatter

        def subject() -> Subject:
            return Subject(
                snapshot, scatter, scatter.partitioning or making.by_clumps(snapshot.table, scatter.projection)
            )

        dialogs.export_to(self.desk, "-report.html", KINDS, lambda *target: export(subject(), *target))

    def deliver(self, drawn: tuple[Drawn, Scatter]) -> None:
        super().deliver(drawn)
        if tour := self.tour:
            self.desk.host.when_shown(lambda: self._next_frame(tour))

    def _glide(self, places: Sequence[int]) -> None:
        here, panels = self.scatter.projection, self.snapshot.panels
        stops = {f"panel {place + 1}": panels[place].projection.carried_to(here.space) for place in places}
        elsewhere = {
            title: axes for title, axes in stops.items() if axes is not None and not np.allclose(axes, here.axes)
        }
        if not elsewhere:
            raise IecError("That is this same view", "Rate other projections, or press another panel's number")
        self._earlier.append((self.scatter, self.heading))
        self.tour = Tour.from_now(
            [here, *(Projection(here.space, axes) for axes in elsewhere.values())], ["", *elsewhere]
        )
        self._next_frame(self.tour)

    def _next_frame(self, tour: Tour) -> None:
        if tour is self.tour:
            projection, heading, is_over = tour.now()
            self._view(replace(projection), heading)
            self.tour, self.is_moving = None if is_over else tour, not is_over

    def _stop_tour(self) -> None:
        if self.tour and self.drawn:
            self.scatter, self.heading = self.drawn[1], "Stopped"  # On the frame that the user saw.
        self.tour, self.is_moving = None, False

    def _view(self, projection: Projection, heading: str = "Steered") -> None:
        if not self.tour:
            self._earlier.append((self.scatter, self.heading))
        self.scatter = replace(self.scatter, projection=projection, window=None)
        self.heading, self.corners = heading, []

    def _with_cursor(self) -> list[Floats]:
        repeated = self.corners and np.array_equal(self.corners[-1], self.point)
        return self.corners if repeated else [*self.corners, self.point]

    def _gated(self) -> None:
        self._earlier.append(None)
        self.desk.tell("Gated. Draw more, or Tab to see what is different about it; u undoes")

    def _is_on_grid(self) -> bool:
        return any(
            np.array_equal(panel.projection.axes, self.scatter.projection.axes) for panel in self.snapshot.panels
        )
