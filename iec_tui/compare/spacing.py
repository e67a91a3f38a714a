"""How the bins of a histogram are spaced: evenly, or evenly in the variable's log or asinh."""

from dataclasses import dataclass

import numpy as np

from iec_tui.arrays import Floats, Ints
from iec_tui.data.features import Feature
from iec_tui.data.transforms import Transform, transformed
from iec_tui.data.variables import Variable

_QUARTILES = (0.25, 0.75)
_CROWDED = 0.1  # Of the bins. If the middle half of the rows lies in fewer, even bins show little of it.


@dataclass(frozen=True)
class Spacing:
    transform: Transform = "none"
    scale: float = 1.0

    def of(self, values: Floats) -> Floats:
        with np.errstate(divide="ignore", invalid="ignore"):
            return transformed(values, self.transform, self.scale)

    def edges(self, low: float, high: float, n_bins: int) -> Floats:
        (first, last), shares = self.of(np.array([low, high])), np.linspace(0, 1, n_bins + 1)
        return Feature("", self.transform, self.scale).original(first * (1 - shares) + last * shares)


EVEN = Spacing()


def spacing_for(variable: Variable, histogram: Ints) -> Spacing:
    """That of the variable's transform, if its `histogram` in even bins is crowded."""
    below = np.cumsum(histogram)
    first, last = np.searchsorted(below, np.multiply(_QUARTILES, below[-1]))
    if last - first >= _CROWDED * len(histogram) or variable.is_one_of_many or variable.transform == "none":
        return EVEN
    return Spacing(variable.transform, variable.asinh_scale)
