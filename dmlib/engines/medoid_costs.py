"""The cost of every choice that PAM can make in one step, from one or two readings of the dissimilarities."""

import numpy as np


def _costs_with_each_row(D: np.ndarray, rows: np.ndarray, current: np.ndarray) -> np.ndarray:
    """The cost of these rows with each row of D as one more medoid, given their ``current`` costs."""
    costs = np.zeros(len(D))
    for i in rows.tolist():
        costs += np.minimum(D[i], current[i])
    return costs


def addition_costs(D: np.ndarray, medoids: list[int]) -> np.ndarray:
    """The cost after adding each row to the medoids. It is infinite for a row that is a medoid already."""
    costs = _costs_with_each_row(D, np.arange(len(D)), D[medoids].min(axis=0, initial=np.inf))
    costs[medoids] = np.inf
    return costs


def swap_costs(D: np.ndarray, medoids: list[int]) -> np.ndarray:
    """The cost after each swap, with a line for the medoid that leaves and a column for the row that enters.

    It is infinite where the row that enters is a medoid already. Each row goes to the new medoid or to its
    nearest old one; if that one leaves, its second nearest takes its place.
    """
    labels = D[medoids].argmin(axis=0)
    nearest, second_nearest = np.sort([*D[medoids], np.full(len(D), np.inf)], axis=0)[:2]
    clusters = [np.flatnonzero(labels == c) for c in range(len(medoids))]
    # A line for each cluster: the cost of its own rows, with each row that could enter.
    if_medoid_stays = np.array([_costs_with_each_row(D, rows, nearest) for rows in clusters])
    if_medoid_leaves = np.array([_costs_with_each_row(D, rows, second_nearest) for rows in clusters])
    # When one medoid leaves, all the other clusters keep theirs.
    all_clusters = if_medoid_stays.sum(axis=0)
    other_clusters = all_clusters - if_medoid_stays
    costs = other_clusters + if_medoid_leaves
    costs[:, medoids] = np.inf
    return costs
