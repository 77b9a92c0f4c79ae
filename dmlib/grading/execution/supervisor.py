"""Running one notebook to get its answers. After a hang or a crash, it is replayed without the culprit."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, field
from threading import Event, Thread
from time import monotonic
from typing import Any

from dmlib.exercises.replies import Reply, reply_to
from dmlib.exercises.tasks import Task
from dmlib.exercises.workbooks import pack
from dmlib.grading.assignment.key import Key
from dmlib.grading.execution.channel import Channel, Lost
from dmlib.grading.execution.sandbox import Sandbox

START_SECONDS = 120
MOST_NOTES = 8


@dataclass
class Run:
    """Each exercise's replies (one for a value, one for each call of a function), and what went wrong."""

    replies: dict[str, list[Reply]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    finished: bool = False

    def stored(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def restore(cls, stored: dict[str, Any]) -> "Run":
        replies = {name: [Reply(**reply) for reply in given] for name, given in stored["replies"].items()}
        return cls(replies, stored["notes"], stored["finished"])


def _believable(task: Task, message: Any) -> Reply:
    """A reply rebuilt from what the runner said, trusting none of it."""
    if not isinstance(message, dict):
        return Reply("malformed", note="The answer could not be read.")
    status = message.get("status")
    if status == "read":
        return reply_to(task.form, message.get("value"))
    status = status if status in ("blank", "error", "forbidden") else "malformed"
    return Reply(status, str(message.get("value") or "")[:200], str(message.get("note", ""))[:300])


class Replay:
    """One submission's way through as many fresh runners as it takes."""

    def __init__(self, key: Key, student: str, cells: list[str], timeout: float) -> None:
        self.tasks = key.tasks
        self.cells, self.timeout, variants = cells, timeout, key.variants(student)
        self.start = {
            "packed": pack(key.salt, key.tasks, {n: [v] for n, v in variants.items()}),
            "student": student,
        }
        self.run = Run({task.name: [] for task in key.tasks})
        self.skipped: dict[int, list[int] | None] = defaultdict(list)  # None skips the whole cell
        self.errors: dict[int, list[str]] = {}
        self.losses: list[str] = []
        functions = [task for task in key.tasks if task.kind == "implement"]
        # Hidden inputs go last, so that nothing shown in the feedback can have seen them.
        self.questions: list[tuple[Task, Any]] = [
            *((task, None) for task in key.tasks if task.kind != "implement"),
            *((task, arguments) for task in functions for arguments, _ in variants[task.name].data),
            *((task, arguments) for task in functions for arguments in variants[task.name].hidden),
        ]
        self.tries = 2 * len(key.tasks) + 4
        self.deadline = float("inf")

    def _ask(self, channel: Channel, request: dict[str, Any]) -> Any:
        if monotonic() > self.deadline:
            raise TimeoutError
        return channel.ask(request, self.timeout)

    def _cause(self, lost: Lost) -> str:
        return f"took more than {self.timeout:g} s" if lost.timed_out else "ran out of memory or ended Python"

    def _place(self, number: int) -> str:
        """A cell as its author can find it: by the exercise that it answers, if any."""
        titles = [task.title for task in self.tasks if task.variable in self.cells[number - 1]]
        return f"The cell of “{titles[0]}”" if len(titles) == 1 else f"Code cell {number}"

    def _run_cells(self, channel: Channel) -> None:
        for number, source in enumerate(self.cells, 1):
            if (skip := self.skipped[number]) is None:
                continue
            try:
                errors = self._ask(channel, {"source": source, "skip": skip})
                self.errors[number] = [str(e)[:200] for e in errors[:3]] if isinstance(errors, list) else []
            except Lost as lost:
                self.skipped[number] = (
                    None if lost.statement in (None, *skip) else [*skip, lost.statement or 0]
                )
                self.losses.append(
                    f"{self._place(number)} {self._cause(lost)}, so that part of it was skipped."
                )
                raise

    def _collect(self, channel: Channel) -> None:
        while self.questions:
            task, arguments = self.questions[0]
            try:
                reply = _believable(task, self._ask(channel, {"name": task.name, "arguments": arguments}))
            except Lost as lost:
                failed = Reply("error", "an error", f"it {self._cause(lost)}.")
                self.run.replies[task.name] += [failed for other, _ in self.questions if other is task]
                self.questions = [question for question in self.questions if question[0] is not task]
                raise
            self.run.replies[task.name].append(reply)
            del self.questions[0]

    @contextmanager
    def _runner(self, sandbox: Sandbox, stop: Event) -> Iterator[Channel]:
        with sandbox.start() as process, closing(Channel(process, stop)) as channel:
            Thread(target=channel.watch, daemon=True).start()
            started = monotonic()
            try:
                channel.ask(self.start, START_SECONDS)
            except Lost:  # no student code has run yet, so this must not become anyone's zero
                channel.kill()
                complaint = channel.complaints.read(5000).decode(errors="replace")
                raise ValueError(f"Python did not start for grading.\n{complaint}") from None
            self.deadline += monotonic() - started
            yield channel

    def finish(self, sandbox: Sandbox, stop: Event) -> Run:
        self.deadline = monotonic() + self.tries * self.timeout
        for _ in range(self.tries):
            try:
                with self._runner(sandbox, stop) as channel:
                    self._run_cells(channel)
                    self._collect(channel)
            except Lost:
                if self.questions:
                    continue
            except TimeoutError:
                pass
            break
        errors = [
            f"{self._place(number)}. {error}" for number, found in self.errors.items() for error in found
        ]
        self.run.notes, self.run.finished = (self.losses + errors)[:MOST_NOTES], not self.questions
        return self.run
