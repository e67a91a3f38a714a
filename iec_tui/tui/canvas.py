"""The one kind of widget."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from rich.segment import Segment
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from iec_tui.plot.inks import PLAIN
from iec_tui.plot.picture import Line


class Canvas(Widget):
    """Shows its part of the screen's finished lines."""

    DEFAULT_CSS = "Canvas { position: absolute; display: none; background: ansi_default; color: ansi_default; }"
    ALLOW_SELECT = False
    lines: Sequence[Line] = ()
    area = Region()

    def show(self, lines: Sequence[Line], area: Region, changes: Sequence[Region]) -> None:
        self.lines = lines
        if area != self.area:
            self.area, self.display = area, bool(area)
            self.styles.offset, self.styles.width, self.styles.height = area.offset, area.width, area.height
            self.refresh()
        elif mine := [change.translate(-area.offset) for change in changes if area.overlaps(change)]:
            self.refresh(*(change.intersection(area.reset_offset) for change in mine))

    def render_line(self, y: int) -> Strip:
        x, y = self.area.x, self.area.y + y
        line = self.lines[y] if y < len(self.lines) else []
        strip = Strip([Segment(text, style or PLAIN) for text, style, _ in line])  # NO_COLOR raises on no style.
        return strip.crop_extend(x, x + self.size.width, PLAIN)


def changes_between(before: Sequence[Line], after: Sequence[Line]) -> list[Region]:
    """The stretches of `after` that `before` does not have in the same place."""
    changes: list[Region] = []
    for y, (old, new) in enumerate(zip(before, after)):
        if old == new:
            continue
        kept = set(_placed(old))
        for x, segment in _placed(new):
            if (x, segment) in kept:
                continue
            joins = bool(changes) and changes[-1].y == y and x - changes[-1].right < 4
            start = changes.pop().x if joins else x
            changes.append(Region(start, y, x + segment.cell_length - start, 1))
    return changes


def _placed(line: Line) -> Iterator[tuple[int, Segment]]:
    return zip(accumulate((segment.cell_length for segment in line), initial=0), line)
