"""How much a student's code may use."""

import sys
from contextlib import suppress
from dataclasses import dataclass

MEMORY = 5 * 2**29  # 2 GB for the student, and half a GB of address space for the preloaded libraries
LARGEST_FILE = 64 * 2**20
MOST_OPEN_FILES = 256
OUT_OF_MEMORY = 71  # the exit code of a child that reached MEMORY
WAITING_FACTOR, SHORTEST_WAIT = 4, 20


@dataclass(frozen=True)
class TimeLimit:
    """Seconds for one request: of the child's own CPU time, and of time that it spends asleep or blocked.

    Time spent waiting for a busy processor counts as neither.
    """

    cpu: float

    @property
    def waiting(self) -> float:
        return max(WAITING_FACTOR * self.cpu, SHORTEST_WAIT)


def limit_resources() -> None:
    if sys.platform != "win32":
        import resource

        limits = {"AS": MEMORY, "FSIZE": LARGEST_FILE, "NOFILE": MOST_OPEN_FILES, "CORE": 0}
        for name, limit in limits.items():
            with suppress(ValueError):  # the limit is already lower or, on macOS, is not offered
                resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (limit, limit))
