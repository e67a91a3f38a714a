"""How one variable differs between a group and what it is compared with. Every pair is (the group, the other side)."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from iec_tui.arrays import Ints
from iec_tui.compare.ks import Curves
from iec_tui.compare.stretches import Stretch, stretches_of
from iec_tui.data.variables import Variable
from iec_tui.display import percent, roundest

Direction = Literal["high", "low", "wider", "narrower", "concentrated", "levels", "missing", "apart", "same"]

_FEWEST_TO_CROSS = 4  # Rows on each side, for curves that cross to say anything about spread.
_ONE_CUT_TELLS = 0.8  # Of the excess in a group's stretches. With less, "high" or "low" would mislead.
_FEW_VALUES = 64  # Distinct values, up to which a stretch is given by the values in it.


class Evidence(NamedTuple):
    distance: float  # K-S D, total variation for a category, or the gap in missing shares if a side has no values.
    observed: tuple[int, int]
    missing: tuple[float, float]  # Shares of the rows.
    p: float | None  # None where the groups were made from this variable.
    values_differ: bool  # By more than the best of this many variables would by luck.
    gaps_differ: bool  # Likewise, it is missing more often on one side.
    gaps_lead: bool  # The gaps are the larger difference.
    excess: float  # Of that difference over what chance gives it. A ranking is in order of this.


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
        """By bins from minimum to maximum, or by level."""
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
        edges = self.curves.spacing.edges(facts.low, facts.high, n_bins).tolist()
        low, high = edges[stretch.first], edges[stretch.last + 1]
        low_step, high_step = edges[stretch.first + 1] - low, high - edges[stretch.last]
        hair = low_step / 1e6
        inside = [value for value in facts.values or () if low - hair <= value <= high + hair]
        if inside and len(facts.values or ()) <= _FEW_VALUES:
            low, high = inside[0], inside[-1] if stretch.last == n_bins - 1 else _last_below(inside, high - hair)
        else:
            low, high = _round_near(variable, low, low_step / 2), _round_near(variable, high, high_step / 2)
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
