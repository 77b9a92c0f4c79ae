"""Groups of points joined by chains of short steps, in memory that does not grow with the step."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

NEAREST = (6, 32)  # linking each point to its few nearest finds most chains; small groups then look further
SMALL_GROUP = 128
MANY_COLUMNS = 10  # with more, searches are slow enough to repay balancing the tree


def nearest(points: np.ndarray, to: np.ndarray, k: list[int], reach: float, norm: float = 2) -> np.ndarray:
    """For each row of ``to``, the positions of its k-th nearest points: -1 for those out of reach."""
    tree = KDTree(points, leafsize=32, balanced_tree=points.shape[1] > MANY_COLUMNS)
    found = tree.query(to, k, distance_upper_bound=reach, p=norm)[1]
    return np.where(found < len(points), found, -1)


def _linked(groups: np.ndarray, rows: np.ndarray, partners: np.ndarray) -> np.ndarray:
    """The groups, numbered afresh, once each of these rows is linked to its partner."""
    links = coo_array((np.ones(len(rows)), (groups[rows], groups[partners])), shape=(groups.max() + 1,) * 2)
    return connected_components(links, directed=False)[1][groups]


def _bridged(X: np.ndarray, groups: np.ndarray, rows: np.ndarray, reach: float, norm: float) -> np.ndarray:
    """The groups, once every link between these rows is found.

    The numbers of two groups differ in some binary digit, so trying each digit parts every two groups once.
    """
    numbers, digit = np.unique(groups[rows], return_inverse=True)[1], 0
    while numbers.max(initial=0) >> digit:
        few, many = sorted((rows[numbers >> digit & 1 == bit] for bit in (0, 1)), key=len)
        partner, digit = nearest(X[many], X[few], [1], reach, norm)[:, 0], digit + 1
        if (found := partner >= 0).any():  # a nearer partner may hide another: start again
            groups = _linked(groups, few[found], many[partner[found]])
            numbers, digit = np.unique(groups[rows], return_inverse=True)[1], 0
    return groups


def chained_groups(points: np.ndarray, reach: float, norm: float = 2) -> np.ndarray:
    """A group number for each point: the same for points joined by steps shorter than ``reach``.

    >>> chained_groups(np.array([[0], [9], [1], [2]]), reach=1.5).tolist()
    [0, 1, 0, 0]
    """
    groups = asked = np.arange(len(points))
    crowded = np.ones(len(points), dtype=bool)  # only two such points can have a link that is still unknown
    for k in NEAREST:
        if len(asked):
            partners = nearest(points, points[asked], list(range(1, k + 1)), reach, norm)
            groups = _linked(groups, asked[np.nonzero(partners >= 0)[0]], partners[partners >= 0])
            crowded[asked] = partners[:, -1] >= 0
            asked = np.flatnonzero(crowded & (np.bincount(groups)[groups] <= SMALL_GROUP))
    return _bridged(points, groups, np.flatnonzero(crowded), reach, norm)
