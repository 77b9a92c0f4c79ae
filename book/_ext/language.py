"""A Sphinx extension for the site's language: its scripts' messages, its search, and the link to the other edition."""

import json
import re
import unicodedata
from pathlib import Path
from typing import Any

from sphinx.search.en import SearchEnglish
from sphinx.search.pt import SearchPortuguese

from dmlib.text.language import language, translated, use_language
from dmlib.text.scripts import script_messages

SCRIPTS = Path(__file__).parent.with_name("_static")


def _without_accents(word: str) -> str:
    return "".join(
        letter for letter in unicodedata.normalize("NFD", word) if not unicodedata.combining(letter)
    )


class IgnoringAccents:
    """A word is found with or without its accents. ``language.js`` does the same to what the reader types."""

    def stem(self, word: str) -> str:
        # The stemmer knows these two endings only with their accents.
        word = re.sub("coes$", "ções", re.sub("cao$", "ção", _without_accents(word.lower())))
        return _without_accents(super().stem(word))  # type: ignore[misc]


class English(IgnoringAccents, SearchEnglish):
    pass


class Portuguese(IgnoringAccents, SearchPortuguese):
    pass


def choose_language(app: Any, config: Any) -> None:
    use_language(config.language)


def write_messages(app: Any) -> None:
    """Give the scripts the translations of their messages."""
    if app.builder.format == "html":
        texts = [text for script in sorted(SCRIPTS.glob("*.js")) for text in script_messages(script)]
        messages = {text: translated(text) for text in texts if translated(text) != text}
        path = app.outdir / "_static" / "messages.js"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"const MESSAGES = {json.dumps(messages)};\n", encoding="utf-8")
        for name in (path.name, "language.js"):
            app.add_js_file(name, priority=400)


def link_to_other_edition(app: Any, page: str, _: str, context: dict[str, Any], *__: Any) -> None:
    """The Portuguese site is the folder ``pt`` of the English one, which links to it only if it has been built."""
    top = "../" * page.count("/")
    if language() != "en":
        context["other_edition"] = {"address": f"{top}../{page}.html", "code": "en", "name": "English"}
    elif (app.outdir / "pt" / f"{page}.html").exists():
        context["other_edition"] = {"address": f"{top}pt/{page}.html", "code": "pt-BR", "name": "Português"}


def setup(app: Any) -> dict[str, bool]:
    app.add_search_language(English)
    app.add_search_language(Portuguese)
    app.add_config_value(
        "has_other_edition", (app.outdir / "pt").exists(), "html"
    )  # a change rewrites the pages
    app.connect("config-inited", choose_language)
    app.connect("builder-inited", write_messages)
    app.connect("html-page-context", link_to_other_edition)
    return {"parallel_read_safe": True}
