"""A deck from the cells of a notebook that Jupyter's own *Slide Type* marks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from pathlib import Path

from dmlib.export import cells as saved
from dmlib.export.cells import Cell, Output
from dmlib.export.templating import templates
from dmlib.text.html import to_html
from dmlib.text.language import language, speaking
from dmlib.text.messages import message

HEADING = re.compile(r"^#{1,3} +(.*)\n?", re.M)
ANSWER = re.compile(r"<details>\s*<summary>(.*?)</summary>(.*?)</details>", re.S)
LINK_IN_THE_BOOK = re.compile(r'<a href="(?!https?:)[^"]*">(.*?)</a>', re.S)
LINES = 17  # of a worked solution on one slide
LETTERS = 95  # in a line of it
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


def _height(markdown: str) -> float:
    """About how many lines of text the Markdown takes."""
    return sum(map(_block_height, markdown.strip().split("\n\n")))


def _block_height(block: str) -> float:
    if block.startswith("$$"):
        return 0.5 + sum(1.9 if re.search(r"\\(frac|sum)", line) else 1.1 for line in block.split("\\\\"))
    if block.startswith("|"):
        return block.count("\n") + 0.5
    return 1.2 + len(block) // LETTERS


def _output(output: Output) -> str:
    stored = saved.formats(output)
    picture = saved.figure(output)
    if picture and "text/html" in stored:  # a step-through figure, and the one frame that is printed
        return f'<div class="on-screen">{stored["text/html"]}</div><div class="on-paper">{picture}</div>'
    if shown := stored.get("text/html") or picture:
        return shown
    if "text/markdown" in stored:
        return NEXT_SLIDE.join(
            f'<div class="working">{to_html(page)}</div>' for page in _pages(stored["text/markdown"])
        )
    return saved.printed(output)


def _prose(cell: Cell, folder: Path) -> list[str]:
    """A Markdown cell without its opening heading, which is the slide's title. A folded answer is the next slide."""
    source = saved.without_comments(cell)
    source = HEADING.sub("", source, count=1) if HEADING.match(source) else source
    pages = ANSWER.sub(rf"{NEXT_SLIDE}**\1**\2{NEXT_SLIDE}", source).split(NEXT_SLIDE)
    html = (LINK_IN_THE_BOOK.sub(r"\1", to_html(page)) for page in pages if page.strip())
    return [f'<div class="prose">{saved.with_pictures(page, cell, folder)}</div>' for page in html] or [""]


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
            first, *rest = _prose(cell, folder) if is_prose else _results(cell)
            slide.parts.append(first)
            for more in rest:
                yield (slide := Slide(heading, [more]))


def deck(path: Path) -> str:
    """One HTML page that needs no network. The arrow keys move between its slides, and it prints one to a page."""
    cells = saved.read_cells(path)
    slides = list(_slides(cells, path.parent))
    if not slides:
        raise ValueError(
            message(
                "No cell of {file} is a slide. In JupyterLab: Property Inspector > Common Tools > Slide Type.",
                file=path,
            )
        )
    opening = next((cell["source"] for cell in cells if cell["cell_type"] == "markdown"), "")
    top = re.match(r"\s*# +(.*)\s*(\*[^*\n]+\*$)?", opening, re.M)
    title = top[1] if top else path.stem
    if slides[0].title != title:
        slides.insert(0, Slide(title, [to_html(top[2] or "") if top else ""]))
    with speaking(saved.language_of(cells) or language()):
        return templates().get_template("deck.html").render(title=title, slides=slides)
