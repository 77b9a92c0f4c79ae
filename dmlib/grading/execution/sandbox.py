"""Starting the runner inside bubblewrap, where it sees Python and its libraries and nothing of the instructor's."""

import os
import platform
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

from dmlib.grading.execution.seccomp import PROCESSORS, one_process_filter

PACKAGE = Path(__file__).resolve().parents[2]
SOLUTIONS = ("dmlib/banks", "dmlib/course")
SYSTEM = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache", "/etc/alternatives")
SCRATCH = "/tmp/scratch"  # not /tmp itself, where Python may be installed
SCRATCH_SIZE = 128 * 2**20
RUNNER = "from dmlib.grading.execution.child import main; main()"
HOW_TO_GET_ONE = """\
Grading runs students' code, so it needs a sandbox: bubblewrap 0.7 or later, on Linux.
  Debian, Ubuntu:  sudo apt install bubblewrap
  Ubuntu 24.04 and later also need an AppArmor profile for it: see "The sandbox" in the grading reference.
  Windows, macOS:  grade in WSL2 or in a Linux virtual machine.
To run the code unprotected, with access to your files and network, say --no-sandbox."""


def _libraries() -> list[Path]:
    """The folders of installed packages. The rest of sys.path may be the instructor's own folders."""
    return [
        Path(entry).resolve() for entry in sys.path if Path(entry).name in ("site-packages", "dist-packages")
    ]


def _environment(scratch: str) -> dict[str, str]:
    return {
        **dict.fromkeys(["HOME", "USERPROFILE", "TMPDIR", "TEMP"], scratch),
        **dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "PYTHONUTF8"], "1"),
        # The first is what Windows needs to start; the second keeps OpenBLAS right on some processors.
        **{name: os.environ[name] for name in ("SYSTEMROOT", "OPENBLAS_CORETYPE") if name in os.environ},
        "PYTHONPATH": os.pathsep.join(map(str, [PACKAGE.parent, *_libraries()])),
        "PYTHONHASHSEED": "0",
        "JOBLIB_MULTIPROCESSING": "0",  # n_jobs=-1 then runs in the one process that is allowed
        "MPLBACKEND": "Agg",
    }


def _mounts(python: Path, private: Iterable[Path]) -> list[str]:
    base = Path(sys.base_prefix).resolve()
    stdlib = Path(sysconfig.get_path("stdlib")).resolve()
    visible = [*map(Path, SYSTEM), python, base / "lib", base / "lib64", stdlib, *_libraries(), PACKAGE]
    mounts = ["--size", str(SCRATCH_SIZE), "--tmpfs", "/tmp", "--dev", "/dev", "--proc", "/proc"]
    mounts += ["--dir", SCRATCH, "--chdir", SCRATCH]
    for path in visible:
        mounts += ["--ro-bind-try", str(path), str(path)]
    solutions = [folder / name for folder in [PACKAGE.parent, *_libraries()] for name in SOLUTIONS]
    for path in dict.fromkeys(path.resolve() for path in [*solutions, *private] if path.exists()):
        for shown in visible:  # /lib may be a link to /usr/lib, which then shows under both names
            if path.is_relative_to(shown.resolve()):
                place = str(shown / path.relative_to(shown.resolve()))
                mounts += (
                    ["--tmpfs", place, "--remount-ro", place]
                    if path.is_dir()
                    else ["--ro-bind", os.devnull, place]
                )
    return [*mounts, *(word for path in ("/", "/dev", "/proc") for word in ("--remount-ro", path))]


class Sandbox:
    """Starts runners. ``private`` paths stay hidden even if they lie among Python's own folders."""

    def __init__(self, private: Iterable[Path] = (), *, enabled: bool = True) -> None:
        self.enabled, self.private = enabled, list(private)

    @contextmanager
    def start(self, program: str = RUNNER) -> Iterator["subprocess.Popen[bytes]"]:
        """A fresh process with a scratch folder of its own, and pipes for its three streams."""
        with ExitStack() as cleanup:
            options: dict[str, Any] = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
            python = Path(sys.executable).resolve()
            command = [str(python), "-S", "-P", "-B", "-c", program]
            if self.enabled:
                rules = cleanup.enter_context(TemporaryFile())
                rules.write(one_process_filter())
                rules.seek(0)
                isolation = "--unshare-all --unshare-user --cap-drop ALL --die-with-parent --new-session"
                mounts = _mounts(python, self.private)
                command = [
                    shutil.which("bwrap") or "bwrap",
                    *isolation.split(),
                    *mounts,
                    "--seccomp",
                    str(rules.fileno()),
                    *command,
                ]
                options |= {"pass_fds": [rules.fileno()], "env": _environment(SCRATCH)}
            else:
                scratch = cleanup.enter_context(TemporaryDirectory(ignore_cleanup_errors=True))
                options |= {"cwd": scratch, "env": _environment(scratch)}
            yield subprocess.Popen(command, start_new_session=True, **options)


def why_no_sandbox() -> str | None:
    """None if a sandbox really starts on this machine; otherwise, what stands in its way."""
    if sys.platform != "linux" or platform.machine() not in PROCESSORS:
        return f"There is no sandbox for {platform.system()} on {platform.machine()}."
    if not shutil.which("bwrap"):
        return "bubblewrap is not installed."
    with Sandbox().start("pass") as process:
        complaint = process.communicate()[1].decode(errors="replace").strip()
    return f"bubblewrap could not start: {complaint}" if process.returncode else None
