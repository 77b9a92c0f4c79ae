"""Correcting a key after its handout was given out. The data, the questions and the points stay as they were."""

from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from dmlib.exercises.catalogue import Bank, blamed
from dmlib.exercises.drawing import solved_again, task_of
from dmlib.exercises.fields import fields_of
from dmlib.exercises.kinds import AnyExercise
from dmlib.exercises.tasks import Task, Variant
from dmlib.exercises.verdicts import results_agree
from dmlib.grading.assignment.choosing import qualified_name
from dmlib.grading.assignment.key import Key
from dmlib.tables.writing import write
from dmlib.text.language import marked
from dmlib.text.messages import message
from dmlib.text.notices import Notice


@dataclass(frozen=True)
class Amendment:
    """The new key, and a sentence for each change."""

    key: Key
    changes: list[Notice]


def _outline(task: Task) -> object:
    """What students were told of an answer's form. Its tolerances may change, and this may not."""
    return task.kind, [(field.path, type(field.form)) for field in fields_of(task)]


def _new_task(task: Task, exercise: AnyExercise, pool: list[Variant], key: Key) -> Task:
    new = task_of(exercise, pool if key.handout_format > 1 else ())
    if _outline(new) != _outline(task):
        raise ValueError(
            message("Its kind or the form of its answer has changed, so it can only be annulled.")
        )
    return replace(task, form=new.form)


def _change(task: Task, new: Task, before: list[Variant], after: list[Variant]) -> Notice | None:
    def is_same(old: Variant, fresh: Variant) -> bool:
        if task.kind == "implement":
            return results_agree(task.form, old.expected, fresh.expected)
        return task.kind == "explain" or task.form.same(old.expected, fresh.expected, 0.001)

    changed = [pair for pair in zip(before, after, strict=True) if not is_same(*pair)]
    if changed and task.has_data:
        old, fresh = (new.form.literal(variant.expected) for variant in changed[0])
        template = marked(
            "{name}: the answer changed in {count} of {total} variants, for example from {old} to {new}."
        )
        return Notice(
            template, name=task.name, count=len(changed), total=len(before), old=str(old), new=str(fresh)
        )
    if changed:
        return Notice(
            "{name}: the expected results changed. The handout still shows its old examples.", name=task.name
        )
    if new.form.stored() != task.form.stored():
        return Notice(
            "{name}: the answers are the same, and what is accepted for them changed.", name=task.name
        )
    if [(v.working, list(v.mistakes)) for v in before] != [(v.working, list(v.mistakes)) for v in after]:
        return Notice(
            "{name}: the answers are the same, and the solution or the mistakes changed.", name=task.name
        )
    return None


def amended(key: Key, banks: list[Bank], annul: list[str]) -> Amendment:
    """Work out again, on the stored data, every exercise that the banks have, and annul some."""
    names = {
        label: task.name for number, task in enumerate(key.tasks, 1) for label in (task.name, str(number))
    }
    if unknown := [label for label in annul if label not in names]:
        template = marked("The key has no exercise {label!r}. Its exercises are {names}.")
        raise ValueError(Notice(template, label=unknown[0], names=", ".join(task.name for task in key.tasks)))
    found = {
        n: replace(e, name=n)
        for b in banks
        for e in b.chosen("handout")
        for n in (e.name, qualified_name(b, e))
    }
    if banks and not found.keys() & key.pools.keys():
        raise ValueError(Notice("None of the key's exercises is in the banks that you gave."))
    tasks, pools = [], dict(key.pools)
    changes: list[Notice | None] = []
    for task in key.tasks:
        new = task
        if exercise := found.get(task.name):
            with blamed(message("Exercise {name!r}", name=task.name)):
                pools[task.name] = [solved_again(exercise, variant) for variant in key.pools[task.name]]
                new = _new_task(task, exercise, pools[task.name], key)
            changes.append(_change(task, new, key.pools[task.name], pools[task.name]))
        tasks.append(new)
    corrected = [
        t.name
        for t in tasks
        if [v.expected for v in pools[t.name]] != [v.expected for v in key.pools[t.name]]
    ]
    annulled = [name for name in dict.fromkeys(map(names.__getitem__, annul)) if name not in key.annulled]
    changes += [
        Notice("{name} is annulled: everyone who handed in gets its points.", name=n) for n in annulled
    ]
    return Amendment(
        replace(
            key, tasks=tasks, pools=pools, annulled=key.annulled + annulled, amended=key.amended + corrected
        ),
        list(filter(None, changes)),
    )


def replace_key(path: Path, key: Key) -> Path:
    """Save a key in place of an earlier one, and return where that one is kept."""
    names = (path.with_name(f"{path.stem}-before-amendment-{number}{path.suffix}") for number in count(1))
    kept = next(name for name in names if not name.exists())
    write(kept, path.read_bytes(), private=True, durable=True)
    key.save(path)
    return kept
