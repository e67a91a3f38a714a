"""Columns of float32 that were typed or rounded, so that a condition such as `x >= 0.7` should meet their 0.7."""

import numpy as np

from iec_tui.arrays import Floats

# By a float32's exponent bits: the largest power of ten whose steps it can still tell apart.
DECIMAL_STEPS = 10.0 ** np.clip(np.floor((150 - np.arange(256)) * np.log10(2)), 0, 22)
_ROUNDED_SHARE = 0.9


def is_rounded(narrow: Floats) -> bool:
    """Whether nearly all of these float32 are the nearest to a short decimal."""
    steps = DECIMAL_STEPS[narrow.view(np.uint32) >> 23 & 255]
    with np.errstate(invalid="ignore"):  # Raised by signalling NaNs.
        is_short = (np.rint(narrow * steps) / steps).astype(np.float32) == narrow
    return bool((is_short | np.isnan(narrow)).mean() > _ROUNDED_SHARE)
