"""Sentences for users."""


def message(template: str, /, **slots: object) -> str:
    """One or more whole sentences with named slots, which a translation is free to reorder.

    >>> message("{student} has {points:g} points.", student="Ana", points=7.50)
    'Ana has 7.5 points.'
    """
    return template.format(**slots)
