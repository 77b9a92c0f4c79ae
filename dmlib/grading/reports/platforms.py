"""Filling in the instructor's own download of a Moodle grading worksheet or a Canvas gradebook."""

import re
from dataclasses import dataclass, field
from html import escape

from dmlib.grading.assignment.key import Key
from dmlib.grading.intake.worksheets import Worksheet
from dmlib.grading.marks.answers import Answer
from dmlib.grading.marks.scoring import Result
from dmlib.tables.writing import Verbatim, csv_text

NOT_A_SCORE = ("EX", "N/A")  # Canvas's words for a student who is excused, or was not given the assignment


@dataclass
class Upload:
    """The file to upload, and the results with a final total: in it, with no row of their own, or excused."""

    text: str = ""
    entered: list[Result] = field(default_factory=list)
    without_row: list[Result] = field(default_factory=list)
    excused: list[Result] = field(default_factory=list)


def _summary(answer: Answer) -> str:
    comment = f" ({answer.mark.comment})" if answer.mark and answer.mark.comment else ""
    return f"{answer.task.name}: {answer.points:g}/{answer.task.points:g}{comment}"


def _comment(old: str, result: Result) -> str:
    """Our summary, in place of nothing but an earlier one. What the teacher wrote around it stays."""
    ours = "; ".join(
        rf"{answer.task.name}: [\d.]+/[\d.]+(?: \((?:[^()]|\([^()]*\))*\))?" for answer in result.answers
    )
    summary = escape("; ".join(map(_summary, result.answers)), quote=False)  # Moodle reads HTML
    return re.sub(ours, lambda _: summary, old, count=1) if old else summary


def filled(worksheet: Worksheet, key: Key, results: list[Result]) -> Upload:
    """Only final totals go in, each on the row that was found to be its student's."""
    rows, upload = [list(row) for row in worksheet.rows], Upload()
    for result in results:
        if (total := result.total) is None:
            continue
        if (account := result.entry.account) is None:
            upload.without_row.append(result)
        elif (row := rows[account.row])[worksheet.grade].upper() in NOT_A_SCORE:
            upload.excused.append(result)
        else:
            upload.entered.append(result)
            row[worksheet.grade] = f"{total / key.total_max * account.out_of:.2f}".replace(
                ".", worksheet.decimal_mark
            )
            if worksheet.comments is not None:
                row[worksheet.comments] = _comment(row[worksheet.comments], result)
    if worksheet.comments is not None:
        for row in rows:
            row[worksheet.comments] = Verbatim(row[worksheet.comments])
    upload.text = "\ufeff" + csv_text(rows)
    return upload
