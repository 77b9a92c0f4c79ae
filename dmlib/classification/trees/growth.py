"""Growing a decision tree from the root down: the loop that ID3, CART and CHAID share (aula 3).

The lesson's recursion splits one node and then each of its children. A node's split depends only on its own
rows, so the order does not matter, and here all the nodes at one depth (a *level*) are split together.
Each array below has one entry for each node of the level.
"""

from collections.abc import Callable

from dmlib.classification.trees.structure import Tree
from dmlib.engines.tree_levels import Level, Splits, TreeBuilder
from dmlib.validation import check_count, check_limit


def grow(
    level: Level, best_splits: Callable[[Level], Splits], max_depth: int | None, min_samples_split: int = 2
) -> list[Tree]:
    """One tree for each root in ``level``. ``best_splits`` is the method's way to choose each node's split."""
    check_limit("max_depth", max_depth, 0)
    check_count("min_samples_split", min_samples_split, 2)
    builder = TreeBuilder()
    depth = 0
    while True:
        # 1. Stopping rules: a node that is pure, too small or too deep is a leaf.
        counts = level.class_counts()
        is_mixed = (counts > 0).sum(axis=0) > 1
        may_split = is_mixed & level.has_at_least(min_samples_split)
        builder.add_nodes(level, counts)
        if depth == max_depth or not may_split.any():
            break

        # 2. Choose the best split of every other node. A node for which the method finds none is a leaf too.
        parents = level.only(may_split)
        splits = best_splits(parents)
        builder.add_splits(may_split, splits)
        if not splits.branches.any():
            break

        # 3. Send each row down its branch, and repeat in the children.
        level = parents.children(splits)
        depth += 1
    return [Tree(splits, counts) for splits, counts in builder.trees()]
