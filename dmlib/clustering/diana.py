"""DIANA, divisive analysis: keep splitting the cluster with the largest diameter (aula 9)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from dmlib.clustering.hierarchy import Hierarchy, Join
from dmlib.engines.cluster_totals import Split, cluster_of, cluster_without, with_diameters
from dmlib.numerics import last

TIE = 1e-10  # gains are equal if they differ by less than this proportion of the largest mean dissimilarity


@dataclass(frozen=True)
class Round:
    """One round of a split. Each array has an entry for each member of the cluster."""

    splinter: np.ndarray  # whether the member is in the splinter group
    to_rest: np.ndarray  # its mean dissimilarity to the others who remain
    to_splinter: np.ndarray  # its mean dissimilarity to the splinter group
    mover: int | None  # the member that moves next, or None if the split is complete


def splinter_rounds(D: np.ndarray, members: np.ndarray, totals: np.ndarray | None = None) -> Iterator[Round]:
    """Split one cluster. ``totals`` holds each member's total dissimilarity to the others, if it is known."""
    size = len(members)
    totals = cluster_of(D, members).totals if totals is None else totals
    tolerance = TIE * totals.max() / size
    splinter = np.zeros(size, dtype=bool)
    totals_to_splinter = np.zeros(size)
    for n_moved in range(size):
        # A member's gain is its mean dissimilarity to the rest minus that to the splinter group.
        # The group starts empty, so the first to move has the largest mean dissimilarity to the others.
        to_rest = (totals - totals_to_splinter) / max(size - n_moved - 1, 1)
        to_splinter = totals_to_splinter / max(n_moved, 1)
        gains = np.where(splinter, -np.inf, to_rest - to_splinter)
        mover = int((gains >= gains.max() - tolerance).argmax())

        # The split is complete when no gain is positive, or when only one member remains.
        if (n_moved > 0 and gains[mover] <= tolerance) or n_moved == size - 1:
            break

        # Otherwise the member with the largest gain moves.
        yield Round(splinter.copy(), to_rest, to_splinter, mover)
        splinter[mover] = True
        totals_to_splinter += D[members[mover]].take(members)
    yield Round(splinter, to_rest, to_splinter, None)


def diana(D: np.ndarray) -> Iterator[Split]:
    """Split clusters until each row is alone. A split is given by the first rows of its two parts.

    The lesson always splits the cluster with the largest diameter, and this loop takes any cluster. The tree is
    the same, because every cluster is split in the end, and its split depends only on its own members.
    ``fit`` then finds the diameters and sorts the splits by them, which gives the lesson's order.
    """
    unsplit = [cluster_of(D, np.arange(len(D)))]
    while unsplit:
        cluster = unsplit.pop()
        end = last(splinter_rounds(D, cluster.members, cluster.totals))
        splinter_group = cluster_of(D, cluster.members[end.splinter])
        rest = cluster_without(D, cluster, end.splinter, end.to_splinter)
        a, b = sorted([splinter_group.members[0], rest.members[0]])
        yield a, b
        unsplit += [part for part in (splinter_group, rest) if len(part.members) > 1]


class Diana(Hierarchy):
    """Starts with all rows together, and splits clusters until each row is alone.

    The row with the largest mean dissimilarity to the others starts a splinter group. A row's gain is its
    mean dissimilarity to the rest minus that to the splinter group. The row with the largest gain moves, while
    that gain is positive. A tie goes to the first row. The height of a split is the cluster's diameter: its largest
    dissimilarity. So, read from the top, the tree always splits the cluster with the largest diameter.
    ``metric`` is any of those of :func:`dissimilarities`, which refuses more than 10000 rows.

    >>> from dmlib.clustering import Diana
    >>> from dmlib.datasets import five_objects
    >>> model = Diana(n_clusters=3, metric="precomputed").fit(five_objects())
    >>> model.linkage_[::-1, 2], model.labels_
    (array([10.,  5.,  3.,  2.]), array([0, 0, 1, 2, 2]))
    """

    def __init__(self, n_clusters: int = 2, metric: str = "euclidean") -> None:
        self.n_clusters = n_clusters
        self.metric = metric

    def _joins(self, D: np.ndarray) -> list[Join]:
        splits = list(diana(D))
        return list(with_diameters(D, splits))  # the height of a split is the diameter of its cluster
