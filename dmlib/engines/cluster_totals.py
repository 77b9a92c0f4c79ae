"""Sums and maxima of the dissimilarities within DIANA's clusters, without reading every pair at every split."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

Split = tuple[int, int]  # the first rows of the two parts, the earlier first


@dataclass(frozen=True)
class Cluster:
    """A cluster's ``members``, and the ``totals`` of each member's dissimilarities to the others."""

    members: np.ndarray
    totals: np.ndarray
    # The totals' rounding errors are proportional to this: their maximum when they were last added up from D.
    error_scale: float


def cluster_of(D: np.ndarray, members: np.ndarray) -> Cluster:
    """The cluster of these rows, with each one's total dissimilarity to the others."""
    totals = np.array([D[row].take(members).sum() for row in members.tolist()])
    return Cluster(members, totals, totals.max())


def cluster_without(D: np.ndarray, cluster: Cluster, leaving: np.ndarray, to_leaving: np.ndarray) -> Cluster:
    """What remains of a cluster, given which members leave and each member's mean dissimilarity to those.

    The new totals come by subtraction, in linear time. Once they have halved they are computed again from D,
    before the rounding errors of the larger totals can matter.
    """
    members = cluster.members[~leaving]
    totals = (cluster.totals - to_leaving * np.count_nonzero(leaving))[~leaving]
    if totals.max() < cluster.error_scale / 2:
        return cluster_of(D, members)
    return Cluster(members, totals, cluster.error_scale)


def with_diameters(D: np.ndarray, splits: list[Split]) -> Iterator[tuple[int, int, float]]:
    """Each split with the diameter of the cluster that it divides, from the last split to the first.

    In ``splits`` a cluster must come before its parts. A diameter is the largest of the parts' diameters and
    of the dissimilarities between the parts, so each pair of rows is read only once.
    """
    members = {row: np.array([row]) for row in range(len(D))}
    diameters = np.zeros(len(D))
    for a, b in reversed(splits):
        smaller, larger = sorted([members[a], members.pop(b)], key=len)
        between = max(D[row].take(larger).max() for row in smaller.tolist())
        diameters[a] = max(diameters[a], diameters[b], between)
        members[a] = np.concatenate([smaller, larger])
        yield a, b, diameters[a]
