"""A Sphinx extension that makes the exercise pages from the banks, since the practice notebooks have no outputs.

Each exercise gets example data and their solution. On the site, one to do by hand becomes a web form.
"""

import json
from pathlib import PurePosixPath
from typing import Any

from docutils import nodes

from dmlib.exercises.catalogue import Bank, bank_file, lesson_names, load_bank
from dmlib.exercises.drawing import draw, task_of
from dmlib.exercises.kinds import ByHand
from dmlib.exercises.notebooks import Cell, code, markdown, notebook, question
from dmlib.exercises.workbooks import Practice, shown
from dmlib.export.web import rules, web_form
from dmlib.text.language import marked
from dmlib.text.messages import message

EXAMPLE_ID = "guest"
ON_PAPER = marked(
    "# Exercises: {title}\n\nThese exercises belong to [the lesson](../{lesson}.ipynb). "
    "In their notebook, your student id gives you other numbers."
)
INTRODUCTION = marked("""\
These exercises belong to <a href="{address}">the lesson</a>. Solve one on paper, type your answer, and press
Enter or <i>Check</i>. You may write 0.25, 0,25 or 1/4, with no separator for thousands. Each part is checked
separately, and common mistakes are named. <i>New numbers</i> gives the same exercise with other data.""")
POINTER = marked("""\
Answer this exercise in <a href="{notebook}" download>the notebook</a>,
where you get your own data. The <a href="{guide}">student guide</a> shows how to run it.""")


def _bank_of(page: str) -> Bank | None:
    path = PurePosixPath(page)
    return load_bank(path.name) if path.match("lessons/exercises/*_exercises") else None


def _output(text: str) -> Cell:
    """A cell that shows only its output, which is Markdown."""
    output = {"output_type": "display_data", "data": {"text/markdown": text}, "metadata": {}}
    return code("...", tags=["remove-input"]) | {
        "outputs": [output]
    }  # a cell with no source would be dropped


def _with_examples(bank: Bank) -> dict[str, Any]:
    work = Practice(bank.short_name, EXAMPLE_ID)
    cells = [markdown(message(ON_PAPER, title=bank.title, lesson=bank.name))]
    for number, exercise in enumerate(bank.chosen("practice"), 1):
        task = task_of(exercise)
        cells.append(markdown(question(number, task)))
        if data := shown(task, draw(exercise, "practice", EXAMPLE_ID)).markdown():
            cells.append(_output(data))
        cells += [code(task.start), _output(work.help(task.name)._repr_markdown_())]
    return notebook(cells)


def add_examples(app: Any, page: str, source: list[str]) -> None:
    if bank := _bank_of(page):
        source[0] = json.dumps(_with_examples(bank))
        app.env.note_dependency(str(bank_file(bank.name)))


def _raw(html: str) -> nodes.raw:
    return nodes.raw("", html, format="html")


def _cells(section: nodes.Element) -> list[nodes.Element]:
    return [
        node for node in section.children if isinstance(node, nodes.container) and "cell" in node["classes"]
    ]


def _point_to_notebook(section: nodes.Element, page: str) -> None:
    """Keep the data and the solution, and replace the answer's cell, which only works in Jupyter."""
    text = message(POINTER, notebook=f"../../_sources/{page}.ipynb", guide="../../book/students.html")
    _cells(section)[-2].replace_self(_raw(f'<p class="in-the-notebook">{text}</p>'))


def _introduction(bank: Bank) -> nodes.raw:
    text = message(INTRODUCTION, address=f"../{bank.name}.html")
    warning = message("Checking needs JavaScript. Without it, compare your answer with the worked solution.")
    progress = f'<p class="progress-line" data-lesson="{bank.short_name}"></p>'
    return _raw(f"<p>{text}</p>\n<noscript><p>{warning}</p></noscript>\n{progress}")


def _rewrite(document: nodes.document, bank: Bank, page: str) -> None:
    top = document.next_node(nodes.section)
    sections = [node for node in top.children if isinstance(node, nodes.section)]
    top[1:] = [_introduction(bank), *sections]
    for section, exercise in zip(sections, bank.chosen("practice"), strict=True):
        if isinstance(exercise, ByHand):
            section[1:] = [_raw(web_form(exercise, bank.short_name))]
        else:
            _point_to_notebook(section, page)


def make_answerable(app: Any, document: nodes.document, page: str) -> None:
    if app.builder.format == "html" and (bank := _bank_of(page)):
        _rewrite(document, bank, page)
        app.env.get_domain("math").data["has_equations"][page] = True  # or MathJax might not be loaded


def add_script(app: Any) -> None:
    """Every page gets the script, since each shows the progress in its table of contents."""
    if app.builder.format == "html":
        banks = map(load_bank, lesson_names())
        lessons = {
            b.short_name: [e.name for e in b.chosen("practice") if isinstance(e, ByHand)] for b in banks
        }
        path = app.outdir / "_static" / "practice-rules.js"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"const PRACTICE = {json.dumps(rules() | {'lessons': lessons})};\n", encoding="utf-8")
        for name in (path.name, "verdicts.js", "practice.js"):
            app.add_js_file(name, loading_method="defer")


def setup(app: Any) -> dict[str, bool]:
    app.connect("builder-inited", add_script)
    app.connect("source-read", add_examples)
    app.connect("doctree-resolved", make_answerable)
    return {"parallel_read_safe": True}
