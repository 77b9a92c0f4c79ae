"""Frequent itemsets and association rules."""

from collections.abc import Callable, Iterator
from functools import partial

import pandas as pd
from mlxtend.frequent_patterns import apriori, association_rules, fpgrowth
from mlxtend.preprocessing import TransactionEncoder

from benchmarks.case import Case
from benchmarks.workloads import baskets, table
from dmlib import association as dm
from dmlib import datasets

Baskets = list[list[str]]
SUPPORTS = {"retail": 0.02, "churn": 0.15}


def _one_hot(given: Baskets) -> pd.DataFrame:
    encoder = TransactionEncoder()
    return pd.DataFrame(encoder.fit_transform(given), columns=encoder.columns_)


def _mining(data: str, times: int) -> Iterator[Case]:
    """dmlib always starts from the baskets. mlxtend needs a one-hot table, which it is given or must make."""
    support = SUPPORTS[data]
    miners = [fpgrowth, partial(apriori, low_memory=True)]
    miners += [apriori] if times == 1 else []  # at ten times, its arrays would not fit a small machine

    def prepare() -> tuple[Baskets, pd.DataFrame]:
        return baskets(data, times), _one_hot(baskets(data, times))

    def ours(given: tuple[Baskets, pd.DataFrame]) -> int:
        return len(dm.Apriori(support).fit(given[0]).itemsets_)

    def theirs(miner: Callable, is_ready: bool, given: tuple[Baskets, pd.DataFrame]) -> int:
        return len(miner(given[1] if is_ready else _one_hot(given[0]), support))

    for name, is_ready in [("Apriori, peer's table ready", True), ("Apriori, both from baskets", False)]:
        peers = [partial(theirs, miner, is_ready) for miner in miners]
        yield Case(name, data, prepare, ours, peers, 0.33, 0, core=is_ready)


def _rules(times: int) -> Iterator[Case]:
    retail = partial(baskets, "retail", times)

    def model() -> dm.Apriori:
        return dm.Apriori(SUPPORTS["churn"]).fit(baskets("churn", times))

    def rules() -> tuple[pd.DataFrame, Baskets]:
        return dm.Apriori(SUPPORTS["retail"]).fit(retail()).rules(0.2), retail()

    def within_a_price(fitted: dm.Apriori) -> pd.DataFrame:
        return fitted.rules(0.9, body=dm.total_price(dict.fromkeys(fitted.item_counts_, 1), at_most=2))

    if times == 1:  # the number of rules does not grow with the rows
        yield Case(
            "Apriori, rules",
            "churn",
            lambda: (model(), fpgrowth(_one_hot(baskets("churn", 1)), SUPPORTS["churn"])),
            lambda mined: len(mined[0].rules(0.8)),
            [lambda mined: len(association_rules(mined[1], min_threshold=0.8))],
            tolerance=0.001,  # mlxtend compares rounded confidences with the threshold
        )
        yield Case(
            "Apriori, closed and maximal", "churn", model, lambda fitted: (fitted.closed(), fitted.maximal())
        )
        yield Case("total_price", "churn", model, within_a_price)
        yield Case("format_rules", "retail", lambda: rules()[0], dm.format_rules, also=["format_itemset"])
    yield Case("prune_rules", "retail", rules, lambda given: dm.prune_rules(*given))
    yield Case("confirm_rules", "retail", rules, lambda given: dm.confirm_rules(*given))


def cases(times: int) -> Iterator[Case]:
    for data in SUPPORTS:
        yield from _mining(data, times)
    yield from _rules(times)
    yield Case("shuffle_baskets", "retail", partial(baskets, "retail", times), dm.shuffle_baskets)
    yield Case("table_baskets", "churn", partial(table, "churn", times), dm.table_baskets)
    yield Case(
        "mine_levels",
        "retail",
        lambda: (list(datasets.journey_baskets()["item_ids"]) * times, datasets.journey_items()),
        lambda given: dm.mine_levels(given[0], given[1], {"department": 0.05, "product_category": 0.02}),
    )
