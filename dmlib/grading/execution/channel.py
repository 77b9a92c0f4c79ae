"""Talking to one runner, which may hang, die or lie: every exchange has a deadline and a size limit."""

import json
import os
import signal
import sys
from contextlib import suppress
from subprocess import Popen
from threading import Event
from time import monotonic
from typing import Any

LONGEST_MESSAGE = 500_000
GLANCE = 0.1  # seconds between looks at the clock


class Lost(Exception):
    """The runner hung or died. ``statement`` is the one of the cell that it had begun, if any."""

    def __init__(self, timed_out: bool, statement: int | None) -> None:
        self.timed_out, self.statement = timed_out, statement


class Interrupted(Exception):
    """Grading was stopped. The submission is not to blame, and gets no result."""


class Channel:
    """Use it in a ``with`` block, with ``watch`` running in another thread."""

    def __init__(self, process: "Popen[bytes]", stop: Event) -> None:
        assert process.stdin and process.stdout and process.stderr
        self.process, self.stop, self.closed = process, stop, Event()
        self.requests, self.replies, self.complaints = process.stdin, process.stdout, process.stderr
        self.deadline = float("inf")

    def kill(self) -> None:
        with suppress(OSError):
            if sys.platform == "win32":
                self.process.kill()
            else:
                os.killpg(self.process.pid, signal.SIGKILL)

    def watch(self) -> None:
        """Kill the runner at its deadline, which also ends any read or write that waits for it."""
        while not self.closed.wait(GLANCE):
            if self.stop.is_set() or monotonic() > self.deadline:
                self.kill()

    def ask(self, request: dict[str, Any], seconds: float) -> Any:
        self.deadline, statement = monotonic() + seconds, None
        with suppress(OSError, ValueError, KeyError, TypeError, RecursionError, OverflowError):
            self.requests.write(json.dumps(request).encode() + b"\n")
            self.requests.flush()
            while "done" not in (message := json.loads(self.replies.readline(LONGEST_MESSAGE))):
                statement = int(message["at"])
            self.deadline = float("inf")
            return message["done"]
        if self.stop.is_set():
            raise Interrupted
        raise Lost(monotonic() > self.deadline, statement)

    def close(self) -> None:
        self.closed.set()
        self.kill()
        for stream in (self.requests, self.replies, self.complaints):
            with suppress(OSError):
                stream.close()
        self.process.wait()
