"""Reading a user's own table, in three stages: the file's cells, the table's block, and each column's type."""

import re
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from io import StringIO
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from dmlib.tables.blocks import Block, block_column, find_block, notes_of
from dmlib.tables.cells import Grid
from dmlib.tables.columns import Column, text_column
from dmlib.tables.delimited import read_delimited
from dmlib.tables.grids import open_file
from dmlib.tables.symbols import INDENT, Legend
from dmlib.tables.totals import find_totals, total_columns
from dmlib.text.language import marked
from dmlib.text.messages import message

ARFF = re.compile(r"(?:\s*%.*\n)*+\s*@relation\s", re.I)
QUESTIONS = {
    "decimal": marked(
        "Column {name!r} is ambiguous. Is the mark in {cell!r} a decimal or a thousands mark? "
        "Give the decimal mark: decimal=',' or decimal='.'"
    ),
    "dayfirst": marked(
        "Column {name!r} is ambiguous. Does {cell!r} begin with the day or the month? "
        "Use dayfirst=True or dayfirst=False."
    ),
}
LEFT_OUT = {  # for one row, and for several
    "titles": (marked("Row {rows} is a title."), marked("Rows {rows} are titles.")),
    "totals": (marked("Row {rows} holds the columns' totals."), marked("Rows {rows} hold totals.")),
    "repeats": (
        marked("Row {rows} repeats the header."),
        marked("Rows {rows} repeat the header or a title."),
    ),
    "rules": (marked("Row {rows} is a line of dashes."), marked("Rows {rows} are lines of dashes.")),
    "notes": (marked("Row {rows} is a note."), marked("Rows {rows} are notes.")),
}


def _arff_cells(text: str) -> Grid:
    """Weka's format, as the cells of a table."""
    from scipy.io import arff

    try:
        data, _ = arff.loadarff(StringIO(text))
    except (arff.ArffError, ValueError, NotImplementedError, StopIteration) as error:
        raise ValueError(message("This ARFF file cannot be read: {error}", error=error)) from None
    table = pd.DataFrame(data).map(lambda cell: cell.decode() if isinstance(cell, bytes) else cell)
    return read_delimited(table.mask(table == "?").to_csv(index=False, na_rep="NA"), ",", quotes=True)


def _ranges(rows: list[int]) -> str:
    """Positions as a few ranges of row numbers.

    >>> _ranges([0, 1, 2, 6])
    '1–3, 7'
    """
    runs = np.split(numbers := np.sort(rows) + 1, np.flatnonzero(np.diff(numbers) > 1)[:5] + 1)
    texts = [f"{run[0]}–{run[-1]}" if len(run) > 1 else f"{run[0]}" for run in runs[:5]]
    return ", ".join(texts + ["…"] * (len(runs) > 5))


def _remarks(block: Block, zeros: set[str], sums: list[str], other_sheets: tuple[str, ...]) -> Iterator[str]:
    if any(kind in block.left_out for kind in LEFT_OUT):
        yield message("Some rows are left out.")
    for kind, (one, several) in LEFT_OUT.items():
        if rows := block.left_out.get(kind):
            is_end = kind == "notes" and len(block.body) and min(rows) > block.body[-1]
            ranges = _ranges(list(range(min(rows), max(rows) + 1)) if is_end else rows)
            yield message(several if len(rows) > 1 else one, rows=ranges)
    if zeros:
        yield message("{symbol!r} is read as 0, as the file's source defines it.", symbol=min(zeros))
    if sums:
        template = marked(
            "Columns that add up other columns are left out: {names}. To keep them, use keep_totals='columns'."
        )
        yield message(template, names=", ".join(map(repr, sums[:5])) + ", …" * (len(sums) > 5))
    if other_sheets:
        yield message(
            "Only the first sheet is read. Choose among {names} with sheet=.", names=list(other_sheets)
        )


def _convention(column: Column, shown: set[Any], separator: str | None) -> Any:
    """How to read a doubtful column: as the other columns have ``shown``, or else as the separator implies."""
    if len(shown) == 1:
        return next(iter(shown))
    if not shown and column.keyword == "dayfirst" and separator == ";":
        return True
    marks = {mark for pattern in column.patterns for mark in ".," if mark in pattern}
    if not shown and column.keyword == "decimal" and (separator, *marks) in [(",", "."), (";", ",")]:
        return marks.pop()
    raise ValueError(message(QUESTIONS[column.keyword or ""], name=column.name, cell=column.doubtful_cell()))


def _typed(columns: dict[str, Column], given: dict[str, Any], separator: str | None) -> dict[str, pd.Series]:
    shown: dict[str | None, set[Any]] = {keyword: set() for keyword in QUESTIONS}
    for column in (column for column in columns.values() if len(column.conventions) == 1):
        shown[column.keyword].add(column.conventions[0])
    table = {}
    for name in list(columns):
        column = columns.pop(name)  # its text is released as soon as it is converted
        convention = given.get(column.keyword or "")
        if convention is None and column.doubtful_cell() is not None:
            convention = _convention(column, shown[column.keyword], separator)
        table[name] = column.values(convention)
    return table


def _kept_columns(grid: Grid, block: Block, names: Sequence[str] | None) -> dict[str, int]:
    """The place of each column by its name. One with no name and no data is not a column."""
    named = [any(level[j] for level in block.header) for j in range(len(block.names))]
    kept = [j for j in range(len(named)) if named[j] or grid.cells.filled[block.body, j].any()]
    if names is not None and (isinstance(names, str) or not len(set(names)) == len(names) == len(kept)):
        raise ValueError(message("names must be a list of {count} different names.", count=len(kept)))
    return dict(zip(names or [block.names[j] for j in kept], kept, strict=True))


def _without_indents(table: dict[str, pd.Series], block: Block, text: list[str]) -> dict[str, pd.Series]:
    """Once the totals above them are gone, the first column's labels need no indentation."""
    name, first = next(iter(table.items()))
    has_labels = "totals" in block.left_out and infer_dtype(first) == "string" and name not in text
    if has_labels and "\n.." in "\n".join(["", *first.dropna().to_numpy()]):
        return table | {name: first.str.replace(INDENT, "", regex=True)}
    return table


def _total_columns(table: dict[str, pd.Series], places: dict[str, int], block: Block) -> list[str]:
    """Only a summary, which has totals or notes, has margins. In a list of orders, "Total" is an attribute."""
    if not block.header or not {"totals", "notes"} & set(block.left_out):
        return []
    headings = {
        name: next((row[j] for row in block.header[::-1] if row[j]), "") for name, j in places.items()
    }
    return total_columns(table, headings)


def _listed(values: Any) -> list[Any]:
    return list(values) if isinstance(values, Collection) and not isinstance(values, str) else [values]


def _missing_codes(missing: Collection[Any], text: list[str], names: list[str]) -> dict[str, list[Any]]:
    """The user's codes for each column. Every column that ``missing`` or ``text`` names must exist."""
    codes = missing if isinstance(missing, Mapping) else dict.fromkeys(names, missing)
    known = set(names)
    if unknown := [name for name in [*text, *codes] if name not in known]:
        raise ValueError(
            message("There is no column {name!r}. The columns are {names}.", name=unknown[0], names=names)
        )
    return {name: _listed(codes.get(name, ())) for name in names}


def _zero_symbols(columns: Iterable[Column]) -> set[str]:
    return {cell for c in columns if c.conventions for cell, meaning in c.replaced.items() if meaning == "0"}


def read_table(
    path: str | PathLike[str],
    *,
    decimal: str | None = None,
    dayfirst: bool | None = None,
    text: Collection[str] = (),
    missing: Collection[Any] | Mapping[str, Any] = (),
    sep: str | None = None,
    quotes: bool | None = None,
    header: int | bool | None = None,
    names: Sequence[str] | None = None,
    last_row: int | None = None,
    keep_totals: bool | Literal["columns"] | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV, Excel, ods or ARFF file, zipped or not, as a Portuguese or an English program saves it.

    It finds the encoding, the separator and the header, and reads numbers such as "1.234,50" and dates such as
    "31/12/2025". Codes with leading zeros stay text. Titles, totals, notes and repeated headers are left out, and
    one warning says which rows those were. A published table also loses a "Total" column that adds up other columns,
    unless ``keep_totals`` is True or "columns". A symbol means what the file's legend says.

    Where the file could mean two things, an error names the keyword to use: ``decimal`` ("," or "."), ``dayfirst``,
    ``text`` (columns to leave as text), ``sep``, ``quotes``, ``header`` (its row number, from 1, or False for none),
    ``last_row``, ``keep_totals`` or ``sheet``. ``names`` gives the columns' names, and ``missing`` your own codes
    for a missing value, as a list or as a dict by column.
    """
    if decimal not in (None, ".", ","):
        raise ValueError(message("decimal must be ',' or '.', not {decimal!r}.", decimal=decimal))
    if keep_totals not in (None, True, False, "columns"):
        raise ValueError(
            message("keep_totals must be True, False or 'columns', not {value!r}.", value=keep_totals)
        )
    grid = open_file(Path(path).expanduser(), sep, sheet)
    if isinstance(grid, str) and ARFF.match(grid):
        grid, header, keep_totals = _arff_cells(grid), 1, True
    grid = read_delimited(grid, sep, quotes) if isinstance(grid, str) else grid
    block = find_block(grid, header, last_row)
    legend = Legend.of(notes_of(grid, block))
    totals = find_totals(grid, block, legend, keep_totals)
    block.leave_out("totals", totals[totals + 1 != last_row])
    places, text = _kept_columns(grid, block, names), _listed(text)
    codes = _missing_codes(missing, text, list(places))
    table = {
        n: text_column(grid.cells.column(places[n], block.body), {"", *map(str, codes[n])}) for n in text
    }
    columns = {
        n: block_column(grid, block, j, n, legend, codes[n]) for n, j in places.items() if n not in text
    }
    zeros, separator, other_sheets = _zero_symbols(columns.values()), grid.separator, grid.other_sheets
    del grid  # the columns have their own copy of the cells
    table |= _typed(columns, {"decimal": decimal, "dayfirst": dayfirst}, separator)
    table = _without_indents({name: table[name] for name in places}, block, text)
    sums = _total_columns(table, places, block) if not keep_totals else []
    if remarks := " ".join(_remarks(block, zeros, sums, other_sheets)):
        warnings.warn(remarks, stacklevel=2)
    return pd.DataFrame({name: table[name].values for name in table if name not in sums}, copy=False)
