import json
import re

import pytest
from playwright.sync_api import expect

from dmlib.cli import main
from dmlib.exercises.notebooks import code, markdown, notebook
from tests.support import ROOT

SLIDE = {"slideshow": {"slide_type": "slide"}}


def opened(browser, source, folder):
    assert main(["slides", str(source), "--out", str(folder)]) == 0
    page = browser.new_page(offline=True, viewport={"width": 1280, "height": 720})
    page.goto((folder / f"{source.stem}.slides.html").as_uri())
    return page


# For each slide: its number, its height, how far it overflows, and its smallest text in pixels.
# A figure's ordinary labels are 10 points high, in a picture of 160 pixels to the inch.
MEASURES = """slides.slice(1).map((slide, i) => {
    const room = slide.querySelector("main"), zoom = room.firstChild.style.zoom;
    const texts = [...room.querySelectorAll("p, li, td, pre, code")].map(e => parseFloat(getComputedStyle(e).fontSize));
    const pictures = [...room.querySelectorAll(":not(.on-paper) > figure img")];
    const labels = pictures.map(e => 10 / 72 * 160 * 940 / e.naturalWidth);
    const overflow = Math.max(room.scrollHeight - room.clientHeight, room.scrollWidth - room.clientWidth);
    return [i + 2, room.firstChild.scrollHeight, overflow, zoom * Math.min(...texts, ...labels)];
})"""


@pytest.mark.parametrize("lesson", sorted((ROOT / "lessons").glob("*.ipynb")), ids=lambda path: path.stem)
def test_a_deck_fills_a_class_and_can_be_read_from_the_back_of_the_room(browser, lesson, tmp_path):
    page = opened(browser, lesson, tmp_path)
    sizes = page.evaluate(MEASURES)
    assert [number for number, height, overflow, _ in sizes if height < 20 or overflow > 2] == []
    assert {number: round(pixels, 1) for number, *_, pixels in sizes if pixels < 20} == {}
    assert 20 <= len(sizes) + 1 <= 35
    assert page.locator("section", has_text="Check yourself").count() >= 2  # a question, and its answer
    assert page.locator("section img").count() >= 3 and page.locator("section math").count() >= 1
    assert "<details>" not in page.locator("#deck").text_content()
    page.close()


def test_home_end_and_an_address_choose_the_slide_and_each_slide_is_a_page(browser, tmp_path):
    page = opened(browser, ROOT / "lessons" / "aula05_support_vector_machines.ipynb", tmp_path)
    count, place = page.locator("section").count(), page.locator("#place")
    page.keyboard.press("End")
    expect(place).to_have_text(f"{count} / {count}")
    page.keyboard.press("Home")
    expect(place).to_have_text(f"1 / {count}")
    page.evaluate("location.hash = 7")
    expect(place).to_have_text(f"7 / {count}")
    page.reload()
    expect(place).to_have_text(f"7 / {count}")
    assert len(re.findall(rb"/Type /Page\b", page.pdf(prefer_css_page_size=True))) == count


def test_the_arrow_key_goes_through_a_figures_frames_and_then_moves_on(browser, tmp_path):
    page = opened(browser, ROOT / "lessons" / "aula01_naive_bayes.ipynb", tmp_path)
    page.evaluate("show(slides.findIndex(slide => slide.querySelector('input')))")
    title = page.locator(".current header").inner_text()
    for _ in range(4):
        page.keyboard.press("ArrowRight")
    expect(page.locator(".current .frame:visible")).to_contain_text("Step 5 of 5")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".current header")).not_to_have_text(title)


def test_only_marked_cells_are_shown_and_their_text_stays_text(browser, tmp_path, capsys):
    printed = [{"output_type": "stream", "name": "stdout", "text": "<b>42</b>"}]
    cells = [
        markdown("# My talk\n\nA private note"),
        markdown("## R$ 5 to R$ 9\n\n<i>x</i> and $\\text{<u>}$") | {"metadata": SLIDE},
        code("secret()", slideshow={"slide_type": "fragment"}) | {"outputs": printed},
    ]
    (tmp_path / "talk.ipynb").write_text(json.dumps(notebook(cells)))
    page = opened(browser, tmp_path / "talk.ipynb", tmp_path)
    title, slide = page.locator("section").all_text_contents()
    assert title.strip() == "My talk"
    assert " ".join(slide.split()) == "R$ 5 to R$ 9 <i>x</i> and <u> <b>42</b>"
    (tmp_path / "plain.ipynb").write_text(json.dumps(notebook(cells[:1])))
    assert main(["slides", str(tmp_path / "plain.ipynb")]) == 1 and "Slide Type" in capsys.readouterr().err


def test_a_line_never_starts_with_the_punctuation_after_a_formula(browser, tmp_path):
    cells = [markdown("# Talk"), markdown("## Means\n\nTake ($x + y$), then $z$.") | {"metadata": SLIDE}]
    (tmp_path / "talk.ipynb").write_text(json.dumps(notebook(cells)))
    page = opened(browser, tmp_path / "talk.ipynb", tmp_path)
    page.keyboard.press("End")
    lines = page.locator(".current main p").evaluate(
        """p => {
            Object.assign(p.style, {width: "1px", overflowWrap: "normal", lineHeight: "100px"});
            return p.offsetHeight / 100;
        }"""
    )
    assert lines == 4  # "Take", "(x + y),", "then" and "z."
