"""From frequent itemsets to rules (lecture 1). It needs only the counts, and never reads the baskets again."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import chain, islice
from typing import Protocol

import numpy as np
import pandas as pd

from dmlib.association.baskets import Item, Itemset, Level
from dmlib.association.candidates import join
from dmlib.association.constraints import Constraint, first_heads, fixed_items, satisfies
from dmlib.text.language import marked
from dmlib.text.messages import message

Rule = tuple[frozenset, frozenset]  # the body and the head


class MinedItemsets(Protocol):
    """What this file reads from a fitted ``Apriori``."""

    levels_: list[Level]
    itemsets_: pd.DataFrame
    item_counts_: dict[Item, int]
    n_baskets_: int


def confident_rules(
    itemset: frozenset,
    heads: list[Itemset],
    counts: Mapping[frozenset, int],
    min_confidence: Fraction,
    max_head: int,
) -> Iterator[Rule]:
    """The confident rules that split one frequent itemset into a body and a head. ``heads`` are tried first.

    Moving an item from the body to the head cannot raise the confidence. So larger heads are made only by
    joining the heads of confident rules, as Apriori makes larger itemsets only from frequent ones.
    """
    count = counts[itemset]
    numerator, denominator = min_confidence.as_integer_ratio()
    while heads and len(heads[0]) <= max_head and len(heads[0]) < len(itemset):
        confident_heads = []
        for head in heads:
            body = itemset.difference(head)
            # This is count / counts[body] >= min_confidence, in whole numbers so that nothing is rounded.
            if count * denominator >= counts[body] * numerator:
                confident_heads.append(head)
                yield body, frozenset(head)
        heads = list(join(confident_heads)) if len(confident_heads) > 1 else []


def measures(both: np.ndarray, body: np.ndarray, head: np.ndarray, n: int) -> dict[str, np.ndarray]:
    """The measures of rules, from the counts of their whole itemsets, bodies and heads among ``n`` baskets."""
    failures = body - both  # the baskets that contain the body but not the head
    infinite = np.full(len(both), np.inf)
    return {
        "count": both,
        "support": both / n,
        "confidence": both / body,
        "lift": both * n / (body * head),
        "leverage": (both * n - body * head) / n**2,
        "conviction": np.divide(body * (n - head), n * failures, out=infinite, where=failures > 0),
    }


def _rule_positions(
    model: MinedItemsets,
    min_confidence: Fraction,
    body: frozenset | None,
    head: frozenset | None,
    max_head: int | None,
) -> Iterator[tuple[int, int, int]]:
    """For each confident rule, the rows of ``itemsets_`` that hold its whole itemset, its body and its head."""
    itemsets = model.itemsets_["itemset"].tolist()
    counts = dict(zip(itemsets, model.itemsets_["count"].tolist(), strict=True))
    row = {itemset: i for i, itemset in enumerate(itemsets)}
    for itemset, items in zip(itemsets, chain.from_iterable(model.levels_), strict=True):
        if heads := first_heads(itemset, items, body, head):
            for rule_body, rule_head in confident_rules(
                itemset, heads, counts, min_confidence, max_head or len(items)
            ):
                yield row[itemset], row[rule_body], row[rule_head]


def find_rules(
    model: MinedItemsets,
    min_confidence: Fraction,
    body: Constraint,
    head: Constraint,
    max_head: int | None,
    max_rules: int,
) -> pd.DataFrame:
    """The table of the rules that satisfy the constraints, sorted by their itemsets and then by their bodies."""
    # A constraint is either a set of items or a function. For a set, fixed_items gives it, and otherwise None.
    fixed_body = fixed_items("body", body, model.item_counts_)
    fixed_head = fixed_items("head", head, model.item_counts_)
    found = _rule_positions(model, min_confidence, fixed_body, fixed_head, max_head)
    positions = np.fromiter(chain.from_iterable(islice(found, max_rules + 1)), dtype=np.int64)
    wholes, bodies, heads = positions.reshape(-1, 3).T  # each has one row number of itemsets_ for each rule
    if len(wholes) > max_rules:
        template = marked(
            "More than {max_rules} rules are confident. Raise min_confidence or min_support, name the items"
            " of the body or head, or set max_head=1; or raise max_rules, if you have the time and the "
            "memory."
        )
        raise ValueError(message(template, max_rules=max_rules))
    itemsets = model.itemsets_["itemset"].to_numpy()
    counts = model.itemsets_["count"].to_numpy()

    # Keep the rules whose bodies satisfy their constraint, and then those whose heads do too.
    kept = np.flatnonzero(satisfies(itemsets[bodies], fixed_body or body))
    kept = kept[satisfies(itemsets[heads[kept]], fixed_head or head)]

    # Sort by the whole itemset, and then by the body. lexsort sorts by its last key first.
    kept = kept[np.lexsort((bodies[kept], wholes[kept]))]
    wholes, bodies, heads = wholes[kept], bodies[kept], heads[kept]
    sides = {"antecedent": itemsets[bodies], "consequent": itemsets[heads]}
    return pd.DataFrame(sides | measures(counts[wholes], counts[bodies], counts[heads], model.n_baskets_))
