"""The table of values by classes of every attribute in every node of a level, for ID3 and CHAID."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from dmlib.engines.segments import Segments
from dmlib.engines.tree_columns import MISSING
from dmlib.engines.tree_levels import Level, Splits
from dmlib.numerics import TIE


@dataclass(frozen=True)
class ContingencyTables:
    """Table t counts the rows of ``node[t]`` by class and by their value of ``attribute[t]``.

    The tables are in order of node and attribute. An entry is one value in one table, and ``entries`` divides
    the entries into tables. Iterating gives each table as an array of values × classes.
    """

    level: Level
    node: np.ndarray
    attribute: np.ndarray
    entries: Segments
    code: np.ndarray  # each entry's value, increasing within a table
    counts: np.ndarray  # counts[k, entry]

    def __iter__(self) -> Iterator[np.ndarray]:
        return (
            self.counts[:, i : j + 1].T for i, j in zip(self.entries.first, self.entries.last, strict=True)
        )

    @property
    def n_values(self) -> np.ndarray:
        """The number of values in each table."""
        return self.entries.lengths

    @property
    def smallest_size(self) -> np.ndarray:
        """The number of rows with the least frequent value of each table."""
        return np.minimum.reduceat(self.counts.sum(axis=0), self.entries.first)

    @property
    def is_ordered(self) -> np.ndarray:
        """Whether each table's attribute has an order."""
        return self.level.sample.ordered[self.attribute]

    @property
    def has_missing(self) -> np.ndarray:
        """Whether each table has the value "missing", which is then its first."""
        return self.code[self.entries.first] == MISSING

    def apply(self, function: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """One number for each table. The function is given stacks of tables: tables × values × classes."""
        results = np.empty(len(self.entries))
        for n_values in np.unique(self.n_values):
            tables = np.flatnonzero(self.n_values == n_values)
            entries = self.entries.first[tables] + np.arange(n_values)[:, None]
            results[tables] = function(self.counts.take(entries, axis=1).T)
        return results

    def merged(self, group: np.ndarray) -> "ContingencyTables":
        """The tables after adding up the values of each group. ``group`` counts from 0 within each table."""
        groups = Segments(np.maximum.reduceat(group, self.entries.first) + 1)
        target = self.entries.repeat(groups.first) + group
        counts = np.array([np.bincount(target, of_class) for of_class in self.counts])
        return replace(self, entries=groups, code=groups.positions() + 1, counts=counts)

    def best_of_each_node(self, scores: np.ndarray) -> np.ndarray:
        """The table with the highest score in each node that has a table. A tie goes to the first attribute."""
        nodes = Segments.of_equal(self.node)
        highest = np.maximum.reduceat(scores, nodes.first)
        tied = np.flatnonzero(scores >= nodes.repeat(highest) - TIE)
        return tied[tied.searchsorted(nodes.first)]

    def splits(self, tables: np.ndarray, group: np.ndarray | None = None) -> Splits:
        """The split that each of these tables gives its node: one branch for each value, or for each group.

        A bin that has no rows in the node joins the nearest bin below it that has some, or else the one above.
        """
        sample = self.level.sample
        chosen, entries = self.entries.select(tables)
        branch = chosen.positions() if group is None else group[entries]
        attribute = chosen.repeat(self.attribute[tables])
        code = self.code[entries]

        # Each entry stands for the codes from `low` up to, but not including, `high`.
        is_bin = ~sample.categorical[attribute] & (code != MISSING)
        is_lowest_bin = is_bin & (chosen.positions() == chosen.repeat(self.has_missing[tables]))
        next_code = np.roll(code, -1)
        next_code[chosen.last] = sample.n_codes[attribute[chosen.last]]
        low = np.where(is_lowest_bin, MISSING + 1, code)
        high = np.where(is_bin, next_code, code + 1)
        ranges = Segments(high - low)
        routes = ranges.repeat(np.array([chosen.repeat(self.node[tables]), low, branch])).T
        routes[:, 1] += ranges.positions()

        splits = replace(Splits.none(len(self.level)), routes=routes)
        splits.branches[self.node[tables]] = np.maximum.reduceat(branch, chosen.first) + 1
        splits.attribute[self.node[tables]] = self.attribute[tables]
        return splits


def contingency_tables(level: Level) -> ContingencyTables:
    """A table for each node and each attribute that has at least two values among the node's rows."""
    index = level.value_index()
    order = np.lexsort((index.attribute, index.node))
    tables = order[index.entries.lengths[order] > 1]
    segments, entries = index.entries.select(tables)
    counts = index.counts(level.weight).take(entries, axis=1)
    return ContingencyTables(
        level, index.node[tables], index.attribute[tables], segments, index.code[entries], counts
    )
