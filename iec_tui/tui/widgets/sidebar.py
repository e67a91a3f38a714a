"""What stands beside an enlarged view: the legend, and the part that each variable plays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from rich.cells import set_cell_size
from rich.text import Text

from iec_tui.arrays import Floats
from iec_tui.display import exact, shorten
from iec_tui.plot.inks import BOLD, Inks
from iec_tui.plot.scatter import Colouring
from iec_tui.view import View

_ROOMY = 36  # Columns from which the bars are longer.
_LEAST_LOADING = 0.005  # That gets a dot.


class Term(NamedTuple):
    name: str
    places: list[int]  # Of its features in the view's space.


def legend_of(colouring: Colouring, size: tuple[int, int], inks: Inks, numbered: bool) -> Text:
    partitioning, width, height = colouring.partitioning, size[0], max(size[1], 2)
    names = partitioning.names if len(partitioning.names) <= height else partitioning.names[: height - 1]
    short, lines = shorten(names, max(width - len("● 99 "), 1)), []
    for place, name in enumerate(names):
        mark = f"● {partitioning.number(name):>2}" if numbered else "●"
        lines.append(Text.assemble((mark, colouring.style(place, inks)), f" {short[name]}"))
    if more := len(partitioning.names) - len(names):
        lines.append(Text(f"  and {more:,} more"))
    return Text("\n").join(lines)


def terms_of(view: View, weights: Floats) -> list[Term]:
    """The variables, heaviest first. In a plane each level of a category is one, since it can be steered."""
    places: dict[str, list[int]] = {}
    for place, feature in enumerate(view.space.features):
        name, level = feature.variable, feature.level
        if level is not None and view.kind == "plane":
            name += f" = {level if isinstance(level, str) else exact(level)}"
        places.setdefault(name, []).append(place)
    return sorted(map(Term._make, places.items()), key=lambda term: -weights[term.places].sum())


def term_lines(
    terms: Sequence[Term], loadings: Floats | None, weights: Floats | None, width: int, inks: Inks
) -> tuple[Text, list[Text], int]:
    """The titles, a line for each term, and the width of the names.

    A line has bars for a plane's (2, n_features) `loadings`, and a figure for a distance's `weights`.
    """
    reach = 3 if width < _ROOMY else 5
    titles = "" if loadings is None else f"{'x':^{2 * reach + 3}}{'y':^{2 * reach + 1}}"
    if weights is not None:
        titles += " weight" if loadings is None else "  wt"
    room = max(width - len(titles), 1)
    short, lines = shorten([term.name for term in terms], room), []
    for name, places in terms:
        line = Text(set_cell_size(short[name], room))
        for along in () if loadings is None else loadings[:, places]:
            line += _bar(float(along[0] if len(along) == 1 else np.linalg.norm(along)), reach, inks)
        if weights is not None:
            line += format(weights[places].sum(), "7.1%" if loadings is None else "4.0%")
        lines.append(line)
    return Text(set_cell_size("variable", room) + titles, BOLD), lines, room


def _bar(loading: float, reach: int, inks: Inks) -> Text:
    whole, half = divmod(round(abs(loading) * reach * 2), 2)
    bar = "█" * whole + ("▒" if half else "")
    if not bar and abs(loading) > _LEAST_LOADING:
        bar = "·"
    left, right = (bar[::-1], "") if loading < 0 else ("", bar)
    return Text.assemble(f" {left:>{reach}}", ("│", inks.grey), f"{right:<{reach}}")
