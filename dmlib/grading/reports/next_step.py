"""The one thing that the instructor should do next."""

import shlex
from pathlib import Path

from dmlib.grading.intake.worksheets import Worksheet
from dmlib.grading.marks.scoring import Result
from dmlib.text.language import marked
from dmlib.text.messages import message

SETTINGS = marked(
    "If Moodle does not offer that, select 'Offline grading worksheet' and 'Feedback files' under 'Feedback types' in "
    "the assignment's settings."
)
REGRADE = marked(
    "If you have uploaded anything since you downloaded the worksheet, select 'Allow updating records that have been "
    "modified more recently…' ('Permitir a atualização dos registros…'), or Moodle changes no grade."
)


def next_step(
    folder: Path, results: list[Result], sheets: dict[str, list[Path]], worksheet: Worksheet | None
) -> str:
    """``sheets`` are those that await "review" and "marks"."""
    command = f"dmlib grade {shlex.quote(str(folder))}"  # not for users
    senders = [result.entry.sender for result in results if result.entry.sender]
    is_on_moodle = any(sender.is_on_moodle for sender in senders)
    unknown = [result for result in results if result.is_settled and result.changes.penalty is None]
    download = message(
        "Download the grading worksheet from Moodle, then run: {command} --worksheet FILE.csv\n{settings}",
        command=command,
        settings=message(SETTINGS),
    )
    unsettled = [r.entry.sender for r in results if r.status == "review" and r.entry.sender]
    # Without the worksheet, every group's file is in review.
    if is_on_moodle and not worksheet and (unknown or 1 < len(unsettled) == len(senders)):
        return download
    if sheets["review"]:
        template = marked("Type a decision for each file in {sheet}, save it, then run: {command}")
        return message(template, sheet=sheets["review"][0], command=command)
    if sheets["marks"]:
        template = marked("Read {page}, type the points in {sheet}, save it, then run: {command}")
        return message(template, page=folder / "written.html", sheet=sheets["marks"][0], command=command)
    if any(result.is_settled and result.earned is None for result in results):
        return message(
            "Type the rest of the answers or points in the exam's sheet, then run: {command}", command=command
        )
    if unknown and is_on_moodle:
        template = marked(
            "The worksheet is older than the file of {id}. Download it again and run: {command} --worksheet FILE.csv\n"
            "Or say how late that file is, with --days-late {id}=DAYS"
        )
        return message(template, id=unknown[0].entry.student, command=command)
    if unknown:
        template = marked("Say how late the work of {id} is, with: {command} --days-late {id}=DAYS")
        return message(template, id=unknown[0].entry.student, command=command)
    if worksheet and worksheet.is_moodle:
        template = marked(
            "In Moodle, upload the grading worksheet {grades}, then the feedback files {feedback}.\n{regrade}"
        )
        return message(
            template, grades=folder / "upload.csv", feedback=folder / "feedback.zip", regrade=message(REGRADE)
        )
    if worksheet:
        return message("In Canvas's gradebook, import {grades}.", grades=folder / "upload.csv")
    if is_on_moodle:
        return download
    if senders:
        return message(
            "Export the gradebook from Canvas, then run: {command} --worksheet FILE.csv", command=command
        )
    template = marked("Give each student their page from {pages}. The marks are in {grades}.")
    return message(template, pages=folder / "feedback", grades=folder / "grades.xlsx")
