"""Reading a user's own table."""

import math
import re
import warnings
from collections import Counter
from collections.abc import Collection
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from dmlib.tables.cells import MISSING, Column, as_text, date, number
from dmlib.tables.grids import Grid, read_grid

PERIOD = re.compile(r"(19|20)\d\d|.*\d[/-]\d.*")  # a year or a date may well name a column
TOP = 30  # the header is looked for in this many rows
FOOTNOTES = ("fonte:", "source:", "nota:", "notas:", "note:", "notes:", "obs:", "obs.:")
TOTAL = re.compile(r"(total|totais|soma|sum|grand total|total geral):?", re.I)
QUESTIONS = {
    "decimal": "Is the mark in {!r} a decimal or a thousands mark? Give the decimal mark: decimal=',' or decimal='.'",
    "dayfirst": "Does {!r} begin with the day or the month? Say dayfirst=True or dayfirst=False",
}


def _filled(row: list[Any]) -> int:
    return sum(cell != "" for cell in row)


def _is_value(cell: Any) -> bool:
    readings = (number(str(cell), "."), number(str(cell), ","), date(str(cell), True))
    return any(reading is not None for reading in readings)


def _is_title(rows: list[list[Any]], first: int, later: int, values_follow: bool) -> bool:
    """Whether the first wide row is only a title above a later one. It takes two signs to say so."""
    row = rows[later]
    fuller = _filled(row) > _filled(rows[first]) + (rows[first][0] == "")
    heads_values = values_follow and not MISSING & set(row[: _filled(row)])
    if fuller:
        return heads_values or not all(map(_filled, rows[first:later]))
    return heads_values and not _filled(rows[later - 1])


def _header_position(rows: list[list[Any]]) -> int:
    """The first row that spans the table, unless it is a title above a fuller row of names."""
    top = [i for i, row in enumerate(rows[:1000]) if _filled(row)][:TOP]
    if not top:
        raise ValueError("The file is empty.")
    widths = Counter(_filled(rows[i]) for i in top)
    usual = max(widths, key=lambda width: (width > 1, widths[width], width))
    spanning = [i for i in top if _filled(rows[i]) + (rows[i][0] == "") > usual / 2]
    first, with_values = spanning[0], [i for i in spanning if any(map(_is_value, rows[i]))]
    for i in spanning[1:]:
        may_be_names = i not in with_values and not str(rows[i][0]).endswith(":")
        if may_be_names and str(rows[first][0]).endswith(":"):
            return i
        if may_be_names and i in spanning[:6] and _is_title(rows, first, i, i < max(with_values, default=0)):
            return i
    values = [cell for cell in rows[first] if _is_value(cell) and not PERIOD.fullmatch(as_text(cell))]
    if len(values) >= _filled(rows[first]) / 2:
        raise ValueError(
            f"Row {first + 1} holds values, not column names. Add a header, or say header={first + 1}."
        )
    return first


def _names(header: list[Any], width: int) -> list[str]:
    """Distinct column names, with a stand-in where the header has none."""
    names: list[str] = []
    seen: Counter[str] = Counter()
    for j, cell in enumerate(header + [""] * (width - len(header))):
        name = " ".join(as_text(cell).split()) or f"column {j + 1}"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names


def _is_footnote(row: list[Any]) -> bool:
    return _filled(row) == 1 and str(row[0]).casefold().startswith(FOOTNOTES)


def _cells(grid: Grid, header: int | None) -> pd.DataFrame:
    """The cells under the header, indexed by their row numbers in the file."""
    if header is not None and not 1 <= header <= len(grid.rows):
        raise ValueError(f"header must be a row number from 1 to {len(grid.rows)}, not {header}.")
    position = _header_position(grid.rows) if header is None else header - 1
    names = grid.rows[position]
    body = {n: row for n, row in enumerate(grid.rows[position + 1 :], position + 2) if _filled(row)}
    while body and _is_footnote(next(reversed(body.values()))):
        body.popitem()
    for n, row in body.items():
        if grid.separator and len(row) > len(names) and _filled(row[len(names) :]):
            raise ValueError(
                f"Row {n} has {len(row)} cells, but the header has {len(names)}. "
                f"Put quotes around any value that contains {grid.separator!r}."
            )
    width = max(map(len, [names, *body.values()]))
    rows = [row + [""] * (width - len(row)) for row in body.values()]
    table = pd.DataFrame(rows, index=list(body), columns=_names(names, width), dtype=object)
    named = [j < len(names) and names[j] != "" for j in range(width)]
    return table.loc[:, (table != "").any().to_numpy() | named]


def _is_sum(column: pd.Series, mark: str) -> bool:
    """Whether a column's last cell is the sum of the numbers above it, but for rounding."""
    *parts, total = (
        number(cell, mark) if isinstance(cell, str) else number(str(cell), ".") for cell in column
    )
    return total is not None and total != 0 and math.isclose(sum(filter(None, parts)), total, rel_tol=1e-3)


def _without_totals(cells: pd.DataFrame) -> pd.DataFrame:
    """Leave out a last row that is called "Total" and really adds up a column."""
    label = next((cell for cell in cells.iloc[-1] if cell != ""), "") if len(cells) > 2 else ""
    if TOTAL.fullmatch(str(label)) and any(_is_sum(cells[name], mark) for name in cells for mark in ".,"):
        warnings.warn(f"Row {cells.index[-1]} holds the columns' totals, and is left out.", stacklevel=3)
        return cells.iloc[:-1]
    return cells


def read_cells(grid: Grid) -> pd.DataFrame:
    """A table as text, with "" for a blank, indexed by row number so that an error can name the row."""
    return _cells(grid, None).map(as_text)


def _convention(column: Column, columns: list[Column], separator: str | None, given: Any) -> Any:
    """How to read a column: as the user says, else as the other columns show, else as the separator implies."""
    doubtful = column.doubtful_cell()
    if given is not None or doubtful is None:
        return given
    shown = {next(iter(c.readings)) for c in columns if c.keyword == column.keyword and len(c.readings) == 1}
    if len(shown) == 1:
        return shown.pop()
    if not shown and column.keyword == "dayfirst" and separator == ";":
        return True
    if not shown and column.keyword == "decimal":
        marks = {mark for cell in column.present for mark in ".," if mark in str(cell)}
        if (separator, *marks) in [(",", "."), (";", ",")]:
            return marks.pop()
    raise ValueError(f"Column {column.name!r} is ambiguous. {QUESTIONS[column.keyword].format(doubtful)}.")


def read_table(
    path: str | PathLike[str],
    *,
    decimal: str | None = None,
    dayfirst: bool | None = None,
    text: Collection[str] = (),
    sep: str | None = None,
    header: int | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV or xlsx file as a Portuguese or an English spreadsheet saves it.

    It finds the encoding, the separator and the header, skips titles, empty rows and totals, and reads numbers
    such as "1.234,50" and dates such as "31/12/2025". Codes with leading zeros stay text. Where the file could
    mean two things it raises an error that names the keyword to use: ``decimal`` ("," or "."), ``dayfirst``,
    ``text`` (columns to leave as text), ``sep``, ``header`` (its row number, from 1) or ``sheet``.
    """
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be ',' or '.', not {decimal!r}.")
    grid = read_grid(Path(path).expanduser(), sep, sheet)
    cells = _without_totals(_cells(grid, header)).reset_index(drop=True)
    text = [text] if isinstance(text, str) else text
    if unknown := [name for name in text if name not in cells]:
        raise ValueError(f"There is no column {unknown[0]!r}. The columns are {list(cells.columns)}.")
    columns = [Column(name, cells[name]) for name in cells if name not in text]
    given = {"decimal": decimal, "dayfirst": dayfirst}
    typed = {c.name: c.values(_convention(c, columns, grid.separator, given[c.keyword])) for c in columns}
    kept = {name: cells[name].map(as_text).astype("str").mask(cells[name] == "") for name in text}
    return pd.DataFrame(typed | kept, columns=cells.columns)
