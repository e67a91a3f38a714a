"""Choosing the planes of the next generation from the many candidates that the rated ones breed."""

from collections.abc import Sequence
from functools import partial
from itertools import chain

import numpy as np

from iec_tui.arrays import Floats
from iec_tui.compute.reduction import Runner
from iec_tui.evolution.breeding import POPULATION, elite_places
from iec_tui.search.candidates import (
    CLOSE,
    DIFFERENT,
    NEARLY_SAME,
    PLAIN_TO_SEE,
    RELATED,
    SAME,
    VERY_CLOSE,
    Candidate,
    Judge,
    likeness,
)
from iec_tui.search.discovery import Discoveries
from iec_tui.search.families import family_of, from_ratings, published_children
from iec_tui.search.planes import overlap
from iec_tui.search.preference import Verdict
from iec_tui.search.shortlist import Shortlist
from iec_tui.search.steps import Rated, step_size

_PARENTS = 3  # How many of the best rated get a family.
_SEEN_STRUCTURE = 0.1  # Of the best score passed over. A favourite above it was plausibly chosen for its structure.
_IMPROVEMENT = 1.02  # Times the parent's score.
_VARIATION = (0.93, 0.995)  # The overlap of a child that is plainly its parent, and yet visibly changed.
_SHARES_SOMETHING = 0.3  # An overlap of about half an axis.
_EACH = 2  # Places for each kind of child, and for those that come after.
_GUESS_ROUNDS = 6


def chosen_children(
    judge: Judge,
    found: Discoveries,
    lineage: Sequence[Rated],
    seen: Sequence[Floats],
    runner: Runner,
    rng: np.random.Generator,
) -> Shortlist:
    """Better versions of the parents, then their relatives, guesses from the ratings, and lastly something else."""
    last, step = lineage[-1], step_size(lineage)
    verdicts = [Verdict(np.array([*map(judge.sample.plane, old.genes)]), np.array(old.fitness)) for old in lineage]
    planes, elites = verdicts[-1].planes, elite_places(last.fitness)
    judged = [judge.judged(plane, "") for plane in planes]
    parents = {place: judged[place] for place in last.ranked[:_PARENTS]}
    passed_over = max((view.score for view, rating in zip(judged, last.fitness) if not rating), default=0)
    by_structure = judged[last.ranked[0]].score > _SEEN_STRUCTURE * passed_over

    jobs = [partial(from_ratings, verdicts), partial(published_children, last, judge)]
    jobs += [
        partial(family_of, place, parents, judge, found) for place in last.ranked[: _PARENTS if by_structure else 1]
    ]
    guesses, published, *families = runner.map(lambda job: job[0](step, job[1]), zip(jobs, rng.spawn(len(jobs))))

    shortlist = Shortlist(judge.sample, POPULATION - len(elites), list(planes[elites]), [*planes, *seen[-POPULATION:]])
    for parent, family in zip(parents.values(), families):
        _add_improvement(shortlist, parent, family)
    if by_structure:
        _add_relatives(shortlist, planes, last.ranked, [*families, published], found)
        if (sharpened := judge.climbed(guesses[0].plane, guesses[0].origin, _GUESS_ROUNDS)).score:
            guesses[0] = sharpened
    others = _something_else(shortlist, found, seen, by_structure, rng)
    for guess in guesses:
        shortlist.add(guess, VERY_CLOSE if by_structure else SAME, keep_free=len(others))
    shortlist.face(planes[last.ranked])
    shortlist.picks += others[: shortlist.room]
    return shortlist


def _add_improvement(shortlist: Shortlist, parent: Candidate, family: Sequence[Candidate]) -> None:
    kin = [child for child in family if overlap(child.plane, parent.plane) > DIFFERENT and shortlist.is_fresh(child)]
    best = max(kin, key=lambda child: child.score, default=parent)
    if (
        best.score > _IMPROVEMENT * parent.score
        and likeness(best.plane, [p.plane for p in shortlist.picks]) < NEARLY_SAME
    ):
        shortlist.add(best)


def _add_relatives(
    shortlist: Shortlist, planes: Floats, ranked: list[int], families: Sequence[Sequence[Candidate]], found: Discoveries
) -> None:
    """Variations of the favourite, whole structures of which a rated view shows a part, and the best other children."""
    low, high = _VARIATION
    variations = [child for child in families[0] if low < overlap(child.plane, planes[ranked[0]]) < high]
    for child in sorted(variations, key=lambda child: -child.score)[:_EACH]:
        shortlist.add(child, high, keep_free=_EACH)
    wholes = [view for view in found.wholes if view.score > PLAIN_TO_SEE]
    shortlist.add_best(
        [v for v in wholes if likeness(v.plane, planes[ranked]) > _SHARES_SOMETHING], _EACH, unlike=list(planes)
    )
    shortlist.add_best(families[0], min(_EACH, shortlist.room - _EACH), VERY_CLOSE)
    kin = (child for child in chain(*families) if likeness(child.plane, planes[ranked]) > RELATED)
    shortlist.add_best(kin, shortlist.room - _EACH - 1, CLOSE)


def _something_else(
    shortlist: Shortlist, found: Discoveries, seen: Sequence[Floats], by_structure: bool, rng: np.random.Generator
) -> list[Candidate]:
    """Views unlike this generation and the last, without which a user could never show a change of mind."""
    count = _EACH if by_structure else 1
    others = Shortlist(shortlist.sample, count, [*shortlist.planes, *shortlist.stale])
    others.add_best(found.views, 1, DIFFERENT, unlike=seen)
    others.add_best(found.wholes, count, DIFFERENT)
    others.add_best(found.views, count, DIFFERENT)
    if by_structure and not others.picks:
        others.add_random(1, rng)
    return others.picks
