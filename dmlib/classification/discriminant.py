"""Linear and quadratic discriminant analysis (aula 2)."""

from collections.abc import Mapping
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from dmlib.classification.base import Classifier
from dmlib.classification.collinearity import factorise
from dmlib.engines.covariance import Covariance, fisher_directions
from dmlib.engines.factorisation import varying_columns
from dmlib.numerics import deviations, softmax, sums_of_squares
from dmlib.text.language import marked
from dmlib.text.messages import message
from dmlib.validation import TableLike, check_number, class_codes, class_priors, column_names, numeric_input


class Discriminant(Classifier):
    """Bayes' rule with a multivariate Gaussian for each class. Subclasses say which covariance it has."""

    class_covariances_: list[Covariance]

    def __init__(self, priors: ArrayLike | Mapping | None = None, shrinkage: float = 0) -> None:
        self.priors = priors
        self.shrinkage = shrinkage

    def fit(self, X: TableLike, y: ArrayLike) -> Self:
        """Estimate the priors, the class means and the covariance."""
        check_number("shrinkage", self.shrinkage, 0, 1)
        X = numeric_input(self, X, fitting=True)
        self.classes_, codes = class_codes(y, len(X))

        # Leave out constant columns and, without shrinkage, linear combinations of earlier columns.
        mean, centred = deviations(X)
        self.columns_ = (
            varying_columns(centred) if self.shrinkage else factorise(self, centred, mean).independent
        )
        overall_variances = sums_of_squares(centred)[self.columns_] / (len(X) - 1)

        # 1. The prior P(c) and the mean vector μ of each class.
        self.class_count_ = np.bincount(codes)
        self.priors_ = class_priors(self.priors, self.classes_, self.class_count_)
        by_class = [deviations(X[codes == k][:, self.columns_]) for k in range(len(self.classes_))]
        self.means_ = np.array([mean for mean, _ in by_class])

        # 2. The covariance matrix S, from the deviations of the rows from their own class's mean.
        self._fit_covariance([rows for _, rows in by_class], overall_variances)
        return self

    def _fit_covariance(self, class_deviations: list[np.ndarray], overall_variances: np.ndarray) -> None:
        raise NotImplementedError

    def _covariance(self, D: np.ndarray, means: np.ndarray, overall_variances: np.ndarray) -> Covariance:
        """S = Σ (x - μ)(x - μ)ᵀ / divisor. D has the rows x - μ, so this sum is the matrix product DᵀD."""
        divisor = max(len(D) - len(means), 1)  # n - K for all the classes together, and n_c - 1 for one class
        variances = sums_of_squares(D) / divisor  # the diagonal of S
        variances = np.where(variances > 0, variances, overall_variances)
        # With shrinkage λ, the matrix is (1 - λ) S + λ diag(S). Covariance computes weight × DᵀD + diagonal,
        # its inverse S⁻¹ and its determinant. It uses the means only to estimate the rounding errors in D.
        return Covariance(
            D, means, weight=(1 - self.shrinkage) / divisor, diagonal=self.shrinkage * variances
        )

    def _check_inverse(self, covariance: Covariance, template: str, **slots: object) -> None:
        if len(covariance.redundant):
            name = column_names(self)[self.columns_[covariance.redundant[0]]]
            raise ValueError(message(template, name=name, **slots))

    def squared_distances(self, X: TableLike) -> np.ndarray:
        """The squared Mahalanobis distance from each row to each class's mean: d² = (x - μ)ᵀ S⁻¹ (x - μ)."""
        X = numeric_input(self, X, fitting=False)[:, self.columns_]
        classes = zip(self.means_, self.class_covariances_, strict=True)
        return np.array([S.squared_mahalanobis(X - mean) for mean, S in classes]).T

    def scores(self, X: TableLike) -> np.ndarray:
        """The discriminant score of each class, δ = ln P(c) - d² / 2. A determinant common to all is omitted."""
        distances = self.squared_distances(X)
        with np.errstate(divide="ignore"):
            return np.log(self.priors_) - distances / 2

    def predict_proba(self, X: TableLike) -> np.ndarray:
        """The posterior of each class: its exp(δ), divided by the sum of these exponentials."""
        return softmax(self.scores(X))


class LinearDiscriminant(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Discriminant):
    r"""Chooses the class with the largest :math:`\ln P(c) - \frac12 (x - \mu_c)^\top S^{-1} (x - \mu_c)`.

    :math:`S`, kept as ``covariance_``, is pooled over the classes with divisor :math:`n - K`. ``priors``, a
    list or a dict by class, replaces the classes' proportions of the rows. A tie goes to the first class.

    ``shrinkage``, from 0 to 1, moves :math:`S` towards its own diagonal, and a variance of 0 towards that
    column's variance over all rows. Constant columns are left out and, without shrinkage, so are linear
    combinations of earlier columns: ``means_`` and the matrices cover only the positions in ``columns_``.

    ``transform`` gives Fisher's projection, on the directions in the columns of ``scalings_``. Each has
    variance 1 within a class, and its largest standardised entry is positive.

    >>> from dmlib.classification import LinearDiscriminant
    >>> model = LinearDiscriminant().fit([[0], [2], [4], [6]], ["a", "a", "b", "b"])
    >>> model.covariance_, model.predict_proba([[3.5]]).round(3)
    (array([[2.]]), array([[0.269, 0.731]]))
    """

    def _fit_covariance(self, class_deviations: list[np.ndarray], overall_variances: np.ndarray) -> None:
        pooled = self._covariance(np.vstack(class_deviations), self.means_, overall_variances)
        template = marked(
            "The covariance within the classes ({rows} rows) is singular: there, column {name!r} is constant or "
            "follows from the earlier columns. Use shrinkage, for example shrinkage=0.1, or fewer columns."
        )
        self._check_inverse(pooled, template, rows=self.class_count_.sum())
        self.class_covariances_ = [pooled] * len(self.classes_)

        # 3. Fisher's directions maximise J(w). With two classes there is one: the w of ``boundary``, rescaled.
        self.scalings_, self.explained_variance_ratio_ = fisher_directions(self.means_, self.priors_, pooled)
        self._n_features_out = self.scalings_.shape[1]

    @property
    def covariance_(self) -> np.ndarray:
        """The pooled covariance."""
        return self.class_covariances_[0].matrix()

    def boundary(self, first: int = 0, second: int = 1) -> tuple[np.ndarray, float]:
        """The w and b for which w · x + b is the score of one class, ``second``, minus that of ``first``.

        The classes are positions in ``classes_``, and w covers ``columns_``. It is also the direction that
        maximises Fisher's criterion for the two classes, J(w) = (w · μ₂ - w · μ₁)² / wᵀ S w.
        """
        check_is_fitted(self)
        S = self.class_covariances_[0]
        mean_1, mean_2 = self.means_[[first, second]]
        w = S.solve(mean_2 - mean_1)  # S⁻¹ (μ₂ - μ₁)
        with np.errstate(divide="ignore"):
            b = np.log(self.priors_[second] / self.priors_[first]) - w @ (mean_1 + mean_2) / 2
        return w, float(b)

    def transform(self, X: TableLike) -> np.ndarray:
        """Fisher's projection z = w · x of each centred row, on each of at most :math:`K - 1` directions w."""
        X = numeric_input(self, X, fitting=False)[:, self.columns_]
        return (X - self.priors_ @ self.means_) @ self.scalings_


class QuadraticDiscriminant(Discriminant):
    r"""Chooses the class with the largest :math:`\ln P(c) - \frac12 \ln \det S_c - \frac12 d_c^2`.

    Each class has a covariance :math:`S_c` of its own, in ``covariances_``, with divisor :math:`n_c - 1`, and
    :math:`d_c^2 = (x - \mu_c)^\top S_c^{-1} (x - \mu_c)`. Priors, shrinkage, redundant columns and ties are
    as in :class:`LinearDiscriminant`. With ``shrinkage=1`` it is Gaussian naive Bayes.

    >>> from dmlib.classification import QuadraticDiscriminant
    >>> model = QuadraticDiscriminant().fit([[-1], [1], [-9], [9]], ["narrow", "narrow", "wide", "wide"])
    >>> model.predict([[-5], [0], [5]]).tolist()
    ['wide', 'narrow', 'wide']
    """

    def _fit_covariance(self, class_deviations: list[np.ndarray], overall_variances: np.ndarray) -> None:
        template = marked(
            "The covariance within class {label!r} ({rows} rows) is singular: there, column {name!r} is constant "
            "or follows from the earlier columns. Use shrinkage, for example shrinkage=0.1, or fewer columns."
        )
        self.class_covariances_ = []
        for label, D, mean in zip(self.classes_.tolist(), class_deviations, self.means_, strict=True):
            covariance = self._covariance(D, mean[None], overall_variances)
            self._check_inverse(covariance, template, label=label, rows=len(D))
            self.class_covariances_.append(covariance)
        self.log_determinants_ = np.array([S.log_determinant for S in self.class_covariances_])

    @property
    def covariances_(self) -> np.ndarray:
        """The covariance of each class."""
        return np.array([S.matrix() for S in self.class_covariances_])

    def scores(self, X: TableLike) -> np.ndarray:
        """The discriminant score of each class, δ = ln P(c) - ln det S / 2 - d² / 2, with the class's own S."""
        return super().scores(X) - self.log_determinants_ / 2
