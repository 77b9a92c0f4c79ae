"""Kernels: inner products in a space of attributes that is never built (aula 5)."""

from dataclasses import dataclass

import numpy as np

from dmlib.engines.kernel_cache import BLOCK

KERNELS = ("linear", "poly", "rbf")


@dataclass(frozen=True)
class Kernel:
    r"""One of :math:`x \cdot z`, :math:`(\gamma\, x \cdot z + r)^d` and :math:`\exp(-\gamma \|x - z\|^2)`.

    >>> Kernel("poly", gamma=1, degree=2, coef0=1)(np.array([[1.0, 2.0]]), np.array([[3.0, 1.0]]))
    array([[36.]])
    """

    name: str = "linear"
    gamma: float = 1
    degree: int = 3
    coef0: float = 0

    def __call__(self, A: np.ndarray, B: np.ndarray) -> np.ndarray:
        """The kernel of each row of A with each row of B."""
        return self.finish(np.inner(*self.factors(A, B)))

    def weighted_sum(self, A: np.ndarray, B: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """``kernel(A, B) @ weights``, without ever holding the whole matrix."""
        A, B = self.factors(A, B)
        size = max(16, BLOCK // len(B))
        return np.concatenate([self.finish(A[i : i + size] @ B.T) @ weights for i in range(0, len(A), size)])

    def diagonal(self, A: np.ndarray) -> np.ndarray:
        """The kernel of each row with itself."""
        return np.ones(len(A)) if self.name == "rbf" else self.finish(np.einsum("ij,ij->i", A, A))

    def factors(self, A: np.ndarray, B: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Rows whose inner products the kernel needs. For the RBF, these are -γ‖a - b‖², multiplied out."""
        if self.name != "rbf":
            return A, B
        A, B = ((M - B[0]) * np.sqrt(self.gamma) for M in (A, B))  # a far origin would cost digits
        a, b = (np.einsum("ij,ij->i", M, M) for M in (A, B))
        return np.column_stack([A, a, np.ones(len(A))]), np.column_stack([2 * B, -np.ones(len(B)), -b])

    def finish(self, products: np.ndarray) -> np.ndarray:
        """The kernel's values, from the inner products of :meth:`factors`."""
        if self.name == "rbf":
            return np.exp(products.clip(-100, 0, out=products), out=products)  # exp is slow to underflow
        return (self.gamma * products + self.coef0) ** self.degree if self.name == "poly" else products
