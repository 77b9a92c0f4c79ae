"""What the repository's address adds to notebooks, handouts and the site."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

from book._ext.downloads import published
from dmlib.exercises.notebooks import markdown, notebook
from dmlib.exercises.repository import SETTING, Repository
from dmlib.export.report import report
from tests.grading.classroom import QUIZ, Classroom, dmlib, need_sandbox, summary
from tests.support import ROOT

GITHUB = Repository("https://github.com/Owner/course", "abc123")
COLAB = "https://colab.research.google.com/github/Owner/course/blob/notebooks/"
PAGE = "lessons/project/report_template"


def sources(text):
    return ["".join(cell["source"]) for cell in json.loads(text)["cells"]]


@pytest.mark.parametrize(
    ("address", "site"),
    [
        ("https://github.com/Owner/course", "https://owner.github.io/course/"),
        (" https://github.com/Owner/my.course.git@v0.4.0\n", "https://owner.github.io/my.course/"),
        ("https://github.com/Owner/Owner.github.io/", "https://owner.github.io/"),
        ("https://git.example.org:8443/a/b/course.git", None),
        ("file:///srv/my%20course", None),
    ],
)
def test_only_github_has_a_known_site_and_a_button(monkeypatch, address, site):
    monkeypatch.setenv(SETTING, address)
    repository = Repository.from_setting()
    assert repository.site == site and bool(repository.colab) == bool(site)
    assert repository.install_cell()["source"].endswith(f'"dmlib-course @ git+{address.strip().rstrip("/")}"')


@pytest.mark.parametrize(
    "address",
    [
        "dmlib",
        "Owner/course",
        "git@github.com:Owner/course.git",
        "https://user:token@github.com/Owner/course",
        "https://github.com/Owner/course/tree/main",
        *(
            f"https://example.org/course{end}"
            for end in ('"', " x", "$HOME", "`id`", "{x}", "\nx", "@--x", "\\")
        ),
    ],
)
def test_anything_else_is_refused_before_a_key_is_written(monkeypatch, tmp_path, capsys, address):
    monkeypatch.setenv(SETTING, address)
    assert dmlib("assign", "--exercises", QUIZ, "--out", tmp_path, "--variants", 1) == 1
    error = capsys.readouterr().err
    assert SETTING in error and "token" not in error and not list(tmp_path.iterdir())


def test_the_grader_ignores_the_cell_that_installs(monkeypatch, tmp_path):
    need_sandbox()
    assert not any("%pip" in cell["source"] for cell in Classroom(tmp_path / "plain").notebook("1")["cells"])
    monkeypatch.setenv(SETTING, (tmp_path / "absent").as_uri())
    room = Classroom(tmp_path / "quiz")
    book = room.notebook("1")
    assert "%pip install" in book["cells"][1]["source"]
    room.hand_in("1.ipynb", book)
    assert summary(room.grade(), "total", "why") == [("1", "graded", "3", "0")]
    assert "Colab" not in room.feedback("1") + room.page("report.html")


def test_a_published_notebook_has_a_button_and_full_links():
    links = "[a](../../book/own_data.md#dates) [b](../aula01_naive_bayes.ipynb#x) [c](../../dmlib/cli.py) [d](#top)"
    text = published(json.dumps(notebook([markdown(links)])), PAGE, GITHUB)
    nbformat.validate(nbformat.reads(text, 4))
    button, install, rest = sources(text)
    assert (
        button.endswith(f"({COLAB}{PAGE}.ipynb)") and "git+https://github.com/Owner/course@abc123" in install
    )
    assert re.findall(r"\((.*?)\)", rest) == [
        "https://owner.github.io/course/book/own_data.html#dates",
        f"{COLAB}lessons/aula01_naive_bayes.ipynb",
        "https://github.com/Owner/course/blob/abc123/dmlib/cli.py",
        "#top",
    ]
    elsewhere = published(json.dumps(notebook([markdown(links)])), PAGE, Repository("file:///srv/course"))
    assert sources(elsewhere)[1:] == [links]


def test_no_published_notebook_keeps_a_link_to_a_local_file():
    for path in [*ROOT.glob("lessons/*.ipynb"), *ROOT.glob("lessons/[!.]*/*.ipynb")]:
        page = path.relative_to(ROOT).with_suffix("").as_posix()
        cells = json.loads(published(path.read_text(encoding="utf-8"), page, GITHUB))["cells"]
        text = "\n".join(cell["source"] for cell in cells if cell["cell_type"] == "markdown")
        assert re.findall(r"\]\((?!https?:|#)[^\s)]*\.[a-z]+[#)]", text) == [], page


def test_the_added_cells_stay_out_of_a_students_report(tmp_path):
    original = ROOT / f"{PAGE}.ipynb"
    copy = tmp_path / original.name
    copy.write_text(published(original.read_text(encoding="utf-8"), PAGE, GITHUB), encoding="utf-8")
    exported = report(copy)
    assert exported.defects == [] and "colab-badge" not in exported.html


def test_the_workflows_script_puts_only_the_notebooks_on_their_branch(tmp_path):
    def git(*arguments):
        command = ["git", "-C", clone, *arguments]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()

    clone, origin = tmp_path / "clone", tmp_path / "origin"
    (sheets := clone / "_build" / "html" / "_sources" / "lessons" / "exercises").mkdir(parents=True)
    shutil.copytree(ROOT / ".ci", clone / ".ci")
    git("init")
    git("init", "--bare", origin)
    git("remote", "add", "origin", origin)
    git(
        "-c",
        "user.name=Test",
        "-c",
        "user.email=test@example.invalid",
        "commit",
        "--allow-empty",
        "-m",
        "Start",
    )
    for name in ("a.ipynb", "a.js", "../old.ipynb"):
        (sheets / name).write_text("{}")
    subprocess.run([clone / ".ci" / "publish-notebooks"], check=True)
    (sheets.parent / "old.ipynb").rename(sheets.parent / "new.ipynb")
    subprocess.run([clone / ".ci" / "publish-notebooks"], check=True)
    files = git("--git-dir", origin, "ls-tree", "-r", "--name-only", "notebooks")
    assert files == ["lessons/exercises/a.ipynb", "lessons/new.ipynb"]
    assert git("--git-dir", origin, "rev-list", "--count", "notebooks") == ["2"] and git("ls-files") == []


def downloaded(page, link):
    with page.expect_download() as download:
        link.click()
    return download.value.suggested_filename, Path(download.value.path()).read_text(encoding="utf-8")


def test_from_the_disk_a_notebook_downloads_and_search_works(browser, site):
    with browser.new_context() as context:
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda entry: entry.type == "error" and errors.append(entry.text))
        page.goto((site / "lessons" / "exercises" / "aula01_exercises.html").as_uri())
        sheet = ROOT / "lessons" / "exercises" / "aula01_exercises.ipynb"
        expected = (sheet.name, sheet.read_text(encoding="utf-8"))
        assert downloaded(page, page.locator(".in-the-notebook a").first) == expected
        page.locator(".dropdown-download-buttons > button").hover()
        assert downloaded(page, page.locator("a.btn-download-source-button")) == expected
        assert "colab.research" not in page.content()
        page.goto((site / "search.html").as_uri() + "?q=entropy")
        page.get_by_text("Search finished").wait_for()
        assert page.locator("#search-results li").count() > 1 and errors == []


def test_with_an_address_a_page_has_a_button_and_gives_the_published_notebook(browser, monkeypatch, tmp_path):
    sheet = "lessons/exercises/aula15_exercises"
    (tmp_path / "toc.yml").write_text(f"root: {sheet}\n")
    monkeypatch.setenv(SETTING, f"{GITHUB.url}@{GITHUB.revision}")
    options = ["--toc", tmp_path / "toc.yml", "--path-output", tmp_path]
    subprocess.run([Path(sys.executable).with_name("jupyter-book"), "build", ROOT, *options], check=True)
    with browser.new_context() as context:
        page = context.new_page()
        page.goto((tmp_path / "_build" / "html" / f"{sheet}.html").as_uri())
        assert page.get_by_role("link", name="Open in Colab").get_attribute("href") == f"{COLAB}{sheet}.ipynb"
        _, text = downloaded(page, page.locator(".in-the-notebook a").first)
        assert "course@abc123" in sources(text)[1]
