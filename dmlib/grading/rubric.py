"""The rubrics of the project: their criteria, and the mark that some levels give."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import inf
from pathlib import Path

from dmlib.grading.intake.sheets import Line, Sheet, entry, fold
from dmlib.text.language import marked, translated
from dmlib.text.messages import message
from dmlib.text.notices import translations

TOP_LEVEL = 3
LEVELS = [marked("level 0"), marked("level 1"), marked("level 2"), marked("level 3")]
PARTS = (marked("report"), marked("presentation"))
YES = ("yes", "y", "s", "true", "verdadeiro", "x", "✓", "✔")  # name_among adds the translations
NO = ("no", "n", "false", "falso", "")
DEFAULT_CRITERIA = Path(__file__).with_name("criteria.csv")


@dataclass(frozen=True)
class Criterion:
    """``levels`` describes each level, from 0. A team shares a level unless the criterion is ``individual``."""

    name: str
    weight: float
    individual: bool = False
    levels: tuple[str, ...] = ("",) * len(LEVELS)


Rubrics = dict[str, list[Criterion]]


def weight_in(line: Line, column: str) -> float:
    """A weight, which may have a per cent sign."""
    typed = Line(line.path, line.number, {column: line[column].removesuffix("%")})
    if not (weight := typed.mark(column, inf)):
        raise line.error(message("the weight must be a number above 0."))
    return int(weight) if weight.is_integer() else weight


def name_among(names: Sequence[str], text: str) -> str | None:
    """Which of our own names a cell holds, in any language."""
    return next((name for name in names if entry(text) in map(entry, translations(name))), None)


def part_in(line: Line, text: str) -> str:
    if (part := name_among(PARTS, text)) is None:
        raise line.error(message("the part must be 'report' or 'presentation', not {text!r}.", text=text))
    return part


def read_criteria(path: Path) -> Rubrics:
    """A table with a row for each criterion: its part, its weight, whether it is individual, and its levels."""
    sheet, rubrics = Sheet(path), Rubrics(report=[], presentation=[])
    parts, names = sheet.need("part", "parte"), sheet.need("criterion", "critério")
    weights, individual = sheet.need("weight", "peso"), sheet.find(["individual"])
    levels = [sheet.need(*translations(name)) for name in LEVELS]
    seen = {"", "student", "name", "team"}
    for line in (line for line in sheet.lines if "total" not in (fold(line[parts]), fold(line[names]))):
        if fold(line[names]) in seen or name_among(PARTS, line[names]):
            raise line.error(
                message("each criterion needs a name of its own, and not {name!r}.", name=line[names])
            )
        seen.add(fold(line[names]))
        if (flag := name_among(YES + NO, line[individual])) is None:
            raise line.error(message("the column 'individual' must say yes or no."))
        criterion = Criterion(
            line[names], weight_in(line, weights), flag in YES, tuple(line[c] for c in levels)
        )
        rubrics[part_in(line, line[parts])].append(criterion)
    return rubrics


RUBRICS = read_criteria(DEFAULT_CRITERIA)  # always in English, since programs use its names


def course_rubrics() -> Rubrics:
    """The course's rubrics in the language in use."""
    return {
        part: [replace(c, name=translated(c.name), levels=tuple(map(translated, c.levels))) for c in criteria]
        for part, criteria in RUBRICS.items()
    }


def criteria_rows() -> list[list[str]]:
    """The same rubrics, as the table that ``read_criteria`` reads."""
    return [["part", marked("criterion"), "weight", "individual", *LEVELS]] + [
        [translated(part), c.name, str(c.weight), message("yes" if c.individual else "no"), *c.levels]
        for part, criteria in course_rubrics().items()
        for c in criteria
    ]


def weighted_mark(criteria: Sequence[Criterion], levels: Mapping[str, float]) -> float:
    """A mark from 0 to 10. The weights need not add up to 100."""
    return (
        10 * sum(c.weight * levels[c.name] for c in criteria) / (TOP_LEVEL * sum(c.weight for c in criteria))
    )


def rubric_mark(part: str, levels: Mapping[str, float]) -> float:
    """The mark from 0 to 10 of the "report" or the "presentation", from each criterion's level, 0 to 3.

    >>> rubric_mark("presentation", {"message": 3, "figures": 3, "uncertainty": 0, "delivery": 3, "questions": 3})
    8.0
    """
    return weighted_mark(RUBRICS[part], levels)
