"""What must hold for every exercise of every bank, over many students."""

import re
from contextlib import nullcontext
from dataclasses import replace
from functools import cache
from itertools import permutations

import numpy as np
import pandas as pd
import pytest

from dmlib.exercises import DictOf, ListOf, Practice
from dmlib.exercises.boxes import box_text, read_boxes
from dmlib.exercises.catalogue import lesson_names, load_bank
from dmlib.exercises.data import Data, decode
from dmlib.exercises.drawing import draw, task_of
from dmlib.exercises.fields import fields_of
from dmlib.exercises.replies import call, reply_to
from dmlib.exercises.statements import fits_a_page, solution, statement
from dmlib.exercises.tasks import Variant
from dmlib.exercises.verdicts import judge_function, judge_value

STUDENTS = {"by hand": 20, "analyse": 8, "implement": 4}
EXERCISES = {
    f"{name.partition('_')[0]}-{e.name}": e for name in lesson_names() for e in load_bank(name).exercises
}


def of_kind(*kinds):
    return pytest.mark.parametrize(
        "key", [key for key, exercise in EXERCISES.items() if exercise.kind in kinds]
    )


@cache
def variants(key):
    return [draw(EXERCISES[key], "test", str(student)) for student in range(STUDENTS[EXERCISES[key].kind])]


def verdict(exercise, variant, answer):
    task = task_of(exercise, [variant])
    if exercise.kind == "implement":
        return judge_function(task, variant, [call(task, answer, a) for a in variant.calls()])
    return judge_value(task, variant, reply_to(task.form, answer))


def answer_of(code, exercise, **names):
    """What this code leaves as the answer, in a notebook that has imported only NumPy and pandas."""
    namespace = {"np": np, "pd": pd, **names}
    exec(code, namespace)
    return namespace[task_of(exercise).variable]


@pytest.mark.parametrize("name", lesson_names())
def test_a_bank_is_complete(name):
    bank = load_bank(name)
    project = bank.short_name in ("aula13", "aula14", "aula15", "aula16")
    for use in ("practice", "handout"):
        assert len(bank.chosen(use)) >= (3 if project else 6)
        assert project or len({exercise.kind for exercise in bank.chosen(use)}) == 4
    for exercise in bank.exercises:
        assert exercise.hint
        if exercise.kind in ("implement", "explain"):  # the site shows its solution to everyone
            assert exercise.only, exercise.name
        if exercise.kind == "by hand":
            assert len(exercise.mistakes) >= 2 and exercise.working, exercise.name


@of_kind("by hand", "analyse", "implement")
def test_the_solution_passes_and_a_blank_fails(key):
    exercise = EXERCISES[key]
    for variant in variants(key):
        assert verdict(exercise, variant, answer_of(variant.answer_code, exercise)).outcome == "right"
        assert verdict(exercise, variant, answer_of(task_of(exercise).start, exercise)).outcome == "blank"


@of_kind("analyse")
def test_the_code_shown_as_the_solution_runs_as_it_is(key):
    exercise, variant = EXERCISES[key], variants(key)[0]
    code = variant.working.split("````")[1].removeprefix("python")
    assert verdict(exercise, variant, answer_of(code, exercise, data=Data(**decode(variant.data))))


@of_kind("by hand", "analyse")
def test_each_mistaken_value_is_named_even_when_rounded(key):
    exercise = EXERCISES[key]
    for variant in variants(key):
        for message, value in variant.mistakes.items():
            said = verdict(exercise, variant, exercise.form.literal(value))
            assert (said.outcome, said.mistakes) == (
                "mistake",
                (message,),
            ) and message in said.reason.template


@of_kind("implement")
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_each_mistaken_function_is_named(key, monkeypatch):
    exercise = EXERCISES[key]
    # These functions live in dmlib, and some use SciPy.
    monkeypatch.setattr("dmlib.exercises.replies.packages_used", lambda *_: nullcontext(set()))
    for variant in variants(key):
        for message, mistake in exercise.mistakes.items():
            said = verdict(exercise, variant, mistake)
            assert (said.outcome, said.mistakes) == (
                "mistake",
                (message,),
            ) and message in said.reason.template


@of_kind("implement")
def test_repeating_the_examples_results_fails(key):
    exercise = EXERCISES[key]
    for variant in variants(key):
        results = iter([result for _, result in variant.data] * 20)
        assert not verdict(exercise, variant, lambda *_, results=results: next(results))


@of_kind("implement")
def test_the_two_examples_give_different_results_and_neither_is_empty(key):
    for variant in [*variants(key), draw(EXERCISES[key], "practice", "ana.2027")]:
        (_, first), (_, second) = variant.data
        assert first != second and [] not in (first, second)


def test_the_keys_of_an_answer_are_part_of_its_form():
    """Only then can a handout, which has no answers, point out a misspelt one."""
    assert not [key for key, e in EXERCISES.items() if e.kind != "implement" and isinstance(e.form, DictOf)]


@of_kind("by hand", "analyse")
def test_a_classmates_answer_mostly_fails(key):
    form = EXERCISES[key].form
    copies = [form.same(theirs.expected, mine.expected) for mine, theirs in permutations(variants(key), 2)]
    assert np.mean(copies) < 0.2


@pytest.mark.parametrize("name", lesson_names())
def test_a_student_gets_the_same_data_however_the_id_is_typed(name):
    first = next(e.name for e in load_bank(name).chosen("practice") if e.kind in ("by hand", "analyse"))
    shown = [str(Practice(name, student).show(first)) for student in (123, " 00123", 124, 125)]
    assert shown[0] == shown[1] and len(set(shown)) > 1


def share_by_guessing(exercise, drawn):
    """What a student earns who gives, in each field, its commonest value among the other students."""
    task = task_of(exercise, drawn)
    if not task.partial_credit:  # the whole answer as one field
        task = replace(task, form=ListOf(task.form), labels=[], weights=[])
        drawn = [Variant(expected=[variant.expected]) for variant in drawn]
    earned = 0
    for same_field in zip(*(fields_of(task, variant) for variant in drawn), strict=True):
        for mine in same_field:
            others = [field.accepted for field in same_field if field is not mine]
            guess = max(others, key=lambda value: sum(mine.form.same(value, other) for other in others))
            earned += mine.weight * mine.form.same(guess, mine.accepted) / len(same_field)
    return earned


@of_kind("by hand", "analyse")
def test_a_constant_guess_earns_little(key):
    exercise, drawn = EXERCISES[key], variants(key)
    if share_by_guessing(exercise, drawn) >= 0.3:  # a few students can agree by chance, so measure it on more
        drawn = drawn + [draw(exercise, "more", str(student)) for student in range(40)]
    assert share_by_guessing(exercise, drawn) < 0.3


@of_kind("by hand")
def test_without_python_an_exercise_has_its_numbers_and_no_code(key):
    task = task_of(EXERCISES[key], variants(key))
    for variant in variants(key)[:3]:
        text = statement(task, variant) + solution(task, variant)
        assert fits_a_page(task, variant) and not re.search(r'data\.\w|\bdict\b|`"|\[\[|answer_|````', text)
        boxes = [box_text(field.form, field.accepted) for field in fields_of(task, variant)]
        assert judge_value(task, variant, read_boxes(task, boxes))
    assert not any("value" in field.label for field in fields_of(task))  # a list's entries have labels
