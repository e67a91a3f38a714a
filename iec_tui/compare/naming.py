"""A short name for each group, from what sets it apart in the sample."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from weakref import WeakKeyDictionary

import numpy as np
from rich.cells import cell_len

from iec_tui.arrays import Floats, Mask
from iec_tui.compare.levels import has_levels, level_names, yes_level
from iec_tui.compare.ranking import LACK
from iec_tui.compare.texts import texts_of
from iec_tui.data.chunk import Chunk
from iec_tui.data.table import Table
from iec_tui.data.variables import ANNOTATION, ANSWER, Variable
from iec_tui.display import shorten
from iec_tui.partitions.partitioning import Partitioning

WIDTH = 36  # Cells that a name keeps within, unless it takes more to tell two groups apart.
_ROWS, _CELLS = 5000, 2**21
_FEWEST_ROWS, _MOST_VARIABLES = 1000, 4000  # However wide the table.
_MOST_LEVELS = 50  # The commonest of each category.
_NAME_WIDTH = 22  # Of a variable or a level.
_LEAST_SCORE = 0.15  # For a trait to be said at all.
_CLEAR = 3.0  # Standard errors by which it must also stand out.
_FEW_RIVALS = 0.4  # For each of its own rows: the other rows that a name may also fit.
_UNTYPICAL = 0.2  # The share of a group's own rows that a trait need not fit.
_USUAL_TRAITS, _MOST_TRAITS = 2, 3
_MIDDLING = 0.65  # A middling amount of something makes a weaker name than even a lack of it.
_CENTRAL = 0.15  # How far from a half the mean rank of such an amount may be.
_VAGUE = {"high", "low", "medium", "other", "none", "unknown", "small", "large", "good", "bad", "true", "false"}


@dataclass(frozen=True, eq=False)
class _Traits:
    """All that could be said of a group. Each trait is a measure of a row from 0 to 1, or the reverse of one."""

    rows: Chunk
    measures: Floats  # (n_measures, n_rows): a rank as a share, or whether the row has a level or a gap.
    words: list[tuple[str, str]]  # For more of each measure, and for less. Empty for what is not worth saying.
    columns: np.ndarray
    is_rank: Mask

    @cached_property
    def spreads(self) -> Floats:
        return (self.measures - 0.5) ** 2

    @cached_property
    def can_lack(self) -> Mask:
        return np.array([bool(less) for _, less in self.words])


_known: WeakKeyDictionary[Table, _Traits] = WeakKeyDictionary()


def suggested_names(table: Table, partitioning: Partitioning) -> dict[str, str]:
    """A new name for each group that nobody has named and that has something to tell. No two are alike."""
    if table not in _known:
        _known[table] = _traits_of(table)
    traits, texts = _known[table], texts_of(table, partitioning)
    codes = partitioning.codes(traits.rows)
    options, has_embedding = {}, any(variable.embedding for variable in table.drawn)
    for code, name in enumerate(partitioning.names):
        if not partitioning.is_named(name):
            score, words, needed = _best_traits(traits, codes == code, (codes != code) & (codes >= 0))
            if name in texts and texts[name].words and (has_embedding or texts[name].strength >= score / 2):
                words, needed = list(texts[name].words), _USUAL_TRAITS
            options[name] = ([_harmless(word) for word in words], needed)
    options = {name: option for name, option in options.items() if option[0]}
    return _unique(options, {name for name in partitioning.names if name not in options})


def _harmless(words: str) -> str:
    """In plain words, and without the mark that puts one group inside another."""
    return re.sub(r"\s*>\s*", ">", " ".join(re.sub(r"_(?!\d)", " ", words).split()))


def _joined(traits: list[str]) -> str:
    """With "high a, high b" as "high a and b"."""
    return re.sub(r"\b(high|low) ([^,]+), \1 ", r"\1 \2 and ", ", ".join(traits))


def _unique(options: dict[str, tuple[list[str], int]], taken: set[str]) -> dict[str, str]:
    """Each name has the words that it needs and has room for, more if they fit another too, and then a number."""
    lengths = {}
    for name, (words, needed) in options.items():
        fitting = (length for length in range(needed, 1, -1) if cell_len(_joined(words[:length])) <= WIDTH)
        lengths[name] = next(fitting, 1)
    for _ in range(_MOST_TRAITS):
        said = {name: frozenset(words[: lengths[name]]) for name, (words, _) in options.items()}
        for name in options:
            if any(said[name] <= words for other, words in said.items() if other != name):
                lengths[name] = min(lengths[name] + 1, _MOST_TRAITS)
    names = {}
    for name, (words, _) in options.items():
        new = _joined(words[: lengths[name]])
        names[name] = next(form for n in count(1) if (form := new if n == 1 else f"{new} ({n})") not in taken)
        taken = taken | {names[name]}
    return names


def _best_traits(traits: _Traits, inside: Mask, outside: Mask) -> tuple[float, list[str], int]:
    """The first trait's score, the traits, and how many of them the name needs.

    Each later trait is the one that best tells the group from its rivals: the other rows that the earlier ones fit.
    """
    words, best_scores, needed = list[str](), list[float](), 0
    rivals, is_free = outside, np.ones(len(traits.measures), bool)
    while len(words) < _MOST_TRAITS and inside.any() and rivals.any() and is_free.any():
        scores = np.where(is_free, _scores(traits, inside, rivals, outside), 0)
        way, best = np.unravel_index(scores.argmax(), scores.shape)
        error = np.sqrt((1 / inside.sum() + 1 / rivals.sum()) / 3)
        if scores[way, best] < max(_LEAST_SCORE, error if words else _CLEAR * error):
            break
        (more, less), measure = traits.words[best], traits.measures[best]
        word, measure = ((more, measure), (less, -measure), (f"mid {more.partition(' ')[2]}", -abs(measure - 0.5)))[way]
        needed += not words or rivals.sum() > min(_FEW_RIVALS * inside.sum(), outside.sum() / 10)
        words.append(word)
        best_scores.append(float(scores[way, best]))
        is_free &= traits.columns != traits.columns[best]
        rivals = rivals & (measure >= np.quantile(measure[inside], _UNTYPICAL, method="lower"))
    return best_scores[0] if words else 0.0, words, min(needed, _USUAL_TRAITS)


def _scores(traits: _Traits, inside: Mask, rivals: Mask, outside: Mask) -> Floats:
    """(3, n_measures): how well more of each, less of it, or a middling amount tells the group from its rivals.

    A trait must also be true of the group beside all the other rows.
    """
    weights = np.array([rows / rows.sum() for rows in (inside, rivals, outside)], np.float32).T
    own, rival, other = (traits.measures @ weights).T
    own_spread, rival_spread, other_spread = (traits.spreads @ weights).T
    # A gap in mean rank is at most a half, and one in its square at most about a sixth.
    gaps = np.where(traits.is_rank, 2, 1) * (own - rival)
    is_mostly = traits.is_rank | (own >= 0.5)
    is_rarely = traits.is_rank | (own < 0.5)
    is_central = traits.is_rank & (abs(own - 0.5) < _CENTRAL) & (own_spread < other_spread / 2)
    scores = np.array(
        [
            gaps * (own > other) * is_mostly,
            -gaps * LACK * (own < other) * (traits.can_lack & is_rarely),
            6 * (rival_spread - own_spread) * _MIDDLING * is_central,
        ]
    )
    return np.minimum(scores, 1) + scores / 100  # Past 1, a score only breaks ties.


def _traits_of(table: Table) -> _Traits:
    variables = [variable for variable in table.variables.values() if _can_name(variable)]
    if len(variables) > _MOST_VARIABLES:  # The groups were found in those that are drawn.
        variables = sorted(variables, key=lambda variable: bool(variable.undrawn))[:_MOST_VARIABLES]
    rows = table.sample.head(int(np.clip(_CELLS // max(len(variables), 1), _FEWEST_ROWS, _ROWS)))
    short = _short([variable.name for variable in variables])
    uses = Counter(level for v in variables if v.kind == "category" for level in level_names(v))
    found: list[tuple[np.ndarray, tuple[str, str], int, bool]] = []
    for column, variable in enumerate(variables):
        name, values = short[variable.name], rows[variable.name]
        if has_levels(variable):
            codes, levels = rows.places(variable.name, variable.levels or ()), level_names(variable)
            short_levels = _short(levels)
            counts, yes = np.bincount(codes + 1, minlength=len(levels) + 1)[1:], yes_level(levels)
            for code in [levels.index(yes)] if yes else np.argsort(-counts, kind="stable")[:_MOST_LEVELS]:
                level = _level_words(name, short_levels[levels[code]], uses[levels[code]])
                words = (name, f"no {name}") if yes else (level, "")
                found.append((codes == code, words, column, False))
        else:
            more, less = ("late", "early") if variable.kind == "time" else ("high", "low")
            found.append((_shares_below(values), (f"{more} {name}", f"{less} {name}"), column, True))
        if variable.facts.missing:
            found.append((np.isnan(values), (f"{name} missing", ""), column, False))
    measures, said, columns, is_rank = zip(*found) if found else ((), (), (), ())
    return _Traits(rows, np.array(measures, np.float32), list(said), np.array(columns), np.array(is_rank, bool))


def _can_name(variable: Variable) -> bool:
    """A measurement beside the markers or genes, such as a cell's scatter, is not what its kind is known by."""
    is_aside = variable.undrawn == ANNOTATION and variable.kind == "number"
    return not (variable.unranked or variable.embedding or variable.undrawn == ANSWER or is_aside)


def _short(names: Sequence[str]) -> dict[str, str]:
    """Without a closing unit or remark in brackets, where that leaves them different."""
    bare = [re.sub(r"(?<=\S) +[(\[][^()]*[)\]]$", "", name) for name in names]
    uses = Counter(bare)
    forms = {name: form if uses[form] == 1 else name for name, form in zip(names, bare)}
    short = shorten(list(forms.values()), _NAME_WIDTH)
    return {name: short[form] for name, form in forms.items()}


def _level_words(name: str, level: str, n_columns: int) -> str:
    """The level alone if it speaks for itself, as "Fiber optic" does and "No" or "B12" does not.

    One that is in two columns, as an origin and a destination would be, does not say which is meant.
    """
    if level.lower() in ("yes", "no"):
        return name if level.lower() == "yes" else f"no {name}"
    if level.startswith("No ") and level[1:].islower():  # As a flag's lack is written.
        return level.lower()
    letters, digits = sum(map(str.isalpha, level)), sum(map(str.isdigit, level))
    is_a_word = len(level) > 2 and letters >= max(digits, 2) and level.lower() not in _VAGUE
    return level if is_a_word and (n_columns == 1 or level.lower().startswith("no ")) else f"{name} {level}"


def _shares_below(values: Floats) -> Floats:
    """Each value's rank as a share, with ties at their middle and gaps at a half."""
    seen = ~np.isnan(values)
    _, places, counts = np.unique(values[seen], return_inverse=True, return_counts=True)
    shares = np.full(len(values), 0.5, np.float32)
    shares[seen] = ((np.cumsum(counts) - counts / 2) / max(len(places), 1))[places]
    return shares
