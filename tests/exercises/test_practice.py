import pytest

from dmlib.classification import NaiveBayes
from dmlib.exercises import ByHand, Data, Number, Practice
from dmlib.exercises.drawing import draw


@pytest.fixture(scope="module")
def work():
    return Practice("Aula 1", "12345")


def test_check_agrees_with_a_calculation_by_hand(work):
    d = work.data("reverse_the_tree")
    joint = d.cracked * d.alarm_if_cracked
    posterior = joint / (joint + (1 - d.cracked) * d.alarm_if_sound)
    assert work.check("reverse_the_tree", round(posterior, 3))
    assert "joint probability" in str(work.check("reverse_the_tree", joint))
    assert "percentage" in str(work.check("reverse_the_tree", 100 * posterior))
    assert "close" in str(work.check("reverse_the_tree", posterior + 0.004))
    assert str(work.check("reverse_the_tree", 7)) == "✘ Not right."


def test_a_record_says_which_part_is_wrong(work):
    data = work.data("flight_products")
    rows = data.table[data.table["late"] == "no"]
    product = len(rows) / len(data.table)
    for name, value in data.flight.items():
        product *= (rows[name] == value).mean()
    assert (
        str(work.check("flight_products", {"no": product, "yes": 0.9}))
        == "◐ Partly right. Right: no. Not right: yes."
    )


@pytest.mark.parametrize(
    ("lesson", "name", "answer", "said"),
    [
        ("lecture1", "run_apriori", ["AB", "AC", "BC", "CD", "CE", "DE", "ABC"], "Right"),
        ("lecture1", "join_and_prune", {"joined": ["ABCE", "BCDE"], "kept": ["ABCE"]}, "Right"),
        ("lecture3", "accident_hot_spots", {"core": "defghijk", "noise": "a, b"}, "Right"),
        ("aula06", "pump_vote", {"neighbours": "ACDFH", "faulty": 0.4}, "Right"),
        ("aula06", "pump_vote", {"neighbours": "ACDDFH", "faulty": 0.4}, "Not right: neighbours."),
        ("lecture1", "measure_a_rule", {"support": 20, "confidence": 50, "lift": 0.83}, "percentage"),
        ("aula08", "accuracy_interval", [78.5, 85.5], "percentage"),
        ("aula01", "flight_products", {"no": 0.057, "yes": 0.058}, "yes. It is close"),
        ("aula10", "rebuild_a_row", [-9.8, 22.12, 15.16], "should be 2, and is 3"),
    ],
)
def test_answers_worked_on_paper_for_one_student(lesson, name, answer, said):
    assert said in str(Practice(lesson, "ana.2027").check(name, answer))


def test_a_function_is_judged_on_its_own_work(work):
    def own(counts, alpha):
        import colorsys  # noqa: F401

        return [(n + alpha) / (sum(counts) + alpha * len(counts)) for n in counts]

    def borrowed(counts, alpha):
        NaiveBayes()
        return own(counts, alpha)

    assert work.check("smoothed_likelihoods", own)
    assert work.check("smoothed_likelihoods", borrowed).outcome == "forbidden"
    assert "Example 1 raised ZeroDivisionError" in str(work.check("smoothed_likelihoods", lambda *_: 1 / 0))
    assert "return statement" in str(work.check("smoothed_likelihoods", lambda *_: None))


def test_wrong_names_are_told_the_right_ones(work):
    with pytest.raises(ValueError, match="reverse_the_tree"):
        work.show("reverse")
    with pytest.raises(ValueError, match="The lessons are aula01"):
        Practice("aula99", 1)
    with pytest.raises(ValueError, match="student id"):
        Practice("aula01", " ")


@pytest.mark.parametrize(("answer", "mistake"), [(0.5, 0.5015), (0.0004, 0.3)])
def test_data_on_which_a_mistake_or_zero_would_pass_is_never_given_out(answer, mistake):
    exercise = ByHand(
        name="unfair",
        title="",
        statement="",
        generate=lambda rng: Data(),
        solution=lambda data: answer,
        form=Number(3),
        mistakes={"near": lambda data: mistake},
    )
    with pytest.raises(ValueError, match="no usable data"):
        draw(exercise, "seed")
