"""A feedback page has no script, so its style alone must keep every column of every solution in view."""

from dmlib.exercises.catalogue import lesson_names
from dmlib.exercises.drawing import draw
from dmlib.grading.assignment.choosing import choose
from dmlib.grading.assignment.key import freeze
from dmlib.grading.marks.entries import Entry
from dmlib.grading.marks.records import Records
from dmlib.grading.marks.scoring import score
from dmlib.grading.reports.pages import feedback_page

HIDDEN = """() => {
    document.querySelectorAll("details").forEach(details => details.open = true);
    const boxes = [...document.querySelectorAll("html, table, pre, .math.block")];
    return boxes.filter(box => box.scrollWidth > box.clientWidth + 1).map(box => box.textContent.slice(0, 80));
}"""


def test_nothing_is_hidden_at_390_pixels(browser, tmp_path):
    exercises = choose(lesson_names(), only=["by-hand"]).exercises
    key = freeze("All", exercises, 1)
    key.pools.update({e.name: [draw(e, "phone")] for e in exercises})  # the same numbers at every run
    page = browser.new_page(viewport={"width": 390, "height": 800})
    page.set_content(feedback_page(key, score(Entry("1", "Ana"), key, Records(tmp_path, key.salt))))
    assert page.locator("table").count() > 100 and page.evaluate(HIDDEN) == []
