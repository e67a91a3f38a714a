"""Drawing what surrounds an enlarged view: rulers, the variables' bars, gates and the cursor."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from rich.style import Style

from iec_tui.arrays import Floats
from iec_tui.display import shorten
from iec_tui.plot.axes import ticks
from iec_tui.plot.inks import BOLD, PLAIN, REVERSED, Inks
from iec_tui.plot.picture import Line, Picture
from iec_tui.projection import Projection, Window
from iec_tui.tui.lines import boxed, fitted, line_of, window_on

GUTTER = 8


def with_rulers(picture: Picture, projection: Projection, window: Window, inks: Inks) -> list[Line]:
    """GUTTER wider, and two lines taller."""
    height, width = picture.glyphs.shape
    up = {
        picture.cell_at(window.shares(np.array([0, place])))[1]: label
        for place, label in ticks(projection, 1, window.bottom, window.top, max(height // 3, 3))
    }
    lines = []
    for y, line in enumerate(picture.lines()):
        label = up.get(y, "")
        label = label if len(label) < GUTTER else "…" + label[2 - GUTTER :]  # What changes is at the end.
        lines.append(line_of((f"{label:>{GUTTER - 1}}{'┤' if label else '│'}", inks.grey)) + line)
    rule, labels = ["─"] * width, ""
    for place, label in sorted(ticks(projection, 0, window.left, window.right, max(width // 10, 3))):
        x = picture.cell_at(window.shares(np.array([place, 0])))[0]
        start = GUTTER + x - len(label) // 2
        if 0 <= x < width and len(labels) < start <= GUTTER + width - len(label):
            rule[x], labels = "┬", labels.ljust(start) + label
    lines += [line_of((f"{'└':>{GUTTER}}{''.join(rule)}", inks.grey)), line_of((labels, inks.grey))]
    return boxed(lines, GUTTER + width, height + 2)


def variable_bars(
    projection: Projection,
    order: Sequence[int],
    selected: int,
    weights: Floats | None,
    width: int,
    height: int,
    inks: Inks,
) -> list[Line]:
    """Each variable's loading on x and on y, as bars from a middle line, and its weight if there is a distance."""
    reach = 3 if width < 40 else 5
    name_width = width - 2 * (2 * reach + 2) - 1 - (4 if weights is not None else 0)
    names, loadings = shorten(projection.space.names, name_width), projection.loadings
    titles = f"{'':{name_width + 1}}{'x':^{2 * reach + 3}}{'y':^{2 * reach + 1}}" + "  wt" * (weights is not None)
    lines = [line_of((titles, BOLD))]
    for line in range(len(order))[window_on(selected, len(order), height - 1)]:
        place = order[line]
        name = line_of((names[projection.space.names[place]], REVERSED if line == selected else PLAIN))
        bars = [part for loading in loadings[:, place].tolist() for part in _bar(loading, reach, inks)]
        weight = "" if weights is None else f"{weights[place]:4.2f}".replace("0.", " .")
        lines.append([*line_of(" "), *fitted(name, name_width), *bars, *line_of(weight)])
    return boxed(lines, width, height)


def _bar(loading: float, reach: int, inks: Inks) -> Line:
    whole, part = divmod(round(abs(loading) * reach * 2), 2)
    bar = "█" * whole + "▒" * part or "·" * (abs(loading) > 0.005)
    left, right = (bar[::-1], "") if loading < 0 else ("", bar)
    return line_of((f" {left:>{reach}}", inks.partition(1)), ("│", inks.grey), (f"{right:<{reach}}", inks.partition(0)))


def trace(picture: Picture, window: Window, corners: Floats, mark: str, style: Style) -> None:
    """Draw the outline through `corners`, wherever it hides no row."""
    shares = np.clip(window.shares(corners), -10, 10)
    for start, end in pairwise([*shares, shares[0]]):
        steps = int((abs(end - start) * picture.glyphs.shape[::-1]).max()) + 2
        for share in np.linspace(start, end, steps):
            x, y = picture.cell_at(share)
            if picture.is_blank(x, y):
                picture.put(x, y, mark, style)
