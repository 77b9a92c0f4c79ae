"""Checks on Apriori's thresholds, and limits that stop a search before it uses all the memory."""

from dataclasses import dataclass
from math import comb
from numbers import Real

from dmlib.association.baskets import Level
from dmlib.association.candidates import number_of_joins
from dmlib.engines.bitsets import BasketCounter
from dmlib.text.language import marked
from dmlib.text.messages import message
from dmlib.validation import check_count, check_limit

CANDIDATES_PER_ITEMSET = 10  # one pass may have this many times max_itemsets candidates


def _is_proportion(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and 0 <= float(value) <= 1


def check_confidence(min_confidence: float) -> None:
    """Insist on a proportion from 0 to 1."""
    if not _is_proportion(min_confidence):
        template = marked(
            "min_confidence is a proportion from 0 to 1, not {min_confidence!r}. Write 0.05 for 5%."
        )
        raise ValueError(message(template, min_confidence=min_confidence))


@dataclass(frozen=True)
class SearchLimits:
    """The parameters of an :class:`Apriori`. They are checked when this object is made."""

    min_support: float
    max_length: int | None
    max_itemsets: int

    def __post_init__(self) -> None:
        if not _is_proportion(self.min_support):
            template = marked(
                "min_support is a proportion from 0 to 1, not {min_support!r}. Write 0.05 for 5%, or 5 / "
                "len(baskets) for a count of 5."
            )
            raise ValueError(message(template, min_support=self.min_support))
        if self.min_support == 0:
            template = marked(
                "min_support must be above 0, or itemsets that nobody bought would be frequent."
            )
            raise ValueError(message(template))
        check_count("max_itemsets", self.max_itemsets)
        check_limit("max_length", self.max_length)

    def check_itemsets(self, n_frequent: int) -> None:
        """Stop if this number of frequent itemsets is too large."""
        if n_frequent > self.max_itemsets:
            template = marked(
                "At min_support={min_support}, more than {max_itemsets} itemsets are frequent. Raise "
                "min_support, or set a small max_length; or raise max_itemsets, if you have the time and "
                "the memory."
            )
            raise ValueError(message(template, min_support=self.min_support, max_itemsets=self.max_itemsets))

    def check_before_search(self, baskets: BasketCounter, min_count: int) -> None:
        """Stop if one long frequent itemset already has too many subsets, since all of them are frequent."""
        length = len(baskets.greedy_itemset(min_count))
        longest = min(length, self.max_length or length)
        self.check_itemsets(sum(comb(length, k) for k in range(1, longest + 1)))

    def check_candidates(self, frequent: Level) -> None:
        """Stop if joining these itemsets would make too many candidates."""
        n_candidates = number_of_joins(frequent)
        if n_candidates > CANDIDATES_PER_ITEMSET * self.max_itemsets:
            template = marked(
                "At min_support={min_support}, one pass has {n_candidates} candidates. Raise min_support, "
                "or set a small max_length; or raise max_itemsets, if you have the time and the memory."
            )
            raise ValueError(message(template, min_support=self.min_support, n_candidates=n_candidates))
