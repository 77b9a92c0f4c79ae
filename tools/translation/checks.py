"""What a translation must keep: its slots, its maths, its code, its links and its numbers. And its spelling."""

import os
import re
import subprocess
from collections import Counter
from collections.abc import Iterable
from typing import Any

from tools.translation import LANGUAGE, ROOT

MATHS = re.compile(r"(?<!R)\$\$?(.+?)\$\$?", re.S)
WORDS_IN_MATHS = re.compile(r"\\(?:text\w*|operatorname|mathrm)\{[^{}]*\}")
SLOT = re.compile(r"(?<!\{)\{(?!\{)(?:[^{}]|\{[^{}]*\})*\}|%\(\w+\)[sdr]|%[sdr]\b")
CODE = re.compile(r"`+([^`]+)`+")
ADDRESS = re.compile(r"(?<=\]\()[^)]+|(?<=href=\")[^\"]+|https?://[^\s)>\"]+")
TAG = re.compile(r"</?(\w+)[^<>]*>")
NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
TERM = re.compile(r"[a-zà-ü]+(?:-[a-zà-ü]+)*", re.I)
KNOWN_WORDS = ROOT / "locale" / LANGUAGE / "words.txt"
# Code, maths, addresses, slots and options; and English that is meant: quotations, and a term's name in italics.
NOT_PORTUGUESE = re.compile(
    r"<code>.*?</code>|`[^`]*`|(?<!R)\$[^$]*\$|<[^<>]*>|\]\([^)]*\)|https?://\S+|\{[^{}]*\}|%\(\w+\)[sr]|\\[a-zA-Z]+|&\w+;"
    # Code in a message or a comment: a call, an argument, a constant, a quoted name, a class, and a command.
    r"|\b(?:[a-z_.]{3,}(?:\([^()]*\)|\[[^][]*\])|\w+=(?:'[^']*'|[\w.]*)|[a-z]+ = [a-z]+\b|None\b|True\b)"
    r"|(?<!\w)'[\w -]+'|\b[A-Z]\w*[A-Z][a-z]\w*|\bdmlib (?:amend|assign|criteria|rubric)\b|\bsudo [^\n]*"
    r'|(?<!\w)--?[a-z][\w-]*|\w*(?:[_\d]|\.\w)[\w.]*|"[^"]*"|“[^”]*”|(?<!\*)\*[^*]+\*(?!\*)|\b[A-Z]{2,}s?\b',
    re.S,
)


def fixed_parts(text: str) -> dict[str, Counter[str]]:
    """The parts of a text that are the same in every language, by kind."""
    if re.search(r"\\(re)?newcommand", text):  # LaTeX for the PDF, whose braces hold words and not slots
        return {"commands": Counter(re.findall(r"\\[a-zA-Z]+", text))}
    if re.search(r"\\text|\\begin|\\frac", text) and "$" not in text and "<" not in text.replace(" < ", ""):
        text = f"${text}$"  # a displayed formula
    maths = [
        re.sub(r"\s", "", WORDS_IN_MATHS.sub("", formula)) for formula in MATHS.findall(CODE.sub("", text))
    ]
    words = MATHS.sub(" ", CODE.sub(" ", text))
    return {
        "maths": Counter(set(maths)),
        "slots": Counter(re.sub(r"'[^']*'", "''", slot) for slot in SLOT.findall(MATHS.sub(" ", text))),
        "code": Counter(set(CODE.findall(text))),
        "links": Counter(ADDRESS.findall(text)),
        "tags": Counter(TAG.findall(words)),
        "numbers": Counter(set(NUMBER.findall(SLOT.sub(" ", ADDRESS.sub(" ", words))))),
        "table cells": Counter(re.findall(r"(?<!\\)\|", words) if text.startswith("|") else []),
    }


def differences(english: str, portuguese: str) -> list[str]:
    first, second = fixed_parts(english), fixed_parts(portuguese)
    return [
        f"{kind}: {[*(first[kind] - second[kind])]} became {[*(second[kind] - first[kind])]}"
        for kind in first
        if first[kind] != second[kind]
    ]


def printed_text(cell: dict[str, Any]) -> str:
    """What a cell's outputs say, without the figures' alt text."""
    texts = (
        "".join(o.get("text") or o.get("data", {}).get("text/plain", "")) for o in cell.get("outputs", [])
    )
    return re.sub(r"^Figure: .*", "", "\n".join(texts), flags=re.M)


def printed_numbers(cell: dict[str, Any]) -> Counter[str]:
    """The numbers that a cell prints, with their signs. Measured times are left out."""
    return Counter(re.findall(r"-?\d+(?:\.\d+)?", re.sub(r"[\d.]+ ms\b", "", printed_text(cell))))


def misspelt(texts: Iterable[str]) -> set[str]:
    """The words that neither hunspell's Brazilian dictionary nor the course's own list has.

    A name in the list, such as Stone, is accepted only with its capital. A term such as out-of-bag only as a whole.
    """
    known = set(KNOWN_WORDS.read_text(encoding="utf-8").split())

    def unknown(words: Iterable[str]) -> list[str]:
        return [word for word in words if known.isdisjoint([word, word.lower()])]

    terms = unknown(term for text in texts for term in TERM.findall(NOT_PORTUGUESE.sub(" ", text)))
    asked = "\n".join(sorted({word for term in terms for word in unknown(term.split("-")) if len(word) > 2}))
    command = ["hunspell", "-i", "utf-8", "-d", LANGUAGE, "-l"]
    environment = os.environ | {"LC_ALL": "C.UTF-8"}
    found = subprocess.run(
        command, input=asked, capture_output=True, encoding="utf-8", check=True, env=environment
    )
    return set(found.stdout.split())
