"""A space: the variables that rules are written in, frozen with their transforms, centres and scales."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from iec_tui.arrays import Floats, Ints
from iec_tui.data import blocks
from iec_tui.data.chunk import Chunk
from iec_tui.data.table import Table
from iec_tui.data.variables import Transform, Variable
from iec_tui.errors import IecError

HELPERS = 3
_ROWS_FOR_HELPERS = 4000


@dataclass(frozen=True, eq=False)
class Space:
    """A row's coordinate is `(transform(value) - centre) / scale`. See `blocks._fill` for gaps."""

    names: tuple[str, ...]
    transforms: tuple[Transform, ...]
    centres: Floats
    scales: Floats
    helpers: Ints  # (n, HELPERS): the variables that best predict each one, or -1.
    slopes: Floats  # (n, HELPERS)
    noise: Floats  # (n, HELPERS + 1): the spread left by each helper, and lastly by none.

    def __post_init__(self) -> None:
        size = len(self)  # Checked because spaces are read from files, and the kernels check no bounds.
        shapes = [array.shape for array in (self.centres, self.scales, self.helpers, self.slopes, self.noise)]
        if shapes != [(size,), (size,), (size, HELPERS), (size, HELPERS), (size, HELPERS + 1)]:
            raise ValueError("the parts of a space differ in length")
        if len(self.transforms) != size or self.helpers.max() >= size or not (self.scales > 0).all():
            raise ValueError("a space has an impossible helper, transform or scale")

    def __len__(self) -> int:
        return len(self.names)

    @property
    def spreads(self) -> Floats:
        """Each coordinate's standard deviation: 1, unless the space keeps raw units."""
        return self.noise[:, HELPERS]

    @cached_property
    def places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.names)}

    def recipe(self, chunk: Chunk) -> blocks.Recipe:
        columns = [chunk.column(name) for name in self.names]
        places = np.array([column.index for column in columns])
        transforms = np.array([blocks.TRANSFORMS.index(transform) for transform in self.transforms])
        rows = np.array([chunk.rows.start]) if isinstance(chunk.rows, range) else chunk.rows
        filling = (self.helpers, self.slopes, self.noise, rows)
        # A column that held numbers in the preview may hold words in the whole table. It then counts for nothing.
        is_numeric = np.array([column.form != "string" for column in columns])
        return blocks.Recipe(places, transforms, self.centres, is_numeric / self.scales, *filling)

    def standardise(self, chunk: Chunk) -> Floats:
        """(n_variables, n_rows) float32, with every gap filled."""
        out = np.empty((len(self), len(chunk)), np.float32)
        blocks.standardise_all(chunk.values, self.recipe(chunk), out)
        return out

    def combine(self, chunk: Chunk, weights: Floats) -> Floats:
        """`weights @ standardise(chunk)`, without the array in between."""
        out = np.empty((len(weights), len(chunk)), np.float32)
        blocks.combine_all(chunk.values, self.recipe(chunk), blocks.padded(weights), out)
        return out

    def gaps(self, chunk: Chunk) -> np.ndarray:
        """(n_variables, n_rows), true where a coordinate is filled."""
        return np.array([np.isnan(chunk[name]) for name in self.names])

    def carry(self, weights: Floats, other: "Space", power: int = 1) -> Floats:
        """Weights over `other` as weights over this space, by name. `power` is 2 for weights of squares."""
        if other is self:
            return weights
        carried = np.zeros((*weights.shape[:-1], len(self)))
        for old, name in enumerate(other.names):
            if (new := self.places.get(name)) is not None:
                same = self.transforms[new] == other.transforms[old]
                ratio = self.scales[new] / other.scales[old] if same else other.spreads[old] / self.spreads[new]
                carried[..., new] = weights[..., old] * ratio**power
        return carried


def space_of(table: Table, raw: bool = False, variables: Sequence[Variable] | None = None) -> Space:
    """The space of the drawn variables, fitted to the sample. `raw` centres them but keeps the file's units."""
    variables = table.drawn if variables is None else variables
    if len(variables) < 2 or table.n_rows < 2:
        found = "one row" if table.n_rows < 2 else f"only '{variables[0].name}'" if variables else "none"
        raise IecError(
            f"A scatter plot needs two numeric variables that vary, and {table.origin.title} has {found}",
            "`iec-tui info` shows how each column was read, and `iec-tui describe` works on one",
        )
    centres, spreads = np.array([_centre_and_spread(variable, table.sample) for variable in variables]).T
    size = len(variables)
    space = Space(
        tuple(variable.name for variable in variables),
        tuple(variable.transform for variable in variables),
        centres.copy(),
        spreads.copy(),
        np.full((size, HELPERS), -1),
        np.zeros((size, HELPERS)),
        np.ones((size, HELPERS + 1)),
    )
    if gappy := [place for place, variable in enumerate(variables) if variable.facts.missing]:
        space = _with_helpers(space, table.sample.head(_ROWS_FOR_HELPERS), gappy)
    if not raw:
        return space
    slopes = space.slopes * spreads[:, None] / spreads[space.helpers]
    return replace(space, scales=np.ones(size), slopes=slopes, noise=space.noise * spreads[:, None])


def bulk_range(values: Floats) -> tuple[float, float]:
    """The range of finite `values`, less up to a quarter of a percent at each end if those lie far out."""
    ordered = np.sort(values)
    spare = max(int(0.0024 * len(ordered)), 1) if len(ordered) >= 10 else 0
    low, high = ordered[spare], ordered[-1 - spare]
    reach = (high - low) * (0.5 if len(ordered) >= 400 else 3)  # One row of a few is dropped only if wild.
    if not reach:
        return float(ordered[0]), float(ordered[-1])
    within = ordered[np.searchsorted(ordered, low - reach) : np.searchsorted(ordered, high + reach, "right")]
    return float(within[0]), float(within[-1])


def transformed(values: Floats, transform: Transform) -> Floats:
    return values if transform == "none" else np.arcsinh(values) if transform == "asinh" else np.log(values)


def _centre_and_spread(variable: Variable, sample: Chunk) -> tuple[float, float]:
    """The mean and standard deviation once wild values are pulled in, so that one of them crushes nothing."""
    values = sample[variable.name]
    values = values[np.isfinite(values)]
    if not len(values) or values.min() == values.max():  # What varies is too rare for the sample.
        values = np.array([variable.facts.low, variable.facts.high])
    values = transformed(values, variable.transform)
    low, high = bulk_range(values)
    span = high / 2 - low / 2 or 1.0  # Halved, and divided out, so that values near the largest float survive.
    unit = (np.clip(values, low, high) / 2 - low / 2) / span
    return low + span * unit.mean() + span * unit.mean(), 2 * unit.std() * span or 1.0


def _with_helpers(space: Space, sample: Chunk, gappy: list[int]) -> Space:
    observed = (~space.gaps(sample)).astype(np.float32)
    values = np.clip(space.standardise(sample), -6, 6) * observed
    shared = observed[gappy] @ observed.T
    products = values[gappy] @ values.T
    own, others = values[gappy] ** 2 @ observed.T + 1e-9, observed[gappy] @ values.T**2 + 1e-9
    strength = np.minimum(products**2 / (own * others), 1)
    strength[strength * shared < 20] = 0  # No stronger than chance.
    strength[np.arange(len(gappy)), gappy] = 0
    best = np.argsort(-strength * np.sqrt(shared), axis=1, kind="stable")[:, :HELPERS]
    helpers, slopes, noise = space.helpers.copy(), space.slopes.copy(), space.noise.copy()
    for line, variable in enumerate(gappy):
        for rank, helper in enumerate(helper for helper in best[line] if strength[line, helper]):
            helpers[variable, rank] = helper
            slopes[variable, rank] = products[line, helper] / others[line, helper]
            noise[variable, rank] = np.sqrt(1 - strength[line, helper])
    return replace(space, helpers=helpers, slopes=slopes, noise=noise)
