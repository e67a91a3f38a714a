"""Cutting a partitioning's tree into more or fewer groups, nesting one partitioning in another, and its outline."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, takewhile

from iec_tui.display import counted
from iec_tui.errors import IecError
from iec_tui.partitions.partitioning import INSIDE, NO_GROUP, Nested, Partition, Partitioning, Rule, tree_of
from iec_tui.partitions.trees import Split, heads_of


@dataclass(frozen=True)
class Node:
    """A group, or a branch that holds several. A branch has a `label` if the names below it all start with one."""

    name: str | None
    children: tuple["Node", ...] = ()
    label: str = ""

    @property
    def names(self) -> list[str]:
        return [self.name] if self.name else [name for child in self.children for name in child.names]


def placeholder(number: int) -> str:
    return f"group {number}"


def is_placeholder(name: str) -> bool:
    return re.fullmatch(r"group \d+", name.rpartition(INSIDE)[2]) is not None


def cut_of(title: str, rule: Rule, n_groups: int | None = None) -> Partitioning:
    """A rule's tree cut into `n_groups`, or as far as the evidence supports."""
    tree = tree_of(rule)
    if n_groups is not None and not 1 <= n_groups <= len(tree) + 1:
        raise IecError(f"These rows cannot be cut into {n_groups:,} groups", f"Ask for 1 to {len(tree) + 1}")
    splits = [split for split in tree if split.is_supported] if n_groups is None else tree[: n_groups - 1]
    made = tuple(split.leaf for split in splits)
    heads = heads_of(tree, made, rule.n_groups)
    number_of = {head: number for number, head in enumerate(sorted(set(heads)), 1)}
    numbers = tuple(number_of[head] for head in heads)
    names = tuple(map(placeholder, numbers))
    return _named_by_rule(Partitioning(title, rule, names, numbers, tuple(dict.fromkeys(names)), made))


def with_more(partitioning: Partitioning, within: str | None = None) -> Partitioning:
    """With the next split of the tree made, or the next one `within` a group."""
    _check_has_tree(partitioning)
    groups = range(partitioning.rule.n_groups) if within is None else partitioning.groups_named(within)
    for split in partitioning.tree:
        if split.leaf not in partitioning.made and split.leaf in groups:
            return _named_by_rule(_with_split(partitioning, split))
    what = "These groups" if within is None else f"'{within}'"
    raise IecError(f"{what} cannot be split any finer here", "Drill into a group to look inside it")


def with_fewer(partitioning: Partitioning) -> Partitioning:
    """With the last splits taken back, until two groups have become one."""
    _check_has_tree(partitioning)
    fewer = partitioning
    for split in reversed(partitioning.tree):
        if split.leaf in fewer.made:
            fewer = _without_split(fewer, split)
            if len(fewer.names) < len(partitioning.names):
                return _named_by_rule(fewer)
    raise IecError(f"The tree goes no coarser than {counted(len(partitioning.names), 'group')}", "Join two by hand")


def with_count(partitioning: Partitioning, n_groups: int) -> Partitioning:
    """Cut more finely or coarsely until there are `n_groups`, keeping the names of the groups that stay."""
    if n_groups > (most := partitioning.rule.n_groups) and partitioning.tree:
        raise IecError(f"These rows cannot be cut into {n_groups:,} groups", f"Ask for 1 to {most}")
    while len(partitioning.names) != n_groups:
        partitioning = with_more(partitioning) if len(partitioning.names) < n_groups else with_fewer(partitioning)
    return partitioning


def nested(outer: Partition, inner: Partitioning, has_rest: bool = True) -> Partitioning:
    """`inner` within one group of another partitioning. Rows that it leaves out stay there, if it `has_rest`."""
    around, within = outer.partitioning, outer.groups
    rest, own_number = outer.name if has_rest else NO_GROUP, around.number(outer.name)
    names = [rest if group in within else name for group, name in enumerate(around.group_names)]
    numbers = [own_number if group in within else number for group, number in enumerate(around.all_numbers())]
    free = _free_numbers([number for number, name in zip(numbers, names) if name])
    inner_numbers = {name: next(free) for name in inner.names}
    unnamed = [*(name for name in around.unnamed if name in names), *(outer.name + INSIDE + n for n in inner.unnamed)]
    return Partitioning(
        around.title,
        Nested(around.rule, tuple(within), inner.rule),
        (*names, *(outer.name + INSIDE + name if name else rest for name in inner.group_names)),
        (*numbers, *(inner_numbers.get(name, own_number) for name in inner.group_names)),
        tuple(unnamed),
        (*around.made, *(leaf + around.rule.n_groups for leaf in inner.made)),
    )


def outline(partitioning: Partitioning) -> tuple[Node, ...]:
    """The groups as they branch. Each comes once, where its first part does."""
    heads = heads_of(partitioning.tree, partitioning.made, partitioning.rule.n_groups)
    firsts = {name: heads[group] for group, name in reversed(list(enumerate(partitioning.group_names)))}
    nodes = {firsts[name]: Node(name) for name in partitioning.names}
    for split in reversed(partitioning.tree):
        if (branch := nodes.pop(split.leaf, None)) is not None:
            nodes[split.parent] = _branch([nodes[split.parent], branch]) if split.parent in nodes else branch
    roots = sorted(nodes.values(), key=lambda node: min(map(partitioning.index, node.names)))
    if isinstance(partitioning.rule, Nested):
        roots = _by_family(roots, 0)
    return roots[0].children if len(roots) == 1 and roots[0].children and not roots[0].label else tuple(roots)


def _by_family(nodes: Sequence[Node], depth: int) -> list[Node]:
    families: dict[object, list[Node]] = {}
    for node in nodes:
        path = (node.name or node.label).split(INSIDE)
        families.setdefault(path[depth] if depth < len(path) and path[depth] else id(node), []).append(node)
    return [_branch(_by_family(family, depth + 1)) if len(family) > 1 else family[0] for family in families.values()]


def _branch(children: Sequence[Node]) -> Node:
    return Node(None, tuple(children), _shared_path([name for child in children for name in child.names]))


def _shared_path(names: Sequence[str]) -> str:
    steps = zip(*(name.split(INSIDE) for name in names))
    return INSIDE.join(step[0] for step in takewhile(lambda step: len(set(step)) == 1, steps))


def _check_has_tree(partitioning: Partitioning) -> None:
    if not partitioning.tree:
        raise IecError("These groups have no finer or coarser cut", "Join two, or drill into one")


def _with_split(partitioning: Partitioning, split: Split) -> Partitioning:
    """Both halves of a named group stay inside that name."""
    made, old = (*partitioning.made, split.leaf), partitioning.group_names[split.leaf]
    heads = heads_of(partitioning.tree, made, partitioning.rule.n_groups)
    path = old + INSIDE if partitioning.is_named(old) else "".join(old.rpartition(INSIDE)[:2])
    names, numbers = list(partitioning.group_names), partitioning.all_numbers()
    number = next(free for free in _free_numbers(numbers) if path + placeholder(free) not in names)
    for group, name in enumerate(partitioning.group_names):
        if name == old:
            numbers[group] = number if heads[group] == split.leaf else partitioning.number(old)
            names[group] = path + placeholder(numbers[group])
    unnamed = tuple(
        name for name in dict.fromkeys(names) if name in partitioning.unnamed or name not in partitioning.names
    )
    return replace(partitioning, group_names=tuple(names), numbers=tuple(numbers), unnamed=unnamed, made=made)


def _without_split(partitioning: Partitioning, split: Split) -> Partitioning:
    """The two become the group that they were inside, or take a name that either was given."""
    made = tuple(leaf for leaf in partitioning.made if leaf != split.leaf)
    kept, dropped = partitioning.group_names[split.parent], partitioning.group_names[split.leaf]
    if kept == dropped or NO_GROUP in (kept, dropped):
        return replace(partitioning, made=made)
    fewer, path = replace(partitioning.joined(dropped, kept), made=made), _shared_path([kept, dropped])
    if path and not any(name != kept and (name + INSIDE).startswith(path + INSIDE) for name in fewer.names):
        return fewer.renamed(kept, path)
    if given := [name for name in (kept, dropped) if partitioning.is_named(name)]:
        return fewer.renamed(kept, given[0])
    return fewer.suggested({kept: placeholder(fewer.number(kept))})


def _named_by_rule(partitioning: Partitioning) -> Partitioning:
    """A rule such as periods knows what to call any run of its groups."""
    if (name_of := getattr(partitioning.rule, "name", None)) is None:
        return partitioning
    return partitioning.suggested({old: name_of(partitioning.groups_named(old)) for old in partitioning.unnamed})


def _free_numbers(taken: Sequence[int]) -> Iterator[int]:
    return (number for number in count(1) if number not in taken)
