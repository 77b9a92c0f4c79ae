"""Every solution agrees with a value obtained another way, and a broken solution does not."""

import re
from importlib import import_module
from pathlib import Path

import pytest

from dmlib.exercises.catalogue import lesson_names, read_bank
from dmlib.exercises.data import Data, decode
from dmlib.exercises.drawing import draw
from tests.banks.test_banks import EXERCISES, STUDENTS, of_kind, variants
from tests.support import ROOT

SLACK = 0.5  # of the tolerance that students get


def oracles(lesson):
    return import_module(f"tests.banks.oracles.{lesson.partition('_')[0]}")


def disagreements(lesson, exercise, drawn):
    oracle, form = getattr(oracles(lesson), exercise.name), exercise.form
    if exercise.kind == "implement":
        pairs = [(oracle(*decode(a)), e) for v in drawn for a, e in zip(v.calls(), v.expected, strict=True)]
    else:
        pairs = [(oracle(Data(**decode(variant.data))), variant.expected) for variant in drawn]
    return [
        (value, expected) for value, expected in pairs if not form.same(form.read(value), expected, SLACK)
    ]


@of_kind("by hand", "analyse", "implement")
def test_the_solution_agrees_with_its_oracle(key):
    assert not disagreements(key.partition("-")[0], EXERCISES[key], variants(key))


@pytest.mark.parametrize("lesson", lesson_names())
def test_a_broken_solution_is_noticed(lesson, tmp_path):
    source = (ROOT / "dmlib" / "banks" / f"{lesson}.py").read_text(encoding="utf-8")
    assert oracles(lesson).SLIPS
    for name, (written, slip) in oracles(lesson).SLIPS.items():
        assert source.count(written) == 1, name
        (path := tmp_path / f"{name}.py").write_text(source.replace(written, slip), encoding="utf-8")
        (exercise,) = (exercise for exercise in read_bank(path).exercises if exercise.name == name)
        drawn = [draw(exercise, "test", str(student)) for student in range(min(4, STUDENTS[exercise.kind]))]
        assert disagreements(lesson, exercise, drawn), name


def test_no_oracle_uses_dmlib():
    files = Path(__file__).with_name("oracles").glob("*.py")
    assert not [
        path.name for path in files if re.search(r"(from|import) dmlib", path.read_text(encoding="utf-8"))
    ]
