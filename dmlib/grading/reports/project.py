"""The sheet on which the instructor marks the project. Its first rows hold the rubric that it is marked with."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from dmlib.exercises.tasks import student_id
from dmlib.grading.intake.roster import Student
from dmlib.grading.intake.sheets import IDS, NAMES, Line, Sheet, fold
from dmlib.grading.rubric import (
    LEVELS,
    RUBRICS,
    TOP_LEVEL,
    Criterion,
    Rubrics,
    name_among,
    part_in,
    weight_in,
    weighted_mark,
)
from dmlib.tables.writing import Layout, csv_text, write, xlsx_bytes
from dmlib.text.language import marked, translated
from dmlib.text.messages import message
from dmlib.text.notices import translations

LARGEST_TEAM = 5
RUBRIC_ROWS = [marked("part"), marked("weight"), *LEVELS]
INDIVIDUAL = ", individual"
COMMENTS = [marked("team comment"), marked("personal comment")]


@dataclass(frozen=True)
class Project:
    """One student's project. ``marks`` has each part's, from 0 to 10, or None while a level is blank."""

    student: Student
    team: str
    levels: dict[str, float | None]
    marks: dict[str, float | None]
    team_comments: list[str]
    personal_comment: str


def write_project_sheet(students: Iterable[Student], rubrics: Rubrics, path: Path) -> None:
    """A blank sheet with a row for each student and a column for each criterion, under what its levels mean."""
    if path.exists():
        raise ValueError(
            message("{file} already exists, and may hold marks. Choose another name.", file=path)
        )
    columns = [
        [c.name, translated(part) + INDIVIDUAL * c.individual, c.weight, *c.levels]
        for part in rubrics
        for c in rubrics[part]
    ]
    header, *described = zip(*columns, strict=True)
    rows: list[list[Any]] = [["student", "name", marked("team"), *header, *COMMENTS]]
    rows += [
        [translated(label), "", "", *cells, "", ""]
        for label, cells in zip(RUBRIC_ROWS, described, strict=True)
    ]
    rows += [[student.id, student.name, "", *[None] * len(header), "", ""] for student in students]
    layout = Layout(heading_rows=len(RUBRIC_ROWS) + 1, fixed_columns=2, widest=44)
    write(path, csv_text(rows) if path.suffix.lower() == ".csv" else xlsx_bytes(rows, "project", layout))


def _name_on(sheet: Sheet, name: str) -> str:
    """The name of one of the book's criteria, in the language in which a sheet has it."""
    return next((text for text in translations(name) if sheet.find([text])), name)


def _rubrics_on(sheet: Sheet, described: dict[str, Line], ids: str) -> Rubrics:
    """The rubric in a sheet's first rows, or the book's if it has none."""
    if not described:
        return {part: [replace(c, name=_name_on(sheet, c.name)) for c in RUBRICS[part]] for part in RUBRICS}
    if absent := [label for label in RUBRIC_ROWS if label not in described]:
        raise next(iter(described.values())).error(
            message("the rubric's row {row!r} is missing.", row=translated(absent[0]))
        )
    rubrics, parts = Rubrics(report=[], presentation=[]), described["part"]
    for column in (column for column in parts.cells if column != ids and parts[column]):
        part, _, individual = parts[column].partition(",")
        levels = tuple(described[level][column] for level in LEVELS)
        criterion = Criterion(column, weight_in(described["weight"], column), bool(individual), levels)
        rubrics[part_in(parts, part)].append(criterion)
    return rubrics


def _shared(line: Line, team: list[Line], column: str, most: float) -> float | None:
    """A student's own mark in a column or, if that is blank, the one that their team was given."""
    if (own := line.mark(column, most)) is not None:
        return own
    given = {mark for other in team if (mark := other.mark(column, most)) is not None}
    if len(given) > 1:
        template = marked(
            "{column} is blank, and the rest of the team has different marks for it. Type it here too."
        )
        raise line.error(message(template, column=column))
    return given.pop() if given else None


def _team_key(name: str) -> str:
    """Letter case, accents and punctuation do not distinguish two teams. A symbol, such as an emoji, does."""
    return fold(name) + "".join(c for c in name if unicodedata.category(c).startswith("S"))


def _teams(lines: list[Line], ids: str, column: str | None) -> dict[str, list[Line]]:
    members: dict[str, list[Line]] = defaultdict(list)
    seen = set()
    for line in lines:
        if not line[ids] or student_id(line[ids]) in seen:
            raise line.error(message("the student's id is missing, or is on an earlier row too."))
        seen.add(student_id(line[ids]))
        if team := _team_key(line[column]):
            members[team].append(line)
            if len(members[team]) > LARGEST_TEAM:
                template = marked("team {team!r} has more than {most} members.")
                raise line.error(message(template, team=line[column], most=LARGEST_TEAM))
    return members


def _marks(
    sheet: Sheet, rubrics: Rubrics, line: Line, team: list[Line]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The levels, and each part's mark: from them, or from a column with the part's name."""
    levels: dict[str, Any] = {}
    marks: dict[str, Any] = {}
    for part, criteria in rubrics.items():
        if direct := sheet.find(translations(part)):
            marks[part] = _shared(line, team, direct, 10)
            continue
        own = {
            c.name: _shared(line, [] if c.individual else team, sheet.need(c.name), TOP_LEVEL)
            for c in criteria
        }
        levels |= own
        marks[part] = weighted_mark(criteria, levels) if own and None not in own.values() else None
    return levels, marks


def read_project_sheet(path: Path) -> tuple[Rubrics, list[Project]]:
    sheet = Sheet(path)
    ids, names, teams = (
        sheet.need("student", *IDS),
        sheet.find(NAMES),
        sheet.find(["team", "equipe", "grupo"]),
    )
    shared, personal = (
        sheet.find([COMMENTS[0], "comentário da equipe"]),  # not for users
        sheet.find([COMMENTS[1], "comentário pessoal", "comment", "comentário"]),
    )
    rubrics = _rubrics_on(
        sheet, {row: line for line in sheet.lines if (row := name_among(RUBRIC_ROWS, line[ids]))}, ids
    )
    lines = [line for line in sheet.lines if not name_among(RUBRIC_ROWS, line[ids])]
    members, projects = _teams(lines, ids, teams), []
    for line in lines:
        team = members[_team_key(line[teams])]
        comments = list(dict.fromkeys(filter(None, (other[shared] for other in team or [line]))))
        marks = _marks(sheet, rubrics, line, team)
        projects.append(
            Project(Student(line[ids], line[names]), line[teams], *marks, comments, line[personal])
        )
    return rubrics, projects
