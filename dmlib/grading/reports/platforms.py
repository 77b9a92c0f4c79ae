"""What goes back to a platform: the instructor's worksheet filled in, and Moodle's zip of feedback files."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from html import escape
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from dmlib.grading.intake.worksheets import Account, Worksheet
from dmlib.tables.numbers import typed_number
from dmlib.tables.writing import Verbatim, as_bytes, csv_text
from dmlib.text.notices import Notice

NOT_A_SCORE = ("EX", "N/A")  # Canvas's words for a student who is excused, or was not given the assignment
# One item of our summary: a name, points, and perhaps a remark. Release 0.2.0 put that in parentheses.
ITEM = r"\w+: [-+]?[\d.]+(?:/[\d.]+)?(?: «[^»]*»| \((?:[^()]|\([^()]*\))*\))?"
SUMMARY = re.compile(rf"(?=\w+: [\d.]+/){ITEM}(?:; {ITEM})*")


@dataclass(frozen=True)
class Grade:
    """A final mark, as a ``share`` of the maximum. ``items`` are the (name, points, remark) of its summary."""

    label: str
    account: Account | None
    share: float
    items: list[tuple[str, str, str]] = field(default_factory=list)


@dataclass
class Upload:
    """The file to upload, and the labels of the grades: in it, with no row of their own, or excused."""

    text: str = ""
    entered: list[str] = field(default_factory=list)
    without_row: list[str] = field(default_factory=list)
    excused: list[str] = field(default_factory=list)
    replaced: list[Notice] = field(default_factory=list)


def _comment(old: str, items: list[tuple[str, str, str]]) -> str:
    """Our summary, in place of nothing but an earlier one. What the teacher wrote around it stays."""
    parts = (
        f"{name}: {points}" + f" «{remark.replace('»', '›')}»" * bool(remark)
        for name, points, remark in items
    )
    summary = escape("; ".join(parts), quote=False)  # Moodle reads HTML
    ours = (
        match for match in SUMMARY.finditer(old) if all(f"{name}: " in match[0] for name, *_ in items[:1])
    )
    return old.replace(found[0], summary, 1) if (found := next(ours, None)) else old or summary


def filled(worksheet: Worksheet, grades: Iterable[Grade]) -> Upload:
    """Each grade on the row that was found to be its student's."""
    rows, upload = [list(row) for row in worksheet.rows], Upload()
    for grade in grades:
        if grade.account is None:
            upload.without_row.append(grade.label)
            continue
        row = rows[grade.account.row]
        old, new = row[worksheet.grade], f"{grade.share * grade.account.out_of + 1e-9:.2f}"
        if old.upper() in NOT_A_SCORE:
            upload.excused.append(grade.label)
            continue
        upload.entered.append(grade.label)
        row[worksheet.grade] = new.replace(".", worksheet.decimal_mark)
        if old and typed_number(old) != float(new):
            upload.replaced.append(
                Notice("{who} from {old} to {new}", who=grade.label, old=old, new=row[worksheet.grade])
            )
        if worksheet.comments is not None and grade.items:
            row[worksheet.comments] = _comment(row[worksheet.comments], grade.items)
    for row in rows if worksheet.comments is not None else []:
        row[worksheet.comments or 0] = Verbatim(row[worksheet.comments or 0])
    upload.text = "\ufeff" + csv_text(rows)
    return upload


def feedback_zip(pages: Mapping[tuple[str, str], str]) -> bytes:
    """Pages by a name and the number of a participant or a group. Moodle cuts a folder's name at each underscore."""
    with ZipFile(content := BytesIO(), "w") as archive:
        for (name, number), page in pages.items():
            plain = " ".join(re.findall(r"[^\W_]+", name))[:60] or "Participant"
            member = ZipInfo(f"{plain}_{number}_assignsubmission_file_/feedback.html")
            archive.writestr(member, as_bytes(page), ZIP_DEFLATED, compresslevel=3)
    return content.getvalue()
