"""From a student's answers and the instructor's marks to points and a status."""

from dataclasses import dataclass, replace

from dmlib.exercises.tasks import student_id
from dmlib.grading.assignment.key import Key
from dmlib.grading.execution.runs import Run
from dmlib.grading.intake.submissions import Submission
from dmlib.grading.marks.answers import Answer, judge
from dmlib.grading.marks.matching import Entry
from dmlib.grading.marks.records import Records
from dmlib.grading.marks.versions import format1_version, version_of


def _sum(answers: list[Answer]) -> float | None:
    points = [answer.points for answer in answers]
    return None if None in points else sum(p for p in points if p is not None)


@dataclass(frozen=True)
class Result:
    """A row of the grades. A score that is not known is None."""

    entry: Entry
    answers: list[Answer]

    @property
    def run(self) -> Run | None:
        return self.entry.attempt.run if self.entry.attempt else None

    @property
    def submission(self) -> Submission | None:
        return self.entry.attempt.submission if self.entry.attempt else None

    @property
    def status(self) -> str:
        attempt = self.entry.attempt
        if _sum(self.answers) is not None and not self.run:
            return "graded"  # wholly by hand, from paper or a PDF
        if attempt is None:
            return "missing"
        if self.entry.doubts:
            return "review" if attempt.readable else "unreadable"
        return "unmarked" if _sum(self.answers) is None else "graded"

    @property
    def is_settled(self) -> bool:
        """Whether it is certain whose work this is."""
        return self.status in ("graded", "unmarked")

    @property
    def auto_points(self) -> float | None:
        known = self.is_settled or self.run
        return _sum([answer for answer in self.answers if answer.task.kind != "explain"]) if known else None

    @property
    def total(self) -> float | None:
        return _sum(self.answers) if self.status == "graded" else None


def score(entry: Entry, key: Key) -> Result:
    """The result before the instructor's marks."""
    attempt, answers = entry.attempt, [Answer(task) for task in key.tasks]
    if attempt and attempt.run and attempt.submission:
        answers = [judge(task, key, attempt.student, attempt.run, attempt.submission) for task in key.tasks]
    return Result(entry, [replace(a, version=version_of(student_id(entry.student), a)) for a in answers])


def with_marks(result: Result, records: Records) -> Result:
    def marked(answer: Answer) -> Answer:
        student, name = student_id(result.entry.student), answer.task.name
        versions = answer.version, format1_version(result.entry.attempt, name)
        found = (records.marks.get((student, name, version)) for version in versions)
        return replace(answer, mark=next(filter(None, found), None))

    return Result(result.entry, list(map(marked, result.answers)))
