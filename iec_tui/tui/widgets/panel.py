"""One of the nine panels: a line that says what it is and how it is rated, over its picture."""

from collections.abc import Mapping
from dataclasses import dataclass

from rich.cells import cell_len
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.message import Message

from iec_tui.display import printable, shorten
from iec_tui.evolution.breeding import ELITE
from iec_tui.exploration.snapshot import Panel
from iec_tui.plot.inks import BEST, BOLD, GOOD, PLAIN, REVERSED, Inks
from iec_tui.tui.widgets.plot import Plot
from iec_tui.tui.widgets.words import Words, spread

_MOST_NAMED = 4
_LEAST_WEIGHT = 0.02  # Of the heaviest variable's, for another to be named.
_LEAST_ROOM = 7  # Cells in which a name can still be recognised.
_SHARE_OF_MANY = 0.5  # If the named ones weigh less than this, a map is of many variables and of none of them.


class PanelView(Vertical):
    @dataclass
    class Clicked(Message):
        place: int

    def __init__(self, place: int) -> None:
        super().__init__(classes="-last" if place % 3 == 2 else "")
        self.place, self.plot, self._caption = place, Plot(), Words()

    def compose(self) -> ComposeResult:
        yield self._caption
        yield self.plot

    def on_click(self, event: events.Click) -> None:
        self.post_message(self.Clicked(self.place))

    def caption(self, panel: Panel | None, is_focused: bool, inks: Inks) -> None:
        """The rating is spelled out, since colour may be absent. With no panel, it is still being made."""
        title, rating = (panel.title, panel.rating) if panel else ("…", 0)
        width = self._caption.size.width
        style = BEST if rating == ELITE else GOOD if rating else PLAIN if is_focused else inks.grey
        left = Text.assemble((f"[{self.place + 1}]", REVERSED + BOLD if is_focused else BOLD))
        left.append(f" {printable(title)} ", style if rating else PLAIN)
        right = Text(f" rated {rating}", style) if rating else Text()
        if panel and (about := _about(panel, width - left.cell_len - right.cell_len - 2)):
            right = Text.assemble((f" {about}", inks.grey), right)
        rule = Text("━" if is_focused or rating else "─", style)
        self._caption.show(spread(left, right, width, rule))


def _about(panel: Panel, width: int) -> str:
    """As much as fits of "map of a, b, c". A plane goes by its variables alone."""
    weights, kind = panel.heaviest, panel.kind
    named, lead = leading(weights), "map of " if kind == "map" and not panel.clusters else ""
    if lead and sum(weights[name] for name in named) < _SHARE_OF_MANY * sum(weights.values()):
        forms = [f"map, {printable(panel.origin)}", f"map of {len(weights):,} variables"]
    else:
        forms = [lead + ", ".join(map(printable, named[:count])) for count in range(len(named), 1, -1)]
        for count in (2, 1):
            if (each := (width - len(lead) + 2) // count - 2) >= _LEAST_ROOM and len(named) >= count:
                forms.append(lead + ", ".join(list(shorten(named, each).values())[:count]))
    return next((form for form in [*forms, kind] if cell_len(form) <= width), "")


def leading(weights: Mapping[str, float]) -> list[str]:
    """The few variables that weigh most."""
    first = list(weights)[:_MOST_NAMED]
    return [name for name in first if weights[name] >= _LEAST_WEIGHT * weights[first[0]]]
