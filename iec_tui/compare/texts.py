"""What the texts of each group say: its telling words and its typical rows. Both come from the sample."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from weakref import WeakKeyDictionary

import numpy as np

from iec_tui.arrays import Codes, Floats, Ints, Mask
from iec_tui.compare.embeddings import vectors_of
from iec_tui.compare.significance import FALSE_ALARMS, share_p_values
from iec_tui.data.chunk import Chunk
from iec_tui.data.table import Table
from iec_tui.partitions.partitioning import Partitioning

_ROWS = 5000
_CHARACTERS = 400  # That are read of each text.
_FEWEST_WORDS = 3  # In the median cell. Fewer are names or codes, which say nothing of a group.
_MOST_WORDS, _MOST_TYPICAL = 8, 3
_PHRASE_SHARE = 0.6  # Of a word's rows that must have a two-word phrase, for the phrase to stand in for the word.
# Chinese and Japanese have no spaces, so each two characters count as a word.
_WORD = re.compile(
    r"(?=([\u3040-\u9fff]{2}))|([^\W\d_\u3040-\u9fff](?:[^\W_\u3040-\u9fff]|['’\u0300-\u036f\u0900-\u0dff])*)"
)
_FILLERS = frozenset(
    """a about after all also am an and another any are as at be because been being but by can can't could did
    didn't do does doesn't don't for from get got had has hasn't have haven't he hello her here hi him his how i
    i'd i'm i've if in into is isn't it it's its just like many me much my need no not of on or our please she
    should so some that the their them then there these they this those to us very want was wasn't we were what
    what's when where which who why will with won't would you your""".split()  # noqa: SIM905
)
_PARTICLES = frozenset({"up", "out", "off", "down"})  # Say nothing alone, but end a phrase such as "top up".


@dataclass(frozen=True)
class Texts:
    column: str
    words: tuple[str, ...]  # Most telling first.
    typical: tuple[str, ...]
    strength: float  # The share of its rows with the first word, less that of the other rows.


@dataclass(frozen=True, eq=False)
class _Corpus:
    """Which words and two-word phrases each sampled text has."""

    column: str
    texts: list[str]

    @cached_property
    def uses(self) -> tuple[list[str], Ints, Ints]:
        """The terms, and for each use of one, its row and its place among them."""
        places: dict[str, int] = {}
        each = [[places.setdefault(term, len(places)) for term in _terms(text)] for text in self.texts]
        rows = np.repeat(np.arange(len(each)), [len(terms) for terms in each])
        return list(places), rows, np.array([place for terms in each for place in terms], np.int64)


_corpora: WeakKeyDictionary[Table, _Corpus | None] = WeakKeyDictionary()


def texts_of(table: Table, partitioning: Partitioning) -> dict[str, Texts]:
    """For each group that has sampled texts. It is empty if no column holds sentences."""
    if table not in _corpora:
        _corpora[table] = _corpus_of(table)
    if (corpus := _corpora[table]) is None:
        return {}
    rows = table.sample.head(_ROWS)
    codes = np.where([bool(text) for text in corpus.texts], partitioning.codes(rows), -1)
    directions = _directions(table, rows)
    return {partitioning.names[code]: _texts(corpus, codes, code, directions) for code in np.unique(codes[codes >= 0])}


def _corpus_of(table: Table) -> _Corpus | None:
    """Of the column with the longest sentences. One that the user left out is read only beside a drawn embedding."""
    choices, has_embedding = table.choices, any(variable.embedding for variable in table.drawn)
    names = [
        name
        for name, variable in table.variables.items()
        if variable.kind == "text" and choices.switched.get(name, has_embedding or name in (choices.only or [name]))
    ]
    if not names:
        return None
    few = table.sample.head(200)
    lengths = {name: np.median([len(_words(text)) for text in _cells(few, name) if text] or [0]) for name in names}
    column = max(names, key=lengths.__getitem__)
    return _Corpus(column, _cells(table.sample.head(_ROWS), column)) if lengths[column] >= _FEWEST_WORDS else None


def _cells(chunk: Chunk, name: str) -> list[str]:
    return [text or "" for text in chunk.text(name).to_pylist()]


def _words(text: str) -> list[str]:
    return [pair or word for pair, word in _WORD.findall(text[:_CHARACTERS].lower().replace("’", "'"))]


def _terms(text: str) -> dict[str, None]:
    words = _words(text)
    kept = [word if len(word) > 1 and word not in _FILLERS else "" for word in words]
    phrases = [f"{a} {b}" for a, b in pairwise(kept) if a and b and a not in _PARTICLES and a[0] < "\u3040"]
    return dict.fromkeys([word for word in kept if word and word not in _PARTICLES] + phrases)


def _directions(table: Table, rows: Chunk) -> Floats | None:
    """The rows' unit vectors in the first drawn embedding, (n_parts, n_rows)."""
    embedding = next((variable.embedding for variable in table.drawn if variable.embedding), None)
    if embedding is None:
        return None
    vectors = vectors_of(rows, [v.name for v in table.drawn if v.embedding == embedding])
    vectors = np.nan_to_num(vectors, posinf=0, neginf=0)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=0), 1e-30)


def _texts(corpus: _Corpus, codes: Codes, code: int, directions: Floats | None) -> Texts:
    terms, rows, places = corpus.uses
    inside, outside = codes == code, (codes != code) & (codes >= 0)
    hits, other_hits = (np.bincount(places[side[rows]], minlength=len(terms)) for side in (inside, outside))
    own, others = int(inside.sum()), max(int(outside.sum()), 1)
    # Common here and rare elsewhere. Without the power, words that half of the table uses would lead.
    rarity = np.maximum(np.log((hits + 0.5) / own / ((other_hits + 0.5) / others)), 0)
    scores = hits / own * rarity**1.5
    best = np.argsort(-scores, kind="stable")[: 5 * _MOST_WORDS]
    p = share_p_values(hits[best].astype(float), other_hits[best].astype(float), own, others)
    n_tried = max(int((hits + other_hits > 1).sum()), 1)
    best = best[(scores[best] > 0) & (p <= FALSE_ALARMS / n_tried)]
    words = _distinct({terms[place]: int(hits[place]) for place in best})
    if directions is not None:
        closeness = directions[:, inside].mean(axis=1) @ directions
    else:
        totals = np.bincount(rows, scores[places], len(codes))
        closeness = totals / np.sqrt(np.bincount(rows, minlength=len(codes)) + 1)
    strength = float(hits[best[0]] / own - other_hits[best[0]] / others) if len(best) else 0.0
    return Texts(corpus.column, words, _closest(corpus.texts, closeness, inside), strength)


def _distinct(hits: dict[str, int]) -> tuple[str, ...]:
    """The terms in order, with a phrase in place of a word that mostly comes in it, and no word twice."""
    chosen: list[str] = []
    for term, count in hits.items():
        phrases = (other for other in hits if term in other.split() and hits[other] >= _PHRASE_SHARE * count)
        whole = next((phrase for phrase in phrases if phrase != term), term)
        said = {_stem(word) for earlier in chosen for word in earlier.split()}
        chosen += [option for option in (whole, term) if said.isdisjoint(map(_stem, option.split()))][:1]
    return tuple(chosen[:_MOST_WORDS])


def _stem(word: str) -> str:
    return re.sub(r"(?<=...)(ication|ation|ies|ied|ing|ed|es|e|s|y)$", "", word)


def _closest(texts: Sequence[str], closeness: Floats, inside: Mask) -> tuple[str, ...]:
    members = np.flatnonzero(inside)
    best = members[np.argsort(-closeness[members], kind="stable")[: 10 * _MOST_TYPICAL]]
    distinct = {frozenset(_terms(texts[row])): " ".join(texts[row].split()) for row in best[::-1]}
    ordered = dict.fromkeys(distinct[frozenset(_terms(texts[row]))] for row in best)
    return tuple(text if len(text) <= _CHARACTERS else text[:_CHARACTERS] + "…" for text in ordered)[:_MOST_TYPICAL]
