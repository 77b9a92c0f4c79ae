"""Reading the two sheets that an instructor fills in: marks, and decisions on doubtful files."""

from dmlib.exercises.tasks import student_id
from dmlib.grading.execution.pool import IGNORE
from dmlib.grading.intake.sheets import IDS, Line, Sheet, fold
from dmlib.grading.intake.uploads import Upload
from dmlib.grading.marks.answers import Answer
from dmlib.grading.marks.records import Mark, Records
from dmlib.grading.marks.scoring import Result
from dmlib.grading.marks.versions import format1_version, is_format1, is_of_another_row
from dmlib.text.messages import message

MarkKey = tuple[str, str, str]  # the student, the exercise and the answer's version


class MarksReader:
    """Finds the answer that each row of a marks sheet is about."""

    def __init__(self, results: list[Result], records: Records) -> None:
        self.exercises = {fold(answer.task.name): i for i, answer in enumerate(results[0].answers)}
        self.names = ", ".join(answer.task.name for answer in results[0].answers)
        self.results: dict[str, list[Result]] = {}
        self.format1: dict[
            MarkKey, str
        ] = {}  # the present version of each answer, by its version in format 1
        for result in results:
            student = student_id(result.entry.student)
            self.results.setdefault(student, []).append(result)
            for answer in result.answers:
                old = format1_version(result.entry.attempt, answer.task.name)
                self.format1[student, answer.task.name, old] = answer.version
        offered = (
            label.rsplit(" ", 2) for sheet in records.sheets.values() for label in sheet.get("rows", [])
        )
        self.known = {*self.format1, *records.marks, *map(tuple, offered)}
        self.known_versions = {known[-1] for known in self.known}
        self.marks = records.marks

    def _is_copied(self, key: MarkKey) -> bool:
        """Whether the version came along when the instructor copied another row."""
        student, exercise, version = key
        if is_format1(version):
            return key not in self.known and version in self.known_versions
        return is_of_another_row(version, student, exercise)

    def answer(self, line: Line, typed: str, exercise: str, version: str) -> tuple[MarkKey, Answer]:
        student = student_id(typed)
        if not student or student not in self.results:
            raise line.error(message("there is no student {id!r} in this class.", id=typed))
        if fold(exercise) not in self.exercises:
            template = "there is no exercise {name!r}. The exercises are {names}."
            raise line.error(message(template, name=exercise, names=self.names))
        answer = self.results[student][0].answers[self.exercises[fold(exercise)]]
        key = student, answer.task.name, version
        if version and not self._is_copied(key):
            present = student, answer.task.name, self.format1.get(key, version)
            return (present if present in self.marks else key), answer
        if len(self.results[student]) > 1:
            template = "student {id} has several files. Settle which counts first, with --review."
            raise line.error(message(template, id=typed))
        return (student, answer.task.name, answer.version), answer


def read_marks(sheet: Sheet, results: list[Result], records: Records) -> dict[MarkKey, Mark]:
    """The marks of a sheet, or an error that names the first row that cannot be right."""
    ids, exercises = sheet.need("student", *IDS, "aluno"), sheet.need("exercise", "exercício", "questão")
    points = sheet.need("points", "pontos", "nota", "mark")
    comments, versions = sheet.find(["comment", "comentário"]), sheet.find(["version"])
    reader, marks = MarksReader(results, records), dict[MarkKey, Mark]()
    for line in (line for line in sheet.lines if line[points] or line[comments]):
        key, answer = reader.answer(line, line[ids], line[exercises], line[versions].lower())
        mark = Mark(line.mark(points, answer.task.points), line[comments])
        if marks.setdefault(key, mark) != mark:
            template = "an earlier row gives {id} another mark for {exercise}."
            raise line.error(message(template, id=line[ids], exercise=answer.task.name))
    return marks


def read_decisions(sheet: Sheet, uploads: list[Upload], records: Records) -> dict[tuple[str, str], str]:
    """For each file that the instructor has decided on, by its name and version: a student's id, or IGNORE."""
    names, column = sheet.need("file", "arquivo"), sheet.need("decision", "decisão")
    versions, by_name = sheet.find(["version"]), {upload.file: upload for upload in uploads}
    # A row that was copied has the version of the row that it was copied from.
    offered = {label for written in records.sheets.values() for label in written.get("rows", [])}
    decisions = {}
    for line in (line for line in sheet.lines if line[column]):
        file, version = line[names], line[versions].lower()
        decision = IGNORE if fold(line[column]) in (IGNORE, "ignorar") else line[column]
        is_copied = f"{file} {version}" not in offered and any(
            label.endswith(f" {version}") for label in offered
        )
        if (not version or is_copied) and file not in by_name:
            raise line.error(message("there is no file {file!r} among the submissions.", file=file))
        if decision != IGNORE and records.roster and student_id(decision) not in records.roster:
            template = "the decision must be an id from the roster or 'ignore', not {decision!r}."
            raise line.error(message(template, decision=decision))
        decisions[file, by_name[file].version() if is_copied or not version else version] = decision
    return decisions
