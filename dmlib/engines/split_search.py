"""Every way to split the nodes of a level in two, with the class counts on each side.

For one node and one attribute, the values are put in order, and there is a cut between each value and the
next. Running sums of the class counts give both sides of every cut.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from dmlib.engines.segments import Segments
from dmlib.engines.tree_columns import MISSING, Sample, midpoint
from dmlib.engines.tree_levels import Level, Splits
from dmlib.engines.value_index import ValueIndex
from dmlib.numerics import TIE
from dmlib.text.messages import message

MAX_CELLS = 10**8  # rows × attributes × classes, which bounds the size of the counts of one level
# Trees are grown together, up to these limits. The batches fix the order of a forest's random draws.
BATCH_CELLS = 200_000
BATCH_TREES = 50


@dataclass(frozen=True)
class Cuts:
    """The cuts of a level. ``left[k, cut]`` and ``right[k, cut]`` are the weights of class k on each side.

    The weights of each node are scaled by a power of 2, so that they add up to between 1/2 and 1.
    """

    left: np.ndarray
    right: np.ndarray
    forbidden: np.ndarray  # the cuts that leave too few rows on one side
    code: np.ndarray  # the value that each cut comes after
    orderings: Segments  # divides the cuts by ordering: one attribute's values in one node, in one order
    # One entry for each ordering:
    node: np.ndarray
    attribute: np.ndarray
    priority: np.ndarray
    level: Level

    def lowest_of_each_node(self, costs: np.ndarray) -> np.ndarray:
        """The position of the cut of lowest cost, in each node that has an allowed cut.

        A tie goes to the attribute that the node tries first, and then to the first cut.
        """
        costs[self.forbidden] = np.inf
        lowest = np.full(len(self.level), np.finfo(float).max)
        np.minimum.at(lowest, self.node, np.minimum.reduceat(costs, self.orderings.first))
        tied = (costs <= self.orderings.repeat(lowest[self.node] + TIE)).nonzero()[0]
        ordering = self.orderings.last.searchsorted(tied)
        position = tied - self.orderings.first[ordering]
        node = self.node[ordering]
        order = np.lexsort((position, self.priority[ordering], node))
        winners = order[Segments.of_equal(node[order]).first]
        return tied[winners]

    def split_at_midpoints(self, cut: np.ndarray) -> Splits:
        """The split of each node at its one cut in ``cut``. A node that has none there is a leaf.

        A number's threshold is the midpoint of the values on the two sides of the cut. Categories have no
        threshold: those before the cut take the first branch.
        """
        sample = self.level.sample
        ordering = self.orderings.last.searchsorted(cut)
        node = self.node[ordering]
        attribute = self.attribute[ordering]
        below = sample.values[attribute, self.code[cut]]
        above = sample.values[attribute, self.code[cut + 1]]
        splits = Splits.none(len(self.level))
        splits.branches[node] = 2
        splits.attribute[node] = attribute
        splits.threshold[node] = np.where(sample.categorical[attribute], np.nan, midpoint(below, above))
        if sample.only_known_numbers:
            return splits
        winning, entries = self.orderings.select(ordering)
        code = self.code[entries]
        routes = np.column_stack([winning.repeat(node), code, entries > winning.repeat(cut)])
        has_route = winning.repeat(sample.categorical[attribute]) | (code == MISSING)
        return Splits(splits.branches, splits.attribute, splits.threshold, routes[has_route])


def candidate_cuts(level: Level, min_samples_leaf: int = 1, attributes: np.ndarray | None = None) -> Cuts:
    """The cuts of each node on ``attributes[node]``, or else on every attribute.

    Numbers are in increasing order, with the missing values first and then again with them last. Categories
    are in order of their proportion of the first class; with more than two classes, of each class in turn.
    """
    index = level.value_index(attributes)
    # The running sums pass through all the nodes. Without scaling, rounding would hide a node of small weight.
    scale = np.ldexp(1.0, -np.frexp(np.bincount(level.node, level.weight))[1])
    counts = index.counts(level.weight * scale[level.node])
    table: np.ndarray | slice = slice(None)
    entry: np.ndarray | slice = slice(None)
    orderings = index.entries
    if not level.sample.only_known_numbers:
        table, entry = _orderings(level.sample, index, counts)
        orderings = Segments(index.entries.lengths[table])
        counts = counts.take(entry, axis=1)
    left, right = orderings.sums_on_each_side(counts)
    forbidden = orderings.last
    if min_samples_leaf > 1:
        sizes = index.counts(level.size).sum(axis=0)[entry]
        forbidden = np.minimum(*orderings.sums_on_each_side(sizes)) < min_samples_leaf
    about = (index.node[table], index.attribute[table], index.priority[table])
    return Cuts(left, right, forbidden, index.code[entry], orderings, *about, level)


def _orderings(sample: Sample, index: ValueIndex, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The table that each ordering comes from, and the entries of all the orderings, end to end."""
    is_categorical = sample.categorical[index.attribute]
    has_missing = ~is_categorical & (index.code[index.entries.first] == MISSING)
    numeric = np.flatnonzero(~is_categorical)
    tables = [numeric]
    entries = [index.entries.select(numeric)[1]]

    categorical = np.flatnonzero(is_categorical)
    segments, categories = index.entries.select(categorical)
    proportions = counts[:, categories] / counts[:, categories].sum(axis=0)
    for proportion in proportions[:1] if sample.n_classes == 2 else proportions:
        tables.append(categorical)
        entries.append(categories[np.lexsort((proportion, segments.labels()))])

    if has_missing.any():
        incomplete = np.flatnonzero(has_missing)
        segments, values = index.entries.select(incomplete)
        missing_last = values + 1
        missing_last[segments.last] = values[segments.first]
        tables.append(incomplete)
        entries.append(missing_last)
    return np.concatenate(tables), np.concatenate(entries)


def check_search_size(sample: Sample, n_attributes: int) -> None:
    """Refuse a sample whose counts could fill the memory when each node tries this many attributes."""
    cells = len(sample.y) * n_attributes * sample.n_classes
    if cells > MAX_CELLS:
        raise ValueError(
            message(
                "Rows × attributes × classes is {cells}, and a tree takes at most {limit}. Use a sample "
                "of the rows, and check that y really has {classes} classes.",
                cells=cells,
                limit=MAX_CELLS,
                classes=sample.n_classes,
            )
        )


def roots_in_batches(sample: Sample, draws: np.ndarray, n_attributes: int) -> Iterator[Level]:
    """The roots of the trees, a few at a time. Tree t holds ``draws[t, i]`` copies of the user's row i."""
    cells = len(sample.y) * n_attributes * sample.n_classes
    size = min(BATCH_TREES, 1 + BATCH_CELLS // cells)
    for start in range(0, len(draws), size):
        yield Level.roots(sample, draws[start : start + size])
