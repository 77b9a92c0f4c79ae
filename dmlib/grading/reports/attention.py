"""What the instructor should be told about a class's results, so that no score is lost in silence."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from dmlib.exercises.tasks import student_id
from dmlib.grading.assignment.key import Key
from dmlib.grading.marks.records import Records
from dmlib.grading.marks.scoring import Result, works
from dmlib.grading.reports.answer_notices import all_answers, answer_labels, on_answers
from dmlib.grading.reports.class_errors import suspect_exercises
from dmlib.grading.reports.other_ids import Fit, fits_to_other_ids
from dmlib.grading.reports.returning import label
from dmlib.grading.reports.similarity import Alike, alike
from dmlib.text.language import marked
from dmlib.text.notation import decimal
from dmlib.text.notices import MOST_LISTED, Notice, about

STRUGGLING = 0.5  # of the points


@dataclass(frozen=True)
class Evidence:
    """What the report shows side by side."""

    alike: list[Alike]
    fits: list[Fit]

    @classmethod
    def of(cls, key: Key, results: list[Result]) -> "Evidence":
        return cls(alike(key, results), fits_to_other_ids(results, key))


def _on_ids(results: list[Result], fits: list[Fit]) -> Iterator[Notice]:
    changed = []
    for result in (result for result in results if result.entry.is_first):
        if (attempt := result.entry.attempt) and result.run and result.submission:
            saved = {receipt.student for receipt in result.submission.receipts.values()}
            saved |= {answer.seen.student for answer in result.answers if answer.seen}
            if others := saved - {student_id(attempt.student)}:
                changed.append(f"{result.entry.work_id} ({min(others)})")
    yield from about(
        marked("These students changed their id after answering. The earlier id is in brackets: {items}."),
        changed,
    )
    yield from about(
        marked(
            "These students' wrong answers are right for the id in brackets. They may have mistyped their id: {items}."
        ),
        [f"{fit.result.entry.work_id} ({fit.other})" for fit in fits if not fit.classmate],
    )
    yield from about(
        marked(
            "These students' wrong answers are right for the classmate in brackets. The report shows them: {items}."
        ),
        [f"{fit.result.entry.work_id} ({fit.classmate.entry.work_id})" for fit in fits if fit.classmate],
    )


def _on_class(key: Key, results: list[Result], evidence: Evidence) -> Iterator[Notice]:
    yield from suspect_exercises(key, results)
    by_hand = [
        (r, a)
        for r, a in all_answers(results)
        if a.task.name in key.amended and a.is_marked and not a.is_annulled
    ]
    yield from about(
        marked("You gave points by hand where the key was amended. Check that they still hold: {items}."),
        answer_labels(
            [(result, answer) for result, answer in by_hand if answer.points != answer.automatic_points]
        ),
    )
    groups = [
        (group.task.name, [result.entry.work_id for result, _ in group.texts]) for group in evidence.alike
    ]
    yield from about(
        marked(
            "These answers are nearly the same. The report shows them side by side, and no mark was changed: {items}."
        ),
        [f"{name} ({' = '.join(ids[:4])}{' …' * (len(ids) > 4)})" for name, ids in groups],
    )
    shares = [
        (
            result,
            result.earned / key.total_max if result.earned is not None else result.auto_points / key.auto_max,
        )
        for result in results
        if result.is_settled
        and result.auto_points is not None
        and (key.auto_max or result.earned is not None)
    ]
    lowest = sorted((pair for pair in shares if pair[1] < STRUGGLING), key=lambda pair: pair[1])
    yield from about(
        marked("These students earned under half of the points marked so far, and may need help: {items}."),
        [f"{label(result)} ({share:.0%})" for result, share in lowest],
    )


def _on_lateness(records: Records, results: list[Result]) -> Iterator[Notice]:
    late = [result for result in works(results) if result.changes.late]
    days = [
        Notice("{id} (days: {days:g})", id=r.entry.work_id, days=r.changes.days_late)
        if r.changes.days_late
        else r.entry.work_id
        for r in late
        if not r.changes.penalty
    ]
    yield from about(marked("This work is late. No penalty applies: {items}."), days)
    yield from about(
        marked("This work is late, and has the penalty in brackets: {items}."),
        [f"{r.entry.work_id} ({decimal(r.changes.penalty, 2)})" for r in late if r.changes.penalty],
    )
    yield from about(
        marked("The platform's files do not say how late this work is, so its total is not final: {items}."),
        [result.entry.work_id for result in works(results) if result.changes.penalty is None],
    )


def _on_machine(results: list[Result]) -> Iterator[Notice]:
    users, cut_short = defaultdict(list), []
    for result in (result for result in results if result.entry.is_first):
        if (attempt := result.entry.attempt) and attempt.run:
            for package in attempt.run.missing_packages:
                users[package].append(result.entry.student or attempt.file)
            cut_short += [result.entry.student or attempt.file] * attempt.run.was_cut_short
    yield from about(
        marked(
            "The notebooks of {items} import Colab's own module. It exists only in Colab, so do not install it."
        ),
        sorted({*users.pop("google", []), *users.pop("google.colab", [])}),
    )
    for package in sorted(users, key=lambda package: -len(users[package]))[:MOST_LISTED]:
        yield from about(
            marked(
                "The notebooks of {items} import {package}, which failed on this machine. "
                "If you know and allow that package, install it: the next grading runs them again."
            ),
            users[package],
            package=package,
        )
    yield from about(
        marked(
            "The notebooks of {items} waited too long or were ended by the system, perhaps because of this machine. "
            "The next grading runs them again."
        ),
        cut_short,
    )


def on_results(key: Key, records: Records, results: list[Result], evidence: Evidence) -> Iterator[Notice]:
    had_page = {student_id(name.removesuffix(".html")) for name in records.pages}
    yield from about(
        marked(
            "These students had a file last time, and have none now: {items}. "
            "Unless you decided that, give all the class's zips and folders together."
        ),
        [
            r.entry.student
            for r in results
            if r.status == "missing" and student_id(r.entry.student) in had_page
        ],
    )
    yield from _on_machine(results)
    yield from on_answers(records, results)
    yield from _on_ids(results, evidence.fits)
    yield from _on_lateness(records, results)
    yield from about(
        marked(
            "These accounts share a team's file and get its grade in the upload. No roster says who they are: {items}."
        ),
        [account.name or account.number for result in works(results) for account in result.entry.unlisted],
    )
    yield from _on_class(key, results, evidence)
