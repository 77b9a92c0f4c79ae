"""The labels and the numbers of a table's body, and how a row compares with the rows that may be its parts."""

import re
from collections.abc import Iterator
from dataclasses import replace
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from dmlib.tables.blocks import Block, block_column
from dmlib.tables.cells import Grid, split
from dmlib.tables.headers import SAMPLE
from dmlib.tables.symbols import Legend

LABEL_COLUMNS, COMPARED_COLUMNS, COMPARED_ROWS = 4, 6, 1000
TOLERANCE = 1e-3  # relative, for sums of rounded numbers
CODE_NAME = re.compile(r"(c[oó]d(igo|e)?|id|co)(\b|_)", re.I)
LABEL = re.compile(  # one that suggests a total
    r"(?P<certain>sub-?tota(?:l|is)\b.{0,60}|.{1,60} subtotal|(?:total|média) (?:geral|nacional)|grand total):?"
    r"|(?P<plain>total|totais|soma|sum)(?::| ?\(\d\))?"
    r"|(?P<everything>tod[oa]s|tudo|ambos|geral|mundo|global|all|both|overall|world):?"
    r"|(?P<all_of>(?:(?:tod[oa]s|amb[oa]s) [oa]s|all|both) (?!dias|semanas).{1,40})"
    r"|(?P<mean>média(?: d[aeo]s? .{1,40}| brasil)?|media|mean|average):?"
    r"|(?P<qualified>(?:total|totais|soma|sum)\b[ :–-]*(?P<of>d[aeo]s? |of )?(?P<after>.{1,60})"
    r"|(?P<before>.{1,60}) total:?)",  # not for users
    re.I,
)


class Verdict(IntEnum):
    DATA = 0
    DOUBT = 1
    TOTAL = 2


Finding = tuple[np.ndarray, Verdict]  # rows, by their position in the body


class Evidence(NamedTuple):
    """For the rows with one label, the median proportion of their numbers that relate to their parts in each way."""

    is_sum: float = 0
    is_mean: float = 0
    is_in_range: float = 0  # between the smallest part and the largest, as a rate or a weighted mean is
    is_possible: float = 0  # from the smallest part up to a little over the sum


class Body:
    """Rows are counted by their position in the block's body. Columns are read only when they are needed."""

    def __init__(self, grid: Grid, block: Block, legend: Legend) -> None:
        self.grid, self.block, self.legend, self.size = grid, block, legend, len(block.body)
        self.label_columns = block.profile.usual[:LABEL_COLUMNS]
        self.measures = sorted(set(block.profile.typed) - set(block.profile.periods))
        self.words: list[str] = []  # labels that may stand in a column of numbers
        self._labels: dict[int, pd.Categorical] = {}

    def part(self, rows: np.ndarray) -> "Body":
        return Body(self.grid, replace(self.block, body=self.block.body[rows]), self.legend)

    def labels(self, j: int) -> pd.Categorical:
        if j not in self._labels:
            numbers: dict[str, int] = {}
            runs = []
            for piece in self.grid.cells.column(j, self.block.body):
                own, names = pd.factorize(np.array(split(piece), dtype=object))
                runs.append(
                    np.array([numbers.setdefault(name, len(numbers)) for name in names], np.int32)[own]
                )
            codes = np.concatenate(runs)
            self._labels[j] = pd.Categorical.from_codes(codes, pd.Index(list(numbers), dtype=object))
        return self._labels[j]

    def sample(self, j: int) -> list[str]:
        return self.grid.cells.column(j, self.block.body[:SAMPLE])[0].split("\n")

    def rows_with(self, j: int, texts: list[str]) -> np.ndarray:
        return np.flatnonzero(self.labels(j).isin(texts))

    @cached_property
    def amounts(self) -> np.ndarray:
        """Some columns of numbers, each twice: "1.234" has two readings until the decimal mark is settled."""
        found: list[np.ndarray] = []
        for j in (j for j in self.measures if not CODE_NAME.match(self.block.names[j])):
            column = block_column(self.grid, self.block, j, "", self.legend, self.words)
            if column.keyword == "decimal":
                found += ([column.as_numbers(mark) for mark in column.conventions] * 2)[:2]
            if len(found) == 2 * COMPARED_COLUMNS:
                break
        return np.column_stack(found) if found else np.empty((self.size, 0))

    def proportion(self, rows: np.ndarray, holds: np.ndarray) -> float:
        """The proportion of a row's numbers for which something holds in either reading: the median over the rows."""
        present = np.nan_to_num(self.amounts[rows]) != 0
        holds, present = (
            (flags[:, ::2] | flags[:, 1::2]).sum(axis=1) for flags in (holds & present, present)
        )
        return float(np.median(holds[present > 0] / present[present > 0])) if present.any() else 0

    def compare(self, rows: np.ndarray, own: np.ndarray, groups: np.ndarray) -> Evidence:
        """``groups`` numbers each row's group of parts, with -1 for none. ``own`` has the group of each of the rows."""
        # One may be equal by coincidence.
        has_parts = np.bincount(groups[groups >= 0], minlength=own.max() + 1)[own] >= 2
        if has_parts.mean() < 0.25 or not self.amounts.size:
            return Evidence()
        rows, own = rows[has_parts][:COMPARED_ROWS], own[has_parts][:COMPARED_ROWS]
        needed = np.isin(groups, own, kind="table")
        parts = pd.DataFrame(self.amounts[needed]).groupby(groups[needed])
        total, mean, low, high = (parts.agg(f).loc[own].to_numpy() for f in ("sum", "mean", "min", "max"))
        given = self.amounts[rows]
        relations = [
            np.isclose(given, total, rtol=TOLERANCE, atol=0),
            np.isclose(given, mean, rtol=0.01, atol=0),
            (low <= given) & (given <= high),
            (low <= given) & (given <= np.maximum(high, 1.1 * total)),
        ]
        return Evidence(*(self.proportion(rows, holds) for holds in relations))

    def _groupings(
        self, j: int, rows: np.ndarray, plain: np.ndarray
    ) -> Iterator[tuple[np.ndarray, np.ndarray, bool]]:
        """The parts may be all rows, the run above or below, or the rows with the same labels in the other columns.

        The flag says whether the rows stand where totals would: at an end, or once for each list of different parts.
        """

        def are_distinct(groups: np.ndarray) -> bool:
            return pd.Index(groups[plain] * self.size + self.labels(j).codes[plain]).is_unique

        opens, closes = not plain[: rows[0]].any(), not plain[rows[-1] :].any()
        if len(rows) == 1:
            yield np.zeros(1, int), np.zeros(self.size, int), opens or closes
        runs = np.cumsum(~plain)
        is_listed = are_distinct(runs)
        yield runs[rows] - 1, runs, closes and is_listed
        yield runs[rows], runs, opens and is_listed
        if others := [k for k in self.label_columns if k != j and k not in self.measures]:
            keys = pd.DataFrame({k: self.labels(k).codes for k in others}).groupby(others).ngroup().to_numpy()
            yield keys[rows], keys, are_distinct(keys) and len(set(keys[rows])) == len(rows) > 1

    def evidence(self, j: int, rows: np.ndarray, plain: np.ndarray) -> Evidence:
        """The best over the possible parts, among the ``plain`` rows. Only a sum counts wherever the rows stand."""
        found = []
        for own, groups, is_in_place in self._groupings(j, rows, plain):
            evidence = self.compare(rows, own, np.where(plain, groups, -1))
            found.append(evidence if is_in_place else Evidence(evidence.is_sum))
            if evidence.is_sum == 1:
                break
        return Evidence(*np.max(found, axis=0))
