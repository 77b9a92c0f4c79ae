"""What is new in one of the instructor's sheets. A row is taken in once, so an old sheet never undoes a newer one."""

from dataclasses import dataclass, field
from typing import Any

from dmlib.grading.intake.sheets import Line, Sheet
from dmlib.grading.marks.records import Records
from dmlib.text.notices import Notice


@dataclass(frozen=True)
class Row:
    """``cells`` are what the instructor typed, and ``before`` what they were when the row was last taken in.

    ``target`` is what the row then applied to.
    """

    label: str
    line: Line
    cells: list[str]
    before: list[str]
    target: list[str] | None


@dataclass
class Notes:
    """What taking in the sheets did or left undone, as short labels for the instructor."""

    replaced_marks: list[Notice] = field(default_factory=list)
    replaced_decisions: list[str] = field(default_factory=list)
    overruled: list[str] = field(default_factory=list)
    deleted: list[str] = field(default_factory=list)
    partly_typed: list[str] = field(default_factory=list)


class SheetChanges:
    """``rows`` has each line's label and typed cells.

    A sheet that was ``found`` in the results folder, and not named, replaces nothing the first time it is read.
    """

    def __init__(
        self, sheet: Sheet, rows: list[tuple[str, Line, list[str]]], records: Records, found: bool
    ) -> None:
        name = records.relative(sheet.path)
        self.may_replace = not found or name in records.taken
        self.taken: dict[str, Any] = records.taken.setdefault(name, {})
        filled = {label for label, _, cells in rows if any(cells)}
        rows = [row for row in rows if any(row[2]) or (row[0] in self.taken and row[0] not in filled)]
        self.rows = [
            Row(label, line, cells, *self.taken.get(label, [[""] * len(cells), None])[:2])
            for label, line, cells in rows
        ]

    def record(self, row: Row, target: tuple[str, ...]) -> None:
        self.taken[row.label] = [row.cells, list(target), True]

    def deleted(self) -> list[list[str]]:
        """The targets of the rows that have just disappeared from the sheet."""
        present, targets = {row.label for row in self.rows}, []
        for label, entry in self.taken.items():
            targets += [entry[1]] if entry[2] and label not in present and any(entry[0]) else []
            entry[2] = label in present
        return targets
