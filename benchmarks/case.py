"""What the benchmark times: one call of dmlib, and the same work done by its peers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

Job = Callable[[Any], Any]


@dataclass(frozen=True)
class Case:
    """``ours`` and each of the ``peers`` receive what ``prepare`` returns. Preparing is not timed.

    ``name`` starts with the public name that is timed, and ``also`` has any others that the case calls.
    With peers, each job returns numbers that must agree within the relative ``tolerance``, and the fastest
    peer counts. ``target`` is the largest acceptable ratio or, without peers, the largest number of seconds.
    The ``core`` cases are a fixed set, so that their mean can be compared between releases.
    """

    name: str
    data: str
    prepare: Callable[[], Any]
    ours: Job
    peers: Sequence[Job] = ()
    target: float | None = None
    tolerance: float = 1e-9
    core: bool = False
    also: Sequence[str] = ()

    @property
    def public_names(self) -> set[str]:
        return {self.name.partition(",")[0], *self.also}
