"""The library of the course *Data Mining, Step by Step*. Import from its modules: this one loads nothing."""

__version__ = "0.3.0"
