"""The command that starts Python inside bubblewrap, where it sees its libraries and nothing of the instructor's."""

import os
import platform
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path

from dmlib.grading.execution.isolation import SCRATCH, SCRATCH_SIZE
from dmlib.grading.execution.seccomp import PROCESSORS
from dmlib.text.language import LANGUAGES, marked
from dmlib.text.messages import message

PACKAGE = Path(__file__).resolve().parents[2]
SOLUTIONS = ("dmlib/banks", "dmlib/course", *(f"dmlib/locale/{code}/banks" for code in LANGUAGES))
SYSTEM = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache", "/etc/alternatives")
USER = "1000"  # any id but root's, which a child could not map into a namespace of its own
HOW_TO_GET_ONE = marked("""\
Grading runs students' code, so it needs a sandbox: bubblewrap 0.7 or later, on Linux.
  Debian, Ubuntu:  sudo apt install bubblewrap
  Ubuntu 24.04 and later also need an AppArmor profile for it: see "The sandbox" in the grading reference.
  Windows, macOS:  grade in WSL2 or in a Linux virtual machine.
To run the code unprotected, with access to your files and network, add --no-sandbox.""")


def libraries() -> list[Path]:
    """The folders of installed packages. The rest of sys.path may be the instructor's own folders."""
    return [
        Path(entry).resolve() for entry in sys.path if Path(entry).name in ("site-packages", "dist-packages")
    ]


def environment(scratch: str) -> dict[str, str]:
    """All the environment variables that students' code gets."""
    return {
        **dict.fromkeys(["HOME", "USERPROFILE", "TMPDIR", "TEMP"], scratch),
        **dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "PYTHONUTF8"], "1"),
        # The first is what Windows needs to start; the second keeps OpenBLAS right on some processors.
        **{name: os.environ[name] for name in ("SYSTEMROOT", "OPENBLAS_CORETYPE") if name in os.environ},
        "PYTHONPATH": os.pathsep.join(map(str, [PACKAGE.parent, *libraries()])),
        "PYTHONHASHSEED": "0",
        "JOBLIB_MULTIPROCESSING": "0",  # n_jobs=-1 then runs in the one process that is allowed
        "MPLBACKEND": "Agg",
    }


def _mounts(python: Path, private: Iterable[Path]) -> list[str]:
    base = Path(sys.base_prefix).resolve()
    stdlib = Path(sysconfig.get_path("stdlib")).resolve()
    visible = [*map(Path, SYSTEM), python, base / "lib", base / "lib64", stdlib, *libraries(), PACKAGE]
    mounts = ["--size", str(SCRATCH_SIZE), "--tmpfs", "/tmp", "--dev", "/dev", "--proc", "/proc"]
    mounts += ["--dir", SCRATCH, "--chdir", SCRATCH]
    for path in visible:
        mounts += ["--ro-bind-try", str(path), str(path)]
    solutions = [folder / name for folder in [PACKAGE.parent, *libraries()] for name in SOLUTIONS]
    for path in dict.fromkeys(path.resolve() for path in [*solutions, *private] if path.exists()):
        for shown in visible:  # /lib may be a link to /usr/lib, which then shows under both names
            if path.is_relative_to(shown.resolve()):
                place = str(shown / path.relative_to(shown.resolve()))
                mounts += (
                    ["--tmpfs", place, "--remount-ro", place]
                    if path.is_dir()
                    else ["--ro-bind", os.devnull, place]
                )
    return [*mounts, "--remount-ro", "/", "--remount-ro", "/dev"]


class Sandbox:
    """``private`` paths stay hidden even if they lie among Python's own folders."""

    def __init__(self, private: Iterable[Path] = (), *, enabled: bool = True) -> None:
        self.enabled, self.private = enabled, list(private)

    def command(self, program: str, *, forks: bool) -> list[str]:
        """A program that ``forks`` needs to write in /proc, to set up its children's namespaces."""
        python = Path(getattr(sys, "_base_executable", sys.executable)).resolve()
        command = [str(python), "-S", "-P", "-B", "-c", program]
        if not self.enabled:
            return command
        isolation = ["--unshare-all", "--unshare-user", "--uid", USER, "--gid", USER, "--cap-drop", "ALL"]
        mounts = _mounts(python, self.private) + ([] if forks else ["--remount-ro", "/proc"])
        return [
            shutil.which("bwrap") or "bwrap",
            *isolation,
            "--die-with-parent",
            "--new-session",
            *mounts,
            *command,
        ]

    def complaint(self, program: str, *, forks: bool) -> str | None:
        """None if a short program runs; otherwise, what it printed."""
        done = subprocess.run(
            self.command(program, forks=forks),
            env=environment(SCRATCH),
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
        return done.stderr.decode(errors="replace").strip() if done.returncode else None

    def can_fork(self) -> bool:
        """Not without Linux, nor where a security policy forbids namespaces inside the sandbox."""
        trial = "from dmlib.grading.execution.isolation import *; "  # not for users
        trial += "enter_namespaces(); mount_fresh_folders()"
        return sys.platform == "linux" and (not self.enabled or self.complaint(trial, forks=True) is None)


def why_no_sandbox() -> str | None:
    """None if a sandbox really starts on this machine; otherwise, what stands in its way."""
    if sys.platform != "linux" or platform.machine() not in PROCESSORS:
        return message(
            "There is no sandbox for {system} on {cpu}.", system=platform.system(), cpu=platform.machine()
        )
    if not shutil.which("bwrap"):
        return message("bubblewrap is not installed.")
    complaint = Sandbox().complaint("pass", forks=False)
    if complaint is None:
        return None
    return message("bubblewrap could not start: {complaint}", complaint=complaint)
