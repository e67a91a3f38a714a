"""Where along a variable a group's rows are concentrated."""

from dataclasses import dataclass

import numpy as np

from iec_tui.arrays import Ints

_SLOTS = 32  # Stretches of about equal numbers of rows, which are few enough to compare one by one.
_CLEAR = 3.0  # Standard errors by which a stretch must exceed the other side's share.
FEWEST_ROWS = 5  # In a stretch. Fewer fall together by chance far more often than standard errors say.
_LEAST_PART = 0.15  # Of all the excess, for a stretch to be worth naming.
_MOST = 3


@dataclass(frozen=True)
class Stretch:
    """Neighbouring bins in which a group has more than its share of rows."""

    first: int
    last: int
    share: float
    share_other: float

    @property
    def excess(self) -> float:
        return self.share - self.share_other


def stretches_of(own: Ints, others: Ints) -> list[Stretch]:
    """The few stretches of two histograms that hold most of what `own` has in excess, from low to high."""
    n_own, n_others = int(own.sum()), int(others.sum())
    shares = np.array([own / n_own, others / n_others])
    used = np.flatnonzero(shares.any(axis=0))
    weights = shares[:, used].mean(axis=0)
    slots = np.floor((np.cumsum(weights) - weights / 2) * _SLOTS)
    starts = np.flatnonzero(np.diff(slots, prepend=-1))
    by_slot, bounds = np.add.reduceat(shares[:, used], starts, axis=1), np.append(starts, len(used))
    found = []
    for start, end in np.flatnonzero(np.diff(by_slot[0] > by_slot[1], prepend=False, append=False)).reshape(-1, 2):
        share, share_other = by_slot[:, start:end].sum(axis=1).tolist()
        pooled = (share * n_own + share_other * n_others) / (n_own + n_others)
        is_clear = (share - share_other) ** 2 > _CLEAR**2 * pooled * (1 - pooled) * (1 / n_own + 1 / n_others)
        if is_clear and round(share * n_own) >= FEWEST_ROWS:
            held = [place for place in used[bounds[start] : bounds[end]].tolist() if own[place]]
            found.append(Stretch(held[0], held[-1], share, share_other))
    least = _LEAST_PART * sum(stretch.excess for stretch in found)
    largest = sorted((stretch for stretch in found if stretch.excess >= least), key=lambda stretch: -stretch.excess)
    return sorted(largest[:_MOST], key=lambda stretch: stretch.first)
