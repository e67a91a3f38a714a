"""All the groups against the few variables that tell most about them."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from typing import NamedTuple

from iec_tui.compare.differences import Difference, LevelShare
from iec_tui.compare.levels import FEW_LEVELS, LevelDifference, level_title
from iec_tui.compare.ranking import Ranking, Rankings
from iec_tui.display import brief, percent, shorten

_LEAST_TELLING = 0.1  # A smaller distance earns no column and no colour, however many rows make it certain.
_ANOTHER_LEVEL = 0.35  # The excess that earns a second level of one category a column too.
_LEVEL_WIDTH = 28


class Cell(NamedTuple):
    text: str  # The group's median, or its share of a level.
    strength: float  # From -1, for lower than every other row, to 1. It is 0 where chance could explain it.
    level: str = ""  # Which level the share is of, if the column's title does not say.


class Topic(NamedTuple):
    """What a column of the overview is about: a variable, its gaps, or its levels."""

    title: str
    name: str
    level: str | None = None
    is_gaps: bool = False
    is_any_level: bool = False  # Each group shows its own commonest.


@dataclass(frozen=True)
class Overview:
    topics: list[Topic]
    cells: Mapping[str, list[Cell]]  # By group.

    @property
    def titles(self) -> list[str]:
        return [topic.title for topic in self.topics]


def overview_of(
    rankings: Rankings, most: int, high: bool = False, without: Collection[str] = (), names: Sequence[str] = ()
) -> Overview:
    """Each group, or each of `names`, in turn adds its best variable that repeats no other, up to `most`."""
    names = names or rankings.names
    groups = [rankings[name] for name in names]
    wanted = [islice(_topics(ranking.only_high() if high else ranking, without), 2 * most) for ranking in groups]
    chosen: dict[Topic, int] = {}  # With the place of the group that chose it.
    columns: dict[Topic, tuple[Cell, ...]] = {}
    for turn in zip_longest(*wanted):
        for place, topic in enumerate(turn):
            if topic and topic not in chosen and len(chosen) < most:
                column = tuple(_cell(topic, ranking.by_name.get(topic.name)) for ranking in groups)
                is_new = all(other.name != topic.name for other in chosen)
                if (is_new or column[place].strength >= _ANOTHER_LEVEL) and column not in columns.values():
                    chosen[topic], columns[topic] = place, column
    # Each group's own run down a diagonal, with the levels of one category side by side.
    firsts = {topic.name: (place, turn) for turn, (topic, place) in reversed(list(enumerate(chosen.items())))}
    topics = sorted(chosen, key=lambda topic: firsts[topic.name])
    cells = {name: [columns[topic][place] for topic in topics] for place, name in enumerate(names)}
    return Overview(topics, cells)


def _topics(ranking: Ranking, without: Collection[str]) -> Iterator[Topic]:
    for difference in ranking.telling:
        name = difference.name
        if name in without or difference.is_embedding:
            continue
        if difference.evidence.gaps_lead:
            yield Topic(f"{name} missing", name, is_gaps=True)
        elif difference.distance < _LEAST_TELLING and difference is not ranking.telling[0]:
            continue
        elif isinstance(difference, LevelDifference) and len(difference.names) > FEW_LEVELS:
            yield Topic(name, name, is_any_level=True)  # A column for each level would be mostly zeros.
        elif isinstance(difference, LevelDifference):
            is_pair = len(difference.names) == 2
            level = (difference.marked or (difference.levels[-1] if is_pair else difference.most_telling)).level
            short = shorten(difference.names, _LEVEL_WIDTH)[level]
            yield Topic(level_title(name, short, len(difference.names), ": "), name, level)
        else:
            yield Topic(name, name)


def _cell(topic: Topic, difference: Difference | None) -> Cell:
    if difference is None:
        return Cell("", 0)
    evidence = difference.evidence
    if topic.is_gaps:
        own, others = difference.missing
        return Cell(percent(own), own - others if evidence.gaps_differ else 0)
    if not difference.observed[0]:
        return Cell("", 0)
    if topic.is_any_level and isinstance(difference, LevelDifference):
        [level] = difference.levels_by(difference.shares[0], 1)
        return Cell(percent(level.share), max(level.excess, 0) if evidence.values_differ else 0, level.level)
    if topic.level is not None:
        level = next((level for level in difference.levels if level.level == topic.level), LevelShare("", 0, 0))
        text, strength = percent(level.share), level.excess
    else:
        median, variable = difference.medians[0], difference.variable
        text = brief(median, variable.facts.high - variable.facts.low) if variable.form == "number" else ""
        text = text or variable.show(round(median))[: len("2024-01-31")]
        is_one_way = difference.direction not in ("wider", "narrower") and median != difference.medians[1]
        strength = (difference.distance if difference.is_high else -difference.distance) if is_one_way else 0
    return Cell(text, strength if evidence.values_differ and abs(strength) >= _LEAST_TELLING else 0)
