import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chi2_contingency
from sklearn.metrics import mutual_info_score

from dmlib import datasets
from dmlib.classification import CHAID, ID3, entropy
from dmlib.classification.trees.chaid import merge
from dmlib.classification.trees.chi_square import bonferroni, log_p_value
from dmlib.classification.trees.impurity import gain
from dmlib.engines.contingency_tables import contingency_tables
from dmlib.engines.tree_levels import Level
from tests.classification.contract import ClassifierContract
from tests.classification.test_cart import assert_rules_describe_the_tree

BUYS = datasets.buys_computer().drop(columns="buys"), datasets.buys_computer()["buys"]
seeds = st.integers(0, 10**6)


class TestID3Contract(ClassifierContract):
    grid = {"n_bins": [3, 4]}
    takes_missing = True

    def make(self):
        return ID3()


class TestCHAIDContract(ClassifierContract):
    grid = {"alpha_split": [0.05, 0.5]}
    takes_missing = True

    def make(self):
        return CHAID()


def root_tables(X, y):
    return contingency_tables(Level.root(ID3().fit(X, y).sample_))


def test_the_gains_of_buys_computer():
    model = ID3().fit(*BUYS)
    assert round(entropy(model.tree_.counts[0]), 3) == 0.940
    assert [round(gain(table, "entropy"), 3) for table in root_tables(*BUYS)] == [0.247, 0.029, 0.152, 0.048]


def test_the_five_rules_of_buys_computer():
    assert list(map(str, ID3().fit(*BUYS).rules())) == [
        "IF age is 31..40 THEN yes (4 of 4)",
        "IF age is <=30 AND student is no THEN no (3 of 3)",
        "IF age is <=30 AND student is yes THEN yes (2 of 2)",
        "IF age is >40 AND credit is excellent THEN no (2 of 2)",
        "IF age is >40 AND credit is fair THEN yes (3 of 3)",
    ]


def plain_id3(X, y):
    """The textbook's recursion, on scikit-learn's mutual information: the set of its rules' premises."""
    gains = {name: round(mutual_info_score(x, y), 10) for name, x in X.items() if x.nunique() > 1}
    if y.nunique() == 1 or not gains:
        return {()}
    best = max(gains, key=gains.get)
    return {
        (f"{best} is {v}", *rest) for v, part in X.groupby(best) for rest in plain_id3(part, y[part.index])
    }


@pytest.mark.parametrize("seed", range(4))
def test_id3_equals_the_plain_recursion(seed):
    X = pd.DataFrame(np.random.RandomState(seed).choice(list("abc"), (25, 3)), columns=list("uvw"))
    y = pd.Series(np.arange(25) % 3)
    assert {tuple(map(str, rule.conditions)) for rule in ID3().fit(X, y).rules()} == plain_id3(X, y)


@pytest.mark.parametrize("model", [ID3(max_depth=3), CHAID()])
def test_rules_describe_a_tree_on_mixed_columns_with_gaps(model):
    loans = datasets.credit()[:900]
    X = loans.drop(columns="Status").mask(np.random.RandomState(0).rand(900, 13) < 0.05)
    assert_rules_describe_the_tree(model.fit(X, loans["Status"]), X)


def test_a_bin_that_a_node_never_saw_joins_its_neighbour():
    X = pd.DataFrame({"kind": list("aaaa") + ["b"] * 8, "x": [1, 3, 3, 3, 1, 1, 1, 2, 3, 3, 3, 3]})
    model = ID3().fit(X, [0, 1, 1, 1] + [2] * 8)
    assert [rule.premise() for rule in model.rules()][:2] == [
        "kind is a AND x ≤ 2.5",
        "kind is a AND x > 2.5",
    ]
    assert list(model.predict(pd.DataFrame({"kind": ["a", "new"], "x": [2, 2]}))) == [0, 2]


@pytest.mark.parametrize("model", [ID3(), CHAID()])
def test_a_hundred_categories(model):
    X, y = pd.DataFrame({"town": [f"t{i % 100}" for i in range(2000)]}), np.arange(2000) % 2
    assert model.fit(X, y).score(X, y) == 1
    assert model.get_n_leaves() == (100 if isinstance(model, ID3) else 2)


@given(seeds)
def test_the_p_value_is_scipys(seed):
    table = np.random.RandomState(seed).randint(1, 40, (4, 3))
    with_absent_class = np.column_stack([table, np.zeros(4)])
    assert log_p_value(with_absent_class) == pytest.approx(math.log(chi2_contingency(table).pvalue))


def test_p_values_too_small_for_a_float_are_still_ranked():
    table = np.array([[2000, 0], [0, 1000], [0, 1000]])  # with 2 degrees of freedom, p = exp(-χ²/2)
    assert log_p_value(table) == pytest.approx(-2000)


def partitions(items):
    if not items:
        yield []
        return
    for rest in partitions(items[1:]):
        yield [[items[0]], *rest]
        yield from ([*rest[:i], [items[0], *group], *rest[i + 1 :]] for i, group in enumerate(rest))


@pytest.mark.parametrize(("ordered", "missing"), [(False, False), (False, True), (True, False), (True, True)])
def test_the_multiplier_counts_the_possible_groupings(ordered, missing):
    def is_allowed(group):
        return not ordered or (np.diff([v for v in group if v or not missing]) == 1).all()

    for size in range(2, 7):
        found = [p for p in partitions(list(range(6))) if len(p) == size and all(map(is_allowed, p))]
        assert bonferroni(6, size, ordered, missing) == len(found)


@pytest.mark.parametrize(
    ("ordered", "missing", "groups"),
    [(False, False, [0, 1, 1, 0, 2]), (True, False, [0, 1, 1, 2, 3]), (True, True, [0, 1, 1, 0, 2])],
)
def test_only_alike_values_merge_and_ordered_ones_only_with_neighbours(ordered, missing, groups):
    table = np.array([[90, 10], [50, 50], [52, 48], [88, 12], [10, 90]])
    value, y = np.divmod(np.repeat(np.arange(table.size), table.ravel()), 2)
    X = pd.DataFrame({"x": pd.Categorical.from_codes(value - missing, list("abcde"), ordered)})
    assert list(pd.factorize(merge(root_tables(X, y), 0.05))[0]) == groups


def test_chaid_by_hand_on_buys_computer():
    # <=30 and >40 merge into (5, 5) against (0, 4): χ² = 14·(5·4)² / (10·4·5·9), in 3 possible ways.
    model = CHAID().fit(*BUYS)
    p = math.erfc(math.sqrt(14 * 400 / 1800 / 2))
    assert math.exp(model._candidates(Level.root(model.sample_)).log_adjusted_p[0]) == pytest.approx(3 * p)
    assert model.get_n_leaves() == 1


def test_a_group_that_is_too_small_joins_the_most_alike():
    X = pd.DataFrame({"job": ["a"] * 100 + ["b"] * 100 + ["rare"] * 3})
    y = [0] * 95 + [1] * 5 + [0] * 70 + [1] * 30 + [1] * 3
    assert CHAID().fit(X, y).get_n_leaves() == 3
    assert [rule.premise() for rule in CHAID(min_samples_leaf=5).fit(X, y).rules()] == [
        "job is a",
        "job is b or rare",
    ]
    assert CHAID(min_samples_leaf=5).fit(X[100:], y[100:]).get_n_leaves() == 1


def test_chaid_seldom_splits_on_noise():
    draws = (np.random.RandomState(seed).choice(list("abcdef"), (120, 1)) for seed in range(60))
    assert sum(CHAID().fit(pd.DataFrame(X), np.arange(120) % 2).get_n_leaves() > 1 for X in draws) <= 6


def test_an_ordered_category_keeps_its_order():
    sizes, y = ["small", "medium", "large"] * 30, [0, 1, 0] * 30
    ordered = pd.Categorical(sizes, sizes[:3], ordered=True)
    assert CHAID(max_depth=1).fit(pd.DataFrame({"size": sizes}), y).get_n_leaves() == 2
    rules = CHAID(max_depth=1).fit(pd.DataFrame({"size": ordered}), y).rules()
    assert [rule.premise() for rule in rules] == ["size is small", "size is medium", "size is large"]


def test_chaid_refuses_an_identifier():
    with pytest.raises(ValueError, match="'name' has 300 values"):
        CHAID().fit(pd.DataFrame({"name": [f"n{i}" for i in range(300)]}), np.arange(300) % 2)


@pytest.mark.parametrize("bad", [{"alpha_merge": 2}, {"alpha_split": 0}, {"n_bins": 1}, {"max_depth": 1.5}])
def test_a_bad_setting_is_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        CHAID(**bad).fit(*BUYS)
