"""A Sphinx extension for the notebooks that the site gives out.

With the repository's address set, each gets a cell that installs the course in Colab and links that work away from
the course's folder, and its page gets a button. The publishing workflow puts these copies where Colab opens them.
"""

import json
import posixpath
import re
from html import escape
from pathlib import Path
from typing import Any

from docutils import nodes

from dmlib.exercises.notebooks import markdown
from dmlib.exercises.repository import Repository
from dmlib.text.language import language
from dmlib.text.messages import message

RELATIVE_LINK = re.compile(r"(?<=\]\()(?P<path>[\w./-]+\.(?:md|ipynb|py))(?P<fragment>#[^)\s]*)?(?=\))")
BADGE = "[![{label}](https://colab.research.google.com/assets/colab-badge.svg)]({address})"
BUTTON = '<p><a class="open-in-colab" href="{address}" target="_blank" rel="noopener">{label}</a></p>'


def _edition() -> str:
    """The folder of this language's pages on the site, and of its notebooks on their branch."""
    return "" if language() == "en" else "pt/"


def _with_full_links(text: str, page: str, repository: Repository) -> str:
    def address(link: re.Match[str]) -> str:
        path = posixpath.normpath(posixpath.join(posixpath.dirname(page), link["path"]))
        if path.endswith(".md"):
            return f"{repository.site}{_edition()}{path.removesuffix('.md')}.html{link['fragment'] or ''}"
        return f"{repository.colab}{_edition()}{path}" if path.endswith(".ipynb") else repository.files + path

    return RELATIVE_LINK.sub(address, text)


def published(text: str, page: str, repository: Repository) -> str:
    """The copy of a notebook that is given out."""
    book, added = json.loads(text), [repository.install_cell()]
    if repository.colab:
        added.insert(
            0,
            markdown(
                BADGE.format(
                    label=message("Open in Colab"), address=f"{repository.colab}{_edition()}{page}.ipynb"
                )
            )
            | {"id": "colab"},
        )
        for cell in book["cells"]:
            if cell["cell_type"] == "markdown":
                cell["source"] = _with_full_links("".join(cell["source"]), page, repository)
    # The tag keeps these cells out of a student's exported report.
    book["cells"][:0] = [cell | {"metadata": {"tags": ["remove-cell"]}} for cell in added]
    return json.dumps(book, indent=1, ensure_ascii=False) + "\n"


def _is_notebook(app: Any, page: str) -> bool:
    return app.builder.format == "html" and Path(app.env.doc2path(page)).suffix == ".ipynb"


def add_button(app: Any, document: nodes.document, page: str) -> None:
    if _is_notebook(app, page) and (repository := app.config.course_repository) and repository.colab:
        button = BUTTON.format(
            label=message("Open in Colab"), address=escape(f"{repository.colab}{_edition()}{page}.ipynb")
        )
        document.next_node(nodes.section).insert(1, nodes.raw("", button, format="html"))


def write_notebooks(app: Any, error: Exception | None) -> None:
    """Write each download, and the same text as a script: a page opened from the disk can load only scripts."""
    for page in () if error else app.env.found_docs:
        if _is_notebook(app, page):
            text = Path(app.env.doc2path(page)).read_text(encoding="utf-8")
            if repository := app.config.course_repository:
                text = published(text, page, repository)
            path = app.outdir / "_sources" / f"{page}.ipynb"
            path.write_text(text, encoding="utf-8", newline="\n")
            script = f"saveNotebook({json.dumps(path.name)}, {json.dumps(text)});\n"
            path.with_suffix(".js").write_text(script, encoding="utf-8")


def setup(app: Any) -> dict[str, bool]:
    app.add_config_value("course_repository", None, "html", types=[Repository])
    app.config.course_repository = Repository.from_setting()
    app.add_js_file("downloads.js", loading_method="defer")
    app.connect("doctree-resolved", add_button, priority=600)  # after the exercise pages are rewritten
    app.connect("build-finished", write_notebooks)
    return {"parallel_read_safe": True}
