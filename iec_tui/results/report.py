"""One self-contained web page for a colleague."""

import shlex
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from iec_tui.compare.ranking import rank
from iec_tui.compare.summaries import MOST_SUMMARISED, summarise
from iec_tui.data.table import Table
from iec_tui.data.variables import Choices
from iec_tui.display import counted
from iec_tui.exploration.commands import command_for, flags_for, input_words
from iec_tui.exploration.snapshot import Snapshot
from iec_tui.exploration.state import Bookmark
from iec_tui.partitions.partitioning import Partitioning
from iec_tui.plot import axes as scales
from iec_tui.plot.scatter import Scatter
from iec_tui.plot.tables import top_variables
from iec_tui.results import html
from iec_tui.results.description import unranked_lines
from iec_tui.results.html import text
from iec_tui.results.model import Model
from iec_tui.results.raster import legend_of, raster_of

_WIDTH, _HEIGHT = 300, 210
_TERMS = 30  # Of a formula. The model has them all.
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c1c1c; background: #fff; max-width: 68rem; margin: 2rem auto;
       padding: 0 1rem }
h2 { border-bottom: 1px solid #ddd; margin-top: 2.5rem } h3 { margin: 1.8rem 0 .3rem } p { margin: .4rem 0 }
table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums; margin: .5rem 0 }
td, th { padding: 2px 10px 2px 0; text-align: left } td:nth-child(4), th:nth-child(4) { text-align: right }
td:nth-child(n+4):nth-child(-n+6) { white-space: nowrap } td:nth-child(3) { max-width: 19rem }
td svg { display: block } figure { margin: 0 } figure svg { width: 100%; max-width: 46rem }
code { background: #f3f3f3; padding: 1px 4px; overflow-wrap: anywhere } small, figcaption { color: #555 }
pre { background: #f3f3f3; font-size: 12px; white-space: pre-wrap; overflow-wrap: anywhere; user-select: all }
"""


def scatter_of(mark: Bookmark) -> Scatter:
    return Scatter.coloured(mark.projection, mark.partitioning, mark.window)


def report_of(snapshot: Snapshot, scatter: Scatter, model: Model) -> str:
    table, title, partitioning = snapshot.table, text(snapshot.whole.origin.title), model.partitioning
    inside = "".join(f", inside {text(partition.name)}" for partition in snapshot.state.drilled)
    views = [(mark.name, scatter_of(mark)) for mark in snapshot.state.bookmarks]
    if all(view.projection is not scatter.projection or view.colouring != scatter.colouring for _, view in views):
        views.insert(0, ("The view at export", scatter))
    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">',
        """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">""",
        f"<title>{title}</title><style>{_STYLE}</style><h1>{title}</h1>",
        f"<p>{counted(table.n_rows, 'row')}{inside}; {counted(len(table.variables), 'column')}.</p><h2>Views</h2>",
        *(f"<h3>{text(name)}</h3>{_figure(table, view)}" for name, view in views),
        f"<h2>Partitions: {text(partitioning.title)}</h2>",
        *_partitions(table, partitioning),
        "<h2>To reproduce this</h2>",
        *_reproduction(snapshot, model),
    ]
    return "\n".join([*parts, "</html>\n"])


def _figure(table: Table, scatter: Scatter) -> str:
    raster, projection = raster_of(table, scatter, _WIDTH, _HEIGHT), scatter.projection
    window, dot = raster.window, float(np.clip(60 / table.n_rows**0.5, 1.3, 3.5))
    shades, shapes = np.ceil(raster.strength * 4).astype(int), []
    for ink, colour in enumerate(raster.colours):
        for shade in range(1, 5):
            if dots := "".join(
                f"M{x} {y}h0" for y, x in np.argwhere((raster.inks == ink) & (shades == shade)).tolist()
            ):
                shapes.append(f'<path d="{dots}" stroke="{colour}" stroke-opacity="{0.2 + 0.2 * shade:.1f}"/>')
    labels = [
        f'<text x="{(place - window.left) / window.size[0] * _WIDTH:.1f}" y="{_HEIGHT + 9}" '
        f'text-anchor="middle">{label}</text>'
        for place, label in scales.ticks(projection, 0, window.left, window.right, 8)
    ] + [
        f'<text x="-4" y="{(window.top - place) / window.size[1] * _HEIGHT + 2:.1f}" text-anchor="end">{label}</text>'
        for place, label in scales.ticks(projection, 1, window.bottom, window.top, 8)
    ]
    legend = " ".join(f'<span style="color:{colour}">●</span>&nbsp;{text(name)}' for name, colour in legend_of(scatter))
    off_view = f"<br>{counted(raster.off_view, 'row')} off view" if raster.off_view else ""
    return (
        f'<figure><svg viewBox="-34 -4 {_WIDTH + 44} {_HEIGHT + 18}" role="img" aria-label="scatter plot">'
        f'<path d="M-1 0V{_HEIGHT}H{_WIDTH}" fill="none" stroke="#999" stroke-width=".5"/>'
        f'<g stroke-width="{dot:.1f}" stroke-linecap="round">{"".join(shapes)}</g>'
        f'<g font-size="6" fill="#555">{"".join(labels)}</g></svg><figcaption>{legend}{"<br>" * bool(legend)}'
        f"x = {text(scales.title(projection, 0, _TERMS))}<br>y = {text(scales.title(projection, 1, _TERMS))}{off_view}"
        "</figcaption></figure>"
    )


def _partitions(table: Table, partitioning: Partitioning) -> Sequence[str]:
    rankings = rank(table, partitioning)
    names = rankings.names[:MOST_SUMMARISED]
    if len(names) < 2:
        return ["<p>All the rows are in one partition, so there is nothing to compare.</p>"]
    summaries = summarise(rankings, names)
    parts = [
        "<p><small>D runs from 0, for the same distribution as the other partitions, to 1, for no overlap. Each "
        "thumbnail spans the variable's range, with the partition dark and the rest grey. Faded rows differ no "
        "more than chance would make them.</small></p>"
    ]
    if partitioning.is_fitted:
        parts.append(
            "<p><small>These partitions were drawn from the same variables, so D describes them "
            "but proves nothing.</small></p>"
        )
    for name in names:
        ranking = rankings[name]
        size = f"{counted(ranking.sizes[0], 'row')}, {ranking.sizes[0] / table.n_rows:.1%}"
        parts += [f"<h3>{text(name)} <small>{size}</small></h3>", f"<p>{text(top_variables(ranking))}</p>"]
        if summary := summaries.get(name):
            scores = f"precision {summary.precision:.0%}, recall {summary.recall:.0%}"
            parts.append(f"<p>Rule: <code>{text(summary.sql)}</code> <small>{scores}</small></p>")
        parts.append(html.ranking_table(ranking, 12))
    notes = [f"{counted(rankings.unassigned, 'row')} in no partition."] * bool(rankings.unassigned)
    notes += [f"Only the first {len(names)} of {len(rankings.names)} partitions are shown."] * (names != rankings.names)
    return parts + [f"<p><small>{text(note)}</small></p>" for note in (*notes, *unranked_lines(rankings[names[0]]))]


def _reproduction(snapshot: Snapshot, model: Model) -> Sequence[str]:
    """By the model, which holds whatever steering, gates and changes of variables led here. Ratings alone do not."""
    state, whole = snapshot.state, snapshot.whole
    files = input_words(whole.origin, bare_names=True) or "FILE"
    flags = shlex.join(flags_for(replace(whole.origin.reading, missing=(), kinds=()), Choices()))
    applying = " ".join(filter(None, ["iec-tui apply model.json", files, flags, "-o rows.csv"]))
    scope = f" Its precision and recall above count only the rows {snapshot.whereabouts}." * bool(state.drilled)
    parts = [
        f"<p>Made with iec-tui, in {state.mode} mode, at generation {state.history.position}. For every row's "
        "coordinates and partition, save the model below as <code>model.json</code> and run "
        f"<code>{text(applying)}</code></p>",
        f"<details><summary>The model</summary><pre>{text(model.json(indent=None).decode().strip())}</pre></details>",
        f"<p>A rule can be tried with <code>iec-tui describe FILE --where RULE</code>.{text(scope)}</p>",
    ]
    if command := command_for(snapshot, bare_names=True):
        parts.append(f"<p>To explore the table afresh: <code>{text(command)}</code></p>")
    return parts + [f"<p><small>Reading: {text(note)}</small></p>" for note in whole.report.notes]
