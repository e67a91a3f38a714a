"""A picture made of characters."""

from collections.abc import Sequence

from rich.segment import Segment
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from iec_tui.plot.inks import PLAIN
from iec_tui.plot.picture import Line


class Plot(Widget):
    """Shows finished lines, and sends only those that change."""

    _lines: Sequence[Line] = ()

    def show(self, lines: Sequence[Line]) -> None:
        before, self._lines = self._lines, lines
        changed = [y for y in range(max(len(before), len(lines))) if before[y : y + 1] != lines[y : y + 1]]
        if changed:
            self.refresh(*(Region(0, y, self.size.width, 1) for y in changed))

    def render_line(self, y: int) -> Strip:
        # After a resize the old lines stay up, cropped, until new ones arrive. NO_COLOR raises on a missing style.
        line = self._lines[y] if y < len(self._lines) else []
        segments = [Segment(text, style or PLAIN) for text, style, _ in line]
        return Strip(segments).adjust_cell_length(self.size.width, PLAIN)
