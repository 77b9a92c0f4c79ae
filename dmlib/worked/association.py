"""Apriori on the board: candidates and frequent itemsets size by size, and the rules of one itemset."""

from collections.abc import Iterator
from itertools import combinations, islice

from dmlib.association.apriori import Apriori
from dmlib.association.baskets import Itemset, in_order
from dmlib.association.candidates import missing_subset
from dmlib.association.constraints import Constraint, fixed_items
from dmlib.association.notation import format_itemset, format_rule
from dmlib.text.blocks import Block, Document, Step, Table, Text, cut_short, document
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
        return [_braces(candidate), "–", f"pruned: {_braces(subset)} is not frequent"]
    return [_braces(candidate), count, "frequent" if count >= model.min_count_ else "too rare"]


def _pass(model: Apriori, k: int, first: list[tuple[Itemset, int | None]], total: int) -> Iterator[Block]:
    how = "count each item" if k == 1 else f"join L{k - 1} with itself, prune, and count what is left"
    yield Step(f"Pass {k}. C{k}: {how}")
    yield Table(["candidate", "count", "verdict"], (_row(model, *pair) for pair in first[: _shown(total)]))
    yield from cut_short(_shown(total), total, "candidates")
    level = model.levels_[k - 1] if k <= len(model.levels_) else {}
    if 0 < len(level) <= MOST_ROWS:
        yield Text(f"L{k} = {{}}", ", ".join(map(_braces, level)))
    else:
        yield Text(f"L{k} has {len(level):,} itemsets." if level else f"L{k} is empty.")


def _ending(model: Apriori, passes: int) -> Text:
    if passes > len(model.levels_):
        reason = "Nothing is left to join"
    elif passes == model.max_length:
        reason = "`max_length` allows no larger itemsets"
    else:
        reason = f"No two itemsets of L{passes} can be joined"
    return Text(f"{reason}, so the search ends. Frequent itemsets in all: **{len(model.itemsets_):,}**.")


@narrate_fit.register
def _fit(model: Apriori) -> Document:
    threshold = "With {} baskets and a minimum support of {}%, an itemset needs a count of at least {}."
    percent = significant(100 * float(model.min_support))
    blocks: list[Block] = [Text(threshold, f"{model.n_baskets_:,}", percent, f"{model.min_count_:,}")]
    summary = []
    for k, candidates in enumerate(model.passes(), start=1):
        first = list(islice(candidates, MOST_ROWS))
        counts = [count for _, count in first] + [count for _, count in candidates]
        frequent = sum(count is not None and count >= model.min_count_ for count in counts)
        summary.append([k, len(counts), counts.count(None), frequent])
        if k <= MOST_PASSES:
            blocks += _pass(model, k, first, len(counts))
    if len(summary) > MOST_PASSES or any(total > MOST_ROWS for _, total, *_ in summary):
        blocks += [Step("All the passes"), Table(["size", "candidates", "pruned", "frequent"], summary)]
    return document(blocks, _ending(model, len(summary)), conclusion=sum(row[-1] for row in summary))


@narrate_prediction.register
def _rules_of(model: Apriori, itemset: Constraint) -> Document:
    """``explain(model, itemset)``: each way to split a frequent itemset into a body and a head."""
    named = fixed_items("itemset", itemset, model.item_counts_) or frozenset()
    counts = model.itemsets_.set_index("itemset")["count"].to_dict()
    n = model.n_baskets_
    items = tuple(in_order(named))
    if len(items) < 2:
        raise ValueError("A rule needs an itemset of at least two items, such as {'bread', 'milk'}.")
    if named not in counts:
        raise ValueError(f"{_braces(items)} is not among the frequent itemsets, so it gives no rules.")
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
        Text("All {} rules from {} have its support, {}.", f"{total:,}", _braces(items), ratio(both, n)),
        Text(
            "Confidence divides the itemset's count by the body's. Lift divides that by the head's support."
        ),
        Table(["rule", "confidence", "head's support", "lift"], rows),
        cut_short(len(rows), total, "rules"),
        conclusion=confidences,
    )
