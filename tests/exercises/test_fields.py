"""Partial credit, multiple choice and answer boxes, on exercises whose answers are plain to see."""

import json

import pytest

from dmlib.exercises import (
    ByHand,
    Choice,
    Data,
    Label,
    ListOf,
    Number,
    Partition,
    Record,
    SetOf,
    UpToSign,
    Whole,
)
from dmlib.exercises.boxes import read_boxes
from dmlib.exercises.drawing import draw, task_of
from dmlib.exercises.fields import fields_of
from dmlib.exercises.forms import LETTERS, DictOf
from dmlib.exercises.replies import reply_to
from dmlib.exercises.statements import options_of, statement
from dmlib.exercises.verdicts import judge_value

LINE = {
    "form": Record({"w": ListOf(Number(2)), "b": Number(2)}),
    "solution": lambda data: {"w": [1.5, 2.5], "b": 4},
    "mistakes": {
        "Sign of b.": lambda data: {"w": [1.5, 2.5], "b": -4},
        "Halved.": lambda data: {"w": [0.75, 1.25], "b": 2},
    },
}
OPTIONS = {"one": "", "two": "Two is even.", "four": "Four is even."}


def made(seed="1", statement="", **details):
    exercise = ByHand(name="x", title="", statement=statement, **details)
    variant = draw(exercise, seed)
    return task_of(exercise, [variant]), variant


def judged(answer, **details):
    task, variant = made(**details)
    return judge_value(task, variant, reply_to(task.form, answer))


@pytest.mark.parametrize(
    ("answer", "details", "share"),
    [
        ({"w": [1.5, 2.5], "b": 4}, {}, 1),
        ({"w": [1.5, 9], "b": 4}, {}, 0.75),
        ({"w": [9, 9], "b": 4}, {}, 0.5),
        ({"w": ..., "b": 4}, {}, 0.5),
        ({"w": [1.5, ...], "b": None}, {}, 0.25),
        ({"w": [1.5, 9], "b": 4}, {"weights": {"b": 1, "w": 4}}, 0.6),
        ({"w": [1.5, 9], "b": 4}, {"partial_credit": False}, 0),
        ({"w": [1.5, 2.5], "b": -4}, {}, 0.5),
    ],
)
def test_each_part_earns_its_share(answer, details, share):
    assert judged(answer, **LINE, **details).share == share


@pytest.mark.parametrize(
    ("form", "right", "answer", "share"),
    [
        (SetOf(Whole()), [1, 2, 3], [1, 2], 0),
        (Partition(), [0, 0, 1, 1], [0, 0, 1, 0], 0),
        (ListOf(ListOf(Whole())), [[1, 2], [3, 4]], [[1, 2], [3, 0]], 0.75),
        (UpToSign(Number(1)), [0.6, 0.8], [-0.6, -0.8], 1),
        (UpToSign(Number(1)), [0.6, 0.8], [0.6, -0.8], 0.5),
        (UpToSign(Number(1)), [0.6, 0.8], [-0.6, ...], 0.5),
    ],
)
def test_a_set_or_a_partition_is_one_part_and_a_vector_has_one_sign(form, right, answer, share):
    assert judged(answer, form=form, solution=lambda data: right).share == share


def test_a_mistake_in_one_part_is_named_whatever_the_rest_is():
    said = judged({"w": [9, ...], "b": -4}, **LINE, labels=["w₁", "w₂", "b"])
    assert said.mistakes == ("Sign of b.",) and said.parts == (False, False, False)
    assert str(said).endswith(
        "Not right: w₁; b. Not answered: w₂. Your value for b is the result of a common mistake. Sign of b."
    )
    assert judged({"w": [0.75, 1.25], "b": -4}, **LINE).mistakes == ("Halved.", "Sign of b.")
    assert judged({"w": [..., ...], "b": ...}, **LINE).outcome == "blank"


def test_a_wrong_yes_or_no_alone_names_no_mistake():
    form, mistakes = (
        Record({"G": Number(), "is": Label(["yes", "no"])}),
        {"Divisor.": lambda data: {"G": 2, "is": "yes"}},
    )
    assert not judged(
        {"G": 7, "is": "yes"}, form=form, solution=lambda d: {"G": 1, "is": "no"}, mistakes=mistakes
    ).mistakes


@pytest.mark.parametrize(
    "slip", [{"weights": {"w": 1}}, {"weights": {"w": 0, "b": 1}}, {"labels": ["w", "b"]}]
)
def test_weights_and_labels_must_fit_the_answer(slip):
    with pytest.raises(ValueError, match="(weights|labels) must"):
        made(**LINE, **slip)


def test_a_choice_is_shuffled_and_each_wrong_option_has_its_message():
    places = set()
    for seed in range(12):
        task, variant = made(str(seed), form=Choice(OPTIONS), solution=lambda data: "one")
        letters = {text: letter for letter, text in options_of(task, variant)["answer"].items()}
        said = {
            text: judge_value(task, variant, reply_to(task.form, f"{letter.lower()})"))
            for text, letter in letters.items()
        }
        assert (
            said["one"]
            and said["two"].mistakes == ("Two is even.",)
            and said["four"].mistakes == ("Four is even.",)
        )
        assert f"**{letters['two']}.** two" in statement(task, variant)
        places.add(letters["one"])
    assert places == {"A", "B", "C"} and "even" not in json.dumps([task.stored(), variant.data])
    assert reply_to(task.form, "D").status == "malformed"
    with pytest.raises(ValueError, match="'one' needs a message"):
        made(form=Choice(OPTIONS), solution=lambda data: "two")


@pytest.mark.parametrize(
    ("form", "value", "texts"),
    [
        (Number(), 0.25, ["0,25", "0.25", " 1/4 ", "1 / 4", "25%", ",25", "2.5e-1"]),
        (Number(), 3.432, ["3,432"]),
        (Whole(), -3, ["−3", "-3,0", "-6/2"]),
        (LETTERS, ["A", "C"], ["CA", "a, c", "{A; C}", "A C"]),
        (LETTERS, [], ["none", "{}", "Nenhum"]),
        (SetOf(Whole()), [2, 6], ["6,2", "2; 6", "{2 6}"]),
        (SetOf(LETTERS), [["A", "B"], ["C"]], ["BA, c", "{A, B}, {C}", "{AB, C}", "[['A','B'],['C']]"]),
        (Partition(), [0, 1, 0], ["121", "b a b", "10, 20, 10"]),
        (DictOf(Number(1)), {"a": 2.5, "b": 4}, ["a: 2,5; b: 4", "B=4, A=2.5", "{'a': 5/2, 'b': 4}"]),
    ],
)
def test_boxes_are_read_as_people_write_them(form, value, texts):
    task, variant = made(form=form, solution=lambda data: value)
    assert len(fields_of(task)) == 1
    for text in texts:
        assert judge_value(task, variant, read_boxes(task, [text])), text


@pytest.mark.parametrize("text", ["1.234,5", "1 000", "abc", "1/0", "1e999", "2*3"])
def test_a_box_that_is_no_number_says_so(text):
    task, _ = made(**LINE)
    assert read_boxes(task, ["1", "2", text]).note == "In b: Expected a number, such as 0.25, 0,25 or 1/4."


def test_a_statement_gets_its_numbers_and_users_text_stays_text():
    drawn = Data(k=-3, x=[1, 2.5], name="<b>*", other=7)
    text = statement(
        *made(
            statement='Take `data.k`, `data.x` and `data.name` for `"the_sum"`.',
            generate=lambda rng: drawn,
            **LINE,
        )
    )
    assert text == "Take −3, (1, 2.5) and \\<b\\>\\* for *the sum*.\n\n*other* = 7"
