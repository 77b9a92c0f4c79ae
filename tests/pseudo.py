"""A pseudo-translation, in which every text of the catalogues has Cyrillic letters. What stays Latin has escaped."""

import re
from contextlib import contextmanager
from functools import cache
from unittest.mock import patch

from dmlib.exercises import catalogue
from dmlib.text import language
from tools.translation import library

KEPT = r"`[^`]*`|\$[^$]*\$|\{[^{}]*\}|%\(\w+\)[sr]|%[sr]|<[^<>]*>|&\w+;|\]\([^)]*\)|\\[a-zA-Z]+"
CYRILLIC = {ord(a) + i: ord(b) + i for a, b in ("aа", "AА") for i in range(26)}
# English that no data value, name or option is likely to hold.
COMMON_WORDS = re.compile(
    r"(?<![\w./-])(the|is|are|of|and|to|for|with|has|have|not|this|that|your|you|each|be|was|from|than|or|by)(?![\w./-])",
    re.I,
)


@cache
def _catalogue():
    def disguised(text):
        return re.sub(f"({KEPT})|[a-zA-Z]+", lambda part: part[1] or part[0].translate(CYRILLIC), text)

    return {text: disguised(text) for file in library.sources() for text in library.texts(file)}


def _forget_translations():
    language._looked_up.cache_clear()
    catalogue._bank.cache_clear()


@contextmanager
def pseudo_language():
    """Speak "pt_BR" with the pseudo-translation as its catalogue."""
    _forget_translations()
    try:
        with patch.object(language, "catalogue", lambda _: _catalogue()), language.speaking("pt_BR"):
            yield
    finally:
        _forget_translations()


def latin_words(text):
    """The words in Latin letters, outside code, tags and maths."""
    text = re.sub(r"<(script|style|code|pre|math)\b.*?</\1>|```.*?```|\$\$.*?\$\$", " ", text, flags=re.S)
    return re.findall(r"(?<![\w./-])[a-zA-Z]{2,}(?![\w/-]|\.\w)", re.sub(KEPT, " ", text))


def english_in(text):
    """The common English words among them."""
    return sorted({word for word in latin_words(text) if COMMON_WORDS.fullmatch(word)})
