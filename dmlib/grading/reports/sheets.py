"""The sheets that a grading writes: the grades, and the two that the instructor fills in."""

from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import Any

from dmlib.exercises.tasks import student_id
from dmlib.grading.assignment.key import COLUMNS_AFTER, COLUMNS_BEFORE, COLUMNS_LAST, Key
from dmlib.grading.intake.sheets import Sheet
from dmlib.grading.marks.records import Records
from dmlib.grading.marks.scoring import Result, works
from dmlib.grading.reports import wording
from dmlib.tables.writing import write, xlsx_bytes
from dmlib.text.language import marked, speaking
from dmlib.text.messages import message

Row = dict[str, Any]
Label = Callable[[Row], str]  # what identifies a row


def reasons(result: Result) -> list[str]:
    """Why a result has no final total, apart from written answers."""
    attempt = result.entry.attempt
    if result.is_settled:
        waiting = [answer for answer in result.answers if answer.points is None and not answer.is_written]
        names = ", ".join(answer.task.name for answer in waiting)
        found = [message("These answers await your points: {names}.", names=names)] if names else []
        return found + [message("It is not known how late the work is.")] * (result.changes.penalty is None)
    if attempt and not attempt.can_be_run:
        ways_out = message(
            "Ask for the notebook, or mark every exercise by hand, or decide to 'ignore' the file."
        )
        return [*result.entry.doubts, ways_out]
    return result.entry.doubts


def grade_rows(key: Key, results: list[Result]) -> list[list[Any]]:
    """The header and rows of grades.csv."""
    rows: list[list[Any]] = [
        [*COLUMNS_BEFORE, *(task.name for task in key.tasks), *COLUMNS_AFTER, *COLUMNS_LAST]
    ]
    for result in results:
        entry = result.entry
        late = {True: "yes", False: "no", None: ""}[result.changes.late]
        rows.append(
            [entry.student, entry.name, entry.attempt.file if entry.attempt else "", result.status, late]
            + [answer.points for answer in result.answers]
            + [result.auto_points, key.auto_max, result.total, key.total_max, " ".join(reasons(result))]
            + [result.changes.days_late]
            + (
                [None] * 3
                if result.total is None
                else [result.earned, result.penalty, result.changes.adjustment]
            )
        )
    return rows


def _labels_on(path: Path, label: Label) -> set[str]:
    """The rows that a saved sheet really has. They may be older than those that were last written to it."""
    with suppress(ValueError, KeyError):
        return {label({column: line[column] for column in line.cells}) for line in Sheet(path).lines}
    return set()


def _offer(key: Key, records: Records, stem: str, rows: list[Row], label: Label) -> list[Path]:
    """Put each row on a sheet, and return the sheets that have them.

    A sheet that anyone has saved since is never written again: rows that it lacks go to a further one.
    """
    sheets = []
    for number in count(1):
        path = records.folder / f"{stem}{f'-{number}' if number > 1 else ''}.xlsx"  # not for users
        written = records.sheets.get(path.name, {"sha256": None, "rows": []})
        if not path.exists() or records.is_as_written(path):
            break
        present = _labels_on(path, label)
        if len(lacking := [row for row in rows if label(row) not in present]) < len(rows):
            sheets.append(path)
        rows = lacking
    if not rows:
        path.unlink(missing_ok=True)
        return sheets
    table = [list(rows[0]), *(list(row.values()) for row in rows)]
    contents = sha256(repr(table).encode("utf-8", "replace")).hexdigest()
    if not path.exists() or written.get("contents") != contents:
        with speaking(key.language):
            write(path, content := xlsx_bytes(table, stem))
        records.sheets[path.name] = {
            "sha256": sha256(content).hexdigest(),
            "contents": contents,
            "rows": list(dict.fromkeys([*written["rows"], *map(label, rows)])),
        }
    return [*sheets, path]


def offer_marks(key: Key, records: Records, results: list[Result]) -> list[Path]:
    """The sheets with the answers that await a mark, question by question."""
    settled = [result for result in works(results) if result.run]  # a paper exam has a sheet of its own
    with speaking(key.language):
        rows = [
            {
                "student": result.entry.work_id,
                "name": result.entry.names,
                "exercise": answer.task.name,
                "out of": answer.task.points,  # not for users
                "points": None,
                "comment": "",
                "answer": "\n".join(wording.doubt(answer)) if answer.doubt else wording.given(answer),
                "version": answer.version,
            }
            for position in range(len(results[0].answers))
            for result in settled
            if (answer := result.answers[position]).points is None
        ]
    return _offer(
        key,
        records,
        "marks",
        rows,
        lambda row: f"{student_id(row['student'])} {row['exercise']} {row['version']}",
    )


def offer_review(key: Key, records: Records, results: list[Result]) -> list[Path]:
    """The sheets with the files that await a decision."""
    with speaking(key.language):
        rows = [
            {
                "file": attempt.file,
                "student": result.entry.work_id,
                "name": result.entry.names,
                marked("decision"): "",
                "reason": " ".join(reasons(result)),
                marked("version"): attempt.version,
            }
            for result in results
            if (attempt := result.entry.attempt) and not result.is_settled and result.entry.is_first
        ]
    return _offer(key, records, "review", rows, lambda row: f"{row['file']} {row['version']}")
