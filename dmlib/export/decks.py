"""A deck from the cells of a notebook that Jupyter's own *Slide Type* marks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from pathlib import Path
from string import Template

from dmlib.export import cells as saved
from dmlib.export.cells import Cell, Output
from dmlib.text.html import to_html

HEADING = re.compile(r"^#{1,3} +(.*)\n?", re.M)
LINES = 19  # of a worked solution on one slide
NEXT_SLIDE = "\f"


@dataclass
class Slide:
    title: str  # Markdown
    parts: list[str]  # HTML


def _pages(working: str) -> list[str]:
    """A worked solution cut into slides, between its steps where it can be and else between its blocks."""
    pages = [""]
    for step in re.split(r"\n\n(?=\*\*[^\n]*\*\*\n)", working):
        for part in [step] if _height(step) <= LINES else step.split("\n\n"):
            if pages[-1] and _height(pages[-1] + part) > LINES:
                pages.append("")
            pages[-1] += part + "\n\n"
    return pages


def _height(markdown: str) -> int:
    return sum(1 + len(line) // 90 for line in markdown.splitlines() if line.strip())


def _output(output: Output) -> str:
    stored = saved.formats(output)
    if shown := stored.get("text/html") or saved.figure(output):
        return shown
    if "text/markdown" in stored:
        return NEXT_SLIDE.join(
            f'<div class="working">{to_html(page)}</div>' for page in _pages(stored["text/markdown"])
        )
    return saved.printed(output)


def _prose(cell: Cell, folder: Path) -> str:
    """A Markdown cell without its opening heading, which is the slide's title, and with its pictures."""
    source = saved.without_comments(cell)
    source = HEADING.sub("", source, count=1) if HEADING.match(source) else source
    html = saved.with_pictures(to_html(source), cell, folder)
    return f'<div class="prose">{html}</div>' if source.strip() else ""


def _results(cell: Cell) -> list[str]:
    """A code cell's outputs, a slide at a time, under its code if that defines a function and draws nothing."""
    source, shown = cell["source"], "".join(map(_output, cell.get("outputs", [])))
    if re.search(r"^def ", source, re.M) and "<img" not in shown:
        shown = f'<pre class="code">{escape(source)}</pre>{shown}'
    return shown.split(NEXT_SLIDE)


def _slides(cells: list[Cell], folder: Path) -> Iterator[Slide]:
    """A marked cell starts a slide under the latest heading, and a *Fragment* joins the slide before it."""
    heading, slide = "", None
    for cell in cells:
        kind = cell.get("metadata", {}).get("slideshow", {}).get("slide_type")
        is_prose = cell["cell_type"] == "markdown"
        if is_prose:
            heading = [heading, *HEADING.findall(cell["source"])][-1]
        if kind in ("slide", "subslide") or (kind == "fragment" and slide is None):
            yield (slide := Slide(heading, []))
        if slide and kind in ("slide", "subslide", "fragment"):
            first, *rest = [_prose(cell, folder)] if is_prose else _results(cell)
            slide.parts.append(first)
            for more in rest:
                yield (slide := Slide(heading, [more]))


def deck(path: Path) -> str:
    """One HTML page that needs no network. The arrow keys move between its slides."""
    cells = saved.read_cells(path)
    slides = list(_slides(cells, path.parent))
    if not slides:
        raise ValueError(
            f"No cell of {path} is a slide. In JupyterLab: Property Inspector > Common Tools > Slide Type."
        )
    opening = next((cell["source"] for cell in cells if cell["cell_type"] == "markdown"), "")
    top = re.match(r"\s*# +(.*)\s*(\*[^*\n]+\*$)?", opening, re.M)
    title = top[1] if top else path.stem
    if slides[0].title != title:
        slides.insert(0, Slide(title, [to_html(top[2] or "") if top else ""]))
    sections = (
        f"<section><header>{to_html(s.title)}</header><main><div>{''.join(s.parts)}</div></main></section>"
        for s in slides
    )
    template = Template(Path(__file__).with_name("deck.html").read_text(encoding="utf-8"))
    return template.substitute(title=escape(title), slides="\n".join(sections))
