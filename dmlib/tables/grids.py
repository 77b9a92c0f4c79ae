"""The cells of any kind of file that users bring."""

from pathlib import Path

from dmlib.tables.cells import Grid
from dmlib.tables.delimited import read_delimited
from dmlib.tables.files import decoded, is_workbook, read_bytes
from dmlib.text.messages import message


def open_file(path: Path, sep: str | None = None, sheet: str | None = None) -> Grid | str:
    """A workbook's cells, or any other file's text."""
    content = read_bytes(path)
    if is_workbook(content):
        from dmlib.tables.workbooks import read_workbook

        if sep is not None:
            raise ValueError(
                message("{file} is a workbook, which has no separator: leave out sep.", file=path.name)
            )
        return read_workbook(content, sheet)
    if sheet is not None:
        raise ValueError(
            message("{file} is not a workbook, so it has no sheets: leave out sheet.", file=path.name)
        )
    return decoded(path, content)


def read_grid(path: Path) -> Grid:
    opened = open_file(path)
    return opened if isinstance(opened, Grid) else read_delimited(opened)
