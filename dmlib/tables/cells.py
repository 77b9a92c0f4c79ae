"""Stage 1 of reading a table: the cells of a file, as text in a rectangle."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.dtypes import StringDType

from dmlib.text.messages import message

CHUNK = 50_000  # cells held as Python objects at one time
MOST_CELLS = 120_000_000


@dataclass(frozen=True)
class Grid:
    """``cells`` are text without the spaces around it, and row i is the spreadsheet's row i + 1.

    A delimited file has a ``separator``, and the number of cells on each line in ``lengths``. In a workbook,
    ``is_typed`` marks the cells that hold a number or a date, which are written as Python writes them.
    ``other_sheets`` are those that were not read, and ``notes`` the rows of any that explains the table.
    """

    cells: np.ndarray
    separator: str | None = None
    lengths: np.ndarray | None = None
    is_typed: np.ndarray | None = None
    other_sheets: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    def rows(self) -> list[list[str]]:
        return list(self.cells.tolist())


def check_area(height: int, width: int) -> None:
    if height * width > MOST_CELLS:
        template = (
            "The cells span {height:,} rows and {width:,} columns. Delete any stray cell far from the table."
        )
        raise ValueError(message(template, height=height, width=width))


def chunks(values: np.ndarray) -> Iterator[list[str]]:
    """A column in pieces, so that a long one is never all held as Python strings."""
    return (values[start : start + CHUNK].tolist() for start in range(0, len(values), CHUNK))


def rectangle(rows: Iterable[list[str]], most_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Rows of any lengths as an array, and those lengths. Columns of blanks on the right take no room."""
    rows, cells = iter(rows), np.empty((most_rows, 0), StringDType())
    lengths, height = np.zeros(most_rows, dtype=np.int32), 0
    while piece := list(islice(rows, 1 + CHUNK // max(cells.shape[1], 50))):
        own = lengths[height : height + len(piece)] = np.fromiter(map(len, piece), np.int32, len(piece))
        width = cells.shape[1]
        for i in np.flatnonzero(own > width):
            width = max(width, next((j for j in range(own[i], width, -1) if piece[i][j - 1].strip()), 0))
        if width > cells.shape[1]:
            check_area(most_rows, width)
            cells, narrow = np.empty((most_rows, width), StringDType()), cells
            cells[:height, : narrow.shape[1]] = narrow[:height]
        for i in np.flatnonzero(own != width):
            piece[i] = piece[i][:width] + [""] * (width - own[i])
        if width:
            cells[height : height + len(piece)] = np.strings.strip(np.array(piece, StringDType()))
        height += len(piece)
    return cells[:height], lengths[:height]
