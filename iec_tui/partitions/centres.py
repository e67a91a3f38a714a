"""Clusters as a rule: each row goes to its nearest centre under a weighted Euclidean distance."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from iec_tui.arrays import Codes, Floats, Ints
from iec_tui.compute.kernel import kernel
from iec_tui.compute.machine import pointer
from iec_tui.data.blocks import BLOCK, Recipe, best_of, combine, fetch_ahead, new_block, padded, standardise
from iec_tui.data.chunk import Chunk
from iec_tui.data.space import Space


@dataclass(frozen=True, eq=False)
class Centres:
    TYPE: ClassVar[str] = "centres"
    space: Space
    weights: Floats  # (n_variables,), summing to 1.
    centres: Floats  # (k, n_variables), in the space's coordinates.

    def __post_init__(self) -> None:
        if not self.weights.shape == self.centres.shape[1:] == (len(self.space),) or not len(self.centres):
            raise ValueError("the weights and centres do not fit their space")

    @property
    def n_groups(self) -> int:
        return len(self.centres)

    @property
    def variables(self) -> tuple[str, ...]:
        return self.space.names

    def is_same_as(self, other: object) -> bool:
        """By value, since a saved file holds a copy wherever a rule is used."""
        if not isinstance(other, Centres) or other.space is not self.space:
            return False
        return np.array_equal(self.centres, other.centres) and np.array_equal(self.weights, other.weights)

    def groups(self, chunk: Chunk) -> Codes:
        return nearest_centres([self], chunk)[0]


def nearest_centres(rules: Sequence[Centres], chunk: Chunk) -> Codes:
    """(n_rules, n_rows) for rules that share a space, from one reading of the chunk."""
    centres = np.vstack([rule.centres for rule in rules])
    weights = np.vstack([np.broadcast_to(rule.weights, rule.centres.shape) for rule in rules])
    scoring = padded(weights * centres, -0.5 * (weights * centres**2).sum(axis=1))  # The nearest scores most.
    bounds = np.cumsum([0, *(rule.n_groups for rule in rules)])
    out = np.empty((len(rules), len(chunk)), np.int16)
    _nearest(rules[0].space.recipe(chunk), scoring, bounds, new_block(len(scoring)), np.empty(BLOCK, np.int32), out)
    return out


@kernel
def _nearest(recipe: Recipe, scoring: Floats, bounds: Ints, sums: Floats, best: Ints, out: Codes) -> None:
    for start in range(0, recipe.n_rows, BLOCK):
        count = standardise(recipe, start)
        combine(recipe.block, scoring, sums)
        for rule in range(len(out)):
            fetch_ahead(recipe.sources, start, rule, len(out))
            best_of(sums, bounds[rule], bounds[rule + 1] - bounds[rule], best)
            target = pointer(out.ctypes.data + 2 * (rule * recipe.n_rows + start), np.int16)
            for row in range(count):
                target[row] = best[row]
