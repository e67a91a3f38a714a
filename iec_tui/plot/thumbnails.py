"""The second paper's thumbnail: a strip from a variable's minimum to its maximum."""

import numpy as np
from rich.text import Text

from iec_tui.arrays import Floats, Ints
from iec_tui.plot.inks import PLAIN, Inks

_BARS = "▁▂▃▄▅▆▇█"


def resized(counts: Ints, width: int) -> Floats:
    """Rows per bin, averaged over `width` equal stretches of the bins."""
    running = np.interp(
        np.linspace(0, len(counts), width + 1), np.arange(len(counts) + 1), np.append(0, np.cumsum(counts))
    )
    return np.where(np.diff(running) > 1e-9, np.diff(running), 0)


def thumbnail(own: Ints, others: Ints, width: int, inks: Inks) -> Text:
    """The partition as dark bars, and grey where there is little but the other rows."""
    own_shares, other_shares = (resized(counts, width) / max(counts.sum(), 1) for counts in (own, others))
    strip = Text()
    for share, other, height in zip(own_shares, other_shares, own_shares / max(own_shares.max(), 1e-300)):
        if share and (height > 0.05 or share > other):
            strip.append(_BARS[min(int(height * len(_BARS)), len(_BARS) - 1)], PLAIN)
        else:
            strip.append("░" if other else " ", inks.grey)
    return strip


def sparkline(counts: Ints, width: int, inks: Inks) -> Text:
    return thumbnail(counts, np.zeros_like(counts), width, inks)
