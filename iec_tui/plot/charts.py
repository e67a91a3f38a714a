"""One variable on both sides of a comparison: overlaid histograms and cumulative curves, drawn by plotext."""

import threading
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from rich.text import Text

from iec_tui.arrays import Floats
from iec_tui.compare.differences import Difference
from iec_tui.compare.distributions import BINS, Distributions
from iec_tui.plot.axes import round_values
from iec_tui.plot.inks import Inks

_ONE_FIGURE = threading.Lock()  # plotext has a single global figure.
_MARKERS = {"braille": ("braille", "braille"), "blocks": ("█", "░"), "ascii": ("#", ".")}
Curve = tuple[Floats, Floats, int]  # x as shares of the width, y, and which ink: 0, 1, or 2 for D.


def histograms(found: Distributions, difference: Difference, width: int, height: int, inks: Inks) -> list[Text]:
    """Each side as shares of its own rows."""
    variable = difference.variable
    distinct = len(variable.facts.values or range(BINS))
    most = min(width / 2, 2.5 * min(difference.observed) ** 0.4 + 4, distinct + 1)
    bars = max(count for count in range(1, BINS + 1) if BINS % count == 0 and count <= max(most, 2))
    shares = found.counts[:, 1:-1].reshape(2, bars, -1).sum(axis=2) / found.counts.sum(axis=1, keepdims=True)
    steps = np.repeat(np.linspace(0, 1, bars + 1), 2)
    curves = [(steps, np.pad(np.repeat(shares[side], 2), 1), side) for side in (1, 0)]
    return _chart(curves, max(shares.max(), 1e-3), found, variable.show, width, height, inks)


def cumulative_curves(found: Distributions, difference: Difference, width: int, height: int, inks: Inks) -> list[Text]:
    """With a bar between them where they are D apart."""
    shares = np.cumsum(found.counts, axis=1)[:, :-1] / found.counts.sum(axis=1, keepdims=True)
    places = np.linspace(0, 1, BINS + 1)
    curves = [(places, shares[side], side) for side in (1, 0)]
    if np.isfinite(difference.location):
        place = min(int(np.searchsorted(found.edges, difference.location, "right")), BINS)
        curves.append((places[[place, place]], shares[:, place], 2))
    return _chart(curves, 1.0, found, difference.variable.show, width, height, inks)


def _chart(
    curves: Sequence[Curve],
    top: float,
    found: Distributions,
    show: Callable[[float], str],
    width: int,
    height: int,
    inks: Inks,
) -> list[Text]:
    """plotext aborts the process on a NaN or a far point, so it only ever sees shares."""
    import plotext

    low, high = float(found.edges[0]), float(found.edges[-1])
    across = round_values(low, high, max(width // (len(show(high)) + 3), 2))
    up = round_values(0, top, max(height // 3, 2))
    styles = [inks.partition(0), inks.partition(1), inks.partition(6)]
    markers = _MARKERS["ascii" if not inks.depth else inks.glyphs]
    with _ONE_FIGURE:
        plotext.terminal.limit(False, False)
        figure: Any = plotext.figure
        figure.clear()
        figure.plot_size(max(width, 20), max(height, 5))
        figure.theme("colorless")
        for x, y, ink in curves:
            colour = styles[ink].color
            marker = plotext.marker("D" if ink == 2 else markers[ink], plotext.pixel(colour.number if colour else None))
            figure.draw(
                figure.signal(x.tolist(), np.clip(np.nan_to_num(y / top), 0, 1).tolist(), marker=marker).lines()
            )
        figure.ruler("x").lim(0, 1).ticks([(value - low) / (high - low) for value in across], [*map(show, across)])
        figure.ruler("y").lim(0, 1).ticks([value / top for value in up], [f"{value * 100:3.3g}%" for value in up])
        return list(Text.from_ansi(figure.build().string()).split())[:height]
