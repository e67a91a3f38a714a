"""From counts of rows per dot to a grid of styled characters."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike
from rich.segment import Segment
from rich.style import Style

from iec_tui.arrays import Floats, Ints, Mask
from iec_tui.plot.inks import Inks

Line = list[Segment]
DOTS_ACROSS, DOTS_DOWN = 2, 4

_BRAILLE_BITS = np.array([[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]])
_THRESHOLDS = (np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]]) + 0.5) / 16  # Bayer's.
_CELL_RAMPS = {"blocks": " ·░░▒▒▓▓█", "ascii": " .:-+*#%@"}
_DENSEST = 97  # The percentile of occupied dots from which every dot is lit, where only density shows the structure.
_DENSEST_OF_GROUPS = 60  # Where colours show it, solid shapes read better.
_ROOMY = 0.4  # Rows per dot, up to which every row lights its own.
_SPACE = ord(" ")


@dataclass(eq=False)
class Picture:
    glyphs: Ints  # (height, width) code points.
    inks: Ints  # Places in `styles`.
    styles: list[Style]

    def copy(self) -> "Picture":
        return Picture(self.glyphs.copy(), self.inks.copy(), list(self.styles))

    def put(self, x: int, y: int, text: str, style: Style) -> None:
        """Write narrow characters over the dots, as far as they fit."""
        if style not in self.styles:
            self.styles.append(style)
        height, width = self.glyphs.shape
        for place, character in enumerate(text, x):
            if 0 <= place < width and 0 <= y < height:
                self.glyphs[y, place], self.inks[y, place] = ord(character), self.styles.index(style)

    def is_blank(self, x: int, y: int) -> bool:
        return 0 <= y < len(self.glyphs) and 0 <= x < self.glyphs.shape[1] and self.glyphs[y, x] == _SPACE

    def cell_at(self, shares: Floats) -> tuple[int, int]:
        """The column and line of a point given as shares of the width and of the height from the bottom."""
        height, width = self.glyphs.shape
        x, y = np.clip(shares, -10, 10)
        return int(np.floor(x * width)), int(np.floor((1 - y) * height))

    def lines(self) -> list[Line]:
        """In as few runs of colour as possible, since each run costs bytes on the link."""
        lines = []
        is_boxed = np.array([bool(style.reverse) for style in self.styles])
        for glyphs, inks in zip(self.glyphs, self.inks):
            inked = (glyphs != _SPACE) | np.roll(is_boxed[inks], 1)  # A space takes any colour, but not a box.
            runs = inks[np.maximum.accumulate(np.where(inked, np.arange(len(inks)), 0))]
            text = glyphs.astype("<u4").tobytes().decode("utf-32-le")
            starts = [0, *(np.flatnonzero(np.diff(runs)) + 1).tolist(), len(text)]
            lines.append([Segment(text[a:b], self.styles[runs[a]]) for a, b in pairwise(starts)])
        return lines


def intensity(counts: Ints, full_from: float = _DENSEST) -> Floats:
    """From 0 to 1, which the occupied dots reach at the percentile `full_from`."""
    if not counts.any():
        return counts * 0.0
    return np.minimum(counts / np.percentile(counts[counts > 0], full_from), 1) ** 0.6


def dominant(layers: Ints) -> Ints:
    """Which layer gives each place its colour. Small ones get a handicap, so that a large one hides none."""
    sizes = np.maximum(layers.sum(axis=(1, 2), keepdims=True), 1)
    return np.argmax(layers / np.sqrt(sizes), axis=0)


def draw(layers: Ints, inks: Inks, styles: Sequence[Style] = (), highlighted: bool = False) -> Picture:
    """Draw (n_layers, dots down, dots across) counts, each layer in its style, or by density if there are none.

    If `highlighted`, the first layer is shaded on its own scale, in front of the others.
    """
    lit = _lit(layers.sum(axis=0), _DENSEST_OF_GROUPS if styles else _DENSEST)
    by_cell = _by_cell(layers).sum(axis=(-3, -1))
    if not styles:
        nearby = _neighbours(by_cell[0]).sum(axis=(2, 3))  # Or a few rows would speckle.
        styles = inks.densities
        colours = np.minimum(intensity(nearby * (by_cell[0] > 0)) * len(styles), len(styles) - 1).astype(int)
    elif highlighted:
        front = _lit(layers[0], _DENSEST_OF_GROUPS)
        colours = np.where(_by_cell(front).any(axis=(1, 3)), 0, 1)
        lit = np.where(colours.repeat(DOTS_DOWN, 0).repeat(DOTS_ACROSS, 1), lit, front)
    else:
        colours = dominant(by_cell)
    if inks.glyphs == "braille":
        bits = (_by_cell(lit) * _BRAILLE_BITS[:, None, :]).sum(axis=(1, 3))
        glyphs = np.where(bits, 0x2800 + bits, _SPACE)
    else:
        levels = np.ceil(8 * intensity(by_cell.sum(axis=0)) ** 1.3).astype(int) * _by_cell(lit).any(axis=(1, 3))
        glyphs = np.array([*map(ord, _CELL_RAMPS[inks.glyphs])])[levels]
    return Picture(glyphs, colours, list(styles))


def _lit(counts: Ints, full_from: float) -> Mask:
    """One dot a row while there is room, and otherwise an ordered dither that spares what stands alone."""
    if counts.sum() <= _ROOMY * counts.size:
        return counts > 0
    height, width = counts.shape
    lit = intensity(counts, full_from) > np.tile(_THRESHOLDS, (height // 4 + 1, width // 4 + 1))[:height, :width]
    near_shown = _neighbours(_by_cell(lit).any(axis=(1, 3))).any(axis=(2, 3))
    cells = _by_cell(counts).transpose(0, 2, 1, 3).reshape(*near_shown.shape, -1)
    lines, columns = np.nonzero(cells.any(axis=2) & ~near_shown)
    down, across = np.divmod(cells[lines, columns].argmax(axis=1), DOTS_ACROSS)
    lit[lines * DOTS_DOWN + down, columns * DOTS_ACROSS + across] = True
    return lit


def _neighbours(cells: ArrayLike) -> np.ndarray:
    """(height, width, 3, 3)"""
    return np.lib.stride_tricks.sliding_window_view(np.pad(cells, 1), (3, 3))


def _by_cell(dots: np.ndarray) -> np.ndarray:
    *layers, height, width = dots.shape
    return dots.reshape(*layers, height // DOTS_DOWN, DOTS_DOWN, width // DOTS_ACROSS, DOTS_ACROSS)
