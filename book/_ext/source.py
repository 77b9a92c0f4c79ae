"""A Sphinx extension that shows the source files that the book links to, and those that they import."""

import re
from collections.abc import Iterable, Iterator
from html import escape
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx import addnodes

import dmlib
from dmlib.text.messages import message

ROOT = Path(dmlib.__file__).parent.parent
SOURCE_LINK = re.compile(r"(?:\.\./)+(dmlib/[\w/]+\.py)")
ENGINE_OR_METHOD = re.compile(
    r"^from (dmlib\.(?:engines|classification|clustering|association)\.[\w.]+) ", re.M
)


def _page(file: str) -> str:
    return "source/" + file.removesuffix(".py")


def link_to_pages(app: Any, document: nodes.document) -> None:
    """A link such as ``../dmlib/reduction.py`` leads to that file's page. In the PDF it is only the name."""
    files = app.env.metadata[app.env.docname].setdefault("source_files", [])
    for link in list(document.findall(addnodes.download_reference)) + list(
        document.findall(addnodes.pending_xref)
    ):
        if found := SOURCE_LINK.fullmatch(link["reftarget"]):
            files.append(found[1])
            address = "../" * app.env.docname.count("/") + _page(found[1]) + ".html"
            words = [child for part in link.children for child in part.children]
            is_html = app.builder.format == "html"
            link.replace_self(nodes.reference("", "", *words, refuri=address) if is_html else words)


def _imported(file: str) -> list[str]:
    modules = ENGINE_OR_METHOD.findall((ROOT / file).read_text(encoding="utf-8"))
    return [name for module in modules if (ROOT / (name := module.replace(".", "/") + ".py")).is_file()]


def _with_imports(files: Iterable[str]) -> set[str]:
    found, waiting = set(), list(files)
    while waiting:
        if (file := waiting.pop()) not in found:
            found.add(file)
            waiting += _imported(file)
    return found


def _body(app: Any, file: str) -> str:
    links = (
        f'<li><a href="{app.builder.get_relative_uri(_page(file), _page(other))}"><code>{other}</code></a></li>'
        for other in _imported(file)
    )
    uses, heading = "".join(links), message("This file uses the following files.")
    code = app.builder.highlighter.highlight_block((ROOT / file).read_text(encoding="utf-8"), "python")
    return (
        f'<section class="source-file"><h1>{escape(file)}</h1><div class="highlight-python">{code}</div>'
        + (f"<p>{heading}</p><ul>{uses}</ul>" if uses else "")
        + "</section>"
    )


def source_pages(app: Any) -> Iterator[tuple[str, dict[str, str], str]]:
    linked = (file for page in app.env.metadata.values() for file in page.get("source_files", []))
    for file in sorted(_with_imports(linked)):
        yield _page(file), {"title": file, "body": _body(app, file)}, "page.html"


def setup(app: Any) -> dict[str, bool]:
    app.connect("doctree-read", link_to_pages, priority=400)  # before Sphinx collects files to download
    app.connect("html-collect-pages", source_pages)
    return {"parallel_read_safe": True}
