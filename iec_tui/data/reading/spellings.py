"""The ways in which people write numbers, times and nothing."""

import re
import unicodedata
from collections.abc import Sequence

# Missing in any column. Words such as "none" are real levels of a category, so they only count among numbers.
MISSING_STRINGS = ("", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "#N/A", "<NA>", "?", "\\N")
MISSING_VALUES = (
    *("", "na", "n/a", "n.a.", "n.a", "nan", "-nan", "nat", "null", "(null)", "none", "nil", "missing", "unknown"),
    *("#n/a", "#na", "<na>", "?", "\\n", "-", "--", "---", "–", "—", ".", "..", "..."),
)
# What databases and counters write where there is no date.
MISSING_DATES = ("infinity", "-infinity", "0000-00-00", "0000-00-00 00:00:00", "00/00/0000", "0", "0.0", "00000000")

PARTITION_COLUMN = "iec_partition"  # By which an export of ours is known.
WOULD_RUN = r"\s*[=@]|\s*[-+].|[\t\r]"  # How a cell starts if a spreadsheet takes it for a formula.

# Words in the name of a column.
DURATION_WORDS = frozenset(
    "duration dur dauer elapsed took taken spent lap pace length runtime uptime downtime walltime cpu "  # noqa: SIM905
    "latency delay wait waiting handle talk hold split chip".split()
)
_SPAN_WORDS = DURATION_WORDS | frozenset(
    "total response exec execution run delta diff count per lifetime overtime".split()  # noqa: SIM905
)
_TIME_WORDS = frozenset(
    "dates stamp ts dt day epoch unix utc created updated modified at dob fecha yyyymm yyyymmdd".split()  # noqa: SIM905
)
_TIME_ENDINGS = ("date", "time", "timestamp", "month", "datum", "zeit")

UNIT = r"[$€£¥]|%|‰|°[CF]?|[A-Za-zµμΩ][A-Za-z0-9²³/]{0,5}"
_NUMBER_LIKE = re.compile(
    r"[-+−(]?[$€£¥]? ?[-+−]?(\d+([.,'’]\d+| \d{3})*[.,]?|[.,]\d+)([eEdD][-+]?\d+)? ?[%€)-]?|[-+]?inf(inity)?", re.I
)
_VERSION = re.compile(r"\d+\.\d+\.\d{1,3}")
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_DATE = (
    rf"\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d\d){{1,2}}|\d\d?[-/ ]?{_MONTH}[-/ ]?(\d\d){{1,2}}"
    rf"|{_MONTH} +\d\d?(,? \d{{4}}|(?= \d\d:.* \d{{4}}))"
)
_TIME_LIKE = re.compile(
    rf"([a-z]{{3,9}},? )?({_DATE})([T ,:]+\d\d?[:.]\d\d.*)?"
    r"|(\d+ days?,? )?\d+:\d\d(:\d\d)?([.,]\d+)?(\s?[ap]m)?( (?-i:[A-Z]{3,4}))?",
    re.I,
)
_UNIT_LIKE = re.compile(
    r"[-%‰]|[(\[].*[)\]]|°.?|.*[\w)]/[(\w].{0,6}|[kcmnµuMG]?(m[23²³]?|g|s|l|L|V|A|W|Wh|J|N|Pa|Hz|bar|mol|K)"
    r"|h|d|min|sec|deg.?|rad|rpm|pp[mb]|psi|in|ft|lbs?|dB|days|years|units?|count|USD|EUR|UTC|yr|mo|dy|hr|mn"
)
_TYPE_LIKE = re.compile(
    r"<?(u?int\d*|(big|small|tiny)int|integer|long|float\d*|double|dbl|real|num(ber|eric)?|decimal|continuous|discrete"
    r"|str(ing)?|text|(n?var)?char(acter)?|chr|object|factor|fct|categor(y|ical)|bool(ean)?|date|(date)?time(stamp)?"
    r"|datetime64\[\w+\]|Nullable\(\w+\)|[iuf](8|16|32|64))(\([\d, ]+\))?>?|\d+[sdn]|[-=:+_ ]{2,}",
    re.I,
)


def words_of(name: str) -> set[str]:
    """In lower case, from sale_date, saleDate or "Sale date"."""
    return {word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)}


def are_versions(name: str, cells: Sequence[str]) -> bool:
    """Whether cells such as 1.2.10 are no times. Those pad a part with a zero somewhere, or their name says time."""
    if names_a_time(name) or not (dotted := [*filter(_VERSION.fullmatch, cells)]):
        return False
    return "version" in words_of(name) or not any(re.search(r"\b0\d", cell) for cell in dotted)


def names_a_time(name: str) -> bool:
    """As do sale_date, createdAt and SALEDATE. The values must still bear it out."""
    words = words_of(name)
    says_so = words & _TIME_WORDS or any(word.endswith(_TIME_ENDINGS) for word in words)
    return bool(says_so) and not words & _SPAN_WORDS


def looks_missing(cell: str) -> bool:
    return cell.lower() in MISSING_VALUES


def looks_like_time(cell: str) -> bool:
    return len(cell) < 80 and _TIME_LIKE.fullmatch(cell) is not None


def looks_like_number(cell: str) -> bool:
    return len(cell) < 50 and _NUMBER_LIKE.fullmatch(unicodedata.normalize("NFKC", cell)) is not None


def looks_like_gloss(cell: str) -> bool:
    """A unit, a type, or a rule under a name."""
    is_unit = len(cell) < 20 and _UNIT_LIKE.fullmatch(cell) and not looks_like_time(cell)
    return bool(is_unit or _TYPE_LIKE.fullmatch(cell))


def value_kind(cell: str) -> str:
    """Empty for words."""
    return "time" if looks_like_time(cell) else "" if not looks_like_number(cell) else "%" if "%" in cell else "number"


def looks_like_value(cell: str) -> bool:
    return looks_like_number(cell) or looks_like_time(cell)


def are_truths(levels: tuple[str, ...]) -> bool:
    return [level.lower() for level in levels] == ["false", "true"]
