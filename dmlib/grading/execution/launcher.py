"""Starting children: forked from one warm parent where that is possible, and otherwise each from nothing."""

import os
import signal
import socket
import struct
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from subprocess import DEVNULL, PIPE, Popen
from tempfile import TemporaryDirectory, TemporaryFile
from threading import Lock
from typing import IO, Any

import psutil

from dmlib.grading.execution.isolation import SCRATCH
from dmlib.grading.execution.sandbox import Sandbox, environment
from dmlib.text.notices import Notice

CREDENTIALS = struct.Struct("3i")  # a process's id, user and group
KILLED = -9  # the exit code of a process that SIGKILL ended


@dataclass(frozen=True)
class Child:
    """A running child. ``processes`` gives those whose time counts, and ``wait`` its exit code."""

    requests: IO[bytes]
    replies: IO[bytes]
    processes: Callable[[], list[psutil.Process]]
    kill: Callable[[], None]
    wait: Callable[[], int]


def _kill_group(pid: int) -> None:
    with suppress(OSError):
        os.kill(pid, signal.SIGTERM) if sys.platform == "win32" else os.killpg(pid, signal.SIGKILL)


def _end(process: "Popen[bytes]") -> None:
    if process.poll() is None:
        _kill_group(process.pid)
    process.wait()


class Launcher(ExitStack):
    """Use it in a ``with`` block. Nothing starts until the first child is needed."""

    def __init__(self, sandbox: Sandbox, language: str = "en") -> None:
        super().__init__()
        self.sandbox, self.language, self.lock = sandbox, language, Lock()
        self.complaints = self.enter_context(TemporaryFile())  # noqa: SIM115
        self.forks: bool | None = None

    def failure(self) -> ValueError:
        """The error for a child that did not start. No student's code has run, so it is nobody's zero."""
        self.complaints.seek(0)
        complaint = self.complaints.read()[-5000:].decode(errors="replace")
        return ValueError(Notice("Python did not start for grading.\n{complaint}", complaint=complaint))

    def _scratch(self, cleanup: ExitStack) -> str:
        if self.sandbox.enabled:
            return SCRATCH
        return cleanup.enter_context(TemporaryDirectory(ignore_cleanup_errors=True))

    def _python(self, module: str, cleanup: ExitStack, **streams: Any) -> "Popen[bytes]":
        arguments = self.sandbox.enabled, self.language
        program = f"from dmlib.grading.execution.{module} import main; main{arguments}"  # not for users
        scratch = self._scratch(cleanup)
        process = Popen(
            self.sandbox.command(program, forks=module == "parent"),
            env=environment(scratch),
            cwd=None if self.sandbox.enabled else scratch,
            stderr=self.complaints,
            start_new_session=True,
            **streams,
        )
        cleanup.callback(_end, process)
        return process

    def _start_parent(self) -> None:
        self.control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self.enter_context(self.control)
        # bubblewrap dies with the thread that started it, so that thread must last as long as the launcher.
        starter = self.enter_context(ThreadPoolExecutor(1))
        with theirs:
            starter.submit(self._python, "parent", self, stdin=theirs, stdout=DEVNULL).result()

    def _forked(self, cleanup: ExitStack) -> Child:
        status, their_status = socket.socketpair(type=socket.SOCK_SEQPACKET)
        cleanup.enter_context(status).setsockopt(socket.SOL_SOCKET, socket.SO_PASSCRED, 1)
        (their_requests, requests), (replies, their_replies) = os.pipe(), os.pipe()
        streams = os.fdopen(requests, "wb"), os.fdopen(replies, "rb")
        theirs = [their_status.detach(), their_requests, their_replies]
        with suppress(OSError):  # the parent has died, which the next read reports
            socket.send_fds(self.control, [os.fsencode(self._scratch(cleanup))], theirs)
        for descriptor in theirs:
            os.close(descriptor)
        started, credentials, *_ = status.recvmsg(100, socket.CMSG_SPACE(CREDENTIALS.size))
        try:
            if started != b"started":
                raise self.failure()
            process = psutil.Process(CREDENTIALS.unpack(credentials[0][2])[0])
        except psutil.Error:
            raise self.failure() from None

        def kill() -> None:
            if process.is_running():  # and not another process that has got its id since
                _kill_group(process.pid)

        return Child(*streams, lambda: [process], kill, lambda: int(status.recv(100) or KILLED))

    def _fresh(self, cleanup: ExitStack) -> Child:
        started = self._python("child", cleanup, stdin=PIPE, stdout=PIPE)
        assert started.stdin and started.stdout
        process = psutil.Process(started.pid)

        def wait() -> int:
            code = started.wait()
            # bubblewrap's way to name a signal.
            return 128 - code if self.sandbox.enabled and code > 128 else code

        def processes() -> list[psutil.Process]:
            return [process, *process.children(recursive=True)]

        return Child(started.stdin, started.stdout, processes, lambda: _kill_group(started.pid), wait)

    @contextmanager
    def child(self) -> Iterator[Child]:
        """A new child, with an empty scratch folder. At the end of the block it is killed."""
        with self.lock:
            if self.forks is None:
                self.forks = self.sandbox.can_fork()
                if self.forks:
                    self._start_parent()
        with ExitStack() as cleanup:
            child = self._forked(cleanup) if self.forks else self._fresh(cleanup)
            try:
                yield child
            finally:
                child.kill()
                for stream in (child.requests, child.replies):
                    with suppress(OSError):
                        stream.close()
