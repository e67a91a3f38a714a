"""Categories that follow from another, as a country does from a city. A row that breaks such a pairing is odd."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from iec_tui import display
from iec_tui.arrays import Codes, Floats, Ints
from iec_tui.data.chunk import Chunk, Level
from iec_tui.partitions.rules import Levels

RARE_EXCEPTION = 1 / 400  # Of the rows. Commoner ones are a habit of the table, and too many to list.
_FEW_EXCEPTIONS = 2  # That a small table may have all the same.
_FEWEST_ROWS = 8  # Of a level, to know what it goes with.
_LEAST_AGREEMENT = 0.85  # Within a level. One that is more mixed goes with nothing.
_LEAST_GAIN = 25  # How many times fewer exceptions there must be than to guessing the commonest level.
_SURPRISE = 32.0  # Counting cannot show a chance as small as the list demands, so this is that of 8 deviations.


@dataclass(frozen=True, eq=False)
class Pairing:
    given: Levels
    follower: Levels
    usual: Ints  # For each level of `given`: the place of the follower's.

    def __post_init__(self) -> None:
        if self.usual.shape != (self.given.n_groups,) or not set(self.usual) <= set(range(self.follower.n_groups)):
            raise ValueError("a pairing names levels that it lacks")

    @property
    def variables(self) -> tuple[str, ...]:
        return self.given.column, self.follower.column

    def surprises(self, chunk: Chunk) -> Floats:
        """(1, n_rows). A gap, or a level that it does not know, is no surprise."""
        given, follower = self.given.groups(chunk), self.follower.groups(chunk)
        return np.where((given >= 0) & (follower >= 0) & (follower != self.usual[given]), _SURPRISE, 0.0)[None]

    def faults(self, chunk: Chunk) -> list[list[str]]:
        """For rows that break it."""
        names = [*map(_written, self.follower.levels)]
        return [
            [
                f"{self.follower.column} is {names[follower]}, where rows with {self.given.column} "
                f"{_written(self.given.levels[given])} have {names[self.usual[given]]}"
            ]
            for given, follower in zip(self.given.groups(chunk), self.follower.groups(chunk))
        ]


def _written(level: Level) -> str:
    return level if isinstance(level, str) else display.exact(level)


def pairings_of(categories: Sequence[Levels], rows: Chunk) -> Iterator[Pairing]:
    """For each category that follows from others, its pairing with the one that leaves the fewest rows unjudged."""
    codes = {category: category.groups(rows) for category in categories}
    for follower in categories:
        offers = [_paired(given, follower, codes[given], codes[follower]) for given in codes if given is not follower]
        if found := [offer for offer in offers if offer]:
            yield max(found, key=lambda offer: offer[0])[1]


def _paired(given: Levels, follower: Levels, firsts: Codes, seconds: Codes) -> tuple[int, Pairing] | None:
    """The rows that it judges, and the pairing, if it nearly always holds."""
    is_known = (firsts >= 0) & (seconds >= 0)
    is_known &= np.bincount(firsts[is_known] + 1, minlength=given.n_groups + 1)[firsts + 1] >= _FEWEST_ROWS
    if not (total := int(is_known.sum())):
        return None
    firsts, seconds = firsts[is_known].astype(np.int64), seconds[is_known]
    cells, counts = np.unique(firsts * follower.n_groups + seconds, return_counts=True)
    levels, usual = np.divmod(cells, follower.n_groups)
    agrees = counts >= _LEAST_AGREEMENT * np.bincount(firsts)[levels]
    exceptions, by_guessing = total - counts[agrees].sum(), total - np.bincount(seconds).max()
    if exceptions > max(RARE_EXCEPTION * total, _FEW_EXCEPTIONS) or by_guessing < _LEAST_GAIN * max(exceptions, 1):
        return None
    judged = Levels(given.column, tuple(given.levels[level] for level in levels[agrees]))
    return total, Pairing(judged, follower, usual[agrees])
