"""Projections: two weighted sums of a space's variables, and the window through which one is seen."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar
from weakref import WeakKeyDictionary

import numpy as np

from iec_tui.arrays import Floats
from iec_tui.data import sql
from iec_tui.data.chunk import Chunk
from iec_tui.data.features import Feature
from iec_tui.data.space import Space, bulk_range
from iec_tui.display import exact, number
from iec_tui.errors import IecError

_MARGIN = 0.03


@dataclass(frozen=True)
class Window:
    left: float
    right: float
    bottom: float
    top: float

    def __post_init__(self) -> None:
        if not (self.left < self.right and self.bottom < self.top):
            raise ValueError("a window must have a width and a height")

    @property
    def corner(self) -> Floats:
        return np.array([self.left, self.bottom])

    @property
    def size(self) -> Floats:
        return np.array([self.right - self.left, self.top - self.bottom])

    @property
    def centre(self) -> Floats:
        return self.corner + self.size / 2

    def shares(self, points: Floats) -> Floats:
        """(n, 2) points as shares of the width from the left, and of the height from the bottom."""
        return (points - self.corner) / self.size

    def points(self, shares: Floats) -> Floats:
        return self.corner + shares * self.size

    def around(self, centre: Floats, factor: float | Floats = 1.0) -> "Window":
        """This window moved to `centre`, with its sides multiplied by `factor`."""
        (left, bottom), (right, top) = centre - factor * self.size / 2, centre + factor * self.size / 2
        return Window(float(left), float(right), float(bottom), float(top))


@dataclass(frozen=True, eq=False)
class Projection:
    TYPE: ClassVar[str] = "projection"
    kind: ClassVar[str] = "plane"
    space: Space
    axes: Floats  # (2, n_variables): unit vectors for x and y.

    def __post_init__(self) -> None:
        if self.axes.shape != (2, len(self.space)):
            raise ValueError(f"axes of shape {self.axes.shape} do not fit {len(self.space)} variables")

    def __reduce__(self) -> tuple[type, tuple[Space, Floats]]:
        return Projection, (self.space, self.axes)  # Without the remembered windows.

    @cached_property
    def _windows(self) -> WeakKeyDictionary[Chunk, Window]:
        return WeakKeyDictionary()

    def coordinates(self, chunk: Chunk) -> Floats:
        """(n_rows, 2)"""
        return self.space.combine(chunk, self.axes).T.astype(float)

    def window(self, sample: Chunk) -> Window:
        if sample not in self._windows:
            self._windows[sample] = window_around(self.coordinates(sample))
        return self._windows[sample]

    @property
    def loadings(self) -> Floats:
        """(2, n_variables): the axes per standard deviation of each variable, as unit vectors."""
        return unit_rows(self.axes * self.space.spreads)

    def heaviest(self) -> Mapping[str, float]:
        return self.space.by_variable((self.loadings**2).mean(axis=0))

    def sole_variable(self, axis: int) -> int | None:
        """The place of the axis's only variable, if it has just one."""
        used = np.flatnonzero(self.axes[axis])
        return int(used[0]) if len(used) == 1 else None

    def formula(self, axis: int, most: int | None = None, exact: bool = False) -> str:
        """An axis in the file's units, heaviest term first. If `exact`, as SQL for the rows that have no gap."""
        space, terms = self.space, []
        # Rounded before the offset is worked out, so that a large centre does not magnify the rounding.
        factors = np.array([float(f"{factor:.7g}") for factor in self.axes[axis] / space.scales])
        used = [place for place in np.argsort(-abs(self.loadings[axis]), kind="stable") if factors[place]]
        for place in used[:most]:
            term = _term(space.features[place], exact)
            size = abs(factors[place])
            terms.append(f"{'-' if factors[place] < 0 else '+'} {f'{size:.7g} *' if exact else f'{size:.3g}'} {term}")
        offset = -float(factors @ space.centres)
        if used[:most] != used:
            terms.append(f"+ {len(used) - len(terms)} more")
        elif offset:
            terms.append(f"{'-' if offset < 0 else '+'} {repr(abs(offset)) if exact else number(abs(offset))}")
        return re.sub(r"^\+ |(?<=^-) ", "", " ".join(terms))

    def steered(self, place: int, axis: int | None, by: float = 0.0) -> "Projection":
        """With one variable's loading on `axis` moved `by` so much, or taken out of both if `axis` is None."""
        loadings = self.loadings
        if axis is None:
            loadings[:, place] = 0
        else:
            loadings[axis, place] = 0 if abs(loadings[axis, place] + by) < abs(by) / 2 else loadings[axis, place] + by
        if not loadings.any(axis=1).all():
            raise IecError(
                f"'{self.space.names[place]}' is all that an axis has left", "Turn another variable up first"
            )
        return Projection(self.space, unit_rows(loadings / self.space.spreads))

    def carried_to(self, space: Space) -> Floats | None:
        """The axes in another space, or None if one of them has no variable left there."""
        axes = space.carry(self.axes, self.space)
        return unit_rows(axes) if axes.any(axis=1).all() else None


def _term(feature: Feature, as_sql: bool) -> str:
    name = sql.identifier(feature.column) if as_sql else feature.column
    if feature.level is None:
        return feature.written(name)
    if isinstance(feature.level, str):
        return f"(trim({name}) = {sql.literal(feature.level)})::INTEGER" if as_sql else f"({name} = {feature.level})"
    return f"({name} = {exact(feature.level)}){'::INTEGER' if as_sql else ''}"


def plane_of(space: Space, x: int, y: int) -> Projection:
    """The plain scatter plot of two variables."""
    axes = np.zeros((2, len(space)))
    axes[0, x] = axes[1, y] = 1
    return Projection(space, axes)


def unit_rows(vectors: Floats) -> Floats:
    lengths = np.hypot.reduce(vectors, axis=-1, keepdims=True, initial=0)  # Squares of raw units can overflow.
    return np.asarray(vectors / np.where(lengths > 0, lengths, 1), float)


def window_around(points: Floats) -> Window:
    """A window on at least 99% of (n, 2) `points`, and on the rest too unless that would squash the picture."""
    limits = []
    for values in points.T:
        low, high = bulk_range(values)
        margin = max(_MARGIN * (high - low), 1e-5 * abs(high)) or 1.0
        limits += [low - margin, high + margin]
    return Window(*limits)
