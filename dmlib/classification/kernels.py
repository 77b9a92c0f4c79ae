"""Kernels: inner products in a space of attributes that is never built (aula 5)."""

from dataclasses import dataclass

import numpy as np

from dmlib.engines.kernel_cache import distance_factors, kernel_times

KERNELS = ("linear", "poly", "rbf")


@dataclass(frozen=True)
class Kernel:
    r"""One of :math:`x \cdot z`, :math:`(\gamma\, x \cdot z + r)^d` and :math:`\exp(-\gamma \|x - z\|^2)`.

    >>> import numpy as np
    >>> from dmlib.classification.kernels import Kernel
    >>> Kernel("poly", gamma=1, degree=2, coef0=1)(np.array([[1.0, 2.0]]), np.array([[3.0, 1.0]]))
    array([[36.]])
    """

    name: str = "linear"
    gamma: float = 1
    degree: int = 3
    coef0: float = 0

    def __call__(self, A: np.ndarray, B: np.ndarray) -> np.ndarray:
        """The kernel of each row x of A with each row z of B.

        The RBF kernel is exp(-γ‖x - z‖²). Since ‖x - z‖² = x·x - 2 x·z + z·z, one matrix product gives all the
        exponents, which is faster than subtracting each pair of rows.
        """
        left, right = self.factors(A, B)
        return self.from_products(left @ right.T)

    def factors(self, A: np.ndarray, B: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Two matrices whose rows have the inner products x·z or, for the RBF kernel, -γ‖x - z‖²."""
        return distance_factors(A, B, self.gamma) if self.name == "rbf" else (A, B)

    def from_products(self, products: np.ndarray) -> np.ndarray:
        """The kernel's values, from the inner products of :meth:`factors`, which it may overwrite."""
        if self.name == "linear":
            return products
        if self.name == "poly":
            return (self.gamma * products + self.coef0) ** self.degree
        # RBF: each product is the exponent -γ‖x - z‖², so the kernel is its exponential.
        products.clip(-100, 0, out=products)  # exp is slow when it underflows
        return np.exp(products, out=products)

    def diagonal(self, A: np.ndarray) -> np.ndarray:
        """The kernel of each row with itself."""
        return np.ones(len(A)) if self.name == "rbf" else self.from_products(np.einsum("ij,ij->i", A, A))

    def weighted_sum(self, A: np.ndarray, B: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """``kernel(A, B) @ weights``, without holding the whole matrix in memory."""
        return kernel_times(self, A, B, weights)
