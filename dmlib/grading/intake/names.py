"""Comparing the name that a platform gives a sender with the names on the roster."""

from functools import cache

from dmlib.exercises.tasks import student_id
from dmlib.grading.intake.sheets import fold


@cache
def _spellings(name: str) -> frozenset[str]:
    """A full name run together, starting from each of its words, since Canvas puts the surname first."""
    words = [student_id("".join(filter(str.isalnum, word))) for word in name.split()]
    return frozenset("".join(words[i:] + words[:i]) for i in range(len(words)))


@cache
def _words(name: str) -> list[str]:
    return fold(name).split()


def is_same_name(sender: str, listed: str) -> bool:
    """The whole name, but for letter case, accents and where it starts."""
    return bool(_spellings(sender) & _spellings(listed))


def could_be(sender: str, listed: str) -> bool:
    """Whether two spellings can be one person's: a platform may drop middle names, or run the words together."""
    sent, known = _words(sender), _words(listed)
    if all(word in "".join(known) for word in sent) or all(word in "".join(sent) for word in known):
        return True
    return (
        len(sent) == 1 and known[0] in sent[0] and any(word in sent[0] for word in known[1:] if len(word) > 2)
    )
