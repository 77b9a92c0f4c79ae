"""A Sphinx extension that lets the search find the section of each term in the glossary, and filters the glossary."""

import json
import posixpath
from collections.abc import Iterator
from typing import Any

from docutils import nodes

GLOSSARY = "book/glossary"
TERMS = "glossary-terms.js"


def _terms(app: Any) -> Iterator[dict[str, Any]]:
    """Each row of the glossary's first table: its names, its meaning, and the section that its link leads to."""
    table = app.env.get_and_resolve_doctree(GLOSSARY, app.builder).next_node(nodes.tbody)
    for *names, meaning, taught_in in table.children:
        address, _, anchor = taught_in.next_node(nodes.reference)["refuri"].partition("#")
        page = posixpath.normpath(f"{GLOSSARY}/../{address}").removesuffix(".html")
        headings = {id_: heading for _, id_, heading in app.env.metadata[page]["myst_slugs"].values()}
        yield {
            "names": [name.astext() for name in names],
            "meaning": meaning.astext(),
            "page": page,
            "anchor": anchor,
            "title": f"{app.env.titles[page].astext()} > {headings[anchor]}",
        }


def write_terms(app: Any, error: Exception | None) -> None:
    if app.builder.format == "html" and error is None and GLOSSARY in app.env.found_docs:
        script = f"const GLOSSARY = {json.dumps(list(_terms(app)))};\n"
        (app.outdir / "_static" / TERMS).write_text(script, encoding="utf-8")


def add_scripts(app: Any, page: str, *_: Any) -> None:
    for name in {"search": [TERMS, "glossary.js"], GLOSSARY: ["glossary.js"]}.get(page, []):
        app.add_js_file(name, loading_method="defer")


def setup(app: Any) -> dict[str, bool]:
    app.connect("html-page-context", add_scripts)
    app.connect("build-finished", write_terms)
    return {"parallel_read_safe": True}
