"""Growing a tree node by node, with any number of branches: what ID3 and CHAID have in common."""

from collections import deque
from typing import Any, NamedTuple, Self

import numpy as np

from dmlib.classification.trees.base import TreeClassifier
from dmlib.classification.trees.structure import Tree
from dmlib.engines.tree_columns import MISSING, Column, Sample, training_rows
from dmlib.numerics import first_best
from dmlib.validation import check_count, check_limit

Division = tuple[np.ndarray, float]  # the branch of each value, and the merit of splitting so


class Split(NamedTuple):
    """One attribute's offer to split a node."""

    attribute: int
    codes: np.ndarray  # the values that the node's rows have
    branch: np.ndarray  # the branch of each
    table: np.ndarray  # the class counts in each branch
    merit: float  # the higher the better

    def routes(self, column: Column) -> dict[int, int]:
        """The branch of each code. A bin with no rows here joins the one below it, or else the one above."""
        routes = dict(zip(self.codes.tolist(), self.branch.tolist(), strict=True))
        if column.edges is not None:
            seen = self.codes[self.codes != MISSING]
            for code in range(1, len(column.edges) + 2):
                routes[code] = routes[seen[max(0, np.searchsorted(seen, code, side="right") - 1)]]
        return routes


def _codes(sample: Sample, rows: np.ndarray, j: int) -> np.ndarray:
    return np.nan_to_num(sample.X[rows, j], nan=MISSING).astype(int)


class MultiwayTree(TreeClassifier):
    """A subclass says how an attribute would split a node, in ``_divide``, and what is good enough."""

    max_depth: int | None
    min_samples_split: int
    n_bins: int

    def _divide(self, column: Column, codes: np.ndarray, table: np.ndarray) -> Division | None:
        """How to split a node, if it can be split, from the class counts of each of an attribute's values."""
        raise NotImplementedError

    def _is_worth(self, split: Split) -> bool:
        return True

    def _check(self) -> None:
        check_limit("max_depth", self.max_depth, 0)
        check_count("min_samples_split", self.min_samples_split, 2)

    def offers(self, sample: Sample, rows: np.ndarray) -> list[Split]:
        """The split of each attribute that can divide these rows."""
        offers = []
        for j, column in enumerate(self.columns_):
            codes, value = np.unique(_codes(sample, rows, j), return_inverse=True)
            table = sample.counts(rows, value, len(codes))
            if len(codes) > 1 and (division := self._divide(column, codes, table)):
                branch, merit = division
                by_branch = sample.counts(rows, branch[value], branch.max() + 1)
                offers.append(Split(j, codes, branch, by_branch, merit))
        return offers

    def _choose(self, sample: Sample, rows: np.ndarray, depth: int) -> Split | None:
        """The best split of a node, or None if it is to be a leaf."""
        pure, small = np.ptp(sample.y[rows]) == 0, sample.size[rows].sum() < self.min_samples_split
        if pure or small or depth == self.max_depth or not (offers := self.offers(sample, rows)):
            return None
        best = offers[first_best(np.array([offer.merit for offer in offers]))]
        return best if self._is_worth(best) else None

    def fit(self, X: Any, y: Any) -> Self:
        """Split the root, then each of its children, and so on until only leaves are left."""
        check_count("n_bins", self.n_bins, 2)
        sample = self.sample_ = training_rows(self, X, y, n_bins=self.n_bins)
        self._check()
        nodes: list[tuple] = []
        routes: list[tuple] = []
        waiting = deque([(np.arange(len(sample.y)), 0)])
        while waiting:
            rows, depth = waiting.popleft()
            if split := self._choose(sample, rows, depth):
                branch_of = split.routes(self.columns_[split.attribute])
                routes += [(len(nodes), *route) for route in branch_of.items()]
                branch = split.branch[np.searchsorted(split.codes, _codes(sample, rows, split.attribute))]
                parts = np.split(rows[branch.argsort(kind="stable")], np.bincount(branch).cumsum()[:-1])
                waiting += [(part, depth + 1) for part in parts]
            counts = sample.counts(rows, np.zeros_like(rows), 1)[0]
            nodes.append((counts, len(split.table), split.attribute) if split else (counts, 0, 0))
        counts, branches, attribute = map(np.array, zip(*nodes, strict=True))
        no_thresholds = np.full(len(nodes), np.nan)
        self.tree_ = Tree(counts, branches, attribute, no_thresholds, np.array(routes, int).reshape(-1, 3))
        return self
