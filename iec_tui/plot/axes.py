"""Ticks for the axes of a view."""

import math
from datetime import datetime, timedelta

import numpy as np

from iec_tui.data.features import Feature
from iec_tui.data.transforms import Transform, transformed
from iec_tui.display import listed, moment, number, roundest
from iec_tui.projection import Projection

Tick = tuple[float, str]  # A place and its label.

_EPOCH = datetime(1970, 1, 1)
_MINUTE, _HOUR, _DAY = 60, 3600, 86_400
_MONTH = 30.44 * _DAY
_CLOCK_STEPS = [unit * n for unit in (1, _MINUTE) for n in (1, 2, 5, 10, 15, 30)]
_TIME_STEPS = [*_CLOCK_STEPS, *(_HOUR * n for n in (1, 2, 3, 6, 12)), *(_DAY * n for n in (1, 2, 7, 14))]
_MONTH_STEPS = [1, 2, 3, 6, *(12 * n * 10**power for power in range(4) for n in (1, 2, 5))]


def round_values(low: float, high: float, most: int) -> list[float]:
    """Up to `most` evenly spaced round numbers between the two."""
    rough = high / max(most, 1) - low / max(most, 1)
    if not 1e-300 < rough < math.inf:
        return []
    power = 10 ** math.floor(math.log10(rough))
    step = power * next(factor for factor in (1, 2, 5, 10, 20) if factor * power >= rough)
    return [count * step for count in range(math.ceil(low / step), math.floor(high / step) + 1)][: most + 1]


def round_times(low: float, high: float, most: int) -> list[Tick]:
    """Up to `most` round moments between two, in seconds since 1970, each with a label of at most seven characters."""
    rough = (high - low) / max(most, 1)
    try:
        first, last = (_EPOCH + timedelta(seconds=seconds) for seconds in (low, high))
    except (OverflowError, ValueError):
        return [(value, number(value)) for value in round_values(low, high, most)]
    if rough < 0.5:
        return [(value, f":{value % _MINUTE:06.3f}") for value in round_values(low, high, most)]
    if step := next((step for step in _TIME_STEPS if step >= rough), None):
        places = [count * step for count in range(math.ceil(low / step), math.floor(high / step) + 1)]
        return [(place, _time_label(place)) for place in places]
    months = next((months for months in _MONTH_STEPS if months * _MONTH >= rough), _MONTH_STEPS[-1])
    counts = range(12 * first.year + first.month, 12 * last.year + last.month)
    starts = [datetime(count // 12, count % 12 + 1, 1) for count in counts if count % months == 0]
    return [((day - _EPOCH).total_seconds(), f"{day:%Y}" if months >= 12 else f"{day:%Y-%m}") for day in starts]


def _time_label(seconds: int) -> str:
    when = _EPOCH + timedelta(seconds=seconds)
    if seconds % _MINUTE:
        return f":{when:%S}"
    return f"{when:%H:%M}" if seconds % _DAY or not seconds else f"{when:%b} {when.day}"


def ticks(projection: Projection, axis: int, low: float, high: float, most: int) -> list[Tick]:
    """Coordinates with their labels, which are in the file's units when the axis is a single variable."""
    space, sole = projection.space, projection.sole_variable(axis)
    if sole is None:
        return [(value, number(value, high - low)) for value in round_values(low, high, most)]
    feature, factor, offset = (
        space.features[sole],
        space.scales[sole] / projection.axes[axis, sole],
        space.centres[sole],
    )
    start, end = sorted((offset + low * factor, offset + high * factor))
    if feature.level is not None:
        marks = [(value, label) for value, label in ((0.0, "no"), (1.0, "yes")) if start <= value <= end]
    elif feature.form != "number":
        marks = round_times(start, end, most)
    elif feature.transform in ("log", "asinh"):
        marks = _bent_marks(feature, feature.transform, round_values(start, end, most), start, end)
    else:
        marks = [(value, number(value, end - start)) for value in round_values(start, end, most)]
    return [((value - offset) / factor, label) for value, label in marks]


def _bent_marks(feature: Feature, transform: Transform, places: list[float], start: float, end: float) -> list[Tick]:
    """Near evenly spaced `places` on a transformed axis, the roundest values in the file's units."""
    reach = (places[1] - places[0]) / 2.5 if len(places) > 1 else 0.0
    marks = []
    for place in places:
        low, high = feature.original(np.clip([place - reach, place + reach], start, end)).tolist()
        if math.isfinite(high - low):
            value = 0.0 if low <= 0 <= high else roundest(low, high)
            marks.append((float(transformed(np.array(value), transform, feature.scale)), number(value, high - low)))
    return marks


def title(projection: Projection, axis: int, most: int | None = None) -> str:
    """What the labels of `ticks` measure."""
    if (sole := projection.sole_variable(axis)) is None:
        space, loadings = projection.space, projection.loadings[axis]
        if any(feature.embedding for feature, loading in zip(space.features, loadings) if loading):
            return f"a weighted sum of {listed(list(space.by_variable(loadings**2)))}"
        return projection.formula(axis, most)
    feature = projection.space.features[sole]
    if feature.transform in ("log", "asinh"):
        return f"{feature.column} ({feature.transform} scale)"
    if feature.form == "time":  # Its ticks may have no room for the year.
        return f"{feature.column} (around {moment(projection.space.centres[sole] // _DAY * _DAY)})"
    return feature.column if feature.level is None else f"({feature.column} = {feature.level})"
