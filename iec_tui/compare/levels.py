"""How a category or a flag differs: level by level."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from iec_tui.arrays import Floats, Ints
from iec_tui.compare.differences import Difference, Direction, LevelShare
from iec_tui.compare.significance import chi_squared
from iec_tui.data.variables import Variable
from iec_tui.display import percent

_YES_WORDS = {"1", "true", "t", "yes", "y"}
_UNSAID = {"1", "true"}
_NO_WORDS = {"0", "false", "f", "no", "n"}
_MOST_LEVELS_SAID, _MOST_LEVELS_LISTED = 3, 5
FEW_LEVELS = 4  # Among so few, it is news that a group lacks one.
_LACK = 1.5  # Times the largest excess, from which a lack is said.


def has_levels(variable: Variable) -> bool:
    """Whether it is a category or a flag, which are compared level by level."""
    is_flag = variable.kind == "number" and variable.is_discrete and not variable.facts.infinite
    return variable.kind == "category" or is_flag


def level_names(variable: Variable) -> tuple[str, ...]:
    return tuple(variable.show(level, spread=0) for level in variable.levels or ())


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
    def told(self) -> tuple[str, str, str]:
        """For a sentence: its telling levels, as in "plan = gold or silver", and their share on each side."""
        first = self.most_telling
        levels = [level for level in self.telling if level.excess > 0] if first.excess > 0 else [first]
        what = level_title(self.name, " or ".join(level.level for level in levels), len(self.names))
        own, others = sum(level.share for level in levels), sum(level.share_other for level in levels)
        return what, percent(round(own, 9)), percent(round(others, 9))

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
        if self.marked and self.marked.level.lower() in _UNSAID:
            return self.marked.rates
        return "; ".join(f"{level.level} {level.rates}" for level in self.telling)


def level_title(name: str, level: str, n_levels: int, mark: str = " = ") -> str:
    """As in "churn = Yes". A flag's 1 or true goes without saying."""
    return name if n_levels == 2 and level.lower() in _UNSAID else f"{name}{mark}{level}"


def yes_level(levels: tuple[str, ...]) -> str | None:
    """Of two levels such as No and Yes, or 0 and 1, the one that says yes."""
    if len(levels) != 2:
        return None
    pairs = (levels, levels[::-1])
    return next((yes for no, yes in pairs if no.lower() in _NO_WORDS and yes.lower() in _YES_WORDS), None)
