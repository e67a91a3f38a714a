"""Whether rows that are headed as totals or means really are those of the rows around them."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from enum import IntEnum

import numpy as np

from iec_tui.arrays import Floats, Ints, Mask

_DEEPEST_NESTING = 6
_ROUNDING = 0.005  # The share of a total by which the rounding of its parts may put it out.
_MANY_PARTS = 2.5  # A sum of so many equal parts is too large to be an ordinary value that happens to match.
_REPEATS_OF_A_LEVEL = 4


class Heading(IntEnum):
    NONE = 0
    TOTAL = 1
    MEAN = 2
    STATISTIC = 3  # Such as N or Max. These are also names, so they go only with a total or a mean beside them.
    BLANK = 4  # A row with no label.


@dataclass(frozen=True, eq=False)
class Entries:
    """A table in order: an entry for each headed row, and one for each run of other rows."""

    lines: Ints
    headings: Ints
    words: np.ndarray  # The heading as written.
    moments: Floats  # (n_entries, 4, n_columns): the count, sum, sum of squares and count of negatives.
    steps: Floats  # (n_entries, n_columns): the last decimal place to which a headed row is written.

    @staticmethod
    def joined(parts: Sequence["Entries"]) -> "Entries":
        return Entries(*(np.concatenate([getattr(part, f.name) for part in parts]) for f in fields(Entries)))

    @property
    def is_claim(self) -> Mask:
        return (self.headings != Heading.NONE) & (self.headings != Heading.STATISTIC)

    def running(self, included: Mask) -> Floats:
        """The moments of what is included above each entry, and last of it all."""
        sums = np.cumsum(self.moments * included[:, None, None], axis=0)
        return np.concatenate([np.zeros_like(sums[:1]), sums])

    def is_usual(self, flags: Mask) -> Mask:
        """Whether at least half of the entries with the same words are flagged."""
        _, kinds, counts = np.unique(self.words, return_inverse=True, return_counts=True)
        return (2 * np.bincount(kinds, flags) >= counts)[kinds]


def moments_of(values: Floats, starts: Ints) -> Floats:
    """For the runs of one column that begin at `starts`."""
    is_known = np.isfinite(values)
    known = np.where(is_known, values, 0)
    with np.errstate(over="ignore"):
        return np.stack([np.add.reduceat(x, starts, dtype=float) for x in (is_known, known, known**2, known < 0)], 1)


@np.errstate(all="ignore")
def summaries(entries: Entries) -> Mask:
    """Subtotals are found first, and then the totals that span them."""
    count, is_plain = len(entries.lines), entries.headings == Heading.NONE
    gone, plain, plain_above = np.zeros(count, bool), entries.running(is_plain), np.cumsum(is_plain)
    for _ in range(_DEEPEST_NESTING):
        at = np.flatnonzero(entries.is_claim & ~gone)
        kept, run = entries.running(~gone), plain_above[at]
        # Headed rows that stand together share the rows on either side of them.
        before, after = np.r_[0, at][np.searchsorted(run, run)], np.r_[at, count][np.searchsorted(run, run, "right")]
        since = np.maximum.accumulate(np.where(gone, np.arange(count), 0))[at]
        spans = (
            *(plain[at] - plain[before], plain[after] - plain[at]),
            *(kept[at] - kept[since], kept[at], kept[-1] - kept[at + 1]),  # With any firm that is called Total.
        )
        fits = np.array([_bears_out(entries, at, parts) for parts in spans])
        several = np.array([parts[:, 0].max(axis=1) > 1 for parts in spans])
        fits &= several | gone.any() | (fits & several).any()  # A group may have just one row, if others have more.
        is_whole = (fits[3] & (run == plain_above[-1])) | (fits[4] & (run == 0))
        found = gone.copy()
        found[at] = fits.any(axis=0)
        is_found = found[at] & (entries.is_usual(found)[at] | is_whole)  # Of a level, some will match by chance.
        if not is_found.any():
            break
        gone[at[is_found]] = True
        gone |= (entries.headings == Heading.STATISTIC) & np.isin(plain_above, run[is_found & (fits[0] | fits[1])])
    return gone


def _bears_out(entries: Entries, at: Ints, parts: Floats) -> Mask:
    (is_known, value, _, _), (n, total, squares, negatives) = (m.swapaxes(0, 1) for m in (entries.moments[at], parts))
    is_known, steps, mean = (is_known > 0) & (n > 0), entries.steps[at], total / n
    spread = np.sqrt(np.maximum(squares / n - mean**2, 0))
    slack = steps / 2 + 1e-9 * np.sqrt(n * squares)
    is_sum = is_known & (abs(value - total) <= slack + np.minimum(steps * np.sqrt(n) / 2, _ROUNDING * abs(total)))
    is_mean = is_known & (abs(value - mean) <= slack + _ROUNDING * spread)
    tells = is_known & ~(is_mean & (spread <= 1e-6 * abs(mean)) & ((n > 1) | (value == 0)))  # Unlike a repeated key.
    is_sum &= tells
    mostly_sums = is_sum.any(axis=1) & (2 * (tells & (is_sum | is_mean)).sum(axis=1) > tells.sum(axis=1))
    # A total row may give rates or prices as weighted means, which can only be checked roughly.
    is_sure = is_sum & (negatives == 0) & (total**2 >= _MANY_PARTS * squares)
    with_rates = is_sure.any(axis=1) & (is_sum | ~tells | (abs(value - mean) <= spread)).all(axis=1)
    mostly_means = 2 * (is_mean & (n > 1)).sum(axis=1) > is_known.sum(axis=1)
    headings = entries.headings[at]
    is_total = mostly_sums | (with_rates & (headings == Heading.TOTAL))
    return np.where(headings == Heading.MEAN, mostly_means, is_total)


@np.errstate(all="ignore")
def may_reach_beyond(entries: Entries, gone: Mask, is_first: bool, is_last: bool) -> bool:
    """Whether a row that one block does not bear out might sum up rows of other blocks too."""
    is_plain = entries.headings == Heading.NONE
    plain, plain_above = entries.running(is_plain), np.cumsum(is_plain)
    ends_table = (is_last & (plain_above == plain_above[-1])) | (is_first & (plain_above == 0))
    _, kinds, counts = np.unique(entries.words, return_inverse=True, return_counts=True)
    is_level = (counts[kinds] >= _REPEATS_OF_A_LEVEL) & ~entries.is_usual(gone)
    at = np.flatnonzero(entries.is_claim & ~gone & (ends_table | ~is_level))
    is_mean, value = entries.headings[at] == Heading.MEAN, entries.moments[at, 1]

    def covers(parts: Floats) -> Mask:
        only_grows = parts[:, 3] == 0
        is_large = only_grows & (value >= parts[:, 1] * (1 - _ROUNDING)) & (value > 0)
        return is_large.any(axis=1) | ~(only_grows & (parts[:, 1] > 0)).any(axis=1)

    reaches_up = (not is_first) & (is_mean | covers(plain[at]))
    reaches_down = (not is_last) & np.where(is_mean, ends_table[at], covers(plain[-1] - plain[at]))
    return bool((reaches_up | reaches_down).any())
