"""Separating one student's process from the parent that forked it, and from that parent's other children.

bubblewrap already hides the instructor's machine. Inside it, each child gets namespaces of its own.
"""

import ctypes
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from dmlib.grading.execution.seccomp import one_process_filter

SCRATCH = "/tmp/scratch"  # not /tmp itself, where Python may be installed
SCRATCH_SIZE = 128 * 2**20

# The numbers are those of Linux's sched.h, mount.h, prctl.h, seccomp.h and capability.h.
NAMESPACES = {
    "user": 0x10000000,
    "pid": 0x20000000,
    "network": 0x40000000,
    "ipc": 0x08000000,
    "hostname": 0x04000000,
    "mount": 0x00020000,
}
READ_ONLY, NO_SETUID, NO_DEVICES, NO_PROGRAMS, REMOUNT, BIND, RECURSIVE = 1, 2, 4, 8, 32, 4096, 16384
SET_DEATH_SIGNAL, SET_SECCOMP, SET_NO_NEW_PRIVILEGES, SECCOMP_FILTER, KILL = 1, 22, 38, 2, 9
CAPABILITIES_VERSION_3 = 0x20080522


class FilterProgram(ctypes.Structure):
    _fields_ = [("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p)]


def _call(function: str, *arguments: Any) -> None:
    """Call the C library. A failure raises, so that no student's code runs half isolated."""
    typed = [ctypes.c_ulong(a) if isinstance(a, int) else a for a in arguments]
    if getattr(ctypes.CDLL(None, use_errno=True), function)(*typed):
        raise OSError(ctypes.get_errno(), f"{function}: {os.strerror(ctypes.get_errno())}")


def die_with_parent() -> None:
    _call("prctl", SET_DEATH_SIGNAL, KILL, 0, 0, 0)


def enter_namespaces() -> None:
    """Leave all the parent's namespaces. The next process forked is the first of the new PID namespace."""
    user, group = os.getuid(), os.getgid()
    _call("unshare", sum(NAMESPACES.values()))
    for name, line in [
        ("setgroups", "deny"),
        ("uid_map", f"{user} {user} 1"),
        ("gid_map", f"{group} {group} 1"),
    ]:
        Path("/proc/self", name).write_text(line)


def _make_read_only(path: Path) -> None:
    inherited = os.statvfs(path).f_flag & (NO_SETUID | NO_DEVICES | NO_PROGRAMS)
    _call("mount", None, bytes(path), None, REMOUNT | BIND | READ_ONLY | inherited, None)


def _cover(folder: Path, keep: Iterable[str]) -> None:
    """Mount an empty file system over a folder. The entries in ``keep`` stay visible, read-only."""
    os.chdir(folder)  # relative names go on reaching what is covered
    _call("mount", b"tmpfs", bytes(folder), b"tmpfs", NO_SETUID | NO_DEVICES, b"size=%d" % SCRATCH_SIZE)
    for name in keep:
        (folder / name).mkdir() if Path(name).is_dir() else (folder / name).touch()
        _call("mount", os.fsencode(name), bytes(folder / name), None, BIND | RECURSIVE, None)
        _make_read_only(folder / name)


def mount_fresh_folders() -> None:
    """Give this process empty scratch space, and hide the other processes and their terminals."""
    scratch, processes, terminals = Path(SCRATCH), Path("/proc"), Path("/dev/pts")
    _cover(scratch.parent, [path.name for path in scratch.parent.iterdir() if path != scratch])
    scratch.mkdir()
    _cover(processes, ["self", "cpuinfo", "meminfo"])
    (processes / str(os.getpid())).symlink_to("self")
    _cover(terminals, [])
    _make_read_only(processes)
    _make_read_only(terminals)
    os.chdir(scratch)


def give_up_privileges() -> None:
    """Drop every capability, and install the filter on system calls. Neither can be undone."""
    _call("capset", (ctypes.c_uint32 * 2)(CAPABILITIES_VERSION_3, 0), (ctypes.c_uint32 * 6)())
    _call("prctl", SET_NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    instructions = one_process_filter()
    program = FilterProgram(len(instructions) // 8, instructions)
    _call("prctl", SET_SECCOMP, SECCOMP_FILTER, ctypes.byref(program), 0, 0)
