"""A tree read as IF-THEN rules: one for each leaf, made of the conditions on the way to it."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from dmlib.classification.trees.structure import Tree
from dmlib.engines.tree_columns import MISSING, Column
from dmlib.features import Feature, TimeScale
from dmlib.text.messages import message


def _number(value: float) -> str:
    """Six digits, or as many as it takes to keep two decimals."""
    return f"{value:z.{max(6, len(f'{abs(value):.0f}') + 2)}g}"


def _joined(operator: str, conditions: Iterable[str]) -> str:
    return f" {operator} ".join(conditions)


@dataclass(frozen=True)
class Condition:
    """An attribute is one of ``categories``, or lies in (``low``, ``high``]; or it may be ``missing``.

    After one-hot coding, a branch that also takes new categories lists those that it does not take in ``excluded``.
    The shorter list is the one written.
    """

    name: str
    categories: tuple[Hashable, ...] | None = None
    low: float = -np.inf
    high: float = np.inf
    missing: bool = False
    excluded: tuple[Hashable, ...] = ()
    time_scale: TimeScale | None = None  # set if the limits stand for dates or times

    def answer(self) -> str:
        """What the attribute is: the label of a branch."""
        if self.categories is not None and 0 < len(self.excluded) < len(self.categories):
            known = [_joined(message("and"), (message("not {category}", category=c) for c in self.excluded))]
        elif self.categories is not None:
            known = [str(category) for category in self.categories]
        else:
            limits = [(">", self.low), ("≤", self.high)]
            written = self.time_scale.written if self.time_scale else _number
            interval = _joined(
                message("and"), (f"{sign} {written(at)}" for sign, at in limits if np.isfinite(at))
            )
            known = [interval or message("known")] if self.low < self.high else []
        return _joined(message("or"), known + [message("missing")] * self.missing)

    def __str__(self) -> str:
        answer = self.answer()
        compares = self.categories is None and answer.startswith((">", "≤"))
        return (
            f"{self.name} {answer}"
            if compares
            else message("{column} is {value}", column=self.name, value=answer)
        )


@dataclass(frozen=True, repr=False)
class Rule:
    """Rows that meet all the ``conditions`` get the ``label``, as do ``right`` of the leaf's training ``rows``."""

    conditions: tuple[Condition, ...]
    label: Hashable
    right: float
    rows: float

    def premise(self) -> str:
        """The part between IF and THEN."""
        return _joined(message("AND"), map(str, self.conditions)) or message("anything")

    def __repr__(self) -> str:
        return message(
            "IF {premise} THEN {label} ({right} of {rows})",
            premise=self.premise(),
            label=self.label,
            right=_number(self.right),
            rows=_number(self.rows),
        )


def _in_original_terms(test: Condition, feature: Feature) -> Condition:
    """A condition on a column that a pipeline made, as the same condition on the user's column."""
    low = feature.unscaled(test.low)
    high = feature.unscaled(test.high)
    if test.categories is not None or not feature.is_indicator:
        filled = feature.fill is not None and (
            low < feature.fill <= high if test.categories is None else feature.fill in test.categories
        )
        missing = test.missing or bool(filled)
        if feature.numbered and test.categories is None:
            inside = tuple(c for number, c in enumerate(feature.numbered) if low < number <= high)
            return Condition(test.name, inside, missing=missing)
        return replace(test, low=low, high=high, missing=missing, time_scale=feature.time_scale)
    is_true = low < 1 <= high
    if feature.categories is None:
        return Condition(test.name, high=-np.inf, missing=True) if is_true else Condition(test.name)
    inside = feature.categories if is_true else feature.other_categories
    outside = feature.other_categories if is_true else feature.categories
    excluded = outside if is_true == feature.takes_unseen else ()
    return Condition(test.name, inside, missing=feature.fill in inside, excluded=excluded)


def condition(tree: Tree, columns: list[Column], node: int) -> Condition:
    """What a row must satisfy to come to this node from its parent."""
    test = _branch(tree, columns, node)
    feature = columns[tree.attribute[tree.parent[node]]].feature
    return test if feature is None else _in_original_terms(test, feature)


def _branch(tree: Tree, columns: list[Column], node: int) -> Condition:
    """The condition on the column that the tree was given."""
    parent = tree.parent[node]
    column = columns[tree.attribute[parent]]
    codes = tree.codes_into(node).tolist()
    known = [code for code in codes if code != MISSING]
    missing = MISSING in codes
    if column.categories is not None:
        return Condition(column.name, tuple(column.categories[code - 1] for code in known), missing=missing)
    if column.edges is None:  # a threshold makes two bins, one for each branch
        limits = [-np.inf, tree.threshold[parent], np.inf]
        known = [1 + node - tree.first_child[parent]]
    else:
        limits = [-np.inf, *column.edges, np.inf]
    low = min((limits[code - 1] for code in known), default=np.inf)
    high = max((limits[code] for code in known), default=-np.inf)
    return Condition(column.name, None, float(low), float(high), missing)


def conditions(tree: Tree, columns: list[Column], node: int) -> tuple[Condition, ...]:
    """The conditions on the way to a node, with those on the same attribute made into one."""
    found: dict[str, Condition] = {}
    for step in tree.path(node)[1:]:
        found = _with_condition(found, condition(tree, columns, step))
    return tuple(found.values())


def _with_condition(found: dict[str, Condition], new: Condition) -> dict[str, Condition]:
    """The conditions found so far, by attribute, after adding one that must also hold."""
    old = found.get(new.name, new)
    if (old.categories is None) != (new.categories is None):  # a pipeline read one column in two ways
        return found | {str(new): new}
    both = Condition(
        new.name,
        new.categories and tuple(c for c in new.categories if c in (old.categories or ())),
        max(old.low, new.low),
        min(old.high, new.high),
        old.missing and new.missing,
        tuple(dict.fromkeys(old.excluded + new.excluded)) if old.excluded and new.excluded else (),
        old.time_scale or new.time_scale,
    )
    return found | {new.name: both}


def rules(tree: Tree, columns: list[Column], classes: np.ndarray, labels: np.ndarray) -> list[Rule]:
    """The leaves' rules, from left to right. ``labels`` has the class of each node."""
    result = []
    stack: list[tuple[int, dict[str, Condition]]] = [(0, {})]
    while stack:
        node, found = stack.pop()
        stack += [
            (c, _with_condition(found, condition(tree, columns, c))) for c in reversed(tree.children(node))
        ]
        if not tree.branches[node]:
            counts = tree.counts[node]
            right = counts[classes == labels[node]].sum()
            result.append(Rule(tuple(found.values()), labels[node], float(right), float(counts.sum())))
    return result
