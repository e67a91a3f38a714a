"""Dividing a table into its odd rows and its usual ones."""

from dataclasses import dataclass, replace

import numpy as np

from iec_tui.arrays import Floats, Ints
from iec_tui.compute.threads import serial_blas
from iec_tui.data.chunk import Chunk
from iec_tui.data.table import Table
from iec_tui.partitions.odd.fitting import blocks_of, categories_of
from iec_tui.partitions.odd.pairings import pairings_of
from iec_tui.partitions.odd.tails import KNOTS, log_expected, tail_of
from iec_tui.partitions.oddness import ODD, USUAL, Oddness, together
from iec_tui.partitions.partitioning import Partitioning

ROWS_FOR_AN_ODD_ONE = 250  # The list is for reading.
_SHORT_LIST, _ROWS_FOR_A_SHORT_LIST = 10, 20  # What a small table may have all the same, up to one row in so many.
_FALSE_SHARE = 0.005  # Of the odd rows, those that may be there by chance.
_CROWD, _FALSE_SHARE_OF_A_CROWD = 50, 0.1  # Chance may give one odd row in place of none, but never 50 in place of 5.
_EDGES = np.geomspace(4, 1e9, 2**14)  # Of the bins that scores are counted in.
_FAR_RANKS = (2000, 20_000)  # In a table so large that these rows are in the tail, they show how it really falls.
_FAR_SHARE = 0.01
_PAIRED_ROWS = 20_000


def by_oddness(table: Table) -> Partitioning:
    """The groups `odd` and `usual`. In clean data the first has no rows."""
    with serial_blas():
        blocks = blocks_of(table)
    tail: Floats = np.zeros(len(KNOTS))
    if len(blocks) > 1:
        tail = tail_of(together(np.sum([block.surprises(table.sample)[-1] for block in blocks], axis=0), len(blocks)))
    pairings = tuple(pairings_of(categories_of(table), table.sample.head(_PAIRED_ROWS)))
    rule = Oddness(blocks, pairings, tail, limit=np.inf, found=0, unlisted=0)
    beyond = np.cumsum(table.reduce(_CountScores(rule), "Scoring the rows")[::-1])[::-1][1:]
    n_rows = table.rows_counted
    real = _end_of_chance(beyond, n_rows, n_tests=1 + sum(len(block.tails) for block in blocks))
    most = max(n_rows // ROWS_FOR_AN_ODD_ONE, min(_SHORT_LIST, n_rows // _ROWS_FOR_A_SHORT_LIST))
    place = max(real, min(int(np.count_nonzero(beyond > most)), len(beyond) - 1))
    found = int(beyond[place])
    rule = replace(rule, limit=float(_EDGES[place]), found=found, unlisted=int(beyond[real]) - found)
    return Partitioning("odd rows", rule, (ODD, USUAL))


def _end_of_chance(beyond: Ints, n_rows: int, n_tests: int) -> int:
    """The first of _EDGES beyond which next to none of the rows are there by chance (Benjamini and Hochberg)."""
    expected = np.log(n_rows * n_tests) - _EDGES
    if _FAR_RANKS[1] <= _FAR_SHARE * n_rows:
        last, first = np.searchsorted(-beyond, np.negative(_FAR_RANKS))
        if last > first + 1:
            normal = np.sqrt(2 * _EDGES)  # About the deviation that is as surprising.
            far = log_expected(normal[first:last][::-1], beyond[first:last][::-1], normal)
            expected[last:] = np.minimum(expected, far)[last:]
    shares = np.where(beyond >= _CROWD, _FALSE_SHARE_OF_A_CROWD, _FALSE_SHARE)
    is_beyond_chance = expected <= np.log(shares * np.maximum(beyond, 1))
    return int(is_beyond_chance.argmax()) if is_beyond_chance.any() else len(beyond) - 1


@dataclass(frozen=True, eq=False)
class _CountScores:
    rule: Oddness

    def of(self, chunk: Chunk) -> Ints:
        scores = self.rule.scores(chunk)
        return np.bincount(np.searchsorted(_EDGES, scores[scores > _EDGES[0]]), minlength=len(_EDGES) + 1)

    def merge(self, earlier: Ints, later: Ints) -> Ints:
        return earlier + later
