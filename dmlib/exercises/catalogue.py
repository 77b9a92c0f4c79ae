"""Finding a bank of exercises: one of the course's, or an instructor's own file."""

import pkgutil
import re
import runpy
import sys
import traceback
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from dmlib.exercises.kinds import AnyExercise


@dataclass(frozen=True)
class Bank:
    """The exercises of one lesson. ``name`` is the lesson's file name without its extension."""

    name: str
    title: str
    exercises: list[AnyExercise]

    def __post_init__(self) -> None:
        if twice := [name for name, n in Counter(e.name for e in self.exercises).items() if n > 1]:
            raise ValueError(f"Two exercises are called {twice[0]!r}: rename one.")

    @property
    def short_name(self) -> str:
        return self.name.partition("_")[0]

    def chosen(self, use: str) -> list[AnyExercise]:
        """The exercises for "practice" or for a "handout"."""
        return [exercise for exercise in self.exercises if exercise.only in (None, use)]


def lesson_names() -> list[str]:
    """The lessons that have a bank, in the course's order."""
    return sorted(
        module.name for module in pkgutil.iter_modules([str(Path(__file__).parent.with_name("banks"))])
    )


def _code(lesson: str) -> str:
    return re.sub(r"(?<=[a-z])[ 0]+(?=\d)", "", Path(lesson).name.casefold().partition("_")[0].strip())


def find_lesson(lesson: str) -> str | None:
    """The lesson meant by "aula01", "Aula 1" or its notebook's name, if there is one."""
    return next((name for name in lesson_names() if _code(name) == _code(lesson)), None)


def load_bank(lesson: str) -> Bank:
    """The course's bank for a lesson."""
    if (name := find_lesson(lesson)) is None:
        known = ", ".join(name.partition("_")[0] for name in lesson_names())
        raise ValueError(f"There is no lesson {lesson!r}. The lessons are {known}.")
    module = import_module(f"dmlib.banks.{name}")
    return Bank(name, module.TITLE, module.EXERCISES)


@contextmanager
def blamed(where: str) -> Iterator[None]:
    """Report a slip in a bank's code by the exercise and the author's own line, rather than as a traceback."""
    try:
        yield
    except OSError:
        raise
    except Exception as error:
        libraries = (str(Path(__file__).parent.parent), sys.prefix, sys.base_prefix, "<")
        own = [f for f in traceback.extract_tb(error.__traceback__) if not f.filename.startswith(libraries)]
        line = f", line {own[-1].lineno} of {Path(own[-1].filename).name}" if own else ""
        kind = "" if isinstance(error, ValueError) else f"{type(error).__name__}: "
        raise ValueError(f"{where}{line}: {kind}{error}") from error


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    """Let a bank import the files beside it. They are forgotten afterwards: another bank's may have their names."""
    before = set(sys.modules)
    sys.path.insert(0, str(folder))
    try:
        yield
    finally:
        sys.path.remove(str(folder))
        for name in set(sys.modules) - before:
            top = folder / name.partition(".")[0]
            if top.name != "dmlib" and (top.is_dir() or top.with_suffix(".py").exists()):
                del sys.modules[name]


def read_bank(path: Path) -> Bank:
    """An instructor's bank: a Python file with a list ``EXERCISES`` and, optionally, a ``TITLE``."""
    with blamed(str(path)), _importing_from(path.resolve().parent):
        names = runpy.run_path(str(path))
    exercises = names.get("EXERCISES")
    if not isinstance(exercises, list | tuple) or not all(isinstance(e, AnyExercise) for e in exercises):
        raise ValueError(f"{path} must define EXERCISES, a list of ByHand, Analyse, Implement or Explain.")
    return Bank(path.stem, names.get("TITLE", path.stem), list(exercises))
