"""The course gradebook: assignments and the project, combined with the instructor's weights."""

from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from math import inf
from pathlib import Path
from typing import Any

from dmlib.exercises.tasks import student_id
from dmlib.grading.intake.sheets import Sheet, Student
from dmlib.grading.rubric import read_project_sheet
from dmlib.tables.outputs import OutputFolder
from dmlib.tables.writing import csv_text, xlsx_bytes
from dmlib.text.messages import message

MISSING = "missing"


@dataclass(frozen=True)
class Part:
    """One column. Each student has a share of its points, from 0 to 1, or a word for why they have none."""

    title: str
    weight: float
    shares: dict[Student, float | str]
    absent: str = "not in its class"  # the word for a student whom it does not list


def assignment_part(folder: Path, weight: float) -> Part:
    """An assignment, from its results folder."""
    path = next((p for p in (folder / "grades.csv", folder / "results" / "grades.csv") if p.exists()), folder)
    if path.is_dir():
        raise ValueError(f"{folder} has no grades.csv. Give the folder that dmlib grade wrote with --out.")
    sheet = Sheet(path)
    ids, names, statuses, totals, maxima = map(
        sheet.need, ["student", "name", "status", "total", "total_max"]
    )
    shares: dict[Student, float | str] = {}
    unsettled = any(line[statuses] in ("review", "unreadable") for line in sheet.lines)
    for line in sheet.lines:
        most = line.mark(maxima, inf) or inf
        total = line.mark(totals, most)
        if line[ids]:
            status = line[statuses] + ", unless a file in review is theirs" * (
                unsettled and line[statuses] == MISSING
            )
            shares[Student(line[ids], line[names])] = status if total is None else total / most
    title = path.resolve().parent
    return Part(title.parent.name if title.name in ("results", "resultados") else title.name, weight, shares)


def project_parts(path: Path, weights: dict[str, float]) -> list[Part]:
    """The report and the presentation, from the project's sheet."""
    marks = read_project_sheet(path)
    return [
        Part(
            part,
            weight,
            {s: "unmarked" if (m := parts[part]) is None else m / 10 for s, parts in marks.items()},
            "unmarked",
        )
        for part, weight in weights.items()
    ]


def _rounded(mark: float) -> float:
    """To two decimals, with a half going up, as on paper."""
    return float(Decimal(f"{mark:.9f}").quantize(Decimal("0.01"), ROUND_HALF_UP))


def gradebook_rows(parts: list[Part], scale: float = 10, missing_is_zero: bool = False) -> list[list[Any]]:
    """A row for each student. The final mark stays empty while any part that counts is unknown."""
    weights = [part.weight for part in parts]
    if not parts:
        raise ValueError("Give at least one --assignment, or a --project.")
    if not all(0 <= weight < inf for weight in weights) or not sum(weights) or not 0 < scale < inf:
        raise ValueError("The weights cannot be negative or all 0, and the scale must be above 0.")
    students: dict[str, Student] = {}
    for student in (student for part in parts for student in part.shares):
        if student_id(student.id) not in students or not students[student_id(student.id)].name:
            students[student_id(student.id)] = student
    by_id = [{student_id(student.id): share for student, share in part.shares.items()} for part in parts]
    titles = [f"{part.title} ({part.weight / sum(weights):.0%})" for part in parts]
    rows: list[list[Any]] = [["student", "name", *titles, "final", "reason"]]
    for key, student in students.items():
        found = [shares.get(key, part.absent) for part, shares in zip(parts, by_id, strict=True)]
        why = "; ".join(
            f"{part.title}: {s}" for part, s in zip(parts, found, strict=True) if isinstance(s, str)
        )
        marks = [
            s * scale if not isinstance(s, str) else 0 if s == MISSING and missing_is_zero else None
            for s in found
        ]
        terms = [None if mark is None else mark * w for mark, w in zip(marks, weights, strict=True) if w]
        final = None if None in terms else _rounded(sum(filter(None, terms)) / sum(weights))
        rows.append([student.id, student.name, *(m if m is None else _rounded(m) for m in marks), final, why])
    return rows


def write_gradebook(rows: list[list[Any]], path: Path) -> None:
    """As CSV or xlsx, by the file's name, in place of nothing but an earlier gradebook that nobody has edited."""
    with OutputFolder(path.parent) as folder:
        if folder.is_edited(path.name):
            template = "{file} already exists, and may have been edited. Choose another name, or delete it."
            raise ValueError(message(template, file=path))
        folder.write(
            path.name, csv_text(rows) if path.suffix.lower() == ".csv" else xlsx_bytes(rows, "gradebook")
        )
