"""The cells of a CSV or another delimited text."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from io import StringIO
from itertools import chain, islice

import numpy as np

from dmlib.tables.cells import BREAK, Cells, Grid
from dmlib.text.language import marked
from dmlib.text.messages import message

SEPARATORS = "\t;|,"  # in order of preference, since a comma may also be part of a number or a name
SAMPLE, SAMPLE_ROWS, PIECE = 100_000, 200, 2**18  # characters, rows and characters
DECLARED = re.compile(r'"?sep=(.)"?[;,\t]*(?=[\r\n])', re.I)


def _lines(text: str) -> Iterator[str]:
    """A piece at a time, since StringIO takes four bytes for each character."""

    def pieces(start: int) -> Iterator[StringIO]:
        while start < len(text):
            end = text.find("\n", start + PIECE) + 1 or len(text)
            yield StringIO(text[start:end], newline="")
            start = end

    return chain.from_iterable(pieces(0))


def _reader(lines: Iterator[str], separator: str, quotes: bool = True) -> Iterator[list[str]]:
    csv.field_size_limit(2**31 - 1)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, quotechar='"' if quotes else None)


def first_rows(text: str, separator: str) -> list[list[str]]:
    return [
        row for row in islice(_reader(_lines(text[:SAMPLE]), separator), SAMPLE_ROWS) if "".join(row).strip()
    ]


def _fit(text: str, separator: str) -> float:
    """The share of the first rows that a separator splits into one and the same number of cells.

    A row does not count if it splits inside quotation marks, or only at the decimal commas of another separator's row.
    """
    rows = first_rows(text, separator)
    widths = Counter(
        len(row)
        for row in rows
        if len(row) > 1
        and not any(re.search(r'[\t;|,]"|"[\t;|,]', cell) for cell in row)
        and not (separator == "," and re.fullmatch(r"(?=.*[;\t|])([^,]|(?<=\d),\d)*", ",".join(row)))
    )
    return max(widths.values(), default=0) / (len(rows) or 1)


def find_separator(text: str) -> str:
    fits = {separator: _fit(text, separator) for separator in SEPARATORS}
    best, lines = (
        max(fits, key=fits.__getitem__),
        [line for line in text[:SAMPLE].splitlines() if line.strip()],
    )
    if (
        not fits[best]
        and len(lines) > 1
        and all(re.fullmatch(r" *([-+.\de]+ +){2,}[-+.\de]+ *", x) for x in lines[1:-1] or lines)
    ):
        return " "
    if best == "," and "," not in lines[0]:  # one column, or a title above several?
        if all(re.fullmatch(r"[^,a-zA-Z]*(R\$[^,]*)?(,\d+\s*%?)?\s*", line) for line in lines[1:]):
            return ";"
        if all(line.count(",") == line.count(", ") <= 1 for line in lines[1:]):
            raise ValueError(
                message("Do the commas separate columns? Use sep=',' if they do, and sep=';' if not.")
            )
    return best


def _stray_quote(cells: Cells, separator: str, is_open: bool) -> int | None:
    """The first row whose quotation mark has taken in what look like whole rows. ``is_open`` is about the last."""
    width = np.bincount(cells.lengths).argmax()
    found = (
        cells.find(j, lambda piece: BREAK in piece, lambda cell: "\n" in cell) for j in range(cells.width)
    )
    for i in sorted(set(chain.from_iterable(found))):
        row = cells[i][: cells.lengths[i]]
        lines = separator.join(row).splitlines()
        opening = next(cell for cell in row if "\n" in cell).partition("\n")[0]
        like_rows = len(lines) > 1 and all(line.count(separator) == width - 1 > 0 for line in lines)
        if like_rows and (len(lines) > 3 or separator in opening or separator == "\t"):
            return i
        if is_open and i == len(cells) - 1 and any(separator in line for line in lines[1:]):
            return i
    return None


def read_delimited(text: str, sep: str | None = None, quotes: bool | None = None) -> Grid:
    """``quotes`` says whether quotation marks enclose cells. Between tabs, a stray one shows that they do not."""
    declared = DECLARED.match(text)
    text = text[declared.end() :] if declared else text
    separator = sep or (declared[1] if declared else find_separator(text))
    if len(separator) != 1:
        raise ValueError(message("sep must be one character, such as ';' or ' ', not {sep!r}.", sep=sep))
    # A quotation mark that is never closed takes in the added blank line, which is then no row of its own.
    cells = Cells(_reader(chain(_lines(text), ["\n"]), separator, quotes is not False))
    if (
        quotes is None
        and '"' in text
        and (row := _stray_quote(cells, separator, cells.lengths[-1] > 0)) is not None
    ):
        if separator == "\t":
            return read_delimited(text, separator, quotes=False)
        template = marked(
            "In row {row}, a quotation mark seems to be out of place. If quotation marks are ordinary text in this "
            "file, use quotes=False. If that cell really has several lines, use quotes=True."
        )
        raise ValueError(message(template, row=row + 1))
    return Grid(cells, separator)
