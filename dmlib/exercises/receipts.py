"""What ``check`` leaves in a handout's saved output, so that the grader knows what the student saw."""

import json
import sys
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

from platformdirs import user_cache_path

from dmlib.exercises.tasks import stable_hash
from dmlib.exercises.verdicts import Verdict

MEDIA_TYPE = "application/vnd.dmlib.answer+json"


@dataclass(frozen=True)
class Receipt:
    """One answer that was read. For a function, ``value`` says whether it passed the examples.

    ``earlier_student`` is another id under which this very answer was checked before.
    """

    assignment: str
    exercise: str
    student: str
    value: Any
    time: float
    earlier_student: str = ""


def running_shell() -> Any:
    """The notebook's IPython shell, or None in a plain program."""
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


@dataclass(frozen=True, repr=False)
class ShownVerdict(Verdict):
    """A verdict that a cell has shown already, and does not show again as its result."""

    cell: int = 0

    def _ipython_display_(self) -> None:
        if running_shell().execution_count != self.cell:
            show(self, None)


def show(verdict: Verdict, receipt: Receipt | None) -> Verdict:
    """Show a verdict at once, so that it is saved wherever in a cell ``check`` is called."""
    from IPython.display import display

    bundle: dict[str, Any] = {"text/plain": repr(verdict), "text/markdown": verdict._repr_markdown_()}
    display(bundle | ({MEDIA_TYPE: asdict(receipt)} if receipt else {}), raw=True)
    return ShownVerdict(**vars(verdict) | {"cell": running_shell().execution_count})


class CheckedAnswers:
    """The id under which each answer was checked on this computer. It outlasts a restart of the kernel.

    It is a file in the user's cache folder, with a hash of each answer. Without that file nothing else is lost.
    """

    def __init__(self, assignment: str) -> None:
        self.path = user_cache_path("dmlib") / "checked" / f"{assignment}.json"
        self.answers: dict[str, list[Any]] = {}
        with suppress(OSError, ValueError):
            self.answers = json.loads(self.path.read_bytes())

    def students(self) -> set[str]:
        return {student for student, _ in self.answers.values()}

    def first_student(self, exercise: str, value: Any, student: str) -> str:
        """Record an answer, and return the id under which it was first checked."""
        fingerprint = stable_hash(json.dumps(value))
        if self.answers.get(exercise, [None, None])[1] != fingerprint:
            self.answers[exercise] = [student, fingerprint]
            with suppress(OSError):
                self.path.parent.mkdir(parents=True, exist_ok=True)
                self.path.write_text(json.dumps(self.answers), encoding="utf-8")
        return str(self.answers[exercise][0])
