"""Comparing the name that a platform gives a sender with the names on the roster."""

from functools import cache

from dmlib.exercises.tasks import student_id
from dmlib.grading.intake.sheets import fold


@cache
def spelling(name: str) -> str:
    """One spelling for a whole name, whatever its letter case, its accents and the word that it starts with.

    Canvas puts the surname first and runs the words together, so the letters are read as a circle.

    >>> spelling("João da Conceição") == spelling("daconceiçãojoão"), spelling("Ana Lima") == spelling("Ana Lins")
    (True, False)
    """
    letters = student_id("".join(filter(str.isalnum, name)))[:200]
    return min((letters[i:] + letters[:i] for i in range(len(letters))), default="")


@cache
def _words(name: str) -> list[str]:
    return fold(name).split()


def is_same_name(sender: str, listed: str) -> bool:
    """The whole name, but for letter case, accents and where it starts."""
    return spelling(sender) == spelling(listed)


def could_be(sender: str, listed: str) -> bool:
    """Whether two spellings can be one person's: a platform may drop middle names, or run the words together."""
    sent, known = _words(sender), _words(listed)
    if is_same_name(sender, listed):
        return True
    if all(word in "".join(known) for word in sent) or all(word in "".join(sent) for word in known):
        return True
    return (
        len(sent) == 1 and known[0] in sent[0] and any(word in sent[0] for word in known[1:] if len(word) > 2)
    )
