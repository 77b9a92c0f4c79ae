"""Every lesson has the same parts: a timed core, optional sections, links to its exercises and to its source."""

import ast
import re

import nbformat
import pytest
from myst_parser.mdit_to_docutils.base import default_slugify

from dmlib.commands.course import SOURCE_LINK
from dmlib.exercises.catalogue import load_bank
from tests.course import lessons
from tests.support import ROOT

PROJECT_LESSONS = ("aula13", "aula14", "aula15", "aula16")


@pytest.fixture(params=sorted((ROOT / "lessons").glob("*.ipynb")), ids=lambda path: path.stem, scope="module")
def path(request):
    return request.param


@pytest.fixture(scope="module")
def cells(path):
    return nbformat.read(path, 4).cells


def test_the_core_fits_one_class_and_says_how_long_it_takes(cells):
    core = lessons.core(cells)
    assert lessons.words(core) <= lessons.CORE_WORDS
    assert lessons.READING_TIME.findall(lessons.text(cells[:4])) == [str(lessons.reading_minutes(core))]


def test_the_optional_sections_come_after_the_core(cells):
    headings = lessons.sections(cells)
    end = headings.index("Summary")
    assert (headings[end + 1], headings[-1]) == ("Check yourself", "Further reading")
    assert [heading for heading in headings if heading.endswith("(optional)")] == headings[end + 2 : -1]


def test_each_exercise_is_linked_from_a_section_by_its_number_and_title(path, cells):
    bank = load_bank(path.stem)
    expected = {
        (str(number), exercise.title, bank.short_name, default_slugify(f"{number}. {exercise.title}"))
        for number, exercise in enumerate(bank.chosen("practice"), 1)
    }
    assert set(lessons.EXERCISE_LINK.findall(" ".join(lessons.text(cells).split()))) == expected


def test_a_teaching_lesson_links_to_the_source_of_its_method(path, cells):
    files = SOURCE_LINK.findall(lessons.text(cells))
    assert files or path.stem.startswith(PROJECT_LESSONS)
    assert [file for file in files if not (ROOT / file).is_file()] == []


def names(source, context):
    return {node.id for node in ast.walk(ast.parse(source)) if isinstance(getattr(node, "ctx", None), context)
            and isinstance(node, ast.Name)}  # fmt: skip


def test_an_invitation_has_a_cell_to_edit_on_which_no_other_cell_depends(path, cells):
    invited = [cells[i + 1] for i, cell in enumerate(cells) if "**Try it.**" in cell.source]
    assert invited or path.stem.startswith(PROJECT_LESSONS)
    for cell in invited:
        assert cell.cell_type == "code" and cell.outputs
        others = "\n".join(other.source for other in cells if other.cell_type == "code" and other is not cell)
        assert names(cell.source, ast.Store) and not names(cell.source, ast.Store) & names(others, ast.Load)


def test_the_code_of_each_figure_is_folded_on_the_site(cells):
    for cell in cells:
        draws = any("image/png" in output.get("data", {}) for output in cell.get("outputs", []))
        assert ("hide-input" in cell.metadata.get("tags", [])) == draws, "run make refresh"


def test_no_number_has_a_comma_between_its_thousands(cells):
    """A Brazilian reads 7,043 as a little more than seven."""
    outputs = (
        o.get("text", "") + o.get("data", {}).get("text/plain", "")
        for c in cells
        for o in c.get("outputs", [])
    )
    shown = re.sub(r"\]\([^)]*\)", "", "\n".join([lessons.text(cells), *outputs])).replace("{,}", ",")
    assert re.findall(r"(?<![\d.,])[1-9]\d{0,2}(?:,\d{3})+(?![\d,]\d)\b", shown) == []


def test_the_deck_stays_within_the_core(cells):
    optional = next(
        (i for i, cell in enumerate(cells) if re.match(r"## .*\(optional\)", cell.source)), len(cells)
    )
    assert [cell.source for cell in cells[optional:] if cell.metadata.get("slideshow")] == []
