"""Apriori step by step: the candidates and frequent itemsets of each size, and the rules of one itemset."""

from collections.abc import Iterator
from itertools import combinations, islice

from dmlib.association.apriori import Apriori
from dmlib.association.baskets import Itemset, in_order
from dmlib.association.candidates import missing_subset
from dmlib.association.constraints import Constraint, fixed_items
from dmlib.association.notation import format_itemset, format_rule
from dmlib.text.blocks import Block, Document, Step, Table, Text, cut_short, document
from dmlib.text.messages import message
from dmlib.text.notation import decimal, ratio, significant
from dmlib.worked.dispatch import narrate_fit, narrate_prediction

MOST_ROWS = 30  # of a table that is shown whole
FIRST_ROWS = 8  # of one that is not
MOST_PASSES = 5


def _braces(itemset: Itemset) -> str:
    return f"{{{format_itemset(itemset)}}}"


def _shown(total: int) -> int:
    return total if total <= MOST_ROWS else FIRST_ROWS


def _row(model: Apriori, candidate: Itemset, count: int | None) -> list[object]:
    if count is None:
        subset = missing_subset(candidate, model.levels_[len(candidate) - 2])
        return [_braces(candidate), "–", Text("pruned: {subset} is not frequent", subset=_braces(subset))]
    return [
        _braces(candidate),
        count,
        Text("frequent") if count >= model.min_count_ else Text("not frequent"),
    ]


def _pass(model: Apriori, k: int, first: list[tuple[Itemset, int | None]], total: int) -> Iterator[Block]:
    if k == 1:
        yield Step("Pass 1. C1: count each item")
    else:
        yield Step("Pass {k}. C{k}: join L{previous} with itself, prune, and count", k=k, previous=k - 1)
    header = [Text("candidate"), Text("count"), Text("verdict")]
    yield Table(header, (_row(model, *pair) for pair in first[: _shown(total)]))
    yield from cut_short(_shown(total), total)
    level = model.levels_[k - 1] if k <= len(model.levels_) else {}
    if 0 < len(level) <= MOST_ROWS:
        yield Text("L{k} = {itemsets}", k=k, itemsets=", ".join(map(_braces, level)))
    elif level:
        yield Text("L{k} has {count} itemsets.", k=k, count=len(level))
    else:
        yield Text("L{k} is empty.", k=k)


def _ending(model: Apriori, passes: int) -> Text:
    if passes > len(model.levels_):
        return Text("No itemsets remain to be joined, so the search ends.")
    if passes == model.max_length:
        return Text("`max_length` allows no larger itemsets, so the search ends.")
    return Text("No two itemsets of L{k} can be joined, so the search ends.", k=passes)


@narrate_fit.register
def _fit(model: Apriori) -> Document:
    blocks: list[Block] = [
        Text(
            "With {n} baskets and a minimum support of {percent}%, the minimum count is {count}.",
            n=model.n_baskets_,
            percent=significant(100 * float(model.min_support)),
            count=model.min_count_,
        )
    ]
    summary = []
    for k, candidates in enumerate(model.passes(), start=1):
        first = list(islice(candidates, MOST_ROWS))
        counts = [count for _, count in first] + [count for _, count in candidates]
        frequent = sum(count is not None and count >= model.min_count_ for count in counts)
        summary.append([k, len(counts), counts.count(None), frequent])
        if k <= MOST_PASSES:
            blocks += _pass(model, k, first, len(counts))
    if len(summary) > MOST_PASSES or any(total > MOST_ROWS for _, total, *_ in summary):
        header = [Text("size"), Text("candidates"), Text("pruned"), Text("frequent")]
        blocks += [Step("Summary of the passes"), Table(header, summary)]
    found = sum(row[-1] for row in summary)
    result = Text("The number of frequent itemsets is **{count}**.", count=found)
    return document(blocks, _ending(model, len(summary)), result, conclusion=found)


@narrate_prediction.register
def _rules_of(model: Apriori, itemset: Constraint) -> Document:
    """``explain(model, itemset)``: each way to split a frequent itemset into a body and a head."""
    named = fixed_items("itemset", itemset, model.item_counts_) or frozenset()
    counts = model.itemsets_.set_index("itemset")["count"].to_dict()
    n = model.n_baskets_
    items = tuple(in_order(named))
    if len(items) < 2:
        raise ValueError(
            message("A rule needs an itemset of at least two items, such as {{'bread', 'milk'}}.")
        )
    if named not in counts:
        raise ValueError(
            message(
                "{itemset} is not among the frequent itemsets, so it gives no rules.", itemset=_braces(items)
            )
        )
    both = counts[named]
    total = 2 ** len(items) - 2
    rows = []
    confidences = {}
    bodies = (frozenset(body) for k in range(len(items) - 1, 0, -1) for body in combinations(items, k))
    for body in islice(bodies, _shown(total)):
        head = named - body
        confidences[body] = both / counts[body]
        confidence = f"{ratio(both, counts[body])} = {decimal(confidences[body])}"
        lift = decimal(confidences[body] * n / counts[head])
        rows.append([format_rule(body, head), confidence, ratio(counts[head], n), lift])
    return document(
        Text(
            "All {total} rules from {itemset} have the support {support}.",
            total=total,
            itemset=_braces(items),
            support=ratio(both, n),
        ),
        Text(
            "The confidence is the count of the itemset divided by the count of the body. "
            "The lift is the confidence divided by $s(Y)$, the support of the head."
        ),
        Table([Text("rule"), Text("confidence"), Text("$s(Y)$"), Text("lift")], rows),
        cut_short(len(rows), total),
        conclusion=confidences,
    )
