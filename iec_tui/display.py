"""Names and numbers as people should read them."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta

from rich.cells import cell_len, chop_cells, set_cell_size

# Control characters, the marks that reorder a line, and the stand-ins for undecodable bytes in a path.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_EPOCH = datetime(1970, 1, 1)
_BAR_WIDTH = 10
_TIME_UNITS = ((3600, "h"), (60, "min"), (1, "s"))


def printable(text: str) -> str:
    """`text` with anything that a terminal would obey spelled out, as `\\x1b`."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str], most: int = 4) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def joined(parts: Sequence[str]) -> str:
    """As in "a, b and c"."""
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def byte_size(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:,.0f} MB"


def number(value: float, spread: float = 0.0) -> str:
    """Four significant digits, or as many as tell apart values that differ by a hundredth of `spread`."""
    if not math.isfinite(value):
        return "" if math.isnan(value) else str(value)
    digits = 4
    if value and 0 < spread < math.inf:
        digits = min(16, max(digits, math.ceil(math.log10(abs(value)) - math.log10(spread)) + 2))
    if 1 <= abs(value) < 1e7:
        digits = max(digits, len(str(int(abs(value)))))
    return f"{value + 0.0:.{digits}g}"


def brief(value: float, spread: float) -> str:
    """Three significant digits for a narrow column, or more if the values within `spread` would look alike."""
    if not value or not math.isfinite(value) or abs(value) > 20 * spread:
        return number(value, spread)
    for size, mark in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if max(size, 1e5) <= abs(value) < 999.5 * size:
            return f"{value / size:.3g}{mark}"
    return f"{value:.0f}" if 100 <= abs(value) < 1e5 else f"{value:.3g}"


def percent(share: float) -> str:
    """Whole percents, but never 0% for a few or 100% for nearly all."""
    if share in (0, 1) or 0.0095 <= share < 0.995:
        return f"{share:.0%}"
    return "<0.1%" if share < 0.0005 else ">99.9%" if share >= 0.9995 else f"{share:.1%}"


def exact(value: float) -> str:
    """The shortest text that reads back as `value`."""
    return repr(float(value) + 0.0).removesuffix(".0")


def roundest(low: float, high: float) -> float:
    """The number with the fewest digits from `low` up to, but not including, `high`."""
    middle = low / 2 + high / 2
    nearby = (float(f"{near:.{digits}g}") for digits in range(1, 18) for near in (middle, low))
    return next((rounded for rounded in nearby if low <= rounded < high), low)


def moment(seconds: float) -> str:
    """Seconds since 1970 as a date, with the time of day unless it is midnight."""
    try:
        return (_EPOCH + timedelta(seconds=seconds)).isoformat(" ").removesuffix(" 00:00:00")
    except (OverflowError, ValueError):
        return number(seconds)


def clock(seconds: float) -> str:
    return moment(seconds).partition(" ")[2] or "00:00:00"


def shorten(names: Sequence[str], width: int) -> dict[str, str]:
    """A printable form of each name within `width` cells, cut so that different names stay different."""
    whole, room = {name: printable(name) for name in names}, max(width - 1, 1)
    short = {name: text for name, text in whole.items() if cell_len(text) <= width}
    ways: list[Callable[[str], str]] = [
        lambda text: _cut(text, room, 0),
        lambda text: _cut(text, room - room // 2, room // 2),
        lambda text: _abbreviated(text, width),
        lambda text: _cut(text, 1, room - 1),
    ]
    for way in ways:
        if len(short) < len(whole):
            forms = {name: way(text) for name, text in whole.items()}
            uses = Counter([*forms.values(), *short.values()])
            short = {name: form for name, form in forms.items() if uses[form] == 1} | short
    return {
        name: short[name] if name in short else _cut(text, max(room - len(f"#{place}"), 0), 0) + f"#{place}"
        for place, (name, text) in enumerate(whole.items(), 1)
    }


def _abbreviated(text: str, width: int) -> str:
    """The start of each of its first two words."""
    words = [*re.findall(r"[^\W_]+", text), "", ""]
    first = set_cell_size(words[0], max((width - 2) // 2, 1)).rstrip()
    return _cut(f"{first}…{words[1]}…", max(width - 1, 1), 0)


def _cut(text: str, head: int, tail: int) -> str:
    if cell_len(text) <= head + tail + 1:
        return text
    return set_cell_size(text, head) + "…" + set_cell_size(text[::-1], tail)[::-1]


def wrapped(text: str, width: int) -> list[str]:
    """Lines of at most `width` cells. Each clause that ends in a semicolon starts a line if it fits on no other."""
    if cell_len(text) <= width:
        return [text]
    lines: list[str] = []
    for clause in re.split("(?<=;) ", text):
        starts_line = not lines or cell_len(f"{lines[-1]} {clause}") > width
        for word in clause.split(" "):
            if starts_line or cell_len(f"{lines[-1]} {word}") > width:
                lines += chop_cells(word, width) or [""]
            else:
                lines[-1] += f" {word}"
            starts_line = False
    return lines


def progress_bar(task: str, share: float, seconds: float | None = None) -> str:
    """With the `seconds` that are left, if they are known."""
    done = int(share * _BAR_WIDTH)
    bar = f"{task} {'█' * done}{'░' * (_BAR_WIDTH - done)} {share:.0%}"
    if seconds is None:
        return bar
    size, unit = next((size, unit) for size, unit in _TIME_UNITS if seconds >= 1.5 * size or size == 1)
    return f"{bar}, {max(round(seconds / size), 1)} {unit} left"
