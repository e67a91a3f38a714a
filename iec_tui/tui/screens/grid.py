"""The nine panels."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from iec_tui.data.variables import LABEL, TURNED_OFF
from iec_tui.display import exact, listed
from iec_tui.errors import IecError
from iec_tui.evolution.breeding import ELITE, SELECTED
from iec_tui.exploration.exploration import Exploration
from iec_tui.exploration.snapshot import Panel, Snapshot
from iec_tui.exploration.state import Mode
from iec_tui.partitions.centres import Centres
from iec_tui.plot.inks import BOLD
from iec_tui.plot.picture import Line
from iec_tui.plot.scatter import Colouring, Drawn, Scatter, render
from iec_tui.results.export import KINDS, Subject, export
from iec_tui.results.report import scatter_of
from iec_tui.tui import dialogs
from iec_tui.tui.keys import ARROWS, DIGITS, ENTER, key
from iec_tui.tui.lines import beside, line_of, width_of
from iec_tui.tui.panels import framed
from iec_tui.tui.screen import Mouse, Page
from iec_tui.tui.screens.ask import ask, choose_name, whole_number
from iec_tui.tui.screens.ranking import RankingScreen
from iec_tui.tui.screens.variables import Variables
from iec_tui.tui.screens.zoom import Zoom

if TYPE_CHECKING:
    from iec_tui.tui.desk import Desk

_NEXT_RATING = {0: SELECTED, ELITE: 0}


class Grid(Page):
    title = "the nine panels"
    about = (
        "Each panel shows your rows from another angle. Rate those with a pattern, and Enter breeds nine more "
        "like them. When you see groups, Tab tells you what makes each one different."
    )

    def __init__(self, desk: "Desk") -> None:
        super().__init__(desk)
        self.shown = desk.snapshot  # The frames never run ahead of the pictures in them.
        self.drawn: list[tuple[Drawn, list[Line]]] = []
        self._drawn_for: tuple[Scatter, ...] = ()

    def update(self) -> None:
        snapshot, inks, (width, height) = self.snapshot, self.desk.inks, self._inner_size()
        scatters = tuple(self._scatter(panel) for panel in snapshot.panels)
        if scatters == self._drawn_for:
            self.shown = snapshot

        def stages() -> Iterator[list[tuple[Drawn, list[Line]]]]:
            for table in snapshot.table.stages:
                yield [(drawn, drawn.picture.lines()) for drawn in render(table, scatters, width, height, inks)]

        def deliver(drawn: list[tuple[Drawn, list[Line]]]) -> None:
            self.drawn, self._drawn_for, self.shown = drawn, scatters, snapshot

        self.desk.workers.look("grid", (snapshot.table, scatters, width, height, inks), stages, deliver)

    def status(self) -> str:
        state = self.shown.state
        latest = len(state.history.generations) - 1
        parts = [f"Generation {state.history.position}" + (f" of {latest}" if state.history.position < latest else "")]
        parts += [f"clusters, K={state.k}"] * (state.mode == "clusters") + ["paper"] * state.paper
        parts += [f"inside {partition.name}" for partition in state.drilled[-1:]]
        return " · ".join([*parts, self.rows_behind(self.drawn[0][0].rows if self.drawn else None, self.shown.table)])

    def legend(self, width: int) -> Line:
        scatter = self._scatter(self.shown.focused)
        if scatter.colouring is None:
            return line_of(self.shown.whole.origin.title[:width])
        return line_of(scatter.colouring.legend(self.desk.inks, width, scatter.numbered))

    def body(self) -> list[Line]:
        (width, height), frames = self._inner_size(), []
        for place, panel in enumerate(self.shown.panels):
            drawn, picture = self.drawn[place] if self.drawn else (None, [])
            focused = place == self.shown.state.focus
            frames.append(
                framed(
                    place + 1, panel, picture, drawn.off_view if drawn else 0, focused, width, height, self.desk.inks
                )
            )
        return [line for row in range(3) for line in beside(*frames[3 * row : 3 * row + 3])]

    def panes(self) -> list[tuple[int, int, tuple[int, int]]]:
        width, height = self._inner_size()
        return [(1 + x * (width + 2), 1 + y * (height + 2), (width, height)) for y in range(3) for x in range(3)]

    def remark(self) -> str:
        table, state = self.shown.whole, self.shown.state
        if codes := table.suspected_codes:
            shown = listed(list(dict.fromkeys(map(exact, codes.values()))), 2)
            return f"{shown} looks like a code for missing: press a to accept that (in {listed(list(codes), 2)})"
        if state.mode == "clusters":
            if (chosen := state.setup.chosen) and not isinstance(chosen.rule, Centres):
                return f"k sets K, and x the shared view. m returns to the colours of {chosen.title}"
            view = listed(list(self.shown.focused.projection.heaviest()), 2)
            return f"k sets K, and x the view that all nine share (now of {view})"
        if state.history.is_untouched:
            numbers = [
                v for v in table.variables.values() if v.kind == "number" and v.undrawn not in ("", TURNED_OFF, LABEL)
            ]
            left_out = [f"not drawn: {listed([f'{v.name} ({v.undrawn})' for v in numbers], 3)}"] * bool(numbers)
            return f"Notes (v for all): {'; '.join(notes)}" if (notes := [*table.report.notes, *left_out]) else ""
        return "Backspace returns to the outer rows" if state.drilled else ""

    def footer(self) -> Line:
        state = self.shown.state
        if state.history.is_untouched and state.mode == "projections" and not state.drilled:
            welcome = line_of(
                "Press ", ("1-9", BOLD), " on the plots with a pattern, then ", ("Enter", BOLD), " for better ones.  "
            )
            rest = [*line_of(("Tab", BOLD), " explain  ", ("z", BOLD), " zoom  "), *line_of(("q", BOLD), " quit  ")]
            return [
                *welcome,
                *(rest if width_of([*welcome, *rest]) + 6 <= self.width else []),
                *line_of(("?", BOLD), " help"),
            ]
        return super().footer()

    def mouse(self, event: Mouse) -> None:
        width, height = self._inner_size()
        column, row = event.x // (width + 2), event.y // (height + 2)
        if event.action in ("up", "double") and column in range(3) and row in range(3):
            self.change(lambda run: run.rate(3 * row + column, ELITE if event.action == "double" else SELECTED))

    @key(*DIGITS, shown="1-9", hint="rate")
    def rate(self, name: str) -> None:
        """Rate that panel: once 5, twice 10 (it survives as an elite), again 0. Or click, and double click"""
        place = int(name) - 1
        self.change(lambda run: run.rate(place, _NEXT_RATING.get(run.panels[place].rating, ELITE)))

    @key(*ENTER, shown="Enter", hint="breed")
    def breed(self) -> None:
        """Breed the next nine. With nothing rated: other children of the same parents"""
        self._renew(Exploration.breed)

    @key("tab", shown="Tab", hint="explain")
    def explain(self) -> None:
        """Rank the variables that make each group different"""
        self.desk.open(RankingScreen(self.desk, self.snapshot.focused))

    @key("z", hint="zoom")
    def zoom(self) -> None:
        """Enlarge the focused panel, to read its axes, steer it, or draw a gate around a clump"""
        self.desk.open(Zoom(self.desk, self._scatter(self.snapshot.focused), f"Panel {self.snapshot.state.focus + 1}"))

    @key("[", "]", shown="[ ]", hint="history")
    def step(self, name: str) -> None:
        """Back and forth through the generations. Breeding from an old one loses none"""
        history = self.snapshot.state.history
        if 0 <= (place := history.position + (1 if name == "]" else -1)) < len(history.generations):
            self._renew(lambda run: run.go_to(place))

    @key("e", hint="export")
    def export(self) -> None:
        """Export the focused panel: rows, model, figure or report"""
        snapshot = self.snapshot
        dialogs.export_to(self.desk, "-report.html", KINDS, lambda *target: export(Subject.of_panel(snapshot), *target))

    @key("m", hint="mode")
    def switch_mode(self) -> None:
        """Switch between breeding projections, and breeding distances for k-means clusters"""
        state = self.snapshot.state
        mode: Mode = "clusters" if state.mode == "projections" else "projections"
        self._renew(lambda run: run.set_mode(mode), lambda _: self._tell_k(suggested=state.k is None))

    @key("p", hint="divide")
    def divide(self) -> None:
        """Colour the panels by clumps, a column, ranges, quantiles or a condition"""
        dialogs.divide_rows(self.desk, self.snapshot.focused, lambda _: self._leave_clusters())

    @key("n", hint="new")
    def something_new(self) -> None:
        """Nine panels unlike all that you have seen"""
        self._renew(Exploration.something_new)

    @key("s", hint="simplify")
    def simplify(self) -> None:
        """Rewrite the focused view with the fewest variables that keep its picture"""

        def count(snapshot: Snapshot) -> int:
            return len(snapshot.focused.projection.heaviest())

        before = count(self.snapshot)
        self._renew(
            Exploration.simplify, lambda _: self.desk.tell(f"It takes {count(self.snapshot)} of its {before} variables")
        )

    @key("v", hint="variables")
    def variables(self) -> None:
        """The variables: turn them on or off, transform them, choose the label"""
        self.desk.open(Variables(self.desk))

    @key(*ARROWS, shown="arrows")
    def move(self, name: str) -> None:
        """Move the focus"""
        (across, down), (row, column) = ARROWS[name], divmod(self.snapshot.state.focus, 3)
        self.change(lambda run: run.focus(3 * ((row + down) % 3) + (column + across) % 3))

    @key(" ", shown="Space")
    def rate_focused(self) -> None:
        """Rate the focused panel"""
        self.rate(str(self.snapshot.state.focus + 1))

    @key("+", "=", "-", shown="+ -")
    def adjust(self, name: str) -> None:
        """Raise or lower the focused panel's rating by one"""
        rating = min(max(self.snapshot.focused.rating + (-1 if name == "-" else 1), 0), ELITE)
        self.change(lambda run: run.rate(run.state.focus, rating))

    @key("i")
    def immigrate(self) -> None:
        """Put random immigrants in the unrated places"""
        self._renew(Exploration.immigrate)

    @key("h")
    def highlight(self) -> None:
        """Highlight each partition in turn against the rest in grey"""
        partitioning, now = self.snapshot.focused.colouring, self.snapshot.state.setup.highlight
        if partitioning is None:
            raise IecError("There are no partitions to highlight", "Make some with p, or draw a gate under z")
        order = [None, *partitioning.names, None]
        self.change(lambda run: run.highlight(order[order.index(now) + 1 if now in order else 1]))

    @key("k")
    def set_k(self) -> None:
        """Set the number of clusters"""
        self._needs_clusters()
        offered = str(self.snapshot.state.k)
        ask(
            self.desk,
            "Number of clusters",
            lambda k: self._renew(partial(Exploration.set_k, k=whole_number(k)), lambda _: self._tell_k(False)),
            offered,
        )

    @key("x")
    def share_plane(self) -> None:
        """Show the clusters in the plane of two variables"""
        self._needs_clusters()
        space = self.snapshot.focused.projection.space
        dialogs.pick_plane(self.desk, space, lambda plane: self.change(lambda run: run.share_view(plane)))

    @key("b")
    def recall(self) -> None:
        """Bring back a bookmarked view"""
        marks = {mark.name: mark for mark in self.snapshot.state.bookmarks}
        if not marks:
            raise IecError("There are no bookmarks yet", "Press z, and then b, to make one")
        choose_name(
            self.desk, "Bookmark", marks, lambda name: self.desk.open(Zoom(self.desk, scatter_of(marks[name]), name))
        )

    @key("a")
    def accept_codes(self) -> None:
        """Accept the suspected code for missing values"""
        table = self.snapshot.whole
        if not table.suspected_codes:
            raise IecError("No value looks like a code for missing", "Declare one with --missing")
        entries = [f"{name}={exact(code)}" for name, code in table.suspected_codes.items()]
        reading = replace(table.origin.reading, missing=(*table.origin.reading.missing, *entries))
        self._renew(
            lambda run: run.choose(table.choices, reading),
            lambda _: self.desk.tell("Those values are now gaps; u undoes that"),
        )

    @key("backspace", shown="Bksp")
    def come_back(self) -> None:
        """Come back from a partition that you drilled into"""
        if self.snapshot.state.drilled:
            self._renew(Exploration.come_back)

    def _renew(self, make: Callable[[Exploration], object], then: Callable[[object], object] | None = None) -> None:
        self.desk.workers.cancel("grid")  # No point in sharpening what is about to go.
        self.change(make, then)

    def _leave_clusters(self) -> None:
        if self.snapshot.state.mode == "clusters":
            told = "Back to the projections, since each clustering has colours of its own; m returns"
            self._renew(lambda run: run.set_mode("projections"), lambda _: self.desk.tell(told))

    def _needs_clusters(self) -> None:
        if self.snapshot.state.mode != "clusters":
            raise IecError("That key is for clusters mode", "Press m first")

    def _tell_k(self, suggested: bool) -> None:
        k = self.snapshot.state.k or 0
        found = max(panel.clusters.n_groups if panel.clusters else k for panel in self.snapshot.panels)
        if found < k:
            self.desk.tell(f"The rows have too few different values for K={k}, so there are {found} clusters")
        elif suggested:
            self.desk.tell(f"The data suggests K={k}. Rate the panels whose colours fit the clumps")

    def _scatter(self, panel: Panel) -> Scatter:
        colouring = Colouring(panel.colouring, self.snapshot.state.setup.highlight) if panel.colouring else None
        return Scatter(panel.projection, colouring, numbered=bool(panel.clusters) or not self.desk.inks.depth)

    def _inner_size(self) -> tuple[int, int]:
        return self.width // 3 - 2, self.height // 3 - 2
