"""Commands for the project and for the final marks."""

from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from dmlib.commands.arguments import Add, command, number, say_all
from dmlib.text.language import language, translated
from dmlib.text.messages import message

if TYPE_CHECKING:
    from dmlib.grading.intake.roster import Student
    from dmlib.grading.reports.gradebook_parts import Part


def _criteria_arguments(add: Add) -> None:
    add("--out", type=Path, required=True, metavar=translated("FILE.csv"))


@command(_criteria_arguments)
def criteria(arguments: Namespace) -> None:
    """Write the project's criteria, weights and levels as a table that you can change."""
    from dmlib.grading.rubric import criteria_rows
    from dmlib.tables.writing import csv_text, write, xlsx_bytes

    if arguments.out.exists():
        raise ValueError(message("{file} already exists. Choose another name.", file=arguments.out))
    rows = criteria_rows()
    is_workbook = arguments.out.suffix.lower() == ".xlsx"
    write(arguments.out, xlsx_bytes(rows, "criteria") if is_workbook else "\ufeff" + csv_text(rows))
    print(message("Next: edit {file}, and give it to dmlib rubric with --criteria.", file=arguments.out))


def _rubric_arguments(add: Add) -> None:
    add("--roster", metavar=translated("FILE"), type=Path, required=True)
    add(
        "--criteria",
        type=Path,
        metavar=translated("FILE"),
        help=translated("your own criteria, in the table that dmlib criteria writes"),
    )
    add("--out", type=Path, required=True, metavar=translated("SHEET.xlsx"))


@command(_rubric_arguments)
def rubric(arguments: Namespace) -> None:
    """Write the sheet on which to mark the project's report and presentation."""
    from dmlib.grading.intake.roster import read_roster
    from dmlib.grading.intake.sheets import Sheet
    from dmlib.grading.reports.project import write_project_sheet
    from dmlib.grading.rubric import course_rubrics, read_criteria

    rubrics = read_criteria(arguments.criteria) if arguments.criteria else course_rubrics()
    write_project_sheet(read_roster(Sheet(arguments.roster)).values(), rubrics, arguments.out)
    command = f"dmlib project {arguments.out} --out {translated('DIR')}"  # not for users
    command += "" if language() == "en" else f" --language {language()}"
    print(
        message(
            "Next: type each level, from 0 to 3, and your comments in {file}. Run: {command}",
            file=arguments.out,
            command=command,
        )
    )


def _roster(arguments: Namespace) -> dict[str, "Student"]:
    from dmlib.grading.intake.roster import read_roster
    from dmlib.grading.intake.sheets import Sheet

    return read_roster(Sheet(arguments.roster)) if arguments.roster else {}


def _project_arguments(add: Add) -> None:
    add("sheet", type=Path, metavar=translated("SHEET.xlsx"))
    add(
        "--worksheet",
        metavar=translated("FILE"),
        type=Path,
        help=translated("Moodle's grading worksheet for the project, to make a zip of the pages"),
    )
    add(
        "--roster",
        metavar=translated("FILE"),
        type=Path,
        help=translated("a roster with e-mails, to distinguish students with the same name in the worksheet"),
    )
    add("--out", type=Path, required=True, metavar=translated("DIR"))


@command(_project_arguments)
def project(arguments: Namespace) -> None:
    """Write a page for each student, with their project's levels, what those mean, and your comments."""
    from dmlib.grading.intake.worksheets import read_worksheet
    from dmlib.grading.reports.term import write_project_pages

    worksheet = read_worksheet(arguments.worksheet) if arguments.worksheet else None
    written = write_project_pages(arguments.sheet, worksheet, _roster(arguments), arguments.out)
    say_all(written.attention)
    print(written.next_step)


def _gradebook_arguments(add: Add) -> None:
    add(
        "--assignment",
        nargs=2,
        action="append",
        default=[],
        metavar=(translated("RESULTS"), translated("WEIGHT")),
        help=translated("may be repeated"),
    )
    add(
        "--sheet",
        nargs="+",
        action="append",
        default=[],
        metavar=translated("ARGUMENT"),
        help=translated(
            "marks from elsewhere: FILE WEIGHT, then their COLUMN and their MAXIMUM if needed; may be repeated"
        ),
    )
    add(
        "--project",
        nargs=3,
        metavar=(translated("SHEET"), translated("REPORT_WEIGHT"), translated("PRESENTATION_WEIGHT")),
    )
    add(
        "--drop-lowest",
        type=int,
        default=0,
        metavar="N",
        help=translated("leave out each student's N lowest assignments"),
    )
    add("--scale", metavar="N", type=number, default=10, help=translated("the maximum mark (default: 10)"))
    add("--missing-is-zero", action="store_true", help=translated("count work that was not handed in as 0"))
    add(
        "--worksheet",
        metavar=translated("FILE"),
        type=Path,
        help=translated("Moodle's grading worksheet or Canvas's gradebook, to fill with the final marks"),
    )
    add(
        "--roster",
        metavar=translated("FILE"),
        type=Path,
        help=translated("a roster with e-mails, to distinguish students with the same name in the worksheet"),
    )
    add(
        "--column",
        metavar=translated("TITLE"),
        help=translated("the title of the final marks' assignment in a Canvas gradebook"),
    )
    add("--out", type=Path, required=True, metavar=translated("FILE.xlsx"))


def _weight(text: str) -> float:
    return number(text.removesuffix("%"))


def _parts(arguments: Namespace) -> list["Part"]:
    from dmlib.grading.reports.gradebook import students_of
    from dmlib.grading.reports.gradebook_parts import assignment_part, project_parts, sheet_part

    parts = [assignment_part(Path(folder), _weight(weight)) for folder, weight in arguments.assignment]
    if arguments.project:
        sheet, report, presentation = arguments.project
        parts += project_parts(
            Path(sheet), {"report": _weight(report), "presentation": _weight(presentation)}
        )
    for given in arguments.sheet:
        file, weight, column, most = [*given, "", "", ""][:4]
        if not 2 <= len(given) <= 4 or (out_of := number(most) if most else arguments.scale) <= 0:
            raise ValueError(
                message("--sheet takes a file and a weight, and then perhaps a column and a maximum.")
            )
        parts.append(
            sheet_part(Path(file), _weight(weight), column or None, out_of, list(students_of(parts).values()))
        )
    return parts


@command(_gradebook_arguments)
def gradebook(arguments: Namespace) -> None:
    """Combine assignments, marks from elsewhere and the project into each student's final mark."""
    from dmlib.grading.intake.worksheets import read_worksheet
    from dmlib.grading.reports.gradebook import Gradebook
    from dmlib.grading.reports.term import write_gradebook

    book = Gradebook(_parts(arguments), arguments.scale, arguments.missing_is_zero, arguments.drop_lowest)
    worksheet = read_worksheet(arguments.worksheet, arguments.column) if arguments.worksheet else None
    written = write_gradebook(book, worksheet, _roster(arguments), arguments.out)
    say_all(written.attention)
    print(written.next_step)
