"""Which columns a user means by a name, by the name of an embedding or a struct, or by a pattern."""

import re
from collections import Counter
from collections.abc import Collection, Iterable

from iec_tui.errors import IecError, matching

_DIMENSION = re.compile(r"\[\d+\]$")
_WILDCARDS = {"*", "?"}  # Brackets stand for themselves, since they are common in names.


def columns_meant(typed: str, columns: Collection[str]) -> list[str]:
    """A column's own name wins over any other meaning."""
    if typed in columns:
        return [typed]
    try:
        name = matching("column", typed, dict.fromkeys(map(_whole, columns)))
    except IecError:
        if found := _fitting(typed, columns) or _fitting(typed + ".*", columns):
            return found
        if _WILDCARDS & set(typed):
            raise IecError(f"No column's name fits '{typed}'", "`iec-tui info` lists the columns") from None
        raise
    return [name] if name in columns else [column for column in columns if _whole(column) == name]


def columns_in_use(words: Iterable[str], columns: Collection[str]) -> set[str] | None:
    """Those that `words` mean, or mention as a condition would. None if some word does neither, and may be a slip."""
    used: set[str] = set()
    for word in words:
        text = word.lower().replace('""', '"')
        try:
            used.update(columns_meant(word, columns))
        except IecError:
            mentioned = [name for name in columns if _whole(name).lower() in text and _mentions(text, _whole(name))]
            if not mentioned and not _mentions(text, "row"):
                return None
            used.update(mentioned)
    return used


def _mentions(text: str, name: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(name.lower())}(?!\w)", text))


def briefly(names: Iterable[str], columns: Iterable[str]) -> list[str]:
    """`names`, with an embedding's name in place of its dimensions where they are all there."""
    names, columns = list(names), set(columns)
    chosen, sizes = Counter(map(_whole, names)), Counter(map(_whole, columns))
    complete = {whole for whole, count in chosen.items() if count == sizes[whole] and whole not in columns}
    return list(dict.fromkeys(_whole(name) if _whole(name) in complete else name for name in names))


def _whole(name: str) -> str:
    return _DIMENSION.sub("", name)


def _fitting(pattern: str, columns: Iterable[str]) -> list[str]:
    *leading, last = (".".join(map(re.escape, piece.split("?"))) for piece in pattern.split("*"))
    # Each piece takes its first place and keeps it, so that many stars cannot take exponential time.
    start = leading[0] + "".join(f"(?>.*?{piece})" for piece in leading[1:]) + ".*" if leading else ""
    fits = re.compile(start + last, re.IGNORECASE | re.DOTALL).fullmatch
    return [name for name in columns if fits(name) or fits(_whole(name))]
