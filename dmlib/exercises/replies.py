"""Reading a student's answer as plain data. This is all that runs beside a student's code when grading."""

import reprlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from dmlib.exercises.data import decode
from dmlib.exercises.forms import Form, FormError
from dmlib.exercises.forms.base import is_blank
from dmlib.exercises.own_code import packages_used
from dmlib.exercises.tasks import Task
from dmlib.text.messages import message


@dataclass(frozen=True)
class Reply:
    """An answer, or the result of one call.

    ``status`` is "read" with the ``value``, or one of "blank", "malformed", "error" and "forbidden",
    with a ``note`` that says why. A malformed answer's ``value`` is a short text that shows it.
    """

    status: str
    value: Any = None
    note: str = ""


class _AsTyped(reprlib.Repr):
    """A short text for a value, with the placeholder as the student sees it."""

    def repr_ellipsis(self, value: Any, level: int) -> str:
        return "..."


def _is_blank(value: Any) -> bool:
    if isinstance(value, Mapping) and value:
        return all(part is ... for part in value.values())
    return is_blank(value)


def _has_only_blanks(read: Any) -> bool:
    parts = list(read.values()) if isinstance(read, dict) else read
    return bool(parts) and all(map(_has_only_blanks, parts)) if isinstance(parts, list) else read is None


def reply_to(form: Form, value: Any) -> Reply:
    """Read a value in the given form."""
    try:
        read = None if _is_blank(value) else form.read(value)
    except FormError as error:
        return Reply("malformed", _AsTyped().repr(value), str(error))
    return Reply("blank") if _has_only_blanks(read) else Reply("read", read)


def call(task: Task, function: Any, stored_arguments: Any) -> Reply:
    """Call a student's function on a fresh copy of the arguments, and read its result."""
    if not callable(function):
        return Reply("blank" if _is_blank(function) else "malformed", note=message("Expected a function."))
    arguments, result, failure = decode(stored_arguments), None, None
    with packages_used(function, task.packages) as called:
        try:
            result = function(*arguments)
        except (Exception, SystemExit) as error:
            failure = error
    if called:
        return Reply("forbidden", note=min(called))
    if failure is not None:
        return Reply("error", type(failure).__name__, str(failure)[:300])
    if result is None:
        return Reply(
            "malformed", "None", message("The function returned None. Is the return statement missing?")
        )
    return reply_to(task.form, result)
