"""From many rules to a few that can be reported: pruning, held-out baskets, and a baseline with no association."""

from collections.abc import Iterable
from functools import cache
from itertools import combinations, groupby

import numpy as np
import pandas as pd

from dmlib.association.baskets import Baskets, Item, as_sets, in_order, item_positions
from dmlib.engines.bitsets import BasketCounter
from dmlib.evaluation import proportion_interval
from dmlib.text.language import marked
from dmlib.text.messages import message
from dmlib.validation import check_number

EXCHANGES_PER_BASKET = 5


def _counts(baskets: Baskets, itemsets: Iterable[frozenset]) -> dict[frozenset, int]:
    """The number of baskets that contain each itemset, and the empty itemset, which all of them contain."""
    positions, n_baskets = item_positions(baskets)
    counts = dict.fromkeys(itemsets, 0)
    possible = [tuple(itemset) for itemset in counts if itemset and itemset <= positions.keys()]
    counter = BasketCounter({item: positions[item] for item in set().union(*possible)}, n_baskets)
    for _, same_size in groupby(sorted(possible, key=len), key=len):
        counts.update((frozenset(itemset), count) for itemset, count in counter.count(same_size))
    counts[frozenset()] = n_baskets
    return counts


def _subsets(body: frozenset) -> list[frozenset]:
    """All the subsets of a body, from the empty one to the body itself."""
    return [frozenset(part) for size in range(len(body) + 1) for part in combinations(body, size)]


def prune_rules(rules: pd.DataFrame, baskets: Baskets, min_improvement: float = 0.05) -> pd.DataFrame:
    """The rules that are not redundant, in their order. ``baskets`` are those that the rules were mined from.

    A rule's *improvement* is its confidence minus the highest confidence of a rule with the same head and only
    a part of its body. The empty body counts, and its confidence is the head's support. A rule stays if its
    improvement is above ``min_improvement``. Then, of the rules with the same items, such as A => B and B => A,
    only the most confident stays: the first, if they tie.

    >>> from dmlib.association import Apriori, format_rules, prune_rules
    >>> baskets = list(map(set, ["ABC", "ABC", "AC", "C", "D", "D"]))
    >>> print(format_rules(prune_rules(Apriori(0.3).fit(baskets).rules(head={"C"}), baskets)))
    A => C [50%, 100%]
    B => C [33.3%, 100%]
    """
    check_number("min_improvement", min_improvement, 0, 1)
    sides = list(zip(rules["antecedent"], rules["consequent"], strict=True))
    subsets = cache(_subsets)
    needed = {itemset for body, head in sides for part in subsets(body) for itemset in (part, part | head)}
    counts = _counts(baskets, needed)
    best: dict[frozenset, tuple[float, int]] = {}  # for each itemset, its best rule's confidence and position
    for position, (body, head) in enumerate(sides):
        if not counts[body]:
            template = marked("No basket has {items}: give the baskets that the rules were mined from.")
            raise ValueError(message(template, items=in_order(body)))
        *simpler_confidences, confidence = (counts[part | head] / counts[part] for part in subsets(body))
        improves = round(confidence - max(simpler_confidences), 12) > min_improvement
        if improves and confidence > best.get(body | head, (0, 0))[0]:
            best[body | head] = confidence, position
    return rules.iloc[sorted(position for _, position in best.values())]


def _ratio_limit(
    numerator: pd.Series, numerator_limit: np.ndarray, denominator: pd.Series, denominator_limit: np.ndarray
) -> pd.Series:
    """The factor between a ratio and one of its limits, from the limits of its two parts on that side."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.exp(np.hypot(np.log(numerator_limit / numerator), np.log(denominator_limit / denominator)))


def confirm_rules(
    rules: pd.DataFrame, baskets: Baskets, min_lift: float = 1, level: float = 0.95, *, joint: bool = True
) -> pd.DataFrame:
    r"""Count the rules again in other baskets, with intervals. The result has the index of ``rules``.

    The columns are ``antecedent``, ``consequent``, ``body_count``, ``count``, ``head_support``, ``confidence``
    and ``lift`` (each with its ``_low`` and ``_high``), and ``confirmed``: whether ``lift_low`` exceeds
    ``min_lift``. A measure that the baskets cannot give is NaN, and its rule is not confirmed.

    The confidence :math:`c` and the head's support :math:`h` get Wilson's intervals. The lower limit of the lift
    is :math:`(c/h) \exp(-\sqrt{\log^2(c/c_{low}) + \log^2(h_{high}/h)})`, and the upper one is alike. This is
    a little wide, as it ignores that c and h rise together. With ``joint``, the m rules each use the level
    :math:`1 - (1 - level)/m` (Bonferroni's correction), so that ``level`` holds for all of them together.
    The baskets are assumed to be independent.

    >>> import pandas as pd
    >>> from dmlib.association import confirm_rules
    >>> rule = pd.DataFrame({"antecedent": [frozenset("A")], "consequent": [frozenset("B")]})
    >>> result = confirm_rules(rule, [{"A", "B"}] * 8 + [{"A"}] * 2 + [{"B"}] * 12 + [{"C"}] * 78)
    >>> result[["confidence", "lift", "lift_low", "confirmed"]].round(2)
       confidence  lift  lift_low  confirmed
    0         0.8   4.0      2.17       True
    """
    table = rules[["antecedent", "consequent"]].copy()
    bodies = table["antecedent"]
    heads = table["consequent"]
    wholes = [body | head for body, head in zip(bodies, heads, strict=True)]
    counts = _counts(baskets, [*bodies, *heads, *wholes])
    n = counts[frozenset()]
    level = 1 - (1 - level) / max(len(rules), 1) if joint else level
    table["body_count"] = bodies.map(counts.get).astype(int)
    table["count"] = np.array([counts[whole] for whole in wholes], int)
    head_count = heads.map(counts.get).astype(int)
    c = table["count"] / table["body_count"]
    h = head_count / n
    c_low, c_high = proportion_interval(table["count"], table["body_count"], level)
    h_low, h_high = proportion_interval(head_count, n, level)
    lift = c / h
    low = (lift / _ratio_limit(c, c_low, h, h_high)).mask(lift == 0, 0)
    high = (lift * _ratio_limit(c, c_high, h, h_low)).mask(lift == 0, c_high / pd.Series(h_low, h.index))
    table = table.assign(head_support=h, confidence=c, confidence_low=c_low, confidence_high=c_high)
    return table.assign(lift=lift, lift_low=low, lift_high=high, confirmed=low > min_lift)


def shuffle_baskets(baskets: Baskets, random_state: int = 0) -> list[set[Item]]:
    """Simulated baskets in which each basket keeps its size and each item its count, but items meet at random.

    Pairs of baskets repeatedly redistribute the items that only one of the two has. Large baskets contain many
    pairs of items, so lifts here are often above 1: a real rule should have a higher lift than it has here.

    >>> from dmlib.association import shuffle_baskets
    >>> [len(basket) for basket in shuffle_baskets(map(set, ["ABC", "AD", "E"]))]
    [3, 2, 1]
    """
    shuffled = list(as_sets(baskets))
    rng = np.random.RandomState(random_state)
    pairs = rng.randint(max(len(shuffled), 1), size=(EXCHANGES_PER_BASKET * len(shuffled), 2))
    for i, j in pairs.tolist():
        common = shuffled[i] & shuffled[j]
        others = in_order(shuffled[i] ^ shuffled[j])
        rng.shuffle(others)
        n_for_first = len(shuffled[i]) - len(common)
        shuffled[i] = common.union(others[:n_for_first])
        shuffled[j] = common.union(others[n_for_first:])
    return shuffled
