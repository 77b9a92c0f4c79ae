"""Writing results: whole or not at all, and with users' text staying text in a spreadsheet."""

import csv
import json
import os
import re
from collections.abc import Iterable, Sequence
from io import BytesIO, StringIO
from pathlib import Path
from threading import get_ident
from typing import Any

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
        raise ValueError(f"{path} cannot be written. If it is open in a spreadsheet, close it.") from None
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


def xlsx_bytes(rows: Rows, title: str) -> bytes:
    """Rows as a workbook, whose numbers are numbers in a spreadsheet of any language."""
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.styles import Alignment, Font

    book, file = Workbook(), BytesIO()
    sheet = book.active
    sheet.title, sheet.freeze_panes = title, "B2"
    for i, row in enumerate(rows, 1):
        for j, value in enumerate(row, 1):
            if isinstance(value, str):
                value = ILLEGAL_CHARACTERS_RE.sub("", value).encode("utf-8", "replace").decode()
                cell = sheet.cell(i, j, value or None)
                cell.data_type = "s" if value else "n"
            else:
                sheet.cell(i, j, round(value, 4) if isinstance(value, float) else value)
    for column in sheet.columns:
        longest = max(len(str(cell.value or "")) for cell in column)
        sheet.column_dimensions[column[0].column_letter].width = min(max(longest + 2, 8), 70)
        column[0].font = Font(bold=True)
        if column[0].value in ("answer", "reason"):
            for cell in column:
                cell.alignment = Alignment(wrap_text=True, vertical="top")
    book.save(file)
    return file.getvalue()
