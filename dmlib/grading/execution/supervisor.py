"""Running one notebook to get its answers. After a hang or a crash, it is run again without that statement."""

import re
from collections import defaultdict
from contextlib import suppress
from threading import Event
from typing import Any

from dmlib.exercises.handout import contents
from dmlib.exercises.replies import Reply, reply_to
from dmlib.exercises.tasks import Task
from dmlib.grading.assignment.key import Key
from dmlib.grading.execution.channel import Channel, Lost
from dmlib.grading.execution.launcher import Launcher
from dmlib.grading.execution.limits import TimeLimit
from dmlib.grading.execution.runs import UNFINISHED, Problem, Run
from dmlib.grading.intake.notebooks import Cell
from dmlib.text.messages import message

START = TimeLimit(120)


def _field(reply: Any, name: str) -> Any:
    return reply.get(name) if isinstance(reply, dict) else None


def _validated_reply(task: Task, reply: Any) -> Reply:
    """A reply rebuilt from what the child said, trusting none of it."""
    status, value = _field(reply, "status"), _field(reply, "value")
    if status == "read":
        return reply_to(task.form, value)
    status = status if status in ("blank", "error", "forbidden") else "malformed"
    return Reply(status, str(value or "")[:200], str(_field(reply, "note") or "")[:300])


class Supervisor:
    """One submission's way through as many children as it takes, with the data of one student's id."""

    def __init__(self, key: Key, student: str, cells: list[Cell], limit: TimeLimit) -> None:
        self.tasks, self.cells, self.limit = key.tasks, cells, limit
        variants = key.variants(student)
        self.contents = contents(
            key.salt, key.tasks, {name: [variant] for name, variant in variants.items()}, key.teams
        )
        self.run = Run({task.name: [] for task in key.tasks})
        self.skipped: dict[int, list[int] | None] = defaultdict(list)  # None skips the whole cell
        self.errors: dict[int, list[Problem]] = {}
        self.losses: list[Problem] = []
        functions = [task for task in key.tasks if task.kind == "implement"]
        # Hidden inputs go last, so that nothing shown in the feedback can have seen them.
        self.questions: list[tuple[Task, Any]] = [
            *((task, None) for task in key.tasks if task.kind != "implement"),
            *((task, arguments) for task in functions for arguments, _ in variants[task.name].data),
            *((task, arguments) for task in functions for arguments in variants[task.name].hidden),
        ]
        self.tries = 2 * len(key.tasks) + 4
        self.time_left = float(self.tries)  # in time limits

    def _ask(self, channel: Channel, method: str, **arguments: Any) -> Any:
        if channel.spent > self.time_left:
            raise TimeoutError
        return channel.ask([method, arguments], self.limit)

    def _mentioned(self, cell: Cell) -> list[str]:
        return [task.name for task in self.tasks if re.search(rf"\b{task.variable}\b", cell.source)]

    def _note_loss(self, lost: Lost, number: int, exercises: list[str]) -> None:
        seconds = self.limit.waiting if lost.cause == "waiting" else self.limit.cpu
        self.losses.append(Problem(lost.cause, number, exercises, seconds=seconds))

    def _error(self, number: int, cell: Cell, reported: Any) -> Problem:
        line = _field(reported, "line")
        error, text, code = (str(_field(reported, name))[:300] for name in ("error", "text", "code"))
        return Problem(
            "error", number, self._mentioned(cell), line if type(line) is int else 0, error, text, code
        )

    def _run_cells(self, channel: Channel) -> None:
        for number, cell in enumerate(self.cells, 1):
            if (skip := self.skipped[number]) is None:
                continue
            try:
                errors = self._ask(channel, "run", source=cell.source, count=cell.count, skip=skip)
            except Lost as lost:
                self.skipped[number] = (
                    None if lost.statement in (None, *skip) else [*skip, lost.statement or 0]
                )
                self._note_loss(lost, number, self._mentioned(cell))
                raise
            self.errors[number] = (
                [self._error(number, cell, e) for e in errors[:5]] if type(errors) is list else []
            )
        ids = self._ask(channel, "ids")
        self.run.ids = [str(one)[:100] for one in ids[:20]] if type(ids) is list else []

    def _reply(self, channel: Channel, task: Task, arguments: Any) -> Reply:
        if arguments is not None:
            return _validated_reply(task, self._ask(channel, "result", name=task.name, arguments=arguments))
        both = self._ask(channel, "value", name=task.name)
        self.run.checked[task.name] = _validated_reply(task, _field(both, "checked"))
        return _validated_reply(task, _field(both, "final"))

    def _collect(self, channel: Channel) -> None:
        while self.questions:
            task, arguments = self.questions[0]
            try:
                self.run.replies[task.name].append(self._reply(channel, task, arguments))
            except Lost as lost:
                failed = Reply("error", UNFINISHED, message("The call did not finish."))
                self.run.replies[task.name] += [failed for other, _ in self.questions if other is task]
                self.questions = [question for question in self.questions if question[0] is not task]
                self._note_loss(lost, 0, [task.name])
                raise
            del self.questions[0]

    def _try(self, launcher: Launcher, stop: Event) -> None:
        with launcher.child() as child, Channel(child, stop) as channel:
            try:
                channel.ask(self.contents, START)
            except Lost:
                raise launcher.failure() from None
            with suppress(Lost, TimeoutError):
                self._run_cells(channel)
                self._collect(channel)
            self.time_left -= channel.spent

    def finish(self, launcher: Launcher, stop: Event) -> Run:
        for _ in range(self.tries):
            if self.questions and self.time_left > 0:
                self._try(launcher, stop)
        errors = [error for found in self.errors.values() for error in found]
        self.run.problems, self.run.finished = self.losses + errors, not self.questions
        return self.run
