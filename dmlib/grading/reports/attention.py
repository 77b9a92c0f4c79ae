"""What the instructor should be told after a grading, so that no score is lost in silence."""

from collections.abc import Iterator
from pathlib import Path

from dmlib.exercises.tasks import student_id
from dmlib.grading.marks.records import Mark, Records
from dmlib.grading.marks.scoring import Result

MOST_LISTED = 8


def listing(items: list[str]) -> str:
    more = len(items) - MOST_LISTED
    return ", ".join(items[:MOST_LISTED]) + f" and {more} more" * (more > 0)


def sheets_to_fill(review: list[Path], marks: list[Path]) -> Iterator[str]:
    for path in review:
        yield f"Settle the files in {path.name}, then grade again with --review {path}"
    for path in marks:
        yield f"Type the points of the written answers in {path.name}, then grade again with --marks {path}"


def replaced_marks(
    old: dict[tuple[str, str, str], Mark], new: dict[tuple[str, str, str], Mark]
) -> Iterator[str]:
    changes = [
        f"{key[0]} {key[1]} from {mark.points:g} to " + ("none" if now is None else f"{now:g}")
        for key, mark in old.items()
        if mark.points is not None and (now := new[key].points) != mark.points
    ]
    if changes:
        yield f"This sheet replaced earlier marks: {listing(changes)}."


def answers_to_look_at(records: Records, results: list[Result]) -> Iterator[str]:
    marked = {(student, name) for student, name, _ in records.marks}
    unmarked = [(r.entry.student, a) for r in results if r.is_settled for a in r.answers if not a.mark]
    changed = [f"{s} {a.task.name}" for s, a in unmarked if (student_id(s), a.task.name) in marked]
    if changed:
        yield f"These answers changed after you marked them, so those marks no longer count: {listing(changed)}."
    odd = [
        f"{s} {a.task.name}"
        for s, a in unmarked
        if a.verdict is not None and a.verdict.outcome == "malformed"
    ]
    if odd:
        yield f"These answers got 0 for their form, and may deserve a mark from you: {listing(odd)}."
