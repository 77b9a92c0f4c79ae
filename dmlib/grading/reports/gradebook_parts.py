"""The columns of the gradebook, from results folders, the project's sheet and sheets of marks from elsewhere."""

from dataclasses import dataclass, replace
from math import inf
from pathlib import Path

from dmlib.exercises.tasks import student_id
from dmlib.grading.intake.names import spelling
from dmlib.grading.intake.roster import Student
from dmlib.grading.intake.sheets import IDS, NAMES, SURNAMES, Line, Sheet, entry, fold
from dmlib.grading.marks.records import FILE, Records
from dmlib.grading.reports.project import read_project_sheet
from dmlib.tables.numbers import typed_number
from dmlib.text.language import marked
from dmlib.text.messages import message

MISSING = "missing"
MARKS = (
    "nota", "mark", "grade", "nota final", "final", "total", "points", "pontos", "score",  # not for users
)  # fmt: skip
ABSENT = ("", "f", "falta", "faltou", "ausente", "absent", "missing")  # as written by entry()


@dataclass(frozen=True)
class Part:
    """One column. Each student has a share of its points, from 0 to 1, or a word for why they have none.

    That word is a status or a marked text, and is translated when it is shown.
    """

    title: str
    weight: float
    shares: dict[Student, float | str]
    absent: str = marked("not in its class")  # the word for a student whom it does not list
    is_assignment: bool = False


def assignment_part(folder: Path, weight: float) -> Part:
    """An assignment, from its results folder."""
    path = next((p for p in (folder / "grades.csv", folder / "results" / "grades.csv") if p.exists()), folder)
    if path.is_dir():
        raise ValueError(
            message("{folder} has no grades.csv. Give the folder that dmlib grade wrote.", folder=folder)
        )
    records = Records.read(path.parent) if path.with_name(FILE).exists() else Records(path.parent, "")
    if changed := records.changed_inputs():
        template = marked("{file} has changed since the last grading. First run: dmlib grade {folder}")
        raise ValueError(message(template, file=records.place(changed[0]), folder=path.parent))
    sheet = Sheet(path)
    ids, names, statuses, totals, maxima = map(
        sheet.need, ["student", "name", "status", "total", "total_max"]
    )
    shares: dict[Student, float | str] = {}
    unsettled = any(line[statuses] in ("review", "unreadable") for line in sheet.lines)
    for line in (line for line in sheet.lines if line[ids]):
        most = line.mark(maxima, inf) or inf
        total, status = line.mark(totals, most), line[statuses]
        if unsettled and status == MISSING:
            status = marked("missing, unless a file in review is theirs")
        student = records.roster.get(student_id(line[ids]), Student(line[ids], line[names]))
        shares[student] = status if total is None else total / most
    place = path.resolve().parent
    title = place.parent.name if place.name in ("results", "resultados") else place.name
    return Part(title, weight, shares, is_assignment=True)


def project_parts(path: Path, weights: dict[str, float]) -> list[Part]:
    """The report and the presentation, from the project's sheet."""
    _, projects = read_project_sheet(path)
    return [
        Part(
            part,
            weight,
            {p.student: "unmarked" if (m := p.marks[part]) is None else m / 10 for p in projects},
            "unmarked",
        )
        for part, weight in weights.items()
    ]


def _mark_column(sheet: Sheet, taken: list[str | None], named: str | None) -> str:
    if named:
        return sheet.need(named)
    free = [c for c in sheet.columns if c not in taken and fold(c) not in IDS]
    numeric = [c for c in free if any(typed_number(line[c]) is not None for line in sheet.lines)]
    likely = [column for column in numeric if fold(column) in MARKS] or numeric
    if len(likely) != 1:
        template = marked("Say which column of {file} has the marks, after its weight. It has {columns}.")
        raise ValueError(message(template, file=sheet.path.name, columns=numeric or sheet.columns))
    return likely[0]


def _student_called(line: Line, name: str, known: list[Student]) -> Student:
    same = {student.id: student for student in known if spelling(student.name) == spelling(name)}
    if len({student_id(one) for one in same}) != 1:
        template = marked("{name!r} is not the whole name of exactly one student. Add a column of ids.")
        raise line.error(message(template, name=name))
    return next(iter(same.values()))


def sheet_part(path: Path, weight: float, column: str | None, out_of: float, known: list[Student]) -> Part:
    """Marks from elsewhere. A sheet with no ids is matched to the ``known`` students by their whole names."""
    if path.is_dir() or path.with_name(FILE).exists() and path.stem == "grades":
        return replace(assignment_part(path, weight), is_assignment=False)
    sheet = Sheet(path)
    names, surnames, ids = sheet.find(NAMES), sheet.find(SURNAMES), sheet.find(IDS[:-1])
    ids = ids if names else sheet.need(*IDS, called="id")
    marks, shares = _mark_column(sheet, [ids, names], column), dict[Student, float | str]()
    for line in sheet.lines:
        name = f"{line[names]} {line[surnames]}".strip()
        if fold(line[ids] or name).partition(" ")[0] in ("total", "media", "mean", "average"):
            continue
        student = Student(line[ids], name) if fold(line[ids]) else _student_called(line, name, known)
        if student_id(student.id) in {student_id(other.id) for other in shares}:
            raise line.error(message("the student {id} is on an earlier row too.", id=student.id))
        if entry(line[marks]) in ABSENT:
            shares[student] = MISSING if line[marks] else "unmarked"
        else:
            shares[student] = (line.mark(marks, out_of) or 0) / out_of
    return Part(path.stem if column is None else marks, weight, shares, marked("not in its sheet"))
