"""How one variable differs between a partition and what it is compared with."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from iec_tui.arrays import Ints
from iec_tui.compare.ks import Curves
from iec_tui.compare.significance import ks_p_value
from iec_tui.data.variables import Variable
from iec_tui.display import listed

FALSE_ALARMS = 0.05  # The chance that any of the variables passes for real when none differs.
Direction = Literal["high", "low", "wider", "narrower", "levels", "same"]


@dataclass(frozen=True, eq=False)
class Difference:
    """Every pair is (the partition, the other side)."""

    variable: Variable
    distance: float  # K-S D, or total variation for a category.
    direction: Direction
    observed: tuple[int, int]
    missing: tuple[float, float]  # Shares of the rows.
    counts: tuple[Ints, Ints]  # By even bins from minimum to maximum, or by level.
    p: float | None  # None where the partition was made from this variable.
    is_chance: bool  # No larger than the best of this many variables would be by luck.
    medians: tuple[float, float] = (math.nan, math.nan)
    location: float = math.nan  # The gap between the cumulative curves is D just after this value.
    bounds: tuple[float, ...] = ()  # The values that the direction refers to.
    chi_squared: float | None = None
    degrees_of_freedom: int | None = None
    over: tuple[str, ...] = ()
    under: tuple[str, ...] = ()

    @property
    def words(self) -> str:
        """Which way it differs, as in "high (above 4.7)"."""
        if self.direction == "levels":
            lists = (("more often", self.over), ("less often", self.under))
            return "; ".join(f"{word} {listed(levels, 3)}" for word, levels in lists if levels) or "mixed"
        bounds = [self.variable.show(bound) for bound in self.bounds]
        high, low = ("late", "early") if self.variable.kind == "time" else ("high", "low")
        return {
            "high": high + " (above {})",
            "low": low + " (up to {})",
            "narrower": "narrower ({} to {})",
            "wider": "wider (outside {} to {})",
            "same": "same",
        }[self.direction].format(*bounds)

    @property
    def gaps_differ(self) -> bool:
        """Whether it is missing clearly more often on one side."""
        sizes = [observed / (1 - missing) for observed, missing in zip(self.observed, self.missing)]
        pooled = 1 - sum(self.observed) / sum(sizes)
        error = math.sqrt(max(pooled * (1 - pooled), 0) * (1 / sizes[0] + 1 / sizes[1]))
        return abs(self.missing[0] - self.missing[1]) > max(0.02, 2.5 * error)


def numeric_difference(
    variable: Variable, curves: Curves, side: int, sizes: tuple[int, int], n_variables: int, testable: bool
) -> Difference:
    own = int(curves.observed[side])
    others = int(curves.observed.sum()) - own
    (ahead, behind), (ahead_at, behind_at) = curves.gaps[side].tolist(), curves.gaps_at[side].tolist()
    distance = max(ahead, behind)
    p = ks_p_value(distance, own, others)
    direction: Direction = "same" if not distance else "low" if ahead > behind else "high"
    bounds: tuple[float, ...] = (ahead_at if ahead > behind else behind_at,)
    if min(ahead, behind) > distance / 2 and min(own, others) > 3:  # The curves cross, so neither is simply higher.
        direction = "wider" if ahead_at < behind_at else "narrower"
        bounds = (min(ahead_at, behind_at), max(ahead_at, behind_at))
    return Difference(
        variable,
        distance,
        direction,
        (own, others),
        (1 - own / sizes[0], 1 - others / sizes[1]),
        (curves.histograms[side], curves.histograms.sum(axis=0) - curves.histograms[side]),
        p if testable else None,
        p > FALSE_ALARMS / n_variables,
        (float(curves.medians[side, 0]), float(curves.medians[side, 1])),
        ahead_at if ahead > behind else behind_at,
        bounds,
    )


def category_difference(
    variable: Variable, counts: Ints, side: int, sizes: tuple[int, int], n_variables: int, testable: bool
) -> Difference:
    """`counts` is (n_sides, n_levels)."""
    from scipy.special import chdtrc

    pair = np.array([counts[side], counts.sum(axis=0) - counts[side]])
    observed, by_level = pair.sum(axis=1), pair.sum(axis=0)
    excess = pair[0] / observed[0] - pair[1] / observed[1]
    expected = np.outer(observed / observed.sum(), by_level)[:, by_level > 0]
    chi_squared, freedom = float(((pair[:, by_level > 0] - expected) ** 2 / expected).sum()), expected.shape[1] - 1
    p = float(chdtrc(freedom, chi_squared)) if freedom else 1.0
    distance, levels = float(abs(excess).sum() / 2), variable.levels or ()

    def standing_out(sign: int) -> tuple[str, ...]:
        order = np.argsort(-sign * excess, kind="stable")[:5]
        return tuple(variable.show(levels[level]) for level in order if sign * excess[level] > distance / 10)

    return Difference(
        variable,
        distance,
        "levels" if distance else "same",
        (int(observed[0]), int(observed[1])),
        (1 - observed[0] / sizes[0], 1 - observed[1] / sizes[1]),
        (pair[0], pair[1]),
        p if testable else None,
        p > FALSE_ALARMS / n_variables,
        chi_squared=chi_squared,
        degrees_of_freedom=freedom,
        over=standing_out(1),
        under=standing_out(-1),
    )
