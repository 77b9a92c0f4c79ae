"""What one run of a notebook gave, as plain data."""

import re
from dataclasses import asdict, dataclass, field
from typing import Any

from dmlib.exercises.replies import Reply
from dmlib.text.language import marked

IMPORT_ERRORS = ("ModuleNotFoundError", "ImportError")
UNFINISHED = marked("an error")  # the value of a call that did not finish, translated only when it is shown


def missing_package(error: str, text: str) -> str:
    """The module that an import could not find, or find a name in. It is "" for any other error."""
    if error not in IMPORT_ERRORS:
        return ""
    named = re.search(r"(?:named|from|dependency) '([\w.]{1,60})'", text)
    return named[1] if named else "?"


@dataclass(frozen=True)
class Problem:
    """Something that went wrong. ``cause`` is "error", or why the child was lost.

    ``cell`` counts the code cells from 1, and is 0 for the reading of an answer. ``exercises`` are those whose
    answers the cell mentions, and ``code`` is the statement. ``seconds`` is the limit that was reached.
    """

    cause: str
    cell: int
    exercises: list[str]
    line: int = 0
    error: str = ""
    text: str = ""
    code: str = ""
    seconds: float = 0


@dataclass
class Run:
    """Each exercise's replies: one for a value, and one for each call of a function.

    ``checked`` has the value that ``work.check`` was last given, and ``ids`` those that ``Handout`` was.
    """

    replies: dict[str, list[Reply]] = field(default_factory=dict)
    checked: dict[str, Reply] = field(default_factory=dict)
    ids: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    finished: bool = False

    @property
    def missing_packages(self) -> list[str]:
        errors = [(problem.error, problem.text) for problem in self.problems]
        errors += [
            (r.value, r.note) for replies in self.replies.values() for r in replies if r.status == "error"
        ]
        return sorted({missing_package(*error) for error in errors} - {""})

    @property
    def was_cut_short(self) -> bool:
        """Whether the child was killed from outside, or waited too long: the machine can cause either."""
        return any(problem.cause in ("killed", "waiting") for problem in self.problems)

    @property
    def may_blame_machine(self) -> bool:
        """Such a run is never kept: the next grading runs the notebook again."""
        return self.was_cut_short or bool(self.missing_packages)

    def stored(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def restore(cls, stored: dict[str, Any]) -> "Run":
        replies = {name: [Reply(**reply) for reply in given] for name, given in stored["replies"].items()}
        checked = {name: Reply(**reply) for name, reply in stored["checked"].items()}
        problems = [Problem(**problem) for problem in stored["problems"]]
        return cls(replies, checked, stored["ids"], problems, stored["finished"])
