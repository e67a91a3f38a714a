"""The ways in which people write numbers, times and nothing."""

import re
import unicodedata

# Missing in any column. Words such as "none" are real levels of a category, so they only count among numbers.
MISSING_STRINGS = ("", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "#N/A", "<NA>", "?", "\\N")
MISSING_VALUES = (
    *("", "na", "n/a", "n.a.", "n.a", "nan", "-nan", "nat", "null", "(null)", "none", "nil", "missing", "unknown"),
    *("#n/a", "#na", "<na>", "?", "\\n", "-", "--", "---", "–", "—", ".", "..", "..."),
)

UNIT = r"[$€£¥]|%|‰|°[CF]?|[A-Za-zµμΩ][A-Za-z0-9²³/]{0,5}"
_NUMBER_LIKE = re.compile(
    r"[-+−(]?[$€£¥]? ?[-+−]?(\d+([.,'’]\d+| \d{3})*[.,]?|[.,]\d+)([eEdD][-+]?\d+)? ?[%€)-]?|[-+]?inf(inity)?", re.I
)
_TIME_LIKE = re.compile(
    r"(\d{1,4}[-/. ]+(\d{1,2}|[a-z]{3,9})[-/. ]+\d{1,4}|[a-z]{3,9} \d{1,2},? \d{4})([T ,]+\d{1,2}[:.]\d\d.*)?"
    r"|\d{1,2}:\d\d(:\d\d(\.\d+)?)?( ?[ap]m)?",
    re.I,
)


def looks_missing(cell: str) -> bool:
    return cell.lower() in MISSING_VALUES


def looks_like_time(cell: str) -> bool:
    return len(cell) < 50 and _TIME_LIKE.fullmatch(cell) is not None


def looks_like_number(cell: str) -> bool:
    return len(cell) < 50 and _NUMBER_LIKE.fullmatch(unicodedata.normalize("NFKC", cell)) is not None


def looks_like_value(cell: str) -> bool:
    return looks_like_number(cell) or looks_like_time(cell)
