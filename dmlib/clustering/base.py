"""What AGNES, DIANA and PAM have in common: they see the rows only through their dissimilarities."""

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags

from dmlib.clustering.metrics import dissimilarities
from dmlib.validation import TableLike, row_names


class OnDissimilarities(ClusterMixin, BaseEstimator):
    """A clustering method that takes any ``metric``."""

    metric: str

    def _dissimilarities(self, X: TableLike) -> np.ndarray:
        D = dissimilarities(X, self.metric, model=self)
        self.row_names_ = row_names(X, len(D)).tolist()
        return D

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        tags.input_tags.allow_nan = self.metric == "gower"
        return tags
