"""The warm parent: it imports the libraries once, and forks a child for each run of a notebook.

It is sent only pipes and the name of a folder, so it never holds the key or anything of a student's.
"""

import gc
import os
import signal
import socket
import traceback
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import NoReturn

from dmlib.classification import NaiveBayes
from dmlib.datasets import tennis
from dmlib.grading.execution import child, isolation
from dmlib.grading.execution.shell import GradingShell
from dmlib.text.language import translated, use_language

PRELOADED = (
    "dmlib.association", "dmlib.clustering", "dmlib.evaluation",
    "dmlib.outliers", "dmlib.plots", "dmlib.reduction", "dmlib.regression", "dmlib.worked", "matplotlib.pyplot",
    "sklearn.compose", "sklearn.impute", "sklearn.model_selection", "sklearn.pipeline", "sklearn.preprocessing",
)  # fmt: skip


def _then_exit(work: Callable[[], None]) -> NoReturn:
    """Whatever happens, a forked process never returns to its parent's loop."""
    try:
        work()
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


def _be_child(status: socket.socket, pipes: list[int], scratch: str, sandboxed: bool) -> None:
    os.setsid()  # a signal to its own process group then reaches nobody else
    isolation.die_with_parent()
    status.send(b"started")  # the kernel adds this process's id, as the grader knows it
    status.close()
    if sandboxed:
        isolation.mount_fresh_folders()
        isolation.give_up_privileges()
    child.serve(pipes[0], pipes[1], scratch)


def _report_on_child(descriptors: list[int], scratch: str, sandboxed: bool) -> None:
    """Fork the child, and tell the grader how it ended. The child can neither see nor signal this process."""
    status, pipes = socket.socket(fileno=descriptors[0]), descriptors[1:]
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    if sandboxed:
        isolation.enter_namespaces()
    isolation.die_with_parent()
    if not (pid := os.fork()):
        _then_exit(lambda: _be_child(status, pipes, scratch, sandboxed))
    for pipe in pipes:
        os.close(pipe)
    status.send(b"%d" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), socket.MSG_NOSIGNAL)


def _warm_up() -> None:
    for name in PRELOADED:
        import_module(name)
    NaiveBayes().fit(tennis()[["outlook"]], tennis()["play"])  # scikit-learn imports more at its first use
    GradingShell.instance()
    translated("")  # reads the catalogue once, for all the children


def main(sandboxed: bool, code: str) -> None:
    """Answer each request on standard input, a socket, with a child. ``code`` is the key's language."""
    use_language(code)
    _warm_up()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # the system then clears away the processes that end
    gc.freeze()  # or each child's garbage collector would touch, and so copy, all of this memory
    control = socket.socket(fileno=0)
    while (request := socket.recv_fds(control, 4096, 3))[0]:
        scratch, descriptors = os.fsdecode(request[0]), request[1]
        if not os.fork():
            _then_exit(partial(_report_on_child, descriptors, scratch, sandboxed))
        for descriptor in descriptors:
            os.close(descriptor)
