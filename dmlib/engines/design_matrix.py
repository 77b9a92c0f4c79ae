"""The design matrix of logistic regression, in coordinates that keep Newton's method accurate."""

import numpy as np

from dmlib.engines.factorisation import Factorisation


def design_matrix(attributes: np.ndarray, factors: Factorisation) -> tuple[np.ndarray, np.ndarray]:
    """A design matrix with a row for each term, and the ``basis`` that converts weights for it.

    ``attributes`` has a row for each column that ``factors`` covers. They are centred and, if they are nearly
    collinear, made orthogonal. Weights v for the design give the same sums as the intercept and the weights
    ``basis @ v`` give for the attributes. Newton's method takes the same steps in any such coordinates.
    """
    n_attributes, n_rows = attributes.shape
    centre = np.median(attributes[:, :: 1 + n_rows // 200], axis=1)  # unlike the mean, it ignores outliers
    design = np.ones((1 + n_attributes, n_rows))
    np.subtract(attributes, centre[:, None], out=design[1:])
    basis = np.eye(1 + n_attributes)
    if not factors.is_well_conditioned:
        design[1:] = factors.inverse_factor.T @ design[1:]
        basis[1:, 1:] = factors.inverse_factor
    basis[0, 1:] = -centre @ basis[1:, 1:]
    return design, basis
