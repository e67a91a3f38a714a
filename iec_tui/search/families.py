"""The many candidates that are bred from rated views, of which only a few will be shown."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from iec_tui.evolution.breeding import crossovers, mutants
from iec_tui.evolution.genomes import Axes
from iec_tui.partitions.hills import hill_grid, labels_at
from iec_tui.projection import window_around
from iec_tui.search.candidates import CLOSE, DIFFERENT, GLANCED_ROWS, JUDGED_ROWS, RELATED, Candidate, Judge
from iec_tui.search.discovery import Discoveries
from iec_tui.search.planes import LEADING, mean_plane, orthonormal, overlap, tilted
from iec_tui.search.preference import Verdict, probes, wanted_planes
from iec_tui.search.separating import regrouped, separating_plane
from iec_tui.search.steps import Rated

_CLIMBS = (3, 10)  # Rounds, for a parent sharpened a little and a lot.
_SHORT_CLIMB = 5  # Rounds, for a plane that starts close to its best.
_NUDGES, _STEPS = 6, 8  # Random moves from a parent: small ones that are judged, and larger ones that are not.
_CROSSOVERS, _MUTANTS = 6, 8
_REGROUPINGS, _REGROUPED_KS = 2, range(3, 8)
_AXES, _PARTNERS, _SWAPS = 3, 8, 2  # Directions of a parent to keep, others to pair them with, and pairs to climb.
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
    sample, plane, key = judge.sample, parents[place].plane, place + 1
    family = [judge.climbed(plane, f"{key}, sharpened", rounds, step / 2) for rounds in _CLIMBS]
    family += [judge.judged(tilted(plane, step / 4, rng), f"near {key}") for _ in range(_NUDGES)]

    points, apart = sample.view(plane, JUDGED_ROWS), f"{key}, groups apart"
    window = window_around(points)
    hills = labels_at(points, window, hill_grid(points, window))
    if (parted := separating_plane(sample.white[:, :JUDGED_ROWS], hills)) is not None:
        family += [judge.judged(parted, apart), judge.climbed(parted, apart, _SHORT_CLIMB, step / 2)]
    for k in rng.choice(_REGROUPED_KS, _REGROUPINGS, replace=False) if parents[place].score else ():
        family.append(judge.judged(regrouped(sample.white[:, :GLANCED_ROWS], plane, k), apart))
    family += [replace(view, origin=f"like {key}") for view in found.views if overlap(view.plane, plane) > RELATED]

    turns = np.linspace(0, np.pi, _AXES, endpoint=False) + rng.uniform(0, np.pi)
    axes = np.c_[np.cos(turns), np.sin(turns)] @ plane.T
    partners = [*found.directions[:_PARTNERS], *(axis for other in parents.values() for axis in other.plane.T)]
    swapped = [
        orthonormal(np.c_[axis, new]) for axis in axes for new in partners if np.linalg.norm(new @ plane) < CLOSE
    ]
    starts = judge.promising(swapped, _SWAPS)
    return family + [judge.climbed(start, f"{key}, one new axis", _SHORT_CLIMB, step / 2) for start in starts]


def published_children(last: Rated, judge: Judge, step: float, rng: np.random.Generator) -> list[Candidate]:
    """By the first paper's operators, with the step adapted."""
    breeding = (last.genes, last.fitness, Axes(len(judge.sample.space)), rng)
    children = chain(islice(crossovers(*breeding), _CROSSOVERS), islice(mutants(*breeding, step / 2), _MUTANTS))
    return [judge.judged(judge.sample.plane(child.genes), child.origin) for child in children]


def from_ratings(verdicts: Sequence[Verdict], step: float, rng: np.random.Generator) -> list[Candidate]:
    """The best guess at the wanted plane, then other planes that it could well be, then steps from the favourite."""
    draws = wanted_planes(verdicts, rng)
    guesses = [mean_plane(draws)]
    if len(verdicts) > 2 * _LATELY:
        guesses.append(mean_plane(wanted_planes(verdicts[-_LATELY:], rng)))
    guesses += probes(draws, guesses[0], len(verdicts), rng)
    if len(guesses[0]) > LEADING:  # A few ratings say little about so many dimensions, so stay near what was rated.
        guesses = [guess for guess in guesses if overlap(guess, verdicts[-1].favourite) > DIFFERENT]
    origin = f"near {np.argmax(verdicts[-1].fitness) + 1}"
    steps = [Candidate(tilted(verdicts[-1].favourite, step / 2, rng), origin) for _ in range(_STEPS)]
    return [Candidate(plane, "like those you rated") for plane in guesses] + steps
