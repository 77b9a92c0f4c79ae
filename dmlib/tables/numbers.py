"""Numbers as Portuguese and English spreadsheets write them."""

import re
from functools import lru_cache
from io import BytesIO

import numpy as np
import pandas as pd

MARKS = ".,"
NUMBER = {
    mark: re.compile(
        rf"[-+]?(?=[.,]?\d)(\d*|[1-9]\d{{0,2}}([{group} ]\d{{3}})+)([{mark}]\d*)?([eE][-+]?\d+)?", re.A
    )
    for mark, group in [(".", ","), (",", ".")]
}
SHORT = 10_000  # characters; Python converts these in less time than pandas takes to start
CURRENCY = r"(?:R\$|US\$|\$|€)"


def _without_units(lines: str) -> str:
    """Cells, one on each line, without their currencies and with an accountant's zero and negatives spelt out."""
    lines = re.sub(r"[^\S\n]+", " ", lines.replace("−", "-"))
    if "$" in lines or "€" in lines:
        lines = re.sub(rf"{CURRENCY} ?-$", "0", lines, flags=re.M)
        lines = re.sub(rf"^([-+(]?) ?{CURRENCY} ?", r"\1", lines, flags=re.M)
    return re.sub(r"^\((.*[.,].*)\)$", r"-\1", lines, flags=re.M) if "(" in lines else lines


@lru_cache(maxsize=4096)
def is_number(text: str, mark: str) -> bool:
    """Whether a cell is a number if ``mark`` is the decimal mark."""
    return bool(NUMBER[mark].fullmatch(_without_units(text.strip()).removesuffix("%").rstrip()))


def _plain(lines: str, mark: str) -> str:
    """Numbers, one on each line, as Python writes them."""
    if not lines.isascii() or any(sign in lines for sign in " $("):
        lines = _without_units(lines).replace(" ", "")
    return lines.replace(MARKS.replace(mark, ""), "").replace(",", ".").replace("%", "")


def number(text: str, mark: str) -> float | None:
    """The number that a cell means if ``mark`` is the decimal mark, or None.

    >>> number("R$ 1.234,50", ","), number("12.5%", "."), number("1,5", ".")
    (1234.5, 0.125, None)
    """
    return float(_plain(text.strip(), mark)) / (100 if "%" in text else 1) if is_number(text, mark) else None


def numbers(lines: str, mark: str) -> np.ndarray:
    """Many cells at once, one on each line, each of which is a number or is empty. An empty one gives NaN."""
    if len(lines) < SHORT:
        cells = _plain(lines, mark).split("\n")
        values = np.array([cell or "nan" for cell in cells] if "" in cells else cells, dtype=float)
    else:
        text = BytesIO(f"0\n{_plain(lines, mark)}\n".encode())  # with a first line, there is always a column
        column = pd.read_csv(text, header=None, dtype=float, skip_blank_lines=False, low_memory=False)
        values = column.to_numpy()[1:, 0]
    return values / np.where(["%" in cell for cell in lines.split("\n")], 100, 1) if "%" in lines else values


def typed_number(text: str) -> float | None:
    """A mark, a weight or an option, typed with either decimal mark and no thousands mark, or None.

    >>> typed_number("7,25"), typed_number("1.250"), typed_number("50%")
    (7.25, 1.25, None)
    """
    return None if "%" in text else number(text.replace(",", "."), ".")
