"""A model of the ratings: the user wants some plane, and likes a view more the closer it is to that one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from iec_tui.arrays import Floats, Ints
from iec_tui.compute.kernel import kernel
from iec_tui.projection import unit_rows
from iec_tui.search.planes import aligned, orthonormal, overlap

MEMORY = 12  # Generations.
# Log odds of preferring a view, per radian that it is closer. Users differ, so it is learnt with the plane.
_LEAST_SHARPNESS, _MOST_SHARPNESS = 12.0, 32.0
_LAPSE = 0.02  # The chance that a rating has nothing to do with the wanted plane.
_FADING = 0.99  # A generation's weight, against the next one's.
_AFTER_A_CHANGE_OF_MIND = 0.1
_PARTICLES, _STAGES, _MOVES = 96, 16, 10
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

    ratings = (seen, fitness, weights)
    particles = np.ascontiguousarray(
        np.swapaxes(orthonormal(rng.standard_normal((_PARTICLES, basis.shape[1], 2))), 1, 2)
    )
    sharpness = np.geomspace(_LEAST_SHARPNESS, _MOST_SHARPNESS, _PARTICLES)
    fits = np.array([_log_likelihood(plane, sharp, *ratings) for plane, sharp in zip(particles, sharpness)])
    heat, step = 0.0, 0.3
    for stage in np.geomspace(0.01, 1, _STAGES):
        odds = np.exp((stage - heat) * (fits - fits.max()))
        kept = np.searchsorted(np.cumsum(odds / odds.sum())[:-1], (np.arange(_PARTICLES) + rng.random()) / _PARTICLES)
        particles, sharpness, fits, heat = particles[kept], sharpness[kept], fits[kept], stage
        for _ in range(_MOVES):
            pushes = step * rng.standard_normal(particles.shape)
            sharper = sharpness * np.exp(0.2 * rng.standard_normal(_PARTICLES))
            bars = fits + np.log(rng.random(_PARTICLES)) / heat
            accepted = _metropolis(particles, sharpness, fits, pushes, sharper, bars, *ratings)
            step = min(step * np.exp(accepted / _PARTICLES - 0.25), 1.0)
    return basis @ np.swapaxes(particles, 1, 2)


def probes(draws: Floats, guess: Floats, n_verdicts: int, rng: np.random.Generator) -> list[Floats]:
    """Planes around the best `guess`, each leaning another way in which the draws disagree."""
    offsets = np.array([(aligned(draw, guess) - guess).ravel() for draw in draws])
    _, spreads, ways = np.linalg.svd(offsets, full_matrices=False)
    leans = (np.linalg.qr(rng.standard_normal((len(spreads),) * 2))[0][:12] * spreads) @ ways
    boldness = 1.1 if n_verdicts <= 4 else 0.75  # Wide probes teach more; close ones are more often the answer.
    reach = boldness * np.linalg.norm(spreads) / np.sqrt(len(draws))
    return [orthonormal(guess + reach * lean.reshape(guess.shape)) for lean in unit_rows(leans)]


def _weights(verdicts: Sequence[Verdict]) -> Floats:
    """Older ratings fade, and fade sharply once the user drops a favourite for something unlike it."""
    weights = np.ones(len(verdicts))
    for later in range(1, len(verdicts)):
        old, new = verdicts[later - 1].favourite, verdicts[later]
        angles = np.arccos(np.sqrt(overlap(old, new.planes).clip(0, 1)))
        dropped = angles.min() < 0.1 and angles[np.argmax(new.fitness)] > min(1.8 * np.median(angles), 1.0)
        weights[:later] *= _AFTER_A_CHANGE_OF_MIND if dropped else _FADING
    return weights


@kernel
def _metropolis(
    particles: Floats,
    sharpness: Floats,
    fits: Floats,
    pushes: Floats,
    sharper: Floats,
    bars: Floats,
    seen: Floats,
    fitness: Ints,
    weights: Floats,
) -> int:
    """Take each pushed particle whose fit clears its bar, in place, and count them."""
    accepted = 0
    for place in range(len(particles)):
        moved = pushes[place]
        for axis in range(2):
            along = length = 0.0
            for entry in range(moved.shape[1]):
                moved[axis, entry] += particles[place, axis, entry]
                along += moved[axis, entry] * moved[0, entry] * axis
            for entry in range(moved.shape[1]):
                moved[axis, entry] -= along * moved[0, entry]
                length += moved[axis, entry] ** 2
            for entry in range(moved.shape[1]):
                moved[axis, entry] /= np.sqrt(length)
        if _LEAST_SHARPNESS <= sharper[place] <= _MOST_SHARPNESS:
            fit = _log_likelihood(moved, sharper[place], seen, fitness, weights)
            if fit > bars[place]:
                for entry in range(moved.shape[1]):
                    particles[place, 0, entry], particles[place, 1, entry] = moved[0, entry], moved[1, entry]
                sharpness[place], fits[place] = sharper[place], fit
                accepted += 1
    return accepted


@kernel
def _log_likelihood(wanted: Floats, sharpness: float, seen: Floats, fitness: Ints, weights: Floats) -> float:
    """Each rated panel was picked, by a softmax of closeness, from itself and the panels rated lower."""
    appeal, fit = np.empty(fitness.shape[1]), 0.0
    for generation in range(len(seen)):
        for panel in range(len(appeal)):
            appeal[panel] = np.exp(-sharpness * _angle_sum(wanted, seen[generation, panel]))
        likelihood = 1.0
        for panel in range(len(appeal)):
            if fitness[generation, panel]:
                total, rivals = appeal[panel], 1
                for other in range(len(appeal)):
                    if fitness[generation, other] < fitness[generation, panel]:
                        total += appeal[other]
                        rivals += 1
                likelihood *= appeal[panel] / total + _LAPSE / rivals
        fit += weights[generation] * np.log(likelihood)
    return fit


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
