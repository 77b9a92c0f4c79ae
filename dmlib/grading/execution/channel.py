"""Talking to one child, which may hang, die or lie: every exchange has limits on its time and its size."""

import json
from contextlib import suppress
from dataclasses import dataclass
from threading import Event, Thread
from typing import Any

import psutil

from dmlib.grading.execution.launcher import Child
from dmlib.grading.execution.limits import OUT_OF_MEMORY, TimeLimit

LONGEST_MESSAGE = 1_000_000
GLANCE = 0.1  # seconds between looks at the child
ENDED_FROM_OUTSIDE = (-1, -9, -15)  # by SIGHUP, SIGKILL or SIGTERM, as when the machine runs out of memory


class Lost(Exception):
    """The child hung or died. ``statement`` is the one of the cell that it had begun, if any.

    ``cause`` is "cpu", "waiting", "memory", "crash" or "killed".
    """

    def __init__(self, cause: str, statement: int | None) -> None:
        self.cause, self.statement = cause, statement


class Interrupted(Exception):
    """Grading was stopped. The submission is not to blame, and gets no result."""


@dataclass
class Stopwatch:
    """The time that one request has taken. It moves only at a glance, so not while the grader is paused."""

    limit: TimeLimit
    cpu_at_start: float | None = None
    cpu: float = 0
    waiting: float = 0

    def glance(self, processes: list[psutil.Process]) -> None:
        cpu = sum(sum(process.cpu_times()[:2]) for process in processes)
        self.cpu_at_start = cpu if self.cpu_at_start is None else self.cpu_at_start
        self.cpu = cpu - self.cpu_at_start
        if all(process.status() != psutil.STATUS_RUNNING for process in processes):
            self.waiting += GLANCE

    @property
    def share(self) -> float:
        """How much of its limit the request has used."""
        return max(self.cpu / self.limit.cpu, self.waiting / self.limit.waiting)

    @property
    def exceeded(self) -> str | None:
        return (
            "cpu" if self.cpu > self.limit.cpu else "waiting" if self.waiting > self.limit.waiting else None
        )


class Channel:
    """Use it in a ``with`` block. ``spent`` is the time of all its requests, in time limits."""

    def __init__(self, child: Child, stop: Event) -> None:
        self.child, self.stop, self.closed, self.spent = child, stop, Event(), 0.0
        self.stopwatch: Stopwatch | None = None
        self.exceeded: str | None = None

    def __enter__(self) -> "Channel":
        Thread(target=self._watch, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.closed.set()

    def _watch(self) -> None:
        """Kill the child at its limit, which also ends any read or write that waits for it."""
        while not self.closed.wait(GLANCE):
            if stopwatch := self.stopwatch:
                with suppress(psutil.Error):
                    stopwatch.glance(self.child.processes())
                self.exceeded = self.exceeded or stopwatch.exceeded
            if self.exceeded or self.stop.is_set():
                self.child.kill()

    def _cause(self, has_ended: bool) -> str:
        if not has_ended:  # it sent what is no message
            return self.exceeded or "crash"
        code = self.child.wait()  # the watcher still applies the limit, in case it only closed its pipe
        if code == OUT_OF_MEMORY:
            return "memory"
        return self.exceeded or ("killed" if code in ENDED_FROM_OUTSIDE else "crash")

    def ask(self, request: Any, limit: TimeLimit) -> Any:
        self.stopwatch = stopwatch = Stopwatch(limit)
        statement, line = None, b""
        try:
            with suppress(OSError, ValueError, KeyError, TypeError, RecursionError, OverflowError):
                self.child.requests.write(json.dumps(request).encode() + b"\n")
                self.child.requests.flush()
                while "done" not in (
                    message := json.loads(line := self.child.replies.readline(LONGEST_MESSAGE))
                ):
                    statement = int(message["at"])
                if not self.exceeded:
                    return message["done"]
            cause = self._cause(has_ended=not line)
            raise Interrupted if self.stop.is_set() else Lost(cause, statement)
        finally:
            self.stopwatch, self.spent = None, self.spent + stopwatch.share
