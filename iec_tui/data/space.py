"""A space: the features that rules are written in, frozen with their centres and scales."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from iec_tui.arrays import Floats, Ints
from iec_tui.data import blocks
from iec_tui.data.chunk import Chunk
from iec_tui.data.features import ROW_NUMBER, Feature, indicators_of, value_of
from iec_tui.data.table import Table
from iec_tui.data.transforms import transformed
from iec_tui.data.variables import Variable
from iec_tui.errors import IecError

HELPERS = 3
_ROWS_FOR_HELPERS = 4000


@dataclass(frozen=True, eq=False)
class Space:
    """A row's coordinate is `(feature - centre) / scale`. See `blocks._mend` for gaps."""

    features: tuple[Feature, ...]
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
        if self.helpers.max() >= size or not (self.scales > 0).all():
            raise ValueError("a space has an impossible helper or scale")

    def __len__(self) -> int:
        return len(self.features)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Each feature's column. A category's is repeated for each of its levels."""
        return tuple(feature.column for feature in self.features)

    @cached_property
    def transforms(self) -> tuple[str, ...]:
        return tuple(feature.transform for feature in self.features)

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """Those that it reads."""
        return tuple({feature.column: None for feature in self.features if feature != ROW_NUMBER})

    def by_variable(self, weights: Floats) -> Mapping[str, float]:
        """The features' weights summed for each variable that has any, heaviest first."""
        sums: dict[str, float] = {}
        for feature, weight in zip(self.features, weights.tolist()):
            if weight > 0:
                sums[feature.variable] = sums.get(feature.variable, 0) + weight
        return dict(sorted(sums.items(), key=lambda item: -item[1]))

    def original(self, place: int, coordinates: Floats) -> Floats:
        """One feature's coordinates in its column's units."""
        return self.features[place].original(self.centres[place] + self.scales[place] * coordinates)

    @property
    def spreads(self) -> Floats:
        """Each coordinate's standard deviation: 1, unless the space keeps raw units."""
        return self.noise[:, HELPERS]

    @cached_property
    def places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.names)}

    def recipe(self, chunk: Chunk) -> blocks.Recipe:
        rows = np.array([chunk.rows.start]) if isinstance(chunk.rows, range) else chunk.rows
        # A column that held numbers in the preview may hold words in the whole table. It then counts for nothing.
        counts = [f.form == "string" or chunk.column(n).form != "string" for f, n in zip(self.features, self._sources)]
        features = (chunk.addresses(self._sources), *self._kernel_transforms, self.centres, counts / self.scales)
        filling = (self.helpers, self.slopes, self.noise, rows)
        return blocks.Recipe(len(chunk), *features, *filling, blocks.new_block(len(self) + 3))

    @cached_property
    def _sources(self) -> list[str]:
        """The column that the kernel reads for each feature. Any will do for the row's number."""
        return [self.columns[0] if feature == ROW_NUMBER else feature.column for feature in self.features]

    @cached_property
    def _kernel_transforms(self) -> tuple[Ints, Floats]:
        codes = [blocks.TRANSFORMS.index(transform) for transform in self.transforms]
        return np.array(codes), np.array([feature.argument for feature in self.features], float)

    def standardise(self, chunk: Chunk) -> Floats:
        """(n_variables, n_rows) float32, with every gap filled."""
        return blocks.standardised(self.recipe(chunk))

    def combine(self, chunk: Chunk, weights: Floats) -> Floats:
        """`weights @ standardise(chunk)`, without the array in between."""
        return blocks.combined(self.recipe(chunk), weights)

    def gaps(self, chunk: Chunk) -> np.ndarray:
        """(n_variables, n_rows), true where a coordinate is filled."""
        gaps = {name: chunk.gaps(name) for name in self.columns}
        return np.array([gaps.get(name, np.zeros(len(chunk), bool)) for name in self.names])

    def carry(self, weights: Floats, other: "Space", power: int = 1) -> Floats:
        """Weights over `other` as weights over this space, by name. `power` is 2 for weights of squares."""
        if other is self:
            return weights
        carried = np.zeros((*weights.shape[:-1], len(self)))
        places = {(feature.column, feature.level): place for place, feature in enumerate(self.features)}
        for old, feature in enumerate(other.features):
            if (new := places.get((feature.column, feature.level))) is not None:
                same = self.features[new] == feature
                ratio = self.scales[new] / other.scales[old] if same else other.spreads[old] / self.spreads[new]
                carried[..., new] = weights[..., old] * ratio**power
        return carried


def space_of(table: Table, raw: bool = False, variables: Sequence[Variable] | None = None) -> Space:
    """By default of the drawn numbers, with categories and flags only if those are too few.

    `raw` centres them but keeps the file's units, with no transform that the user did not ask for.
    """
    if variables is None:
        variables = numbers if len(numbers := drawn_numbers(table)) >= 2 else table.drawn
    return space_over(table, _features_of(table, variables, raw), raw)


def drawn_numbers(table: Table) -> list[Variable]:
    """A flag is one of them if the user asked for it."""
    asked = {*(table.choices.only or ()), *table.choices.switched}
    return [v for v in table.drawn if not v.is_discrete or (v.kind != "category" and v.name in asked)]


def full_space_of(table: Table) -> Space:
    """The space of maps, in which every drawn variable counts."""
    return space_over(table, _features_of(table, table.drawn, raw=False))


def _features_of(table: Table, variables: Sequence[Variable], raw: bool) -> list[Feature]:
    features = []
    for variable in variables:
        if variable.kind == "category":
            features += indicators_of(variable, table.sample)
        else:
            features.append(value_of(variable, (variable.chosen_transform or "none") if raw else None))
    if len(variables) < 2 or len(features) < 2 or table.n_rows < 2:
        found = "one row" if table.n_rows < 2 else f"only '{features[0].column}'" if features else "none"
        raise IecError(
            f"A scatter plot needs two variables that vary, and {table.origin.title} has {found}",
            "`iec-tui info` shows how each column was read, and `iec-tui describe --label` works on one",
        )
    return features


def space_over(table: Table, features: Sequence[Feature], raw: bool = False) -> Space:
    """Fitted to the sample."""
    centres, spreads = np.array([_centre_and_spread(feature, table) for feature in features]).T
    size = len(features)
    space = Space(
        tuple(features),
        centres.copy(),
        spreads.copy(),
        np.full((size, HELPERS), -1),
        np.zeros((size, HELPERS)),
        np.ones((size, HELPERS + 1)),
    )
    is_filled = [f.transform not in ("level", "row") and table.facts[f.column].missing for f in features]
    if gappy := np.flatnonzero(is_filled).tolist():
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


def _centre_and_spread(feature: Feature, table: Table) -> tuple[float, float]:
    """The mean and standard deviation once wild values are pulled in, so that one of them crushes nothing."""
    if feature.transform == "row":
        numbers = table.sample.row_numbers() + 1
        return float(numbers.mean()), float(numbers.std()) or 1.0
    values, facts = table.sample[feature.column], table.facts[feature.column]
    values = values[np.isfinite(values)]
    if feature.transform == "level":
        holds = values == feature.argument
        return float(holds.mean()), float(holds.std()) or 1.0
    if not len(values) or values.min() == values.max():  # What varies is too rare for the sample.
        values = np.array([facts.low, facts.high])
    values = transformed(values, feature.transform, feature.scale)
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
    strength[:, np.array(space.transforms) == "row"] = 0  # A row must land in the same place in any file.
    best = np.argsort(-strength * np.sqrt(shared), axis=1, kind="stable")[:, :HELPERS]
    helpers, slopes, noise = space.helpers.copy(), space.slopes.copy(), space.noise.copy()
    for line, variable in enumerate(gappy):
        for rank, helper in enumerate(helper for helper in best[line] if strength[line, helper]):
            helpers[variable, rank] = helper
            slopes[variable, rank] = products[line, helper] / others[line, helper]
            noise[variable, rank] = np.sqrt(1 - strength[line, helper])
    return replace(space, helpers=helpers, slopes=slopes, noise=noise)
