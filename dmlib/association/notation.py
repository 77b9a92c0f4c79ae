"""Itemsets and rules as text. The items are sorted, since a set's own order changes from run to run."""

from collections.abc import Iterable

import pandas as pd

from dmlib.association.baskets import Item, in_order
from dmlib.text.messages import message
from dmlib.validation import check_choice


def format_itemset(itemset: Iterable[Item]) -> str:
    """The items in order, between commas.

    >>> from dmlib.association import format_itemset
    >>> format_itemset({"milk", "bread"})
    'bread, milk'
    """
    return ", ".join(map(str, in_order(itemset)))


def format_rule(body: Iterable[Item], head: Iterable[Item]) -> str:
    """The text ``body => head``."""
    return f"{format_itemset(body)} => {format_itemset(head)}"


def _percent(proportion: float) -> str:
    """One decimal, or more if one decimal would wrongly show 0% or 100%."""
    places = next((k for k in range(1, 9) if 0 < round(100 * proportion, k) < 100), 0)
    return f"{100 * proportion:.{places}f}".removesuffix(".0") + "%"


def format_rules(rules: pd.DataFrame, *measures: str) -> str:
    """One line for each rule, ``body => head [support, confidence]``, followed by any measures named.

    >>> from dmlib.association import Apriori, format_rules
    >>> print(format_rules(Apriori(0.5).fit(map(set, ["ABC", "AC", "AD", "BEF"])).rules(0.5), "lift"))
    A => C [50%, 66.7%]  lift 1.33
    C => A [50%, 100%]  lift 1.33
    """
    for name in measures:
        check_choice(message("A measure"), name, rules.columns.drop(["antecedent", "consequent"]))
    styles = {"count": "d", "leverage": "z.4f"}
    return "\n".join(
        f"{format_rule(rule['antecedent'], rule['consequent'])} "
        f"[{_percent(rule['support'])}, {_percent(rule['confidence'])}]"
        + "".join(f"  {name} {rule[name]:{styles.get(name, 'z.2f')}}" for name in measures)
        for rule in rules.to_dict("records")
    )
