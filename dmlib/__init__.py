"""The library of the course *Data Mining, Step by Step*. Import from its modules: this one loads nothing heavy."""

from dmlib.text.language import use_language

__all__ = ["use_language"]
__version__ = "0.4.1"
