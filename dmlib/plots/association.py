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

BLUE, ORANGE, GREEN = COLOURS[:3]
MOST_ITEMS = 5  # a lattice of six items has twenty in a row
MOST_ARROWS = 20

Marks = dict[Itemset, tuple[str, int | None]]  # for some itemsets, a kind and perhaps a count

# The box of each kind of itemset. Outlines and fills differ as well as colours.
LOOKS: dict[str, dict[str, Any]] = {
    "candidate": {"fc": "white", "ec": INK, "lw": 1.5},
    "frequent": {"fc": tint(BLUE, 0.35), "ec": BLUE, "lw": 1.5},
    "too rare": {"fc": tint(ORANGE, 0.15), "ec": ORANGE, "lw": 1.5, "ls": "--"},
    "pruned": {"fc": "#DDDDDD", "ec": INK, "lw": 1.5, "ls": ":"},
    "closed": {"fc": tint(GREEN, 0.3), "ec": GREEN, "lw": 3},
    "closed and maximal": {"fc": INK, "ec": INK},
}


def basket_grid(baskets: Iterable[Iterable[Any]], body: Iterable[Any], head: Iterable[Any]) -> Axes:
    """A row of dots for each basket, shaded by whether it holds the rule's body, and its head as well."""
    sets, body, head = list(as_sets(baskets)), set(body), set(head)
    items = in_order(set().union(*sets))
    ax = figure(height=1.1 + 0.4 * len(sets))
    for row, basket in enumerate(sets):
        ax.scatter([items.index(item) for item in basket], [row] * len(basket), s=110, color=INK, zorder=2)
        if body <= basket:
            shade, words = (BLUE, "body and head") if head <= basket else (ORANGE, "body only")
            ax.axhspan(row - 0.42, row + 0.42, color=tint(shade, 0.25))
            ax.text(len(items) - 0.4, row, words, va="center")
    names_across(ax, items, room=44)
    ax.tick_params("x", labelsize=10 if len(items) <= 18 else 7.5)
    ax.set_yticks(range(len(sets)), map(str, range(1, len(sets) + 1)))
    sides = [numbered(ax, in_order(side)) if key(ax) else side for side in (body, head)]
    ax.set(xlabel="item", ylabel="basket", title=wrapped(format_rule(*sides), 50))
    ax.set(xlim=(-0.5, 1.4 * len(items) - 0.3), ylim=(len(sets) - 0.5, -0.5))
    return ax


def _places(items: list[Any]) -> dict[Itemset, tuple[float, int]]:
    if len(items) > MOST_ITEMS:
        raise ValueError(
            f"A lattice can show at most {MOST_ITEMS} items, and these baskets have {len(items)}."
        )
    rows = [list(combinations(items, size)) for size in range(1, len(items) + 1)]
    return {itemset: ((i + 0.5) / len(row), len(itemset)) for row in rows for i, itemset in enumerate(row)}


def _lattice(model: Apriori, marks: Marks) -> Axes:
    """Every itemset under its subsets."""
    items = list(model.item_counts_)
    places, ax = _places(items), figure(height=4.4)
    too_long = max(len(str(item)) for item in items) > 60 // comb(len(items), len(items) // 2)
    names = dict(zip(items, numbered(ax, items) if too_long else map(str, items), strict=True))
    glue = "" if all(len(name) == 1 for name in names.values()) else "\n"
    grow(ax, 0.9 * (len(items) - 3) * len(glue))
    for itemset, place in places.items():
        for subset in combinations(itemset, len(itemset) - 1) if len(itemset) > 1 else []:
            style = {"color": GREY, "lw": 1.1} if itemset in marks else {"color": "#E8E8E8", "lw": 0.7}
            (x, y), (x_above, y_above) = place, places[subset]
            ax.plot([x, x_above], [y - 0.2, y_above + 0.2], zorder=1 + (itemset in marks), **style)
        kind, count = marks.get(itemset, ("", None))
        text = glue.join(names[item] for item in itemset) + ("" if count is None else f"\n({count})")
        look = {"boxstyle": "round,pad=0.25", **LOOKS.get(kind, {"fc": "white", "ec": "none"})}
        ink = "white" if look["fc"] == INK else INK if kind else GREY
        write(ax, *place, text, color=ink, bbox=look, size=10)
    kinds = {kind for kind, _ in marks.values()}
    handles = [Patch(label=kind, **look) for kind, look in LOOKS.items() if kind in kinds]
    side: Any = "outside upper center" if too_long else "outside lower center"
    ax.figure.legend(handles=handles, loc=side, ncols=4, **BARE_LEGEND)
    ax.set(xlim=(0, 1), ylim=(len(items) + 0.3, 0.55), xticks=[], yticks=range(1, len(items) + 1))
    ax.set_ylabel("items in the set")
    ax.spines[:].set_visible(False)
    return ax


def lattice(model: Apriori, size: int = MOST_ITEMS, *, counted: bool = True) -> Axes:
    """The search after the pass of this size; or, if not ``counted``, just before that pass counts."""
    marks: Marks = {}
    for candidates in islice(model.passes(), size):
        for itemset, count in candidates:
            if count is None:
                marks[itemset] = "pruned", None
            elif len(itemset) == size and not counted:
                marks[itemset] = "candidate", None
            else:
                marks[itemset] = "frequent" if count >= model.min_count_ else "too rare", count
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
            return f"Count C{size}. A count of {model.min_count_} is enough, so L{size} keeps {frequent}."
        source = f"Join L{size - 1} with itself" if size > 1 else "Every item is a candidate"
        return f"{source}. Candidates in C{size}: {len(counts)}. Pruned: {counts.count(None)}."

    step_through([(k + 1, counted) for k in range(len(passes)) for counted in (False, True)], draw, alt)


def closed_lattice(model: Apriori) -> Axes:
    """The frequent itemsets with their counts, and which of them are closed or maximal."""
    tables = {"frequent": model.itemsets_, "closed": model.closed(), "closed and maximal": model.maximal()}
    marks: Marks = {
        tuple(item for item in model.item_counts_ if item in itemset): (kind, count)
        for kind, table in tables.items()
        for itemset, count in zip(table["itemset"], table["count"], strict=True)
    }
    return _lattice(model, marks)


def rule_scatter(rules: pd.DataFrame) -> Axes:
    """Each rule as a point: support across, on a logarithmic scale, confidence up, and lift as the shade."""
    ax, rules = figure(), rules.sort_values("lift", kind="stable")
    points = ax.scatter(rules["support"], rules["confidence"], c=rules["lift"], s=12, cmap="viridis_r", lw=0)
    ax.figure.colorbar(points, label="lift")
    ax.set(xscale="log", xlabel="support (logarithmic scale)", ylabel="confidence")
    low, high = ax.get_xlim()
    ticks = [x for x in np.outer(10.0 ** np.arange(-6, 1), [1, 2, 5]).flat if low <= x <= high]
    ax.set_xticks(ticks, [f"{100 * x:g}%" for x in ticks])
    ax.xaxis.set_minor_formatter(NullFormatter())
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return ax


def _with_short_items(ax: Axes, rules: pd.DataFrame, letters: int) -> pd.DataFrame:
    """The rules, with their items numbered in the figure's key if any rule has more than so many letters."""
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
    ax.barh(rows, base, 0.22, color="white", ec=GREY, hatch="////", label="in all baskets")
    bars = ax.barh(rows + 0.24, rules["confidence"], 0.22, color=BLUE, label="in baskets with the body")
    ax.bar_label(bars, [f"lift {lift:.2f}" for lift in rules["lift"]], padding=4, size=10)
    for row, rule in enumerate(rules.itertuples()):
        ax.text(0.005, row - 0.2, format_rule(rule.antecedent, rule.consequent), size=10, parse_math=False)
    ax.set(xlim=(0, 1), ylim=(len(rules) - 0.5, -0.5), yticks=[], xlabel="share that hold the head")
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
            f"A graph can show 1 to {MOST_ARROWS} rules, not {len(rules)}: try rules.nlargest()."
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
    for x, title in [(-1.5, "body"), (-0.4, "lift"), (1.5, "head")]:
        heading(ax, x, -0.3 / len(rules), title)
    ax.set(xlim=(-3.2, 3.2), ylim=(1, 0))
    ax.set_axis_off()
    return ax
