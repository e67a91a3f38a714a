"""One variable on both sides of a comparison: overlaid histograms and cumulative curves, drawn by plotext."""

import threading
from collections.abc import Sequence
from typing import Any

import numpy as np
from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.segment import Segment
from rich.style import Style
from rich.text import Text

from iec_tui.arrays import Floats
from iec_tui.compare.differences import Difference
from iec_tui.compare.distributions import BINS, Distributions, distributions_of
from iec_tui.compare.levels import LevelDifference
from iec_tui.compare.ranking import Rankings
from iec_tui.data.variables import Variable
from iec_tui.display import percent, printable, roundest, shorten
from iec_tui.plot.axes import Tick, round_times, round_values
from iec_tui.plot.inks import BOLD, PLAIN, Inks
from iec_tui.plot.picture import Line

_CONSOLE = Console()  # Only to turn text into segments.
_ONE_FIGURE = threading.Lock()  # plotext has a single global figure.
_MARKERS = {"braille": ("braille", "braille"), "blocks": ("█", "░"), "ascii": ("#", ".")}
Curve = tuple[Floats, Floats, int]  # x as shares of the width, y, and which ink: 0, 1, or 2 for D.


def chart_of(
    rankings: Rankings, name: str, difference: Difference, size: tuple[int, int], inks: Inks, colour: Style
) -> list[Line]:
    """The group in its `colour` and the other side in grey, in `size` cells."""
    width, height = size
    if difference.is_embedding:
        return [[Segment("An embedding has no single scale to chart it on")]]
    if isinstance(difference, LevelDifference):
        return _level_bars(difference, width, height, inks, colour)
    found, is_beside = distributions_of(rankings, name, difference), width > 2.5 * height
    width, height = (width // 2 - 1, height - 1) if is_beside else (width, height // 2 - 1)
    blocks = []
    for title, curves_of in (
        (f"Histograms of {printable(difference.name)}", _histograms),
        ("Cumulative curves", _cumulative_curves),
    ):
        lines = _chart(*curves_of(found, difference, width), found, difference.variable, (width, height), inks, colour)
        blocks.append([Segment.adjust_line_length(line, width + 1) for line in [[Segment(title, BOLD)], *lines]])
    return [left + right for left, right in zip(*blocks)] if is_beside else blocks[0] + blocks[1]


def marks_of(inks: Inks) -> str:
    """What stands for each side in a legend."""
    glyphs = inks.glyphs if inks.depth else "ascii"
    return "●●" if glyphs == "braille" else "".join(_MARKERS[glyphs])


def _level_bars(difference: LevelDifference, width: int, height: int, inks: Inks, colour: Style) -> list[Line]:
    """Each side's share of the levels in which they differ most."""
    levels = sorted(difference.levels, key=lambda level: -abs(level.excess))[: (height - 1) // 2]
    short = shorten([level.level for level in levels], width // 4)
    margin = max(map(cell_len, short.values()), default=0) + 1
    top = max((max(level.share, level.share_other) for level in levels), default=0)
    title = Segment(f"Levels of {printable(difference.name)}  ", BOLD)
    lines = [[title, Segment("█", colour), Segment(" this group  "), Segment("▒", inks.grey), Segment(" the others")]]
    for level in levels:
        sides = ((short[level.level], level.share, "█", colour), ("", level.share_other, "▒", inks.grey))
        for label, share, mark, style in sides:
            bar = mark * round(share / (top or 1) * (width - margin - len(" >99.9%")))
            lines.append([Segment(set_cell_size(label, margin)), Segment(bar, style), Segment(f" {percent(share)}")])
    return lines


def _histograms(found: Distributions, difference: Difference, width: int) -> tuple[list[Curve], float]:
    """Each side as shares of its own rows."""
    variable = difference.variable
    distinct = len(variable.facts.values or range(BINS))
    most = min(width / 2, 2.5 * min(difference.observed) ** 0.4 + 4, distinct + 1)
    bars = max(count for count in range(1, BINS + 1) if BINS % count == 0 and count <= max(most, 2))
    shares = found.counts[:, 1:-1].reshape(2, bars, -1).sum(axis=2) / _totals(found)
    steps = np.repeat(np.linspace(0, 1, bars + 1), 2)
    curves: list[Curve] = [(steps, np.pad(np.repeat(shares[side], 2), 1), side) for side in (1, 0)]
    return curves, max(shares.max(), 1e-3)


def _cumulative_curves(found: Distributions, difference: Difference, width: int) -> tuple[list[Curve], float]:
    """With a bar between them where they are D apart."""
    shares = np.cumsum(found.counts, axis=1)[:, :-1] / _totals(found)
    places = np.linspace(0, 1, BINS + 1)
    curves: list[Curve] = [(places, shares[side], side) for side in (1, 0)]
    if np.isfinite(difference.location):
        place = min(int(np.searchsorted(found.edges, difference.location, "right")), BINS)
        curves.append((places[[place, place]], shares[:, place], 2))
    return curves, 1.0


def _totals(found: Distributions) -> Floats:
    return np.maximum(found.counts.sum(axis=1, keepdims=True), 1)


def _ticks(edges: Floats, variable: Variable, width: int) -> list[Tick]:
    """At shares of the width. The `edges` are uneven for a variable with a long tail."""
    low, high, shares = float(edges[0]), float(edges[-1]), np.linspace(0, 1, len(edges))
    most = max(width // (len(variable.show(high)) + 3), 2)
    if variable.form != "number":
        marks = round_times(low, high, max(width // 10, 2))
    elif np.allclose((edges - low) / (high - low), shares, atol=1 / BINS):
        marks = [(value, variable.show(value)) for value in round_values(low, high, most)]
    else:
        middles = (np.arange(most)[:, None] + [0.3, 0.7]) / most  # Of each label's part of the width.
        values = [0.0 if a <= 0 <= b else roundest(a, b) for a, b in np.interp(middles, shares, edges).tolist()]
        marks = [(value, variable.show(value)) for value in values]
    return [(float(np.interp(value, edges, shares)), label) for value, label in marks]


def _chart(
    curves: Sequence[Curve],
    top: float,
    found: Distributions,
    variable: Variable,
    size: tuple[int, int],
    inks: Inks,
    colour: Style,
) -> list[Line]:
    """plotext aborts the process on a NaN or a far point, so it only ever sees shares."""
    import plotext

    width, height = size
    across, up = _ticks(found.edges, variable, width), round_values(0, top, max(height // 3, 2))
    styles = [colour, inks.grey, PLAIN]
    markers = _MARKERS["ascii" if not inks.depth else inks.glyphs]
    with _ONE_FIGURE:
        plotext.terminal.limit(False, False)
        figure: Any = plotext.figure
        figure.clear()
        figure.plot_size(max(width, 20), max(height, 5))
        figure.theme("colorless")
        for x, y, ink in curves:
            shade = styles[ink].color
            marker = plotext.marker("D" if ink == 2 else markers[ink], plotext.pixel(shade.number if shade else None))
            figure.draw(
                figure.signal(x.tolist(), np.clip(np.nan_to_num(y / top), 0, 1).tolist(), marker=marker).lines()
            )
        figure.ruler("x").lim(0, 1).ticks([share for share, _ in across], [label for _, label in across])
        figure.ruler("y").lim(0, 1).ticks([value / top for value in up], [f"{value * 100:3.3g}%" for value in up])
        built = figure.build().string()
    return [list(Segment.simplify(line.render(_CONSOLE))) for line in Text.from_ansi(built).split()][:height]
