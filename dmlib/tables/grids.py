"""A user's file as a grid of cells, however a spreadsheet saved it."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from io import StringIO
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile, is_zipfile

from charset_normalizer import from_bytes

LARGEST_FILE = 200_000_000  # bytes, after unpacking
SEPARATORS = "\t;|,"  # in order of preference, since a comma may also be part of a number or a name


@dataclass(frozen=True)
class Grid:
    """Rows of cells: text without the spaces around it or, from a workbook, numbers and dates too."""

    rows: list[list[Any]]
    separator: str | None = None
    other_sheets: tuple[str, ...] = ()  # a workbook's visible sheets after the one that was read


def _check_size(path: Path, size: int) -> None:
    if size > LARGEST_FILE:
        raise ValueError(f"{path.name} holds {size / 1e6:,.0f} MB; the limit is {LARGEST_FILE / 1e6:.0f} MB.")


def read_text(path: Path) -> tuple[str, str | None]:
    """A text file's contents, and the separator that a first line such as ``sep=;`` declares."""
    _check_size(path, path.stat().st_size)
    match = from_bytes(path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    text = "\0" if match is None else str(match)
    if "\0" in text or text.startswith("%PDF"):
        raise ValueError(
            f"{path.name} is neither text that we can read nor an xlsx workbook. Save it as CSV UTF-8, or xlsx."
        )
    declared = re.match(r'"?sep=(.)"?[;,\t]*(?=[\r\n])', text, re.I)
    return (text[declared.end() :], declared[1]) if declared else (text, None)


def split_rows(text: str, separator: str, most: int | None = None) -> list[list[str]]:
    """The rows of a delimited text, or the first ``most`` of them."""
    lines = StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=most is None)
    try:
        return [[cell.strip() for cell in row] for row in islice(reader, most)]
    except csv.Error as error:
        raise ValueError(
            f"Near line {reader.line_num}, a quotation mark is out of place ({error})."
        ) from None


def _fit(text: str, separator: str) -> int:
    """How many of the first rows this separator splits into one and the same number of cells."""
    widths = Counter(len(row) for row in split_rows(text[:100_000], separator, most=200) if len(row) > 1)
    return max(widths.values(), default=0)


def _separator(text: str) -> str:
    lines = [line for line in text[:100_000].splitlines() if line.strip()]
    best = max(SEPARATORS, key=lambda separator: _fit(text, separator))
    if best == "," and lines and "," not in lines[0]:  # one column, or a title above several?
        if all(re.fullmatch(r"[^,a-zA-Z]*(R\$[^,]*)?(,\d+\s*%?)?\s*", line) for line in lines[1:]):
            return ";"
        if all(line.count(",") == line.count(", ") <= 1 for line in lines[1:]):
            raise ValueError("Do the commas separate columns? Say sep=',' if they do, and sep=';' if not.")
    return best


def _workbook_cell(cell: Any) -> Any:
    if isinstance(cell.value, int) and re.fullmatch("00+", cell.number_format or ""):
        return str(cell.value).zfill(len(cell.number_format))  # a code shown with its leading zeros
    return "" if cell.value is None else cell.value.strip() if isinstance(cell.value, str) else cell.value


def _sheet_rows(sheet: Any) -> list[list[Any]]:
    sheet.reset_dimensions()  # some programs declare a wrong size
    return [[_workbook_cell(cell) for cell in row] for row in sheet.iter_rows()]


def _has_values(sheet: Any) -> bool:
    return any(cell is not None for row in sheet.iter_rows(max_row=100, values_only=True) for cell in row)


def _workbook(path: Path, sheet: str | None) -> Grid:
    from openpyxl import load_workbook

    with ZipFile(path) as archive:
        _check_size(path, sum(member.file_size for member in archive.infolist()))
    with path.open("rb") as file:
        try:
            book = load_workbook(file, read_only=True, data_only=True)
        except (KeyError, OSError, SyntaxError, BadZipFile):
            raise ValueError(f"{path.name} is not an xlsx workbook. Save it as CSV or xlsx.") from None
        if sheet is not None and sheet not in book.sheetnames:
            raise ValueError(f"{path.name} has no sheet {sheet!r}. Its sheets are {book.sheetnames}.")
        sheets = [book[sheet]] if sheet else [s for s in book.worksheets if s.sheet_state == "visible"]
        for place, one in enumerate(sheets):
            rows = _sheet_rows(one)
            if any(cell != "" for row in rows for cell in row):
                return Grid(rows, other_sheets=tuple(s.title for s in sheets[place + 1 :] if _has_values(s)))
        return Grid([])


def read_grid(path: Path, sep: str | None = None, sheet: str | None = None) -> Grid:
    """Every row of a delimited file, or of a workbook's first sheet that has anything in it."""
    if is_zipfile(path):
        return _workbook(path, sheet)
    text, declared = read_text(path)
    separator = sep or declared or _separator(text)
    return Grid(split_rows(text, separator), separator)
