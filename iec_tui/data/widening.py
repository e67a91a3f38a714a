"""Giving back the short decimals that a column of float32 was typed or rounded as: 0.7, and not 0.69999999."""

import numpy as np

from iec_tui.arrays import Floats
from iec_tui.compute.kernel import kernel
from iec_tui.compute.machine import use_widest_vectors
from iec_tui.data.decimals import DECIMAL_STEPS


def widened(narrow: Floats) -> Floats:
    """float64. A value that is no short decimal stays as it is."""
    narrow, out = np.ascontiguousarray(narrow).view(), np.empty(len(narrow))
    narrow.flags.writeable = False
    _widen(narrow, out)
    return out


@kernel
def _widen(narrow: Floats, out: Floats) -> None:
    use_widest_vectors()
    for row in range(len(narrow)):  # Apart, since a loop that looks things up does not vectorise.
        out[row] = DECIMAL_STEPS[np.uint8(np.float32(narrow[row]).view(np.uint32) >> 23)]
    for row in range(len(narrow)):
        value, steps = narrow[row], out[row]
        decimal = np.floor(value * steps + 0.5) / steps
        out[row] = decimal if np.float32(decimal) == value and value else value
