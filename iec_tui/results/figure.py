"""A figure fit for a paper, by matplotlib."""

import math
import textwrap
import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from iec_tui.compute.watch import current_watch
from iec_tui.data.table import Table
from iec_tui.display import counted, printable, shorten
from iec_tui.errors import missing_extra
from iec_tui.partitions.oddness import Oddness
from iec_tui.partitions.periods import Periods
from iec_tui.plot.scatter import Scatter
from iec_tui.results.findings import is_slice
from iec_tui.results.raster import Raster, labels_for, raster_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_PIXELS = (1500, 1200)
_INCHES = (6.0, 5.2)  # Without the legend, which widens the figure.
_MARKED_ROWS = 30_000  # Up to here each row is a marker; beyond, pixels are shaded by their count.
_COARSENESS = ((3_000_000, 1), (500_000, 2), (_MARKED_ROWS, 3), (0, 1))  # Rows beyond which pixels are so much larger.
_LEGEND_ROWS = 26
_LABEL_POINTS, _BADGE_POINTS = 7, 13
_LABEL_MARGIN = 1.1
_FONT = "DejaVu Sans"  # It comes with matplotlib.


def write_figure(table: Table, scatter: Scatter, kind: str, file: BinaryIO) -> None:
    try:
        import matplotlib
        from matplotlib.figure import Figure
    except ImportError:
        raise missing_extra("Figures need matplotlib", "figures") from None

    coarseness = next(factor for rows, factor in _COARSENESS if table.n_rows > rows)
    raster = raster_of(table, scatter, _PIXELS[0] // coarseness, _PIXELS[1] // coarseness)
    title, axes = printable(_title(table, scatter)), raster.axes()
    fonts, lacking = _fonts_for([title, raster.caption, *(a.title for a in axes), *(m.name for m in raster.marks)])
    if lacking and kind != "svg":
        current_watch().note(_lacking_note(lacking))
    settings = {"text.parse_math": False, "text.usetex": False, "font.size": 9, "font.family": fonts}
    # With no font here for some letters, an SVG keeps them as text, for the fonts of whoever opens it.
    settings |= {"svg.hashsalt": "iec-tui", "svg.fonttype": "none" if lacking else "path"}
    with matplotlib.rc_context(settings), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph")  # Said once above, in place of once for each letter.
        figure = Figure(figsize=_INCHES)
        plot = figure.add_axes((0, 0, 1, 1), xlim=(0, 1), ylim=(0, 1), xticks=[], yticks=[])
        _draw_rows(plot, raster, table.n_rows, is_grouped=scatter.colouring is not None)
        for axis, ruler in zip(axes, (plot.xaxis, plot.yaxis)):
            ruler.set_ticks([share for share, _ in axis.ticks], [label for _, label in axis.ticks])
            ruler.set_label_text(textwrap.fill(printable(axis.title), 80), fontsize=8)
        plot.spines[["top", "right"] if axes else ["top", "right", "left", "bottom"]].set_visible(False)
        caption = textwrap.fill(printable(raster.caption), 110)
        plot.set_title(textwrap.fill(title, 70), loc="left", fontweight="bold", pad=20 + 9 * caption.count("\n"))
        plot.annotate(
            caption, (0, 1), (0, 6), "axes fraction", "offset points", va="bottom", color="dimgrey", fontsize=7.5
        )
        _draw_marks(plot, raster)
        _draw_legend(plot, raster)
        figure.savefig(file, format=kind, dpi=300, bbox_inches="tight", pad_inches=0.15)


def _title(table: Table, scatter: Scatter) -> str:
    if (partitioning := scatter.partitioning) is None:
        return table.origin.title
    if not partitioning.is_fitted:
        return f"{table.origin.title}, by {partitioning.title}"
    if isinstance(partitioning.rule, Oddness):
        return f"{table.origin.title}: {counted(partitioning.rule.found, 'odd row')}"
    slices = sum(is_slice(partitioning, name) for name in partitioning.names)
    if slices == len(partitioning.names):
        return f"{table.origin.title}: {counted(slices, 'slice')}"
    some = f", of which {slices} are slices" if slices else ""
    noun = "period" if isinstance(partitioning.rule, Periods) else "group"
    return f"{table.origin.title}: {counted(len(partitioning.names), noun)}{some}"


def _draw_rows(plot: "Axes", raster: Raster, n_rows: int, is_grouped: bool) -> None:
    from matplotlib.colors import to_rgba_array

    colours, (height, width) = to_rgba_array(raster.colours), raster.strength.shape
    for ink in raster.rare:
        down, across = np.nonzero(raster.layers[ink])
        plot.scatter(
            (across + 0.5) / width, 1 - (down + 0.5) / height, 16, raster.colours[ink], linewidths=0, zorder=1.5
        )
    if n_rows <= _MARKED_ROWS:
        down, across = np.nonzero(raster.strength)
        x, y, size = (across + 0.5) / width, 1 - (down + 0.5) / height, np.clip(9000 / n_rows, 2, 20)
        plot.scatter(x, y, size, colours[raster.inks[down, across]], alpha=0.75, linewidths=0, rasterized=len(x) > 5000)
        return
    image = colours[raster.inks]
    if is_grouped:  # Mixed where groups overlap, since a sharp border would overstate the split.
        shares = raster.layers / np.maximum(raster.layers.sum(axis=0), 1).astype(np.float32)
        image = np.tensordot(shares, colours[: len(shares)], (0, 0)).clip(0, 1)
    image[..., 3] = np.where(raster.strength > 0, 0.25 + 0.75 * raster.strength, 0)
    plot.imshow(image, extent=(0, 1, 0, 1), aspect="auto")


def _draw_marks(plot: "Axes", raster: Raster) -> None:
    """Each group's number on it, and its name beside that."""
    from matplotlib.patheffects import withStroke

    marks = [mark for mark in raster.marks if mark.middle]
    halo, frame = [withStroke(linewidth=2.5, foreground="white")], plot.get_window_extent().size
    names = [
        plot.text(0, 0, mark.label, size=_LABEL_POINTS, ha="center", va="center", path_effects=halo) for mark in marks
    ]
    sizes = np.array([name.get_window_extent().size for name in names]).reshape(-1, 2) * _LABEL_MARGIN / frame
    anchors = np.array([mark.middle for mark in marks]).reshape(-1, 2)
    labels = labels_for(raster, anchors, _BADGE_POINTS / 72 / np.array(_INCHES), sizes)
    for mark, name, label in zip(marks, names, labels):
        badge, middle, leader = ((x, 1 - y) for x, y in label)
        name.set_position(middle)
        if name.get_text():
            plot.plot(*zip(badge, leader), color="#333333", linewidth=0.4)
        plot.plot(*badge, "o", color=mark.colour, markersize=_BADGE_POINTS - 2, markeredgecolor="white")
        plot.text(*badge, str(mark.number), size=6, color="white", weight="bold", ha="center", va="center_baseline")


def _draw_legend(plot: "Axes", raster: Raster) -> None:
    """Of every group, in as many columns as it takes."""
    from matplotlib.lines import Line2D

    if not raster.marks:
        return
    names = shorten([mark.name for mark in raster.marks], 60)
    dots = [Line2D([], [], linestyle="", marker="o", color=mark.colour) for mark in raster.marks]
    labels = [f"{mark.number}  {names[mark.name]}" for mark in raster.marks]
    columns = math.ceil(
        math.sqrt(len(labels) / _LEGEND_ROWS) if len(labels) > 4 * _LEGEND_ROWS else len(labels) / _LEGEND_ROWS
    )
    plot.legend(dots, labels, loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False, ncols=columns, fontsize=8)


def _fonts_for(texts: Iterable[str]) -> tuple[list[str], set[str]]:
    """The installed families that between them have the letters of `texts`, and the letters that none has."""
    from matplotlib import font_manager

    lacking, families = {letter for text in texts for letter in printable(text) if not letter.isspace()}, []
    installed = {font.name for font in font_manager.fontManager.ttflist if not font.name.startswith("Last Resort")}
    for family in sorted(installed, key=lambda name: (name != _FONT, "Sans" not in name, "Mono" in name, name)):
        if not lacking:
            break
        path = font_manager.findfont(font_manager.FontProperties(family=[family]))
        if has := lacking & {*map(chr, font_manager.get_font(path).get_charmap())}:
            families.append(family)
            lacking -= has
    return families, lacking


def _lacking_note(letters: set[str]) -> str:
    import unicodedata

    scripts = {unicodedata.name(letter, "").split(" ")[0].title() for letter in letters if letter.isalpha()}
    scripts = {"CJK" if script in ("Cjk", "Hiragana", "Katakana", "Hangul") else script for script in scripts}
    wanted = ", ".join(f"Noto Sans {script}" for script in sorted(scripts)) or "Noto Sans Symbols"
    return (
        f"No font here has the letters {''.join(sorted(letters)[:8])}, so the figure shows boxes for them. Install "
        f"{wanted} and delete matplotlib's font cache, or export .svg or .html, which use the reader's fonts"
    )
