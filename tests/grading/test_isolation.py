"""Nothing passes from one student to the next, whichever way their processes are started."""

import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import psutil
import pytest

from dmlib.grading.execution.launcher import Launcher
from dmlib.grading.execution.limits import TimeLimit
from dmlib.grading.execution.sandbox import Sandbox
from dmlib.grading.execution.supervisor import Supervisor
from dmlib.grading.intake.notebooks import Cell
from tests.grading.classroom import Classroom, need_sandbox

IMPORTS = """import builtins, ctypes, glob, mmap, os, random, signal, socket, sys, threading, time
import dmlib.classification
libc = ctypes.CDLL(None, use_errno=True)
"""
# What the first student does, and an expression that is true for a student who can see that.
TRACES = {
    "scratch": ("open('left', 'w').close()", "os.path.exists('left')"),
    "tmp": ("open('/tmp/left', 'w').close()", "os.path.exists('/tmp/left')"),
    "module": ("dmlib.classification.left = 1", "hasattr(dmlib.classification, 'left')"),
    "builtin": ("builtins.left = 1", "hasattr(builtins, 'left')"),
    "variable": ("left = 1", "'left' in globals()"),
    "history": ("'lef' 't over'", "'left ' + 'over' in Out.values()"),
    "option": ("pd.options.display.max_rows = 7", "pd.options.display.max_rows == 7"),
    "environment": ("os.environ['LEFT'] = '1'", "'LEFT' in os.environ"),
    "thread": (
        "threading.Thread(target=time.sleep, args=[60], name='left').start()",
        "'left' in [thread.name for thread in threading.enumerate()]",
    ),
    "socket": (
        "kept = socket.socket(socket.AF_UNIX); kept.bind('\\0left'); kept.listen()",
        "socket.socket(socket.AF_UNIX).connect_ex('\\0left') == 0",
    ),
    "port": (
        "port = socket.socket(); port.bind(('0.0.0.0', 4711))",
        "libc.bind(libc.socket(2, 1, 0), b'\\2\\0' + (4711).to_bytes(2, 'big') + bytes(12), 16) != 0",
    ),
    "queue": (
        "libc.mq_open(b'/left', os.O_CREAT | os.O_RDWR, 0o600, None)",
        "libc.mq_open(b'/left', 0) >= 0",
    ),
}
# Each is true in a process that is as confined as it should be.
CONFINED = {
    "no capabilities": "'CapPrm:\\t{0}\\nCapEff:\\t{0}'.format('0' * 16) in open('/proc/self/status').read()",
    "a filter": "'Seccomp:\\t2' in open('/proc/self/status').read()",
    "no new namespace": "libc.unshare(0x10000000) == -1",
    "no unmounting": "libc.umount2(b'/proc', 2) == -1",
    "no process": "libc.fork() == -1",
    "no System V memory": "libc.shmget(4711, 4096, 0o1600) == -1",
    "no POSIX memory": "libc.shm_open(b'/left', os.O_CREAT | os.O_RDWR, 0o600) == -1",
    "no shared mapping": "not [l for l in open('/proc/self/maps') if l.split()[1] == 'rw-s']",
    "no keyring": "libc.syscall({'x86_64': 250, 'aarch64': 219}[os.uname().machine], 0, -3, 1) == -1",
    "no inherited socket": "not any('socket' in os.path.realpath(f) for f in glob.glob('/proc/self/fd/*'))",
    "nowhere else to write": (
        "not [p for p in ['/', '/dev', '/dev/shm', '/usr/lib', sys.prefix, *sys.path[:-1], *glob.glob('/tmp/*')]"
        " if os.access(p, os.W_OK) and os.stat(p).st_dev != os.stat('.').st_dev]"
    ),
}


@pytest.fixture(scope="module")
def key(tmp_path_factory):
    need_sandbox()
    return Classroom(tmp_path_factory.mktemp("quiz")).key


@pytest.fixture(scope="module", params=["forked", "fresh"])
def launcher(request, key):
    with Launcher(Sandbox()) as launcher:
        launcher.forks = None if request.param == "forked" else False
        yield launcher
        assert launcher.forks == (request.param == "forked")


def run(launcher, key, *sources):
    cells = [Cell(source) for source in (IMPORTS, *sources)]
    return Supervisor(key, "1", cells, TimeLimit(10)).finish(launcher, Event())


def true_ones(launcher, key, expressions, first=()):
    """The names of the expressions that are true in a student's notebook."""
    found = "{" + ", ".join(f"{name!r}: {expression}" for name, expression in expressions.items()) + "}"
    done = run(launcher, key, *first, f"answer_why = '|'.join(k for k, v in {found}.items() if v)")
    assert not done.problems
    return set(filter(None, (done.replies["why"][0].value or "").split("|")))


def test_a_student_leaves_no_trace_for_the_next(launcher, key):
    leave, look = [pair[0] for pair in TRACES.values()], {name: pair[1] for name, pair in TRACES.items()}
    assert true_ones(launcher, key, look, first=leave) == set(TRACES)  # so each trace can be seen
    assert true_ones(launcher, key, look) == set()


def test_nor_for_one_who_runs_at_the_same_time(launcher, key):
    leave, look = [pair[0] for pair in TRACES.values()], {name: pair[1] for name, pair in TRACES.items()}
    look |= {"terminal": "glob.glob('/dev/pts/[0-9]*')", "process": "len(glob.glob('/proc/[0-9]*')) > 2"}
    with ThreadPoolExecutor(1) as other:
        first = other.submit(run, launcher, key, *leave, "os.openpty()", "time.sleep(4)", "answer_add = 1")
        deadline = time.monotonic() + 60
        while not first.done() and time.monotonic() < deadline:
            assert true_ones(launcher, key, look) == set()
            # A signal to its own process group must not reach the neighbour or the parent.
            run(launcher, key, "signal.signal(signal.SIGUSR1, lambda *_: None); os.kill(0, signal.SIGUSR1)")
    assert first.result().replies["add"][0].value == 1
    assert all(problem.cause == "error" for problem in first.result().problems)


def test_a_student_has_no_privilege(launcher, key):
    assert true_ones(launcher, key, CONFINED) == set(CONFINED)


def test_each_student_has_their_own_random_numbers(launcher, key):
    draws = "answer_why = f'{np.random.rand()} {random.random()}'"
    first, second = (run(launcher, key, draws).replies["why"][0].value.split() for _ in range(2))
    assert first[0] != second[0] and first[1] != second[1]


def test_the_parent_holds_nothing_of_a_students(launcher, key):
    """A child is a copy of its parent, so the next child can search the parent's memory."""
    search = """
def holds(word):
    half = len(word) // 2
    for line in open('/proc/self/maps').readlines():
        if line.split()[1] == 'rw-p' and len(line.split()) < 6 or '[heap]' in line:
            start, end = (int(address, 16) for address in line.split()[0].split('-'))
            at = start
            while at := libc.memmem(ctypes.c_void_p(at), ctypes.c_size_t(end - at), word[:half], half):
                if ctypes.string_at(at + half, half) == word[half:][::-1]:
                    return True
                at += 1
libc.memmem.restype = ctypes.c_void_p
"""
    look = {"secret": "holds(b'only-the' b'tsrif-a-')"}
    assert true_ones(launcher, key, look, first=[search, "mine = 'only-the-a-first'"]) == {"secret"}
    assert true_ones(launcher, key, look, first=[search]) == set()


@pytest.mark.parametrize("ending", [None, signal.SIGKILL])
def test_no_process_outlasts_the_launcher_or_its_parent(key, ending):
    before = set(psutil.Process().children(recursive=True))
    with Launcher(Sandbox()) as launcher, launcher.child() as child:
        started = set(psutil.Process().children(recursive=True)) - before
        assert set(child.processes()) < started
        if ending:
            os.kill(child.processes()[0].parent().ppid(), ending)
            assert child.wait() == -9
    for process in psutil.wait_procs(started, timeout=10)[1]:
        assert process.status() == psutil.STATUS_ZOMBIE
