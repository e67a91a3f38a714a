"""The second paper's thumbnail: a strip from a variable's minimum to its maximum."""

import numpy as np
from rich.text import Text

from iec_tui.arrays import Floats, Ints
from iec_tui.plot.inks import Inks

_BARS = np.array([*"▁▂▃▄▅▆▇"])  # The full block would run into the line above.


def resized(counts: Ints, width: int) -> Floats:
    """Rows per bin, averaged over `width` equal stretches of the bins."""
    running = np.interp(
        np.linspace(0, len(counts), width + 1), np.arange(len(counts) + 1), np.append(0, np.cumsum(counts))
    )
    return np.where(np.diff(running) > 1e-9, np.diff(running), 0)


def thumbnail(own: Ints, others: Ints, width: int, inks: Inks) -> Text:
    """The partition as dark bars, and the other rows in grey wherever there is little else."""
    own_shares, other_shares = (resized(counts, width) / max(counts.sum(), 1) for counts in (own, others))
    is_own = (own_shares > other_shares) | (own_shares > 0.05 * own_shares.max())
    behind = np.where(other_shares > 0, _bars(other_shares) if inks.depth else "░", " ")
    strip = Text("".join(np.where(is_own, _bars(own_shares), behind).tolist()))
    for start, end in np.flatnonzero(np.diff(~is_own, prepend=False, append=False)).reshape(-1, 2).tolist():
        strip.stylize(inks.grey, start, end)
    return strip


def _bars(shares: Floats) -> np.ndarray:
    return _BARS[np.minimum(shares / max(shares.max(), 1e-300) * len(_BARS), len(_BARS) - 1).astype(int)]


def sparkline(counts: Ints, width: int, inks: Inks) -> Text:
    return thumbnail(counts, np.zeros_like(counts), width, inks)
