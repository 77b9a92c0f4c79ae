"""Frequent itemsets and association rules, from baskets, from tables and over a hierarchy of items."""

from dmlib.association.apriori import Apriori
from dmlib.association.confirmation import confirm_rules, prune_rules, shuffle_baskets
from dmlib.association.constraints import total_price
from dmlib.association.hierarchy import mine_levels
from dmlib.association.notation import format_itemset, format_rules
from dmlib.association.tables import table_baskets

__all__ = [
    "Apriori",
    "confirm_rules",
    "format_itemset",
    "format_rules",
    "mine_levels",
    "prune_rules",
    "shuffle_baskets",
    "table_baskets",
    "total_price",
]
