"""The program that runs inside the sandbox. It executes a student's cells and reports values as JSON.

It is told no expected value, so a student who takes it over can misreport nothing but their own answers.
"""

import ast
import json
import os
import re
import site
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from types import ModuleType
from typing import Any

MEMORY = 2 * 2**30
LARGEST_FILE = 64 * 2**20
MOST_OPEN_FILES = 256
MOST_SYNTAX_ERRORS = 5  # in one cell


def limit_resources() -> None:
    if sys.platform != "win32":
        import resource

        limits = {"AS": MEMORY, "FSIZE": LARGEST_FILE, "NOFILE": MOST_OPEN_FILES, "CORE": 0}
        for name, limit in limits.items():
            with suppress(ValueError):  # the limit is already lower or, on macOS, is not offered
                resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (limit, limit))


def parse(source: str) -> list[ast.stmt]:
    """A cell's statements. IPython's own syntax becomes calls to ``get_ipython()``."""
    try:
        return ast.parse(source).body
    except SyntaxError:
        from IPython.core.inputtransformer2 import TransformerManager

        source = re.sub(r"^([ \t]*)(?=(pip|conda) install )", r"\1%", source, flags=re.M)
        source = re.sub(r"\A\s*%%(time|capture)\b.*\n|^([ \t]*)%time ", r"\2", source, flags=re.M)
        return ast.parse(TransformerManager().transform_cell(source)).body


def parse_what_parses(source: str) -> tuple[list[ast.stmt], list[str]]:
    """A cell's statements less those that are not Python, such as a remark with no #, and the errors."""
    # IPython drops empty lines at the top, which would shift the line that an error points to.
    lines = re.sub(r"\A\s*\n", "", source).split("\n")
    errors: list[str] = []
    for _ in range(MOST_SYNTAX_ERRORS):
        try:
            return parse("\n".join(lines)), errors
        except (SyntaxError, ValueError, RecursionError) as error:
            number = getattr(error, "lineno", None) or 1
            errors.append(f"Line {number}: {type(error).__name__}: {getattr(error, 'msg', error)}"[:200])
        if "answer_" in source and '"""' in source:  # half of a written answer must not pass for all of it
            break
        starts = [
            i for i, line in enumerate(lines) if re.match(r"(?!(else|elif|except|finally)\b)[^\s#)\]}]", line)
        ]
        first = max([0, *(i for i in starts if i < number)])
        last = min([len(lines), *(i for i in starts if i >= number)])
        lines[first:last] = ["pass"] * (last - first)
    return [], errors


class IdleShell:
    """Stands in for IPython, so that ``%pip install`` and ``!ls`` do nothing."""

    def __getattr__(self, name: str) -> Callable[..., None]:
        return lambda *arguments, **options: None


class Runner:
    def __init__(self, send: Callable[[Any], None], packed: str, student: str) -> None:
        import numpy as np
        import pandas as pd

        from dmlib import exercises

        self.send, work = send, exercises.Handout(packed, student)
        self.tasks = work.tasks
        # An untouched answer, left below a copy that was filled in, must not blank that out again.
        self.untouched = {ast.dump(ast.parse(t.start).body[0]): t.variable for t in self.tasks.values()}
        nothing = IdleShell().nothing
        vars(work).update(show=nothing, check=nothing)
        vars(exercises).update(Handout=lambda *arguments, **options: work)
        sys.modules["__main__"] = notebook = ModuleType("__main__")
        self.names = vars(notebook)
        self.names.update(np=np, pd=pd, work=work, display=nothing, get_ipython=IdleShell)
        site.setquit()

    def run(self, source: str, skip: list[int]) -> list[str]:
        """Run a cell's statements. After an error the next one still runs, since it may be another answer."""
        statements, errors = parse_what_parses(source)
        for number, statement in enumerate(statements):
            if number not in skip and self.untouched.get(ast.dump(statement)) not in self.names:
                self.send({"at": number})
                try:
                    exec(compile(ast.Module([statement], []), "<cell>", "exec"), self.names)
                except MemoryError:
                    raise  # what filled the memory is still there, so start again without this statement
                except BaseException as error:
                    errors.append(f"Line {statement.lineno}: {type(error).__name__}: {error}"[:200])
        return errors[:3]

    def answer(self, name: str, arguments: Any) -> dict[str, Any]:
        """An answer's value or, given arguments, what the student's function returns for them."""
        from dmlib.exercises.replies import call, reply_to

        task = self.tasks[name]
        value = self.names.get(task.variable)
        reply = reply_to(task.form, value) if arguments is None else call(task.form, value, arguments)
        if reply.status == "error" and reply.value == "MemoryError":
            raise MemoryError
        return asdict(reply)


def main() -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    encode, decode = json.JSONEncoder().encode, json.JSONDecoder().decode

    def send(message: Any) -> None:
        replies.write(encode(message).encode() + b"\n")
        replies.flush()

    limit_resources()
    runner = Runner(send, **decode(requests.readline().decode()))
    for descriptor in (0, 1, 2):  # input() meets the end of the file, and what is printed goes nowhere
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    send({"done": None})
    try:
        for line in requests:
            request = decode(line.decode())
            send({"done": runner.run(**request) if "source" in request else runner.answer(**request)})
    finally:
        os._exit(0)  # without waiting for any thread that the student started
