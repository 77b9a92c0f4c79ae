"""Telling whether a student's function does its own work, or has a library do it.

This catches a shortcut, not a determined disguise: it runs beside the student's code.
"""

import dis
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cache, partial
from types import CodeType, FrameType, ModuleType
from typing import Any

import numpy as np

# No call may reach these, even through another library.
OFF_LIMITS = ("dmlib", "sklearn")
# These only show things, so using them while testing a function costs nothing.
FOR_DISPLAY = ("IPython", "ipykernel", "matplotlib", "tqdm")
LOADS = ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_FAST", "LOAD_DEREF", "STORE_FAST_LOAD_FAST")
TRACING = "sys.settrace"


@cache
def _is_installed(package: str) -> bool:
    """Whether a package is a third party's, and so neither Python's nor a file of the student's."""
    module = sys.modules.get(package)
    place = str(getattr(module, "__file__", None) or getattr(module, "__path__", ""))
    return "site-packages" in place or "dist-packages" in place


def _is_students(package: str) -> bool:
    """Whether code is the notebook's or a file's of the student. Code that a library generates has no module."""
    return package in sys.modules and package not in sys.stdlib_module_names and not _is_installed(package)


def _package_of(value: Any) -> str:
    """The package that defines a module, a function, a class or an object."""
    if isinstance(value, np.ufunc):  # a compiled function, which does not say where it is from
        is_scipys = getattr(sys.modules.get("scipy.special"), value.__name__, None) is value
        return "scipy" if is_scipys else "numpy"
    if isinstance(value, np.vectorize | partial):
        return _package_of(value.func if isinstance(value, partial) else value.pyfunc)
    if isinstance(value, ModuleType):
        return value.__name__.partition(".")[0]
    return str(getattr(value if callable(value) else type(value), "__module__", "")).partition(".")[0]


def _values_used(frame: FrameType) -> list[Any]:
    """What the names in a function's body stand for. A name that is imported and never used is not among them."""
    loaded = [step.argval for step in dis.get_instructions(frame.f_code) if step.opname.startswith(LOADS)]
    names = [name for one in loaded for name in (one if isinstance(one, tuple) else [one])]
    return [frame.f_locals.get(name, frame.f_globals.get(name)) for name in names]


class Watch:
    """A trace function that collects, in ``found``, the packages that a call may not use and does."""

    def __init__(self, caller: FrameType, allowed: Collection[str] | None) -> None:
        self.caller, self.allowed = caller, allowed
        self.found: set[str] = set()
        self.inspected: set[CodeType] = set()

    def inspect(self, values: list[Any]) -> None:
        if self.allowed is not None:
            others = set(map(_package_of, values)) - {*self.allowed, *FOR_DISPLAY, *OFF_LIMITS}
            self.found.update(filter(_is_installed, others))

    def _is_called(self, frame: FrameType | None) -> bool:
        """Whether the student's function led to this frame, other than by an import."""
        while frame and frame is not self.caller:
            if frame.f_code.co_filename.startswith("<frozen importlib"):  # not for users
                return False
            frame = frame.f_back
        return frame is self.caller

    def _on_return(self, frame: FrameType, event: str, _: Any) -> Any:
        if event == "return":
            self.inspect(_values_used(frame))
        return self._on_return

    def __call__(self, frame: FrameType, *_: Any) -> Any:
        module = str(frame.f_globals.get("__name__"))
        package = module.partition(".")[0]
        if package in OFF_LIMITS:
            is_the_graders = module == __name__ or module.startswith("dmlib.grading.execution.")
            if package not in self.found and not is_the_graders and self._is_called(frame):
                self.found.add(package)
        elif frame.f_code not in self.inspected:
            self.inspected.add(frame.f_code)
            if _is_students(package):
                frame.f_trace_lines = False
                return self._on_return
        return None


@contextmanager
def packages_used(function: Any, allowed: Collection[str] | None) -> Iterator[set[str]]:
    """The forbidden packages that a function uses in the block. If ``allowed`` is None, only OFF_LIMITS are."""
    watch, earlier = Watch(sys._getframe(2), allowed), sys.gettrace()
    watch.inspect([function])
    sys.settrace(watch)
    try:
        yield watch.found
    finally:
        if sys.gettrace() is not watch:
            watch.found.add(TRACING)
        sys.settrace(earlier)
