"""The numbers, sums and tables that the workings of a support vector machine share."""

from collections.abc import Iterable

import numpy as np

from dmlib.classification.kernels import Kernel
from dmlib.text.blocks import Block, Formula, Text, first_lines
from dmlib.text.notation import decimal, latex, significant

MOST_ROWS = 10


def number(value: float) -> str:
    """Four decimals, or four digits of a small number. The solver's last digits never decide the rounding."""
    value = float(f"{value:.8g}")
    return significant(value) if abs(value) < 0.001 else decimal(value)


def without_rounding_error(values: np.ndarray) -> np.ndarray:
    """The values, with 0 for those that are only the rounding error of the others."""
    return np.where(abs(values) > 1e-9 * abs(values).max(), values, 0)


def latex_sum(terms: Iterable[tuple[float, str]]) -> str:
    """Coefficients and what they multiply, as a sum in LaTeX."""
    text = " ".join(f"{'-' if c < 0 else '+'} {latex(number(abs(c)))}{what}" for c, what in terms)
    return text[2:] if text[0] == "+" else "-" + text[2:]


def first_rows(header: list[Text | str], rows: Iterable[Iterable[object]], total: int) -> list[Block]:
    return first_lines(header, rows, MOST_ROWS, total)


def kernel_formula(kernel: Kernel) -> Formula:
    gamma = latex(significant(kernel.gamma))
    if kernel.name == "rbf":
        return Formula(rf"K(x, z) = \exp(-{gamma}\,\lVert x - z\rVert^2)")
    return Formula(rf"K(x, z) = ({gamma}\,x \cdot z + {latex(number(kernel.coef0))})^{{{kernel.degree}}}")
