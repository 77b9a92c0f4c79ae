"""Many short lists stored end to end in one array, so that NumPy can process all of them in one call."""

from typing import Self

import numpy as np


class Segments:
    """Divides the last axis of an array into consecutive segments of the given lengths, none of them 0.

    >>> import numpy as np
    >>> from dmlib.engines.segments import Segments
    >>> Segments(np.array([2, 3])).positions()
    array([0, 1, 0, 1, 2])
    """

    def __init__(self, lengths: np.ndarray) -> None:
        ends = lengths.cumsum()
        self.lengths = lengths
        self.first = ends - lengths
        self.last = ends - 1

    @classmethod
    def of_equal(cls, labels: np.ndarray) -> Self:
        """One segment for each sequence of equal labels."""
        is_boundary = np.empty(len(labels) + 1, dtype=bool)
        is_boundary[0] = is_boundary[-1] = True
        is_boundary[1:-1] = labels[1:] != labels[:-1]
        boundaries = is_boundary.nonzero()[0]
        return cls(boundaries[1:] - boundaries[:-1])

    def __len__(self) -> int:
        return len(self.lengths)

    def repeat(self, values: np.ndarray) -> np.ndarray:
        """From one value for each segment, that value for each of its elements."""
        return values.repeat(self.lengths, axis=-1)

    def labels(self) -> np.ndarray:
        """The segment that each element belongs to."""
        return self.repeat(np.arange(len(self)))

    def positions(self) -> np.ndarray:
        """The position of each element within its segment."""
        first = self.repeat(self.first)
        return np.arange(len(first)) - first

    def select(self, chosen: np.ndarray) -> tuple["Segments", np.ndarray]:
        """The chosen segments placed end to end, and the index of each of their elements in the whole array."""
        selected = Segments(self.lengths[chosen])
        shift = selected.repeat(self.first[chosen] - selected.first)
        return selected, np.arange(len(shift)) + shift

    def sums_on_each_side(self, amounts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Within each segment, the sum up to and including each element, and the sum after it.

        The first result overwrites ``amounts``, which saves allocating a large array.
        """
        running = amounts.cumsum(axis=-1, out=amounts)
        at_end = running.take(self.last, axis=-1)
        at_start = np.zeros_like(at_end)
        at_start[..., 1:] = at_end[..., :-1]
        after = self.repeat(at_end)
        after -= running
        running -= self.repeat(at_start)
        return running, after
