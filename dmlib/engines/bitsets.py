"""Sets of baskets as the bits of an integer."""

import numpy as np


def bitset(positions: list[int]) -> int:
    """The integer whose bits are 1 at these increasing positions. ``&`` then intersects two sets of baskets.

    >>> bin(bitset([0, 2, 3]))
    '0b1101'
    """
    bits = np.zeros(positions[-1] + 1, dtype=bool)
    bits[np.fromiter(positions, int, len(positions))] = True
    return int.from_bytes(np.packbits(bits, bitorder="little").tobytes(), "little")
