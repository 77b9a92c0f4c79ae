"""The exercise pages, opened from the disk in a real browser, against Python's own verdicts."""

import random

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from dmlib.exercises.boxes import box_text, read_boxes
from dmlib.exercises.catalogue import lesson_names, load_bank
from dmlib.exercises.drawing import draw, task_of
from dmlib.exercises.fields import fields_of
from dmlib.exercises.forms import Choice, Label, Number, Whole
from dmlib.exercises.verdicts import judge_value
from dmlib.text.html import to_html

PHONE = {"width": 390, "height": 800}
ODD = [
    "",
    "abc",
    "1/0",
    "0",
    "2,5",
    "1e999",
    "none",
    "A, A",
    "{A, B}, {C}",
    "a: 1; A: 2",
    "1 2 1 2 1 2",
    "−1",
    "1.2,3",
]
ANSWER = """([name, attempts]) => {
    const form = document.querySelector(`[data-name="${name}"] form`);
    const inputs = [...form.querySelectorAll(".box")].map(box => form.elements[box.querySelector("input").name]);
    return attempts.map(texts => {
        form.reset();
        texts.forEach((text, i) => inputs[i].value = text);
        form.requestSubmit();
        const verdict = form.querySelector(".verdict");
        return [verdict.dataset.outcome, verdict.textContent];
    });
}"""


@pytest.fixture
def open_page(browser, site):
    context, errors = browser.new_context(viewport=PHONE), []

    def open_page(lesson):
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.goto((site / "lessons" / "exercises" / f"{lesson}_exercises.html").as_uri())
        page.evaluate("window.MathJax?.startup?.promise")
        return page

    yield open_page
    context.close()
    assert errors == []


def candidates(field):
    """What students might put in a box: the answer in several spellings, each mistake, near misses and nonsense."""
    form, right = field.form, field.accepted
    if isinstance(form, Choice | Label):
        return ["", *(form.letters if isinstance(form, Choice) else form.options)]
    texts = [box_text(form, value) for value in (right, right, *field.mistakes.values())]
    if isinstance(form, Number | Whole):
        step = field.tolerance(right) or 1
        texts += [
            repr(value)
            for value in (right + 0.9 * step, right - 1.1 * step, right + 5 * step, 100 * right, -right)
        ]
        texts += [f"{right * 4}/4", f"{right * 100} %"]
    return [*texts, texts[0].replace(".", ","), texts[0].lower(), ", ".join(texts[0].split(", ")[::-1])]


def attempts(fields):
    rng, options = random.Random(0), [candidates(field) for field in fields]
    whole = [[box_text(field.form, field.accepted) for field in fields]]
    whole += [[box_text(field.form, field.mistakes[text]) for field in fields] for text in fields[0].mistakes]
    whole += [[box_text(f.form, -f.accepted if f.vector is not None else f.accepted) for f in fields]]
    typed = [i for i, field in enumerate(fields) if not isinstance(field.form, Choice | Label)]
    odd = [
        [text if i == place else right for i, right in enumerate(whole[0])]
        for place in typed[-2:]
        for text in ODD
    ]
    return [*whole, *odd, *([rng.choice(texts) for texts in options] for _ in range(25))]


@pytest.mark.parametrize("lesson", lesson_names())
def test_every_exercise_gets_the_verdict_that_python_gives(open_page, lesson):
    bank = load_bank(lesson)
    page, by_hand = open_page(bank.short_name), [e for e in bank.chosen("practice") if e.kind == "by hand"]
    assert page.locator(".in-the-notebook").count() == len(bank.chosen("practice")) - len(by_hand)
    assert "Not answered yet" not in page.locator("article").inner_text()
    for exercise in by_hand:
        name, variant = f"{bank.short_name}/{exercise.name}", draw(exercise, "website", "0")
        task = task_of(exercise, [variant])
        tried = attempts(fields_of(task, variant))
        for texts, said in zip(tried, page.evaluate(ANSWER, [name, tried]), strict=True):
            verdict = judge_value(task, variant, read_boxes(task, texts))
            words = BeautifulSoup(
                to_html(verdict._repr_markdown_(), for_mathjax=True, inline=True), "html.parser"
            ).text
            if verdict.outcome == "malformed":  # a list's form is explained in other words without Python
                said[1], words = said[1][:25], words[:25]
            assert said == [verdict.outcome, words], (name, texts)
        pool = page.locator(f'[data-name="{name}"] script').evaluate(
            "e => JSON.parse(e.textContent).variants"
        )
        assert len({one["statement"] for one in pool}) >= 20, name


def test_a_student_works_by_keyboard_and_their_progress_is_kept(open_page):
    page = open_page("aula15")
    exercise = page.locator('[data-name="aula15/cut_axis"]')

    def numbers():
        words = exercise.locator(".statement").inner_text().replace(".", " ").split()
        return [int(word) for word in words if word.isdigit()]

    old, new, start = first = numbers()
    exercise.get_by_label("drawn").focus()
    page.keyboard.type(f"{new - start}/{old - start}")
    for key in ("Tab", "9", "Enter"):
        page.keyboard.press(key)
    expect(exercise.get_by_role("status")).to_contain_text(
        "Partly right. Right: drawn ratio. Not right: true ratio."
    )
    exercise.get_by_label("true").fill(f"{new / old:.2f}".replace(".", ","))
    page.keyboard.press("Enter")
    expect(exercise.get_by_role("status")).to_have_text("✔ Right.")
    for key in ("Tab", "Tab", "Enter"):  # past Check, to New numbers
        page.keyboard.press(key)
    expect(exercise.get_by_label("drawn")).to_have_value("")
    second = numbers()
    exercise.get_by_label("drawn").fill("7")
    page.reload()
    assert numbers() == second != first
    expect(exercise.get_by_label("drawn")).to_have_value("7")
    expect(page.locator(".progress-line")).to_have_text("Solved: 1 of 3 exercises by hand.")
    exercise.get_by_text("Worked solution").click()
    expect(exercise.locator(".solution mjx-container").first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    expect(open_page("aula01").locator('.bd-sidenav a[data-solved="1/3"]')).to_contain_text("15")
