"""A tree over the groups of a rule, written as the splits that make it, coarsest first."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Split:
    """Takes `leaf`, with all that is later split from it, out of the group that `parent` heads."""

    leaf: int
    parent: int
    clarity: float = 0.0  # How empty the ground between the two sides is, from 0 to 1.
    is_supported: bool = False  # Whether the evidence bears it out. If not, it only slices.


Tree = tuple[Split, ...]


def check_tree(tree: Tree, n_leaves: int) -> None:
    """Each leaf is split off at most once, and only after its parent."""
    later = {split.leaf for split in tree}
    for split in tree:
        if split.leaf not in later or split.parent in later or not {split.leaf, split.parent} <= set(range(n_leaves)):
            raise ValueError("the splits do not make a tree")
        later.remove(split.leaf)


def heads_of(tree: Tree, made: Collection[int], n_leaves: int) -> list[int]:
    """The leaf that heads each leaf's group, once the splits of the leaves `made` are made."""
    heads = list(range(n_leaves))
    for split in tree:
        if split.leaf not in made:
            heads[split.leaf] = heads[split.parent]
    return heads


def renumbered(tree: Tree, numbers: Sequence[int]) -> Tree:
    return tuple(Split(numbers[s.leaf], numbers[s.parent], s.clarity, s.is_supported) for s in tree)
