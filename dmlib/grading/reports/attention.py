"""What the instructor should be told after a grading, so that no score is lost in silence."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from dmlib.exercises.tasks import student_id
from dmlib.grading.assignment.key import Key
from dmlib.grading.execution.pool import Attempt
from dmlib.grading.marks.answers import Answer
from dmlib.grading.marks.records import Records
from dmlib.grading.marks.scoring import Result, works
from dmlib.grading.marks.sheet_changes import Notes
from dmlib.grading.reports.class_errors import suspect_exercises
from dmlib.grading.reports.other_ids import Fit, fits_to_other_ids
from dmlib.grading.reports.platforms import Upload
from dmlib.grading.reports.returning import label
from dmlib.grading.reports.similarity import Alike, alike
from dmlib.tables.outputs import KEPT, OutputFolder
from dmlib.text.language import marked
from dmlib.text.notation import decimal
from dmlib.text.notices import Notice

MOST_LISTED = 8
STRUGGLING = 0.5  # of the points
SHORT_ANSWER = 12  # words


@dataclass(frozen=True)
class Evidence:
    """What the report shows side by side."""

    alike: list[Alike]
    fits: list[Fit]

    @classmethod
    def of(cls, key: Key, results: list[Result]) -> "Evidence":
        return cls(alike(key, results), fits_to_other_ids(results, key))


def about(template: str, items: Sequence[object], **slots: object) -> Iterator[Notice]:
    """A sentence that lists some ``{items}``, or nothing if there are none."""
    if items:
        listed, more = tuple(items[:MOST_LISTED]), len(items) - MOST_LISTED
        listing = Notice("{items} and {more} more", items=listed, more=more) if more > 0 else listed
        yield Notice(template, items=listing, **slots)


def _answers(results: list[Result]) -> list[tuple[Result, Answer]]:
    return [(result, answer) for result in works(results) for answer in result.answers]


def _labels(pairs: list[tuple[Result, Answer]]) -> list[str]:
    return [f"{result.entry.work_id} {answer.task.name}" for result, answer in pairs]


def on_sheets(notes: Notes) -> Iterator[Notice]:
    yield from about(marked("Your sheets replaced earlier marks: {items}."), notes.replaced_marks)
    yield from about(
        marked("Your sheets replaced earlier decisions on these files: {items}."), notes.replaced_decisions
    )
    yield from about(
        marked("These rows are older than what another sheet says, so they do not count: {items}."),
        notes.overruled,
    )
    yield from about(
        marked(
            "These rows were deleted from their sheets, but what you typed in them still counts: {items}. "
            "To withdraw one, put the row back with those cells empty."
        ),
        notes.deleted,
    )
    yield from about(
        marked("Only some boxes of these answers are typed. Type - for a blank box: {items}."),
        notes.partly_typed,
    )


def may_answer_elsewhere(result: Result) -> bool:
    """Whether a written answer is blank or very short, and the notebook has prose in another place."""
    texts = [a.replies[0].value or "" for a in result.answers if a.task.kind == "explain" and a.replies]
    is_short = any(len(text.split()) < SHORT_ANSWER for text in texts)
    return bool(is_short and result.submission and result.submission.remarks)


def to_look_at(results: list[Result]) -> list[tuple[Result, Answer]]:
    """The answers that got 0 without being judged on their value."""

    def is_unjudged(answer: Answer) -> bool:
        raised = answer.outcome == "wrong" and answer.replies[0].status == "error"
        return answer.outcome in ("malformed", "failed", "forbidden") or bool(answer.problem) or raised

    return [
        (result, a) for result, a in _answers(results) if a.points == 0 and not a.is_marked and is_unjudged(a)
    ]


def _on_answers(records: Records, results: list[Result]) -> Iterator[Notice]:
    pairs, with_marks = _answers(results), {(student, name) for student, name, _ in records.marks}
    changed = [(r, a) for r, a in pairs if not a.mark and (r.entry.work_key, a.task.name) in with_marks]
    yield from about(
        marked("These answers changed after you marked them, so those marks no longer count: {items}."),
        _labels(changed),
    )
    yield from about(
        marked(
            "These answers are in doubt, so their students' totals are not final. written.html says why: {items}."
        ),
        _labels([(result, a) for result, a in pairs if a.doubt and not a.is_marked]),
    )
    yield from about(
        marked(
            "These answers got 0 for their form or for an error, and may deserve a mark from you: {items}."
        ),
        _labels(to_look_at(results)),
    )
    yield from about(
        marked(
            "These written answers have more text than an earlier dmlib showed you. Your marks still count: {items}."
        ),
        _labels([(r, a) for r, a in pairs if _was_marked_on_less(r, a, records)]),
    )
    blank = [
        (r, a) for r, a in pairs if a.task.kind == "explain" and a.outcome == "blank" and not a.is_marked
    ]
    yield from about(
        marked(
            "These written answers are blank, but their notebooks have text elsewhere. See written.html: {items}."
        ),
        _labels([(result, a) for result, a in blank if may_answer_elsewhere(result)]),
    )
    yield from about(
        marked(
            "These students have both a notebook and answers typed from paper. The paper counts: {items}."
        ),
        [label(result) for result in results if result.run and any(a.is_on_paper for a in result.answers)],
    )


def _was_marked_on_less(result: Result, answer: Answer, records: Records) -> bool:
    """Whether a written answer's mark is from format 1, and was given for only a part of its text."""
    name = answer.task.name
    if not (answer.is_written and answer.mark and result.run and result.submission):
        return False
    reply = result.run.replies[name][0]
    shown = reply.value if reply.status == "read" else result.submission.format1_texts[name]
    is_current = (result.entry.work_key, name, answer.version) in records.marks
    return not is_current and shown.split() != answer.replies[0].value.split()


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
        for r, a in _answers(results)
        if a.task.name in key.amended and a.is_marked and not a.is_annulled
    ]
    yield from about(
        marked("You gave points by hand where the key was amended. Check that they still hold: {items}."),
        _labels([(result, answer) for result, answer in by_hand if answer.points != answer.automatic_points]),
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
    yield from _on_answers(records, results)
    yield from _on_ids(results, evidence.fits)
    yield from _on_lateness(records, results)
    yield from about(
        marked(
            "These accounts share a team's file and get its grade in the upload. No roster says who they are: {items}."
        ),
        [account.name or account.number for result in works(results) for account in result.entry.unlisted],
    )
    yield from _on_class(key, results, evidence)


def on_extras(extras: list[Attempt], results: list[Result]) -> Iterator[Notice]:
    """``extras`` are the files that came with a notebook, such as a PDF or Moodle's online text."""
    senders = {attempt.sender.id for attempt in extras if attempt.sender}
    blank = [
        (r, a)
        for r, a in _answers(results)
        if a.task.kind == "explain" and a.outcome == "blank" and not a.is_marked
    ]
    yield from about(
        marked(
            "These written answers are blank and got 0, but another file from their sender may hold them: {items}."
        ),
        _labels(
            [(result, a) for result, a in blank if result.entry.sender and result.entry.sender.id in senders]
        ),
    )
    yield from about(
        marked("These files came with a notebook, and were not read: {items}."), [a.file for a in extras]
    )


def on_upload(upload: Upload) -> Iterator[Notice]:
    yield Notice("Grades in the file to upload: {count}.", count=len(upload.entered))
    yield from about(
        marked(
            "These students cannot be matched to a row of the worksheet, so enter their grades by hand: {items}."
        ),
        upload.without_row,
    )
    yield from about(
        marked("The platform has these students as EX or N/A, which was left as it is: {items}."),
        upload.excused,
    )
    yield from about(
        marked("The upload changes grades that the platform already has: {items}."), upload.replaced
    )


def on_kept(folder: OutputFolder) -> Iterator[Notice]:
    return about(
        marked(
            "These files may have been edited, so they were moved to {folder} and written again: {items}. "
            "To change a score, give a mark."
        ),
        [path.name for path in folder.kept],
        folder=folder.path / KEPT,
    )
