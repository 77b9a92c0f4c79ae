from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier

from dmlib import datasets
from dmlib.classification import DecisionTree, entropy, gini, misclassification
from dmlib.classification.trees.cart import best_splits
from dmlib.engines.tree_levels import Level
from dmlib.worked import explain
from tests.classification.contract import ClassifierContract

seeds = st.integers(0, 10**6)
criteria = st.sampled_from(["gini", "entropy", "error"])
IRIS = datasets.iris().drop(columns="species"), datasets.iris()["species"]


class TestContract(ClassifierContract):
    grid = {"max_depth": [2, None]}
    takes_missing = True

    def make(self):
        return DecisionTree()


def cost(y, weight, criterion):
    """Weight × impurity, straight from the definitions."""
    p = [weight[y == c].sum() / weight.sum() for c in set(y)]
    impurity = {"gini": 1 - np.dot(p, p), "entropy": -np.dot(p, np.log2(p)), "error": 1 - max(p)}
    return weight.sum() * impurity[criterion]


def split_cost(y, weight, left, criterion):
    return cost(y[left], weight[left], criterion) + cost(y[~left], weight[~left], criterion)


def plain_tree(X, y, weight, criterion, depth, min_split, min_leaf):
    """The textbook's recursive CART, as nested tuples."""
    best, lowest = None, np.inf
    for j in range(X.shape[1] if len(set(y)) > 1 and depth and len(y) >= min_split else 0):
        values = np.unique(X[:, j])
        for threshold in (values[1:] + values[:-1]) / 2:
            left = X[:, j] <= threshold
            if min(left.sum(), (~left).sum()) < min_leaf:
                continue
            if (here := split_cost(y, weight, left, criterion) / weight.sum()) < lowest - 1e-11:
                best, lowest = (j, threshold, left), here
    if best is None:
        return round(np.log(weight.sum()), 6)
    j, threshold, left = best
    below = (
        plain_tree(X[s], y[s], weight[s], criterion, depth - 1, min_split, min_leaf) for s in (left, ~left)
    )
    return j, threshold, *below


def nested(tree, node=0):
    if not tree.branches[node]:
        return round(np.log(tree.counts[node].sum()), 6)
    return tree.attribute[node], tree.threshold[node], *(nested(tree, child) for child in tree.children(node))


def small_table(seed, n=30):
    rng = np.random.RandomState(seed)
    return rng.randint(0, [2, 4, 30], (n, 3)).astype(float), rng.permutation(np.arange(n) % 3), rng


@given(seeds, criteria, st.integers(1, 9), st.integers(2, 6), st.integers(1, 3), st.booleans())
def test_equals_the_plain_recursive_tree(seed, criterion, depth, min_split, min_leaf, weighted):
    X, y, rng = small_table(seed)
    weight = rng.uniform(0.1, 3, len(y)) if weighted else np.ones(len(y))
    model = DecisionTree(criterion, depth, min_split, min_leaf).fit(X, y, weight)
    assert nested(model.tree_) == plain_tree(X, y, weight, criterion, depth, min_split, min_leaf)


def test_a_light_node_beside_a_heavy_one_still_gets_its_best_split():
    X = np.array([[0, 0], [0, 1], [0, 2], [1, 0], [1, 1], [1, 2], [1, 3], [1, 4]])
    y, weight = np.array([0, 1, 0, 0, 0, 0, 1, 1]), np.array([1, 1, 1, *[1e-30] * 5])
    size = np.ones(8)
    level = Level(DecisionTree().fit(X, y).sample_, np.arange(8), X[:, 0], weight, size, tree=np.arange(2))
    assert best_splits(level, "gini").threshold[1] == 2.5


@given(seeds, criteria)
def test_two_classes_get_the_best_of_all_subsets(seed, criterion):
    rng = np.random.RandomState(seed)
    x, y, weight = rng.choice(list("abcde?"), 40), np.arange(40) % 2, np.ones(40)
    X = pd.DataFrame({"x": x}).mask(lambda table: table == "?")
    subsets = [s for size in range(1, len(set(x))) for s in combinations(set(x), size)]
    left = DecisionTree(criterion, max_depth=1).fit(X, y).apply(X) == 1
    lowest = min(split_cost(y, weight, np.isin(x, subset), criterion) for subset in subsets)
    assert split_cost(y, weight, left, criterion) == pytest.approx(lowest)


@given(seeds)
def test_missing_numbers_take_the_better_side(seed):
    X, y, rng = small_table(seed)
    x, weight = np.where(rng.rand(len(y)) < 0.3, np.nan, X[:, 2]), np.ones(len(y))
    sides = [side for t in range(30) for side in (x <= t, x > t) if 0 < side.sum() < len(y)]
    left = DecisionTree(max_depth=1).fit(x[:, None], y).apply(x[:, None]) == 1
    lowest = min(split_cost(y, weight, side, "gini") for side in sides)
    assert split_cost(y, weight, left, "gini") == pytest.approx(lowest)


def meets(condition, column):
    if condition.categories is None:
        inside = (column > condition.low) & (column <= condition.high)
    else:
        inside = column.isin(condition.categories)
    return inside | (column.isna() & condition.missing)


def assert_rules_describe_the_tree(model, X):
    """Each training row meets exactly one rule, which gives its prediction and counts it."""
    rules = model.rules()
    met = np.array([np.all([meets(c, X[c.name]) for c in rule.conditions], axis=0) for rule in rules])
    assert (met.sum(axis=0) == 1).all()
    assert [rules[r].label for r in met.argmax(axis=0)] == list(model.predict(X))
    assert [rule.rows for rule in rules] == list(met.sum(axis=1))


@pytest.mark.parametrize("options", [{}, {"ccp_alpha": 0.004}, {"min_samples_leaf": 9}])
def test_rules_describe_a_tree_on_mixed_columns_with_gaps(options):
    loans = datasets.credit()[:500]
    X = loans.drop(columns=["Status", "Job"]).mask(np.random.RandomState(0).rand(500, 12) < 0.1)
    for y in (loans["Status"], loans["Job"].fillna("unknown")):
        assert_rules_describe_the_tree(DecisionTree(**options).fit(X, y), X)


def test_rules_name_gaps_and_join_conditions():
    X = pd.DataFrame({"x": [1, 2, 3, 4, 5, 6, 7, None]})
    assert list(map(str, DecisionTree().fit(X, list("aabbaaaa")).rules())) == [
        "IF x ≤ 2.5 THEN a (2 of 2)",
        "IF x > 2.5 and ≤ 4.5 THEN b (2 of 2)",
        "IF x > 4.5 or missing THEN a (4 of 4)",
    ]
    assert [r.premise() for r in DecisionTree().fit(X, list("aaaaaaab")).rules()] == [
        "x is missing",
        "x is known",
    ]


def test_impurities():
    assert (gini([5, 9]), misclassification([5, 9])) == pytest.approx((90 / 196, 5 / 14))
    assert (entropy([4, 4]), entropy([0, 4]), gini([0, 4])) == (1, 0, 0)


def test_agrees_with_rpart(reference):
    r, (X, y) = reference("rpart_iris"), IRIS
    root_error, options = r["errors"][0] / len(y), {"min_samples_split": 20, "min_samples_leaf": 7}
    model = DecisionTree(ccp_alpha=0.01 * root_error, **options).fit(X, y)
    assert model.tree_.counts.tolist() == r["class_counts"]
    assert list(model.predict(X)) == r["predicted"]
    assert model.feature_importances_[2:] == pytest.approx(np.divide(r["improve"], sum(r["improve"])))
    path = model.pruning_path()[::-1]
    assert list(path["alpha"] / root_error) == pytest.approx(r["cptable"]["CP"])
    assert list(path["error"] / root_error) == pytest.approx(r["cptable"]["rel.error"])
    assert list(path["leaves"] - 1) == r["cptable"]["nsplit"]


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
def test_agrees_with_scikit_learn(criterion):
    X, X_test, y, _ = datasets.split(datasets.radar(), "emitter")
    weight, options = (
        np.random.RandomState(0).randint(9, 99, len(y)),
        {"max_depth": 6, "min_samples_leaf": 15},
    )
    ours = DecisionTree(criterion, **options).fit(X, y, weight)
    theirs = DecisionTreeClassifier(criterion=criterion, **options).fit(X, y, weight)
    assert ours.predict_proba(X) == pytest.approx(theirs.predict_proba(X))
    assert ours.feature_importances_ == pytest.approx(theirs.feature_importances_)
    assert (ours.predict(X_test) == theirs.predict(X_test)).mean() > 0.995  # but for rows on a threshold
    assert (ours.get_depth(), ours.get_n_leaves()) == (theirs.get_depth(), theirs.get_n_leaves())


def every_subtree(tree, node=0):
    """The (errors, leaves) of every way to prune."""
    found = {(tree.counts[node].sum() - tree.counts[node].max(), 1)}
    if tree.branches[node]:
        left, right = (every_subtree(tree, child) for child in tree.children(node))
        found |= {(a + c, b + d) for a, b in left for c, d in right}
    return found


@given(seeds)
def test_pruning_finds_the_smallest_of_the_cheapest_subtrees(seed):
    X, y, _ = small_table(seed)
    full = DecisionTree().fit(X, y)
    options, path = every_subtree(full.tree_), full.pruning_path()

    def best(alpha):
        return min((round(wrong / len(y) + alpha * leaves, 10), leaves) for wrong, leaves in options)[1]

    assert [best(alpha) for alpha in path["alpha"]] == list(path["leaves"])
    assert [best(alpha - 1e-6) for alpha in path["alpha"][1:]] == list(path["leaves"][:-1])
    for alpha, leaves, error in path.itertuples(index=False):
        model = full.pruned(alpha)
        assert (model.get_n_leaves(), 1 - model.score(X, y)) == (leaves, pytest.approx(error))


@given(seeds)
def test_row_order_and_units_change_nothing(seed):
    X, y, rng = small_table(seed)
    order, first = rng.permutation(len(y)), DecisionTree().fit(X, y)
    second = DecisionTree().fit(X[order] * 1e6 + 1e9, y[order])
    assert (first.apply(X + 0.3) == second.apply((X + 0.3) * 1e6 + 1e9)).all()


@pytest.mark.parametrize(
    "pair", [(0, 1e-7), (1, np.nextafter(1, 2)), (np.nextafter(1, 0), 1), (0, 5e-324), (1.7e308, 1.79e308)]
)
def test_the_closest_values_are_told_apart(pair):
    X = np.array(pair)[:, None]
    assert list(DecisionTree().fit(X, [0, 1]).predict(X)) == [0, 1]


@pytest.mark.parametrize("criterion", ["gini", "entropy", "error"])
def test_xor_is_fitted_though_no_first_split_gains(criterion):
    X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    assert DecisionTree(criterion).fit(X, y).score(X, y) == 1


def test_a_chain_3000_levels_deep():
    X, y = np.arange(3001)[:, None], np.arange(3001) % 2
    model = DecisionTree().fit(X, y)
    assert (model.get_depth(), model.score(X, y), len(model.rules())) == (3000, 1, 3001)
    assert model.pruned(0.01).get_n_leaves() == 1
    assert len(str(explain(model, [3000]))) < 2000


@pytest.mark.parametrize("n_classes", [2, 5])
def test_a_hundred_categories(n_classes):
    X, y = pd.DataFrame({"town": [f"t{i % 100}" for i in range(300)]}), np.arange(300) % 100 % n_classes
    model = DecisionTree().fit(X, y)
    assert (model.score(X, y), model.get_n_leaves()) == (1, n_classes)


@pytest.mark.parametrize(("seen", "new"), [(list("abbb"), "z"), (list("abbb"), None), ([1, 2, 2, 2], None)])
@pytest.mark.parametrize("y", [[0, 1, 1, 1], [1, 0, 0, 0]])
def test_what_a_node_never_saw_follows_its_larger_branch(seen, new, y):
    model = DecisionTree().fit(pd.DataFrame({"x": seen}), y)
    assert list(model.predict(pd.DataFrame({"x": [new]}))) == [y[-1]]


def test_columns_that_say_nothing_leave_one_leaf():
    X = pd.DataFrame({"empty": [np.nan] * 3, "constant": 1.0, "word": "a"})
    model = DecisionTree().fit(X, ["a", "b", "b"])
    assert list(map(str, model.rules())) == ["IF anything THEN b (2 of 3)"]
    assert list(model.predict(X)) == ["b"] * 3 and not model.feature_importances_.any()


def test_a_column_that_changes_its_kind_is_named():
    model = DecisionTree().fit(pd.DataFrame({"windy": [True, False]}), [0, 1])
    for values in (["True"], [1]):
        with pytest.raises(ValueError, match="'windy' held True and False"):
            model.predict(pd.DataFrame({"windy": values}))


@pytest.mark.parametrize(
    "bad",
    [
        {"criterion": "chi"},
        {"max_depth": -1},
        {"min_samples_split": 1},
        {"min_samples_leaf": 0.5},
        {"ccp_alpha": -1},
    ],
)
def test_a_bad_setting_is_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        DecisionTree(**bad).fit(*IRIS)


@pytest.mark.parametrize("weight", [[1], [1, -1], [0, 0], [1, np.nan]])
def test_bad_weights_are_named(weight):
    with pytest.raises(ValueError, match="sample_weight"):
        DecisionTree().fit([[0], [1]], [0, 1], weight)


def test_a_table_past_the_limit_is_refused():
    with pytest.raises(ValueError, match="really has 11000 classes"):
        DecisionTree().fit(np.arange(11000)[:, None], np.arange(11000))


@pytest.mark.parametrize(
    ("words", "y", "min_samples_leaf"),
    [
        ("ebdeeece", [0, 1, 0, 1, 1, 0, 0, 1], 3),
        ("aaabbbbcccdddde", [1, 1, 3, 0, 1, 2, 2, 0, 0, 3, 0, 0, 1, 3, 3], 1),
    ],
    ids=["a limit on the leaves", "four classes"],
)
def test_missing_numbers_do_not_change_how_another_columns_categories_are_split(words, y, min_samples_leaf):
    """In these tables, a cut in alphabetical order gains more than any cut in the order of a class's proportion."""
    X = pd.DataFrame({"word": list(words)})
    tree = DecisionTree(max_depth=1, min_samples_leaf=min_samples_leaf)
    expected = tree.fit(X, y).predict_proba(X)
    with_empty_column = X.assign(number=np.nan)
    assert tree.fit(with_empty_column, y).predict_proba(with_empty_column) == pytest.approx(expected)
