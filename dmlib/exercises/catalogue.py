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
from functools import cache
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from typing import Any

from dmlib.exercises.kinds import AnyExercise
from dmlib.text.language import language, speaking, translated
from dmlib.text.messages import message

BANKS = Path(__file__).parent.with_name("banks")


@dataclass(frozen=True)
class Bank:
    """The exercises of one lesson. ``name`` is the lesson's file name without its extension."""

    name: str
    title: str
    exercises: list[AnyExercise]

    def __post_init__(self) -> None:
        if twice := [name for name, n in Counter(e.name for e in self.exercises).items() if n > 1]:
            raise ValueError(message("Two exercises are called {name!r}: rename one.", name=twice[0]))

    @property
    def short_name(self) -> str:
        return self.name.partition("_")[0]

    def chosen(self, use: str) -> list[AnyExercise]:
        """The exercises for "practice" or for a "handout"."""
        return [exercise for exercise in self.exercises if exercise.only in (None, use)]


def lesson_names() -> list[str]:
    """The lessons that have a bank, in the course's order."""
    return sorted(module.name for module in pkgutil.iter_modules([str(BANKS)]))


def _code(lesson: str) -> str:
    return re.sub(r"(?<=[a-z])[ 0]+(?=\d)", "", Path(lesson).name.casefold().partition("_")[0].strip())


def find_lesson(lesson: str) -> str | None:
    """The lesson meant by "aula01", "Aula 1" or its notebook's name, if there is one."""
    return next((name for name in lesson_names() if _code(name) == _code(lesson)), None)


def bank_file(name: str) -> Path:
    return BANKS / f"{name}.py"


@cache
def _bank(name: str, code: str) -> Bank:
    """An exercise is translated when it is made, so a bank's module is executed once for each language."""
    spec: Any = find_spec(f"dmlib.banks.{name}")
    module = module_from_spec(spec)
    with speaking(code):
        spec.loader.exec_module(module)
        return Bank(name, translated(module.TITLE), module.EXERCISES)


def load_bank(lesson: str) -> Bank:
    """The course's bank for a lesson, in the language in use."""
    if (name := find_lesson(lesson)) is None:
        known = ", ".join(name.partition("_")[0] for name in lesson_names())
        raise ValueError(
            message("There is no lesson {lesson!r}. The lessons are {known}.", lesson=lesson, known=known)
        )
    return _bank(name, language())


@contextmanager
def blamed(where: str) -> Iterator[None]:
    """Report an error in a bank's code by the exercise and the author's own line, rather than as a traceback."""
    try:
        yield
    except OSError:
        raise
    except Exception as error:
        libraries = (str(Path(__file__).parent.parent), sys.prefix, sys.base_prefix, "<")
        own = [f for f in traceback.extract_tb(error.__traceback__) if not f.filename.startswith(libraries)]
        if own:
            line, file = own[-1].lineno, Path(own[-1].filename).name
            where = message("{where}, line {line} of {file}", where=where, line=line, file=file)
        kind = "" if isinstance(error, ValueError) else f"{type(error).__name__}: "
        raise ValueError(f"{where}: {kind}{error}") from error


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
        raise ValueError(
            message(
                "{path} must define EXERCISES, a list of ByHand, Analyse, Implement or Explain.", path=path
            )
        )
    return Bank(path.stem, names.get("TITLE", path.stem), list(exercises))
