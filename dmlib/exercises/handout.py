"""The ``work`` object of an assignment, and the text in which a handout carries its data."""

import json
import lzma
from base64 import b64decode, b64encode
from textwrap import shorten
from time import time
from typing import Any

from dmlib.exercises.data import source
from dmlib.exercises.fields import fields_of, part_at
from dmlib.exercises.receipts import CheckedAnswers, Receipt, running_shell, show
from dmlib.exercises.replies import call, reply_to
from dmlib.exercises.tasks import Task, Variant, pick, team_id
from dmlib.exercises.verdicts import SENTENCES, Verdict, judge_form, judge_function
from dmlib.exercises.workbooks import Workbook, in_own_language
from dmlib.text.blocks import Text, paragraph
from dmlib.text.language import language, marked, speaking
from dmlib.text.messages import message

PACK_FORMAT = 2


def contents(salt: str, tasks: list[Task], pools: dict[str, list[Variant]], teams: bool) -> dict[str, Any]:
    """All that a handout needs: the tasks and each variant's data, and no answer."""
    data = {name: [variant.data for variant in pool] for name, pool in pools.items()}
    return {
        "format": PACK_FORMAT,
        "salt": salt,
        "tasks": [task.stored() for task in tasks],
        "data": data,
        "teams": teams,
        "language": language(),
    }


def pack(stored: dict[str, Any]) -> str:
    """The contents as one line of text."""
    return b64encode(lzma.compress(json.dumps(stored, separators=(",", ":")).encode(), preset=2)).decode()


def _unpack(packed: str | None) -> dict[str, Any]:
    if packed is None:
        raise ValueError(
            message("Run the folded cell above this one first: it holds the data. Then run this cell again.")
        )
    try:
        stored: dict[str, Any] = json.loads(lzma.decompress(b64decode(packed)))
    except (ValueError, lzma.LZMAError):
        raise ValueError(
            message("The folded cell was changed. Copy it again from the original handout.")
        ) from None
    if stored["format"] > PACK_FORMAT:
        raise ValueError(message("This handout was made by a newer dmlib: update your copy of the course."))
    return stored


def _blank_parts(task: Task, value: Any) -> list[str]:
    return [field.label for field in fields_of(task) if part_at(field.path, value) is None]


def _state(task: Task, verdict: Verdict, value: Any) -> str:
    """The state of a checked answer, for the summary."""
    if verdict.outcome == "blank":
        return "empty"
    if task.kind == "implement":
        return "ready" if value else "failing"
    if verdict.outcome == "malformed":
        return "unreadable"
    return "incomplete" if _blank_parts(task, value) else "ready"


class Handout(Workbook):
    """An assignment. It holds no answers, so ``check`` looks only at their form and at the visible examples."""

    _main_states = ("ready", "unreadable", "empty")

    def __init__(self, packed: str | None, student: Any) -> None:
        stored = _unpack(packed)
        with speaking(stored.get("language", "en")):
            super().__init__(team_id(student) if stored.get("teams") else student)
        self._open(stored)
        self._report_other_ids()

    @in_own_language
    def _report_other_ids(self) -> None:
        if running_shell() and (others := CheckedAnswers(self._salt).students() - {self.student}):
            notice = message(
                "Your id is now {student}, but some answers were checked with the id {earlier}.\n"
                "Each id has its own numbers: run all the cells again, and solve the exercises by hand again.",
                student=self.student,
                earlier=min(others),
            )
            print(notice)

    def _open(self, stored: dict[str, Any]) -> None:
        self._salt, self._language = stored["salt"], stored.get("language", "en")
        self._states = {}
        self.tasks = {task["name"]: Task.restore(task) for task in stored["tasks"]}
        self._data = {
            name: pool[pick(self._salt, self.student, name, len(pool))]
            for name, pool in stored["data"].items()
        }

    def _variant(self, name: str) -> Variant:
        return Variant(self._data[name])

    def _check_function(self, task: Task, variant: Variant, function: Any) -> tuple[Verdict, Any]:
        examples = Variant(variant.data, [result for _, result in variant.data])
        verdict = judge_function(task, examples, [call(task, function, a) for a in examples.calls()])
        if not verdict:
            return verdict, None if verdict.outcome == "blank" else False
        passed = marked(
            "For the id **{student}**, the function passes the examples. It will be tested on other inputs later."
        )
        return Verdict("accepted", Text(passed, student=self.student)), True

    def _check_value(self, task: Task, value: Any, earlier: str) -> Verdict:
        shown = shorten(value if task.kind == "explain" else source(value), 300, placeholder=" …")
        template = marked(
            "For the id **{student}**, the answer read is {value}. It will be marked after you hand it in."
        )
        if earlier:
            template = marked(
                "For the id **{student}**, the answer read is {value}. **You gave this same answer with the id "
                "{earlier}, which has other numbers. Solve the exercise again with the numbers above.**"
            )
        sentences = [Text(template, student=self.student, value=shown, earlier=earlier)]
        if blank := _blank_parts(task, value):
            sentences.append(Text(SENTENCES["blank"], labels="; ".join(blank)))
        return Verdict("accepted", paragraph(sentences))

    def _earlier_student(self, task: Task, value: Any) -> str:
        if not (task.has_data and running_shell()):
            return ""
        first = CheckedAnswers(self._salt).first_student(task.name, value, self.student)
        return "" if first == self.student else first

    @in_own_language
    def check(self, name: str, answer: Any) -> Verdict:
        """Show your id and the value that the grader will read, and save both in the cell's output."""
        (task, variant), value, earlier = self._exercise(name), None, ""
        if task.kind == "implement":
            verdict, value = self._check_function(task, variant, answer)
        elif (reply := reply_to(task.form, answer)).status == "read":
            value, earlier = reply.value, self._earlier_student(task, reply.value)
            verdict = self._check_value(task, value, earlier)
        else:
            verdict = judge_form(reply)
        self._states[name] = _state(task, verdict, value)
        receipt = None if value is None else Receipt(self._salt, name, self.student, value, time(), earlier)
        return show(verdict, receipt) if running_shell() else verdict
