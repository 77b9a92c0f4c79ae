"""The language in which ``dmlib`` speaks. English is the source, and gettext catalogues hold the translations."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from inspect import cleandoc
from pathlib import Path

LANGUAGES = ("en", "pt_BR")
CATALOGUES = Path(__file__).parent.with_name("locale")

_current = "en"


def language_code(name: str) -> str:
    """The code of a language, however its name is usually written.

    >>> language_code("pt-br"), language_code("pt"), language_code("en_GB")
    ('pt_BR', 'pt_BR', 'en')
    """
    for code in LANGUAGES:
        if str(name).lower().replace("-", "_").partition("_")[0] == code[:2]:
            return code
    template = translated("There is no language {name!r}. The languages are {known}.")
    raise ValueError(template.format(name=name, known=", ".join(LANGUAGES)))


def use_language(name: str) -> None:
    """Write all later explanations, figures, exercises and messages in a language: "en" or "pt_BR"."""
    global _current
    _current = language_code(name)


def language() -> str:
    """The language in use."""
    return _current


@contextmanager
def speaking(name: str) -> Iterator[None]:
    """Use a language inside a ``with`` block, and then return to the earlier one."""
    before = language()
    use_language(name)
    try:
        yield
    finally:
        use_language(before)


@cache
def catalogue(code: str) -> dict[str, str]:
    """Every English text that has a finished translation, with that translation."""
    import polib

    files = map(polib.pofile, map(str, sorted((CATALOGUES / code).rglob("*.po"))))
    return {entry.msgid: entry.msgstr for file in files for entry in file.translated_entries()}


@lru_cache(maxsize=8192)
def _looked_up(text: str, code: str) -> str:
    return catalogue(code).get(cleandoc(text).strip(), text)


def translated(text: str) -> str:
    """One of our own English texts in the language in use. Any other text is returned as it is."""
    return text if _current == "en" else _looked_up(text, _current)


def marked(text: str) -> str:
    """Put a text in the catalogue without translating it yet: for a constant, which is translated when it is used."""
    return text
