"""Exercises on frequent itemsets and association rules."""

from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import combinations
from typing import Any

import pandas as pd
from numpy.random import RandomState

from dmlib.association import Apriori, format_itemset, table_baskets
from dmlib.association.candidates import join, missing_subset
from dmlib.datasets import churn, journey_baskets, journey_items
from dmlib.exercises import Analyse, ByHand, Data, Explain, Implement, Number, Record, SetOf, Whole, require
from dmlib.exercises.forms import LETTERS
from dmlib.exercises.sampling import sample_rows
from dmlib.worked import Document, Table, Text, document, explain

TITLE = "Association rules"

ITEMSETS = SetOf(LETTERS)
SNACKS = ["cake", "coffee", "juice", "toast", "water"]


def draw_baskets(rng: RandomState, items: Iterable[str], n: int) -> list[list[str]]:
    names = list(items)
    return [sorted(rng.choice(names, rng.randint(2, len(names)), replace=False).tolist()) for _ in range(n)]


def count(baskets: list[list[str]], items: Iterable[str]) -> int:
    return sum(set(items) <= set(basket) for basket in baskets)


def draw_rule(rng: RandomState) -> Data:
    first, second, third = rng.permutation(SNACKS)[:3].tolist()
    data = Data(baskets=draw_baskets(rng, SNACKS, 10), body=sorted([first, second]), head=[third])
    require(count(data.baskets, data.body + data.head) >= 2 and count(data.baskets, data.head) < 10)
    return data


def rule_measures(data: Data, *, reverse: bool = False) -> dict[str, float]:
    body, head = (data.head, data.body) if reverse else (data.body, data.head)
    rule = Apriori(0.1).fit(data.baskets).rules(0, body=body, head=head).iloc[0]
    return {name: rule[name] for name in ("support", "confidence", "lift")}


def support(data: Data, items: list[str]) -> float:
    return count(data.baskets, items) / len(data.baskets)


def rule_working(data: Data) -> Document:
    return document(
        explain(Apriori(0.1).fit(data.baskets), data.body + data.head),
        Text(
            "Your rule is the row {body} => {head}.",
            body=format_itemset(data.body),
            head=format_itemset(data.head),
        ),
    )


def mined(data: Data, extra: int = 0) -> Apriori:
    return Apriori((data.min_count + extra) / len(data.baskets)).fit(data.baskets)


def larger_itemsets(model: Apriori) -> list[tuple[str, ...]]:
    return [itemset for level in model.levels_[1:] for itemset in level]


def draw_search(rng: RandomState) -> Data:
    data = Data(baskets=draw_baskets(rng, "ABCDE", 7), min_count=3)
    model = mined(data)
    require(len(model.levels_) == 3 and len(larger_itemsets(model)) <= 8)
    return data


def uncounted_triples(data: Data) -> list[tuple[str, ...]]:
    model = mined(data)
    return [*model.levels_[1], *(triple for triple, n in list(model.passes())[2] if n is not None)]


def draw_triples(rng: RandomState) -> Data:
    """The four triples of a candidate that is not pruned, and four other triples."""
    kept = sorted(rng.choice(list("ABCDEF"), 4, replace=False).tolist())
    others = [triple for triple in combinations("ABCDEF", 3) if not set(triple) <= set(kept)]
    triples = [*combinations(kept, 3), *(others[i] for i in rng.permutation(len(others))[:4])]
    data = Data(L3=sorted(map(list, triples)))
    require(2 <= len(join_and_prune(data)["joined"]) <= 4)
    return data


def has_all_subsets(candidate: Iterable[str], data: Data) -> bool:
    return all(list(triple) in data.L3 for triple in combinations(candidate, 3))


def join_and_prune(data: Data, *, any_overlap: bool = False) -> dict[str, list[Any]]:
    unions = {tuple(sorted({*a, *b})) for a, b in combinations(data.L3, 2)}
    joined = sorted(u for u in unions if len(u) == 4) if any_overlap else list(join(map(tuple, data.L3)))
    return {"joined": joined, "kept": [c for c in joined if has_all_subsets(c, data)]}


def join_working(data: Data) -> Document:
    rows = []
    for c in join(map(tuple, data.L3)):
        verdict = Text("kept: its four triples are in L3")
        if not has_all_subsets(c, data):
            triple = "".join(missing_subset(c, set(map(tuple, data.L3))))
            verdict = Text("pruned: {triple} is not in L3", triple=triple)
        rows.append([f"{''.join(c[:3])}, {''.join(c[:2] + c[3:])}", "".join(c), verdict])
    return document(
        Text(
            "Join the triples that have the same first two items. Then check each candidate's other triples."
        ),
        Table([Text("join"), Text("candidate"), Text("verdict")], rows),
    )


def draw_summary(rng: RandomState) -> Data:
    data = Data(baskets=draw_baskets(rng, "ABCDE", 5), min_count=2)
    require(8 <= len(mined(data).itemsets_) <= 11)
    return data


def summaries(data: Data) -> dict[str, list[frozenset[str]]]:
    model = mined(data)
    return {"closed": list(model.closed()["itemset"]), "maximal": list(model.maximal()["itemset"])}


def longest_as_maximal(data: Data) -> dict[str, Any]:
    return summaries(data) | {"maximal": list(mined(data).levels_[-1])}


def maximal_not_closed(data: Data) -> dict[str, Any]:
    right = summaries(data)
    return right | {"closed": [itemset for itemset in right["closed"] if itemset not in right["maximal"]]}


def summary_working(data: Data) -> Document:
    table, right, rows = mined(data).itemsets_, summaries(data), []
    counts = dict(zip(table["itemset"], table["count"], strict=True))
    for itemset, n in counts.items():
        largest = max((m for other, m in counts.items() if itemset < other), default="–")
        kind = Text("closed") if itemset in right["closed"] else Text("neither")
        if itemset in right["maximal"]:
            kind = Text("closed and maximal")
        rows.append([format_itemset(itemset), n, largest, kind])
    return document(
        Text(
            "List the frequent itemsets. Compare each count with the largest count among its frequent supersets."
        ),
        Table([Text("itemset"), Text("count"), Text("largest"), Text("type")], rows),
    )


def rule_confidence(baskets: list[list[str]], body: list[str], head: list[str]) -> float:
    """The confidence of body => head, from 0 to 1."""
    with_body = [set(basket) for basket in baskets if set(body) <= set(basket)]
    return sum(set(head) <= basket for basket in with_body) / len(with_body)


def draw_confidence_call(rng: RandomState) -> tuple[Any, ...]:
    baskets, items, cut = (
        draw_baskets(rng, "ABCDE", 6),
        rng.permutation(list("ABCDE")).tolist(),
        rng.randint(1, 3),
    )
    require(count(baskets, items[:3]) > 0)
    return baskets, items[:cut], items[cut:3]


def frequent_pairs(baskets: list[list[str]], min_count: int) -> list[tuple[str, str]]:
    """The pairs of different items that are together in at least min_count baskets."""
    items = sorted({item for basket in baskets for item in basket})
    pairs = [(a, b) for a in items for b in items if a < b]
    return [(a, b) for a, b in pairs if sum(a in basket and b in basket for basket in baskets) >= min_count]


def counted_pairs(baskets: Iterable[Iterable[str]], min_count: int) -> list[tuple[str, str]]:
    counts = Counter(pair for basket in baskets for pair in combinations(basket, 2))
    return [(a, b) for (a, b), n in counts.items() if n >= min_count and a != b]


def draw_pairs_call(rng: RandomState) -> tuple[Any, ...]:
    baskets = [rng.choice(list("ABCD"), rng.randint(2, 6)).tolist() for _ in range(6)]
    min_count = rng.randint(2, 4)
    require(frequent_pairs(baskets, min_count))
    return baskets, min_count


@cache
def common_goods() -> list[list[str]]:
    """The published baskets, reduced to the 15 most common categories. Empty baskets are removed."""
    category = journey_items()["product_category"].str.lower().to_dict()
    baskets = [{category[item] for item in items} for items in journey_baskets()["item_ids"]]
    common = {name for name, _ in Counter(name for basket in baskets for name in basket).most_common(15)}
    return [sorted(basket & common) for basket in baskets if basket & common]


def draw_receipts(rng: RandomState) -> Data:
    baskets = [common_goods()[i] for i in rng.permutation(len(common_goods()))[:200]]
    lines = [(number, name) for number, basket in enumerate(baskets, start=1) for name in basket]
    return Data(lines=pd.DataFrame(lines, columns=["basket", "category"]))


def analyse_receipts(data: Data) -> dict[str, float]:
    from dmlib.association import Apriori

    baskets = data.lines.groupby("basket")["category"].agg(list)
    model = Apriori(min_support=0.05).fit(baskets)
    rules = model.rules(min_confidence=0.4)
    return {"itemsets": len(model.itemsets_), "rules": len(rules), "best_lift": rules["lift"].max()}


def mistaken_report(data: Data, by: str = "lift", max_head: int | None = None) -> dict[str, float]:
    model = Apriori(0.05).fit(data.lines.groupby("basket")["category"].agg(list))
    rules = model.rules(0.4, max_head=max_head)
    require(len(rules))
    return {
        "itemsets": len(model.itemsets_),
        "rules": len(rules),
        "best_lift": rules["lift"][rules[by].idxmax()],
    }


def churn_rules(table: pd.DataFrame) -> pd.DataFrame:
    baskets = table_baskets(table, bins={"tenure": [12, 36]})
    rules = Apriori(0.05).fit(baskets).rules(0, head={"churn=Yes"}).sort_values("confidence", ascending=False)
    require(len(rules) > 1 and rules["confidence"].iloc[0] > rules["confidence"].iloc[1])
    return rules


def draw_customers(rng: RandomState) -> Data:
    table = churn()[["internet_service", "payment_method", "tenure", "churn"]]
    mining, held_out = sample_rows(rng, table, 240, 240)
    data = Data(mining=mining, held_out=held_out)
    body = churn_rules(mining)["antecedent"].iloc[0]
    require(sum(body <= row for row in table_baskets(held_out, bins={"tenure": [12, 36]})) >= 10)
    return data


def analyse_cancellations(data: Data) -> dict[str, float]:
    from dmlib.association import Apriori, table_baskets

    cuts = {"tenure": [12, 36]}
    model = Apriori(min_support=0.05).fit(table_baskets(data.mining, bins=cuts))
    rules = model.rules(min_confidence=0, head={"churn=Yes"})
    best = rules.loc[rules["confidence"].idxmax()]
    matching = [row for row in table_baskets(data.held_out, bins=cuts) if best["antecedent"] <= row]
    cancelled = sum("churn=Yes" in row for row in matching)
    return {"mined": best["confidence"], "held_out": cancelled / len(matching)}


def best_of_each_sample(data: Data) -> dict[str, float]:
    samples = {"mined": data.mining, "held_out": data.held_out}
    return {name: churn_rules(rows)["confidence"].iloc[0] for name, rows in samples.items()}


def held_out_support(data: Data) -> dict[str, float]:
    best, rows = churn_rules(data.mining).iloc[0], table_baskets(data.held_out, bins={"tenure": [12, 36]})
    whole = best["antecedent"] | best["consequent"]
    return {"mined": best["confidence"], "held_out": sum(whole <= row for row in rows) / len(rows)}


EXERCISES = [
    ByHand(
        name="measure_a_rule",
        title="Support, confidence and lift",
        statement="""
            The `data.baskets` below are ten invented orders at a café, one on each line. Find the support and
            the confidence, each from 0 to 1, and the lift of the rule `data.body` => `data.head`. Work in
            fractions, and round only at the end.
        """,
        hint="You need three counts: the orders with both items of the body, with the head, and with all three.",
        generate=draw_rule,
        solution=rule_measures,
        working=rule_working,
        form=Record(
            {"support": Number(decimals=2), "confidence": Number(decimals=2), "lift": Number(decimals=2)}
        ),
        labels=["support", "confidence", "lift"],
        partial_credit=False,
        mistakes={
            "This is the confidence of the reverse rule: divide by the body's count, not the head's.": (
                lambda data: rule_measures(data, reverse=True)
            ),
            "This is the support of the body alone. A rule's support counts the baskets with body and head.": (
                lambda data: rule_measures(data) | {"support": support(data, data.body)}
            ),
            "Lift divides the confidence by the support of the head, not of the body.": (
                lambda data: (
                    (right := rule_measures(data)) | {"lift": right["confidence"] / support(data, data.body)}
                )
            ),
            "The support is a proportion: divide the count by the number of baskets.": (
                lambda data: rule_measures(data) | {"support": count(data.baskets, data.body + data.head)}
            ),
        },
    ),
    ByHand(
        name="run_apriori",
        title="Apriori by hand",
        statement="""
            An itemset is frequent if it is in at least `data.min_count` of the invented `data.baskets`. Run
            Apriori, and give every frequent itemset that has **two or more** items. You may write each as one
            word, such as "AB" or "ABC".
        """,
        hint="Count the items, then the pairs of frequent items. Join, prune, and count the remaining triples.",
        generate=draw_search,
        solution=lambda data: larger_itemsets(mined(data)),
        working=lambda data: explain(mined(data)),
        form=ITEMSETS,
        mistakes={
            "An itemset whose count equals the minimum is frequent too.": (
                lambda data: larger_itemsets(mined(data, extra=1))
            ),
            "These are the frequent pairs. Continue: join them into triples, and count the triples.": (
                lambda data: list(mined(data).levels_[1])
            ),
            "A triple whose pairs are all frequent is only a candidate: count it in the baskets.": uncounted_triples,
            "These are only the largest itemsets. Include the frequent pairs too.": (
                lambda data: list(mined(data).levels_[-1])
            ),
        },
    ),
    ByHand(
        name="join_and_prune",
        title="Joining and pruning",
        statement="""
            The list `data.L3` has all the frequent itemsets with three items, each in alphabetical order.
            Give the candidates with four items that Apriori's join builds, as `"joined"`, and those of them
            that remain after pruning, as `"kept"`. You may write each itemset as one word, such as "ABCD".
        """,
        hint="Join two triples only if their first two items are equal. Each candidate has four triples to check.",
        generate=draw_triples,
        solution=join_and_prune,
        working=join_working,
        form=Record({"joined": ITEMSETS, "kept": ITEMSETS}),
        labels=["after the join", "after pruning"],
        mistakes={
            "Two items in common are not enough for a join: the first two items must be equal.": (
                lambda data: join_and_prune(data, any_overlap=True)
            ),
            "Nothing was pruned. Check all four triples of a candidate, not only the two that were joined.": (
                lambda data: dict.fromkeys(["joined", "kept"], join_and_prune(data)["joined"])
            ),
            "These are the candidates that pruning removes. Give those that it keeps.": lambda data: (
                (right := join_and_prune(data))
                | {"kept": [c for c in right["joined"] if c not in right["kept"]]}
            ),
        },
    ),
    ByHand(
        name="closed_and_maximal",
        title="Closed and maximal itemsets",
        statement="""
            An itemset is frequent if it is in at least `data.min_count` of the invented `data.baskets`. Which
            frequent itemsets are closed, and which are maximal? You may write each itemset as one word, such
            as "BC". Do not include the empty set.
        """,
        hint="List the frequent itemsets with their counts. For each, look at those that have one item more.",
        generate=draw_summary,
        solution=summaries,
        working=summary_working,
        form=Record({"closed": ITEMSETS, "maximal": ITEMSETS}),
        labels=["closed itemsets", "maximal itemsets"],
        mistakes={
            "The two are swapped. Closed: no superset has the same count. Maximal: no superset is frequent.": (
                lambda data: dict(zip(["maximal", "closed"], summaries(data).values(), strict=True))
            ),
            "Maximal does not mean longest: a short itemset is maximal if no superset is frequent.": (
                longest_as_maximal
            ),
            "Every maximal itemset is closed as well: put it in both lists.": maximal_not_closed,
        },
    ),
    Implement(
        name="rule_confidence",
        only="practice",
        title="The confidence of any rule",
        statement="""
            Each basket is a list of items, and so are `body` and `head`. Return the confidence of the rule
            body => head. At least one basket contains the whole body.
        """,
        hint="`set(body) <= set(basket)` says whether a basket contains every item of the body.",
        generate=draw_confidence_call,
        solution=rule_confidence,
        form=Number(decimals=4),
        mistakes={
            "This is the support: divide by the baskets that contain the body, not by all of them.": (
                lambda baskets, body, head: count(baskets, body + head) / len(baskets)
            ),
            "This is the reverse rule: divide by the body's count, not the head's.": (
                lambda baskets, body, head: rule_confidence(baskets, head, body)
            ),
            "The numerator must count the baskets that contain the body as well as the head.": (
                lambda baskets, body, head: count(baskets, head) / count(baskets, body)
            ),
        },
    ),
    Implement(
        name="frequent_pairs",
        only="handout",
        title="Frequent pairs from raw receipts",
        statement="""
            Each basket lists its items in the order in which they were scanned, and an item may appear more
            than once. Return the pairs of different items that are together in at least `min_count` baskets,
            each once, as a tuple. The order of the pairs, and within a pair, does not matter.
        """,
        hint="`sorted(set(basket))` removes repeated items and sorts the others.",
        generate=draw_pairs_call,
        solution=frequent_pairs,
        form=ITEMSETS,
        mistakes={
            "A pair whose count equals min_count is frequent too.": (
                lambda baskets, min_count: frequent_pairs(baskets, min_count + 1)
            ),
            "An item scanned twice is counted twice: turn each basket into a set first.": (
                lambda baskets, min_count: counted_pairs(map(sorted, baskets), min_count)
            ),
            "A before B and B before A are counted separately: sort each basket first.": (
                lambda baskets, min_count: counted_pairs(map(dict.fromkeys, baskets), min_count)
            ),
        },
    ),
    Analyse(
        name="mine_receipts",
        title="Mining your own receipts",
        statement="""
            `data.lines` is your sample of the published retail data, reduced to 15 categories, with one row for
            each category in each basket. Group the rows into baskets (pandas' `groupby` can do it), and mine them
            with `Apriori`, from `dmlib.association`, at a minimum support of 5% and a minimum confidence of 40%.
            Report the number of frequent `"itemsets"` of all sizes, the number of `"rules"` with heads of any size,
            and the `"best_lift"`, the highest lift among those rules.
        """,
        hint='Group the rows by `"basket"`, take the column `"category"`, and finish with `.agg(list)`.',
        generate=draw_receipts,
        solution=analyse_receipts,
        form=Record({"itemsets": Whole(), "rules": Whole(), "best_lift": Number(decimals=2)}),
        mistakes={
            "This is the lift of the rule with the highest confidence. Rank the rules by lift instead.": (
                lambda data: mistaken_report(data, by="confidence")
            ),
            "These are only the rules with one item in the head: do not set `max_head`.": (
                lambda data: mistaken_report(data, max_head=1)
            ),
        },
    ),
    Analyse(
        name="best_rule_held_out",
        title="Testing the best rule",
        statement="""
            `data.mining` and `data.held_out` are your own samples of IBM's fictional telephone customers. Turn
            their rows into baskets with `table_baskets`, from `dmlib.association`, dividing `tenure` at 12 and 36
            (a value equal to a limit belongs to the interval above it). In `data.mining`, at a minimum support of
            5%, consider the rules whose head is exactly `churn=Yes`, and find the one with the highest
            confidence. Report that one rule's confidence, from 0 to 1, in each sample: `"mined"` and
            `"held_out"`.
        """,
        hint="Do not mine the second sample. Among its rows that contain the body, count those that cancelled.",
        generate=draw_customers,
        solution=analyse_cancellations,
        form=Record({"mined": Number(decimals=3), "held_out": Number(decimals=3)}),
        mistakes={
            "This chooses a new rule in `data.held_out`: measure the rule that you already chose.": best_of_each_sample,
            "The second number is the rule's support: divide by the rows that contain its body.": held_out_support,
        },
    ),
    Explain(
        name="batteries_and_bread",
        only="practice",
        title="A rule with high confidence",
        statement="""
            In an invented shop, 92% of all baskets contain bread. The manager finds the rule
            batteries => bread [4%, 90%], and plans to discount batteries in order to sell more bread. What does
            the rule really show? Would a lift much higher than 1 have been enough to justify such a plan, and why?
        """,
        hint="Compare the confidence with the proportion of all baskets that contain the head.",
        model_answer="""
            The lift is 0.90 / 0.92, about 0.98: people who buy batteries buy bread about as often as anyone
            else. The confidence is high only because bread is common. Even a high lift would show only that
            the two are bought together. A third factor, such as the size of the basket, could cause both, so the
            discount would have to be tested in an experiment.
        """,
        guide=[
            "Compares 90% with 92%, or finds a lift near 1, and concludes that the rule says almost nothing.",
            "Says that a high lift does not show a cause, giving a confounder or asking for an experiment.",
        ],
    ),
    Explain(
        name="pruning_by_price",
        only="handout",
        title="Pruning with a constraint",
        statement="""
            One analyst wants the frequent itemsets whose prices add up to at most 100 reais, and another those
            that add up to at least 100. Each plans to remove, at every pass of Apriori, the candidates that violate
            their constraint, so that these are never joined. All prices are positive. Whose result will be
            complete? Explain, and give a small example of what the other one loses.
        """,
        hint="What can happen to the total price when an item is added to an itemset?",
        model_answer="""
            The first analyst's result is complete. Adding an item increases the total. If an itemset costs more
            than 100, so does every superset. The constraint is anti-monotone, and removing that itemset loses
            nothing. The second analyst would remove two items of 60 reais each in the first pass, and never
            build their pair, which costs 120 and may be frequent. That constraint must be applied afterwards.
        """,
        guide=[
            "Says that 'at most' is safe, because every superset of an itemset above the limit is also above it.",
            "Gives an example in which itemsets below 100 have a union above 100, which the second analyst loses.",
        ],
    ),
]
