"""How often chance alone gives a Kolmogorov-Smirnov distance so large. SciPy's own takes up to 0.4 s a call."""

import math

import numpy as np

from iec_tui.compute.kernel import kernel

_EXACT_UP_TO = 40_000  # The product of the two sizes.


def ks_p_value(distance: float, own: int, others: int) -> float:
    if own * others <= _EXACT_UP_TO:
        return _exact(round(distance * own * others), own, others)
    from scipy.special import kolmogorov

    root = math.sqrt(own * others / (own + others))
    p = float(kolmogorov((root + 0.12 + 0.11 / root) * distance))  # With Stephens's correction.
    # That is poor for a side of very few rows, which lie wholly beyond the others at least this often.
    return min(max(p, 2 * (1 - distance) ** min(own, others)), 1.0)


@kernel
def _exact(gap: int, own: int, others: int) -> float:
    """Of all the orders in which the two sides' values could fall, the share whose curves part by `gap`."""
    parted = np.zeros(others + 1)
    for i in range(own + 1):
        for j in range(others + 1):
            if abs(i * others - j * own) >= gap:
                parted[j] = 1.0
            elif i + j:
                parted[j] = (i * parted[j] + j * parted[max(j - 1, 0)]) / (i + j)
    return parted[others]
