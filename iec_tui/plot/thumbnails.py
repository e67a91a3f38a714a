"""The second paper's thumbnail: a strip from a variable's minimum to its maximum."""

import numpy as np
from rich.text import Text

from iec_tui.arrays import Floats, Ints
from iec_tui.plot.inks import PLAIN, Inks

_BARS = "▁▂▃▄▅▆▇"  # The full block would run into the line above.


def resized(counts: Ints, width: int) -> Floats:
    """Rows per bin, averaged over `width` equal stretches of the bins."""
    running = np.interp(
        np.linspace(0, len(counts), width + 1), np.arange(len(counts) + 1), np.append(0, np.cumsum(counts))
    )
    return np.where(np.diff(running) > 1e-9, np.diff(running), 0)


def thumbnail(own: Ints, others: Ints, width: int, inks: Inks) -> Text:
    """The partition as dark bars, and the other rows in grey wherever there is little else."""
    own_shares, other_shares = (resized(counts, width) / max(counts.sum(), 1) for counts in (own, others))
    strip = Text()
    for share, other in zip(own_shares, other_shares):
        if share > other or share > 0.05 * own_shares.max():
            strip.append(_bar(share / own_shares.max()), PLAIN)
        else:
            strip.append(" " if not other else _bar(other / other_shares.max()) if inks.depth else "░", inks.grey)
    return strip


def _bar(height: float) -> str:
    return _BARS[min(int(height * len(_BARS)), len(_BARS) - 1)]


def sparkline(counts: Ints, width: int, inks: Inks) -> Text:
    return thumbnail(counts, np.zeros_like(counts), width, inks)
