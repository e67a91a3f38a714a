"""The many candidates that are bred from rated views, of which only a few will be shown."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from iec_tui.evolution.breeding import crossovers, mutants
from iec_tui.evolution.genomes import Axes
from iec_tui.partitions.hills import clump_grid, labels_at
from iec_tui.projection import window_around
from iec_tui.search.candidates import GLANCED_ROWS, JUDGED_ROWS, Candidate, Judge
from iec_tui.search.discovery import Discoveries
from iec_tui.search.planes import mean_plane, orthonormal, overlap, tilted
from iec_tui.search.preference import Verdict, probes, wanted_planes
from iec_tui.search.separating import regrouped, separating_plane
from iec_tui.search.steps import Rated

_LATELY = 2  # Generations from which alone one guess is made, in case the wish has changed.


def family_of(
    place: int,
    parents: Mapping[int, Candidate],
    judge: Judge,
    found: Discoveries,
    step: float,
    rng: np.random.Generator,
) -> list[Candidate]:
    """One parent sharpened and nudged, its groups parted, the known views like it, and its axes with new partners."""
    terrain, plane, key = judge.terrain, parents[place].plane, place + 1
    family = [judge.climbed(plane, f"sharper {key}", rounds, step / 2) for rounds in (3, 10)]

    family += [judge.judged(tilted(plane, step / 4, rng), f"step from {key}") for _ in range(6)]

    points = terrain.view(plane, JUDGED_ROWS)
    window = window_around(points)
    clumps = labels_at(points, window, clump_grid(points, window))
    if (parted := separating_plane(terrain.white[:, :JUDGED_ROWS], clumps)) is not None:
        family += [judge.judged(parted, f"parted {key}"), judge.climbed(parted, f"parted {key}", 4, step / 2)]
    for k in rng.choice(np.arange(3, 8), 2, replace=False) if parents[place].score else ():
        family.append(judge.judged(regrouped(terrain.white[:, :GLANCED_ROWS], plane, k), f"parted {key}"))

    family += [replace(view, origin=f"like {key}") for view in found.views if overlap(view.plane, plane) > 0.45]

    turns = np.linspace(0, np.pi, 3, endpoint=False) + rng.uniform(0, np.pi)
    axes = np.c_[np.cos(turns), np.sin(turns)] @ plane.T
    partners = [*found.directions[:8], *(axis for other in parents.values() for axis in other.plane.T)]
    swapped = [orthonormal(np.c_[axis, new]) for axis in axes for new in partners if np.linalg.norm(new @ plane) < 0.9]
    return family + [judge.climbed(start, f"half of {key}", 6, step / 2) for start in judge.promising(swapped, 2)]


def published_children(last: Rated, judge: Judge, step: float, rng: np.random.Generator) -> list[Candidate]:
    """By the first paper's operators, with the step adapted."""
    breeding = (last.genes, last.fitness, Axes(len(judge.terrain.space)), rng)
    children = chain(islice(crossovers(*breeding), 6), islice(mutants(*breeding, step / 2), 8))
    return [judge.judged(judge.terrain.plane(child.genes), child.origin) for child in children]


def from_ratings(verdicts: Sequence[Verdict], step: float, rng: np.random.Generator) -> list[Candidate]:
    """The best guess at the wanted plane, then other planes that it could well be, then steps from the favourite."""
    draws = wanted_planes(verdicts, rng)
    guesses = [mean_plane(draws)]
    if len(verdicts) > 2 * _LATELY:
        guesses.append(mean_plane(wanted_planes(verdicts[-_LATELY:], rng)))
    guesses += probes(draws, guesses[0], len(verdicts), rng)
    origin = f"step from {np.argmax(verdicts[-1].fitness) + 1}"
    steps = [Candidate(tilted(verdicts[-1].favourite, step / 2, rng), origin) for _ in range(8)]
    return [Candidate(plane, "your ratings") for plane in guesses] + steps
