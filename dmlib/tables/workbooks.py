"""The cells of an Excel or an OpenDocument workbook."""

import re
from collections.abc import Iterator
from datetime import date
from io import BytesIO
from typing import Any
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from dmlib.tables.cells import Cells, Grid, check_area
from dmlib.tables.files import ZIP
from dmlib.text.language import marked
from dmlib.text.messages import message

NOTES = re.compile(r"notas?|notes?|legendas?|legend|convenções", re.I)
# Places in an xlsx file's XML: a far cell that holds something, and a formula that was saved without its value.
FAR_CELL = re.compile(rb'<c r="(?=[A-Z]{3}|[A-Z]+\d{6})([A-Z]+)(\d+)"[^>]*(?<!/)><(?!/c)')
BARE_FORMULA = re.compile(
    rb'<c r="([A-Z]+\d+)"(?![^>]*t="str")[^>]*><f(?:[^>]*/>|[^>]*>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)
ZEROS = re.compile(rb'formatCode="00+"')
ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
Place = tuple[int, int]


def _text(cell: Any) -> str:
    """A cell as it would be typed: 123, not 123.0."""
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)


def _parts(content: bytes, *starts: str) -> list[bytes]:
    if not content.startswith(ZIP):
        return []
    with ZipFile(BytesIO(content)) as archive:
        return [archive.read(name) for name in archive.namelist() if name.startswith(starts)]


def _check_far_cells(xml: bytes) -> None:
    """The library that reads a sheet takes memory for the whole rectangle around its values."""
    from openpyxl.utils import column_index_from_string

    far = FAR_CELL.findall(xml)
    width = max(
        (column_index_from_string(column.decode()) for column in {column for column, _ in far}), default=0
    )
    last_row = re.match(rb'<row r="(\d+)"', xml[xml.rfind(b"<row ", 0, xml.rfind(b"</c>")) :])
    check_area(int(last_row[1]) if last_row else 1, width)


def _apply_what_values_lack(rows: list[list[Any]], content: bytes, name: str, formulas: set[bytes]) -> None:
    """Refuse formulas with no saved values, and give a code the leading zeros that its format shows."""
    from openpyxl import load_workbook

    sheet = load_workbook(BytesIO(content), read_only=True)[name]
    sheet.reset_dimensions()  # some programs declare a wrong size
    for cell in (cell for row in sheet.iter_rows() for cell in row if cell.value is not None):
        if cell.data_type == "f" and cell.coordinate.encode() in formulas:
            template = marked(
                "The formula in {cell} has no saved value. Open the file in a spreadsheet, and save it again."
            )
            raise ValueError(message(template, cell=cell.coordinate))
        if isinstance(cell.value, int) and re.fullmatch("00+", cell.number_format or ""):
            rows[cell.row - 1][cell.column - 1] = str(cell.value).zfill(len(cell.number_format))


def _ods_merges(xml: bytes, name: str) -> Iterator[tuple[Place, Place]]:
    """The library finds the merged cells of Excel's formats only."""
    tables = fromstring(xml).iter(f"{ODS}table") if re.search(rb'rows-spanned="(?!1")', xml) else ()
    top = 0
    for row in (
        row for table in tables if table.get(f"{ODS}name") == name for row in table.iter(f"{ODS}table-row")
    ):
        left = 0
        for cell in row:
            if height := cell.get(f"{ODS}number-rows-spanned"):
                yield (top, left), (top + int(height) - 1, left)
            left += int(cell.get(f"{ODS}number-columns-repeated", 1))
        top += int(row.get(f"{ODS}number-rows-repeated", 1))


def _rows(book: CalamineWorkbook, name: str, content: bytes) -> list[list[Any]]:
    """A cell that is merged over several rows gives its value to each of them."""
    ods = _parts(content, "content.xml")
    sheet = book.get_sheet_by_name(name, load_merged_cells=not ods)
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in _ods_merges(ods[0], name) if ods else sheet.merged_cell_ranges or []:
        for row in rows[top + 1 : bottom + 1] if top < len(rows) and left < len(rows[top]) else []:
            row[left] = rows[top][left]
    return rows


def read_workbook(content: bytes, sheet: str | None = None) -> Grid:
    """The sheet of that name, or else the first visible one that has anything in it."""
    sheets = _parts(content, "xl/worksheets/sheet")
    for xml in sheets:
        _check_far_cells(xml)
    try:
        book = CalamineWorkbook.from_filelike(BytesIO(content))
        if sheet is not None and sheet not in book.sheet_names:
            template = marked("The workbook has no sheet {sheet!r}. Its sheets are {names}.")
            raise ValueError(message(template, sheet=sheet, names=book.sheet_names))
        tables = (one for one in book.sheets_metadata if one.typ == SheetTypeEnum.WorkSheet)
        visible = [one.name for one in tables if one.visible == SheetVisibleEnum.Visible]
        filled = [
            n for n in visible if sheet is None and book.get_sheet_by_name(n, load_merged_cells=False).height
        ]
        name = sheet or next(iter(filled), book.sheet_names[0])
        rows = _rows(book, name, content)
        explaining = [other for other in visible if NOTES.fullmatch(other) and other != name]
        notes = tuple(
            " ".join(map(_text, row)).strip() for other in explaining for row in _rows(book, other, content)
        )
    except CalamineError as error:
        template = marked("The file is not a workbook that we can read ({error}). Save it as CSV or xlsx.")
        raise ValueError(message(template, error=error)) from None
    formulas = {place for xml in sheets if b"<f" in xml for place in BARE_FORMULA.findall(xml)}
    if formulas or any(map(ZEROS.search, _parts(content, "xl/styles"))):
        _apply_what_values_lack(rows, content, name, formulas)
    cells = Cells([_text(cell) for cell in row] for row in rows)
    is_typed = [[type(c) in (int, float) or isinstance(c, date) for c in row[: cells.width]] for row in rows]
    others = tuple(other for other in filled[1:] if other not in explaining)
    return Grid(
        cells,
        is_typed=np.array(is_typed, dtype=bool).reshape(cells.filled.shape),
        other_sheets=others,
        notes=notes,
    )
