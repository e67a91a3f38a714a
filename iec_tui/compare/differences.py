"""How one variable differs between a group and what it is compared with. Every pair is (the group, the other side)."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from iec_tui.arrays import Floats, Ints
from iec_tui.compare.ks import Curves
from iec_tui.compare.significance import chi_squared
from iec_tui.compare.stretches import Stretch, stretches_of
from iec_tui.data.variables import Variable
from iec_tui.display import percent, roundest

Direction = Literal["high", "low", "wider", "narrower", "concentrated", "levels", "missing", "apart", "same"]

_YES_WORDS = {"1", "true", "t", "yes", "y"}
_NO_WORDS = {"0", "false", "f", "no", "n"}
_FEWEST_TO_CROSS = 4  # Rows on each side, for curves that cross to say anything about spread.
_ONE_CUT_TELLS = 0.8  # Of the excess in a group's stretches. With less, "high" or "low" would mislead.
_FEW_VALUES = 64  # Distinct values, up to which a stretch is given by the values in it.
_MOST_LEVELS_SAID, _MOST_LEVELS_LISTED = 3, 5
FEW_LEVELS = 4  # Among so few, it is news that a group lacks one.
_LACK = 1.5  # Times the largest excess, from which a lack is said.


class Evidence(NamedTuple):
    distance: float  # K-S D, total variation for a category, or the gap in missing shares if a side has no values.
    observed: tuple[int, int]
    missing: tuple[float, float]  # Shares of the rows.
    p: float | None  # None where the groups were made from this variable.
    values_differ: bool  # By more than the best of this many variables would by luck.
    gaps_differ: bool  # Likewise, it is missing more often on one side.
    gaps_lead: bool  # The gaps are the larger difference.


class LevelShare(NamedTuple):
    level: str
    share: float  # Of the rows that have a value.
    share_other: float

    @property
    def excess(self) -> float:
        return self.share - self.share_other

    @property
    def rates(self) -> str:
        return f"{percent(self.share)} against {percent(self.share_other)}"


@dataclass(frozen=True, eq=False)
class Difference:
    """What every kind of variable has. The rest is worked out when it is read, since most of a ranking never is."""

    variable: Variable
    evidence: Evidence

    @property
    def name(self) -> str:
        return self.variable.name

    @property
    def distance(self) -> float:
        return self.evidence.distance

    @property
    def observed(self) -> tuple[int, int]:
        return self.evidence.observed

    @property
    def missing(self) -> tuple[float, float]:
        return self.evidence.missing

    @property
    def p(self) -> float | None:
        return self.evidence.p

    @property
    def is_chance(self) -> bool:
        return not (self.evidence.values_differ or self.evidence.gaps_differ)

    @property
    def is_embedding(self) -> bool:
        return isinstance(self, EmbeddingDifference)

    @property
    def direction(self) -> Direction:
        return "missing" if self.evidence.gaps_lead else self._way if self.distance else "same"

    @cached_property
    def words(self) -> str:
        """How it differs, as in "high (above 4.7)" or "Yes 43% against 7%"."""
        if self.is_chance:
            return "chance" if self.distance else "same"
        values = [self._phrase] if self.evidence.values_differ else []
        gaps = [LevelShare("", *self.missing).rates] if self.evidence.gaps_differ else []
        gaps = [f"missing {rates}" for rates in gaps]
        return "; ".join(gaps + values if self.evidence.gaps_lead else values + gaps)

    @property
    def counts(self) -> tuple[Ints, Ints]:
        """By even bins from minimum to maximum, or by level."""
        raise NotImplementedError

    @property
    def levels(self) -> tuple[LevelShare, ...]:
        """Those of a category or a flag that either side has, in natural order."""
        return ()

    @property
    def medians(self) -> tuple[float, float]:
        return math.nan, math.nan

    @property
    def location(self) -> float:
        """The gap between the cumulative curves is D just after this value."""
        return math.nan

    @property
    def is_high(self) -> bool:
        """Whether the group has more of it, as a cell type has of its marker genes."""
        return False

    @property
    def _way(self) -> Direction:
        raise NotImplementedError

    @property
    def _phrase(self) -> str:
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class NumberDifference(Difference):
    curves: Curves
    side: int
    total: Ints  # The histogram of all the sides together.

    @property
    def counts(self) -> tuple[Ints, Ints]:
        own = self.curves.histograms[self.side]
        return own, self.total - own

    @property
    def medians(self) -> tuple[float, float]:
        own, others = self.curves.medians[self.side].tolist()
        return own, others

    @property
    def location(self) -> float:
        ahead, behind = self.curves.gaps[self.side].tolist()
        return float(self.curves.gaps_at[self.side, 0 if ahead > behind else 1])

    @property
    def is_high(self) -> bool:
        ahead, behind = self.curves.gaps[self.side].tolist()
        return behind > ahead

    @cached_property
    def stretches(self) -> list[Stretch]:
        return stretches_of(*self.counts) if self.evidence.values_differ else []

    def span(self, stretch: Stretch) -> str:
        """The ends of a stretch, in the file's units."""
        variable, facts, n_bins = self.variable, self.variable.facts, self.curves.histograms.shape[1]
        step = facts.high / n_bins - facts.low / n_bins
        shares = (stretch.first / n_bins, (stretch.last + 1) / n_bins)
        low, high = (facts.low * (1 - share) + facts.high * share for share in shares)
        hair = step / 1e6
        inside = [value for value in facts.values or () if low - hair <= value <= high + hair]
        if inside and len(facts.values or ()) <= _FEW_VALUES:
            low, high = inside[0], inside[-1] if stretch.last == n_bins - 1 else _last_below(inside, high - hair)
        else:
            low, high = (_round_near(variable, end, step / 2) for end in (low, high))
        first, last = (variable.show(end) for end in (low, high))
        if variable.form != "number":
            first, last = (end.removesuffix(":00") for end in (first, last))
            last = last.removeprefix(first.partition(" ")[0] + " ") if " " in first else last
        return first if low == high else f"{first} to {last}"

    @cached_property
    def _way(self) -> Direction:
        (ahead, behind), (ahead_at, behind_at) = self.curves.gaps[self.side], self.curves.gaps_at[self.side]
        crosses = min(ahead, behind) > self.distance / 2 and min(self.observed) >= _FEWEST_TO_CROSS
        told = ahead + behind if crosses else self.distance
        is_a_spell = crosses and self.variable.kind == "time" and bool(self.stretches)
        if is_a_spell or told < _ONE_CUT_TELLS * sum(stretch.excess for stretch in self.stretches):
            return "concentrated"
        if crosses:
            return "wider" if ahead_at < behind_at else "narrower"
        return "low" if ahead > behind else "high"

    @property
    def _phrase(self) -> str:
        show, way = self.variable.show, self._way
        if way == "concentrated":
            return f"concentrated ({', '.join(map(self.span, self.stretches))})"
        if way in ("wider", "narrower"):
            first, last = map(show, sorted(self.curves.gaps_at[self.side].tolist()))
            return f"wider (outside {first} to {last})" if way == "wider" else f"narrower ({first} to {last})"
        word = {"high": "late", "low": "early"}[way] if self.variable.kind == "time" else way
        return f"{word} ({'above' if way == 'high' else 'up to'} {show(self.location)})"


def _last_below(values: list[float], limit: float) -> float:
    return max((value for value in values if value < limit), default=values[0])


def _round_near(variable: Variable, value: float, slack: float) -> float:
    """A value within `slack` that reads well, since the edge of a bin is no more exact than that."""
    facts = variable.facts
    if variable.form == "number":
        rounded = roundest(value - slack, value + slack)
        rounded = round(rounded) if facts.whole else rounded
    else:
        unit = next((seconds for seconds in (86_400, 3600, 60, 1, 1e-3) if seconds <= 4 * slack), 1e-6)
        rounded = round(value / unit) * unit
    return min(max(rounded, facts.low), facts.high)


@dataclass(frozen=True, eq=False)
class LevelDifference(Difference):
    """Of a category, or of a flag, which is any variable with two values."""

    own: Ints  # By level.
    total: Ints  # Of all the sides together.
    names: tuple[str, ...]  # Of the levels.

    @property
    def counts(self) -> tuple[Ints, Ints]:
        return self.own, self.total - self.own

    @cached_property
    def shares(self) -> Floats:
        """(2, n_levels)"""
        return np.array(self.counts) / np.maximum(self.observed, 1)[:, None]

    @property
    def levels(self) -> tuple[LevelShare, ...]:
        return self._at(np.flatnonzero(self.total))

    def levels_by(self, key: Floats, most: int) -> tuple[LevelShare, ...]:
        """Those for which `key` is largest. A category may have thousands, of which only a few are ever read."""
        seen = np.flatnonzero(self.total)
        return self._at(seen[np.argsort(-key[seen], kind="stable")[:most]])

    def _at(self, places: Ints) -> tuple[LevelShare, ...]:
        return tuple(map(LevelShare, [self.names[place] for place in places], *self.shares[:, places].tolist()))

    @property
    def excesses(self) -> Floats:
        return self.shares[0] - self.shares[1]

    @property
    def marked(self) -> LevelShare | None:
        """The level of a flag that says yes."""
        yes = yes_level(self.names)
        return None if yes is None else self._at(np.array([self.names.index(yes)]))[0]

    @property
    def most_telling(self) -> LevelShare:
        return max(self.telling, key=lambda level: abs(level.excess))

    @cached_property
    def telling(self) -> tuple[LevelShare, ...]:
        """The few levels that say most: those in excess, and one that is lacking if that says more."""
        if marked := self.marked:
            return (marked,)
        over, [lacking] = self.levels_by(self.excesses, _MOST_LEVELS_SAID), self.levels_by(-self.excesses, 1)
        if len(self.names) <= FEW_LEVELS and -lacking.excess > _LACK * over[0].excess:
            return over[0], lacking
        return tuple(level for level in over if level.excess >= over[0].excess / 2)

    def standing_out(self, sign: int) -> list[str]:
        """The levels that the group has most in excess, or with a `sign` of -1, most lacks."""
        most = self.levels_by(sign * self.excesses, _MOST_LEVELS_LISTED)
        return [level.level for level in most if sign * level.excess > self.distance / 10]

    @property
    def chi_squared(self) -> tuple[float, int] | None:
        """With its degrees of freedom."""
        return chi_squared(np.array(self.counts)) if all(self.observed) else None

    @property
    def is_number(self) -> bool:
        return self.variable.kind != "category"

    @property
    def medians(self) -> tuple[float, float]:
        if not self.is_number:
            return math.nan, math.nan
        low, high = self.variable.facts.values or ()
        own, others = (
            math.nan if not lows + highs else low if lows > highs else high if highs > lows else low / 2 + high / 2
            for lows, highs in self.counts
        )
        return own, others

    @property
    def location(self) -> float:
        return self.variable.facts.low if self.is_number and all(self.observed) else math.nan

    @property
    def is_high(self) -> bool:
        """A category always has some level in excess."""
        level = self.marked or (self.levels[-1] if self.is_number else None)
        return level is None or level.excess > 0

    @property
    def _way(self) -> Direction:
        return "levels" if not self.is_number else "high" if self.is_high else "low"

    @property
    def _phrase(self) -> str:
        if self.marked and self.marked.level.lower() in ("1", "true"):
            return self.marked.rates
        return "; ".join(f"{level.level} {level.rates}" for level in self.telling)


def yes_level(levels: tuple[str, ...]) -> str | None:
    """Of two levels such as No and Yes, or 0 and 1, the one that says yes."""
    if len(levels) != 2:
        return None
    pairs = (levels, levels[::-1])
    return next((yes for no, yes in pairs if no.lower() in _NO_WORDS and yes.lower() in _YES_WORDS), None)


@dataclass(frozen=True, eq=False)
class EmbeddingDifference(Difference):
    """Of all an embedding's parts at once, along the line between the two sides' means."""

    histograms: Ints  # (2, n_bins), of the rows that had no part in finding that line.

    @property
    def counts(self) -> tuple[Ints, Ints]:
        return self.histograms[0], self.histograms[1]

    @property
    def _way(self) -> Direction:
        return "apart"

    @property
    def _phrase(self) -> str:
        return "apart from the others"
