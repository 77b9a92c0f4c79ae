"""Stage 2 of reading a table: its block, which is the header and the body, apart from all that lies around them."""

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from dmlib.tables.cells import Grid, has_letters, joined
from dmlib.tables.columns import Column
from dmlib.tables.headers import SAMPLE, TOP, Profile, column_names, find_header, kinds
from dmlib.tables.symbols import Legend
from dmlib.text.language import marked
from dmlib.text.messages import message

NOTE = re.compile(
    r"(fontes?|sources?|notas?|notes?|obs|observaç(ão|ões)|legendas?|legend|elaboração|convenções)\b\.?\s*(\d*\s*[:–-]|$)"
    r"|(emitido|gerado|impresso|atualizado|extraído|generated|printed|exported) (em|por|on|at|by)\b"
    r"|total (de|of) [^:]+:|p(ágina|age) \d+|\((\d\d?|\*+)\)\s+\w|\*+\s*\w+\s|```|# ",
    re.I,
)
SENTENCE = 4  # words


class Doubt(ValueError):
    """The file could mean two things, and the message names the keyword that settles it."""


@dataclass
class Block:
    """``body`` has the positions of the data rows in the grid. ``left_out`` has those of the others, by their kind."""

    names: list[str]
    header: list[list[str]]
    body: np.ndarray
    profile: Profile
    left_out: dict[str, list[int]] = field(default_factory=dict)

    def leave_out(self, kind: str, rows: np.ndarray | list[int]) -> None:
        if len(rows):
            self.left_out.setdefault(kind, []).extend(map(int, rows))
            self.body = self.body[~np.isin(self.body, rows, kind="table")]


def _line(grid: Grid, row: int) -> str:
    return " ".join(filter(None, grid.cells[row]))


def _is_data(grid: Grid, row: int, block: Block) -> bool:
    """Whether a row has a value beside its first cell or, in a table of text, fills the usual columns."""
    cells, profile = grid.cells[row], block.profile
    if any(j for j in profile.typed):
        own = kinds(cells)
        return sum(map(bool, cells)) > 1 and any(own[j] == "value" for j in profile.typed if j)
    return all(cells[j] for j in profile.usual) and len(profile.usual) > 1


def _in_body(block: Block, rows: list[int]) -> np.ndarray:
    return block.body[np.isin(block.body, rows, kind="table")] if rows else block.body[:0]


def _repeats(grid: Grid, block: Block, top: list[int]) -> np.ndarray:
    """The body's rows that repeat the header or a title, as on each page of a printed report."""
    found = []
    for row in grid.cells.rows(top):
        j, first = next((j, cell) for j, cell in enumerate(row) if cell)
        suspects = grid.cells.find(j, re.compile(re.escape(joined([first]))).search, first.__eq__)
        found += [i for i in suspects if grid.cells[i] == row]
    return _in_body(block, found)


def _ruled_lines(grid: Grid, block: Block) -> list[int]:
    """The rows of dashes under the header and near the end. Elsewhere a single dash is a missing value."""
    rows = np.union1d(block.body[:1], block.body[-TOP:]).tolist()
    return [
        row
        for row in rows
        if not any(cell.strip("-–—=_+: ") for cell in grid.cells[row])
        and (
            max(map(len, grid.cells[row])) > 2
            or (row == block.body[0] and block.header and grid.cells.width > 1)
        )
    ]


def _marked_notes(grid: Grid, block: Block, filled: np.ndarray) -> list[int]:
    """The rows that begin as a note does, such as "Fonte:", and have no data beside that."""
    narrow = filled[block.body] <= max(len(block.profile.usual) / 2, 1)
    narrow[-TOP:] = True
    rows = block.body[narrow].tolist()
    if len(rows) > len(block.body) / 2:  # as in a table of one column
        found = (grid.cells.find(j, has_letters, NOTE.match) for j in range(grid.cells.width))
        rows = sorted({*rows[-TOP:], *_in_body(block, [row for own in found for row in own]).tolist()})
    rows = [row for row in rows if NOTE.match(_line(grid, row))]
    labelled = {row for row in rows if next(filter(None, grid.cells[row])).endswith(":")}
    return [row for row in rows if filled[row] == 1 or (row in labelled and not _is_data(grid, row, block))]


def _notes_at_end(grid: Grid, block: Block, marked: list[int]) -> np.ndarray:
    """All from the first marked note that no data follows. In a table of text, a legend can look like data."""
    last_data = next(
        (row for row in block.body[::-1] if row not in marked and _is_data(grid, row, block)), -1
    )
    legends = [
        row
        for row in marked
        if re.match("legend|convenç", _line(grid, row), re.I) and not block.profile.typed
    ]
    if legends:
        last_data = max(
            (r for r in block.body[block.body < legends[0]] if _is_data(grid, r, block)), default=-1
        )
    starts = [row for row in marked if row > last_data]
    return block.body[block.body >= starts[0]] if starts else block.body[:0]


def _unmarked_notes(grid: Grid, block: Block, filled: np.ndarray) -> list[int]:
    """The last rows with one cell, if they are sentences. A name whose values are all missing is data."""
    wide = np.flatnonzero(filled[block.body] > 1)
    if len(block.profile.usual) < 2 or not len(wide):
        return []
    tail, last = block.body[wide[-1] + 1 :], block.body[wide[-1]]
    before = grid.cells.rows(block.body[max(wide[-1] - SAMPLE, 0) : wide[-1] + 1])
    for place, row in enumerate(tail):
        column = int(grid.cells.filled[row].argmax())
        above = [cells[column] for cells in before]
        words, usual = len(_line(grid, row).split()), max(len(cell.split()) for cell in above)
        is_apart = (
            row > (tail[place - 1] if place else last) + 1
            and (np.diff(block.body[: wide[-1] + 1][:SAMPLE]) == 1).all()
        )
        is_cut_short = grid.cells.lengths[row] == 1 < grid.cells.lengths[last]
        is_foreign = column in block.profile.typed and kinds([_line(grid, row)]) == ["word"]
        is_sentence = words >= SENTENCE and (
            words > usual + 2 or (words > usual and _line(grid, row).endswith("."))
        )
        if (is_sentence and (is_apart or is_cut_short or is_foreign)) or (is_foreign and is_apart):
            return list(tail[place:])
        if is_sentence:
            template = marked(
                "Is row {row} a note or data? Use last_row={before} if a note, and last_row={last} if data."
            )
            raise Doubt(message(template, row=row + 1, before=row, last=tail[-1] + 1))
    return []


def _check_one_table(grid: Grid, block: Block, filled: np.ndarray, repeats: np.ndarray) -> None:
    """A header inside the body starts another table if it is a new one after a gap, or has a new title above it."""
    rows, profile = np.insert(block.body, np.searchsorted(block.body, repeats), repeats), block.profile
    after_gap = np.diff(rows, prepend=rows[:1]) > 1
    after_title = np.r_[False, (filled[rows] == 1)[:-1] & ~np.isin(rows, repeats)[:-1]] & (
        len(profile.usual) > 1
    )
    is_spaced = after_gap.mean() > 0.4 if len(rows) > 3 else np.False_
    for place in np.flatnonzero((after_gap & ~is_spaced) | after_title)[:1000]:
        row, cells = rows[place], grid.cells[rows[place]]
        is_new = row not in repeats and filled[row] > 1 and profile.names_all_typed(cells)
        is_titled = after_title[place] and (is_new or (row in repeats and filled[row] > 1))
        if is_titled or (is_new and len(profile.typed) > 1):
            end = max(rows[:place][filled[rows[:place]] > 1], default=row - 1) + 1
            template = marked(
                "Another table seems to begin at row {row}. Use last_row={end} to read the first, header={row} to "
                "read the next, or last_row={last} if all the rows are one table."
            )
            raise Doubt(message(template, row=row + 1, end=end, last=rows[-1] + 1))


def _check_widths(grid: Grid, block: Block, header_row: int) -> None:
    width, lengths = grid.cells.lengths[header_row], grid.cells.lengths
    if len(long := _in_body(block, np.flatnonzero(grid.cells.filled[:, width:].any(axis=1)).tolist())):
        template = marked(
            "Row {row} has {count} cells, but the header has {width}. Put quotes around any value that "
            "contains {separator!r}."
        )
        raise ValueError(
            message(template, row=long[0] + 1, count=lengths[long[0]], width=width, separator=grid.separator)
        )


def _top(grid: Grid, rows: np.ndarray, header: int | bool | None) -> tuple[list[int], list[int], Profile]:
    """The positions of the titles and of the header's rows, and what the columns hold."""
    if header is None or header is False:
        first = grid.cells.rows(rows[:SAMPLE])
        profile = Profile.of(first)
        places = range(0) if header is False else find_header(first, rows[:SAMPLE] + 1, profile)
        return rows[: places.start].tolist(), rows[places].tolist(), profile
    if header is True or header - 1 not in rows:
        template = marked("header must be False, or the number of a row that is not empty, from 1 to {most}.")
        raise ValueError(message(template, most=rows[-1] + 1))
    return (
        rows[rows < header - 1].tolist(),
        [header - 1],
        Profile.of(grid.cells.rows(rows[rows >= header - 1][:SAMPLE])),
    )


def find_block(grid: Grid, header: int | bool | None = None, last_row: int | None = None) -> Block:
    """``header`` and ``last_row`` are row numbers, from 1. Up to a ``last_row``, only a marked note is left out."""
    filled = np.einsum("ij->i", grid.cells.filled, dtype=np.int32)
    if not len(every_row := np.flatnonzero(filled)):
        raise ValueError(message("The file is empty."))
    if last_row is not None and not max(every_row[0], header or 0) < last_row <= len(grid.cells):
        raise ValueError(
            message("last_row must be a row below the header, and at most {most}.", most=every_row[-1] + 1)
        )
    rows = every_row[every_row < (last_row or len(filled))]
    titles, heading, profile = _top(grid, rows, header)
    levels = grid.cells.rows(heading)
    block = Block(
        column_names(levels, grid.cells.width), levels, rows[rows > max(heading, default=-1)], profile
    )
    block.leave_out("titles", titles)
    block.leave_out("past the end", every_row[len(rows) :])  # not for users
    block.leave_out("rules", [row for row in _ruled_lines(grid, block) if row + 1 != last_row])
    marked = [row for row in _marked_notes(grid, block, filled) if row + 1 != last_row]
    if last_row is None and marked:
        block.leave_out("notes", _notes_at_end(grid, block, marked))
    block.leave_out("notes", _in_body(block, marked) if len(profile.usual) > 1 else [])
    repeats = _repeats(grid, block, titles[-TOP:] + heading) if len(profile.usual) > 1 else block.body[:0]
    block.leave_out("repeats", repeats)
    if last_row is None and len(block.body):
        block.leave_out("notes", _unmarked_notes(grid, block, filled))
        _check_one_table(grid, block, filled, repeats)
    if heading:
        _check_widths(grid, block, heading[-1])
    return block


def notes_of(grid: Grid, block: Block) -> list[str]:
    """The text around the table, where a legend may be."""
    kinds = "titles", "notes", "past the end"  # not for users
    rows = sorted(row for kind in kinds for row in block.left_out.get(kind, []))
    return [*(_line(grid, row) for row in rows[:TOP] + rows[TOP:][-1000:]), *grid.notes]


def block_column(grid: Grid, block: Block, place: int, name: str, legend: Legend, codes: list[Any]) -> Column:
    is_typed = None if grid.is_typed is None else grid.is_typed[block.body, place]
    return Column(name, grid.cells.column(place, block.body), is_typed, legend, codes)
