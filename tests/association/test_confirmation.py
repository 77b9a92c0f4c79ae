"""Pruning, confirming and shuffling."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from dmlib.association import Apriori, confirm_rules, format_rules, prune_rules, shuffle_baskets


def rules_of(*texts):
    return pd.DataFrame(
        [map(frozenset, text.split(">")) for text in texts], columns=["antecedent", "consequent"]
    )


def baskets_of(**counts):
    return [set(items) for items, n in counts.items() for _ in range(n)]


def test_a_rule_must_improve_on_every_simpler_one():
    """C is in 1/2 of the baskets. A gives 7/10, B gives 4/8, and A with B gives 3/4."""
    baskets = baskets_of(ABC=3, AB=1, AC=4, A=2, BC=1, B=3, C=2, D=4)
    rules = rules_of("AB>C", "A>C", "B>C")
    kept = {margin: prune_rules(rules, baskets, margin).index.tolist() for margin in (0, 0.04, 0.05, 0.2)}
    assert kept == {0: [0, 1], 0.04: [0, 1], 0.05: [1], 0.2: []}
    assert prune_rules(rules.head(1), baskets, 0.05).empty  # the simpler rule need not be listed


def test_only_the_more_confident_direction_stays():
    baskets = baskets_of(AB=3, A=2, C=5)
    assert format_rules(prune_rules(Apriori(0.1).fit(baskets).rules(0.1), baskets)) == "B => A [30%, 100%]"


def test_rules_from_other_baskets_cannot_be_pruned():
    with pytest.raises(ValueError, match="mined from"):
        prune_rules(rules_of("Z>A"), baskets_of(A=2))


def test_the_intervals_of_several_rules_hold_together():
    baskets, rules = baskets_of(AB=8, A=2, B=12, C=78), rules_of("A>B", "C>B")
    for joint, level in [(True, 0.975), (False, 0.95)]:
        row = confirm_rules(rules, baskets, joint=joint).iloc[0]
        c, h = (stats.binomtest(*x).proportion_ci(level, "wilson") for x in [(8, 10), (20, 100)])
        assert [row["confidence_low"], row["confidence_high"]] == pytest.approx(list(c))
        assert row["lift_low"] == pytest.approx(
            4 / np.exp(np.hypot(np.log(0.8 / c.low), np.log(h.high / 0.2)))
        )
        assert row["lift_high"] == pytest.approx(
            4 * np.exp(np.hypot(np.log(c.high / 0.8), np.log(0.2 / h.low)))
        )
    assert [confirm_rules(rules.head(1), baskets, lift)["confirmed"].item() for lift in (2.1, 2.2)] == [
        True,
        False,
    ]


@pytest.mark.parametrize("cells", [(0.03, 0.07, 0.27, 0.63), (0.045, 0.005, 0.005, 0.945)])
def test_the_interval_of_the_lift_covers_the_true_one(cells):
    lift, rng = cells[0] / (cells[0] + cells[1]) / (cells[0] + cells[2]), np.random.RandomState(0)
    samples = (dict(zip(["AB", "A", "B", "C"], rng.multinomial(300, cells), strict=True)) for _ in range(100))
    results = pd.concat(confirm_rules(rules_of("A>B"), baskets_of(**sample)) for sample in samples)
    assert ((results["lift_low"] <= lift) & (lift <= results["lift_high"])).mean() >= 0.93


def test_rules_without_evidence_are_not_confirmed():
    result = confirm_rules(rules_of("Z>B", "A>Z", "C>B", "A>B"), baskets_of(AB=1, B=29, C=70))
    assert not result["confirmed"].any()
    assert result["lift"].isna().tolist() == [True, True, False, False]
    assert result.loc[2, "lift_low"] == 0 < result.loc[2, "lift_high"] < 1
    assert confirm_rules(rules_of(), baskets_of(A=1)).empty


def test_shuffling_keeps_sizes_and_counts_and_removes_the_association():
    """With 8 equally common items and baskets of two, each of the 28 pairs is expected in 1/28 of the baskets."""
    baskets = baskets_of(AB=350, CD=350, EF=350, GH=350)
    shuffled = shuffle_baskets(baskets)
    assert {len(basket) for basket in shuffled} == {2} and baskets[0] == {"A", "B"}
    assert Counter(item for basket in shuffled for item in basket) == dict.fromkeys("ABCDEFGH", 350)
    pairs = Counter(map(frozenset, shuffled))
    assert len(pairs) == 28 and stats.chisquare(list(pairs.values())).pvalue > 0.01
