"""Colours and characters. Colours are of middle lightness, so they show on light and dark backgrounds alike."""

from dataclasses import dataclass
from functools import cache
from typing import Literal

from rich.color import Color
from rich.console import Console
from rich.style import Style

Glyphs = Literal["braille", "blocks", "ascii"]
Depth = Literal[256, 16, 0]

# The groups' colours start with the nearest to Okabe and Ito's, which colour-blind readers can tell apart.
_GROUPS = {
    256: (32, 208, 35, 170, 178, 196, 44, 99, 112, 137, 211, 30, 111, 100, 125, 79, 130, 67, 201, 28),
    16: (12, 3, 2, 5, 6, 1, 11, 13, 10, 9, 14, 4),
}
_RAMPS = {256: (61, 32, 37, 71, 172, 202), 16: (12, 12, 6, 2, 3, 1)}
_GREYS = {256: 244, 16: 8}
N_COLOURS, N_SHADES = 20, 6

PLAIN, BOLD, DIM, REVERSED = Style(), Style(bold=True), Style(dim=True), Style(reverse=True)
GOOD, BEST, TROUBLE = Style(color="green"), Style(color="yellow", bold=True), Style(color="red", bold=True)

# Everything outside ASCII that the screens draw, and its stand-in.
TO_ASCII = str.maketrans("─━│┃┌┐└┘┏┓┗┛┤┬├┴┼·…●◆░▒▓█▁▂▃▄▅▆▇←→↑↓χ²▏•", "-=|#++++####+++++-~*o.:%#__=+++#<>^vX2|*")


@dataclass(frozen=True)
class Inks:
    glyphs: Glyphs = "braille"
    depth: Depth = 256

    def group(self, number: int) -> Style:
        """The colour of the group with this number, from 1."""
        if not self.depth:
            return BOLD
        colours = _GROUPS[self.depth]
        return _colour(colours[(number - 1) % N_COLOURS % len(colours)])

    def shade(self, level: int) -> Style:
        return _colour(_RAMPS[self.depth][level]) if self.depth else PLAIN

    @property
    def densities(self) -> list[Style]:
        """From sparse to dense. They have no hue, so that a colour always means a group."""
        return [self.grey, PLAIN, BOLD]

    @property
    def grey(self) -> Style:
        return _colour(_GREYS[self.depth]) if self.depth else DIM


@cache
def _colour(number: int) -> Style:
    return Style(color=Color.from_ansi(number))


def depth_of(console: Console) -> Depth:
    return 0 if console.no_color or not console.color_system else 16 if console.color_system == "standard" else 256


def hex_of(style: Style) -> str:
    """The same colour for a figure or a web page."""
    return style.color.get_truecolor().hex if style.color else "#000000"
