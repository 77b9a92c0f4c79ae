"""From a student's answers and the instructor's marks to points and a status."""

from dataclasses import dataclass, replace

from dmlib.exercises.tasks import student_id
from dmlib.grading.assignment.key import Key
from dmlib.grading.execution.runs import Run
from dmlib.grading.intake.submissions import Submission
from dmlib.grading.marks.answers import Answer, judge, judge_paper
from dmlib.grading.marks.entries import Entry
from dmlib.grading.marks.records import Records
from dmlib.grading.marks.totals import Changes, changes_for
from dmlib.grading.marks.versions import format1_version, version_of


def _sum(answers: list[Answer]) -> float | None:
    points = [answer.points for answer in answers]
    return None if None in points else round(sum(p for p in points if p is not None), 9)


@dataclass(frozen=True)
class Result:
    """A row of the grades. A score that is not known is None."""

    entry: Entry
    answers: list[Answer]
    changes: Changes = Changes()

    @property
    def run(self) -> Run | None:
        return self.entry.attempt.run if self.entry.attempt else None

    @property
    def submission(self) -> Submission | None:
        return self.entry.attempt.submission if self.entry.attempt else None

    @property
    def has_work(self) -> bool:
        """Whether a notebook ran, or the instructor has typed something from a paper or a PDF."""
        return any(answer.verdict is not None or answer.is_marked for answer in self.answers)

    @property
    def status(self) -> str:
        attempt, is_complete = self.entry.attempt, self.earned is not None
        if (
            attempt and self.entry.doubts and (self.run or not is_complete)
        ):  # complete marks by hand settle a file
            return "review" if attempt.readable else "unreadable"
        if not self.has_work:
            return "missing"
        return "graded" if is_complete and self.changes.penalty is not None else "unmarked"

    @property
    def is_settled(self) -> bool:
        """Whether it is certain whose work this is."""
        return self.status in ("graded", "unmarked")

    @property
    def auto_points(self) -> float | None:
        known = self.is_settled or self.run
        return _sum([answer for answer in self.answers if answer.task.kind != "explain"]) if known else None

    @property
    def earned(self) -> float | None:
        return _sum(self.answers)

    @property
    def penalty(self) -> float:
        """The points really lost for lateness, which are never more than those earned."""
        return min(self.changes.penalty or 0, self.earned or 0)

    @property
    def total(self) -> float | None:
        """The points earned, less the penalty and with the adjustment, kept between 0 and the maximum."""
        if self.status != "graded" or self.earned is None:
            return None
        most = sum(answer.task.points for answer in self.answers)
        return min(max(self.earned - self.penalty + self.changes.adjustment, 0), most)


def works(results: list[Result]) -> list[Result]:
    """One result for each piece of work whose owner is certain: a team's counts once."""
    return [result for result in results if result.is_settled and result.entry.is_first]


def score(entry: Entry, key: Key, records: Records) -> Result:
    """The result before the instructor's marks. An answer copied from paper takes the place of a notebook's."""
    attempt, paper, answers = entry.attempt, records.paper.get(student_id(entry.student), {}), []
    for task in key.tasks:
        if task.name in paper:
            answer = judge_paper(task, key, entry.student, paper[task.name])
        elif attempt and attempt.run and attempt.submission:
            answer = judge(task, key, attempt.student, attempt.run, attempt.submission)
        else:
            answer = Answer(task, key.variant(entry.work_id, task.name) if entry.work_id else None)
        answers.append(replace(answer, version=version_of(entry.work_key, answer)))
    return Result(entry, answers)


def with_marks(result: Result, key: Key, records: Records) -> Result:
    """The result after all that the instructor has said."""

    def marked(answer: Answer) -> Answer:
        versions = answer.version, format1_version(result.entry.attempt, answer.task.name)
        found = (
            records.marks.get((result.entry.work_key, answer.task.name, version)) for version in versions
        )
        return replace(answer, mark=next(filter(None, found), None))

    result = Result(
        result.entry, list(map(marked, result.answers)), changes_for(result.entry, records.policy)
    )
    annulled = key.annulled if result.has_work else []
    return replace(result, answers=[replace(a, is_annulled=a.task.name in annulled) for a in result.answers])
