"""Stage 1 of reading a table: the cells of a file, as text in a rectangle.

A million separate strings are slow and large. So a column is kept as a few *pieces*: long strings with a cell on
each line, which Python and pandas can search and convert whole.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, pairwise, zip_longest
from typing import Any

import numpy as np

from dmlib.text.language import marked
from dmlib.text.messages import message

PIECE = 500  # rows
MOST_CELLS = 120_000_000
BREAK = "\0"  # stands in a piece for a line break inside a cell


def joined(cells: Sequence[str]) -> str:
    """Cells as a piece, without the spaces around them. A no-break space becomes an ordinary one."""
    piece = "\n".join(cells)
    if piece.count("\n") >= len(cells):
        piece = "\n".join(cell.strip().replace("\n", BREAK) for cell in cells)
    elif not piece.isascii() or any(space in piece for space in " \t\r"):
        piece = "\n".join(map(str.strip, cells))
    return piece.replace("\xa0", " ")


def split(piece: str) -> list[str]:
    cells = piece.split("\n")
    return [cell.replace(BREAK, "\n") for cell in cells] if BREAK in piece else cells


def check_area(height: int, width: int) -> None:
    if height * width > MOST_CELLS:
        template = marked(
            "The cells span {height} rows and {width} columns. Delete any stray cell far from the table."
        )
        raise ValueError(message(template, height=height, width=width))


class Cells:
    """``cells[i]`` is row i. ``filled`` says which cells are not empty, and ``lengths`` how many each row came with."""

    def __init__(self, rows: Iterable[list[str]]) -> None:
        self.pieces: list[list[str]] = []  # for each run of rows, a piece for each column
        rows, lengths, self.width = iter(rows), [np.zeros(0, np.int32)], 0
        while run := list(islice(rows, PIECE)):
            lengths.append(np.fromiter(map(len, run), np.int32, len(run)))
            for i in np.flatnonzero(lengths[-1] > self.width):  # blanks on the right take no room
                beyond = range(len(run[i]), self.width, -1)
                self.width = next((j for j in beyond if run[i][j - 1].strip()), self.width)
            check_area(PIECE * len(self.pieces) + len(run), self.width)
            self.pieces.append(list(map(joined, islice(zip_longest(*run, fillvalue=""), self.width))))
        self.lengths = np.concatenate(lengths)
        self.filled = np.ones((len(self), self.width), dtype=bool)
        for start, pieces in zip(range(0, len(self), PIECE), self.pieces, strict=True):
            pieces += ["\n" * (min(PIECE, len(self) - start) - 1)] * (self.width - len(pieces))
            for j, piece in enumerate(pieces):
                if "\n\n" in f"\n{piece}\n":
                    self.filled[start : start + PIECE, j] = list(map(bool, piece.split("\n")))
        self._last_run: tuple[int, list[tuple[str, ...]]] = -1, []

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, row: int) -> list[str]:
        run, place = divmod(range(len(self))[row], PIECE)
        if run != self._last_run[0]:
            self._last_run = run, list(zip(*map(split, self.pieces[run]), strict=True))
        return list(self._last_run[1][place]) if self.width else []

    def rows(self, rows: Iterable[int] | None = None) -> list[list[str]]:
        return [self[row] for row in (range(len(self)) if rows is None else rows)]

    def column(self, j: int, rows: np.ndarray) -> list[str]:
        """The pieces of a column, in the given ascending rows."""
        found, edges = [], np.searchsorted(rows, np.arange(len(self.pieces) + 1) * PIECE).tolist()
        for pieces, (start, end) in zip(self.pieces, pairwise(edges), strict=True):
            if end - start == PIECE:
                found.append(pieces[j])
            elif end > start:
                cells = pieces[j].split("\n")
                found.append("\n".join(map(cells.__getitem__, (rows[start:end] % PIECE).tolist())))
        return ["\n".join(found[start : start + 100]) for start in range(0, len(found), 100)]

    def find(self, j: int, hint: Callable[[str], Any], test: Callable[[str], Any]) -> Iterator[int]:
        """The rows whose cell in a column passes a ``test``. Only pieces that pass the quicker ``hint`` are tried."""
        for run, pieces in enumerate(self.pieces):
            if hint(pieces[j]) and (passing := set(filter(test, set(cells := split(pieces[j]))))):
                yield from (run * PIECE + i for i, cell in enumerate(cells) if cell in passing)


def each_cell(pieces: Iterable[str]) -> Iterator[str]:
    return chain.from_iterable(map(split, pieces))


def has_letters(piece: str) -> bool:
    return piece.lower() != piece.upper()


@dataclass(frozen=True)
class Grid:
    """Row i of the ``cells`` is the spreadsheet's row i + 1. A delimited file has a ``separator``.

    In a workbook, ``is_typed`` marks the cells that hold a number or a date, which are written as Python writes them.
    ``other_sheets`` are those that were not read, and ``notes`` the rows of any that explains the table.
    """

    cells: Cells
    separator: str | None = None
    is_typed: np.ndarray | None = None
    other_sheets: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
