"""The one widget."""

from collections.abc import Sequence

from rich.segment import Segment
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from iec_tui.plot.inks import PLAIN
from iec_tui.plot.picture import Line


class Canvas(Widget):
    """Shows finished lines, and sends the terminal only the stretch of each that changed."""

    ALLOW_SELECT = False
    lines: Sequence[Line] = ()

    def show(self, lines: Sequence[Line]) -> None:
        before, self.lines = self.lines, lines
        if len(before) != len(lines):
            self.refresh()
        elif changes := [_change(old, new, y) for y, (old, new) in enumerate(zip(before, lines)) if old != new]:
            self.refresh(*changes)

    def render_line(self, y: int) -> Strip:
        line = self.lines[y] if y < len(self.lines) else []
        # Under NO_COLOR, Textual raises on a segment without a style.
        return Strip([Segment(text, style or PLAIN) for text, style, _ in line]).adjust_cell_length(
            self.size.width, PLAIN
        )


def _change(old: Line, new: Line, y: int) -> Region:
    width = max(Segment.get_line_length(old), Segment.get_line_length(new))
    start, end = _shared(old, new), width - _shared(old[::-1], new[::-1])
    return Region(start, y, end - start, 1) if start < end else Region(0, y, width, 1)


def _shared(old: Line, new: Line) -> int:
    """The width of what both lines start with."""
    width = 0
    for first, second in zip(old, new):
        if first != second:
            break
        width += first.cell_length
    return width
