"""Linear and quadratic discriminant analysis (aula 2)."""

from collections.abc import Mapping
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from dmlib.classification.base import Classifier
from dmlib.classification.collinearity import factorise, varying_columns
from dmlib.engines.covariance import Covariance
from dmlib.numerics import deviations, first_best, softmax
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
        mean, centred = deviations(X)
        self.columns_ = (
            varying_columns(centred) if self.shrinkage else factorise(self, centred, mean).independent
        )
        overall_variances = np.einsum("ij,ij->j", centred, centred)[self.columns_] / (len(X) - 1)

        # 1. The prior and the mean of each class.
        self.class_count_ = np.bincount(codes)
        self.priors_ = class_priors(self.priors, self.classes_, self.class_count_)
        by_class = [deviations(X[codes == k][:, self.columns_]) for k in range(len(self.classes_))]
        self.means_ = np.array([mean for mean, _ in by_class])

        # 2. The covariance, from the deviations of the rows from their own class's mean.
        self._fit_covariance([rows for _, rows in by_class], overall_variances)
        return self

    def _fit_covariance(self, class_deviations: list[np.ndarray], overall_variances: np.ndarray) -> None:
        raise NotImplementedError

    def _covariance(self, D: np.ndarray, means: np.ndarray, overall_variances: np.ndarray) -> Covariance:
        """(1 - shrinkage) S + shrinkage diag(S), where S = DᵀD / divisor and D holds deviations from the means."""
        divisor = max(len(D) - len(means), 1)
        variances = np.einsum("ij,ij->j", D, D) / divisor
        variances = np.where(variances > 0, variances, overall_variances)
        return Covariance(
            D, abs(means).max(axis=0), (1 - self.shrinkage) / divisor, self.shrinkage * variances
        )

    def _check_inverse(self, covariance: Covariance, template: str, **slots: object) -> None:
        if len(covariance.redundant):
            name = column_names(self)[self.columns_[covariance.redundant[0]]]
            raise ValueError(message(template, name=name, **slots))

    def squared_distances(self, X: TableLike) -> np.ndarray:
        """The squared Mahalanobis distance from each row to each class's mean."""
        X = numeric_input(self, X, fitting=False)[:, self.columns_]
        distances = []
        for mean, S in zip(self.means_, self.class_covariances_, strict=True):
            whitened = (X - mean) @ S.whitener  # W Wᵀ = S⁻¹, so its squared length is (x - μ)ᵀ S⁻¹ (x - μ)
            distances.append(np.einsum("ij,ij->i", whitened, whitened))
        return np.array(distances).T

    def scores(self, X: TableLike) -> np.ndarray:
        """The logarithm of prior × density for each class, without the terms that all classes have in common."""
        distances = self.squared_distances(X)
        with np.errstate(divide="ignore"):
            return np.log(self.priors_) - distances / 2

    def predict_proba(self, X: TableLike) -> np.ndarray:
        """The posterior of each class."""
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
        self._fit_projection(pooled)

    @property
    def covariance_(self) -> np.ndarray:
        """The pooled covariance."""
        return self.class_covariances_[0].matrix()

    def _fit_projection(self, S: Covariance) -> None:
        """After whitening, Fisher's directions are those along which the class means vary most."""
        centred_means = self.means_ - self.priors_ @ self.means_
        whitened_means = np.sqrt(self.priors_)[:, None] * centred_means @ S.whitener
        _, sd, directions = np.linalg.svd(whitened_means, full_matrices=False)
        n_directions = min(len(self.classes_) - 1, len(self.columns_))
        self.scalings_ = S.whitener @ directions[:n_directions].T
        for direction in self.scalings_.T:
            largest = first_best(np.abs(direction) * np.sqrt(S.variances()))
            direction *= np.sign(direction[largest])
        self.explained_variance_ratio_ = sd[:n_directions] ** 2 / (sd @ sd or 1)
        self._n_features_out = n_directions

    def transform(self, X: TableLike) -> np.ndarray:
        """Each row's coordinates along Fisher's directions, of which there are at most :math:`K - 1`."""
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
        """The logarithm of prior × density for each class, without the constant that all have in common."""
        return super().scores(X) - self.log_determinants_ / 2
