"""Names for the kinds of array in signatures."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Int = int | np.integer[Any]  # Kernels pass np.int64, since numba would compile once more for each literal.
Mask = NDArray[np.bool_]
Codes = NDArray[np.int16]  # A partition's number for each row, or UNASSIGNED.

UNASSIGNED = -1
