"""Oracles for association rules."""

from itertools import combinations

import numpy as np
import pandas as pd
from mlxtend.frequent_patterns import association_rules, fpgrowth, fpmax
from mlxtend.preprocessing import TransactionEncoder
from sklearn.metrics import precision_score

SLIPS = {
    "rule_confidence": (
        "for basket in with_body) / len(with_body)",
        "for basket in with_body) / (len(with_body) + 1)",
    ),
    "mine_receipts": ('"best_lift": rules["lift"].max()', '"best_lift": rules["lift"].min()'),
}


def _mine(baskets, min_count, miner=fpgrowth):
    encoder = TransactionEncoder().fit(baskets)
    table = pd.DataFrame(encoder.transform(baskets), columns=encoder.columns_)
    # Half a basket below the count, so that rounding cannot lose an itemset that just reaches it.
    return miner(table, (min_count - 0.5) / len(baskets), use_colnames=True)


def _holds(baskets, items):
    return np.array([np.isin(items, basket).all() for basket in baskets])


def measure_a_rule(data):
    body, head = _holds(data.baskets, data.body), _holds(data.baskets, data.head)
    support = np.mean(body & head)
    return {"support": support, "confidence": head[body].mean(), "lift": support / body.mean() / head.mean()}


def run_apriori(data):
    return [itemset for itemset in _mine(data.baskets, data.min_count).itemsets if len(itemset) >= 2]


def join_and_prune(data):
    """Every set of four items is tried. The join builds it if both triples that keep its first two are frequent."""
    frequent = set(map(tuple, data.L3))
    fours = list(combinations(sorted(set().union(*frequent)), 4))
    return {
        "joined": [(a, b, c, d) for a, b, c, d in fours if {(a, b, c), (a, b, d)} <= frequent],
        "kept": [four for four in fours if set(combinations(four, 3)) <= frequent],
    }


def closed_and_maximal(data):
    """The closed frequent itemsets are the intersections of at least min_count baskets."""
    sizes = range(data.min_count, len(data.baskets) + 1)
    groups = [group for size in sizes for group in combinations(map(frozenset, data.baskets), size)]
    return {
        "closed": {frozenset.intersection(*group) for group in groups} - {frozenset()},
        "maximal": list(_mine(data.baskets, data.min_count, fpmax).itemsets),
    }


def rule_confidence(baskets, body, head):
    """The precision of the body as a predictor of the head."""
    return precision_score(_holds(baskets, head), _holds(baskets, body))


def frequent_pairs(baskets, min_count):
    return [itemset for itemset in _mine(baskets, min_count).itemsets if len(itemset) == 2]


def mine_receipts(data):
    table = pd.crosstab(data.lines.basket, data.lines.category) > 0
    itemsets = fpgrowth(table, 0.05, use_colnames=True)
    # The margin keeps a rule whose confidence is exactly 40% but is rounded down.
    rules = association_rules(itemsets, len(table), metric="confidence", min_threshold=0.4 - 1e-9)
    return {"itemsets": len(itemsets), "rules": len(rules), "best_lift": rules.lift.max()}


def best_rule_held_out(data):
    def indicators(customers):
        # As in table_baskets, a value on a cut point belongs to the interval above.
        tenure = pd.cut(customers.tenure, [-np.inf, 12, 36, np.inf], right=False)
        return pd.get_dummies(customers.assign(tenure=tenure), prefix_sep="=")

    mining, held_out = indicators(data.mining), indicators(data.held_out)
    rules = association_rules(fpgrowth(mining, 0.05, use_colnames=True), len(mining), min_threshold=0)
    best = rules[rules.consequents == {"churn=Yes"}].nlargest(1, "confidence").iloc[0]
    covered = held_out[list(best.antecedents)].all(axis=1)
    return {"mined": best.confidence, "held_out": held_out["churn=Yes"][covered].mean()}
