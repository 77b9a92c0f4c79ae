"""The process that runs one student's cells, and reports values as JSON.

It is told no expected value, so a student who takes it over can misreport nothing but their own answers.
"""

import ast
import json
import os
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dmlib import exercises
from dmlib.exercises import handout
from dmlib.exercises.replies import Reply, call, reply_to
from dmlib.exercises.tasks import student_id, team_id
from dmlib.exercises.verdicts import Verdict, judge_form
from dmlib.grading.execution import isolation
from dmlib.grading.execution.limits import OUT_OF_MEMORY, limit_resources
from dmlib.grading.execution.shell import GradingShell
from dmlib.text.language import language, speaking, use_language

MOST_ERRORS = 5  # reported for one cell


class ObservedHandout(handout.Handout):
    """The notebook's ``Handout``. It has the data that the grader chose, and notes the ids and answers given."""

    contents: dict[str, Any]
    ids: list[str] = []
    checked: dict[str, Any] = {}

    def __init__(self, packed: str, student: Any) -> None:
        student = team_id(student) if self.contents["teams"] else student
        self.student = student_id(student)
        self._open(self.contents)
        if self.student:
            self.ids.append(str(student)[:100])

    def check(self, name: str, answer: Any) -> Verdict:
        task, _ = self._exercise(name)
        if task.kind == "implement":
            self.checked[name] = answer
            return Verdict("accepted")
        if (reply := reply_to(task.form, answer)).status == "read":
            self.checked[name] = reply
        return judge_form(reply)


class Notebook:
    """A student's notebook as it runs. Its public methods are the requests that the supervisor may make."""

    def __init__(self, send: Callable[[Any], None], contents: dict[str, Any]) -> None:
        ObservedHandout.contents = contents
        vars(exercises)["Handout"] = vars(handout)["Handout"] = ObservedHandout
        self.send, self.work, self.shell = send, ObservedHandout("", ""), GradingShell.instance()
        self.shell.should_run, self.shell.on_error = self._should_run, self._note_error
        self.shell.user_ns.update(np=np, pd=pd, work=self.work, PACK="")
        self.untouched = {ast.dump(ast.parse(t.start).body[0]): t.variable for t in self.work.tasks.values()}
        self.errors: list[dict[str, Any]] = []
        self.skip: list[int] = []
        self.position, self.language = 0, language()  # the key's, even if a cell chooses another

    def _should_run(self, statement: ast.stmt) -> bool:
        self.position += 1
        # An untouched answer, left below a copy that was filled in, must not blank that out again.
        if self.position in self.skip or self.untouched.get(ast.dump(statement)) in self.shell.user_ns:
            return False
        self.send({"at": self.position})
        return True

    def _note_error(self, error: BaseException, line: int, statement: str) -> None:
        if isinstance(error, MemoryError):  # what filled the memory is still there, so start again without it
            os._exit(OUT_OF_MEMORY)
        text = error.msg if isinstance(error, SyntaxError) else error
        found = {
            "line": line,
            "error": type(error).__name__,
            "text": str(text)[:200],
            "code": statement[:300],
        }
        self.errors.append(found)

    def run(self, source: str, count: int | None, skip: list[int]) -> list[dict[str, Any]]:
        """Run a cell under the number that it had for the student, since a later one may use ``Out[7]``."""
        self.errors, self.skip, self.position = [], skip, 0
        self.shell.execution_count = count or self.shell.execution_count
        self.shell.run_cell(source, store_history=True)
        return self.errors[:MOST_ERRORS]

    def value(self, name: str) -> dict[str, Any]:
        """What an answer's variable holds at the end, and what ``check`` was last given."""
        task = self.work.tasks[name]
        with speaking(self.language):
            final = reply_to(task.form, self.shell.user_ns.get(task.variable))
        return {"final": asdict(final), "checked": asdict(self.work.checked.get(name, Reply("blank")))}

    def result(self, name: str, arguments: Any) -> dict[str, Any]:
        """What a function returns. If it was left blank, the one that was checked in its place is called."""
        task = self.work.tasks[name]
        with speaking(self.language):
            reply = call(task, self.shell.user_ns.get(task.variable), arguments)
            if reply.status == "blank":
                reply = call(task, self.work.checked.get(name), arguments)
        if reply.status == "error" and reply.value == "MemoryError":
            os._exit(OUT_OF_MEMORY)
        return asdict(reply)

    def ids(self) -> list[str]:
        """The last ids that the notebook gave to ``Handout``."""
        return self.work.ids[-20:]


def _start_afresh(scratch: str) -> None:
    """Keep nothing of the parent's that tells one run from another, and no way to reach the parent."""
    os.chdir(scratch)
    os.environ.update(dict.fromkeys(["HOME", "USERPROFILE", "TMPDIR", "TEMP"], scratch))
    tempfile.tempdir = None
    sys.path.append(scratch)  # for a module that the notebook writes
    np.random.seed()
    limit_resources()
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):  # input() meets the end of the file, and what is printed goes nowhere
        os.dup2(nowhere, descriptor)


def serve(request_pipe: int, reply_pipe: int, scratch: str) -> None:
    """Answer requests, a line of JSON each, until there are no more."""
    requests, replies = os.fdopen(request_pipe, "rb"), os.fdopen(reply_pipe, "wb")
    encode, decode = json.JSONEncoder().encode, json.JSONDecoder().decode

    def send(message: Any) -> None:
        replies.write(encode(message).encode() + b"\n")
        replies.flush()

    _start_afresh(scratch)
    with suppress(BaseException):
        notebook = Notebook(send, decode(requests.readline().decode()))
        send({"done": None})
        for line in requests:
            method, arguments = decode(line.decode())
            send({"done": getattr(notebook, method)(**arguments)})
    os._exit(1)  # without waiting for any thread that the student started


def main(sandboxed: bool, code: str) -> None:
    """Be a child with no warm parent, on standard input and output. ``code`` is the key's language."""
    use_language(code)
    GradingShell.instance()
    if sandboxed:
        isolation.give_up_privileges()
    serve(os.dup(0), os.dup(1), str(Path.cwd()))
