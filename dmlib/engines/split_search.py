"""The best question for every node of a level, all found at once.

For one node and one attribute, the recipe is: line up the attribute's values, count the classes at each value,
and try a cut between each value and the next. Running sums give the counts on both sides of every cut.
Here the lines of all the nodes and attributes stand end to end in one array, so NumPy does them together.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array

from dmlib.engines.tree_columns import MISSING, Sample, midpoint
from dmlib.numerics import TIE


class Rows(NamedTuple):
    """Training rows on their way down. A row appears once for each tree that has it."""

    row: np.ndarray
    node: np.ndarray
    weight: np.ndarray
    size: np.ndarray

    def where(self, chosen: np.ndarray) -> "Rows":
        if chosen.all():
            return self
        places = np.flatnonzero(chosen)
        return Rows(*(field[places] for field in self))


class Runs(NamedTuple):
    """The stretches of equal values in a sorted array."""

    starts: np.ndarray
    lengths: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray) -> "Runs":
        edges = np.flatnonzero(np.concatenate([[True], values[1:] != values[:-1], [True]]))
        return cls(edges[:-1], edges[1:] - edges[:-1])

    def spread(self, one_each: np.ndarray) -> np.ndarray:
        return np.repeat(one_each, self.lengths, axis=-1)

    def sides(self, amounts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Within each run, the sum of the amounts up to each place, and the sum of those after it."""
        running = amounts.cumsum(axis=-1)
        ends = running[..., self.starts + self.lengths - 1]
        before = np.concatenate([np.zeros_like(ends[..., :1]), ends[..., :-1]], axis=-1)
        return running - self.spread(before), self.spread(ends) - running


@dataclass(frozen=True)
class Lines:
    """One entry for each value that an attribute takes in a node, sorted by node, attribute and value."""

    node: np.ndarray
    attribute: np.ndarray
    code: np.ndarray
    by_line: Runs
    by_node: Runs
    entry: np.ndarray  # entry[t, i]: where row i's value of its node's t-th attribute stands
    cell: np.ndarray  # the same in a table that has these entries across and the classes down
    n_classes: int

    @classmethod
    def of(cls, sample: Sample, rows: Rows, tried: np.ndarray) -> "Lines":
        """``tried[node]`` has the attributes that the node may ask about."""
        n_tried, bits = tried.shape[1], sample.values.shape[1].bit_length()
        line = rows.node * n_tried + np.arange(n_tried)[:, None]
        code = sample.codes.take((tried * len(sample.y)).take(line) + rows.row)
        keys, entry = _distinct(line << bits | code)
        line, code = keys >> bits, keys & (2**bits - 1)
        node, cell = line // n_tried, sample.y[rows.row] * len(keys) + entry
        return cls(node, tried.take(line), code, Runs.of(line), Runs.of(node), entry, cell, sample.n_classes)

    def total(self, places: np.ndarray, amounts: np.ndarray, n_tables: int = 1) -> np.ndarray:
        """The rows' amounts added up at each entry or cell."""
        return np.bincount(places.ravel(), np.tile(amounts, len(places)), n_tables * len(self.code))

    @cached_property
    def adder(self) -> csc_array:
        """A matrix that gives the totals at each cell. It is quicker than ``total`` when used many times."""
        cells, n_tried = self.cell.T.ravel(), len(self.cell)
        starts, size = np.arange(0, len(cells) + 1, n_tried), self.n_classes * len(self.code)
        return csc_array((np.ones(len(cells)), cells, starts), shape=(size, len(starts) - 1))

    def sorted_by(self, key: np.ndarray, moving: np.ndarray) -> np.ndarray:
        """An order of the entries in which each ``moving`` line is sorted by the key."""
        order, places = np.arange(len(key)), np.flatnonzero(moving)
        line = self.by_line.spread(self.by_line.starts)
        order[places] = places[np.lexsort((key[places], line[places]))]
        return order


def _distinct(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """``np.unique`` with its inverse. Keys in a short range are ticked off, which is quicker than sorting."""
    if keys.max() > 8 * keys.size:
        return np.unique(keys, return_inverse=True)
    present = np.zeros(keys.max() + 1, dtype=bool)
    present[keys] = True
    distinct, place = np.flatnonzero(present), np.empty(len(present), dtype=int)
    place[distinct] = np.arange(len(distinct))
    return distinct, place[keys]


def _orders(sample: Sample, lines: Lines, counts: np.ndarray) -> Iterator[np.ndarray]:
    """The ways to line the values up: numbers by size, with the missing ones first or last, and categories
    by their share of a class. With two classes, the best subset is always a cut in that order."""
    categorical = sample.categorical[lines.attribute]
    gaps = lines.by_line.spread(lines.code[lines.by_line.starts] == MISSING) & ~categorical
    if categorical.any():
        for share in (counts / counts.sum(axis=0))[: 1 if len(counts) == 2 else None]:
            yield lines.sorted_by(share, categorical)
    else:
        yield np.arange(len(categorical))
    if gaps.any():
        yield lines.sorted_by(lines.code == MISSING, gaps)


def _costs(
    lines: Runs, counts: np.ndarray, sizes: np.ndarray | None, impurity: Callable, least: int
) -> np.ndarray:
    """For a cut after each entry, weight × impurity summed over both sides; infinity if it is not allowed."""
    left, right = lines.sides(counts)
    costs = left.sum(axis=0) * impurity(left) + right.sum(axis=0) * impurity(right)
    costs[lines.starts + lines.lengths - 1] = np.inf
    if sizes is not None:
        costs[np.minimum(*lines.sides(sizes)) < least] = np.inf
    return costs


def _first_lowest(costs: np.ndarray, nodes: Runs) -> tuple[np.ndarray, np.ndarray]:
    """For each node, the place of its cheapest cut and which order has it."""
    lowest = costs.min(axis=0)
    limit = np.minimum.reduceat(lowest, nodes.starts) + TIE
    cheapest = np.flatnonzero(lowest <= nodes.spread(limit))
    place = cheapest[np.searchsorted(cheapest, nodes.starts)]
    return place, (costs[:, place] <= limit).argmax(axis=0)


class Cuts(NamedTuple):
    """The questions of the nodes that have one, as in a Tree, and the branch that each row takes."""

    node: np.ndarray
    attribute: np.ndarray
    threshold: np.ndarray
    routes: np.ndarray
    branch: np.ndarray


def best_cuts(sample: Sample, rows: Rows, lines: Lines, impurity: Callable, min_leaf: int) -> Cuts:
    """The cut that leaves the least impurity in each node. A tie goes to the first attribute and place."""
    one_node = lines.node[-1] == 0  # such as the root, to which boosting comes back in every round
    counts = lines.adder @ rows.weight if one_node else lines.total(lines.cell, rows.weight, sample.n_classes)
    counts = counts.reshape(sample.n_classes, -1)
    sizes = lines.total(lines.entry, rows.size) if min_leaf > 1 else None
    orders = np.array(list(_orders(sample, lines, counts)))
    tables = [(counts.take(order, axis=1), None if sizes is None else sizes[order]) for order in orders]
    costs = np.array([_costs(lines.by_line, *table, impurity, min_leaf) for table in tables])
    place, which = _first_lowest(costs, lines.by_node)
    found = np.isfinite(costs[which, place])
    return _questions(sample, rows, lines, orders, place[found], which[found])


def _questions(
    sample: Sample, rows: Rows, lines: Lines, orders: np.ndarray, place: np.ndarray, which: np.ndarray
) -> Cuts:
    """Turn each winning cut, after ``place`` in the order ``which``, into a threshold or a list of routes."""
    attribute = lines.attribute[place]
    low, high = (sample.values[attribute, lines.code[orders[which, at]]] for at in (place, place + 1))
    threshold = np.where(sample.categorical[attribute], np.nan, midpoint(low, high))
    # Only the entries of the winning lines matter from here on.
    line = np.searchsorted(lines.by_line.starts, place, side="right") - 1
    lengths = lines.by_line.lengths[line]
    winners = Runs(lengths.cumsum() - lengths, lengths)
    at = np.arange(lengths.sum()) + winners.spread(lines.by_line.starts[line] - winners.starts)
    entry, right = orders[winners.spread(which), at], at > winners.spread(place)
    listed = winners.spread(np.isnan(threshold)) | (lines.code[entry] == MISSING)
    routes = np.column_stack([lines.node[entry[listed]], lines.code[entry[listed]], right[listed]])
    goes_right = np.zeros(len(lines.code), dtype=bool)
    goes_right[entry] = right
    turn = np.zeros(lines.node[-1] + 1, dtype=int)  # which of the node's attributes won; each has one line
    turn[lines.node[place]] = line % len(lines.entry)
    branch = goes_right[lines.entry.take(turn[rows.node] * len(rows.node) + np.arange(len(rows.node)))]
    return Cuts(lines.node[place], attribute, threshold, routes, branch)
