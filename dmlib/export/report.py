"""A saved notebook as a report: one HTML page with its text and results, and without its code."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from html import unescape
from pathlib import Path

from markupsafe import Markup

from dmlib.export import cells as saved
from dmlib.export.cells import Cell, Output
from dmlib.export.templating import templates
from dmlib.text.html import notebook_html
from dmlib.text.language import language, marked, speaking
from dmlib.text.messages import message
from dmlib.text.notices import translations

LEFT_OUT = {"instructions", "remove-cell"}  # cell tags
EXPORT_COMMAND = re.compile(r"\s*[%!].*\bdmlib\S* report\b.*\s*")
CODE_LINE = re.compile(r"^\s*[^#\s]", re.M)
PROMPT = marked("Write here")  # in bold, in the templates of the project
MOST_PLACES = 5


@dataclass(frozen=True)
class Report:
    """The ``defects`` are also listed at the top of the page. The ``advice`` is only for the author."""

    html: str
    defects: list[str]
    advice: list[str]


def _is_shown(cell: Cell) -> bool:
    tags = cell.get("metadata", {}).get("tags", [])
    return LEFT_OUT.isdisjoint(tags) and not EXPORT_COMMAND.fullmatch(cell["source"])


def _has_code(cell: Cell) -> bool:
    return cell["cell_type"] == "code" and bool(CODE_LINE.search(cell["source"]))


def _needs_script(output: Output) -> bool:
    """Whether an output is drawn by JavaScript, and has no picture or table to show in its place."""
    html = saved.formats(output).get("text/html", "")
    scripted = "<script" in html or any(kind.startswith("application/vnd") for kind in output.get("data", {}))
    return scripted and "<table" not in html and not saved.figure(output)


def _error(output: Output) -> str:
    return f"{output.get('ename')}: {output.get('evalue')}"


def _output(output: Output) -> str:
    stored = saved.formats(output)
    if output.get("output_type") == "error":
        return Markup('<pre class="card short">{}</pre>').format(_error(output))
    if picture := saved.figure(output, captioned=True):
        return picture
    if "text/html" in stored and not _needs_script(output):
        return stored["text/html"]
    if source := stored.get("text/markdown") or stored.get("text/latex"):
        return f'<div class="working">{notebook_html(source)}</div>'
    return saved.printed(output)


def _html(cell: Cell, folder: Path) -> str:
    if cell["cell_type"] == "markdown":
        return saved.with_pictures(notebook_html(saved.without_comments(cell)), cell, folder)
    html = "".join(str(_output(output)) for output in cell.get("outputs", []))
    return saved.with_pictures(html.replace("</pre><pre>", "\n"), cell, folder)


def _places(numbers: list[int]) -> str:
    return ", ".join([*map(str, numbers[:MOST_PLACES]), *["…"] * (len(numbers) > MOST_PLACES)])


def _defects(cells: dict[int, Cell], body: str) -> Iterator[str]:
    if not_run := [n for n, cell in cells.items() if _has_code(cell) and not cell.get("execution_count")]:
        yield message(
            "Code cells that were not run: {count} (cell {places}, counting from the top). "
            "Run all the cells, save the notebook, and export it again.",
            count=len(not_run),
            places=_places(not_run),
        )
    for number, cell in cells.items():
        for output in cell.get("outputs", []):
            if output.get("output_type") == "error":
                yield message(
                    "Cell {number} stopped with an error. {error}", number=number, error=_error(output)
                )
            elif _needs_script(output):
                template = marked(
                    "An output of cell {number} is interactive and cannot be shown. Draw it with Matplotlib."
                )
                yield message(template, number=number)
    for address in saved.absent_pictures(body):
        template = marked(
            "The picture {address} is not in the notebook or in a file on this computer. Paste it in its cell."
        )
        yield message(template, address=address)


def _advice(cells: dict[int, Cell]) -> Iterator[str]:
    counts = [cell["execution_count"] for cell in cells.values() if cell.get("execution_count")]
    if counts != sorted(set(counts)):
        yield message(
            "The cells were not run from top to bottom, so some results may be out of date. "
            "Restart the kernel, run all the cells, save the notebook, and export it again."
        )
    prompt = re.compile("|".join(re.escape(f"**{text}") for text in translations(PROMPT)))
    if prompts := {n: found[0][2:] for n, cell in cells.items() if (found := prompt.search(cell["source"]))}:
        template = marked('Cells that still say "{prompt}": {count} (cell {places}, counting from the top).')
        yield message(
            template, count=len(prompts), places=_places(list(prompts)), prompt=prompts[min(prompts)]
        )


def report(path: Path) -> Report:
    """The notebook as it was last saved: nothing is run. The page needs no network and no script.

    The page is in the notebook's own language, if it chooses one.
    """
    stored = saved.read_cells(path)
    cells = {number: cell for number, cell in enumerate(stored, start=1) if _is_shown(cell)}
    body = "\n".join(_html(cell, path.parent) for cell in cells.values())
    heading = re.search(r"<h1>(.*?)</h1>", body, re.S)
    title = unescape(re.sub("<[^>]*>", "", heading[1])) if heading else path.stem
    with speaking(saved.language_of(stored) or language()):
        defects = list(_defects(cells, body))
        page = (
            templates().get_template("notebook.html").render(title=title, defects=defects, body=Markup(body))
        )
    return Report(page, list(_defects(cells, body)), list(_advice(cells)))
