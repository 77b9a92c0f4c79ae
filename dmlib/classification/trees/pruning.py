"""Cost-complexity pruning (aula 3). A tree T costs R(T) + α |T|: its training error rate plus α for each leaf."""

from collections.abc import Iterator

import numpy as np

from dmlib.classification.trees.structure import Tree

TOLERANCE = 1e-13  # costs this close are equal


def errors(tree: Tree) -> np.ndarray:
    """R(t) for each node t: the proportion of all the training rows that it would misclassify as a leaf."""
    return (tree.counts.sum(axis=1) - tree.counts.max(axis=1)) / tree.counts[0].sum()


def prune(tree: Tree, alpha: float) -> Tree:
    """The smallest subtree of lowest cost. From the bottom up, a split stays if it costs less than a leaf.

    The lesson removes weakest links until every node left has (R(t) - R(Tₜ)) / (|Tₜ| - 1) > α. Rearranged, that
    is the test made here: R(Tₜ) + α |Tₜ| < R(t) + α. It depends only on what is left below t, so one pass that
    decides the children before their parent gives the same tree. ``subtrees`` follows the lesson's order.
    """
    cost = errors(tree) + alpha  # of each node as a leaf, and then of its best subtree
    is_split = tree.branches > 0
    for node in reversed(np.flatnonzero(is_split)):  # children have higher numbers than their parent
        cost_of_children = sum(cost[child] for child in tree.children(node))
        is_split[node] = cost_of_children < cost[node] - TOLERANCE
        cost[node] = min(cost_of_children, cost[node])
    return tree.subtree(is_split)


def weakest_link(tree: Tree) -> float:
    """The smallest α at which some split is removed: the minimum of (R(t) - R(Tₜ)) / (|Tₜ| - 1) over the nodes."""
    is_leaf = tree.branches == 0
    n_leaves = is_leaf.astype(int)  # |Tₜ|, where Tₜ is the subtree below node t
    subtree_error = errors(tree) * is_leaf  # R(Tₜ)
    for node in range(len(tree) - 1, 0, -1):
        n_leaves[tree.parent[node]] += n_leaves[node]
        subtree_error[tree.parent[node]] += subtree_error[node]
    error_saved = errors(tree) - subtree_error
    return float((error_saved[~is_leaf] / (n_leaves[~is_leaf] - 1)).min())


def subtrees(tree: Tree) -> Iterator[tuple[float, Tree]]:
    """Every tree that is the best for some α, from the largest to the root alone, with the smallest such α."""
    alpha = 0.0
    while True:
        tree = prune(tree, alpha)
        yield alpha, tree
        if len(tree) == 1:
            return
        alpha = weakest_link(tree)
