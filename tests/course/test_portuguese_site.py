"""The Portuguese notebooks print the same numbers as the English ones, and their site works."""

import json
import re

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from tests.course.test_site import OUT_OF_VIEW, PAGES, PHONE
from tests.course.test_slides import MEASURES, opened
from tests.portuguese import foreign_words
from tests.pseudo import english_in
from tests.support import ROOT, need_program
from tools.translation import checks, pages
from tools.translation.site import TREE

NOTEBOOKS = [page for page in pages.written_pages() if page.endswith(".ipynb")]
DATA_LABELS = r"is sound|is cracked|from \d|conditioners and rinses"
TRANSLATED = [name for name in PAGES if not f"{name}.md".startswith(pages.IN_ENGLISH_ONLY)]


@pytest.mark.parametrize("page", NOTEBOOKS)
def test_every_cell_prints_the_same_numbers(both_sites, page):
    english, portuguese = (json.loads((root / page).read_bytes())["cells"] for root in (ROOT, TREE))
    for number, (first, second) in enumerate(zip(english, portuguese, strict=True)):
        assert checks.printed_numbers(second) == checks.printed_numbers(first), f"cell {number}"
        assert [o for o in second.get("outputs", []) if o.get("name") == "stderr"] == [], f"cell {number}"


@pytest.mark.parametrize("page", NOTEBOOKS)
def test_every_printed_word_is_portuguese_or_a_label_of_the_data(both_sites, page):
    need_program("hunspell")
    assert foreign_words(json.loads((TREE / page).read_bytes())["cells"]) == set()


@pytest.mark.parametrize(
    ("lesson", "values"),
    [
        ("aula01_naive_bayes", ["0.010582", "0.018286"]),
        ("aula05_support_vector_machines", ["w = (-0.5, 1)", "b = -4.5"]),
    ],
)
def test_the_programmes_values_are_computed_in_portuguese_too(both_sites, lesson, values):
    cells = json.loads((TREE / f"lessons/{lesson}.ipynb").read_bytes())["cells"]
    printed = "\n".join(map(checks.printed_text, cells))
    assert all(value in printed for value in values) and "Passo 1" in printed


@pytest.mark.parametrize("name", TRANSLATED)
def test_no_english_is_left_outside_code_data_and_citations(both_sites, name):
    page = BeautifulSoup((both_sites / "pt" / f"{name}.html").read_bytes(), "html.parser")
    assert page.html["lang"] == "pt-BR"
    english_terms = ["td:nth-child(2)"] * name.endswith("glossary")
    for element in page.select(
        ", ".join(
            ["script, style, code, em, i, .cell_input, .highlight-python, .math, [lang=en]", *english_terms]
        )
    ):
        element.decompose()
    hints = [
        e[key] for key in ("alt", "title", "aria-label", "placeholder") for e in page.body.select(f"[{key}]")
    ]
    text = re.sub(r'“[^”]*”|"[^"]*"', " ", " ".join([page.body.get_text(" "), *hints]))
    words = english_in(re.sub(f"{DATA_LABELS}|[<$]", " ", text))
    assert [word for word in words if word != "for" and not word.isupper()] == []  # "se for" is Portuguese


@pytest.mark.parametrize("name", TRANSLATED)
def test_a_page_fits_a_phone(browser, both_sites, name):
    page = browser.new_page(offline=True, viewport=PHONE)
    errors = []
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.goto((both_sites / "pt" / f"{name}.html").as_uri())
    page.locator("article[data-fitted]").wait_for(timeout=90_000)
    assert page.locator("article .math:not(:has(mjx-container)), mjx-merror").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert page.evaluate(OUT_OF_VIEW) == [] and errors == []
    page.close()


def test_a_term_of_the_glossary_is_beside_its_meaning_on_a_phone(browser, both_sites):
    page = browser.new_page(offline=True, viewport=PHONE)
    page.goto((both_sites / "pt" / "book" / "glossary.html").as_uri())
    page.locator("article[data-fitted]").wait_for(timeout=90_000)
    page.locator("#glossary-filter").fill("variavel de folga")
    row = page.locator("section:has(> #glossary-filter) > div tbody tr:visible")
    assert (row.count(), row.locator("td:visible").count()) == (1, 4)
    page.close()


@pytest.mark.parametrize("lesson", [page for page in NOTEBOOKS if "/project/" not in page])
def test_a_deck_can_be_read(browser, both_sites, lesson, tmp_path):
    page = opened(browser, TREE / lesson, tmp_path)
    assert [size for size in page.evaluate(MEASURES) if size[2] > 2 or size[3] < 20] == []
    assert page.locator("html").get_attribute("lang") == "pt-BR"
    page.close()


def test_the_switch_leads_to_the_same_page_and_back_on_a_phone(browser, both_sites):
    page = browser.new_page(offline=True, viewport=PHONE)
    page.goto((both_sites / "lessons/aula03_decision_trees.html").as_uri())
    expect(page.get_by_role("link", name="Português")).to_be_in_viewport(ratio=1)
    page.get_by_role("link", name="Português").click()
    expect(page.locator("article h1")).to_contain_text("Árvores de decisão")
    page.get_by_role("link", name="English", exact=True).click()
    expect(page.locator("article h1")).to_contain_text("Decision trees")


@pytest.mark.parametrize("query", ["variavel de folga", "validação cruzada", "validacoes", "PINGUINS"])
def test_the_search_works_in_portuguese_with_or_without_accents(browser, both_sites, query):
    page = browser.new_page(offline=True)
    page.goto(f"{(both_sites / 'pt/search.html').as_uri()}?q={query}")
    expect(page.locator("#search-results li a[href*='lessons/aula']").first).to_be_visible(timeout=30_000)
