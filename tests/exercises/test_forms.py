import json
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from dmlib.exercises import DictOf, Label, ListOf, Number, Partition, Record, SetOf, UpToSign, Whole
from dmlib.exercises.data import call_source, decode, encode, source
from dmlib.exercises.forms import LETTERS, FormError, restore


class EqualsEverything(float):
    def __eq__(self, other):
        return True

    def __sub__(self, other):
        return 0.0

    __hash__ = float.__hash__


THIRDS = [2 / 3, 0.667, 0.666, Fraction(2, 3), Decimal("0.667"), "2/3", " 0,667", "66.7%", np.float32(0.667)]
LINE = Record({"w": ListOf(Number(2)), "b": Number(2)})
# form, expected, right answers, wrong answers
CASES = [
    (
        Number(3),
        2 / 3,
        [*THIRDS, np.array([0.667]), pd.Series([0.667], [5])],
        [0.67, 0.668, EqualsEverything(0)],
    ),
    (Number(2), 0.5, [0.5, "1/2"], [0.51, 0.49]),
    (Number(significant=3), 2.346e-7, [2.35e-7, "2,35e-7"], [0, 2.3e-7]),
    (Whole(), 7, [7.0, np.int8(7), "7"], [8]),
    (Label(), "Yes", [" yes", np.str_("YES"), np.array(["Yes"])], ["No"]),
    (Label(), 1, ["+1", 1.0, np.int64(1)], [-1, "−1"]),
    (Label(), True, ["true", np.True_], [False]),
    (
        ListOf(Number(1)),
        [1, 2],
        [(1, 2), np.array([[1, 2]]), pd.Series([1, 2], ["a", "b"])],
        [[2, 1], [1], [1, 2, 3]],
    ),
    (ListOf(ListOf(Whole())), [[1, 2]], [np.array([[1, 2]]), pd.DataFrame([[1, 2]])], [[[1], [2]]]),
    (
        SetOf(SetOf(Label())),
        [["a"], ["a", "b"]],
        [{frozenset("ba"), frozenset("A")}],
        [[["a"]], [["a"], ["b"]], []],
    ),
    (SetOf(Whole()), [1, 2], [{2, 1}], [[1, 2, 2]]),
    (SetOf(SetOf(Label())), [["a", "b"]], [[("b", "a")]], [[("a", "b"), ("b", "a")], [["a", "b", "b"]]]),
    (LETTERS, ["a", "d"], ["da", "A, D", "{a; d}", ["D", "a"]], ["a", "add", ""]),
    (
        SetOf(LETTERS),
        [["A"], ["A", "B"], ["A", "B", "D"]],
        [["A", "AB", "ABD"], {"dba", "B A", "{A}"}, ["A", ("A", "B"), "A, B, D"]],
        [["AB", "ABD"], ["A", "AB", "ABC"]],
    ),
    (Label(["yes", "no"]), "no", [False, np.False_], [True]),
    (ListOf(ListOf(Whole())), [[1, 2], [3, 4]], [np.eye(2).view(np.matrix) @ [[1, 2], [3, 4]]], []),
    (DictOf(Whole()), {"a": 1, "b": 2}, [pd.DataFrame({"b": [2], "a": [1]})], []),
    (SetOf(Label()), [], [set(), {}, ()], [["a"]]),
    (UpToSign(Number(2)), [0.6, -0.8], [[-0.6, 0.8]], [[0.6, 0.8]]),
    (Partition(), [0, 0, 1, 2], [["x", "x", "b", "a"], np.array([2, 2, 0, 1])], [[0, 1, 1, 2], [0, 0, 1, 1]]),
    (DictOf(Whole()), {"a": 1, "b": 2}, [pd.Series({"B": 2, "A": 1})], [{"a": 2, "b": 1}, {"a": 1}]),
    (LINE, {"w": [1, 2], "b": 3}, [{"B": np.array([3]), "w": (1, 2)}], [{"w": [1, 2], "b": -3}]),
]


@pytest.mark.parametrize(("form", "expected", "right", "wrong"), CASES)
def test_equivalent_answers_are_right_and_others_are_not(form, expected, right, wrong):
    form = restore(json.loads(json.dumps(form.stored())))

    def passes(answer):  # as when grading: read, sent as JSON, and read again
        return form.same(form.read(json.loads(json.dumps(form.read(answer)))), form.read(expected))

    assert [passes(answer) for answer in right + wrong] == [True] * len(right) + [False] * len(wrong)


@pytest.mark.parametrize(
    ("form", "answer", "cause"),
    [
        (Number(), (0, 5), "decimal comma"),
        (Number(), "1,234", "decimals or thousands"),
        (Number(), float("nan"), "NaN"),
        (Number(), 10**400, "Expected a number"),
        (Number(), "1/0", "Expected a number"),
        (Number(), True, "bool"),
        (Number(), object(), "object"),
        (Whole(), 2.5, "whole"),
        (Label(("A", "B")), "C", "one of"),
        (ListOf(Number()), {1, 2}, "order matters"),
        (ListOf(Number()), range(10**9), "many more"),
        (SetOf(Label()), "abc", "list"),
        (LETTERS, "b and c", "a letter"),
        (LETTERS, ["bc"], "a letter"),
        (SetOf(LETTERS), ["A", "B", "C"], "one set or several"),
        (DictOf(Whole()), pd.DataFrame({"a": [1, 2]}), "Expected a dict"),
        (LINE, {"w": [1, 2]}, "exactly the keys"),
        (LINE, {"w": [1, 2], "b": ...}, "In 'b'.*three dots"),
    ],
)
def test_a_malformed_answer_is_told_why(form, answer, cause):
    with pytest.raises(FormError, match=cause):
        form.read(answer)


def test_parts_of_one_form_are_described_once():
    assert Record(dict.fromkeys("abc", Whole())).describe() == (
        'a dict with `"a"`, `"b"` and `"c"`, each a whole number'
    )
    assert Record({"a": Whole(), "b": LETTERS}).describe() == (
        'a dict with `"a"`, a whole number; `"b"`, a list in any order, each item a letter'
    )


def test_an_answer_shows_no_digit_that_was_rounded_away():
    shown = [repr(Number(significant=4).literal(value)) for value in (2453.4, 24534.0, 24.534, 2.0)]
    assert shown == ["2453", "24530", "24.53", "2.0"]


def test_a_long_example_fits_the_page_and_is_still_the_same_call():
    words = ["two words", "it's, well-known", '[a, "b"]', "back\\"] * 6
    matrix = np.arange(100, 148).reshape(8, 6)
    text = call_source("f", [words, matrix, 3])
    given = eval(text, {"np": np, "f": lambda *arguments: arguments})
    assert (given[0], given[1].tolist(), given[2]) == (words, matrix.tolist(), 3)
    assert max(map(len, text.splitlines())) <= 80
    assert all(str(row) in text for row in matrix.tolist())
    assert call_source("f", [[1, 2], "a"]) == "f([1, 2], 'a')"


def test_data_survives_being_stored():
    size = pd.Categorical(["S", "L", None], ["S", "M", "L"], ordered=True)
    table = pd.DataFrame(
        {"x": [1.5, np.nan, 3], "t": ["a", None, "007"], "b": [True, False, True], "size": size}
    )
    for frame in (table, table.set_axis(pd.Index(list("pqr"), name="row"))):
        pd.testing.assert_frame_equal(decode(json.loads(json.dumps(encode(frame)))), frame)
    values = {1: (2, {"a", "b"}), "m": np.eye(2, dtype=int), "f": [frozenset("x")], "s": pd.Series({"k": 1})}
    assert source(decode(json.loads(json.dumps(encode(values))))) == (
        "{1: (2, {'a', 'b'}), 'm': np.array([[1, 0], [0, 1]]), 'f': [frozenset({'x'})], 's': pd.Series({'k': 1})}"
    )


def test_an_assignment_fixes_only_the_lengths_and_keys_that_give_nothing_away():
    numbers, by_label = ListOf(Number()), DictOf(Number())
    assert numbers.fitted([[1, 2], [3, 4]], "").length == 2 and numbers.fitted([[1], [3, 4]], "") == numbers
    assert SetOf(Whole()).fitted([[1], [2]], "") == SetOf(Whole())
    assert by_label.fitted([{"no": 1}, {"no": 2}], 'Give "no".') == Record(
        {"no": Number()}, allows_blanks=True
    )
    assert by_label.fitted([{"no": 1}, {"no": 2}], "Which class is not there?") == by_label
    assert by_label.fitted([{"no": 1}, {"yes": 2}], "no or yes?") == by_label
