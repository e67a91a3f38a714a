"""A model of the ratings: the user wants some plane, and likes a view more the closer it is to that one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from iec_tui.arrays import Floats, Ints
from iec_tui.compute.kernel import kernel
from iec_tui.search.planes import orthonormal, overlap

MEMORY = 12  # Generations.
_SHARPNESS = 10.0  # Log odds of preferring one view to another, per radian that it is closer.
_LAPSE = 0.02  # The chance that a rating has nothing to do with the wanted plane.
_FADING = 0.95  # A generation's weight, against the next one's.
_AFTER_A_CHANGE_OF_MIND = 0.15
_PARTICLES, _STAGES, _MOVES = 48, 12, 12
_MAX_DIMENSIONS = 24


@dataclass(frozen=True, eq=False)
class Verdict:
    """One rated generation. The unrated panels count too: they lost to the rated ones."""

    planes: Floats  # (9, m, 2)
    fitness: Ints

    @property
    def favourite(self) -> Floats:
        return self.planes[np.argmax(self.fitness)]


def wanted_planes(verdicts: Sequence[Verdict], rng: np.random.Generator) -> Floats:
    """(n, m, 2) draws from the posterior over the wanted plane, by sequential Monte Carlo."""
    verdicts = verdicts[-MEMORY:]
    planes, fitness = np.array([v.planes for v in verdicts]), np.array([v.fitness for v in verdicts])
    weights = _weights(verdicts)
    # In many dimensions, keep to those that the panels have probed, and above all the rated ones.
    probed = planes * (weights[:, None] * (1 + fitness))[..., None, None]
    basis = np.linalg.svd(np.hstack(list(probed.reshape(-1, *planes.shape[2:]))), full_matrices=False)[0]
    basis = basis[:, :_MAX_DIMENSIONS]
    seen = np.ascontiguousarray(np.swapaxes(basis.T @ planes, -1, -2))

    def fit(particles: Floats) -> Floats:
        out = np.empty(len(particles))
        _log_likelihood(np.ascontiguousarray(np.swapaxes(particles, 1, 2)), seen, fitness, weights, out)
        return out

    particles = orthonormal(rng.standard_normal((_PARTICLES, basis.shape[1], 2)))
    fits, heat, step = fit(particles), 0.0, 0.3
    for stage in np.geomspace(0.02, 1, _STAGES):
        odds = np.exp((stage - heat) * (fits - fits.max()))
        kept = np.searchsorted(np.cumsum(odds / odds.sum())[:-1], (np.arange(_PARTICLES) + rng.random()) / _PARTICLES)
        particles, fits, heat = particles[kept], fits[kept], stage
        for _ in range(_MOVES):
            moved = orthonormal(particles + step * rng.standard_normal(particles.shape))
            moved_fits = fit(moved)
            accepted = np.log(rng.random(_PARTICLES)) < heat * (moved_fits - fits)
            particles[accepted], fits[accepted] = moved[accepted], moved_fits[accepted]
            step = min(step * np.exp(accepted.mean() - 0.3), 1.0)
    return basis @ particles


def _weights(verdicts: Sequence[Verdict]) -> Floats:
    """Older ratings fade, and fade sharply once the user drops a favourite for something unlike it."""
    weights = np.ones(len(verdicts))
    for later in range(1, len(verdicts)):
        old, new = verdicts[later - 1].favourite, verdicts[later]
        likeness = overlap(old, new.planes)
        dropped = likeness.max() > 0.99 and likeness[new.fitness > 0].max() < 0.6
        weights[:later] *= _AFTER_A_CHANGE_OF_MIND if dropped else _FADING
    return weights


@kernel
def _log_likelihood(particles: Floats, seen: Floats, fitness: Ints, weights: Floats, out: Floats) -> None:
    """Each rated panel was picked, by a softmax of closeness, from itself and the panels rated lower."""
    appeal = np.empty(fitness.shape[1])
    for particle in range(len(particles)):
        out[particle] = 0
        for generation in range(len(seen)):
            for panel in range(len(appeal)):
                appeal[panel] = np.exp(-_SHARPNESS * _angle_sum(particles[particle], seen[generation, panel]))
            for panel in range(len(appeal)):
                total, rivals = appeal[panel], 1
                for other in range(len(appeal)):
                    if fitness[generation, other] < fitness[generation, panel]:
                        total += appeal[other]
                        rivals += 1
                if rivals > 1:
                    out[particle] += weights[generation] * np.log(appeal[panel] / total + _LAPSE / rivals)


@kernel
def _angle_sum(first: Floats, second: Floats) -> float:
    """The sum of the two principal angles between (2, m) planes."""
    xx = xy = yx = yy = 0.0
    for place in range(first.shape[1]):
        xx += first[0, place] * second[0, place]
        xy += first[0, place] * second[1, place]
        yx += first[1, place] * second[0, place]
        yy += first[1, place] * second[1, place]
    cosines = abs(xx * yy - xy * yx)
    sines = np.sqrt(max(1 - (xx * xx + xy * xy + yx * yx + yy * yy) + cosines * cosines, 0.0))
    return np.arccos(min(cosines - sines, 1.0))
