"""A block: a few related columns, with a model of how they go together."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from iec_tui import display
from iec_tui.arrays import Floats
from iec_tui.data.chunk import Chunk
from iec_tui.data.features import Feature
from iec_tui.data.transforms import transformed
from iec_tui.partitions.odd.mixtures import Mixture
from iec_tui.partitions.odd.tails import KNOTS, surprises_at
from iec_tui.partitions.rules import Levels

END_SHARES = (0.02, 0.15, 0.85, 0.98)
_LONGER_ENDS = 1.5  # Than an exponential tail through those quantiles.
_FARTHEST = 1e5  # In spreads. Beyond it the arithmetic would lose the ordinary values of the row.
_MOST_BLAMED = 3
_ORDINARY = 3.0  # Standard deviations.


@dataclass(frozen=True)
class Scaled:
    """A column, as `(feature - centre) / spread`."""

    feature: Feature
    centre: float
    spread: float
    is_pulled_in: bool  # Whether its long tails are then shortened by an asinh.
    low: float  # The least and greatest of its values.
    high: float
    whole: bool

    def transformed(self, chunk: Chunk) -> Floats:
        values, feature = chunk[self.feature.column], self.feature
        if chunk.column(feature.column).form == "string":
            return np.full(len(chunk), np.nan)
        if feature.transform == "log":
            with np.errstate(divide="ignore"):
                return np.log(np.maximum(values, 0))
        return transformed(values, "asinh", feature.scale) if feature.transform == "asinh" else values

    def of(self, chunk: Chunk) -> Floats:
        with np.errstate(over="ignore"):
            values = np.clip((self.transformed(chunk) - self.centre) / self.spread, -_FARTHEST, _FARTHEST)
        return np.arcsinh(values) if self.is_pulled_in else values

    def log_slopes(self, chunk: Chunk) -> Floats:
        """The log of how far `of` stretches the column at each value, which makes likelihoods comparable."""
        values, scaled = chunk[self.feature.column], self.of(chunk)
        logs = -np.log(self.spread) - (np.log(np.cosh(scaled)) if self.is_pulled_in else 0 * scaled)
        if self.feature.transform == "none":
            return logs
        return logs - np.log(np.hypot(values, self.feature.scale if self.feature.transform == "asinh" else 0))

    def shown(self, coordinate: float, doubt: float) -> str:
        """In the file's units, with no more digits than the `doubt` leaves meaningful."""
        ends = coordinate + doubt * np.array([-0.5, 0.5])
        with np.errstate(over="ignore"):
            ends = self.feature.original(self.centre + self.spread * (np.sinh(ends) if self.is_pulled_in else ends))
        low, high = np.clip(ends, self.low, self.high).tolist()
        value = 0.0 if low <= 0 <= high else display.roundest(low, high)
        return _written(round(value) if self.whole else value)


@dataclass(frozen=True, eq=False)
class Shifts:
    """Where each common level of a category moves a block's columns. Rows of other levels are not judged."""

    levels: Levels
    offsets: Floats  # (n_levels, d)

    def of(self, chunk: Chunk) -> Floats:
        return np.vstack([self.offsets, np.full(self.offsets.shape[1], np.nan)])[self.levels.groups(chunk)]


@dataclass(frozen=True, eq=False)
class ColumnBlock:
    columns: tuple[Scaled, ...]
    shifts: Shifts | None
    mixture: Mixture
    ends: Floats  # (4, d): the END_SHARES quantiles if the rows follow a curve, or else (0, d).
    tails: Floats  # (d + 1, len(KNOTS)): the surprise at each column's deviation, and at the distance of them all.

    def __post_init__(self) -> None:
        size = len(self.columns)
        shapes = (self.mixture.means.shape[1], self.tails.shape, self.ends.size or 4 * size)
        if shapes != (size, (size + 1, len(KNOTS)), 4 * size):
            raise ValueError("the parts of a block differ in size")

    @cached_property
    def variables(self) -> tuple[str, ...]:
        names = tuple(column.feature.column for column in self.columns)
        return names + (self.shifts.levels.variables if self.shifts else ())

    def surprises(self, chunk: Chunk) -> Floats:
        """(d + 1, n_rows): minus the log of how often a value is so far off, and lastly all of them together."""
        points = points_of(self.columns, self.shifts, chunk)
        surprises = surprises_at(self.mixture.place(points).scores, self.tails)
        if self.ends.size:
            # Past the end of a curve nobody knows where it leads, so a row there is only as odd as it is far out.
            least, low, high, greatest = self.ends
            beyond = np.maximum((least - points) / (low - least), (points - greatest) / (greatest - high))
            rows = np.flatnonzero((beyond > 0).sum(axis=1) > 1)
            most = -np.log(END_SHARES[0]) + np.log(END_SHARES[1] / END_SHARES[0]) * np.nanmax(beyond[rows], axis=1)
            surprises[:, rows] = np.minimum(surprises[:, rows], most / _LONGER_ENDS)
        return surprises

    def faults(self, chunk: Chunk) -> list[list[str]]:
        """For each row, the values that are most to blame: those whose removal leaves the likeliest row."""
        points, rows = points_of(self.columns, self.shifts, chunk), np.arange(len(chunk))
        shifts = self.shifts.of(chunk) if self.shifts else np.zeros_like(points)
        rest, blamed = points.copy(), np.full((_MOST_BLAMED, len(chunk)), -1)
        is_odd = np.ones(len(chunk), bool)
        for turn in range(min(_MOST_BLAMED, len(self.columns))):
            blamed[turn] = np.where(is_odd, self._most_to_blame(rest), -1)
            rest[rows[is_odd], blamed[turn, is_odd]] = np.nan
            distances = self.mixture.place(rest).scores[:, -1]
            is_odd &= distances > len(self.columns) ** 0.5 + _ORDINARY
        placed = self.mixture.place(rest)
        doubts = np.einsum("kii->ki", self.mixture.precisions)[placed.components] ** -0.5
        values, expected = [chunk[column.feature.column] for column in self.columns], placed.filled + shifts
        return [
            [
                f"{self.columns[i].feature.column} is {_written(values[i][row])}, "
                f"where rows like it have {self.columns[i].shown(expected[row, i], doubts[row, i])}"
                for i in blamed[:, row]
                if i >= 0 and not np.isnan(points[row, i])
            ]
            for row in rows
        ]

    def _most_to_blame(self, points: Floats) -> np.ndarray:
        costs = []
        for place in range(len(self.columns)):
            placed = self.mixture.place(np.where(np.arange(len(self.columns)) == place, np.nan, points))
            costs.append(np.where(np.isnan(points[:, place]), np.inf, placed.costs + placed.squares))
        return np.argmin(costs, axis=0)


def points_of(columns: tuple[Scaled, ...], shifts: Shifts | None, chunk: Chunk) -> Floats:
    """(n_rows, d), with NaN for a gap."""
    points = np.stack([column.of(chunk) for column in columns], axis=1)
    return points - shifts.of(chunk) if shifts else points


def _written(value: float) -> str:
    """In full if it was typed, and otherwise to a few digits."""
    return full if len(full := display.exact(value)) <= 10 else display.number(value)
