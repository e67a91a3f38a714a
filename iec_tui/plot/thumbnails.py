"""The second paper's thumbnail, a strip from a variable's minimum to its maximum, and its like for levels."""

from functools import lru_cache
from itertools import pairwise

import numpy as np
from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style

from iec_tui.arrays import Floats, Ints
from iec_tui.compare.differences import Difference
from iec_tui.compare.levels import LevelDifference
from iec_tui.display import shorten
from iec_tui.plot.inks import Inks

_BARS = "▁▂▃▄▅▆▇"  # The full block would run into the line above.
_FAINT = "░"  # The other side, where there is no colour to tell it by.
_LEAST_SHOWN = 0.05  # Of the group's tallest bar. A lower one gives way to a taller one of the other side.
_LEVEL_WIDTH = 14


@lru_cache(maxsize=32)
def _overlaps(n_bins: int, width: int) -> Floats:
    """(n_bins, width): the share of each bin that lies in each of `width` equal stretches."""
    bins, edges = np.arange(n_bins)[:, None], np.linspace(0, n_bins, width + 1)
    shares = np.minimum(bins + 1, edges[1:]) - np.maximum(bins, edges[:-1])
    return np.where(shares > 1e-9, shares, 0)


def resized(counts: Ints, width: int) -> Floats:
    """The share of the rows in each of `width` equal stretches of the bins, which are the last axis."""
    return counts @ _overlaps(counts.shape[-1], width) / np.maximum(counts.sum(axis=-1, keepdims=True), 1)


def bars_of(difference: Difference) -> Ints:
    """(2, n_bins): each side's histogram. A few whole numbers get a bin each, so that no gaps open between them."""
    counts, facts = np.array(difference.counts), difference.variable.facts
    n_bins, extent = counts.shape[1], facts.high - facts.low
    if difference.is_embedding or not (facts.whole and 0 < extent < n_bins):
        return counts
    values = np.round((np.arange(n_bins) + 0.5) / n_bins * extent)
    return np.add.reduceat(counts, np.searchsorted(values, np.arange(extent + 1)), axis=1)


def strips(own: Ints, others: Ints, width: int, inks: Inks, colour: Style) -> list[list[Segment]]:
    """For (n, n_bins) histograms: the group as bars in its colour, and the others in grey where it has little."""
    own_shares, other_shares = resized(own, width), resized(others, width)
    is_own = (own_shares > other_shares) | (own_shares > _LEAST_SHOWN * own_shares.max(axis=1, keepdims=True))
    behind = np.where(other_shares > 0, _bars(other_shares) if inks.depth else ord(_FAINT), ord(" "))
    texts = np.where(is_own, _bars(own_shares), behind).astype("<u4").tobytes().decode("utf-32-le")
    rows, changes = np.nonzero(np.diff(is_own, axis=1))
    cuts = np.split(changes + 1, np.searchsorted(rows, np.arange(1, len(own))))
    grey, made = inks.grey, []
    for row, (starts_own, row_cuts) in enumerate(zip(is_own[:, 0].tolist(), cuts)):
        text, styles = texts[row * width : (row + 1) * width], (colour, grey) if starts_own else (grey, colour)
        runs = enumerate(pairwise([0, *row_cuts.tolist(), width]))
        made.append([Segment(text[start:end], styles[run % 2]) for run, (start, end) in runs])
    return made


def _bars(shares: Floats) -> Ints:
    heights = shares / np.maximum(shares.max(axis=1, keepdims=True), 1e-300) * len(_BARS)
    return ord(_BARS[0]) + np.minimum(heights, len(_BARS) - 1).astype(int)


def level_bars(difference: LevelDifference, width: int, inks: Inks, colour: Style) -> list[Segment]:
    """Each level's name, then the group's bar and the other side's. If not all fit, those that differ most do."""
    levels = difference.levels if len(difference.names) < width else ()
    if not 0 < sum(min(cell_len(level.level), _LEVEL_WIDTH) + 4 for level in levels) <= width + 1:
        by_size = difference.levels_by(abs(difference.excesses), width // 5)
        levels = tuple(dict.fromkeys([*difference.telling, *by_size]))
    tallest = max(max(level.share, level.share_other) for level in levels)
    names = shorten([level.level for level in levels], max(min(width - 3, _LEVEL_WIDTH), 2))

    def bar(share: float) -> str:
        return _BARS[min(int(share / tallest * len(_BARS)), len(_BARS) - 1)] if share else " "

    segments, room = list[Segment](), width + 1
    for level in levels:
        label = f"{' ' if segments else ''}{names[level.level]} "
        if (room := room - cell_len(names[level.level]) - 4) < 0:
            break
        segments += [Segment(label), Segment(bar(level.share), colour), Segment(bar(level.share_other), inks.grey)]
    return [*segments, Segment(" " * (width - Segment.get_line_length(segments)))]
