"""Sentences for users."""

from dmlib.text.language import translated


def message(template: str, /, **slots: object) -> str:
    """One or more whole sentences in the language in use, with named slots that a translation may reorder.

    >>> message("{student} has {points:g} points.", student="Ana", points=7.50)
    'Ana has 7.5 points.'
    """
    return translated(template).format(**slots)
