"""Filling in the instructor's own download of a Moodle grading worksheet or a Canvas gradebook."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from html import escape
from pathlib import Path

from dmlib.exercises.tasks import student_id
from dmlib.grading.assignment.key import Key
from dmlib.grading.intake.names import is_same_name
from dmlib.grading.intake.sheets import fold, whole_numbers
from dmlib.grading.marks.scoring import Answer, Result
from dmlib.tables.cells import as_text
from dmlib.tables.grids import read_grid
from dmlib.tables.writing import csv_text

CANVAS_IDENTITY = (
    "student",
    "id",
    "sis user id",
    "sis login id",
    "integration id",
    "root account",
    "section",
)


@dataclass(frozen=True)
class Worksheet:
    """A platform's rows, and which of their columns say who a row is and where its grade goes."""

    rows: list[list[str]]
    separator: str
    sender: int
    students: list[int]
    name: int | None
    grade: int
    maximum: int | None = None  # Moodle's column; Canvas has a row instead
    comments: int | None = None

    def _out_of(self, row: list[str]) -> str:
        if self.maximum is not None:
            return row[self.maximum]
        possible = (r for r in self.rows if fold(r[0]) in ("points possible", "pontos possiveis"))
        return next((r[self.grade] for r in possible), "")

    @cached_property
    def _ids(self) -> list[list[str]]:
        """For each row after the header, the ids that it gives for its student."""
        columns = [whole_numbers([row[j] for row in self.rows[1:]]) for j in self.students]
        return [[student_id(column[i]) for column in columns] for i in range(len(self.rows) - 1)]

    def accounts(self) -> dict[str, str]:
        """The student's id for each of the platform's accounts, where the worksheet has one."""
        listed = zip(self.rows[1:], self._ids, strict=True)
        return {re.sub(r"\D", "", row[self.sender]): one for row, ids in listed for one in ids[::-1] if one}

    def _row_of(self, result: Result) -> int | None:
        """By the account that sent the file; without one, by the student's id, or else by their whole name."""
        entry, rows = result.entry, list(enumerate(self.rows))[1:]
        if entry.sender and not (entry.attempt and entry.attempt.decision and self.students):
            found = [i for i, row in rows if re.sub(r"\D", "", row[self.sender]) == entry.sender.id]
        else:
            found = [i for i, ids in enumerate(self._ids, start=1) if student_id(entry.student) in ids]
        if not found and self.name is not None:
            found = [i for i, row in rows if is_same_name(row[self.name], entry.name)]
        return found[0] if len(found) == 1 else None

    def filled(self, key: Key, results: list[Result]) -> tuple[str, list[Result]]:
        """The file to upload, and the graded students who have no row of their own. Only final totals go in."""
        places = [(self._row_of(result), result) for result in results if result.total is not None]
        takers = Counter(place for place, _ in places)
        rows = [list(row) for row in self.rows]
        for place, result in places:
            if place is None or takers[place] > 1 or result.total is None:
                continue
            row = rows[place]
            out_of = self._out_of(row) or str(key.total_max)
            if not re.fullmatch(r"\d+([.,]\d+)?", out_of):
                raise ValueError(f"The worksheet's maximum grade, {out_of!r}, is not a number of points.")
            grade = f"{result.total / key.total_max * float(out_of.replace(',', '.')):.2f}"
            row[self.grade] = grade.replace(".", ",") if "," in out_of else grade
            if self.comments is not None and not row[self.comments]:
                summary = "; ".join(map(_summary, result.answers))
                row[self.comments] = escape(summary, quote=False)  # Moodle reads HTML
        left_out = [result for place, result in places if place is None or takers[place] > 1]
        return "\ufeff" + csv_text(rows, self.separator), left_out


def _summary(answer: Answer) -> str:
    comment = f" ({answer.mark.comment})" if answer.mark and answer.mark.comment else ""
    return f"{answer.task.name}: {answer.points:g}/{answer.task.points:g}{comment}"


def _canvas(rows: list[list[str]], separator: str, column: str | None) -> Worksheet:
    header = rows[0]
    assignments = [j for j, title in enumerate(header) if re.search(r"\(\d+\)$", title)]
    chosen = [
        j
        for j in assignments
        if column is None or fold(column) in map(fold, [header[j], *header[j].rpartition("(")[::2]])
    ]
    if len(chosen) != 1:
        raise ValueError(
            f"Say which Canvas assignment this is, with --column: {[header[j] for j in assignments]}."
        )
    # Other assignments are left out, so that an old download cannot undo grades entered since.
    kept = [j for j, title in enumerate(header) if j == 0 or fold(title) in CANVAS_IDENTITY] + chosen
    rows = [[row[j] for j in kept] for row in rows]
    titles = [fold(title) for title in rows[0]]
    students = [j for j, title in enumerate(titles) if title.startswith("sis ")]
    return Worksheet(rows, separator, titles.index("id"), students, 0, len(kept) - 1)


def read_worksheet(path: Path, column: str | None = None) -> Worksheet:
    """Recognise a worksheet by its columns. ``column`` chooses among the assignments of a Canvas gradebook."""
    grid = read_grid(path)
    rows = [[as_text(cell) for cell in row] for row in grid.rows if any(row)]
    starts = (i for i, row in enumerate(rows) if {"identifier", "identificador", "id"} & set(map(fold, row)))
    if (start := next(starts, None)) is not None:
        rows = [row + [""] * (len(rows[start]) - len(row)) for row in rows[start:]]

        def find(*names: str) -> int | None:
            return next((j for j, title in enumerate(rows[0]) if fold(title) in map(fold, names)), None)

        sender, grade = find("Identifier", "Identificador"), find("Grade", "Nota")
        maximum, number = find("Maximum Grade", "Nota máxima"), find("ID number", "Número de identificação")
        if sender is not None and grade is not None and maximum is not None:
            comments = find("Feedback comments", "Comentários de feedback")
            students = [] if number is None else [number]
            return Worksheet(
                rows,
                grid.separator or ",",
                sender,
                students,
                find("Full name", "Nome completo"),
                grade,
                maximum,
                comments,
            )
        if find("ID") is not None and find("Section") is not None:
            return _canvas(rows, grid.separator or ",", column)
    raise ValueError(
        f"{path.name} is neither Moodle's grading worksheet, in English or Portuguese, nor Canvas's gradebook."
    )
