"""A tree read as IF-THEN rules: one for each leaf, made of the conditions on the way to it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dmlib.classification.trees.structure import Tree
from dmlib.engines.tree_columns import MISSING, Column


def _number(value: float) -> str:
    """Six digits, or as many as it takes to keep two decimals."""
    return f"{value:z.{max(6, len(f'{abs(value):.0f}') + 2)}g}"


@dataclass(frozen=True)
class Condition:
    """An attribute is one of ``categories``, or lies in (``low``, ``high``]; or it may be ``missing``."""

    name: str
    categories: tuple[Any, ...] | None = None
    low: float = -np.inf
    high: float = np.inf
    missing: bool = False

    def answer(self) -> str:
        """What the attribute is: the label of a branch."""
        if self.categories is not None:
            known = [str(category) for category in self.categories]
        else:
            limits = [(">", self.low), ("≤", self.high)]
            interval = " and ".join(f"{sign} {_number(at)}" for sign, at in limits if np.isfinite(at))
            known = [interval or "known"] if self.low < self.high else []
        return " or ".join(known + ["missing"] * self.missing)

    def __str__(self) -> str:
        answer = self.answer()
        compares = self.categories is None and answer.startswith((">", "≤"))
        return f"{self.name} {answer}" if compares else f"{self.name} is {answer}"


@dataclass(frozen=True, repr=False)
class Rule:
    """Rows that meet all the ``conditions`` get the ``label``, as do ``right`` of the leaf's training ``rows``."""

    conditions: tuple[Condition, ...]
    label: Any
    right: float
    rows: float

    def premise(self) -> str:
        """The part between IF and THEN."""
        return " AND ".join(map(str, self.conditions)) or "anything"

    def __repr__(self) -> str:
        return f"IF {self.premise()} THEN {self.label} ({_number(self.right)} of {_number(self.rows)})"


def condition(tree: Tree, columns: list[Column], node: int) -> Condition:
    """What a row must satisfy to come to this node from its parent."""
    parent, codes = tree.parent[node], tree.codes_into(node)
    column, known, missing = columns[tree.attribute[parent]], codes[codes != MISSING], MISSING in codes
    if column.categories is not None:
        return Condition(column.name, tuple(column.categories[known - 1]), missing=missing)
    if column.edges is None:
        edges, known = [tree.threshold[parent]], np.array([1 + node - tree.first_child[parent]])
    else:
        edges = list(column.edges)
    limits = np.array([-np.inf, *edges, np.inf])
    low, high = limits[known - 1].min(initial=np.inf), limits[known].max(initial=-np.inf)
    return Condition(column.name, None, float(low), float(high), missing)


def conditions(tree: Tree, columns: list[Column], node: int) -> tuple[Condition, ...]:
    """The conditions on the way to a node, with those on the same attribute made into one."""
    found: dict[str, Condition] = {}
    for step in tree.path(node)[1:]:
        found = _narrowed(found, condition(tree, columns, step))
    return tuple(found.values())


def _narrowed(found: dict[str, Condition], new: Condition) -> dict[str, Condition]:
    old = found.get(new.name, new)
    return found | {new.name: replace(new, low=max(old.low, new.low), high=min(old.high, new.high))}


def rules(tree: Tree, columns: list[Column], labels: np.ndarray) -> list[Rule]:
    """The leaves' rules, from left to right. ``labels`` has the class of each node."""
    result = []
    waiting: list[tuple[int, dict[str, Condition]]] = [(0, {})]
    while waiting:
        node, found = waiting.pop()
        waiting += [(c, _narrowed(found, condition(tree, columns, c))) for c in reversed(tree.children(node))]
        if not tree.branches[node]:
            counts = tree.counts[node]
            result.append(Rule(tuple(found.values()), labels[node], float(counts.max()), float(counts.sum())))
    return result
