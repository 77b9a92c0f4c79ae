"""Counting the classes at each value of each attribute, in all the nodes of a level at once."""

import numpy as np
from scipy.sparse import csc_array

from dmlib.engines.segments import Segments
from dmlib.engines.tree_columns import Sample

# A counter for every possible value is faster than sorting while there are at most this many counters a row.
COUNTERS_PER_ROW = 4


class ValueIndex:
    """One table for each node and attribute, with one entry for each value that the node's rows have.

    Table t is about ``node[t]`` and ``attribute[t]``, which is number ``priority[t]`` among the attributes
    that the node tries. The tables are in no particular order. ``entries`` divides the entries into tables,
    and ``code`` has each entry's value, increasing within a table.
    """

    def __init__(
        self,
        sample: Sample,
        row: np.ndarray,
        node: np.ndarray,
        n_nodes: int,
        attributes: np.ndarray | None = None,
        reused: bool = False,
    ) -> None:
        """Row ``row[i]`` of the sample is in ``node[i]``, which tries ``attributes[node[i]]``, or else all."""
        if attributes is None:
            attributes = np.arange(len(sample.codes))[None].repeat(n_nodes, axis=0)
            keys = sample.codes.take(row, axis=1)
        else:
            positions = (attributes.T * len(sample.y)).take(node, axis=1)
            positions += row
            keys = sample.codes.take(positions)

        # Each table gets a range of keys, with one key for each possible value. The short ranges come first.
        widths = sample.n_codes[attributes].ravel()
        is_long = widths > COUNTERS_PER_ROW * len(row) / (n_nodes * sample.n_classes)
        order = is_long.argsort(kind="stable")
        ranges = Segments(widths[order])
        first_key = np.empty_like(widths)
        first_key[order] = ranges.first
        keys += first_key.reshape(attributes.shape).T.take(node, axis=1)

        entry_keys, self._used, n_counters = _assign_counters(keys.ravel(), widths[~is_long].sum())
        self.node, self.priority = np.divmod(order, attributes.shape[1])
        self.attribute = attributes[self.node, self.priority]
        lengths = entry_keys.searchsorted(ranges.last, side="right")
        lengths[1:] = lengths[1:] - lengths[:-1]  # from where each table ends to how long it is
        self.entries = Segments(lengths)
        self.code = entry_keys - self.entries.repeat(ranges.first)

        if (
            reused or n_counters * sample.n_classes > keys.size
        ):  # then unused counters cost more than renumbering
            entry_of_counter = np.empty(n_counters, dtype=int)
            entry_of_counter[self._used] = np.arange(len(self._used))
            keys = entry_of_counter.take(keys)
            n_counters = len(self._used)
        keys += sample.y[row] * n_counters
        self._cells = keys
        self._shape = (sample.n_classes, n_counters)
        self._matrix = self._summing_matrix() if reused else None

    def counts(self, amounts: np.ndarray) -> np.ndarray:
        """``counts[k, entry]`` is the sum of the amounts of the rows of class k that have the entry's value."""
        if self._matrix is None:
            repeated = amounts[None].repeat(len(self._cells), axis=0)
            sums = np.bincount(self._cells.ravel(), repeated.ravel(), self._shape[0] * self._shape[1])
        else:
            sums = self._matrix @ amounts
        sums = sums.reshape(self._shape)
        return sums if len(self._used) == self._shape[1] else sums.take(self._used, axis=1)

    def _summing_matrix(self) -> csc_array:
        """A matrix with a 1 for each cell that each row counts in. It is slow to build and fast to use."""
        n_attributes, n_rows = self._cells.shape
        cells = self._cells.T.ravel()
        starts = np.arange(n_rows + 1) * n_attributes
        return csc_array(
            (np.ones(len(cells)), cells, starts), shape=(self._shape[0] * self._shape[1], n_rows)
        )


def _assign_counters(keys: np.ndarray, n_direct: int) -> tuple[np.ndarray, np.ndarray, int]:
    """Replace each key by its counter. Return the distinct keys, their counters and the number of counters.

    A key below ``n_direct`` is its own counter. The others are sorted, and take the following counters.
    """
    large = (keys >= n_direct).nonzero()[0]
    large_keys, large = _sorted_together(keys[large], large)
    is_new = np.ones(len(large), dtype=bool)
    is_new[1:] = large_keys[1:] != large_keys[:-1]
    distinct = large_keys.compress(is_new)
    keys[large] = is_new.cumsum() + (n_direct - 1)
    is_used = np.zeros(n_direct + len(distinct), dtype=bool)
    is_used[keys] = True
    used = is_used.nonzero()[0]
    return np.concatenate([used[: len(used) - len(distinct)], distinct]), used, len(is_used)


def _sorted_together(keys: np.ndarray, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Both arrays in the order of the keys. Sorting each pair as one integer is faster than ``argsort``."""
    bits = int(positions[-1]).bit_length() if len(positions) else 0
    if int(keys.max(initial=0)).bit_length() + bits > 63:
        order = keys.argsort()
        return keys[order], positions[order]
    pairs = keys << bits
    pairs |= positions
    pairs.sort()
    return pairs >> bits, pairs & (2**bits - 1)
