"""The connected components of the graph that links near points, found without storing that graph."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from dmlib.engines.boxes import candidate_neighbours
from dmlib.engines.radius_search import TREE_COLUMNS, is_within, tree_neighbours

NEIGHBOURS = (6, 32)  # every point is linked to 6 neighbours, and then the points of small groups to 32
SMALL_GROUP = 128


def connected_groups(points: np.ndarray, radius: float, norm: float = 2) -> np.ndarray:
    """Each point's group. Two points are in one group if a path of steps within the radius joins them.

    The groups are numbered from 0, in the order of their first points. ``norm`` is Minkowski's p.

    >>> import numpy as np
    >>> from dmlib.engines.connected_points import connected_groups
    >>> connected_groups(np.array([[0], [9], [1], [2]]), radius=1.5).tolist()
    [0, 1, 0, 0]
    """
    if norm == 2 and points.shape[1] > TREE_COLUMNS:
        return pd.factorize(_groups_by_boxes(points, radius))[0]
    return pd.factorize(_groups_by_tree(points, radius, norm))[0]


def _merged(groups: np.ndarray, rows: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    """The new group numbers, after the group of each of these rows is merged with that of its neighbour."""
    n_groups = groups.max() + 1
    links = coo_array((np.ones(len(rows)), (groups[rows], groups[neighbours])), shape=(n_groups, n_groups))
    return connected_components(links, directed=False)[1][groups]


def _groups_by_boxes(points: np.ndarray, radius: float) -> np.ndarray:
    """Compare each box with the nearby points, except those already known to be in the group of the whole box."""
    groups = np.arange(len(points))
    finished = np.zeros(len(points), dtype=bool)  # the points whose links are all known
    for rows, chunks in candidate_neighbours(points, points, radius):
        for candidates in chunks:
            candidates = candidates[~finished[candidates]]
            if np.ptp(groups[rows]) == 0:
                candidates = candidates[groups[candidates] != groups[rows[0]]]
            if len(candidates):
                new_links = is_within(points[rows], points[candidates], radius)
                if new_links.any():
                    new_links &= groups[rows, None] != groups[candidates]
                    i, j = np.divmod(np.flatnonzero(new_links), len(candidates))
                    groups = _merged(groups, rows[i], candidates[j]) if len(i) else groups
        finished[rows] = True
    return groups


def _groups_by_tree(points: np.ndarray, radius: float, norm: float) -> np.ndarray:
    """Link each point to its few nearest neighbours, which finds most paths, and then look for the other links."""
    groups = np.arange(len(points))
    rows = np.arange(len(points))
    incomplete = np.ones(len(points), dtype=bool)  # the points that may have more neighbours than were found
    for k in NEIGHBOURS:
        if len(rows):
            neighbours = tree_neighbours(points, points[rows], list(range(1, k + 1)), radius, norm)
            found = neighbours >= 0
            groups = _merged(groups, rows[np.nonzero(found)[0]], neighbours[found])
            incomplete[rows] = found[:, -1]
            in_small_group = np.bincount(groups)[groups] <= SMALL_GROUP
            rows = np.flatnonzero(incomplete & in_small_group)
    return _with_remaining_links(points, groups, np.flatnonzero(incomplete), radius, norm)


def _with_remaining_links(
    points: np.ndarray, groups: np.ndarray, rows: np.ndarray, radius: float, norm: float
) -> np.ndarray:
    """The groups, after every link between two of these rows is found.

    One binary digit of the group numbers divides the rows into two sides, and one search finds links between
    the sides. Any two groups differ in some digit, so they are on opposite sides at least once.
    """
    numbers = np.unique(groups[rows], return_inverse=True)[1]
    digit = 0
    while numbers.max(initial=0) >> digit:
        is_one = (numbers >> digit) & 1 == 1
        smaller, larger = sorted([rows[~is_one], rows[is_one]], key=len)
        nearest = tree_neighbours(points[larger], points[smaller], [1], radius, norm)[:, 0]
        found = nearest >= 0
        digit += 1
        if found.any():  # only each row's nearest link was found, so start again with the merged groups
            groups = _merged(groups, smaller[found], larger[nearest[found]])
            numbers = np.unique(groups[rows], return_inverse=True)[1]
            digit = 0
    return groups
