"""Texts that are needed in more than one language in one run."""

import errno
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from dmlib.text.language import LANGUAGES, marked, speaking, translated
from dmlib.text.messages import message

MOST_LISTED = 8
SYSTEM_ERRORS = {
    errno.ENOENT: marked("No such file or directory"),
    errno.EACCES: marked("Permission denied"),
    errno.EPERM: marked("Operation not permitted"),
    errno.EEXIST: marked("File exists"),
    errno.EISDIR: marked("Is a directory"),
    errno.ENOTDIR: marked("Not a directory"),
    errno.ENOSPC: marked("No space left on device"),
    errno.EROFS: marked("Read-only file system"),
    errno.ENAMETOOLONG: marked("File name too long"),
    errno.EIO: marked("Input/output error"),
}


@dataclass(frozen=True, init=False)
class Notice:
    """A message that is translated each time it is shown. A slot may hold another notice, or a tuple to list.

    >>> str(Notice("These are late: {items}.", items=("Ana", Notice("Rui (days: {days})", days=2))))
    'These are late: Ana, Rui (days: 2).'
    """

    template: str
    slots: tuple[tuple[str, object], ...]

    def __init__(self, template: str, /, **slots: object) -> None:
        object.__setattr__(self, "template", template)
        object.__setattr__(self, "slots", tuple(slots.items()))

    def __str__(self) -> str:
        slots = {name: ", ".join(map(str, v)) if isinstance(v, tuple) else v for name, v in self.slots}
        return message(self.template, **slots)


def translations(text: str) -> list[str]:
    """One of our own texts in every language, English first: to recognise it in a user's file."""
    found = []
    for code in LANGUAGES:
        with speaking(code):
            found.append(translated(text))
    return found


def system_reason(error: OSError) -> str:
    """Why the operating system refused, in the language in use if the reason is a common one."""
    return translated(SYSTEM_ERRORS.get(error.errno or 0) or error.strerror or str(error))


def about(template: str, items: Sequence[object], **slots: object) -> Iterator[Notice]:
    """A sentence that lists some ``{items}``, or nothing if there are none."""
    if items:
        listed, more = tuple(items[:MOST_LISTED]), len(items) - MOST_LISTED
        listing = Notice("{items} and {more} more", items=listed, more=more) if more > 0 else listed
        yield Notice(template, items=listing, **slots)
