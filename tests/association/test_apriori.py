import gc
from fractions import Fraction
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mlxtend.frequent_patterns import association_rules, fpgrowth
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from dmlib import datasets
from dmlib.association import Apriori, format_rules, total_price
from tests.support import ROOT

LETTERS = [set("ABC"), set("AC"), set("AD"), set("BEF")]
DIGITS = [[1, 3, 4], [2, 3, 5], [1, 2, 3, 5], [2, 5]]
small_baskets = st.lists(
    st.sets(st.sampled_from("abcdef"), min_size=2) | st.just(set()), min_size=1, max_size=12
)
tenths = st.integers(1, 10)


def counts_of(table):
    return dict(zip(table["itemset"], table["count"], strict=True))


def sides(rules):
    return list(zip(rules["antecedent"], rules["consequent"], strict=True))


def subsets(items):
    return [frozenset(s) for k in range(1, len(items) + 1) for s in combinations(items, k)]


def brute_force(baskets, support):
    counts = {s: sum(s <= basket for basket in baskets) for s in subsets("abcdef")}
    return {s: count for s, count in counts.items() if Fraction(count, len(baskets)) >= support}


@pytest.fixture(scope="module")
def categories():
    category = datasets.journey_items()["product_category"].to_dict()
    return [{category[item] for item in items} for items in datasets.journey_baskets()["item_ids"]]


def test_the_four_baskets_of_letters_give_exactly_two_rules():
    assert format_rules(Apriori(0.5).fit(LETTERS).rules(0.5)) == "A => C [50%, 66.7%]\nC => A [50%, 100%]"


def test_the_four_baskets_of_digits_pass_by_pass():
    model = Apriori(0.5).fit(DIGITS)
    assert list(map(dict, model.passes())) == [
        {(1,): 2, (2,): 3, (3,): 3, (4,): 1, (5,): 3},
        {(1, 2): 1, (1, 3): 2, (1, 5): 1, (2, 3): 2, (2, 5): 3, (3, 5): 2},
        {(2, 3, 5): 2},
    ]
    assert list(model.itemsets_["itemset"]) == [{1}, {2}, {3}, {5}, {1, 3}, {2, 3}, {2, 5}, {3, 5}, {2, 3, 5}]
    assert list(model.closed()["itemset"]) == [{3}, {1, 3}, {2, 5}, {2, 3, 5}]
    assert list(model.maximal()["itemset"]) == [{1, 3}, {2, 3, 5}]
    assert (len(model.rules(0.5)), len(model.rules(1))) == (14, 5)


@given(small_baskets, tenths)
def test_itemsets_closed_and_maximal_against_brute_force(baskets, support):
    model, expected = Apriori(support / 10).fit(baskets), brute_force(baskets, Fraction(support, 10))
    assert counts_of(model.itemsets_) == expected
    above = {s: [expected[t] for t in expected if s < t] for s in expected}
    assert counts_of(model.closed()) == {s: count for s, count in expected.items() if count not in above[s]}
    assert counts_of(model.maximal()) == {s: count for s, count in expected.items() if not above[s]}
    short = Apriori(support / 10, max_length=2).fit(baskets)
    assert counts_of(short.itemsets_) == {s: count for s, count in expected.items() if len(s) <= 2}


@given(small_baskets, st.integers(1, 4), st.integers(0, 10))
def test_rules_and_their_constraints_against_brute_force(baskets, support, confidence):
    baskets = [*baskets, set("abcdef")]
    model, counts = Apriori(support / 10).fit(baskets), brute_force(baskets, Fraction(support, 10))
    splits = [(x, s - x) for s in counts for x in subsets(s) if x != s]
    expected = [(x, y) for x, y in splits if 10 * counts[x | y] >= confidence * counts[x]]
    prices = dict(zip("abcdef", range(1, 7), strict=True))
    for options, wanted in [
        ({}, lambda x, y: True),
        ({"head": "a"}, lambda x, y: y == {"a"}),
        ({"head": ["a", "c"], "max_head": 1}, lambda x, y: False),
        ({"body": iter("ab")}, lambda x, y: x == {"a", "b"}),
        ({"body": "b", "max_head": 2}, lambda x, y: x == {"b"} and len(y) <= 2),
        ({"body": "b", "head": {"c", "d"}}, lambda x, y: x == {"b"} and y == {"c", "d"}),
        ({"max_head": 1, "body": lambda x: "f" in x}, lambda x, y: len(y) == 1 and "f" in x),
        (
            {"head": total_price(prices, at_least=4, at_most=7)},
            lambda x, y: 4 <= sum(map(prices.get, y)) <= 7,
        ),
    ]:
        found = sides(model.rules(confidence / 10, **options))
        assert len(found) == len(set(found)) and set(found) == {rule for rule in expected if wanted(*rule)}


@given(small_baskets)
def test_the_order_of_baskets_and_items_does_not_matter(baskets):
    one = Apriori(0.2).fit(map(sorted, baskets))
    other = Apriori(0.2).fit(sorted(basket, reverse=True) for basket in baskets[::-1])
    assert one.itemsets_.equals(other.itemsets_) and one.rules().equals(other.rules())


def test_itemsets_and_measures_agree_with_mlxtend():
    table = pd.DataFrame(np.random.RandomState(0).rand(211, 9) < 0.6, columns=list("abcdefghi"))
    model = Apriori(0.1).fit([table.columns[row] for row in table.to_numpy(bool)])
    itemsets = fpgrowth(table, 0.1, use_colnames=True)
    assert counts_of(model.itemsets_) == dict(
        zip(itemsets["itemsets"], round(itemsets["support"] * 211), strict=True)
    )
    theirs = association_rules(itemsets, min_threshold=0.333).set_index(["antecedents", "consequents"])
    ours = model.rules(0.333)
    assert len(ours) == len(theirs) > 1000
    for measure in ["support", "confidence", "lift", "leverage", "conviction"]:
        expected = theirs[measure].to_dict()
        np.testing.assert_allclose(ours[measure], [expected[rule] for rule in sides(ours)], atol=1e-12)


def test_counts_agree_with_arules(categories, reference):
    for run in reference("arules_journey")["runs"]:
        model = Apriori(run["support"]).fit(categories)
        assert (model.min_count_, list(map(len, model.levels_))) == (run["min_count"], run["by_size"])
        assert (len(model.closed()), len(model.maximal())) == (run["closed"], run["maximal"])
        assert len(model.rules(run["confidence"], max_head=1)) == run["rules_single_consequent"]


def test_every_rule_agrees_with_arules(categories):
    theirs = pd.read_csv(ROOT / "tests" / "reference" / "rules_journey_0.02_0.5.csv")
    ours = Apriori(0.02).fit(categories).rules(0.5, max_head=1)
    row = {rule: i for i, rule in enumerate(sides(ours))}
    order = [row[frozenset(r.lhs.split("|")), frozenset([r.rhs])] for r in theirs.itertuples()]
    measures = ["count", "support", "confidence", "lift", "leverage", "conviction"]
    np.testing.assert_allclose(ours.loc[order, measures], theirs[measures], rtol=1e-10)


@pytest.mark.parametrize(
    "threshold, count, n",
    [(0.28, 7, 25), (np.float32(0.28), 7, 25), (Fraction(7, 25), 7, 25), (5 / 7, 5, 7), (0.1 * 3, 3, 10)],
)
def test_exactly_at_a_threshold_passes_and_one_basket_fewer_fails(threshold, count, n):
    for both, passes in [(count, True), (count - 1, False)]:
        baskets = [["a", "b"]] * both + [["a"]] * (n - both)
        assert (frozenset("b") in counts_of(Apriori(threshold).fit(baskets).itemsets_)) == passes
        assert len(Apriori(1e-12).fit(baskets).rules(threshold, body="a")) == passes


def test_a_repeated_item_counts_once_and_an_empty_basket_counts_in_the_total():
    model = Apriori(0.3).fit([("a", "a", "b"), ("b",), ()])
    assert model.itemsets_["support"].tolist() == [1 / 3, 2 / 3, 1 / 3]


def test_items_may_be_of_mixed_types():
    model = Apriori(1).fit([[1, "1", (2, 3)], ["1", (2, 3), 1]])
    assert len(model.itemsets_) == 7 and len(model.rules(1)) == 12


@pytest.mark.parametrize("baskets", [[[]], [["a"], ["b"]]])
def test_finding_nothing_gives_empty_tables_with_their_columns(baskets):
    model = Apriori(0.9).fit(baskets)
    assert model.closed().shape == model.maximal().shape == model.itemsets_.shape == (0, 3)
    assert model.rules(head=bool).shape == (0, 8) and format_rules(model.rules(), "lift") == ""


def test_a_rule_that_never_fails_has_infinite_conviction():
    rules = Apriori(0.5).fit(LETTERS).rules()
    assert rules["conviction"].tolist() == [1.5, np.inf] and rules["leverage"].tolist() == [0.125, 0.125]


def test_a_printed_proportion_is_never_rounded_to_none_or_all():
    rules = Apriori(1e-4).fit([["a", "b"]] * 9998 + [["a", "c"]] * 2).rules(0, body="a")
    assert format_rules(rules) == "a => b [99.98%, 99.98%]\na => c [0.02%, 0.02%]"


@pytest.mark.parametrize(
    "baskets, message",
    [
        (["milk,bread"], "Basket 0 is a str.*split"),
        ([{"milk": False}], "Basket 0 is a dict"),
        ([["a"], 3], "Basket 1 must be a list"),
        ([[["a"]]], "Basket 0 must be a list"),
        ([["a"], ["a", np.nan]], "Basket 1 has a missing item"),
        ([["a", None]], "missing item"),
        ([], "no baskets"),
        ("baskets.csv", "list of baskets"),
        ({1: ["a"]}, "list of baskets"),
        (pd.DataFrame({"a": [True]}), "table_baskets"),
        (np.eye(3), "marked 0 or 1"),
    ],
)
def test_bad_baskets_are_named(baskets, message):
    with pytest.raises(ValueError, match=message):
        Apriori().fit(baskets)
    assert gc.isenabled()


@pytest.mark.parametrize(
    "options, message",
    [
        ({"min_support": 5}, r"5 / len\(baskets\)"),
        ({"min_support": 0}, "above 0"),
        ({"min_support": np.nan}, "proportion from 0 to 1"),
        ({"min_support": "5%"}, "proportion from 0 to 1"),
        ({"max_length": 0}, "max_length"),
    ],
)
def test_bad_settings_say_what_to_write(options, message):
    with pytest.raises(ValueError, match=message):
        clone(Apriori(**options)).fit(DIGITS)


def test_bad_requests_for_rules_are_named():
    model = Apriori(0.5).fit(LETTERS)
    for options, message in [
        ({"min_confidence": 50}, "0.05 for 5%"),
        ({"head": "Z"}, "No basket holds 'Z', which is named in head"),
        ({"body": []}, "at least one item"),
        ({"body": total_price({"A": 1})}, "no price for 'C'"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.rules(**options)
    with pytest.raises(ValueError, match="price of 'A'"):
        total_price({"A": np.nan})
    with pytest.raises(NotFittedError):
        Apriori().rules()


@given(small_baskets, tenths)
def test_a_pass_prunes_exactly_the_candidates_with_an_infrequent_subset(baskets, tenth):
    frequent = brute_force(baskets, Fraction(tenth, 10))
    for candidates in Apriori(tenth / 10).fit(baskets).passes():
        for candidate, count in candidates:
            pruned = any(s not in frequent for s in subsets(candidate) if len(s) < len(candidate))
            assert count == (None if pruned else sum(set(candidate) <= basket for basket in baskets))


def test_an_explosion_is_refused_before_any_candidate_is_counted(monkeypatch):
    monkeypatch.delattr("dmlib.association.apriori.one_pass")
    with pytest.raises(ValueError, match="more than 500000 itemsets.*Raise min_support"):
        Apriori(0.5).fit([range(60)])
    with pytest.raises(ValueError, match="7998000 candidates.*Raise min_support"):
        Apriori(1e-4).fit([item] for item in range(4000))


def test_the_limits_are_exact_and_their_advice_works():
    assert len(Apriori(0.5, max_itemsets=9).fit(DIGITS).rules(max_rules=14)) == 14
    with pytest.raises(ValueError, match="more than 8 itemsets"):
        Apriori(0.5, max_itemsets=8).fit(DIGITS)
    model = Apriori(0.5).fit(DIGITS)
    with pytest.raises(ValueError, match="More than 13 rules.*Raise min_confidence"):
        model.rules(max_rules=13)
    assert len(model.rules(max_rules=13, max_head=1)) == 11
    assert len(Apriori(0.5, max_length=2).fit([range(60)]).itemsets_) == 60 + 60 * 59 / 2


def test_a_search_cut_short_does_not_claim_to_know_what_is_maximal():
    with pytest.raises(ValueError, match="max_length stopped the search early"):
        Apriori(0.5, max_length=2).fit(DIGITS).maximal()
    assert len(Apriori(0.5, max_length=3).fit(DIGITS).maximal()) == 2


def test_closed_and_maximal_cope_with_many_itemsets():
    """Comparing every two of these 65,535 itemsets would take hours."""
    model = Apriori(0.5).fit([range(16), range(3)])
    assert (len(model.closed()), len(model.maximal())) == (2, 1)
