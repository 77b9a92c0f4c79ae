"""What the instructor should be told after a grading, so that no score is lost in silence."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from dmlib.exercises.tasks import student_id
from dmlib.grading.assignment.key import Key
from dmlib.grading.marks.answers import Answer
from dmlib.grading.marks.marking import MarkKey
from dmlib.grading.marks.other_ids import id_that_fits
from dmlib.grading.marks.records import Mark, Records
from dmlib.grading.marks.scoring import Result
from dmlib.grading.reports.platforms import Upload
from dmlib.text.messages import message

MOST_LISTED = 8


def about(template: str, items: list[str], **slots: object) -> Iterator[str]:
    """A sentence that lists some ``{items}``, or nothing if there are none."""
    if items:
        listing, more = ", ".join(items[:MOST_LISTED]), len(items) - MOST_LISTED
        listing = message("{items} and {more} more", items=listing, more=more) if more > 0 else listing
        yield message(template, items=listing, **slots)


def _answers(results: list[Result]) -> list[tuple[Result, Answer]]:
    return [(result, answer) for result in results if result.is_settled for answer in result.answers]


def _labels(pairs: list[tuple[Result, Answer]]) -> list[str]:
    return [f"{result.entry.student} {answer.task.name}" for result, answer in pairs]


def _names(results: list[Result]) -> list[str]:
    return [f"{result.entry.student} {result.entry.name}".strip() for result in results]


def sheets_to_fill(review: list[Path], marks: list[Path]) -> Iterator[str]:
    for path in review:
        yield message(
            "Settle the files in {name}, then grade again with --review {path}", name=path.name, path=path
        )
    for path in marks:
        yield message(
            "Type the points in {name}, then grade again with --marks {path}", name=path.name, path=path
        )


def replaced_marks(old: Mapping[MarkKey, Mark], new: Mapping[MarkKey, Mark]) -> Iterator[str]:
    changes = [
        message(
            "{id} {exercise} from {old:g} to none"
            if now is None
            else "{id} {exercise} from {old:g} to {new:g}",
            id=key[0],
            exercise=key[1],
            old=mark.points,
            new=now,
        )
        for key, mark in old.items()
        if mark.points is not None and (now := new[key].points) != mark.points
    ]
    return about("This sheet replaced earlier marks: {items}.", changes)


def to_look_at(results: list[Result]) -> list[tuple[Result, Answer]]:
    """The answers that got 0 without being judged on their value."""
    zeros = ((result, a) for result, a in _answers(results) if a.points == 0 and not a.is_marked)
    return [
        (result, a) for result, a in zeros if a.outcome in ("malformed", "failed", "forbidden") or a.problem
    ]


def on_answers(records: Records, results: list[Result]) -> Iterator[str]:
    pairs, marked = _answers(results), {(student, name) for student, name, _ in records.marks}
    changed = [
        (r, a) for r, a in pairs if not a.mark and (student_id(r.entry.student), a.task.name) in marked
    ]
    yield from about(
        "These answers changed after you marked them, so those marks no longer count: {items}.",
        _labels(changed),
    )
    yield from about(
        "These answers are in doubt, so their students' totals are not final. written.html says why: {items}.",
        _labels([(result, a) for result, a in pairs if a.doubt and not a.is_marked]),
    )
    yield from about(
        "These answers got 0 for their form or for an error, and may deserve a mark from you: {items}.",
        _labels(to_look_at(results)),
    )
    yield from about(
        "These written answers have more text than an earlier dmlib showed you. Your marks still count: {items}.",
        _labels([(r, a) for r, a in pairs if _was_marked_on_less(r, a, records)]),
    )
    blank = [
        (r, a) for r, a in pairs if a.task.kind == "explain" and a.outcome == "blank" and not a.is_marked
    ]
    yield from about(
        "These written answers are blank, but their notebooks have text elsewhere. See written.html: {items}.",
        _labels([(result, a) for result, a in blank if result.submission and result.submission.remarks]),
    )


def _was_marked_on_less(result: Result, answer: Answer, records: Records) -> bool:
    """Whether a written answer's mark is from format 1, and was given for only a part of its text."""
    name = answer.task.name
    if not (answer.is_written and answer.mark and result.run and result.submission):
        return False
    reply = result.run.replies[name][0]
    shown = reply.value if reply.status == "read" else result.submission.format1_texts[name]
    is_current = (student_id(result.entry.student), name, answer.version) in records.marks
    return not is_current and shown.split() != answer.replies[0].value.split()


def on_ids(key: Key, results: list[Result]) -> Iterator[str]:
    changed, fitting = [], []
    for result in results:
        if (attempt := result.entry.attempt) and result.run and result.submission:
            saved = {receipt.student for receipt in result.submission.receipts.values()}
            saved |= {answer.seen.student for answer in result.answers if answer.seen}
            if others := saved - {student_id(attempt.student)}:
                changed.append(f"{result.entry.student} ({min(others)})")
            elif other := id_that_fits(result, key):
                fitting.append(f"{result.entry.student} ({other})")
    yield from about(
        "These students changed their id after answering. The earlier id is in brackets: {items}.", changed
    )
    yield from about(
        "These students' wrong answers are right for the id in brackets. They may have mistyped or corrected "
        "their id, or have a classmate's answers: {items}.",
        fitting,
    )


def on_machine(results: list[Result]) -> Iterator[str]:
    users, cut_short = defaultdict(list), []
    for result in results:
        if (attempt := result.entry.attempt) and attempt.run:
            for package in attempt.run.missing_packages:
                users[package].append(result.entry.student or attempt.file)
            cut_short += [result.entry.student or attempt.file] * attempt.run.was_cut_short
    yield from about(
        "The notebooks of {items} import Colab's own module. It exists only in Colab, so do not install it.",
        sorted({*users.pop("google", []), *users.pop("google.colab", [])}),
    )
    for package in sorted(users, key=lambda package: -len(users[package]))[:MOST_LISTED]:
        yield from about(
            "The notebooks of {items} import {package}, which failed on this machine. "
            "If you know and allow that package, install it: the next grading runs them again.",
            users[package],
            package=package,
        )
    yield from about(
        "The notebooks of {items} waited too long or were ended by the system, which may be this machine's fault. "
        "The next grading runs them again.",
        cut_short,
    )


def on_upload(upload: Upload, path: Path) -> Iterator[str]:
    yield message(
        "Upload {path}, which has the grades of {count} students.", path=path, count=len(upload.entered)
    )
    yield from about(
        "No row of the worksheet is surely theirs, so enter these grades by hand: {items}.",
        _names(upload.without_row),
    )
    yield from about(
        "The platform has these students as EX or N/A, which was left as it is: {items}.",
        _names(upload.excused),
    )
