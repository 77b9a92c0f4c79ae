"""The occupied cells of a grid, and which of them touch. A cell is given by its interval in each column."""

import numpy as np
import pandas as pd

from dmlib.engines.connected_points import connected_groups


def occupied_cells(cells: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """From each row's cell: the occupied cells in order, their numbers of rows, and each row's position among them.

    >>> [part.tolist() for part in occupied_cells(np.array([[1, 0], [0, 2], [1, 0]]))]
    [[[0, 2], [1, 0]], [1, 2], [1, 0, 1]]
    """
    # This is np.unique(cells, axis=0), which is slower.
    cell_of_row = pd.DataFrame(cells).groupby(list(range(cells.shape[1]))).ngroup().to_numpy()
    _, first_rows, counts = np.unique(cell_of_row, return_index=True, return_counts=True)
    return cells[first_rows], counts, cell_of_row


def join_adjacent_cells(cells: np.ndarray) -> np.ndarray:
    """Each cell's cluster, numbered from 0, after joining the cells that have a common side or corner.

    >>> join_adjacent_cells(np.array([[0, 0], [0, 3], [1, 1], [2, 1]])).tolist()
    [0, 1, 0, 0]
    """
    # The norm is the largest difference in any column: 1 for adjacent cells, and at least 2 for the others.
    return connected_groups(cells, radius=1.5, norm=np.inf)
