"""The nine panels."""

from collections.abc import Callable, Mapping, Sequence

from rich.cells import cell_len, set_cell_size
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Grid
from textual.message import Message

from iec_tui.data.table import Table
from iec_tui.display import counted, exact, listed, percent
from iec_tui.evolution.breeding import ELITE, POPULATION, SELECTED
from iec_tui.exploration.exploration import Exploration
from iec_tui.exploration.snapshot import Panel, Snapshot
from iec_tui.plot.inks import BOLD, DIM
from iec_tui.tui.drawing import Order, PanelPicture, draw_panels, scatter_of
from iec_tui.tui.palette import Command
from iec_tui.tui.screens.enlarged import EnlargedScreen
from iec_tui.tui.screens.page import ENTER, whole_number
from iec_tui.tui.screens.panel_page import COUNT, DIVIDE, ENLARGE, EXPLAIN, EXPORT, VARIABLES, PanelPage
from iec_tui.tui.session import Session
from iec_tui.tui.widgets.panel import PanelView, leading

_NEXT_RATING = {0: SELECTED, ELITE: 0}
_STANDS_OUT = 2  # Times the mean weight.
_ARROWS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}


class GridScreen(PanelPage):
    ABOUT = (
        "Each panel shows your rows another way. A plane looks at them from one angle, and a map keeps each row near "
        "the rows most like it. Rate the panels in which you see a pattern, and Enter breeds nine more like them. "
        "A title says how many groups the data bears out in that view, and each group has a colour. Tab tells you "
        "what makes each one different."
    )
    BINDINGS = [
        Binding(
            "space",
            "rate",
            "rate",
            key_display="1-9",
            tooltip="Rate a panel: once 5, twice 10 (it stays), again 0. Or click it, or press Space",
        ),
        *(Binding(str(place + 1), f"rate({place})", show=False) for place in range(POPULATION)),
        Binding(ENTER, "breed", "breed", key_display="enter", tooltip="Breed the next nine from the rated panels"),
        EXPLAIN,
        ENLARGE,
        EXPORT,
        Binding(
            "left_square_bracket", "step(-1)", "before", show=False, key_display="[", tooltip="The generation before"
        ),
        Binding(
            "right_square_bracket", "step(1)", "after", show=False, key_display="]", tooltip="The generation after"
        ),
        Binding("n", "something_new", "new", show=False, tooltip="New panels, unlike all that you have seen"),
        Binding("m", "switch_mode", "mode", show=False, tooltip="Mode: breed views, or distances for k-means clusters"),
        COUNT,
        DIVIDE,
        VARIABLES,
        Binding("right", "move(1, 0)", show=False, key_display="arrows", tooltip="Move the focus"),
        *(Binding(key, f"move{step}", show=False) for key, step in _ARROWS.items() if key != "right"),
        Binding("backspace", "come_back", "come back", key_display="bksp", tooltip="Come back out of this group"),
    ]
    PALETTE = [
        Command("ask_rating", "Rate the focused panel from 0 to 10…"),
        Command("simplify", "Simplify the focused view to the fewest variables that keep its picture"),
        Command("immigrate", "Put random immigrants in the unrated places"),
        Command("highlight", "Highlight one group in all nine panels…"),
        Command("share_plane", "Show the clusters in the plane of two variables…"),
        Command("recall", "Bring back a bookmarked view…"),
    ]

    class Drawn(Message):
        """All nine places have a picture."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._views = [PanelView(place) for place in range(POPULATION)]
        self._pictures: dict[Order, PanelPicture] = {}
        self._shown: Snapshot | None = None  # The titles and the status never run ahead of the pictures.
        self._placed: dict[int, PanelPicture] = {}
        self._was_inside = False

    def compose_body(self) -> ComposeResult:
        yield Grid(*self._views)

    # Showing

    def update_body(self) -> None:
        early, snapshot = self.session.early, self.snapshot if self.session.is_open else None
        panels = early if early is not None else dict(enumerate(snapshot.panels if snapshot else ()))
        orders = {place: self._order(panel) for place, panel in panels.items()}
        self._request(tuple(orders.values()))
        if not all(order in self._pictures for order in orders.values()):
            return
        self._placed = {place: self._pictures[order] for place, order in orders.items()}
        focus = snapshot.state.focus if snapshot and early is None else None
        for place, view in enumerate(self._views):
            view.caption(panels.get(place), place == focus, self.inks)
            view.plot.show(self._placed[place].lines if place in panels else ())
        if snapshot and early is None and snapshot is not self._shown:
            self._shown = snapshot
            self.post_message(self.Drawn())
            if self._was_inside != bool(snapshot.state.drilled):
                self._was_inside = not self._was_inside
                self.refresh_bindings()

    def _order(self, panel: Panel) -> Order:
        highlight = self.snapshot.state.setup.highlight if self.session.is_open else None
        width, height = (min(side) for side in zip(*(view.plot.size for view in self._views)))
        return Order(panel.table, scatter_of(panel, highlight, self.inks), (max(width, 1), max(height, 1)), self.inks)

    def _request(self, orders: tuple[Order, ...]) -> None:
        known = {order: self._pictures[order] for order in orders if order in self._pictures}
        is_early = self.session.early is not None

        def deliver(pictures: Mapping[Order, PanelPicture]) -> None:
            self._pictures = dict(pictures)

        self.job("pictures", (orders, is_early), lambda: draw_panels(orders, known, only_first=is_early), deliver)

    def status(self) -> str:
        if self._shown is None:
            return "Looking for patterns…"
        state, table = self._shown.state, self._shown.table
        latest = len(state.history.generations) - 1
        parts = [f"Generation {state.history.position}" + (f" of {latest}" if state.history.position < latest else "")]
        if state.mode == "clusters":
            parts.append(f"clusters, K={state.k}")
        if state.paper:
            parts.append("paper")
        parts += [f"inside {partition.name}" for partition in state.drilled[-1:]]
        counts = sorted({picture.rows for picture in self._placed.values()})
        parts.append(self.rows_behind(counts[-1] if counts else None, table))
        if len(counts) > 1:
            parts.append(f"maps of {counts[0]:,}")
        return " · ".join(parts)

    def aside(self, width: int) -> Text:
        if self._shown is None or self.session.early is not None:
            return Text("making maps…" if self.session.early else "", DIM)
        state, panel = self._shown.state, self._shown.focused
        if panel.colouring and panel.colouring is self._shown.colouring:
            scatter = scatter_of(panel, state.setup.highlight, self.inks)
            return scatter.colouring.legend(self.inks, width, scatter.numbered) if scatter.colouring else Text()
        if state.is_untouched:
            hint = Text.assemble("Press ", ("1-9", BOLD), " on plots with a pattern, then ", ("Enter", BOLD))
        else:
            hint = Text("each colour is a group", DIM)
        return hint if hint.cell_len <= width else Text()

    def note(self) -> str:
        if self._shown is None or self.session.early is not None:
            return ""
        table, state, panel = self._shown.whole, self._shown.state, self._shown.focused
        if codes := table.suspected_codes:
            shown = listed(list(dict.fromkeys(map(exact, codes.values()))), 2)
            return f"{shown} looks like a code for missing; v lets you accept that (in {listed(list(codes), 2)})"
        is_first = state.is_untouched and state.mode == "projections" and not state.focus
        if is_first and (notes := _first_notes(table, self.snapshot.panels)):
            rest = "… v shows the rest"
            fits = cell_len(notes) <= self.size.width
            return notes if fits else set_cell_size(notes, max(self.size.width - len(rest), 0)).rstrip() + rest
        parts = [f"Panel {state.focus + 1}: {panel.kind}, {panel.origin}"]
        if (picture := self._placed.get(state.focus)) and picture.off_view:
            parts.append(f"{counted(picture.off_view, 'row')} beyond the frame")
        if state.setup.chosen and panel.given is state.setup.chosen:
            parts.append("coloured by your groups; p changes that")
        return " · ".join([*parts, _weighing(panel.heaviest)])

    # Rating and breeding

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        state = self.snapshot.state if self.session.is_open else None
        applies = {
            "come_back": state and state.drilled,
            "share_plane": state and state.mode == "clusters",
            "recall": state and state.bookmarks,
        }
        return bool(applies.get(action, True)) and super().check_action(action, parameters)

    def on_screen_resume(self) -> None:
        if self.session.is_open and self.snapshot.is_steered:  # What is exported from here is what shows here.
            self.change(Exploration.unsteer)

    def on_panel_view_clicked(self, event: PanelView.Clicked) -> None:
        self.action_rate(event.place)

    def action_rate(self, place: int | None = None) -> None:
        place = self.snapshot.state.focus if place is None else place
        self.change(lambda run: run.rate(place, _NEXT_RATING.get(run.panels[place].rating, ELITE)))

    def action_ask_rating(self) -> None:
        def rate(text: str) -> None:
            self.change(lambda run: run.rate(run.state.focus, whole_number(text)))

        self.ask("Rating, from 0 to 10", rate, str(self.snapshot.focused.rating))

    def action_move(self, across: int, down: int) -> None:
        row, column = divmod(self.snapshot.state.focus, 3)
        self.change(lambda run: run.focus(3 * ((row + down) % 3) + (column + across) % 3), is_minor=True)

    def action_breed(self) -> None:
        self._renew(Exploration.breed)

    def action_something_new(self) -> None:
        self._renew(Exploration.something_new)

    def action_immigrate(self) -> None:
        self._renew(Exploration.immigrate)

    def action_come_back(self) -> None:
        self._renew(Exploration.come_back)

    def action_step(self, by: int) -> None:
        history = self.snapshot.state.history
        if 0 <= history.position + by < len(history.generations):
            self._renew(lambda run: run.go_to(history.position + by))

    def action_simplify(self) -> None:
        before = len(self.snapshot.focused.view.heaviest())

        def tell(_: object) -> None:
            self.tell(f"It takes {len(self.snapshot.focused.view.heaviest())} of its {before} variables")

        self._renew(Exploration.simplify, tell)

    def action_switch_mode(self) -> None:
        state = self.snapshot.state

        def tell(_: object) -> None:
            if state.k is None:
                self.tell(f"The data suggests K={self.snapshot.state.k}; k sets it. Rate the colours that fit the view")

        self._renew(lambda run: run.set_mode("clusters" if state.mode == "projections" else "projections"), tell)

    def _renew(self, make: Callable[[Exploration], object], then: Callable[[object], object] | None = None) -> None:
        self.stop_jobs(only_running=True)  # No point in sharpening what is about to go.
        self.change(make, then)

    # From the palette

    def action_highlight(self) -> None:
        partitioning, none = self.snapshot.focused.partitioning, "(none)"

        def highlight(name: str) -> None:
            self.change(lambda run: run.use(partitioning, name) if name in partitioning.names else run.highlight(None))

        self.pick("Highlight", [*partitioning.names, none], highlight)

    def action_share_plane(self) -> None:
        self.pick_plane(Exploration.share_view)

    def action_recall(self) -> None:
        marks = {mark.name: mark for mark in self.snapshot.state.bookmarks}

        def recall(name: str) -> None:
            page = EnlargedScreen(self.session, marks[name])
            self.change(lambda run: run.steer(marks[name].view, name), lambda _: self.open(page))

        self.pick("Bookmark", marks, recall)


def _weighing(weights: Mapping[str, float]) -> str:
    """The variables that weigh most, unless none stands out."""
    total, named = sum(weights.values()), leading(weights)
    if len(weights) > len(named) and weights[named[0]] < _STANDS_OUT * total / len(weights):
        return f"{len(weights):,} variables of about equal weight"
    shares = [f"{name} {percent(weights[name] / total)}" for name in named]
    return listed([*shares, *list(weights)[len(named) :]], len(named))


def _first_notes(table: Table, panels: Sequence[Panel]) -> str:
    """The columns that are in no view, and what reading the file had to decide."""
    by_reason: dict[str, dict[str, None]] = {}
    drawn = {variable.embedding for variable in table.drawn if variable.embedding}
    shown = {name for panel in panels for name in panel.heaviest}
    for variable in table.variables.values():
        name = variable.embedding or variable.name
        if (variable.undrawn or name not in shown) and variable.embedding not in drawn:
            by_reason.setdefault(variable.undrawn or "not yet", {})[name] = None
    fewest_first = sorted(by_reason.items(), key=lambda item: len(item[1]))
    left_out = "; ".join(f"{listed([*names], 3)} ({reason})" for reason, names in fewest_first)
    notes = {"In no view": left_out, "Reading": "; ".join(table.report.notes)}
    return ". ".join(f"{title}: {words}" for title, words in notes.items() if words)
