"""Filling the templates of web pages. They escape whatever they are given, so users' text stays text."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from rich.cells import cell_len

from iec_tui.compare.differences import Difference, LevelShare
from iec_tui.compare.levels import LevelDifference
from iec_tui.display import counted, percent, printable
from iec_tui.plot.tables import details, ends_of, heading, medians_of
from iec_tui.plot.thumbnails import bars_of, resized
from iec_tui.results.raster import Mark, Raster, labels_for

PICTURE = (480, 300)  # In pixels of the raster, which are the units of the drawing.
_BARS = 48
_LEVELS = 3  # In a thumbnail.
_SHADES = 4
_SMALLEST_DOT, _LARGEST_DOT = 1.4, 4.0
_LETTER, _LINE, _BADGE = 4.0, 8.5, 11.0  # A name's width for each letter, its height, and the room for a number.


def rendered(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("iec_tui.results"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: printable(value) if type(value) is str else value,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(percent=percent, counted=counted, thousands="{:,}".format, heading=heading)
    environment.filters.update(details=details, ends=ends_of, medians=medians_of, bars=_bars, levels=_levels)
    environment.filters.update(dots=_dots, labels=_labels)
    environment.globals.update(PICTURE=PICTURE, BARS=_BARS)
    return environment


def _bars(difference: Difference, side: int) -> str:
    """An SVG path of a histogram. The group's, `side` 0, rises from the middle line, and the others' hangs from it."""
    shares, sign = resized(bars_of(difference)[side], _BARS), 1 if side else -1
    heights = np.where(shares > 0, 0.8 + 10 * shares / max(shares.max(), 1e-300), 0).tolist()
    return "".join(f"M{3 * place + 1.5} 11v{sign * height:.1f}" for place, height in enumerate(heights) if height)


def _levels(difference: Difference) -> tuple[LevelShare, ...] | None:
    """Those that a thumbnail names. None for a variable that has a histogram."""
    if not isinstance(difference, LevelDifference):
        return None
    is_few = len(difference.names) <= _LEVELS and not difference.marked
    return difference.levels if is_few else difference.telling


def _dots(raster: Raster) -> list[tuple[str, str, float, float]]:
    """An SVG path, a colour, an opacity and a width of dot, for each shade of each colour."""
    shades, found = np.ceil(raster.strength * _SHADES).astype(int), []
    width = float(np.clip(110 / (raster.layers.sum() + 1) ** 0.5, _SMALLEST_DOT, _LARGEST_DOT).round(1))
    for ink, colour in enumerate(raster.colours):
        for shade in range(1, _SHADES + 1):
            if (is_dot := (raster.inks == ink) & (shades == shade)).any():
                found.append((_path_of(is_dot), colour, round(0.35 + 0.45 * shade / _SHADES, 2), width))
    return found + [(_path_of(raster.layers[ink]), raster.colours[ink], 1.0, _LARGEST_DOT) for ink in raster.rare]


def _path_of(dots: np.ndarray) -> str:
    return "".join(f"m{x} {y}h0" for y, x in np.diff(np.argwhere(dots), axis=0, prepend=0).tolist())


@dataclass(frozen=True)
class _Label:
    mark: Mark
    badge: list[float]
    name: list[float]
    leader: list[float]


def _labels(raster: Raster) -> list[_Label]:
    marks = [mark for mark in raster.marks if mark.middle]
    sizes = np.array([(_LETTER * cell_len(mark.label), _LINE) for mark in marks]).reshape(-1, 2) / PICTURE
    anchors = np.array([mark.middle for mark in marks]).reshape(-1, 2)
    places = np.array(labels_for(raster, anchors, np.divide(_BADGE, PICTURE), sizes)).reshape(-1, 3, 2) * PICTURE
    return [_Label(mark, *points) for mark, points in zip(marks, places.round(1).tolist())]
