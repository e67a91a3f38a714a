"""What surrounds an enlarged view: rulers, the variables' bars, and the outlines of gates."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from rich.cells import set_cell_size
from rich.segment import Segment
from rich.style import Style
from rich.text import Text

from iec_tui.arrays import Floats
from iec_tui.display import shorten
from iec_tui.plot.axes import ticks
from iec_tui.plot.inks import BOLD, Inks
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
    for place, label in sorted(ticks(projection, 0, window.left, window.right, max(width // 10, 3))):
        x = picture.cell_at(window.shares(np.array([place, 0])))[0]
        start = GUTTER + x - len(label) // 2
        if 0 <= x < width and len(labels) < start <= GUTTER + width - len(label):
            rule[x], labels = "┬", labels.ljust(start) + label
    return [*lines, [Segment(f"{'└':>{GUTTER}}{''.join(rule)}", inks.grey)], [Segment(labels, inks.grey)]]


def variable_bars(
    names: Sequence[str], loadings: Floats | None, weights: Floats | None, width: int, inks: Inks
) -> tuple[Text, list[Text], int]:
    """The titles, a line for each name with its (2, n) `loadings` as bars and its weight, and the names' width."""
    reach = 3 if width < 36 else 5
    titles = "" if loadings is None else f"{'x':^{2 * reach + 3}}{'y':^{2 * reach + 1}}"
    titles += "" if weights is None else " weight" if loadings is None else "  wt"
    room = max(width - len(titles), 1)
    short, lines = shorten(names, room), []
    for place, name in enumerate(names):
        line = Text(set_cell_size(short[name], room))
        for loading in () if loadings is None else loadings[:, place].tolist():
            line += _bar(loading, reach, inks)
        if weights is not None:
            line += f"{weights[place]:7.1%}" if loadings is None else f"{weights[place]:4.0%}"
        lines.append(line)
    return Text(set_cell_size("variable", room) + titles, BOLD), lines, room


def _bar(loading: float, reach: int, inks: Inks) -> Text:
    whole, part = divmod(round(abs(loading) * reach * 2), 2)
    bar = "█" * whole + "▒" * part or ("·" if abs(loading) > 0.005 else "")
    left, right = (bar[::-1], "") if loading < 0 else ("", bar)
    return Text.assemble(f" {left:>{reach}}", ("│", inks.grey), f"{right:<{reach}}")


def trace(picture: Picture, window: Window, corners: Floats, mark: str, style: Style) -> None:
    """Draw the outline through `corners`, wherever it hides no row."""
    shares = np.clip(window.shares(corners), -10, 10)
    for start, end in pairwise([*shares, shares[0]]):
        steps = int((abs(end - start) * picture.glyphs.shape[::-1]).max()) + 2
        for share in np.linspace(start, end, steps):
            x, y = picture.cell_at(share)
            if picture.is_blank(x, y):
                picture.put(x, y, mark, style)
