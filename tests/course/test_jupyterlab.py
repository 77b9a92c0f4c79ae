"""JupyterLab, started by `make lab` in a copy of the course, and used in a real browser as a student would."""

import json
import os
import secrets
import signal
import subprocess
import time

import pytest
from playwright.sync_api import expect

from dmlib.exercises import Handout, Practice
from tests.grading.classroom import Classroom, code, dmlib, markdown, need_sandbox, summary

PATIENCE = 90_000  # milliseconds
SLIDER = """\
from dmlib import plots

def draw(height):
    plots.figure(height=1).bar([0], [height])
    return "A bar."

plots.step_through([1, 2, 3], draw, alt="A bar that grows.")"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    assert dmlib("start", folder) == 0
    return folder


@pytest.fixture(scope="module")
def server(course, tmp_path_factory):
    """The address and the token of the server. It has settings of its own, and does not use the network."""
    home, token = tmp_path_factory.mktemp("jupyter"), secrets.token_hex(16)
    settings = {
        "ServerApp": {"ip": "127.0.0.1", "allow_root": True},
        "IdentityProvider": {"token": token},
        "LabApp": {
            "open_browser": False,
            "news_url": None,
            "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
            "extension_manager": "readonly",
        },
    }
    (home / "jupyter_lab_config.json").write_text(json.dumps(settings))
    # Every cell is then in the page, and not only those in view.
    notebook = home / "lab" / "user-settings" / "@jupyterlab" / "notebook-extension"
    notebook.mkdir(parents=True)
    (notebook / "tracker.jupyterlab-settings").write_text(json.dumps({"windowingMode": "none"}))
    places = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
    environment = os.environ | dict.fromkeys(places, str(home)) | {"MAKEFLAGS": ""}
    with subprocess.Popen(["make", "lab"], cwd=course, env=environment, start_new_session=True) as make:
        try:
            deadline = time.monotonic() + PATIENCE / 1000
            while not list(home.glob("jpserver-*-open.html")):
                assert make.poll() is None and time.monotonic() < deadline, "JupyterLab did not start."
                time.sleep(0.2)
            yield json.loads(next(home.glob("jpserver-*.json")).read_bytes())["url"], token
        finally:
            os.killpg(make.pid, signal.SIGTERM)


class Lab:
    def __init__(self, page, address, token):
        self.page, self.address, self.token = page, address, token

    def open(self, path):
        self.page.goto(f"{self.address}lab/tree/{path}?reset&token={self.token}")
        self.page.get_by_text("| Idle").wait_for()

    def cell(self, text):
        return self.page.locator(".jp-CodeCell", has=self.page.locator(".cm-content", has_text=text))

    def run(self, cell):
        """Run a cell with the keyboard, and return its output."""
        prompt = cell.locator(".jp-InputPrompt").first
        before = prompt.inner_text()
        prompt.click()
        self.page.keyboard.press("Control+Enter")
        expect(prompt).not_to_have_text(before, timeout=PATIENCE)
        expect(prompt).not_to_contain_text("*", timeout=PATIENCE)
        return cell.locator(".jp-OutputArea")

    def answer(self, start, line):
        """Type a line in place of the one that starts with some text, and run its cell."""
        self.cell(start).locator(".cm-line", has_text=start).first.click()
        for key in ("End", "Shift+Home"):
            self.page.keyboard.press(key)
        self.page.keyboard.insert_text(line)
        return self.run(self.cell(start))

    def menu(self, name, command):
        self.page.get_by_role("menuitem", name=name, exact=True).click()
        self.page.locator(f'.lm-Menu-item[data-command="{command}"]').click()


@pytest.fixture
def lab(browser, server):
    with browser.new_context(viewport={"width": 1280, "height": 1000}) as context:
        context.route(lambda url: not url.startswith(server[0]), lambda route: route.abort())
        context.set_default_timeout(PATIENCE)
        expect.set_options(timeout=PATIENCE)
        yield Lab(context.new_page(), *server)
        expect.set_options(timeout=None)


def posterior(student):
    data = Practice("aula01", student).data("reverse_the_tree")
    joint = data.cracked * data.alarm_if_cracked
    return joint / (joint + (1 - data.cracked) * data.alarm_if_sound)


def test_a_practice_sheet_shows_only_the_students_own_numbers(lab):
    lab.open("lessons/exercises/aula01_exercises.ipynb")
    expect(lab.cell("work.summary()")).to_have_count(1)
    expect(lab.page.locator(".jp-OutputArea-child")).to_have_count(0)
    expect(lab.run(lab.cell("STUDENT ="))).to_contain_text("Type your student id")
    lab.answer("STUDENT =", 'STUDENT = "101"')
    expect(lab.run(lab.cell('work.show("reverse_the_tree")'))).to_contain_text("numbers of the id 101.")
    first, second = (f"answer_reverse_the_tree = {posterior(student):.3f}" for student in ("101", "102"))
    expect(lab.answer("answer_reverse_the_tree =", first)).to_contain_text("✔ Right.")
    expect(lab.run(lab.cell("work.summary()"))).to_contain_text("Right: 1. Wrong: 0.")

    # With another id, the old answer is wrong, and the data and the solution beside that verdict are the new ones.
    lab.answer("STUDENT =", 'STUDENT = "102"')
    output = lab.run(lab.cell("answer_reverse_the_tree ="))
    expect(output).to_contain_text("✘")
    expect(output).to_contain_text("numbers of the id 102.")
    output.get_by_text("Worked solution").click()
    expect(output.locator("details[open]")).to_contain_text(second.rstrip("0"))
    expect(lab.run(lab.cell("work.summary()"))).to_contain_text("Right: 0. Wrong: 1.")


def test_a_handout_is_answered_saved_and_graded(lab, course, monkeypatch):
    need_sandbox()
    monkeypatch.setenv("DMLIB_REPOSITORY", (course / "no-repository").as_uri())
    room = Classroom(course / "week1")
    data = Handout(room.key.pack, "101").data("add")
    lab.open("week1/handout.ipynb")
    expect(lab.run(lab.cell("google.colab"))).to_have_text("")
    expect(lab.answer("STUDENT =", 'STUDENT = "101"')).to_contain_text(
        "Run the folded cell above this one first"
    )
    lab.run(lab.page.locator(".jp-CodeCell").nth(1))
    expect(lab.run(lab.cell("STUDENT ="))).to_have_text("")
    expect(lab.answer("answer_add =", f"answer_add = {data.a} + {data.b}")).to_contain_text(
        "The form is valid."
    )
    expect(lab.answer("answer_mean =", "answer_mean = 2,5")).to_contain_text("decimal comma")
    lab.menu("Run", "runmenu:run-all")
    expect(lab.cell("work.summary()")).to_contain_text("Ready: 1. Unreadable: 1. Empty: 2.")
    with lab.page.expect_response(
        lambda response: response.request.method == "PUT" and ".ipynb" in response.url
    ):
        lab.menu("File", "docmanager:save")
    room.hand_in("101.ipynb", (room.folder / "handout.ipynb").read_bytes())
    assert summary(room.grade(), "add", "mean", "why") == [("101", "graded", "1", "0", "0")]


def test_a_slider_takes_the_arrow_keys_and_a_link_opens_the_book(lab, course):
    book = json.loads((course / "lessons" / "aula01_naive_bayes.ipynb").read_bytes())
    cells = [markdown("[the rubrics](../book/rubrics.md)"), code(SLIDER), code("6 * 7")]
    (course / "lessons" / "short.ipynb").write_text(json.dumps(book | {"cells": cells, "nbformat_minor": 4}))
    lab.open("lessons/short.ipynb")
    figure = lab.run(lab.cell("step_through"))
    figure.locator("input").click(position={"x": 3, "y": 5})
    for key, step in [("ArrowRight", 2), ("ArrowRight", 3), ("ArrowLeft", 2)]:
        lab.page.keyboard.press(key)
        expect(figure.locator(".frame:visible")).to_contain_text(f"Step {step} of 3")
    lab.page.keyboard.press("Shift+Enter")
    expect(lab.page.locator(".jp-Cell.jp-mod-active")).to_contain_text("6 * 7")
    lab.page.get_by_role("link", name="the rubrics").click()
    title = (course / "book" / "rubrics.md").read_text(encoding="utf-8").partition("\n")[0].lstrip("# ")
    expect(lab.page.locator(".jp-MarkdownViewer h1")).to_contain_text(title)
