"""The distances that maps start from, before anything is rated. None of them wins on every table."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from iec_tui.arrays import Floats, Mask
from iec_tui.display import counted
from iec_tui.maps.distance import Distance, References
from iec_tui.search.dependence import Dependence, dependence_of
from iec_tui.search.indexes import valleys_along
from iec_tui.search.metrics import COMPONENTS, weighted

_FEW_COMPONENTS = 10
_ANGLES_FROM = 6  # Features. Among fewer, the direction alone loses too much.
_OWN_GROUPS = 0.02  # A score of `valleys_along`, from which a number counts though it is linked to no other.
_WIDEST_RANGE = 16  # Standard deviations. One wild value must not scale a feature away.
_LONE_COLUMNS = 3  # Categories. More may describe groups together, as a survey's answers do.
_LEVEL_WEIGHT = 1.5  # Of an indicator, so that a category weighs about as much as a standardised number.


@dataclass(frozen=True, eq=False)
class Start:
    origin: str
    amplitudes: Floats
    whitening: float = 0.0
    is_angular: bool = False
    count: int = COMPONENTS

    def distance(self, points: Floats) -> Distance:
        is_angular = self.is_angular and int(np.count_nonzero(self.amplitudes)) >= _ANGLES_FROM
        return weighted(points, self.amplitudes, self.count, self.whitening, is_angular)


@dataclass(frozen=True, eq=False)
class Starts:
    references: References

    @cached_property
    def dependence(self) -> Dependence:
        return dependence_of(self.references)

    @cached_property
    def is_discrete(self) -> Mask:
        """Levels, flags, and numbers with only three values."""
        points = self.references.points
        is_inner = (points > points.min(axis=1, keepdims=True)) & (points < points.max(axis=1, keepdims=True))
        return np.where(is_inner, points, -np.inf).max(axis=1) <= np.where(is_inner, points, np.inf).min(axis=1)

    @cached_property
    def usable(self) -> Mask:
        """All but the categories and flags that go with nothing else, whose levels would only draw islands."""
        return _or_all(self.dependence.is_linked | ~self.is_discrete)

    @cached_property
    def telling(self) -> Mask:
        """Without the numbers that go with nothing else either, and have no groups of their own."""
        has_groups = (valleys_along(self.references.points[:, :2000]) > _OWN_GROUPS) & ~self.is_discrete
        telling = self.dependence.is_linked | has_groups
        return telling if np.count_nonzero(telling) >= 2 else self.usable

    @cached_property
    def standardised(self) -> Floats:
        return np.where(self.is_discrete, _LEVEL_WEIGHT / self._ranges, 1)

    @cached_property
    def by_range(self) -> Floats:
        """A feature that is seldom far from its usual value then counts for little, like a pixel at the edge."""
        return np.where(self.is_discrete, 0.5 / self._ranges, 1 / np.minimum(self._ranges, _WIDEST_RANGE))

    @cached_property
    def in_own_units(self) -> Floats:
        scales = np.where(np.array(self.references.space.transforms) == "none", self.references.space.scales, 0)
        return scales / scales.max() if np.count_nonzero(scales > 1e-3 * scales.max()) >= 2 else self.by_range

    def first(self) -> list[Start]:
        """Likeliest first."""
        telling, usable = self.telling & ~self._lone_levels, self.usable & ~self._lone_levels
        by_range, standardised = self.by_range * telling, self.standardised * telling
        starts = [
            Start("scaled by range, evened", by_range, 0.5),
            Start("by direction", by_range, 0, True),
            *self._blocks(),
            Start("standardised", self.standardised * usable),
            Start("by direction, evened", standardised, 0.5, True),
            Start("scaled by range", by_range),
        ]
        if np.mean(self.is_discrete[telling]) < 0.5:  # A few components of categories would draw only confetti.
            starts.append(Start("leading components", standardised, 1, count=_FEW_COMPONENTS))
        return starts

    def random(self, rng: np.random.Generator) -> Start:
        """Some of the features, in any of the ways of scaling."""
        subsets = [self.telling, self.usable, *self.dependence.blocks]
        chosen = subsets[rng.integers(len(subsets))]
        columns = np.unique(self.references.space.names, return_inverse=True)[1]
        some = chosen & (rng.random(len(columns)) < rng.uniform(0.4, 1))[columns]
        amplitudes = (self.by_range, self.standardised, self.in_own_units)[rng.integers(3)]
        amplitudes = next(a for a in (amplitudes * some, self.by_range * chosen) if np.count_nonzero(a) >= 2)
        amplitudes = amplitudes * rng.lognormal(0, 0.3, len(amplitudes))
        count = int(rng.choice([_FEW_COMPONENTS, COMPONENTS // 2, COMPONENTS]))
        return Start(self._sized(amplitudes > 0), amplitudes, rng.choice([0, 0.5, 1]), rng.random() < 0.5, count)

    def _blocks(self) -> Iterator[Start]:
        blocks, kinds = self.dependence.blocks, (self.usable & ~self.is_discrete, self.usable & self.is_discrete)
        for block in blocks:
            yield Start(self._sized(block & ~self._lone_levels), self.by_range * (block & ~self._lone_levels), 0.5)
        if not blocks and min(map(np.count_nonzero, kinds)) >= 3:
            yield Start("numbers only", self.standardised * kinds[0])
            yield Start("categories only", self.by_range * kinds[1])

    def _sized(self, features: Mask) -> str:
        return counted(len(self.references.space.by_variable(features.astype(float))), "variable")

    @cached_property
    def _lone_levels(self) -> Mask:
        """A few categories among more numbers, such as an annotation, whose islands would only repeat them."""
        columns = set(np.array(self.references.space.names)[self.usable & self.is_discrete])
        n_numbers = int(np.count_nonzero(self.telling & ~self.is_discrete))
        return self.is_discrete & (len(columns) <= _LONE_COLUMNS and n_numbers > max(len(columns), 2))

    @cached_property
    def _ranges(self) -> Floats:
        return np.maximum(np.ptp(self.references.points, axis=1), 1).astype(float)


def _or_all(features: Mask) -> Mask:
    return features if np.count_nonzero(features) >= 2 else np.ones(len(features), bool)
