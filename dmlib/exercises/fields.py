"""An answer as fields: the one description from which verdicts, web forms, paper exams and quizzes are made."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from dmlib.exercises.forms import Form, Label, ListOf, Number, Record, UpToSign
from dmlib.exercises.tasks import Task, Variant
from dmlib.text.messages import message
from dmlib.worked.labels import NAMES, SINGLE_NAMES, labelled

Steps = tuple[str | int, ...]  # the keys and positions that lead to a part of an answer
# Answers count as different only this many tolerances apart, so that no value can pass for both.
CLEARANCE = 2


@dataclass(frozen=True)
class Field:
    """One part of an answer, which is right or wrong as a whole and earns ``weight`` of the points.

    ``path`` is its place in the answer. ``mistakes`` has its value under each common mistake of the variant.
    The fields that share a ``vector`` are also accepted with all their signs flipped.
    """

    path: Steps
    label: str
    form: Form
    weight: Fraction
    vector: Steps | None
    accepted: Any
    mistakes: dict[str, Any]

    def tolerance(self, value: Any) -> float:
        return self.form.tolerance(value) if isinstance(self.form, Number) else 0

    def reveals(self, mistake: str) -> bool:
        """Whether this field's value is enough to recognise a mistake. A wrong "yes" or "no" is not."""
        differs = not self.form.same(self.mistakes[mistake], self.accepted, CLEARANCE)
        return differs and not (isinstance(self.form, Label) and len(self.form.options) == 2)


def part_at(path: Steps, value: Any) -> Any:
    """A part of an answer that was read, or None if it was left blank."""
    for step in path:
        value = None if value is None else value[step]
    return value


def subforms(form: Form) -> dict[Any, Form]:
    """The named parts of a record, or the entries of a list of fixed length. Any other form is one field."""
    if isinstance(form, Record):
        return dict(form.parts)
    return dict.fromkeys(range(form.length), form.item) if isinstance(form, ListOf) and form.length else {}


def _leaves(
    form: Form, path: Steps, weight: Fraction, weights: Sequence[float] = ()
) -> Iterator[tuple[Steps, Form, Fraction, Steps | None]]:
    if not (parts := subforms(form)):
        yield path, form, weight, None
    shares = [Fraction(str(share)) for share in weights or [1] * len(parts)]
    for (step, part), share in zip(parts.items(), shares, strict=False):
        for *leaf, vector in _leaves(part, (*path, step), weight * share / sum(shares)):
            yield *leaf, path if isinstance(form, UpToSign) else vector  # type: ignore[misc]


def _part_names(paths: list[Steps]) -> dict[str, str]:
    """The parts' names in words. They are translated only if all are the course's, and so are not a user's classes."""
    names = {step: step.replace("_", " ") for path in paths for step in path if isinstance(step, str)}
    shown = {step: labelled(name) for step, name in names.items()}
    are_ours = all(name in NAMES or name in SINGLE_NAMES for name in names.values())
    return shown if are_ours and len(set(shown.values())) == len(names) else names


def _label(path: Steps, part_names: dict[str, str]) -> str:
    names = [part_names[step] for step in path if isinstance(step, str)]
    places = [str(step + 1) for step in path if isinstance(step, int)]
    if not places:
        return ", ".join(names) or message("answer")
    return message("{name} ({place})", name=", ".join(names) or message("value"), place=", ".join(places))


def fields_of(task: Task, variant: Variant | None = None) -> list[Field]:
    """The fields of an answer, in order. Without a variant, they have no accepted values."""
    variant, leaves = variant or Variant(), list(_leaves(task.form, (), Fraction(1), task.weights))
    names = _part_names([path for path, *_ in leaves])
    labels = task.labels or [_label(path, names) for path, *_ in leaves]
    return [
        Field(
            path,
            label,
            form,
            weight,
            vector,
            part_at(path, variant.expected),
            {text: part_at(path, value) for text, value in variant.mistakes.items()},
        )
        for label, (path, form, weight, vector) in zip(labels, leaves, strict=True)
    ]


def aligned(fields: list[Field], values: list[Any], targets: list[Any]) -> list[Any]:
    """The values, with each vector's signs flipped if more of its entries then agree with the targets."""
    for vector in dict.fromkeys(field.vector for field in fields if field.vector is not None):
        flipped = [
            -v if f.vector == vector and v is not None else v for f, v in zip(fields, values, strict=True)
        ]
        values = max(values, flipped, key=lambda candidate: sum(_same(fields, candidate, targets)))
    return values


def _same(fields: list[Field], values: list[Any], targets: list[Any]) -> list[bool]:
    triples = zip(fields, values, targets, strict=True)
    return [value is not None and field.form.same(value, target) for field, value, target in triples]


def agreement(fields: list[Field], values: list[Any], targets: list[Any]) -> list[bool]:
    """For each field, whether its value agrees with its target."""
    return _same(fields, aligned(fields, values, targets), targets)
