"""Writing results: whole or not at all, and with users' text staying text in a spreadsheet."""

import csv
import json
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from io import BytesIO, StringIO
from pathlib import Path
from threading import get_ident
from typing import Any

from dmlib.text.language import translated
from dmlib.text.messages import message

HIGHEST_ROW = 300  # points
Rows = Iterable[Sequence[Any]]


class Verbatim(str):
    """Text of the instructor's own, which a CSV file must carry exactly, even if it looks like a formula."""


def as_bytes(content: str | bytes) -> bytes:
    return content.encode("utf-8", "replace") if isinstance(content, str) else content


def write(path: Path, content: str | bytes, *, private: bool = False, durable: bool = False) -> None:
    """Replace a file in one step, so that an interruption never leaves half of one.

    A ``durable`` file is on the disk before it replaces the old one, so it also survives a loss of power.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.getpid()}-{get_ident()}.part")
    try:
        draft.touch(0o600 if private else 0o666)
        with draft.open("wb") as file:
            file.write(as_bytes(content))
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    except PermissionError:
        raise ValueError(
            message("{path} cannot be written. If it is open in a spreadsheet, close it.", path=path)
        ) from None
    finally:
        draft.unlink(missing_ok=True)


def write_json(path: Path, value: Any, **options: bool) -> None:
    write(path, json.dumps(value, separators=(",", ":")), **options)


def _csv_cell(value: Any) -> Any:
    if isinstance(value, float):
        return f"{round(value, 4):.10g}"
    is_formula = (
        isinstance(value, str)
        and not isinstance(value, Verbatim)
        and re.match(r"\s*[=+@-].", value, re.S)
        and not re.fullmatch(r"-[\d.,]+", value)
    )
    return f"'{value}" if is_formula else value


def csv_text(rows: Rows, separator: str = ",") -> str:
    """Rows as CSV. None is an empty cell, and an apostrophe keeps a spreadsheet from running text as a formula."""
    text = StringIO()
    csv.writer(text, delimiter=separator).writerows([map(_csv_cell, row) for row in rows])
    return text.getvalue()


@dataclass(frozen=True)
class Layout:
    """The first ``heading_rows`` and ``fixed_columns`` stay in view. No column is wider than ``widest`` characters."""

    heading_rows: int = 1
    fixed_columns: int = 1
    widest: int = 70


def _put(cell: Any, value: Any) -> None:
    """Text stays text, and so does whatever is later typed in a cell that holds "", such as 1/4 or 007."""
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    if isinstance(value, str):
        cell.value = ILLEGAL_CHARACTERS_RE.sub("", value).encode("utf-8", "replace").decode() or None
        cell.data_type, cell.number_format = (
            "s" if cell.value else "n",
            "@" if len(value) < 256 else "General",
        )
    else:
        cell.value = round(value, 4) if isinstance(value, float) else value


def xlsx_bytes(rows: Rows, title: str, layout: Layout = Layout()) -> bytes:  # noqa: B008
    """Rows as a workbook, whose numbers are numbers in a spreadsheet of any language.

    Programs read the headings, so these stay in English. One that has a translation shows it as a note.
    """
    from openpyxl import Workbook
    from openpyxl.comments import Comment
    from openpyxl.styles import Alignment, Font

    book, file = Workbook(), BytesIO()
    sheet, wrapped = book.active, Alignment(wrap_text=True, vertical="top")
    sheet.title, sheet.freeze_panes = (
        title,
        sheet.cell(layout.heading_rows + 1, layout.fixed_columns + 1).coordinate,
    )
    for i, row in enumerate(rows, 1):
        for j, value in enumerate(row, 1):
            _put(sheet.cell(i, j), value)
    for column in sheet.columns:
        longest = max(len(str(cell.value or "")) for cell in column)
        is_for_typing = all(cell.value is None and cell.number_format == "@" for cell in column[1:])
        width = min(max(longest + 2, 24 if is_for_typing else 8), layout.widest)
        sheet.column_dimensions[column[0].column_letter].width = width
        column[0].font = Font(name="Calibri", size=11, bold=True)
        if (meaning := translated(heading := str(column[0].value))) != heading:
            column[0].comment = Comment(meaning, "dmlib")
        for cell in column[1 : layout.heading_rows]:
            cell.font = Font(name="Calibri", size=9)
        for cell in (
            column if longest > layout.widest or "\n" in "".join(str(c.value) for c in column) else []
        ):
            cell.alignment, row = wrapped, sheet.row_dimensions[cell.row]
            lines = sum(len(line) // width + 1 for line in str(cell.value or "").split("\n"))
            # Not every spreadsheet fits it by itself.
            row.height = min(max(row.height or 0, 15 * lines), HIGHEST_ROW)
    book.save(file)
    return file.getvalue()
