"""Noticing an exercise that the class got wrong in one way, which may mean that the key is what is wrong."""

from collections import Counter
from collections.abc import Iterator

from dmlib.exercises.fields import Field, fields_of, part_at
from dmlib.exercises.forms import Number, Whole
from dmlib.grading.assignment.key import Key
from dmlib.grading.marks.answers import Answer
from dmlib.grading.marks.scoring import Result, works
from dmlib.text.blocks import Text
from dmlib.text.language import marked
from dmlib.text.notices import Notice

FEWEST_ANSWERS = 3


def _relations(given: float, field: Field) -> Iterator[Notice]:
    accepted, label = field.accepted, field.label
    if field.form.same(1 - given, accepted):
        yield Notice("For {label}, these students gave 1 minus the key's value.", label=label)
    if accepted and (ratio := float(f"{given / accepted:.2g}")) != 1:
        yield Notice(
            "For {label}, these students gave about {ratio:g} times the key's value.",
            label=label,
            ratio=ratio,
        )
    yield Notice(
        "For {label}, these students' value differs from the key's by {step:g}.",
        label=label,
        step=field.form.literal(given - accepted),
    )


def _kinds(answer: Answer) -> Iterator[Notice]:
    """Descriptions of a wrong answer that other students' answers can share, the most telling first."""
    if answer.verdict is None or answer.verdict:
        return
    for mistake in answer.verdict.mistakes:
        yield Notice("They were told: {mistake}", mistake=Text(mistake).plain())
    if answer.outcome == "malformed":
        yield Notice("Their answers are not in the required form.")
    reply, parts = (
        answer.seen.reply if answer.seen and not answer.doubt else answer.replies[0],
        answer.verdict.parts,
    )
    for field, is_right in zip(fields_of(answer.task, answer.variant) if parts else [], parts, strict=True):
        if not is_right and (given := part_at(field.path, reply.value)) is not None:
            if isinstance(field.form, Number | Whole):
                yield from _relations(given, field)
            if any(parts):
                yield Notice("They have {label} wrong, and another part right.", label=field.label)


def suspect_exercises(key: Key, results: list[Result]) -> Iterator[Notice]:
    for position, task in enumerate(key.tasks):
        answers = [result.answers[position] for result in works(results)]
        answers = [answer for answer in answers if answer.outcome not in ("", "blank", "failed")]
        if task.kind == "explain" or task.name in key.annulled or len(answers) < FEWEST_ANSWERS:
            continue
        kinds = Counter(kind for answer in answers for kind in dict.fromkeys(_kinds(answer)))
        kind, count = next((pair for pair in kinds.most_common() if pair[1] > len(answers) / 2), (None, 0))
        if count:
            template = marked(
                "In {name}, {count} of {total} answers are wrong in the same way. {kind} "
                "Check the key: dmlib amend can correct it or annul the exercise."
            )
            yield Notice(template, name=task.name, count=count, total=len(answers), kind=kind)
        elif not any(answer.verdict for answer in answers):
            template = marked(
                "Nobody got {name} right, of {total} who answered. Check the key: dmlib amend can correct it."
            )
            yield Notice(template, name=task.name, total=len(answers))
