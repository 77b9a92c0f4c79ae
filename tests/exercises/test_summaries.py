from dmlib.exercises import Handout, ListOf, Number, Practice
from dmlib.exercises.catalogue import load_bank
from dmlib.exercises.replies import reply_to
from dmlib.grading.assignment.key import freeze
from tests.grading import quiz


def lines(work):
    counts, table, _ = str(work.summary()).split("\n\n")
    return counts, [line.rpartition("  ")[2] for line in table.splitlines()[1:]]


def test_practice_counts_the_last_check_of_each_exercise():
    work = Practice("aula01", "12345")
    data, total = work.data("reverse_the_tree"), len(work.tasks)
    joint = data.cracked * data.alarm_if_cracked
    work.check("reverse_the_tree", joint)
    work.check("flight_products", {"no": ..., "yes": ...})
    assert lines(work)[0] == f"Right: 0. Wrong: 1. Open: {total - 1}."
    work.check("reverse_the_tree", joint / (joint + (1 - data.cracked) * data.alarm_if_sound))
    work.check("flight_products", "no idea")
    work.check(next(name for name, task in work.tasks.items() if task.kind == "explain"), "Because.")
    counts, states = lines(work)
    assert counts == f"Right: 1. Wrong: 1. Open: {total - 3}. Written: 1."
    assert states[list(work.tasks).index("reverse_the_tree")] == "✔ right"


def test_a_handout_says_what_can_be_read_and_not_what_is_right():
    work = Handout(freeze("Quiz", quiz.EXERCISES, 1).pack, "1")
    assert lines(work)[0] == "Ready: 0. Unreadable: 0. Empty: 4."
    for name, answer in {"add": -1, "doubled": lambda values: values, "mean": (2, 5), "why": "\n"}.items():
        work.check(name, answer)
    assert lines(work) == (
        "Ready: 1. Unreadable: 1. Empty: 1. Not passing the examples: 1.",
        ["ready", "✘ does not pass the examples", "✘ unreadable", "empty"],
    )


def test_a_half_filled_answer_is_incomplete():
    exercises = [e for e in load_bank("aula01").exercises if e.name == "flight_products"]
    work = Handout(freeze("Quiz", exercises, 1).pack, "1")
    assert "Not answered: yes." in str(work.check("flight_products", {"no": 0.1, "yes": ...}))
    assert lines(work)[0] == "Ready: 0. Unreadable: 0. Empty: 0. Incomplete: 1."


def test_the_placeholder_is_quoted_as_it_was_typed():
    assert reply_to(ListOf(Number()), [0.5, ...]).value == "[0.5, ...]"
