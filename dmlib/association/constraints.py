"""Constraints on the bodies and heads of rules (lecture 1)."""

import math
from collections.abc import Callable, Container, Hashable, Iterable, Mapping
from functools import cache

import numpy as np

from dmlib.association.baskets import Item, Itemset, exact, in_order
from dmlib.text.language import marked
from dmlib.text.messages import message
from dmlib.validation import check_number

Constraint = Hashable | Iterable[Item] | Callable[[frozenset], bool] | None


def fixed_items(side: str, constraint: Constraint, known: Container[Item]) -> frozenset | None:
    """The items that a constraint names, or None if it is a function or absent. One item needs no list."""
    if constraint is None or callable(constraint):
        return None
    if isinstance(constraint, Iterable) and not isinstance(constraint, str):
        items = frozenset(constraint)
    else:
        items = frozenset([constraint])
    if not items:
        raise ValueError(message("{parameter} needs at least one item.", parameter=side))
    if unknown := [item for item in in_order(items) if item not in known]:
        template = marked("No basket holds {item!r}, which is named in {parameter}: check its spelling.")
        raise ValueError(message(template, item=unknown[0], parameter=side))
    return items


def first_heads(
    itemset: frozenset, items: Itemset, body: frozenset | None, head: frozenset | None
) -> list[Itemset]:
    """The heads to try first: each of the itemset's ``items`` or, if a side is fixed, the only possible head."""
    if head:
        return [tuple(head)] if head < itemset else []
    if body:
        return [tuple(itemset - body)] if body < itemset else []
    return list(zip(items))


def satisfies(sides: np.ndarray, constraint: Constraint) -> np.ndarray:
    """Which of these bodies or heads satisfy a function, or equal a frozenset. All satisfy None."""
    if constraint is None:
        return np.ones(len(sides), dtype=bool)
    # Many rules have the same side, so the function's answers are cached.
    test = cache(lambda side: constraint(side) if callable(constraint) else side == constraint)
    return np.array([bool(test(side)) for side in sides], dtype=bool)


def total_price(
    prices: Mapping[Item, float], *, at_least: float = 0, at_most: float = math.inf
) -> Callable[[frozenset], bool]:
    """A constraint for a rule's body or head: its items' prices add up to between these limits, both included.

    >>> from dmlib.association import total_price
    >>> cheap = total_price({"ink": 0.1, "paper": 0.2, "printer": 90}, at_most=0.3)
    >>> cheap({"ink", "paper"}), cheap({"printer"})
    (True, False)
    """
    check_number("at_least", at_least, 0)
    check_number("at_most", at_most, at_least)
    for item, price in prices.items():
        check_number(message("The price of {item!r}", item=item), price, 0, 1e15)
    price_of = {item: exact(price) for item, price in prices.items()}
    low = math.inf if at_least == math.inf else exact(at_least)
    high = math.inf if at_most == math.inf else exact(at_most)

    def within_limits(itemset: frozenset) -> bool:
        if unpriced := itemset - price_of.keys():
            raise ValueError(message("There is no price for {item!r}.", item=in_order(unpriced)[0]))
        return low <= sum(price_of[item] for item in itemset) <= high

    return within_limits
