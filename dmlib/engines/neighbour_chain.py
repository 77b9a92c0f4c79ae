"""Finds the next two clusters to merge without searching the whole table of dissimilarities."""

import numpy as np


class ClusterTable:
    """The dissimilarities between AGNES's current clusters. A cluster is known by its first row. It overwrites D.

    A union is never nearer to a third cluster than the nearer of its parts was. So two clusters that are each
    other's nearest remain so until they merge, and merging them early gives the same tree. Such a pair is found
    by following a chain of nearest neighbours, and the rest of the chain remains valid after the merge.

    Writing a whole column of D is slow. So only the rows that the chain has visited are kept up to date, and
    any other row is updated when the chain first reaches it.
    """

    def __init__(self, D: np.ndarray) -> None:
        np.fill_diagonal(D, np.inf)
        self.D = D
        self.chain: list[int] = []
        self.removed = np.zeros(len(D))  # infinite for the clusters that no longer exist
        # True for the existing clusters whose rows are up to date.
        self.visited = np.zeros(len(D), dtype=bool)

    def mutual_nearest_pair(self) -> tuple[int, int]:
        """Two clusters a < b that are each other's nearest, though another pair may be closer.

        ``D[a]`` and ``D[b]`` are then up to date.
        """
        chain = self.chain
        if not chain:
            self._visit(0)
        while True:
            row = self.D[chain[-1]] + self.removed
            nearest = int(row.argmin())
            if len(chain) > 1 and row[chain[-2]] == row[nearest]:
                a, b = sorted([chain.pop(), chain.pop()])
                return a, b
            self._visit(nearest)

    def _visit(self, cluster: int) -> None:
        self.chain.append(cluster)
        if not self.visited[cluster]:
            others = self.visited.nonzero()[0]
            self.D[cluster][others] = self.D[:, cluster][others]
            self.visited[cluster] = True

    def merge(self, a: int, b: int, row: np.ndarray) -> None:
        """Replace a and b by their union, which is called a and has this row of dissimilarities."""
        self.removed[b] = np.inf
        self.visited[b] = False
        others = self.visited.nonzero()[0]
        self.D[a] = row
        self.D[:, a][others] = row[others]
        self.D[a, a] = np.inf
