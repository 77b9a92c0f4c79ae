"""Stage 2 of reading a table, inside its body: the rows and columns that summarise the others.

1. A place is a total if the table also lists places inside it, whether the numbers are counts or rates.
2. A label that can only mean a total, such as "Subtotal", is one.
3. A label that could also name data, such as "Total" or "Todos", is a total if the numbers add up.
4. If the numbers could be a total's, but do not prove it, the user is asked.
5. With any other label, the user is asked if the first or the last row adds up the others. Otherwise the row is data.
"""

import re
from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd

from dmlib.tables.blocks import Block, Doubt, notes_of
from dmlib.tables.cells import Grid, has_letters
from dmlib.tables.headers import SAMPLE
from dmlib.tables.larger_places import (
    has_large_place,
    larger_places,
    lists_places,
    places_among_unknown_names,
)
from dmlib.tables.parts import LABEL, TOLERANCE, Body, Evidence, Finding, Verdict
from dmlib.tables.places import is_country, place
from dmlib.tables.symbols import INDENT, Legend
from dmlib.text.language import marked
from dmlib.text.messages import message

# One of these is in each label that suggests a total.
WORDS = "tota|tod|tudo|soma|sum|média|mea|media|average|amb|geral|mundo|global|all|both|world"
OFFICIAL = re.compile(r"^Fonte:.*(IBGE|Ministério da Saúde|MS/|DATASUS|INEP)", re.I | re.M)
MOST_LABELS = 200  # different ones in a column; with more, it is ordinary text
SMALLEST_SUM = 30  # a smaller number often equals the sum of other rows by coincidence
# These kinds are judged after the others, whose verdicts they use.
ORDER = {"everything": 1, "plain": 2, "mean": 3}


def _may_have_label(piece: str) -> bool:
    return has_letters(piece) and any(map(piece.lower().__contains__, WORDS.split("|")))


def _labelled(body: Body) -> Iterator[tuple[int, str, np.ndarray]]:
    """The column, the kind and the rows of each label that suggests a total."""
    cells, rows = body.grid.cells, body.block.body
    for j in body.label_columns:
        if not any(rows[0] <= row <= rows[-1] for row in cells.find(j, _may_have_label, LABEL.fullmatch)):
            continue
        found = [match for name in body.labels(j).categories if (match := LABEL.fullmatch(name))]
        body.words += [match[0] for match in found]
        kinds: dict[tuple[str, str], list[str]] = {}
        for match in found:
            kind = _kind(body, j, match) if len(found) <= MOST_LABELS else match.lastgroup or ""
            is_pooled = kind == "certain" or len(found) > MOST_LABELS
            kinds.setdefault((kind, "" if is_pooled else match[0].lower()), []).append(match[0])
        yield from ((j, kind, body.rows_with(j, texts)) for (kind, _), texts in kinds.items())
    first = body.label_columns[0]
    if not (filled := cells.filled[rows[-50:], first])[-1] and filled[:-1].all():
        yield first, "unnamed", np.array([body.size - 1])
    if any(map(INDENT.match, body.sample(first))):
        depths = np.array([len(name) - len(name.lstrip(".")) for name in body.labels(first).categories])
        if len(parents := np.flatnonzero(np.diff(depths[body.labels(first).codes]) > 0)):
            yield first, "parent", parents


def _kind(body: Body, j: int, match: re.Match[str]) -> str:
    """A total of a place, or of a name in the neighbouring rows, is certain. "Total Express" may be a firm."""
    if match.lastgroup != "qualified":
        return match.lastgroup or ""
    name, row = match["after"] or match["before"], body.rows_with(j, [match[0]])[0]
    near = body.grid.cells.rows(body.block.body[max(row - 1, 0) : row + 2])
    if place(name) or any(name in cells[: body.label_columns[-1] + 1] for cells in near if has_letters(name)):
        return "certain"
    return "total of" if match["of"] else "qualified"  # not for users


def _verdict(kind: str, evidence: Evidence, is_by_place: bool) -> Verdict:
    """Rules 3 and 4. The weaker the label, the more of the numbers must add up; rates beside counts do not."""
    if kind == "mean":  # it may also be a level, between "Baixa" and "Alta"
        is_total, is_doubtful = is_by_place and evidence.is_in_range > 0.5, evidence.is_mean >= 0.25
    elif kind in ("plain", "everything"):
        is_total = evidence.is_sum >= 0.25 or (is_by_place and evidence.is_in_range > 0.5)
        is_doubtful = is_by_place or evidence.is_possible > 0
    else:
        is_total = evidence.is_sum > 0.5
        may_be_rate = kind in ("total of", "all_of") or (kind == "unnamed" and is_by_place)  # not for users
        is_rate = may_be_rate and evidence.is_in_range > 0.5
        is_doubtful = evidence.is_sum >= 0.25 or is_rate or kind == "parent"
    return Verdict.TOTAL if is_total else Verdict.DOUBT if is_doubtful else Verdict.DATA


def _verdict_of_rows(
    body: Body, j: int, kind: str, rows: np.ndarray, plain: np.ndarray, verdicts: np.ndarray
) -> Verdict:
    """The parts of a total are ``plain`` rows. Those of "Total" may also include "Média" or "Total Express"."""
    evidence, others = body.evidence(j, rows, plain), ~np.isin(np.arange(body.size), rows)
    unsettled = others & (verdicts < Verdict.TOTAL)
    if kind == "plain" and (unsettled & ~plain).any():
        evidence = max(evidence, body.evidence(j, rows, unsettled))
    verdict = _verdict(kind, evidence, lists_places(body, j))
    if kind == "plain" and not verdict and (others & ~unsettled).any():  # it may add up other totals too
        return Verdict.DOUBT if body.evidence(j, rows, others).is_sum > 0.5 else Verdict.DATA
    return verdict


def _may_be_a_sum(body: Body, j: int, order: np.ndarray) -> bool:
    """Whether the first row in this order is at least the sum of the next ones, up to another with its label."""
    codes, amounts = body.labels(j).codes[order], body.amounts[order]
    parts = amounts[1:][np.cumsum(codes[1:] == codes[0]) == 0]
    is_large = amounts[:1] >= np.maximum((1 - TOLERANCE) * np.nansum(parts, axis=0), SMALLEST_SUM)
    label = body.labels(j).categories[codes[0]]
    is_place = place(label) or is_country(label)  # rule 1 has judged these
    has_parts = len(parts) >= (2 if codes[0] in codes[1:] else 3)  # 10, 20 and 30 are often data
    return has_parts and not is_place and body.proportion(order[:1], is_large) > 0.5


def _sums_at_an_end(body: Body, named: list[int]) -> Iterator[Finding]:
    """Rule 5. The rows near each end are tried first, because most tables need no more."""
    ends = np.union1d(range(body.size)[:SAMPLE], range(body.size)[-SAMPLE:])
    if not named or not (near := body.part(ends)).amounts.size:
        return
    for j, order in product(named, [np.arange(len(ends)), np.arange(len(ends))[::-1]]):
        if _may_be_a_sum(near, j, order):
            alike = body.labels(j).codes == body.labels(j).codes[ends[order[0]]]
            if body.evidence(j, np.flatnonzero(alike), ~alike).is_sum > 0.5:
                yield np.flatnonzero(alike), Verdict.DOUBT


def _verdicts(body: Body, trusts_labels: bool) -> np.ndarray:
    labelled, verdicts = list(_labelled(body)), np.zeros(body.size, np.int8)
    named = [j for j in body.label_columns if j not in body.block.profile.typed]
    is_official = OFFICIAL.search("\n".join(notes_of(body.grid, body.block)))

    def record(rows: np.ndarray, verdict: Verdict) -> None:
        verdicts[rows] = np.maximum(verdicts[rows], verdict)

    for finding in (finding for j in named for finding in larger_places(body, j)):
        record(*finding)
    plain = verdicts == Verdict.DATA
    for _, _, rows in labelled:
        plain[rows] = False
    for j, kind, rows in sorted(labelled, key=lambda found: ORDER.get(found[1], 0)):
        is_certain = kind == "certain" or (kind == "plain" and (is_official or trusts_labels))
        has_parts = plain.any() and not np.isin(body.labels(j).codes[plain], body.labels(j).codes[rows]).all()
        if is_certain and has_parts and max(body.measures, default=-1) > j:
            record(rows, Verdict.TOTAL)
        elif (verdicts[rows] < Verdict.TOTAL).any():
            verdict = _verdict_of_rows(body, j, kind, rows, plain, verdicts)
            beside_totals = kind == "mean" and verdict and (verdicts == Verdict.TOTAL).any()
            record(rows, Verdict.TOTAL if beside_totals else verdict)
    for j in (j for j in named if not lists_places(body, j) and has_large_place(body, j)):
        for finding in places_among_unknown_names(body, j, plain):
            record(*finding)
    for finding in () if verdicts.any() else _sums_at_an_end(body, named):
        record(*finding)
    return verdicts


def find_totals(grid: Grid, block: Block, legend: Legend, keep: bool | str | None) -> np.ndarray:
    """The rows of totals. False and "columns" both add the doubtful rows, and False any row called "Total"."""
    if (keep and keep != "columns") or len(block.body) < 3:
        return block.body[:0]
    verdicts = _verdicts(Body(grid, block, legend), trusts_labels=keep is False)
    if keep is None and len(doubtful := block.body[verdicts == Verdict.DOUBT]):
        template = marked(
            "Row {row}, which begins with {cells}, may be a total or a mean of other rows. Use keep_totals=False "
            "to leave out such rows, or keep_totals=True if they are data."
        )
        raise Doubt(message(template, row=doubtful[0] + 1, cells=grid.cells[doubtful[0]][:3]))
    return np.asarray(block.body[verdicts > Verdict.DATA])


def total_columns(table: dict[str, pd.Series], headings: dict[str, str]) -> list[str]:
    """The columns headed "Total" that equal, in every complete row, the sum of the columns next to them on one side."""
    names = list(table)
    suspects = {
        name
        for name in names
        if (found := LABEL.fullmatch(headings[name])) and found.lastgroup in ("plain", "certain")
    }

    def adds_up(total: pd.Series, side: list[str]) -> bool:
        running = np.zeros(len(total))
        for name in side:
            if table[name].dtype.kind not in "if":
                break
            if name not in suspects:
                running += table[name].to_numpy(float)
                known = ~np.isnan(running) & total.notna().to_numpy()
                if np.count_nonzero(running[known]) > 1 and np.allclose(
                    running[known], total[known], TOLERANCE, 0
                ):
                    return True
        return False

    return [
        name
        for i, name in enumerate(names)
        if name in suspects
        and table[name].dtype.kind in "if"
        and (adds_up(table[name], names[:i][::-1]) or adds_up(table[name], names[i + 1 :]))
    ]
