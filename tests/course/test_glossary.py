"""Each term of the glossary, and each erratum, leads to its section."""

import re
import unicodedata
from collections import defaultdict

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from tests.support import ROOT

FIRST_RESULTS = """queries => queries.map(query =>
    Search._performSearch(...Search._parseQuery(query)).reverse().map(([page, , anchor]) => page + ".html" + anchor))"""


def rows(site, page):
    return BeautifulSoup((site / "book" / page).read_bytes(), "html.parser").select_one("tbody").select("tr")


def without_accents(text):
    return "".join(
        letter for letter in unicodedata.normalize("NFD", text) if not unicodedata.combining(letter)
    )


@pytest.mark.parametrize("page", ["glossary.md", "errata.md"])
def test_every_row_links_to_a_section(page):
    table = re.search(r"^\|-.*\n((?:\|.*\n)+)", (ROOT / "book" / page).read_text(encoding="utf-8"), re.M)[1]
    assert [row for row in table.splitlines() if not re.search(r"\]\([^)]+#[^)]+\) \|$", row)] == []


def test_searching_for_a_term_gives_its_section_first(browser, site):
    """In both languages, with and without accents. A name that two terms have gives both their sections first."""
    sections = defaultdict(set)
    for row in rows(site, "glossary.html"):
        address = row.select("a")[-1]["href"]
        address = address.removeprefix("../") if address.startswith("../") else f"book/{address}"
        for name in (cell.text.strip() for cell in row.select("td")[:2]):
            sections[name].add(address)
            sections[without_accents(name).upper()].add(address)
    assert len(sections) > 1000 and "acurácia" in " ".join(sections)
    page = browser.new_page(offline=True)
    page.goto((site / "search.html").as_uri())
    page.wait_for_function("Search.hasIndex()")
    for name, found in zip(sections, page.evaluate(FIRST_RESULTS, list(sections)), strict=True):
        same_name = sections[without_accents(name).upper()]
        assert found[0] in same_name and sections[name] <= set(found[:3]), name


def test_the_search_page_shows_the_section_and_the_meaning(browser, site):
    page = browser.new_page(offline=True)
    page.goto((site / "search.html").as_uri() + "?q=variavel+de+folga")
    first = page.locator("#search-results li").first
    expect(first).to_contain_text("slack")
    first.locator("a").click()
    expect(page.locator("section:target > h2")).to_contain_text("The soft margin")


def test_the_glossary_is_filtered_on_a_phone(browser, site):
    page = browser.new_page(offline=True, viewport={"width": 390, "height": 800})
    page.goto((site / "book" / "glossary.html").as_uri())
    shown = page.locator("article table").first.locator("tbody tr:visible")
    page.get_by_label("Find a term").fill("Variavel de FOLGA")
    expect(shown).to_have_count(1)
    expect(shown).to_be_in_viewport()
    page.get_by_label("Find a term").fill("zzz")
    expect(page.get_by_text("No term matches")).to_be_visible()
