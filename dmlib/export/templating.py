"""Filling HTML templates, in which every value stays text unless a filter says that it is Markdown."""

from functools import cache, lru_cache
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from dmlib.text.html import to_html
from dmlib.text.language import language, translated
from dmlib.text.messages import message
from dmlib.text.notation import decimal


@lru_cache(maxsize=2048)
def markdown(text: str, **options: bool) -> Markup:
    """Markdown from a bank, or with users' values escaped. A student's own text never comes through here."""
    return Markup(to_html(text, **options))


def points(value: float | None) -> str:
    return "–" if value is None else decimal(value, 2)


@cache
def templates(package: str = "dmlib.export") -> Environment:
    """A package's templates, which may extend the page in this one's ``base.html``.

    Their words are inside ``{% trans %}``, or are given to ``message``.
    """
    loader = ChoiceLoader([PackageLoader(package), PackageLoader("dmlib.export")])
    environment: Any = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, extensions=["jinja2.ext.i18n"]
    )
    environment.policies["ext.i18n.trimmed"] = True
    environment.install_gettext_callables(translated, None, newstyle=True)
    environment.globals |= {"message": message, "html_language": lambda: language().replace("_", "-")}
    filters: dict[str, Any] = {"markdown": markdown, "points": points}
    environment.filters |= filters
    return environment
