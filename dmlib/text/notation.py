"""How numbers and formulas are written in a worked solution."""

import math
import re
from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any

from dmlib.text.messages import message

# fmt: off
SYMBOLS = {
    "alpha": "α", "beta": "β", "gamma": "γ", "delta": "δ", "epsilon": "ε", "varepsilon": "ε", "eta": "η",
    "theta": "θ", "lambda": "λ", "mu": "μ", "xi": "ξ", "pi": "π", "rho": "ρ", "sigma": "σ", "phi": "φ",
    "chi": "χ", "Delta": "Δ", "Sigma": "Σ", "sum": "Σ", "prod": "Π", "cdot": "·", "times": "×", "mid": "|",
    "le": "≤", "ge": "≥", "ne": "≠", "approx": "≈", "pm": "±", "infty": "∞", "in": "∈", "cup": "∪",
    "cap": "∩", "to": "→", "leftarrow": "←", "Rightarrow": "⇒", "top": "T", "dots": "…", "cdots": "…",
    "lVert": "‖", "rVert": "‖", "lvert": "|", "rvert": "|", "quad": " ", "qquad": "  ", "left": "", "right": "",
}
# fmt: on


def decimal(value: float, places: int = 4) -> str:
    """A number rounded to ``places``, without trailing zeros and without a minus sign on zero.

    >>> decimal(2 / 3), decimal(-1e-9), decimal(4.5), decimal(1200.0)
    ('0.6667', '0', '4.5', '1200')
    """
    text = f"{value:z.{places}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def significant(value: float, digits: int = 4) -> str:
    """A number of any size, keeping at least ``digits`` significant digits.

    >>> significant(2 / 189, 5), significant(3060.4), significant(22500.4), significant(1.23456e-9)
    ('0.010582', '3060', '22500', '1.235e-09')
    """
    if not math.isfinite(value) or not 1e-4 <= abs(value) < 1e12:
        return f"{value:z.{digits}g}"
    return decimal(value, max(0, digits - 1 - math.floor(math.log10(abs(value)))))


def ratio(numerator: float, denominator: float) -> str:
    """A fraction left unreduced, to show which counts it comes from.

    >>> ratio(3.0, 9.0)
    '3/9'
    """
    return f"{significant(numerator, 12)}/{significant(denominator, 12)}"


def latex(number: str) -> str:
    r"""A number written by one of the functions above, for use in a formula.

    >>> print(latex("3/9"), latex("1.2e-09"))
    \frac{3}{9} 1.2 \times 10^{-9}
    """
    number = re.sub(r"e([-+]\d+)", lambda match: rf" \times 10^{{{int(match[1])}}}", number)
    return re.sub(r"(.+)/(.+)", r"\\frac{\1}{\2}", number)


def vector(values: Iterable[float], places: int = 4) -> str:
    """Numbers in parentheses, for a text or a formula."""
    return "(" + ", ".join(decimal(value, places) for value in values) + ")"


def cell_text(value: Any) -> str:
    """Any value as text. A float keeps ten digits: round it first if it should show fewer."""
    if isinstance(value, Real) and not isinstance(value, Integral):
        return message("missing") if math.isnan(value) else significant(float(value), 10)
    return message("missing") if value is None else str(value)


def _grouped(text: str) -> str:
    return text if re.fullmatch(r"[\w.]+", text) else f"({text})"


def plain_maths(formula: str) -> str:
    r"""The LaTeX that narrators write, as plain text.

    >>> plain_maths(r"\frac{n_{v} + \alpha}{9} \cdot \sqrt{2\pi} \le \text{score}")
    '(n_v + α)/9 · √2π ≤ score'
    """
    text = re.sub(r"\\begin\{.matrix\}(.*?)\\end\{.matrix\}", _plain_matrix, formula, flags=re.S)
    text = re.sub(r"\\(begin|end)\{\w+\}|&", "", text).replace("\\\\", "\n")
    text = re.sub(r"\\([a-zA-Z]+)", lambda match: SYMBOLS.get(match[1], match[0]), text)
    rules: list[tuple[str, Any]] = [
        (r"\\[dt]?frac\{([^{}]*)\}\{([^{}]*)\}", lambda match: f"{_grouped(match[1])}/{_grouped(match[2])}"),
        (r"\\sqrt\{([^{}]*)\}", lambda match: "√" + _grouped(match[1])),
        (r"\\bar\{([^{}]*)\}", "\\1\u0304"),
        (r"\\hat\{([^{}]*)\}", "\\1\u0302"),
        (r"\\(?:text|math\w+|boldsymbol|operatorname)\{([^{}]*)\}", r"\1"),
        (r"([_^])\{([^{}]*)\}", lambda match: match[1] + _grouped(match[2])),
    ]
    before = None
    while text != before:  # from the innermost braces outwards
        before = text
        for pattern, replacement in rules:
            text = re.sub(pattern, replacement, text)
    return re.sub(r"\\[,;! ]", " ", text).replace("\\", "").strip()


def _plain_matrix(match: re.Match[str]) -> str:
    rows = [", ".join(map(str.strip, row.split("&"))) for row in match[1].split("\\\\")]
    return "[" + "; ".join(rows) + "]"
