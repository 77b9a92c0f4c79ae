"""Limits count the student's own time, and what the grading machine may have caused is nobody's zero."""

import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress

import psutil
import pytest

from dmlib.grading.execution import limits
from tests.grading.classroom import RIGHT, read_grades, saved, summary

ADD = RIGHT["answer_add = ..."]
# A notebook says, in its process's name, that it has reached the cell under test.
ANNOUNCE = "import ctypes, time\nctypes.CDLL(None).prctl(15, b'under test')\n"


def working_for(seconds):
    """One statement that uses this much CPU time and then gives the right answer."""
    loop = f"next(0 for _ in iter(int, 1) if time.process_time() > start + {seconds})"
    return f"{ANNOUNCE}start = time.process_time()\n{ADD} + {loop}"


@contextmanager
def grading(room, *options):
    """The real command in the background, and the student's process once it is under test."""
    command = [sys.executable, "-m", "dmlib.cli", *map(str, room.command(*options))]
    with psutil.Popen(command, stdout=subprocess.PIPE, text=True) as grader:
        student = None
        while student is None:
            assert grader.poll() is None
            time.sleep(0.02)
            with suppress(psutil.Error):
                student = next((p for p in grader.children(recursive=True) if p.name() == "under test"), None)
        yield grader, student
        room.said = grader.communicate()[0]


def test_a_busy_machine_costs_no_point(room):
    room.hand_in("1.ipynb", room.notebook("1", add=working_for(0.7)))
    with ExitStack() as rivals, grading(room, "--timeout", "1,5") as (_, student):
        core, start = {min(os.sched_getaffinity(0))}, time.monotonic()
        os.sched_setaffinity(student.pid, core)
        for _ in range(4):
            rival = subprocess.Popen([sys.executable, "-S", "-c", "while True: pass"], start_new_session=True)
            rivals.enter_context(rival)
            rivals.callback(rival.kill)
            os.sched_setaffinity(rival.pid, core)
        psutil.wait_procs([student])
        assert time.monotonic() - start > 1.5  # or the test would prove nothing
    assert summary(read_grades(room.results), "total") == [("1", "graded", "3")]


def test_a_pause_costs_no_point(room):
    room.hand_in("1.ipynb", room.notebook("1", add=f"{ANNOUNCE}{ADD} + (time.sleep(3) or 0)"))
    with grading(room, "--timeout", 1) as (grader, _):
        grader.send_signal(signal.SIGSTOP)
        time.sleep(2)
        grader.send_signal(signal.SIGCONT)
    assert summary(read_grades(room.results), "total") == [("1", "graded", "3")]


def test_a_child_that_the_system_kills_is_run_again_next_time(room):
    room.hand_in(
        "1.ipynb", room.notebook("1", add=f"import time\n{ADD} + (exec({ANNOUNCE!r}) or time.sleep(2) or 0)")
    )
    with grading(room) as (_, student):
        student.kill()
    assert summary(read_grades(room.results), "add", "mean", "total") == [("1", "unmarked", "", "1", "")]
    assert "perhaps because of this machine" in room.said
    assert summary(room.grade(), "total") == [("1", "graded", "3")]


def test_a_sleeper_is_stopped_and_its_run_is_not_kept(room, monkeypatch, capsys):
    room.hand_in("1.ipynb", room.notebook("1", add=f"import time\n{ADD} + (time.sleep(4) or 0)"))
    with monkeypatch.context() as patch:
        patch.setattr(limits, "SHORTEST_WAIT", 0)
        assert summary(room.grade("--timeout", 0.4), "add") == [("1", "unmarked", "")]
    assert "waited too long" in capsys.readouterr().out
    assert summary(room.grade("--timeout", 0.4), "add") == [("1", "graded", "1")]


def test_a_missing_package_is_named_and_counts_once_it_is_installed(room, tmp_path, monkeypatch, capsys):
    packages = tmp_path / "site-packages"
    packages.mkdir()
    monkeypatch.syspath_prepend(packages)
    room.hand_in("1.ipynb", room.notebook("1", add=f"import algebra\n{ADD} * algebra.ONE"))
    room.hand_in("2.ipynb", room.notebook("2", add="from google.colab import drive\nanswer_add = 1"))
    assert summary(room.grade(), "add") == [("1", "unmarked", ""), ("2", "graded", "0")]
    said = capsys.readouterr().out
    assert "The notebooks of 1 import algebra" in said and "The notebooks of 2 import Colab's own" in said
    saved(packages / "algebra.py", "ONE = 1\n")
    assert summary(room.grade(), "add")[0] == ("1", "graded", "1")


@pytest.mark.parametrize("platform", ["linux", "one with no fork"])
def test_without_a_sandbox_the_limits_hold_with_or_without_fork(room, monkeypatch, platform):
    if platform != "linux":
        monkeypatch.setattr(sys, "platform", "darwin")
        monkeypatch.delattr(os, "fork")
    room.hand_in("1.ipynb", room.notebook("1", add="while True: pass", before="open('mine', 'x')"))
    assert summary(room.grade("--no-sandbox", "--timeout", 1), "add", "total") == [("1", "graded", "0", "2")]
    assert "FileExistsError" not in room.feedback("1")
