"""The built site, in a real browser."""

from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import unquote, urlsplit

import pytest
import yaml
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from tests.support import ROOT

LESSON = "lessons/aula01_naive_bayes.html"
PHONE = {"width": 390, "height": 800}
# The tables, formulas and printed results that scroll sideways, with every answer unfolded.
OUT_OF_VIEW = """async () => {
    document.querySelectorAll("article details").forEach(answer => answer.open = true);
    for (let i = 0; i < 3; i++) await new Promise(requestAnimationFrame);
    const boxes = ".cell_output :is(pre, .output), div.math, div.math mjx-container, .pst-scrollable-table-container";
    return [...document.querySelector("article").querySelectorAll(boxes)]
        .filter(box => box.scrollWidth > box.clientWidth + 2).map(box => box.textContent.trim().slice(0, 80));
}"""


def listed(entry):
    """Every file that an entry of the table of contents names."""
    yield from (entry[key] for key in ("root", "file") if key in entry)
    for key in ("parts", "chapters", "sections"):
        for child in entry.get(key, []):
            yield from listed(child)


PAGES = list(listed(yaml.safe_load((ROOT / "_toc.yml").read_bytes())))


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def address(site):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=site)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture
def visit(browser, address):
    """Opens a page. A request to another host is stopped, and fails the test, as do a 404 and a script error."""
    troubles, contexts = [], []

    def visit(path, **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.set_default_timeout(90_000)
        page.route(
            lambda url: not url.startswith(address),
            lambda route: (troubles.append(route.request.url), route.abort()),
        )
        page.on("response", lambda response: response.status >= 400 and troubles.append(response.url))
        page.on("pageerror", lambda error: troubles.append(str(error)))
        page.goto(address + path)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert troubles == []


def test_every_page_and_notebook_is_in_the_table_of_contents():
    sources = [*ROOT.glob("book/**/*.md"), *ROOT.glob("lessons/**/*.ipynb")]
    names = {path.relative_to(ROOT).with_suffix("").as_posix() for path in sources}
    assert {name for name in names if not {".ipynb_checkpoints", "pt"} & set(name.split("/"))} == set(PAGES)


def test_no_link_is_broken_and_every_picture_has_alt_text(site):
    @cache
    def soup(path):
        return BeautifulSoup(path.read_bytes(), "html.parser")

    for page in (site / f"{name}.html" for name in PAGES):
        for link in soup(page).select("article a[href]"):
            url = urlsplit(link["href"])
            if not url.scheme:
                target = (page.parent / unquote(url.path)).resolve() if url.path else page
                assert target.exists(), (page.name, link["href"])
                assert not url.fragment or soup(target).find(id=url.fragment), (page.name, link["href"])
        for image in soup(page).select("article img"):
            assert len(image.get("alt", "").split()) > 3, page.name


@pytest.mark.parametrize("name", PAGES)
def test_a_page_typesets_its_maths_and_fits_a_phone(visit, name):
    page = visit(f"{name}.html", viewport=PHONE)
    page.locator("article[data-fitted]").wait_for()
    assert (
        page.locator("article .math:not(:has(mjx-container)), mjx-merror, mjx-mtext[style*=red]").count() == 0
    )
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert page.evaluate(OUT_OF_VIEW) == []
    prose = page.evaluate("""() => {
        const article = document.querySelector("article").cloneNode(true);
        article.querySelectorAll("pre, code, .math, .sig, style, script").forEach(element => element.remove());
        return article.textContent;
    }""")
    assert "\\" not in prose and "$$" not in prose and "**" not in prose and "|--" not in prose


def test_the_phone_menu_opens(visit):
    page = visit(LESSON, viewport=PHONE)
    link = page.get_by_role("link", name="Glossary", exact=True).first
    expect(link).not_to_be_in_viewport()
    page.locator("button.primary-toggle:visible").click()
    link.click()
    expect(page.locator("article h1")).to_contain_text("Glossary")


def test_a_step_through_figure_moves_and_an_answer_unfolds(visit):
    page = visit(LESSON)
    assert page.locator("mjx-container").count() > 20
    figure = page.locator(".step-through").first
    first = figure.locator("img:visible").get_attribute("src")
    figure.locator("input").press("ArrowRight")
    expect(figure.locator(".frame:visible")).to_contain_text("Step 2 of 5")
    assert figure.locator("img:visible").get_attribute("src") != first
    answer = page.locator("article details:not(.hide)").first  # a figure's folded code is also a details
    expect(answer.locator("p").first).to_be_hidden()
    answer.locator("summary").click()
    expect(answer.locator("p").first).to_be_visible()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_tables_and_text_follow_the_theme(visit, scheme):
    page = visit(LESSON, color_scheme=scheme)

    def is_bright(selector, style):
        colour = page.locator(selector).first.evaluate(f"element => getComputedStyle(element).{style}")
        return int(colour.partition("(")[2].split(",")[0]) > 128

    assert is_bright("body", "backgroundColor") == (scheme == "light")
    for selector in ("article p", "table.dataframe td", ".step-through p"):
        assert is_bright(selector, "color") == (scheme == "dark")


def test_search_finds_a_portuguese_term_and_the_notebook_downloads(visit):
    page = visit("search.html?q=verossimilhança")
    expect(page.locator("#search-results")).to_contain_text("Naive Bayes", timeout=60_000)
    page = visit(LESSON)
    link = page.locator("a.btn-download-source-button").first.evaluate("element => element.href")
    assert page.request.get(link).body() == (ROOT / LESSON).with_suffix(".ipynb").read_bytes()
