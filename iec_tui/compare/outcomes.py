"""An outcome: one column's rate or median in every group."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from iec_tui.arrays import Codes, Ints
from iec_tui.compare.ks import Curves, curves_of
from iec_tui.compare.levels import has_levels, level_names, level_title, yes_level
from iec_tui.compare.ranking import Comparison, CrossCounts, Rankings
from iec_tui.data.chunk import Chunk
from iec_tui.data.variables import Variable
from iec_tui.display import percent
from iec_tui.errors import IecError, matching
from iec_tui.partitions.rules import Levels


@dataclass(frozen=True, eq=False)
class Outcome:
    variable: Variable
    level: str | None  # Whose rate it is. None for a median.
    values: Mapping[str, tuple[float, float]]  # For each group: its own, and the other side's. NaN with no values.
    overall_value: float

    @property
    def column(self) -> str:
        return self.variable.name

    @property
    def title(self) -> str:
        if self.level is None:
            return f"median {self.column}"
        return level_title(self.column, self.level, len(self.variable.levels or ()))

    @property
    def overall(self) -> str:
        return self.show(self.overall_value)

    def words(self, group: str) -> str:
        return self.show(self.values[group][0])

    def compared(self, group: str) -> str:
        """As in "churn = Yes: 43% against 7%"."""
        return f"{self.title}: {' against '.join(map(self.show, self.values[group]))}"

    def show(self, value: float) -> str:
        if math.isnan(value):
            return "none"
        return self.variable.show(value) if self.level is None else percent(value)


def outcome_of(rankings: Rankings, asked: str) -> Outcome:
    """The median of a number or a time, or the rate of a level, which `asked` may name as in "plan=gold".

    Unless it does, the level is a flag's yes, the rarer of two, or the commonest of more.
    """
    table, comparison = rankings.table, rankings.comparison
    column, _, level = (asked, "", "") if asked in table.variables or "=" not in asked else asked.partition("=")
    variable = table.variable(column.strip() if level else column)
    counted = rankings.counts.by_name.get(variable.name)
    if variable.kind == "text" or (level and variable.levels is None):
        raise IecError(f"'{variable.name}' has too many different values for a rate", "Choose another outcome")
    if level or has_levels(variable):
        if not isinstance(counted, np.ndarray):
            job = CrossCounts(comparison, (Levels(variable.name, variable.levels or ()),))
            counted = table.reduce(job, "Counting")[1]
        return _rates(variable, level.strip(), counted, comparison.names)
    if not isinstance(counted, Curves):
        counted = curves_of(table, comparison, [variable.name])[variable.name]
    together = curves_of(table, _Together(comparison), [variable.name])[variable.name]
    medians = {name: (own, others) for name, (own, others) in zip(comparison.names, counted.medians.tolist())}
    return Outcome(variable, None, medians, float(together.medians[0, 0]))


def _rates(variable: Variable, level: str, crossed: Ints, groups: tuple[str, ...]) -> Outcome:
    names, by_level, sizes = level_names(variable), crossed.sum(axis=0), crossed.sum(axis=1)
    if not by_level.any():
        raise IecError(f"'{variable.name}' has no values in these groups", "Choose another outcome")
    level = level or yes_level(names) or names[by_level.argmin() if len(names) == 2 else by_level.argmax()]
    level = matching(f"level of {variable.name}", level, names)
    hits = crossed[:, names.index(level)]
    with np.errstate(invalid="ignore"):
        rates = zip((hits / sizes).tolist(), ((hits.sum() - hits) / (sizes.sum() - sizes)).tolist())
    return Outcome(variable, level, dict(zip(groups, rates)), float(hits.sum() / sizes.sum()))


@dataclass(frozen=True, eq=False)
class _Together:
    """All the sides of a comparison as one."""

    comparison: Comparison
    count = 1

    def codes(self, chunk: Chunk) -> Codes:
        return np.minimum(self.comparison.codes(chunk), 0)
