import numpy as np
import pytest

from dmlib.association import Apriori
from dmlib.worked import explain

DIGITS = [[1, 3, 4], [2, 3, 5], [1, 2, 3, 5], [2, 5]]


def lines(document):
    return [" ".join(line.split()) for line in str(document).splitlines()]


def test_each_pass_lists_its_candidates_and_what_is_frequent():
    shown = lines(explain(Apriori(0.5).fit(DIGITS)))
    expected = ["{4} 1 not frequent", "L1 = {1}, {2}, {3}, {5}", "{2, 5} 3 frequent"]
    expected += ["L2 = {1, 3}, {2, 3}, {2, 5}, {3, 5}", "{2, 3, 5} 2 frequent", "L3 = {2, 3, 5}"]
    assert [line for line in shown if line in expected] == expected


def test_a_pruned_candidate_names_the_subset_that_ruled_it_out():
    shown = lines(explain(Apriori(0.5).fit([["a", "b"], ["a", "c"]])))
    assert "{a, b, c} – pruned: {b, c} is not frequent" in shown and "L3 is empty." in shown


@pytest.mark.parametrize("options", [{"min_support": 0.05}, {"min_support": 1}, {"max_length": 2}])
def test_a_large_search_is_summarised_and_ends_where_the_model_did(options):
    baskets = [np.flatnonzero(row) for row in np.random.RandomState(0).rand(100, 12) < 0.7]
    model = Apriori(**options).fit(baskets)
    working = explain(model)
    assert working.conclusion == len(model.itemsets_) and len(lines(working)) < 120


def test_the_rules_of_one_itemset_are_the_models():
    model = Apriori(0.5).fit(DIGITS)
    working = explain(model, [5, 3, 2])
    assert {"2, 3 => 5 2/2 = 1 3/4 1.3333", "3 => 2, 5 2/3 = 0.6667 3/4 0.8889"} <= set(lines(working))
    rules = [r for r in model.rules(0).itertuples() if len(r.antecedent | r.consequent) == 3]
    assert working.conclusion == {rule.antecedent: rule.confidence for rule in rules}


@pytest.mark.parametrize("itemset, message", [({1, 2}, "not among"), ({1}, "two items"), ({1, 9}, "holds 9")])
def test_an_itemset_without_rules_is_refused(itemset, message):
    with pytest.raises(ValueError, match=message):
        explain(Apriori(0.5).fit(DIGITS), itemset)


def test_item_names_stay_text():
    model = Apriori(1).fit([["<b>", "a|b"]])
    for working in (explain(model), explain(model, ["<b>", "a|b"])):
        assert "<b>" not in working.markdown() and r"a\|b" in working.markdown()
