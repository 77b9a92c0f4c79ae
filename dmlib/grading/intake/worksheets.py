"""Reading the instructor's download of a Moodle grading worksheet or a Canvas gradebook."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from pathlib import Path

from dmlib.exercises.tasks import student_id
from dmlib.grading.intake.sheets import EMAILS, POINTS_POSSIBLE, fold, whole_numbers
from dmlib.tables.grids import read_grid
from dmlib.tables.numbers import typed_number
from dmlib.text.messages import message

CANVAS_IDENTITY = (
    "student", "lastname", "firstname", "id", "sis user id", "sis login id",  # not for users
    "integration id", "root account", "section",  # not for users
)  # fmt: skip
ID_COLUMNS = ("ID number", "Número de identificação"), ("SIS User ID",), ("SIS Login ID",)  # not for users
CANVAS_TOTAL = re.compile(
    r"(unposted )?(current|final) (score|points|grade)\b|override (score|grade|status)\b"
)
NO_SUBMISSION = ("no submission", "nenhum envio")  # not for users
# By the first letter of a unit, in English or Portuguese.
DAYS = {"y": 365, "a": 365, "d": 1, "h": 1 / 24, "m": 1 / 1440, "s": 1 / 86400}


@dataclass(frozen=True)
class Account:
    """A person's row. ``number`` is the platform's own id, and ``ids`` are the school's, normalised.

    ``days_late`` counts each day that was begun. It is None where the row does not show a submission.
    """

    row: int
    number: str
    name: str
    ids: frozenset[str]
    email: str
    group: str
    out_of: float
    days_late: int | None = None


@dataclass(frozen=True)
class Worksheet:
    """The rows to upload, header first, with the positions of the columns to fill in."""

    rows: list[list[str]]
    accounts: list[Account]
    grade: int
    comments: int | None
    decimal_mark: str
    is_moodle: bool


class Table:
    """Rows whose columns are found by any of their names."""

    def __init__(self, rows: list[list[str]]) -> None:
        self.rows, self.titles = rows, [fold(title) for title in rows[0]]

    def find(self, *names: str) -> int | None:
        return next((j for j, title in enumerate(self.titles) if title in map(fold, names)), None)

    def column(self, *names: str) -> list[str]:
        """The cells under the header, or blanks if there is no such column."""
        j = self.find(*names)
        return ["" if j is None else row[j] for row in self.rows[1:]]

    def accounts(self, numbers: list[str], names: list[str], maxima: Sequence[str]) -> list[Account]:
        ids = zip(*(whole_numbers(self.column(*titles)) for titles in ID_COLUMNS), strict=True)
        emails, groups, statuses = self.column(*EMAILS), self.column("Group", "Grupo"), self.column("Status")
        return [
            Account(
                row=i + 1,
                number=digits,
                name=names[i],
                ids=frozenset(map(student_id, own)) - {""},
                email=emails[i].casefold(),
                group=groups[i],
                out_of=_maximum(maxima[i]),
                days_late=_days_late(statuses[i]),
            )
            for i, (number, own) in enumerate(zip(whole_numbers(numbers), ids, strict=True))
            if (digits := re.sub(r"\D", "", number))
        ]


def _maximum(text: str) -> float:
    if not (points := typed_number(text)) or points < 0:
        raise ValueError(
            message(
                "The worksheet gives this assignment a maximum of {text!r}, so the scores cannot be scaled to it. "
                "Set the assignment's points on the platform, and download the worksheet again.",
                text=text,
            )
        )
    return points


def _days_late(status: str) -> int | None:
    """From Moodle's status, in English or Portuguese.

    >>> _days_late("Enviado para avaliação - 2 dias 3 horas atrasado -  - "), _days_late("Submitted for grading")
    (3, 0)
    """
    if not status or fold(status).startswith(NO_SUBMISSION):
        return None
    late = re.search(r"(?:^| - )((?:\d+ \w+ )+)(?:late|atrasado|de atraso)", status)  # not for users
    amounts = re.findall(r"(\d+) (\w)", late[1] if late else "")
    return ceil(sum(int(amount) * DAYS[unit.lower()] for amount, unit in amounts))


def _decimal_mark(maxima: list[str]) -> str:
    return "," if any("," in text for text in maxima) else "."


def _moodle(table: Table, grade: int) -> Worksheet:
    if table.find("Scale", "Escala") is not None:
        raise ValueError(
            message(
                "This Moodle assignment is graded on a scale of words, and the scores are points. "
                "Change its grade type to Point, and download the worksheet again."
            )
        )
    maxima = table.column("Maximum Grade", "Nota máxima")
    numbers = table.column("Identifier", "Identificador")
    names = table.column("Full name", "Nome completo")  # not for users
    comments = table.find("Feedback comments", "Comentários de feedback")  # not for users
    return Worksheet(
        table.rows,
        table.accounts(numbers, names, maxima),
        grade,
        comments,
        _decimal_mark(maxima),
        is_moodle=True,
    )


def _canvas_assignment(header: list[str], column: str | None) -> int:
    titles = {
        j: t for j, t in enumerate(header) if re.search(r"\(\d+\)$", t) and not CANVAS_TOTAL.match(fold(t))
    }
    chosen = [
        j
        for j, t in titles.items()
        if column is None or fold(column) in map(fold, [t, *t.rpartition("(")[::2]])
    ]
    if len(chosen) != 1:
        raise ValueError(
            message(
                "Say which Canvas assignment this is, with --column: {titles}.", titles=list(titles.values())
            )
        )
    return chosen[0]


def _canvas(whole: Table, column: str | None) -> Worksheet:
    # Other assignments are left out, so that an old download cannot undo grades entered since.
    kept = [j for j, title in enumerate(whole.titles) if j == 0 or title in CANVAS_IDENTITY]
    kept.append(_canvas_assignment(whole.rows[0], column))
    table = Table([[row[j] for j in kept] for row in whole.rows])
    maxima = [row[-1] for row in table.rows if fold(row[0]) in POINTS_POSSIBLE]
    if not maxima:
        raise ValueError(
            message(
                "The Canvas gradebook has no row 'Points Possible', so the scores cannot be scaled to it. "
                "Export it again, and keep that row."
            )
        )
    names = [
        f"{row[0]} {first}".strip()
        for row, first in zip(table.rows[1:], table.column("FirstName"), strict=True)
    ]
    accounts = table.accounts(table.column("ID"), names, maxima[:1] * len(names))
    return Worksheet(table.rows, accounts, len(kept) - 1, None, _decimal_mark(maxima), is_moodle=False)


def read_worksheet(path: Path, column: str | None = None) -> Worksheet:
    """Recognise a worksheet by its columns. ``column`` chooses among the assignments of a Canvas gradebook."""
    rows = [row for row in read_grid(path).cells.rows() if any(row)]
    starts = (i for i, row in enumerate(rows) if {"identifier", "identificador", "id"} & set(map(fold, row)))
    if (start := next(starts, None)) is not None:
        table = Table([row + [""] * (len(rows[start]) - len(row)) for row in rows[start:]])
        if table.find("Identifier", "Identificador") is not None and (grade := table.find("Grade", "Nota")):
            return _moodle(table, grade)
        if table.find("ID") is not None and table.find("Section") is not None:
            return _canvas(table, column)
    raise ValueError(
        message(
            "{file} is neither Moodle's grading worksheet, in English or Portuguese, nor Canvas's gradebook.",
            file=path.name,
        )
    )
