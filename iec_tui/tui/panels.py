"""The frame around a panel, which says what it is and how it is rated."""

from collections.abc import Sequence
from functools import lru_cache

from rich.cells import cell_len

from iec_tui.display import shorten
from iec_tui.evolution.breeding import ELITE
from iec_tui.exploration.snapshot import Panel
from iec_tui.plot.inks import BEST, BOLD, GOOD, PLAIN, REVERSED, Inks
from iec_tui.plot.picture import Line
from iec_tui.tui.lines import boxed, line_of, spread

_LIGHT, _HEAVY = tuple("┌┐└┘─│"), tuple("┏┓┗┛━┃")
_NAMED = 4


def framed(
    key: int, panel: Panel, picture: Sequence[Line], off_view: int, focused: bool, width: int, height: int, inks: Inks
) -> list[Line]:
    """Lines two wider and two taller than the picture. The rating is spelled out, since colour may be absent."""
    top_left, top_right, bottom_left, bottom_right, across, down = _HEAVY if focused else _LIGHT
    style = BEST if panel.rating == ELITE else GOOD if panel.rating else PLAIN if focused else inks.grey
    title = line_of((str(key), REVERSED if focused else BOLD), f" {panel.origin} ")
    rating = line_of((f" rated {panel.rating}", style)) if panel.rating else []
    lost = f" {off_view:,} off" + " view" * (width > 40) if off_view else ""
    side = line_of((down, style))
    return [
        [*line_of((top_left, style)), *spread(title, rating, width, across, style), *line_of((top_right, style))],
        *([*side, *line, *side] for line in boxed(picture, width, height)),
        [
            *line_of((bottom_left, style)),
            *spread(line_of(_heaviest(panel, width - len(lost))), line_of((lost, inks.grey)), width, across, style),
            *line_of((bottom_right, style)),
        ],
    ]


def _heaviest(panel: Panel, width: int) -> str:
    """The few variables that weigh most, with their weights for a distance."""
    space = panel.clusters.space if panel.clusters else panel.projection.space
    heaviest = list(panel.heaviest.items())[:_NAMED]
    heaviest = [(name, weight) for name, weight in heaviest if weight >= 0.02 * heaviest[0][1]]
    for room in (width, max(width // 2 - (5 if panel.clusters else 1), 7)):  # Cut names only to fit a second.
        short = _short_names(space.names, room)
        parts = [
            short[name] + f" {weight:.2f}".replace(" 0.", " .") * bool(panel.clusters) for name, weight in heaviest
        ]
        while len(parts) > 1 and cell_len(", ".join(parts)) > width:
            parts.pop()
        if len(parts) >= min(len(heaviest), 2):
            break
    return ", ".join(parts)


_short_names = lru_cache(maxsize=32)(shorten)
