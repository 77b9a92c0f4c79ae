"""The Portuguese edition, generated from the English source and its gettext catalogues."""

from collections.abc import Callable
from pathlib import Path

LANGUAGE = "pt_BR"
ROOT = Path(__file__).resolve().parent.parent.parent

# From an English text, and the line of code that holds it if there is one, to the translation.
Lookup = Callable[[str, str], str]
