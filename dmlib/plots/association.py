"""Figures for itemsets and association rules."""

import textwrap
from collections.abc import Iterable
from itertools import combinations, islice
from math import comb
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import NullFormatter, PercentFormatter

from dmlib.association.apriori import Apriori
from dmlib.association.baskets import Itemset, as_sets, in_order
from dmlib.association.notation import format_itemset, format_rule
from dmlib.plots.display import step_through
from dmlib.plots.labels import grow, key, names_across, numbered, wrapped
from dmlib.plots.style import (
    BACKING,
    BARE_LEGEND,
    COLOURS,
    GREY,
    INK,
    box,
    figure,
    heading,
    legend_below,
    tint,
    write,
)
from dmlib.text.language import marked, translated
from dmlib.text.messages import message

BLUE, ORANGE, GREEN = COLOURS[:3]
MOST_ITEMS = 5  # a lattice of six items has twenty in a row
MOST_ARROWS = 20

Marks = dict[Itemset, tuple[str, int | None]]  # the kind of each marked itemset, and its count if known

# The box of each kind of itemset. Outlines and fills differ as well as colours.
LOOKS: dict[str, dict[str, Any]] = {
    marked("candidate"): {"fc": "white", "ec": INK, "lw": 1.5},
    marked("frequent"): {"fc": tint(BLUE, 0.35), "ec": BLUE, "lw": 1.5},
    marked("not frequent"): {"fc": tint(ORANGE, 0.15), "ec": ORANGE, "lw": 1.5, "ls": "--"},
    marked("pruned"): {"fc": "#DDDDDD", "ec": INK, "lw": 1.5, "ls": ":"},
    marked("closed"): {"fc": tint(GREEN, 0.3), "ec": GREEN, "lw": 3},
    marked("closed and maximal"): {"fc": INK, "ec": INK},
}


def basket_grid(baskets: Iterable[Iterable[Any]], body: Iterable[Any], head: Iterable[Any]) -> Axes:
    """A row of dots for each basket, shaded if it contains the rule's body, or its body and head."""
    sets, body, head = list(as_sets(baskets)), set(body), set(head)
    items = in_order(set().union(*sets))
    ax = figure(height=1.1 + 0.4 * len(sets))
    for row, basket in enumerate(sets):
        ax.scatter([items.index(item) for item in basket], [row] * len(basket), s=110, color=INK, zorder=2)
        if body <= basket:
            shade, words = (
                (BLUE, message("body and head")) if head <= basket else (ORANGE, message("body only"))
            )
            ax.axhspan(row - 0.42, row + 0.42, color=tint(shade, 0.25))
            ax.text(len(items) - 0.4, row, words, va="center")
    names_across(ax, items, room=44)
    ax.tick_params("x", labelsize=10 if len(items) <= 18 else 7.5)
    ax.set_yticks(range(len(sets)), map(str, range(1, len(sets) + 1)))
    sides = [numbered(ax, in_order(side)) if key(ax) else side for side in (body, head)]
    ax.set(xlabel=message("item"), ylabel=message("basket"), title=wrapped(format_rule(*sides), 50))
    ax.set(xlim=(-0.5, 1.4 * len(items) - 0.3), ylim=(len(sets) - 0.5, -0.5))
    return ax


def _places(items: list[Any]) -> dict[Itemset, tuple[float, int]]:
    if len(items) > MOST_ITEMS:
        raise ValueError(
            message(
                "A lattice can show at most {most} items, and these baskets have {count}.",
                most=MOST_ITEMS,
                count=len(items),
            )
        )
    rows = [list(combinations(items, size)) for size in range(1, len(items) + 1)]
    return {itemset: ((i + 0.5) / len(row), len(itemset)) for row in rows for i, itemset in enumerate(row)}


def _lattice(model: Apriori, marks: Marks) -> Axes:
    """Draw every itemset below its subsets."""
    items = list(model.item_counts_)
    places, ax = _places(items), figure(height=4.1)
    too_long = max(len(str(item)) for item in items) > 60 // comb(len(items), len(items) // 2)
    names = dict(zip(items, numbered(ax, items) if too_long else map(str, items), strict=True))
    separator = "" if all(len(name) == 1 for name in names.values()) else "\n"
    grow(ax, 0.9 * (len(items) - 3) * len(separator))
    for itemset, place in places.items():
        for subset in combinations(itemset, len(itemset) - 1) if len(itemset) > 1 else []:
            style = {"color": GREY, "lw": 1.1} if itemset in marks else {"color": "#E8E8E8", "lw": 0.7}
            (x, y), (x_above, y_above) = place, places[subset]
            ax.plot([x, x_above], [y - 0.2, y_above + 0.2], zorder=1 + (itemset in marks), **style)
        kind, count = marks.get(itemset, ("", None))
        text = separator.join(names[item] for item in itemset) + ("" if count is None else f"\n({count})")
        look = {"boxstyle": "round,pad=0.25", **LOOKS.get(kind, {"fc": "white", "ec": "none"})}
        ink = "white" if look["fc"] == INK else INK if kind else GREY
        write(ax, *place, text, color=ink, bbox=look, size=10)
    kinds = {kind for kind, _ in marks.values()}
    handles = [Patch(label=translated(kind), **look) for kind, look in LOOKS.items() if kind in kinds]
    side: Any = "outside upper center" if too_long else "outside lower center"
    ax.figure.legend(handles=handles, loc=side, ncols=4, **BARE_LEGEND)
    ax.set(xlim=(0, 1), ylim=(len(items) + 0.3, 0.55), xticks=[], yticks=range(1, len(items) + 1))
    ax.set_ylabel(message("items in the set"))
    ax.spines[:].set_visible(False)
    return ax


def lattice(model: Apriori, size: int = MOST_ITEMS, *, counted: bool = True) -> Axes:
    """The search after the pass for this size. If ``counted`` is false, that pass has not counted yet."""
    marks: Marks = {}
    for candidates in islice(model.passes(), size):
        for itemset, count in candidates:
            if count is None:
                marks[itemset] = "pruned", None
            elif len(itemset) == size and not counted:
                marks[itemset] = "candidate", None
            else:
                kind = "frequent" if count >= model.min_count_ else "not frequent"  # not for users
                marks[itemset] = kind, count
    return _lattice(model, marks)


def lattice_steps(model: Apriori, alt: str) -> None:
    """Step through the search: each size's candidates, and then their counts."""
    passes = [[count for _, count in candidates] for candidates in model.passes()]

    def draw(state: tuple[int, bool]) -> str:
        size, counted = state
        lattice(model, size, counted=counted)
        counts = passes[size - 1]
        if counted:
            frequent = sum(count is not None and count >= model.min_count_ for count in counts)
            return message(
                "Count C{k}. The minimum count is {minimum}. Itemsets in L{k}: {frequent}.",
                k=size,
                minimum=model.min_count_,
                frequent=frequent,
            )
        if size == 1:
            return message("Every item is a candidate. Candidates in C1: {count}.", count=len(counts))
        return message(
            "Join L{previous} with itself. Candidates in C{k}: {count}. Pruned: {pruned}.",
            previous=size - 1,
            k=size,
            count=len(counts),
            pruned=counts.count(None),
        )

    step_through([(k + 1, counted) for k in range(len(passes)) for counted in (False, True)], draw, alt)


def closed_lattice(model: Apriori) -> Axes:
    """The frequent itemsets with their counts, and which of them are closed or maximal."""
    tables = {
        marked("frequent"): model.itemsets_,
        marked("closed"): model.closed(),
        marked("closed and maximal"): model.maximal(),
    }
    marks: Marks = {
        tuple(item for item in model.item_counts_ if item in itemset): (kind, count)
        for kind, table in tables.items()
        for itemset, count in zip(table["itemset"], table["count"], strict=True)
    }
    return _lattice(model, marks)


def rule_scatter(rules: pd.DataFrame) -> Axes:
    """Each rule as a point: confidence against support (on a logarithmic scale), coloured by lift."""
    ax, rules = figure(), rules.sort_values("lift", kind="stable")
    points = ax.scatter(rules["support"], rules["confidence"], c=rules["lift"], s=12, cmap="viridis_r", lw=0)
    ax.figure.colorbar(points, label=message("lift"))
    ax.set(xscale="log", xlabel=message("support (logarithmic scale)"), ylabel=message("confidence"))
    low, high = ax.get_xlim()
    ticks = [x for x in np.outer(10.0 ** np.arange(-6, 1), [1, 2, 5]).flat if low <= x <= high]
    ax.set_xticks(ticks, [f"{100 * x:g}%" for x in ticks])
    ax.xaxis.set_minor_formatter(NullFormatter())
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return ax


def _with_short_items(ax: Axes, rules: pd.DataFrame, letters: int) -> pd.DataFrame:
    """The rules, with their items numbered in the figure's key if any rule has more than ``letters`` letters."""
    sides = rules[["antecedent", "consequent"]]
    if all(len(format_rule(body, head)) <= letters for body, head in sides.to_numpy()):
        return rules
    items = list(dict.fromkeys(item for side in sides.to_numpy().flat for item in in_order(side)))
    numbers = dict(zip(items, numbered(ax, items), strict=True))
    return rules.assign(**sides.map(lambda side: frozenset(numbers[item] for item in side)))


def rule_bars(rules: pd.DataFrame) -> Axes:
    """For each rule, how common the head is in all baskets and in those with the body. Lift is their ratio."""
    ax, rows = figure(height=1.2 + 0.62 * len(rules)), np.arange(len(rules))
    rules = _with_short_items(ax, rules, 66)
    base = rules["confidence"] / rules["lift"]
    ax.barh(rows, base, 0.22, color="white", ec=GREY, hatch="////", label=message("in all baskets"))
    bars = ax.barh(
        rows + 0.24, rules["confidence"], 0.22, color=BLUE, label=message("in baskets with the body")
    )
    ax.bar_label(bars, [message("lift {lift:.2f}", lift=lift) for lift in rules["lift"]], padding=4, size=10)
    for row, rule in enumerate(rules.itertuples()):
        ax.text(0.005, row - 0.2, format_rule(rule.antecedent, rule.consequent), size=10, parse_math=False)
    ax.set(
        xlim=(0, 1),
        ylim=(len(rules) - 0.5, -0.5),
        yticks=[],
        xlabel=message("proportion that contain the head"),
    )
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    legend_below(ax)
    return ax


def _column(ax: Axes, sides: pd.Series, x: float, align: Any) -> dict[frozenset, float]:
    """Write each different itemset once, evenly spaced, and return their heights."""
    distinct = list(dict.fromkeys(sides))
    heights = {itemset: (k + 0.5) / len(distinct) for k, itemset in enumerate(distinct)}
    for itemset, y in heights.items():
        write(ax, x, y, textwrap.fill(format_itemset(itemset), 26), ha=align, size=10, bbox=box(BLUE, 0.12))
    return heights


def rule_graph(rules: pd.DataFrame) -> Axes:
    """An arrow from each rule's body to its head, labelled with the lift and thicker for more confidence."""
    if not 0 < len(rules) <= MOST_ARROWS:
        raise ValueError(
            message(
                "A graph can show 1 to {most} rules, not {count}: try rules.nlargest().",
                most=MOST_ARROWS,
                count=len(rules),
            )
        )
    rules = rules.iloc[np.argsort(pd.factorize(rules["consequent"])[0], kind="stable")]  # fewer crossings
    ax = figure(height=0.8 + 0.38 * len(rules))
    rules = _with_short_items(ax, rules, 66)
    bodies = _column(ax, rules["antecedent"], -1.05, "right")
    heads = _column(ax, rules["consequent"], 1.05, "left")
    for rule in rules.itertuples():
        start, end = bodies[rule.antecedent], heads[rule.consequent]
        arrow = {"arrowstyle": "-|>", "color": GREY, "lw": 0.3 + 4 * rule.confidence}
        ax.annotate("", (1, end), (-1, start), arrowprops=arrow)
        write(ax, -0.4, 0.7 * start + 0.3 * end, f"{rule.lift:.1f}", bbox=BACKING, zorder=5)
    for x, title in [(-1.5, message("body")), (-0.4, message("lift")), (1.5, message("head"))]:
        heading(ax, x, -0.3 / len(rules), title)
    ax.set(xlim=(-3.2, 3.2), ylim=(1, 0))
    ax.set_axis_off()
    return ax
