"""What was found, in sentences."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence

from iec_tui.compare.differences import Difference
from iec_tui.compare.levels import LevelDifference
from iec_tui.compare.outcomes import Outcome
from iec_tui.compare.paging import first_rows
from iec_tui.compare.ranking import Ranking, Rankings
from iec_tui.compare.summaries import defining_columns
from iec_tui.compare.texts import Texts
from iec_tui.compare.timing import THROUGHOUT, when
from iec_tui.display import counted, joined, percent
from iec_tui.partitions.centres import Centres
from iec_tui.partitions.gates import Gates
from iec_tui.partitions.odd_rows import ROWS_FOR_AN_ODD_ONE
from iec_tui.partitions.oddness import Oddness
from iec_tui.partitions.partitioning import Partitioning, parts_of
from iec_tui.partitions.periods import Periods
from iec_tui.partitions.rules import Levels, Ranges
from iec_tui.results.moves import what_moved

_CLEAR, _FAIR = 0.8, 0.5  # Clarities from which a group is said to stand apart clearly, and fairly clearly.
_MOST_SAID = 3  # Variables in one sentence.
_BARE_LEVEL = re.compile(r"[-\d.]+|yes|no|true|false|.", re.IGNORECASE)
_WORTH_SAYING = 0.5  # Of the best variable's distance.


def nothing_to_divide(rankings: Rankings) -> str:
    partitioning = rankings.comparison.partitioning
    if isinstance(partitioning.rule, Periods):
        return "The table did not change, beyond drift, so there are no periods to compare"
    if isinstance(partitioning.rule, Oddness):
        return unlisted_note(partitioning) or "No row is odd, so there is nothing to compare"
    if partitioning.is_fitted:
        return "The rows form one cloud, with no evidence of separate groups, so there is nothing to compare"
    held = f"Only '{rankings.names[0]}' has" if rankings.names else "No group has"
    return f"{held} any rows, so there is nothing to compare"


def unlisted_note(partitioning: Partitioning) -> str:
    """Empty unless more rows are odd than the list may hold."""
    if not isinstance(rule := partitioning.rule, Oddness) or not rule.unlisted:
        return ""
    rows = counted(rule.unlisted, "less odd row" if rule.found else "equally odd row")
    return f"The list holds at most one row in {ROWS_FOR_AN_ODD_ONE}, which leaves {rows} among the usual ones"


def odd_rows(rankings: Rankings, count: int) -> list[tuple[int, str]]:
    """The numbers, from 1, and the reasons of the worst rows, if the groups are the odd rows and the usual ones."""
    rule = rankings.comparison.partitioning.rule
    if not isinstance(rule, Oddness):
        return []
    worst = first_rows(rankings.table, rule.worst_first, count)
    return list(zip((worst.row_numbers() + 1).tolist(), rule.reasons(worst)))


def title_of(partitioning: Partitioning, name: str) -> str:
    """A level such as 1 or Yes says nothing without its column, least of all beside the group's number."""
    rule = partitioning.rule
    return f"{rule.column} = {name}" if isinstance(rule, Levels) and _BARE_LEVEL.fullmatch(name) else name


def is_slice(partitioning: Partitioning, name: str) -> bool:
    """Whether one of its borders is a cut that the evidence does not support."""
    names = partitioning.group_names
    sides = ((names[split.leaf], names[split.parent]) for split in partitioning.tree if not split.is_supported)
    return any(name in pair and pair[0] != pair[1] for pair in sides)


def clarity_word(partitioning: Partitioning, name: str) -> str:
    """How a group of a tree stands apart from its closest relative. Empty for any other."""
    if is_slice(partitioning, name):
        return "a slice"
    if (clarity := partitioning.clarity(name)) is None or isinstance(partitioning.rule, Periods):
        return ""
    return "clearly" if clarity >= _CLEAR else "fairly" if clarity >= _FAIR else "faintly"


def clarity_words(partitioning: Partitioning, name: str) -> str:
    if (word := clarity_word(partitioning, name)) == "a slice":
        return "no: it is a slice, which runs on into its neighbour"
    return word and f"{word} (clarity {partitioning.clarity(name):.2f})"


def opening(rankings: Rankings, outcome: Outcome | None, texts: Mapping[str, Texts], high: bool) -> list[str]:
    """A few sentences for a reader who will read no further."""
    if len(rankings.names) < 2:
        return [f"{nothing_to_divide(rankings)}."]
    rule = rankings.comparison.partitioning.rule
    rates = _of_outcome(rankings, outcome) if outcome else ""
    if isinstance(rule, Periods):
        found = [*what_moved(rankings), rates]
    elif isinstance(rule, Oddness):
        found = [*_of_odd_rows(rankings), rates]
    else:
        without = [*defining_columns(rankings.comparison.partitioning), *([outcome.column] if outcome else [])]
        found = [_division(rankings), _clarity(rankings), *_contrasts(rankings, texts, high, without), rates]
    return [sentence for sentence in found if sentence]


def _division(rankings: Rankings) -> str:
    partitioning, names = rankings.comparison.partitioning, rankings.names
    rule, rows = partitioning.rule, counted(int(rankings.sizes.sum()), "row")
    if not partitioning.is_fitted:
        by = rule.column or "row number" if isinstance(rule, Levels | Ranges) else "conditions"
        return f"The {rows} are divided by {by} into {counted(len(names), 'group')}."
    if all(is_slice(partitioning, name) for name in names):
        return f"The {rows} are cut into {counted(len(names), 'slice')}."
    if any(isinstance(part, Centres | Gates) for part in parts_of(rule)):
        return f"The {rows} are divided into {counted(len(names), 'group')}."
    return f"The {rows} fall into {counted(len(names), 'group')}."


def _clarity(rankings: Rankings) -> str:
    words = Counter(clarity_word(rankings.comparison.partitioning, name) for name in rankings.names)
    total, slices, clear = len(rankings.names), words["a slice"], words["clearly"]
    if slices == total:
        return "They run into one another, so read them as parts of a continuum, not as separate kinds."
    if words[""]:
        return ""
    if clear == total:
        return "Each stands clearly apart from the others."
    parts = [f"{clear} {'stands' if clear == 1 else 'stand'} clearly apart"] if clear else []
    if near := total - clear - slices:
        parts.append(f"{near} {'borders' if near == 1 else 'border'} on a neighbour, with fewer rows in between")
    if slices:
        parts.append(f"{slices} are slices, which run into one another")
    return (
        f"Of these, {joined(parts)}." if len(parts) > 1 else "They border on one another, with fewer rows in between."
    )


def _contrasts(rankings: Rankings, texts: Mapping[str, Texts], high: bool, without: Sequence[str]) -> list[str]:
    """The variables that matter most, and one group as an example."""
    groups = [rankings[name].only_high() if high else rankings[name] for name in rankings.names]
    totals: dict[str, float] = {}
    for difference in (d for ranking in groups for d in _telling(ranking, without, 10)):
        totals[difference.name] = totals.get(difference.name, 0) + difference.distance**2
    best = sorted(totals, key=lambda name: -totals[name])[: _MOST_SAID + 1]
    said = [f"They differ most in {joined(best)}."] if best and len(groups) > 2 else []
    example, subject = _example(rankings.comparison.partitioning, groups)
    if (told := texts.get(example.partition)) and told.words and told.typical:
        words = joined([f"“{word}”" for word in told.words[:_MOST_SAID]])
        said.append(f"{subject} is marked by {words}. A typical row reads “{told.typical[0]}”")
    elif traits := _telling(example, without, _MOST_SAID):
        said.append(f"{subject} has {joined([*map(_trait, traits)])}.")
    elif any(ranking.real for ranking in groups):
        return said
    else:
        return ["No variable differs between them by more than chance would make it."]
    time = when(rankings, example.partition).partition(";")[0]
    return said if time in ("", THROUGHOUT) else [*said, f"It is concentrated: {time} of the other rows."]


def _example(partitioning: Partitioning, groups: Sequence[Ranking]) -> tuple[Ranking, str]:
    """The smaller of two groups, or the largest of those that stand clearly apart, and how to introduce it."""
    clear = [ranking for ranking in groups if clarity_word(partitioning, ranking.partition) == "clearly"]
    if len(groups) == 2:
        example, which = min(groups, key=lambda ranking: ranking.sizes[0]), ""
    else:
        example = max(clear or groups, key=lambda ranking: ranking.sizes[0])
        is_largest = example.sizes[0] == max(ranking.sizes[0] for ranking in groups)
        which = "The largest, " if is_largest else "The clearest, " if len(clear) == 1 else "One of the clearest, "
    share = percent(example.sizes[0] / sum(example.sizes))
    return example, f"{which}“{title_of(partitioning, example.partition)}”, with {share} of the rows,"


def _telling(ranking: Ranking, without: Sequence[str], most: int) -> list[Difference]:
    usable = [d for d in ranking.telling[: most + len(without) + 1] if d.name not in without and not d.is_embedding]
    return [d for d in usable[:most] if d.evidence.gaps_lead or d.distance >= _WORTH_SAYING * usable[0].distance]


def _trait(difference: Difference) -> str:
    """To follow "has", as in "low tenure (median 12 against 52)"."""
    name, way = difference.name, difference.direction
    if way == "missing":
        return "{} missing in {} (against {})".format(name, *map(percent, difference.missing))
    if isinstance(difference, LevelDifference):
        return "{} in {} (against {})".format(*difference.told)
    own, others = map(difference.variable.show, difference.medians)
    if way in ("high", "low") and own != others:
        return f"{difference.words.partition(' ')[0]} {name} (median {own} against {others})"
    return f"{name} {difference.words}"


def _of_outcome(rankings: Rankings, outcome: Outcome) -> str:
    known = [name for name in rankings.names if not math.isnan(outcome.values[name][0])]
    if not known:
        return ""
    low, high = (pick(known, key=lambda name: outcome.values[name][0]) for pick in (min, max))
    what = f"The {outcome.title}" if outcome.level is None else f"The rate of {outcome.title}"
    if outcome.words(low) == outcome.words(high):
        return f"{what} is {outcome.overall} in every group."
    differences = [rankings[name].by_name.get(outcome.column) for name in known]
    doubt = ", a spread that chance could give" if all(d and d.is_chance for d in differences) else ""
    partitioning = rankings.comparison.partitioning
    most, least = (f"{outcome.words(name)} in “{title_of(partitioning, name)}”" for name in (high, low))
    return f"{what} is {outcome.overall} overall, and runs from {most} down to {least}{doubt}."


def _of_odd_rows(rankings: Rankings) -> list[str]:
    found, total = int(rankings.sizes[0]), int(rankings.sizes.sum())
    said = [f"Of {counted(total, 'row')}, {found:,} {'is' if found == 1 else 'are'} odd."]
    said += [f"{note}."] if (note := unlisted_note(rankings.comparison.partitioning)) else []
    return said + [f"The worst is row {row:,}: {reason}." for row, reason in odd_rows(rankings, 1)]
