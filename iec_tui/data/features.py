"""Features: the numbers that are made from a column, which views and distances are written in."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from iec_tui.arrays import Floats
from iec_tui.data.chunk import Chunk, Form, Level, key_of
from iec_tui.data.transforms import Transform
from iec_tui.data.variables import Variable
from iec_tui.display import exact

MOST_LEVELS = 30  # Of one category that get an indicator: the commonest.
_LEAST_SHARE = 0.005  # Of the sample, for a level to get an indicator.


@dataclass(frozen=True)
class Feature:
    """A column's value, its log, `asinh(value / scale)`, 1 where it holds `level` and else 0, or the row's number."""

    column: str
    transform: Literal[Transform, "level", "row"] = "none"
    scale: float = 1.0
    level: Level | None = None
    form: Form = "number"
    embedding: str = ""  # The one that the column is part of.

    def __post_init__(self) -> None:
        if not 0 < self.scale < np.inf or (self.level is None) == (self.transform == "level"):
            raise ValueError("a feature has an impossible scale or level")

    @property
    def variable(self) -> str:
        """What the user knows it as."""
        return self.embedding or self.column

    @property
    def argument(self) -> float:
        """What the kernel needs to know besides the transform."""
        return self.scale if self.level is None else key_of(self.level)

    def written(self, column: str) -> str:
        """As arithmetic on `column`, which may be quoted for SQL."""
        if self.transform == "log":
            return f"ln({column})"
        if self.transform == "asinh":
            return f"asinh({column})" if self.scale == 1 else f"asinh({column} / {exact(self.scale)})"
        return column

    def original(self, values: Floats) -> Floats:
        """The column's values that give these."""
        with np.errstate(over="ignore"):
            if self.transform == "asinh":
                return self.scale * np.sinh(values)
            return np.exp(values) if self.transform == "log" else values


ROW_NUMBER = Feature("row", "row")


def value_of(variable: Variable, transform: Transform | None = None) -> Feature:
    """The column as a number, under its own transform unless another is given."""
    transform = transform or variable.transform
    scale = variable.asinh_scale if transform == "asinh" else 1.0
    return Feature(variable.name, transform, scale, None, variable.form, variable.embedding)


def indicators_of(variable: Variable, sample: Chunk) -> list[Feature]:
    """One for each common level. Two levels need only one."""
    levels = variable.levels or ()
    keys, counts = np.unique(sample[variable.name], return_counts=True)
    count_of = dict(zip(keys.tolist(), counts.tolist()))
    sizes = np.array([count_of.get(key_of(level), 0) for level in levels])
    common = np.argsort(-sizes, kind="stable")[
        : min(MOST_LEVELS, np.count_nonzero(sizes >= _LEAST_SHARE * len(sample)))
    ]
    kept = common[1:] if len(common) == np.count_nonzero(sizes) <= 2 else np.sort(common)
    return [Feature(variable.name, "level", level=levels[place], form=variable.form) for place in kept]
