"""The children of a rated view's distance: by the first paper's operators, and learnt from its groups."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from iec_tui.arrays import Floats, Ints
from iec_tui.evolution.operators import cross, mutate
from iec_tui.maps.distance import Distance
from iec_tui.maps.neighbours import nearest_neighbours
from iec_tui.partitions.kmeans import group_means, kmeans
from iec_tui.search import metrics
from iec_tui.search.map_starts import Starts

_LEARNT_COMPONENTS = 60  # A child learns among this many of the leading components of its parent's features.
_ROWS_PER_COMPONENT = 8  # With fewer, it would learn the noise.
_PATCHES, _ROWS_PER_PATCH = 30, 25
_NEIGHBOUR_ROWS = 2000
_MUTATED_SHARE = 0.3  # Of the genes. One gene alone, as in the paper, would not show among hundreds.
_SIMPLE_SHARE = 0.7
_WEAKEST_SHARE = 0.1  # Of the most that the groups explain of any feature. Those below it are dropped.


@dataclass(frozen=True, eq=False)
class Parent:
    """A rated plane or map, as it bears on the reference rows."""

    starts: Starts
    key: int  # The number that the user knows it by.
    picture: Floats  # (2, n)
    labels: Ints
    mixing: Floats  # (n_components, n_features)
    is_angular: bool = False

    @property
    def points(self) -> Floats:
        return self.starts.references.points

    @property
    def n_groups(self) -> int:
        return int(self.labels.max()) + 1

    @cached_property
    def patches(self) -> Ints:
        """Small parts of the picture, none of which spans two groups."""
        count = int(np.clip(len(self.labels) // _ROWS_PER_PATCH, 2, _PATCHES))
        picture = np.ascontiguousarray(self.picture / (self.picture.std(axis=1, keepdims=True) + 1e-9), np.float32)
        parts = kmeans(picture, np.ones(2), count, starts=1).labels
        return np.unique(self.labels * count + parts, return_inverse=True)[1]

    @cached_property
    def basis(self) -> Floats:
        count = int(np.clip(len(self.labels) // _ROWS_PER_COMPONENT, 2, _LEARNT_COMPONENTS))
        return metrics.principal(self.points, self.starts.by_range * self.mixing.any(axis=0), count)[0].astype(
            np.float32
        )


Operator = Callable[[Parent, np.random.Generator], Distance]


def tighter_groups(parent: Parent, rng: np.random.Generator) -> Distance:
    """Shrinks the directions in which each group is spread."""
    if parent.n_groups < 2:
        return sharper(parent, rng)
    count = int(rng.choice([max(parent.n_groups, 3), metrics.COMPONENTS]))
    return _against_spread(parent, parent.labels, rng.choice([0.8, 0.9, 0.99]), count)


def sharper(parent: Parent, rng: np.random.Generator) -> Distance:
    """Shrinks the directions in which small patches of the picture are spread."""
    return _against_spread(parent, parent.patches, rng.choice([0.7, 0.9, 0.99]), int(rng.choice([20, 40])))


def closer_neighbours(parent: Parent, rng: np.random.Generator) -> Distance:
    """Shrinks the directions in which neighbours differ, which are mostly noise."""
    few = parent.points[:, :_NEIGHBOUR_ROWS]
    neighbours, seen = nearest_neighbours(parent.mixing.astype(np.float32) @ few, 3), parent.basis @ few
    differences = seen - seen[:, neighbours[:, -1]] if neighbours.size else seen
    strength, is_angular = rng.choice([0.5, 0.9]), parent.is_angular != (rng.random() < 0.3)
    return metrics.against_differences(
        parent.points, parent.basis, differences, strength, metrics.COMPONENTS, is_angular
    )


def telling_variables(parent: Parent, rng: np.random.Generator) -> Distance:
    """Weighs every feature, in use or not, by how well the groups explain it."""
    shares = metrics.explained_shares(parent.points, parent.labels if parent.n_groups > 1 else parent.patches)
    shares = shares * parent.starts.usable
    is_kept = shares > _WEAKEST_SHARE * shares.max() * rng.choice([0.3, 1])
    if np.count_nonzero(is_kept) < 2:
        is_kept, shares = parent.starts.usable, shares + 0.01
    amplitudes = is_kept * (shares / (1.1 - shares)) ** rng.choice([0.25, 0.5]) * parent.starts.standardised
    return metrics.weighted(parent.points, amplitudes, whitening=rng.choice([0, 0.4]), is_angular=parent.is_angular)


def simplified(parent: Parent, rng: np.random.Generator) -> Distance:
    """Just the few of its features that hold most of what the groups explain."""
    shares = metrics.explained_shares(parent.points, parent.labels if parent.n_groups > 1 else parent.patches)
    shares = (shares + 1e-9) * parent.mixing.any(axis=0)
    order = np.argsort(-shares, kind="stable")
    count = max(int(np.searchsorted(np.cumsum(shares[order]), _SIMPLE_SHARE * shares.sum())) + 1, 2)
    mixing = parent.mixing * np.isin(np.arange(len(shares)), order[:count])
    return metrics.reshaped(parent.points, mixing, metrics.COMPONENTS, 0, parent.is_angular)


def rescaled(parent: Parent, rng: np.random.Generator) -> Distance:
    """The same features, with more or fewer components, evened out or not, and by direction or not."""
    scalings = (parent.starts.by_range, parent.starts.by_range, parent.starts.standardised, parent.starts.in_own_units)
    amplitudes = scalings[rng.integers(len(scalings))] * parent.mixing.any(axis=0)
    amplitudes = amplitudes if amplitudes.any() else parent.starts.by_range
    count, whitening = int(rng.choice([20, 30, metrics.COMPONENTS])), rng.uniform(0, 0.6)
    return metrics.weighted(parent.points, amplitudes, count, whitening, rng.random() < 0.5)


def mutant(parent: Parent, rng: np.random.Generator) -> Distance:
    """The genes are the features' weights, each from 0 to twice the parent's."""
    used = np.flatnonzero(parent.mixing.any(axis=0))
    genes = np.full(len(used), 0.5)
    for _ in range(max(round(_MUTATED_SHARE * len(used)), 1)):
        genes = mutate(genes, (0, 1), rng)
    mixing = parent.mixing.copy()
    mixing[:, used] *= genes
    return metrics.reshaped(parent.points, mixing, metrics.COMPONENTS, 0, parent.is_angular)


def crossed(mother: Parent, father: Parent, rng: np.random.Generator) -> Distance:
    """The features up to one point count as they do for the mother, and the rest as for the father."""
    size = mother.mixing.shape[1]
    from_mother, from_father = cross(np.ones(size), np.zeros(size), rng)
    if not (mother.mixing * from_mother).any() or not (father.mixing * from_father).any():
        from_mother = from_father = np.ones(size)
    parts = [parent.mixing / np.linalg.norm(parent.mixing @ parent.points[:, :200]) for parent in (mother, father)]
    mixing = np.vstack([parts[0] * from_mother, parts[1] * from_father])
    return metrics.reshaped(mother.points, mixing, metrics.COMPONENTS, 0, mother.is_angular)


# With what the screen says of each child.
OPERATORS: tuple[tuple[Operator, str], ...] = (
    (tighter_groups, "{}, tighter groups"),
    (sharper, "{}, sharpened"),
    (telling_variables, "{}, telling variables"),
    (rescaled, "{}, rescaled"),
    (closer_neighbours, "{}, less noise"),
    (mutant, "mutant of {}"),
)


def _against_spread(parent: Parent, labels: Ints, strength: float, count: int) -> Distance:
    seen = parent.basis @ parent.points
    differences = seen - group_means(seen, labels, int(labels.max()) + 1).T[:, labels]
    return metrics.against_differences(parent.points, parent.basis, differences, strength, count, parent.is_angular)
