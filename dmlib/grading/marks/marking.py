"""Taking in the instructor's marks, and the answers that they copied from a paper exam."""

from dmlib.exercises.tasks import student_id
from dmlib.grading.assignment.key import Key
from dmlib.grading.intake.paper import read_paper, students_on
from dmlib.grading.intake.sheets import IDS, Line, Sheet, fold
from dmlib.grading.marks.answers import Answer
from dmlib.grading.marks.records import Mark, Records
from dmlib.grading.marks.scoring import Result
from dmlib.grading.marks.sheet_changes import Notes, Row, SheetChanges
from dmlib.grading.marks.versions import format1_version, is_format1, is_of_another_row
from dmlib.tables.numbers import typed_number
from dmlib.text.language import marked
from dmlib.text.messages import message
from dmlib.text.notices import Notice

CONFLICT = marked("an earlier row gives {id} another mark for {name}.")
MarkKey = tuple[str, str, str]  # the student, the exercise and the answer's version


class MarksReader:
    """Finds the answer that each row of a marks sheet is about."""

    def __init__(self, results: list[Result], records: Records) -> None:
        self.exercises = {fold(answer.task.name): i for i, answer in enumerate(results[0].answers)}
        self.names = ", ".join(answer.task.name for answer in results[0].answers)
        self.results: dict[str, dict[int, Result]] = {}  # each id's results, one for each file
        self.format1: dict[
            MarkKey, str
        ] = {}  # the present version of each answer, by its version in format 1
        for result in results:
            student = result.entry.work_key
            for known_as in {student_id(result.entry.student), *[student] * result.entry.is_first}:
                self.results.setdefault(known_as, {})[id(result.entry.attempt)] = result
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
            template = marked("there is no exercise {name!r}. The exercises are {names}.")
            raise line.error(message(template, name=exercise, names=self.names))
        first, *others = self.results[student].values()
        student, answer = first.entry.work_key, first.answers[self.exercises[fold(exercise)]]
        key = student, answer.task.name, version
        if version and not self._is_copied(key):
            present = student, answer.task.name, self.format1.get(key, version)
            return (present if present in self.marks else key), answer
        if others:
            template = marked(
                "student {id} has several files. First decide which one counts, in the review sheet."
            )
            raise line.error(message(template, id=typed))
        old = student, answer.task.name, format1_version(first.entry.attempt, answer.task.name)
        key = student, answer.task.name, answer.version
        return (old if old in self.marks and key not in self.marks else key), answer


def _edited(mark: Mark, row: Row, points: float | None) -> Mark:
    """A cell that was always blank leaves that part of the mark alone. One that was cleared removes it."""
    has_points, has_comment = (bool(now or before) for now, before in zip(row.cells, row.before, strict=True))
    return Mark(points if has_points else mark.points, row.cells[1] if has_comment else mark.comment)


def _note_change(key: MarkKey, old: Mark, new: Mark, notes: Notes) -> None:
    if old.points not in (None, new.points):
        template = (
            marked("{id} {name} from {old:g} to none")
            if new.points is None
            else marked("{id} {name} from {old:g} to {new:g}")
        )
        notes.replaced_marks.append(Notice(template, id=key[0], name=key[1], old=old.points, new=new.points))


def take_in_marks(sheet: Sheet, results: list[Result], records: Records, notes: Notes, found: bool) -> None:
    """Record a sheet's new marks, or raise an error that names the first row that cannot be right."""
    ids, names = sheet.need("student", *IDS, "aluno"), sheet.need("exercise", "exercício", "questão")
    points = sheet.need("points", "pontos", "nota", "mark")
    comments, versions = sheet.find(["comment", "comentário"]), sheet.find(["version"])
    rows: dict[str, tuple[str, Line, list[str]]] = {}
    for line in sheet.lines:
        label, cells = (
            f"{student_id(line[ids])} {fold(line[names])} {line[versions].lower()}",
            [line[points], line[comments]],
        )
        _, first, earlier = rows.setdefault(label, (label, line, cells))
        if cells[0] and earlier[0] and typed_number(cells[0]) != typed_number(earlier[0]):
            raise line.error(message(CONFLICT, id=line[ids], name=line[names]))
        both = [earlier[0] or cells[0], " ".join(dict.fromkeys(filter(None, [earlier[1], cells[1]])))]
        rows[label] = label, first if earlier[0] else line, both
    reader, changes = MarksReader(results, records), SheetChanges(sheet, list(rows.values()), records, found)
    given: dict[MarkKey, float] = {}
    for row in changes.rows:
        if row.cells == row.before:
            mark = records.marks.get(tuple(row.target or ()))  # type: ignore[arg-type]
            if not found and mark and row.cells[0] and typed_number(row.cells[0]) != mark.points:
                notes.overruled.append(f"{row.line[ids]} {row.line[names]}")
            continue
        key, answer = reader.answer(row.line, row.line[ids], row.line[names], row.line[versions].lower())
        value = row.line.mark(points, answer.task.points)
        if value is not None and given.setdefault(key, value) != value:
            raise row.line.error(message(CONFLICT, id=row.line[ids], name=answer.task.name))
        changes.record(row, key)
        old = records.marks.get(key, Mark(None))
        if old.points not in (None, value) and not changes.may_replace:
            notes.overruled.append(f"{row.line[ids]} {answer.task.name}")
            continue
        records.marks[key] = _edited(old, row, value)
        _note_change(key, old, records.marks[key], notes)
    records.marks = {key: mark for key, mark in records.marks.items() if mark != Mark(None)}
    notes.deleted += [" ".join(key[:2]) for key in changes.deleted() if tuple(key) in records.marks]


def take_in_paper(sheet: Sheet, key: Key, records: Records, notes: Notes) -> None:
    """Record the boxes of a paper exam. Its points are taken in as any other marks are."""
    records.roster = records.roster or students_on(sheet)
    taken = records.taken.setdefault(records.relative(sheet.path) + " (answers)", {})
    for (student, name), (boxes, is_begun) in read_paper(sheet, key).items():
        if is_begun and student not in records.roster:
            template = marked("{file} has answers of the id {id}, which is not on the roster.")
            raise ValueError(message(template, file=sheet.path.name, id=student))
        notes.partly_typed += [f"{records.roster[student].id} {name}"] if is_begun and boxes is None else []
        if boxes != taken.get(f"{student} {name}"):
            taken[f"{student} {name}"], answers = boxes, records.paper.setdefault(student, {})
            answers.update({name: boxes}) if boxes else answers.pop(name, None)
