"""Choosing an assignment's exercises from lessons and from the instructor's own banks."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from dmlib.exercises.catalogue import Bank, find_lesson, load_bank, read_bank
from dmlib.exercises.kinds import AnyExercise
from dmlib.text.language import marked, translated
from dmlib.text.messages import message

LIKE_A_LESSON = re.compile(r"(aula|lecture) ?\d+", re.I)
KINDS = {
    "by hand": marked("by hand"),  # not for users
    "analyse": marked("analyse"),
    "implement": marked("implement"),
    "explain": marked("explain"),
}


def banks_of(lessons: Sequence[str], own: Sequence[Path]) -> list[Bank]:
    return [*map(load_bank, dict.fromkeys(lessons)), *map(read_bank, dict.fromkeys(own))]


def qualified_name(bank: Bank, exercise: AnyExercise) -> str:
    """The name that an exercise gets when another bank has one of the same name."""
    prefix = bank.short_name if find_lesson(bank.name) else re.sub(r"\W|^(?=\d)", "_", bank.name, flags=re.A)
    return f"{prefix}_{exercise.name}"


def _together(banks: list[Bank]) -> list[AnyExercise]:
    pairs = [(bank, exercise) for bank in banks for exercise in bank.chosen("handout")]
    uses = Counter(exercise.name for _, exercise in pairs)
    # A function's name is in its code.
    clashes = (uses[e.name] > 1 and e.kind != "implement" for _, e in pairs)
    return [
        replace(e, name=qualified_name(b, e)) if clash else e
        for (b, e), clash in zip(pairs, clashes, strict=True)
    ]


def _named(exercises: Sequence[AnyExercise], label: str) -> list[AnyExercise]:
    """The exercise of that name or number, or all those of that kind."""
    found = [e for number, e in enumerate(exercises, 1) if label in (e.name, str(number))]
    kind = label.replace("-", " ")
    if found := found or [e for e in exercises if kind in (e.kind, translated(KINDS[e.kind]))]:
        return found
    template = marked("There is no exercise {label!r} to assign. The exercises are {names}.")
    raise ValueError(message(template, label=label, names=", ".join(e.name for e in exercises)))


def choose(
    lessons: Sequence[str],
    own: Sequence[Path] = (),
    only: Sequence[str] = (),
    points: Mapping[str, float] | None = None,
    title: str | None = None,
) -> Bank:
    """The handout exercises of some banks. With ``own`` banks, a first name that is no lesson's is the title."""
    if own and lessons and not find_lesson(lessons[0]) and not LIKE_A_LESSON.fullmatch(lessons[0]):
        title, lessons = title or lessons[0], lessons[1:]
    if not (banks := banks_of(lessons, own)):
        raise ValueError(message("Name a lesson, such as aula01, or give your own bank with --exercises."))
    title = title or "; ".join(bank.title for bank in banks[: len(lessons) or 1])
    exercises = Bank(banks[0].name, title, _together(banks)).exercises
    chosen = {e.name: e for label in only for e in _named(exercises, label)} or {e.name: e for e in exercises}
    for label, worth in (points or {}).items():
        if not (assigned := [e for e in _named(exercises, label) if e.name in chosen]):
            raise ValueError(message("--points names {label!r}, which --only leaves out.", label=label))
        chosen |= {exercise.name: replace(exercise, points=worth) for exercise in assigned}
    return Bank(banks[0].name, title, list(chosen.values()))
