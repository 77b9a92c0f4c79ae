"""The pages of the course, and each one's translation."""

import json
import posixpath
import re
from collections.abc import Callable
from copy import deepcopy
from pathlib import Path
from typing import Any
from unicodedata import normalize

from dmlib.export.cells import read_cells
from tools.translation import LANGUAGE, ROOT, Lookup
from tools.translation.code import translate_code
from tools.translation.markdown import translate_markdown, with_links

Notebook = dict[str, Any]

IN_ENGLISH_ONLY = ("book/api/", "book/contributing.md", "book/pt/")
SETTINGS = ("_config.yml", "_toc.yml")
SETTING = re.compile(
    r"^(\s*(?:- )?(?:title|author|caption|search_bar_text|extra_footer|tableofcontents|nb_code_prompt_\w+): )(.+)",
    re.M,
)
USE_LANGUAGE = f'import dmlib\n\ndmlib.use_language("{LANGUAGE}")\n\n'


def written_pages() -> list[str]:
    """The paths of the files that are translated through a catalogue of their own."""
    patterns = ("lessons/*.ipynb", "lessons/project/*.ipynb", "book/*.md", "README.md", *SETTINGS)
    paths = (path.relative_to(ROOT).as_posix() for pattern in patterns for path in sorted(ROOT.glob(pattern)))
    return [path for path in paths if not path.startswith(IN_ENGLISH_ONLY)]


def stored_at(page: str) -> str:
    """Where a page's translation is kept. Any other path stays as it is."""
    if page == "README.md":
        return "README.pt-BR.md"
    if page.startswith(IN_ENGLISH_ONLY) or not re.fullmatch(r"lessons/.*|book/[^/]*\.md", page):
        return page
    return page.replace("/", "/pt/", 1)


def as_text(notebook: Notebook) -> str:
    """A notebook as Jupyter saves it."""
    cells = [cell | {"source": cell["source"].splitlines(keepends=True)} for cell in notebook["cells"]]
    return json.dumps(notebook | {"cells": cells}, indent=1, ensure_ascii=False, sort_keys=True) + "\n"


def read_notebook(path: Path) -> Notebook:
    return json.loads(path.read_bytes()) | {"cells": read_cells(path)}


def _notebook(english: Notebook, lookup: Lookup) -> Notebook:
    notebook, opening = deepcopy(english), USE_LANGUAGE
    for cell in notebook["cells"]:
        if cell["cell_type"] == "markdown":
            cell["source"] = translate_markdown(cell["source"], lookup)
        elif cell["cell_type"] == "code":
            cell |= {
                "source": opening + translate_code(cell["source"], lookup),
                "outputs": [],
                "execution_count": None,
            }
            cell["metadata"].pop("mystnb", None)
            opening = ""
    return notebook


def _glossary(source: str, lookup: Lookup) -> str:
    """The table of terms has both languages already. It gets the Portuguese first, and in Portuguese order."""
    table = re.search(r"^\| English .*\n(.*\n)((?:\|.*\n)+)", source, re.M)
    assert table, "The glossary has no table of terms."
    rows = []
    for line in table[2].splitlines():
        english, portuguese, meaning, link = line[2:-2].split(" | ")
        link = re.sub(r"(?<=\[)[^\]]+", lambda words: lookup(words[0], ""), link)
        rows.append(f"| {portuguese} | {english} | {lookup(meaning, '')} | {link} |\n")
    rows.sort(key=lambda row: normalize("NFD", row.casefold()).encode("ascii", "ignore"))
    before, after = (
        translate_markdown(part, lookup) for part in (source[: table.start(2)], source[table.end() :])
    )
    return before + "".join(rows) + after


def _by_cell(lookup: Lookup) -> Lookup:
    """For tables of measurements, so that a new figure needs no new translation."""

    def by_cell(text: str, line: str) -> str:
        if not text.startswith("|"):
            return lookup(text, line)
        return " | ".join(translate_markdown(cell, lookup) for cell in text[2:-2].split(" | ")).join(
            ["| ", " |"]
        )

    return by_cell


def translate(page: str, lookup: Lookup) -> str:
    """The text of a page's translation. Its links are still those of the English page."""
    if page.endswith(".ipynb"):
        return as_text(_notebook(read_notebook(ROOT / page), lookup))
    source = (ROOT / page).read_text(encoding="utf-8")
    if page in SETTINGS:
        return SETTING.sub(lambda line: line[1] + json.dumps(lookup(line[2], ""), ensure_ascii=False), source)
    if page == "README.md":  # its example is followed by what it prints
        return translate_markdown(source, lookup).replace("```python\n", "```python\n" + USE_LANGUAGE, 1)
    if page == "book/speed.md":
        return translate_markdown(source, _by_cell(lookup))
    return (_glossary if page == "book/glossary.md" else translate_markdown)(source, lookup)


def prose(page: str, text: str) -> str:
    """All the Markdown of a page."""
    if not page.endswith(".ipynb"):
        return text
    return "\n\n".join(
        "".join(c["source"]) for c in json.loads(text)["cells"] if c["cell_type"] == "markdown"
    )


def relinked(page: str, text: str, change: Callable[[str, str], tuple[str, str]], moved_to: str = "") -> str:
    """A page with each link changed. ``change`` takes and returns a path from the course's root, and an anchor."""

    def changed(link: str) -> str:
        path, _, anchor = link.partition("#")
        target, anchor = change(posixpath.normpath(f"{page}/../{path}") if path else page, anchor)
        relative = path and posixpath.relpath(target, posixpath.dirname(moved_to or page) or ".")
        return relative + (f"#{anchor}" if anchor else "")

    if not page.endswith(".ipynb"):
        return with_links(text, changed)
    notebook = json.loads(text)
    for cell in notebook["cells"]:
        source = "".join(cell["source"])
        cell["source"] = with_links(source, changed) if cell["cell_type"] == "markdown" else source
    return as_text(notebook)
