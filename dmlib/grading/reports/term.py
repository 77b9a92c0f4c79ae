"""Writing the files of the end of a term: the project's pages, the gradebook and its upload."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from dmlib.exercises.tasks import student_id
from dmlib.grading.intake.roster import Student
from dmlib.grading.intake.worksheets import Worksheet
from dmlib.grading.reports import file_notices, pages, platforms
from dmlib.grading.reports.gradebook import Gradebook, accounts_for, students_of
from dmlib.grading.reports.next_step import REGRADE
from dmlib.grading.reports.project import read_project_sheet
from dmlib.tables.outputs import OutputFolder
from dmlib.tables.writing import csv_text, xlsx_bytes
from dmlib.text.language import marked
from dmlib.text.messages import message
from dmlib.text.notices import Notice, about


class Written(NamedTuple):
    attention: list[Notice]
    next_step: str


def write_project_pages(
    sheet: Path, worksheet: Worksheet | None, roster: Mapping[str, Student], out: Path
) -> Written:
    rubrics, projects = read_project_sheet(sheet)
    students = {student_id(project.student.id): project.student for project in projects}
    # In a group assignment, Moodle would show each member's page to the whole group.
    if worksheet and (not worksheet.is_moodle or any(account.group for account in worksheet.accounts)):
        raise ValueError(
            message("The pages are personal, so give the worksheet of a Moodle assignment with no groups.")
        )
    accounts, for_moodle, unmarked, left_out = (
        accounts_for({**students, **roster}, worksheet) if worksheet else {},
        {},
        [],
        [],
    )
    with OutputFolder(out) as folder:
        for project in projects:
            page, student = pages.render("project.html", rubrics=rubrics, project=project), project.student
            folder.write(pages.page_name(student.id), page)
            if any(project.marks[part] is None for part in rubrics if rubrics[part]):
                unmarked.append(student.id)
            elif account := accounts.get(student_id(student.id)):
                for_moodle[account.name, account.number] = page
            elif worksheet:
                left_out.append(student.id)
        folder.write("feedback.zip", platforms.feedback_zip(for_moodle)) if for_moodle else folder.remove(
            "feedback.zip"
        )
    lines = [
        *about(
            marked(
                "These students still have blank levels, so their pages are not final, and are in no zip: {items}."
            ),
            unmarked,
        ),
        *about(marked("feedback.zip lacks these students, whose accounts are uncertain: {items}."), left_out),
        *file_notices.on_kept(folder),
    ]
    if for_moodle:
        return Written(
            lines, message("Next: in Moodle, upload the feedback files {file}.", file=out / "feedback.zip")
        )
    template = marked(
        "Next: give each student their page from {folder}. With --worksheet, they go to Moodle in one zip."
    )
    return Written(lines, message(template, folder=out))


def write_gradebook(
    book: Gradebook, worksheet: Worksheet | None, roster: Mapping[str, Student], path: Path
) -> Written:
    """As CSV or xlsx, by the file's name, in place of nothing but an earlier gradebook that nobody has edited."""
    header, *rows = book.rows()
    files = {
        path.name: csv_text([header, *rows])
        if path.suffix.lower() == ".csv"
        else xlsx_bytes([header, *rows], "gradebook")
    }
    lines = [Notice("{file} has the parts {parts}.", file=path, parts=", ".join(header[2:-2]))]
    unknown = [row[0] for row in rows if row[-2] is None]
    lines += about(
        marked("These students have no final mark yet, and the column 'reason' says why: {items}."), unknown
    )
    step = message(
        "Next: open {file}. To fill in a platform's worksheet, add --worksheet FILE.csv", file=path
    )
    if worksheet:
        accounts, name = (
            accounts_for({**students_of(book.parts), **roster}, worksheet),
            f"{path.stem}-upload.csv",
        )
        finals = [row for row in rows if row[-2] is not None]
        grades = [
            platforms.Grade(f"{r[0]} {r[1]}", accounts.get(student_id(r[0])), r[-2] / book.scale)
            for r in finals
        ]
        upload = platforms.filled(worksheet, grades)
        files[name], lines = upload.text, [*lines, *file_notices.on_upload(upload)]
        template = (
            marked("Next: upload {file} to the platform.\n{regrade}")
            if worksheet.is_moodle
            else marked("Next: import {file} into Canvas.")
        )
        step = message(template, file=path.with_name(name), regrade=message(REGRADE))
    with OutputFolder(path.parent) as folder:
        for name in filter(folder.is_edited, files):
            template = marked(
                "{file} already exists, and may have been edited. Choose another name, or delete it."
            )
            raise ValueError(message(template, file=path.with_name(name)))
        for name, content in files.items():
            folder.write(name, content)
    return Written(lines, step)
