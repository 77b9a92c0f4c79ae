"""The two sheets that an instructor fills in and passes back: marks, and decisions on doubtful files."""

from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import Any

from dmlib.exercises.tasks import student_id
from dmlib.grading.execution.pool import IGNORE
from dmlib.grading.intake.sheets import IDS, Sheet, fold
from dmlib.grading.intake.uploads import Upload
from dmlib.grading.marks.records import Mark, Records
from dmlib.grading.marks.scoring import Result, version_of
from dmlib.tables.writing import write, xlsx_bytes


def read_marks(sheet: Sheet, results: list[Result]) -> dict[tuple[str, str, str], Mark]:
    """The marks of a sheet, or an error that names the first row that cannot be right."""
    ids, exercises = sheet.need("student", *IDS, "aluno"), sheet.need("exercise", "exercício", "questão")
    points = sheet.need("points", "pontos", "nota", "mark")
    comments, versions = sheet.find(["comment", "comentário"]), sheet.find(["version"])
    answers: dict[str, Any] = {}
    for result in results:
        by_name = {fold(answer.task.name): answer for answer in result.answers}
        student = student_id(result.entry.student)
        answers[student] = None if student in answers else by_name
    marks: dict[tuple[str, str, str], Mark] = {}
    for line in (line for line in sheet.lines if line[points] or line[comments]):
        student = student_id(line[ids])
        if not student or student not in answers:
            raise line.error(f"there is no student {line[ids]!r} in this class.")
        by_name = answers[student] or {fold(answer.task.name): answer for answer in results[0].answers}
        if (answer := by_name.get(fold(line[exercises]))) is None:
            names = ", ".join(answer.task.name for answer in by_name.values())
            raise line.error(f"there is no exercise {line[exercises]!r}. The exercises are {names}.")
        if answers[student] is None and not line[versions]:
            raise line.error(
                f"student {line[ids]} has several files. Settle which counts first, with --review."
            )
        key = (student, answer.task.name, line[versions].lower() or version_of(answer.replies))
        mark = Mark(line.mark(points, answer.task.points), line[comments])
        if marks.setdefault(key, mark) != mark:
            raise line.error(f"an earlier row gives {line[ids]} another mark for {answer.task.name}.")
    return marks


def read_decisions(sheet: Sheet, uploads: list[Upload], records: Records) -> dict[tuple[str, str], str]:
    """For each file that the instructor has decided on: a student's id, or IGNORE."""
    names, column = sheet.need("file", "arquivo"), sheet.need("decision", "decisão")
    versions, by_name, decisions = sheet.find(["version"]), {upload.file: upload for upload in uploads}, {}
    for line in (line for line in sheet.lines if line[column]):
        decision = IGNORE if fold(line[column]) in (IGNORE, "ignorar") else line[column]
        if not line[versions] and line[names] not in by_name:
            raise line.error(f"there is no file {line[names]!r} among the submissions.")
        if decision != IGNORE and records.roster and student_id(decision) not in records.roster:
            raise line.error(f"the decision must be an id from the roster or 'ignore', not {decision!r}.")
        decisions[line[names], line[versions].lower() or by_name[line[names]].version()] = decision
    return decisions


def _offer(records: Records, stem: str, header: list[str], rows: dict[str, list[Any]]) -> list[Path]:
    """Put each row on a sheet, and return the sheets that have them.

    A sheet that anyone has saved since is never written again: rows that it lacks go to a further one.
    """
    sheets = []
    for number in count(1):
        path = records.folder / f"{stem}{f'-{number}' if number > 1 else ''}.xlsx"
        written = records.sheets.get(path.name, {"sha256": None, "rows": []})
        if not path.exists() or sha256(path.read_bytes()).hexdigest() == written["sha256"]:
            break
        if rows.keys() & written["rows"]:
            sheets.append(path)
        rows = {label: row for label, row in rows.items() if label not in set(written["rows"])}
    if not rows:
        path.unlink(missing_ok=True)
        return sheets
    if not path.exists() or list(rows) != written["rows"]:
        content = xlsx_bytes([header, *rows.values()], stem)
        write(path, content)
        records.sheets[path.name] = {"sha256": sha256(content).hexdigest(), "rows": list(rows)}
    return [*sheets, path]


def offer_marks(records: Records, results: list[Result]) -> list[Path]:
    """The sheets with the written answers that await a mark, question by question."""
    rows = {}
    for position in range(len(results[0].answers)):
        for result in results:
            entry, answer = result.entry, result.answers[position]
            if result.is_settled and answer.points is None:
                task, version = answer.task, version_of(answer.replies)
                row = [
                    entry.student,
                    entry.name,
                    task.name,
                    task.points,
                    None,
                    "",
                    answer.replies[0].value,
                    version,
                ]
                rows[f"{student_id(entry.student)} {task.name} {version}"] = row
    header = ["student", "name", "exercise", "out of", "points", "comment", "answer", "version"]
    return _offer(records, "marks", header, rows)


def offer_review(records: Records, results: list[Result]) -> list[Path]:
    """The sheets with the files that await a decision."""
    doubtful = [(r.entry, r.entry.attempt) for r in results if r.entry.attempt and not r.is_settled]
    rows = {
        f"{a.file} {a.version}": [a.file, entry.student, entry.name, "", " ".join(entry.doubts), a.version]
        for entry, a in doubtful
    }
    return _offer(records, "review", ["file", "student", "name", "decision", "reason", "version"], rows)
