"""The language of a command: the one that was asked for, else that of its key or its notebook, else English."""

import argparse
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from dmlib.text.language import language_code, marked, translated, use_language

if TYPE_CHECKING:
    from dmlib.grading.assignment.key import Key

VARIABLE = "DMLIB_LANGUAGE"
ARGPARSE_TEXTS = (
    marked("usage:"),
    marked("positional arguments"),
    marked("options"),
    marked("show this help message and exit"),
    marked("%(prog)s: error: %(message)s"),
    marked("argument %(argument_name)s: %(message)s"),
    marked("the following arguments are required: %s"),
    marked("unrecognized arguments: %s"),
    marked("ignored explicit argument %r"),
    marked("expected one argument"),
    marked("expected at least one argument"),
    marked("expected %s arguments"),
    marked("ambiguous option: %(option)s could match %(matches)s"),
    marked("invalid choice: %(value)r (choose from %(choices)s)"),
)


def asked_language(argv: Sequence[str] | None) -> str | None:
    """From the option or the environment. It is read before the other arguments, since their help needs it."""
    parser = argparse.ArgumentParser(add_help=False)
    parser.add_argument("--language", nargs="?")
    name = parser.parse_known_args(argv)[0].language or os.environ.get(VARIABLE)
    return language_code(name) if name else None


def follow(code: str | None, arguments: argparse.Namespace) -> None:
    """Write to the terminal in a file's language, unless another was asked for."""
    use_language(arguments.language or code or "en")


def open_key(path: Path, arguments: argparse.Namespace) -> "Key":
    """Load a key, and follow its language."""
    from dmlib.grading.assignment.key import Key

    key = Key.load(path)
    follow(key.language, arguments)
    return key


def _gettext(text: str) -> str:
    words = text.rstrip()
    return translated(words) + text.removeprefix(words) if words in ARGPARSE_TEXTS else text


@contextmanager
def translating_argparse() -> Iterator[None]:
    """argparse passes its own words through gettext, but Python has no catalogue for them."""
    ours = {"_": _gettext, "ngettext": lambda one, many, count: _gettext(one if count == 1 else many)}
    before = {name: getattr(argparse, name) for name in ours}
    vars(argparse).update(ours)
    try:
        yield
    finally:
        vars(argparse).update(before)
