"""What is drawn on and around an enlarged view: rulers, and the outlines of gates."""

from itertools import pairwise

import numpy as np
from rich.segment import Segment
from rich.style import Style

from iec_tui.arrays import Floats
from iec_tui.plot.axes import ticks
from iec_tui.plot.inks import Inks
from iec_tui.plot.picture import Line, Picture
from iec_tui.projection import Projection, Window

GUTTER, RULER_LINES = 8, 2


def with_rulers(picture: Picture, projection: Projection, window: Window, inks: Inks) -> list[Line]:
    """GUTTER wider, and RULER_LINES taller."""
    height, width = picture.glyphs.shape
    up = {
        picture.cell_at(window.shares(np.array([0, place])))[1]: label
        for place, label in ticks(projection, 1, window.bottom, window.top, max(height // 3, 3))
    }
    lines = []
    for y, line in enumerate(picture.lines()):
        label = up.get(y, "")
        label = label if len(label) < GUTTER else "…" + label[2 - GUTTER :]  # What changes is at the end.
        lines.append([Segment(f"{label:>{GUTTER - 1}}{'┤' if label else '│'}", inks.grey), *line])
    rule, labels = ["─"] * width, ""
    for place, label in sorted(ticks(projection, 0, window.left, window.right, max(width // 8, 3))):
        x = picture.cell_at(window.shares(np.array([place, 0])))[0]
        start = GUTTER + x - len(label) // 2
        if 0 <= x < width and len(labels) < start <= GUTTER + width - len(label):
            rule[x], labels = "┬", labels.ljust(start) + label
    return [*lines, [Segment(f"{'└':>{GUTTER}}{''.join(rule)}", inks.grey)], [Segment(labels, inks.grey)]]


def trace(picture: Picture, window: Window, corners: Floats, mark: str, style: Style) -> None:
    """Draw the outline through `corners`, wherever it hides no row."""
    shares = np.clip(window.shares(corners), -10, 10)
    for start, end in pairwise([*shares, shares[0]]):
        steps = int((abs(end - start) * picture.glyphs.shape[::-1]).max()) + 2
        for share in np.linspace(start, end, steps):
            x, y = picture.cell_at(share)
            if picture.is_blank(x, y):
                picture.put(x, y, mark, style)
