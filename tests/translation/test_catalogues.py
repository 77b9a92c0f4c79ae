"""The editions agree: the catalogues are complete and faithful, and the generated files are current."""

import json
import re

import pytest

from tests.support import ROOT, need_program
from tools.translation import catalogues, checks, library, pages
from tools.translation.code import without_text
from tools.translation.edition import edition, stored_files

CATALOGUES = {path.relative_to(ROOT).as_posix(): path for path in catalogues.existing()}
NOTEBOOKS = [page for page in pages.written_pages() if page.endswith(".ipynb")]


@pytest.fixture(scope="module")
def texts():
    return edition()


def test_no_entry_is_missing_fuzzy_or_obsolete():
    needed = catalogues.all_updated()
    assert set(needed) == set(CATALOGUES.values()), "run make translation"
    for path, catalogue in needed.items():
        assert [entry.msgid for entry in catalogues.unfinished(catalogue)] == [], (
            f"translate these in {path.name}"
        )
        assert str(catalogue) == path.read_text(encoding="utf-8"), "run make translation"


def test_regenerating_changes_nothing(texts):
    files = stored_files(texts)
    stored = [*ROOT.glob("lessons/pt/**/*.ipynb"), *ROOT.glob("book/pt/*"), ROOT / "README.pt-BR.md"]
    assert {path for path in stored if ".ipynb_checkpoints" not in path.parts} == set(files)
    assert [path.name for path, text in files.items() if path.read_text(encoding="utf-8") != text] == []


@pytest.mark.parametrize("name", CATALOGUES)
def test_slots_maths_code_links_and_numbers_are_kept(name):
    entries = catalogues.read(CATALOGUES[name]).translated_entries()
    assert {e.msgid: faults for e in entries if (faults := checks.differences(e.msgid, e.msgstr))} == {}


@pytest.mark.parametrize("page", NOTEBOOKS)
def test_the_code_is_the_same_apart_from_its_strings(texts, page):
    def code(cells):
        sources = ("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
        return [without_text(source.removeprefix(pages.USE_LANGUAGE)) for source in sources]

    assert code(json.loads(texts[page])["cells"]) == code(pages.read_notebook(ROOT / page)["cells"])
    assert json.dumps(pages.USE_LANGUAGE.split("\n")[2] + "\n") in texts[page]


def test_a_link_to_an_exercise_has_the_exercises_title(texts):
    links = [
        (page, number, title, sheet)
        for page in NOTEBOOKS
        for number, title, sheet in re.findall(
            r"\[[Ee]xercício (\d+), ([^\]]+)\]\((exercises/[^#)]+)#", pages.prose(page, texts[page])
        )
    ]
    assert len(links) > 150
    sheets = {sheet: pages.prose(sheet, texts[f"lessons/{sheet}"]) for *_, sheet in links}
    assert [link for link in links if f"## {link[1]}. {link[2]}\n" not in sheets[link[3]]] == []


def test_no_english_sentence_of_the_library_is_outside_the_catalogues():
    files = [file for file in library.sources() if file.suffix == ".py"]
    assert [(file.name, *found) for file in files for found in library.unmarked(file)] == []


def test_the_portuguese_is_spelt_correctly_and_no_sentence_is_kept_in_english():
    need_program("hunspell")
    entries = [entry for path in CATALOGUES.values() for entry in catalogues.read(path).translated_entries()]
    assert checks.misspelt(entry.msgstr for entry in entries if entry.msgstr != entry.msgid) == set()
    kept = (checks.NOT_PORTUGUESE.sub(" ", entry.msgid) for entry in entries if entry.msgstr == entry.msgid)
    assert [text for text in kept if re.search(r"\b(the|is|are|has|with) \w+ \w+", text)] == []
