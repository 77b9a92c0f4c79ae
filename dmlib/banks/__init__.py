"""One bank of exercises for each lesson, in a module named after it, with a ``TITLE`` and its ``EXERCISES``."""
