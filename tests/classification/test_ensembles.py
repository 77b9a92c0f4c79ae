import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import ensemble
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_predict
from sklearn.tree import DecisionTreeClassifier

from dmlib import datasets
from dmlib.classification import AdaBoost, Bagging, DecisionTree, NaiveBayes, RandomForest, Voting
from tests.classification.contract import ClassifierContract
from tests.classification.test_cart import nested, small_table

seeds = st.integers(0, 10**6)


def rows(table, target, n):
    return table.drop(columns=target)[:n], table[target][:n]


RADAR = rows(datasets.radar(), "emitter", 400)
LOANS = rows(datasets.credit(), "Status", 400)
CASES = {
    "radar": rows(datasets.radar(), "emitter", 900),
    "pixels": rows(datasets.pixels(), "skin", 900),
    "credit": (
        datasets.credit().dropna().select_dtypes("number")[:900],
        datasets.credit().dropna()["Status"][:900],
    ),
}


class TestVotingContract(ClassifierContract):
    grid = {"voting": ["hard", "soft"]}
    takes_missing = True

    def make(self):
        return Voting([("Bayes", NaiveBayes()), ("tree", DecisionTree(max_depth=2))], "soft")


class TestBaggingContract(ClassifierContract):
    grid = {"max_depth": [2, None]}
    takes_missing = depends_on_order = True

    def make(self):
        return Bagging(5)


class TestForestContract(TestBaggingContract):
    grid = {"max_features": [1, None]}

    def make(self):
        return RandomForest(5)


class TestAdaBoostContract(ClassifierContract):
    grid = {"learning_rate": [0.5, 1]}
    takes_missing = True

    def make(self):
        return AdaBoost(8)


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (Bagging(20), ensemble.BaggingClassifier(n_estimators=20, random_state=0)),
        (RandomForest(20), ensemble.RandomForestClassifier(20, random_state=0)),
        (AdaBoost(20), ensemble.AdaBoostClassifier(n_estimators=20, random_state=0)),
    ],
    ids=["bagging", "forest", "boosting"],
)
def test_cross_validated_accuracy_is_within_noise_of_scikit_learns(ours, theirs, case):
    X, y = CASES[case]
    a, b = (cross_val_predict(model, X, y, cv=StratifiedKFold(3)) == y for model in (ours, theirs))
    assert abs(a.sum() - b.sum()) <= 3 * np.sqrt(
        (a != b).sum()
    )  # three standard errors of a paired comparison


@pytest.mark.parametrize("voting", ["hard", "soft"])
@pytest.mark.parametrize("weights", [None, [3, 1, 2]])
def test_voting_agrees_with_scikit_learn(voting, weights):
    X, y = (RADAR[0] - RADAR[0].mean()) / RADAR[0].std(), RADAR[1]
    members = [("a", NaiveBayes()), ("b", DecisionTree(max_depth=3)), ("c", LogisticRegression())]
    theirs = ensemble.VotingClassifier(members, voting=voting, weights=weights).fit(X, y)
    ours = Voting(members, voting, weights).fit(X, y)
    assert list(ours.predict(X)) == list(theirs.predict(X))
    assert voting == "hard" or ours.predict_proba(X) == pytest.approx(theirs.predict_proba(X))
    assert not hasattr(members[0][1], "classes_")


def test_a_grid_search_tunes_and_replaces_members_by_name_as_in_scikit_learn():
    members = [("Bayes", NaiveBayes()), ("tree", DecisionTree())]
    grid = {"Bayes": [NaiveBayes(), DecisionTree(max_depth=1)], "tree__max_depth": [1, 4]}
    ours, theirs = (
        GridSearchCV(committee(members, voting="soft"), grid, cv=2).fit(*RADAR).cv_results_["mean_test_score"]
        for committee in (Voting, ensemble.VotingClassifier)
    )
    assert ours == pytest.approx(theirs) and len(set(ours)) == 4
    assert members[1][1].max_depth is None


def test_a_member_named_like_a_parameter_does_not_hide_it():
    model = Voting([("weights", NaiveBayes())]).set_params(weights=[2])
    assert model.get_params()["weights"] == [2] and list(model.fit(*RADAR).named_estimators_) == ["weights"]


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (Voting([NaiveBayes()]), "pairs"),
        (Voting([]), "pairs"),
        (Voting([("a", NaiveBayes()), ("a", NaiveBayes())]), "different names"),
        (Voting([("ridge", RidgeClassifier())], "soft"), "'ridge' gives no probabilities"),
        (Voting([("a", NaiveBayes())], weights=[1, 2]), "weights"),
        (Voting([("a", NaiveBayes())], weights=[0]), "weights"),
        (Voting([("a", NaiveBayes())], "mean"), "voting"),
        (Bagging(0), "n_estimators"),
        (RandomForest(max_features=4), "from 1 to 3"),
        (RandomForest(max_features=0.5), "max_features"),
        (AdaBoost(learning_rate=0), "learning_rate"),
    ],
)
def test_a_bad_setting_is_named(model, cause):
    with pytest.raises(ValueError, match=cause):
        model.fit(*RADAR)


@given(seeds, st.integers(1, 3))
def test_trees_grown_together_equal_trees_grown_alone(seed, min_leaf):
    X, y, _ = small_table(seed)
    model = Bagging(3, min_samples_leaf=min_leaf, random_state=seed).fit(X, y)
    for member, times in zip(model.estimators_, model.draws_, strict=True):
        alone = DecisionTree(min_samples_leaf=min_leaf).fit(X.repeat(times, axis=0), y.repeat(times))
        assert times.sum() == len(y) and nested(member.tree_) == nested(alone.tree_)


def test_so_do_trees_on_categories_and_gaps():
    X, y = LOANS
    model = Bagging(3).fit(X, y)
    alone = [DecisionTree().fit(X, y, times).predict_proba(X) for times in model.draws_]
    assert model.predict_proba(X) == pytest.approx(np.mean(alone, axis=0))


def test_the_seed_settles_the_forest():
    first, again, other = (
        RandomForest(5, random_state=s).fit(*LOANS).predict_proba(LOANS[0]) for s in (1, 1, 2)
    )
    assert (first == again).all() and (first != other).any()


def test_a_forest_draws_attributes_at_each_split():
    trees = [member.tree_ for member in RandomForest(30, max_features=1).fit(*RADAR).estimators_]
    assert {tree.attribute[0] for tree in trees} == {0, 1, 2}
    assert all(len(set(tree.attribute[tree.branches > 0])) == 3 for tree in trees)


def test_a_node_that_draws_a_constant_draws_again():
    X, y = np.column_stack([np.zeros((40, 6)), np.arange(40)]), np.arange(40) // 20
    assert all(
        member.get_n_leaves() == 2 for member in RandomForest(10, max_features=1).fit(X, y).estimators_
    )


def test_the_out_of_bag_error_by_its_definition():
    X, y = RADAR
    model = RandomForest(5, oob_score=True).fit(X, y)
    said = np.array([member.predict(X) for member in model.estimators_])
    judges = [pd.Series(said[model.draws_[:, i] == 0, i]) for i in range(len(y))]
    wrong = [votes.mode()[0] != label for votes, label in zip(judges, y, strict=True) if len(votes)]
    assert model.oob_error_ == pytest.approx(np.mean(wrong)) == 1 - model.oob_score_
    assert np.isnan(model.oob_decision_function_[:, 0]).sum() == len(y) - len(wrong) > 0
    assert not hasattr(model.set_params(oob_score=False).fit(X, y), "oob_error_")


def test_a_bootstrap_sample_may_have_one_class():
    model = Bagging(20).fit([[0], [1]], ["a", "b"])
    assert {member.get_n_leaves() for member in model.estimators_} == {1, 2}
    assert list(model.predict([[0], [1]])) == ["a", "b"]


def test_importances_are_close_to_scikit_learns():
    theirs = ensemble.RandomForestClassifier(60, random_state=0).fit(*RADAR).feature_importances_
    assert RandomForest(60).fit(*RADAR).feature_importances_ == pytest.approx(theirs, abs=0.03)


@pytest.mark.parametrize("kind", [Bagging, AdaBoost])
def test_a_stage_is_the_smaller_ensemble(kind):
    stages = list(kind(6).fit(*LOANS).staged_predict(LOANS[0]))
    assert len(stages) == 6 and list(stages[3]) == list(kind(4).fit(*LOANS).predict(LOANS[0]))


@pytest.mark.parametrize(("case", "depth", "rate"), [("radar", 1, 1), ("pixels", 1, 0.5), ("radar", 2, 1)])
def test_boosting_agrees_with_scikit_learn_round_by_round(case, depth, rate):
    X, y = CASES[case]
    tree = DecisionTreeClassifier(max_depth=depth)
    theirs = ensemble.AdaBoostClassifier(tree, n_estimators=15, learning_rate=rate, random_state=0).fit(X, y)
    ours = AdaBoost(15, rate, depth).fit(X, y)
    assert ours.estimator_errors_ == pytest.approx(theirs.estimator_errors_)
    assert ours.estimator_weights_ == pytest.approx(theirs.estimator_weights_)
    assert ours.feature_importances_ == pytest.approx(theirs.feature_importances_)
    assert list(ours.predict(X)) == list(theirs.predict(X))


@given(seeds)
def test_after_a_round_its_tree_is_no_better_than_chance(seed):
    X, y, _ = small_table(seed)
    model = AdaBoost(5).fit(X[:, :2], y)  # with duplicate rows
    weights = np.array(list(model.staged_row_weights()))
    assert (weights[:-1] * model.wrong_).sum(axis=1) == pytest.approx(model.estimator_errors_)
    assert (weights[1:] * model.wrong_).sum(axis=1) == pytest.approx(2 / 3)


def test_a_perfect_first_stump_ends_the_boosting():
    X, y = [[0], [1], [2], [3]], [0, 0, 1, 1]
    model = AdaBoost().fit(X, y)
    assert len(model.estimators_) == 1 and np.isfinite(model.estimator_weights_).all()
    assert model.predict_proba(X)[:, 1] == pytest.approx(y, abs=1e-9)


def test_no_stump_better_than_chance_ends_it_with_a_warning():
    X = [[0, 0], [0, 1], [1, 0], [1, 1]]
    with pytest.warns(UserWarning, match="no better than random guessing"):
        model = AdaBoost().fit(X, [0, 1, 1, 0])
    assert list(model.estimator_weights_) == [0] and (model.predict_proba(X) == 0.5).all()
    assert np.array(list(model.staged_row_weights())) == pytest.approx(0.25)


def test_long_boosting_keeps_its_weights_finite():
    X, y = rows(datasets.iris(), "species", 150)
    model = AdaBoost(150, max_depth=3).fit(X, y)
    assert np.isfinite(model.estimator_weights_).all() and model.score(X, y) == 1
