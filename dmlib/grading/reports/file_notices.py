"""Notices about the files that a grading reads and writes: sheets, extra files and the upload."""

from collections.abc import Iterator

from dmlib.grading.execution.pool import Attempt
from dmlib.grading.marks.scoring import Result
from dmlib.grading.marks.sheet_changes import Notes
from dmlib.grading.reports.answer_notices import all_answers, answer_labels
from dmlib.grading.reports.platforms import Upload
from dmlib.tables.outputs import KEPT, OutputFolder
from dmlib.text.language import marked
from dmlib.text.notices import Notice, about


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


def on_extras(extras: list[Attempt], results: list[Result]) -> Iterator[Notice]:
    """``extras`` are the files that came with a notebook, such as a PDF or Moodle's online text."""
    senders = {attempt.sender.id for attempt in extras if attempt.sender}
    blank = [
        (r, a)
        for r, a in all_answers(results)
        if a.task.kind == "explain" and a.outcome == "blank" and not a.is_marked
    ]
    yield from about(
        marked(
            "These written answers are blank and got 0, but another file from their sender may hold them: {items}."
        ),
        answer_labels(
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
