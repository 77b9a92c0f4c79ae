"""Taking in the review sheet: the instructor's decisions on doubtful files."""

from dmlib.exercises.tasks import student_id, team_members
from dmlib.grading.execution.pool import IGNORE
from dmlib.grading.intake.sheets import Line, Sheet, fold
from dmlib.grading.intake.uploads import Upload
from dmlib.grading.marks.records import Records
from dmlib.grading.marks.sheet_changes import Notes, SheetChanges
from dmlib.text.language import marked
from dmlib.text.messages import message


def _decision(line: Line, typed: str, records: Records) -> str:
    if fold(typed) in (IGNORE, "ignorar"):
        return IGNORE
    ids = [typed] if student_id(typed) in records.roster else team_members(typed)
    if records.roster and not all(student_id(one) in records.roster for one in ids):
        template = marked("the decision must be ids from the roster or 'ignore', not {decision!r}.")
        raise line.error(message(template, decision=typed))
    return typed


def take_in_decisions(
    sheet: Sheet, uploads: list[Upload], records: Records, notes: Notes, found: bool
) -> None:
    """Record, by each file's name and version, the ids that it is given to, or IGNORE."""
    names, column = sheet.need("file", "arquivo"), sheet.need("decision", "decisão")
    versions, by_name = sheet.find(["version"]), {upload.file: upload for upload in uploads}
    offered = {label for written in records.sheets.values() for label in written.get("rows", [])}
    rows = [(f"{line[names]} {line[versions].lower()}", line, [line[column]]) for line in sheet.lines]
    changes = SheetChanges(sheet, rows, records, found)
    for row in (row for row in changes.rows if row.cells != row.before):
        file, version = row.line[names], row.line[versions].lower()
        # A row that was copied has the version of the file that it was copied from.
        if not version or (
            row.label not in offered and any(label.endswith(f" {version}") for label in offered)
        ):
            if file not in by_name:
                raise row.line.error(message("there is no file {file!r} among the submissions.", file=file))
            version = by_name[file].version()
        old, new = (
            records.decisions.get((file, version)),
            row.cells[0] and _decision(row.line, row.cells[0], records),
        )
        changes.record(row, (file, version))
        if old not in (None, new):
            (notes.replaced_decisions if changes.may_replace else notes.overruled).append(file)
        if old is None or changes.may_replace:
            records.decisions[file, version] = new
    records.decisions = {file: decision for file, decision in records.decisions.items() if decision}
    notes.deleted += [file for file, version in changes.deleted() if (file, version) in records.decisions]
