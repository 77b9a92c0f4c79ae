"""From a student's replies and the instructor's marks to points and a status."""

import json
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from dmlib.exercises.replies import Reply
from dmlib.exercises.tasks import Task, Variant, student_id
from dmlib.exercises.verdicts import Verdict, judge_function, judge_value
from dmlib.grading.assignment.key import COLUMNS_AFTER, COLUMNS_BEFORE, Key
from dmlib.grading.marks.matching import Entry
from dmlib.grading.marks.records import Mark, Records


def version_of(replies: list[Reply]) -> str:
    """A short fingerprint of an answer. A mark belongs to the answer that was marked, not to a later one."""
    return "v" + sha256(json.dumps([reply.value for reply in replies]).encode()).hexdigest()[:8]


@dataclass(frozen=True)
class Answer:
    """One student's answer to one exercise. Without a notebook that ran, it has no variant and no verdict."""

    task: Task
    variant: Variant | None
    replies: list[Reply]
    verdict: Verdict | None
    mark: Mark | None

    @property
    def is_written(self) -> bool:
        """Whether there is a text for a person to mark."""
        return self.task.kind == "explain" and self.verdict is not None and self.verdict.outcome != "blank"

    @property
    def points(self) -> float | None:
        if self.mark and self.mark.points is not None:
            return self.mark.points
        if self.verdict is None or self.is_written:
            return None
        return self.task.points if self.verdict else 0


def _sum(answers: list[Answer]) -> float | None:
    points = [answer.points for answer in answers]
    return None if None in points else sum(p for p in points if p is not None)


@dataclass(frozen=True)
class Result:
    """A row of the grades. A score that is not known is None."""

    entry: Entry
    answers: list[Answer]

    @property
    def status(self) -> str:
        attempt = self.entry.attempt
        if _sum(self.answers) is not None and not (attempt and attempt.run):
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
        known = self.is_settled or any(answer.verdict is not None for answer in self.answers)
        return _sum([answer for answer in self.answers if answer.task.kind != "explain"]) if known else None

    @property
    def total(self) -> float | None:
        return _sum(self.answers) if self.status == "graded" else None

    @property
    def notes(self) -> list[str]:
        attempt = self.entry.attempt
        return attempt.run.notes if attempt and attempt.run else []


def score(entry: Entry, key: Key, records: Records) -> Result:
    attempt, answers = entry.attempt, []
    variants = key.variants(attempt.student) if attempt and attempt.run else {}
    for task in key.tasks:
        replies = attempt.run.replies[task.name] if attempt and attempt.run else []
        variant, verdict = variants.get(task.name), None
        if variant and task.kind == "implement":
            verdict = judge_function(task, variant, replies)
        elif variant:
            verdict = judge_value(task, variant, replies[0])
        mark = records.marks.get((student_id(entry.student), task.name, version_of(replies)))
        answers.append(Answer(task, variant, replies, verdict, mark))
    return Result(entry, answers)


def grade_rows(key: Key, results: list[Result]) -> list[list[Any]]:
    """The header and rows of grades.csv."""
    rows: list[list[Any]] = [[*COLUMNS_BEFORE, *(task.name for task in key.tasks), *COLUMNS_AFTER]]
    for result in results:
        entry = result.entry
        late = {True: "yes", False: "no", None: ""}[entry.sender.late if entry.sender else None]
        reason = "" if result.is_settled else " ".join(entry.doubts)
        rows.append(
            [entry.student, entry.name, entry.attempt.file if entry.attempt else "", result.status, late]
            + [answer.points for answer in result.answers]
            + [result.auto_points, key.auto_max, result.total, key.total_max, reason]
        )
    return rows
