"""Stage 2 of reading a table, inside its body: the rows and columns that summarise the others.

A row needs a label that suggests a total. Then:

1. A place is a total if the table also lists places inside it, whether the numbers are counts or rates.
2. A label that can only mean a total, such as "Subtotal", is one.
3. A label that could also name data, such as "Total", is a total if the numbers add up.
4. If the numbers could be a total's, but do not prove it, the user is asked. Otherwise the row is data.
"""

import re
from collections.abc import Iterator
from enum import IntEnum

import numpy as np
import pandas as pd

from dmlib.tables.blocks import Block, Doubt, notes_of
from dmlib.tables.cells import Grid, has_letters
from dmlib.tables.headers import SAMPLE
from dmlib.tables.parts import TOLERANCE, Body, Evidence
from dmlib.tables.places import BRAZIL, SOMEWHERE, Place, is_country, is_division, place
from dmlib.tables.symbols import INDENT, Legend
from dmlib.text.language import marked
from dmlib.text.messages import message

LABEL = re.compile(
    r"(?P<certain>sub-?tota(?:l|is)\b.{0,60}|.{1,60} subtotal|(?:total|média) (?:geral|nacional)|grand total):?"
    r"|(?P<plain>total|totais|soma|sum)(?::| ?\(\d\))?"
    r"|(?P<mean>média(?: d[aeo]s? .{1,40}| brasil)?|media|mean|average):?"
    r"|(?P<qualified>(?:total|totais|soma|sum)\b[ :–-]*(?P<of>d[aeo]s? |of )?(?P<after>.{1,60})"
    r"|(?P<before>.{1,60}) total:?)",  # not for users
    re.I,
)
WORDS = ["tota", "soma", "sum", "média", "mea", "media", "average"]  # one is in each label
LARGE_PLACE = re.compile(r"bra[sz]il|norte|deste|sul|oeste", re.I)
OFFICIAL = re.compile(r"^Fonte:.*(IBGE|Ministério da Saúde|MS/|DATASUS|INEP)", re.I | re.M)
MOST_LABELS = 200  # different ones in a column; with more, it is ordinary text
MOST_PLACES = 12_000
ORDER = {"plain": 1, "mean": 2}  # these kinds are judged after the others, whose verdicts they use


class Verdict(IntEnum):
    DATA = 0
    DOUBT = 1
    TOTAL = 2


Finding = tuple[np.ndarray, Verdict]  # rows, by their position in the body


def _may_have_label(piece: str) -> bool:
    return has_letters(piece) and any(map(piece.lower().__contains__, WORDS))


def _rows_with(labels: pd.Categorical, texts: list[str]) -> np.ndarray:
    return np.flatnonzero(labels.isin(texts))


def _sample(body: Body, j: int) -> list[str]:
    return body.grid.cells.column(j, body.block.body[:SAMPLE])[0].split("\n")


def _lists_places(body: Body, j: int) -> bool:
    names = {label for label in _sample(body, j) if label and not LABEL.fullmatch(label)}
    return sum(bool(place(name)) for name in names) > 0.6 * len(names)


def _place_of_each_label(body: Body, j: int) -> list[Place]:
    """Under a name such as "Município", an unknown label is some place in Brazil."""
    unknown = SOMEWHERE if is_division(body.block.names[j]) else ()
    names = body.labels(j).categories
    return [place(name) or (unknown if name and not LABEL.fullmatch(name) else ()) for name in names]


def _is_table_by_place(body: Body, j: int, totals: list[int], is_part: np.ndarray) -> bool:
    """Such a table lists the places equally often, and its totals are not below its smallest parts."""
    labels = body.labels(j)
    counts, rows = np.bincount(labels.codes), np.flatnonzero(np.isin(labels.codes, totals))
    is_regular = np.ptp(counts[totals]) == 0 and (counts[is_part] == counts[totals[0]]).mean() >= 0.8
    smallest = np.fmin.reduce(body.amounts[is_part[labels.codes]], axis=0)
    # Without a name such as "UF", "BR" and "PA" may be the codes of countries.
    are_all_known = all(place(name) or LABEL.fullmatch(name) for name in labels.categories if name)
    is_at_an_end = rows[0] == 0 or rows[-1] == body.size - 1
    is_certain = is_division(body.block.names[j]) or (are_all_known and is_at_an_end)
    # Beside "Santos (SP)", a bare "São Paulo" may be the city.
    cities = {"são paulo", "rio de janeiro"}  # not for users
    may_be_cities = {labels.categories[i].lower() for i in totals} <= cities
    is_large_enough = body.proportion(rows, body.amounts[rows] >= smallest) > 0.5
    return bool(is_regular and is_certain and is_large_enough and not may_be_cities)


def _nested_places(body: Body, j: int) -> Iterator[Finding]:
    """Rule 1. A place that is more frequent than all its parts is a category in a list of records."""
    labels = body.labels(j)
    if len(labels.categories) > MOST_PLACES or is_country(body.block.names[j]):
        return
    places, counts = _place_of_each_label(body, j), np.bincount(labels.codes)
    larger = {own[:size] for own in places for size in range(1, len(own))}
    if BRAZIL in places and SOMEWHERE in places:  # the regions contain the places of unknown state
        larger |= {own for own in places if len(own) == 2 and own != SOMEWHERE}
    totals = [i for i, own in enumerate(places) if own in larger]
    is_part = np.array([bool(own) and own not in larger for own in places])
    if totals and counts[totals].max() <= counts[is_part].max() and body.amounts.size:
        verdict = Verdict.TOTAL if _is_table_by_place(body, j, totals, is_part) else Verdict.DOUBT
        yield np.flatnonzero(np.isin(labels.codes, totals)), verdict
        levels = {len(places[i]) for i in totals}  # a region without its states, beside a region with them
        alike = [i for i, own in enumerate(places) if is_part[i] and own != SOMEWHERE and len(own) in levels]
        yield np.flatnonzero(np.isin(labels.codes, alike)), Verdict.DOUBT


def _undivided_places(body: Body, j: int) -> Iterator[Finding]:
    """Rule 1, with a column for each level: every place begins with rows that leave the next column blank."""
    if j + 1 == len(body.block.names) or not is_division(body.block.names[j + 1]):
        return
    has_place, has_part = body.grid.cells.filled[body.block.body, j : j + 2].T
    if (has_place & has_part).any() and (blank := has_place & ~has_part).any():
        by_place = pd.Series(blank[has_place]).groupby(body.labels(j).codes[has_place])
        if by_place.first().all() and by_place.sum().nunique() == 1:
            yield np.flatnonzero(blank), Verdict.TOTAL if by_place.ngroups > 1 else Verdict.DOUBT


def _places_among_unknown_names(body: Body, j: int, plain: np.ndarray) -> Iterator[Finding]:
    """Rule 4. Among countries, Brazil is data. Beside names that may be its parts, numbers can only raise a doubt."""
    labels = body.labels(j)
    if any(map(is_country, [body.block.names[j], *labels.categories[:MOST_PLACES]])):
        return
    for size in (1, 2):
        rows = _rows_with(
            labels, [name for name in labels.categories[:MOST_PLACES] if len(place(name)) == size]
        )
        if len(rows := rows[plain[rows]]):
            evidence = body.evidence(j, rows, plain & ~np.isin(np.arange(body.size), rows))
            if evidence.is_sum > 0.5 or (
                (size == 1 or is_division(body.block.names[j])) and evidence.is_possible > 0.5
            ):
                yield rows, Verdict.DOUBT


def _places(body: Body, j: int) -> Iterator[Finding]:
    if _lists_places(body, j) or (is_division(body.block.names[j]) and _has_large_place(body, j)):
        yield from _undivided_places(body, j)
        yield from _nested_places(body, j)


def _has_large_place(body: Body, j: int) -> bool:
    def may_have_one(piece: str) -> bool:
        return any(map(piece.lower().__contains__, ["bra", "norte", "deste", "sul", "oeste"]))

    found = body.grid.cells.find(
        j, may_have_one, lambda cell: LARGE_PLACE.search(cell) and len(place(cell)) in (1, 2)
    )
    return any(row >= body.block.body[0] for row in found)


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
        yield from ((j, kind, _rows_with(body.labels(j), texts)) for (kind, _), texts in kinds.items())
    first = body.label_columns[0]
    if not (filled := cells.filled[rows[-50:], first])[-1] and filled[:-1].all():
        yield first, "unnamed", np.array([body.size - 1])
    if any(map(INDENT.match, _sample(body, first))):
        depths = np.array([len(name) - len(name.lstrip(".")) for name in body.labels(first).categories])
        if len(parents := np.flatnonzero(np.diff(depths[body.labels(first).codes]) > 0)):
            yield first, "parent", parents


def _kind(body: Body, j: int, match: re.Match[str]) -> str:
    """A total of a place, or of a name in the neighbouring rows, is certain. "Total Express" may be a firm."""
    if match.lastgroup != "qualified":
        return match.lastgroup or ""
    name, row = match["after"] or match["before"], _rows_with(body.labels(j), [match[0]])[0]
    near = body.grid.cells.rows(body.block.body[max(row - 1, 0) : row + 2])
    if place(name) or any(name in cells[: body.label_columns[-1] + 1] for cells in near if has_letters(name)):
        return "certain"
    return "total of" if match["of"] else "qualified"  # not for users


def _verdict(kind: str, evidence: Evidence, is_by_place: bool) -> Verdict:
    """Rules 3 and 4. The weaker the label, the more of the numbers must add up; rates beside counts do not."""
    if kind == "mean":  # it may also be a level, between "Baixa" and "Alta"
        is_total, is_doubtful = is_by_place and evidence.is_in_range > 0.5, evidence.is_mean >= 0.25
    elif kind == "plain":
        is_total = evidence.is_sum >= 0.25 or (is_by_place and evidence.is_in_range > 0.5)
        is_doubtful = is_by_place or evidence.is_possible > 0
    else:
        is_total = evidence.is_sum > 0.5
        may_be_rate = kind == "total of" or (kind == "unnamed" and is_by_place)  # not for users
        is_rate = may_be_rate and evidence.is_in_range > 0.5
        is_doubtful = evidence.is_sum >= 0.25 or is_rate or kind == "parent"
    return Verdict.TOTAL if is_total else Verdict.DOUBT if is_doubtful else Verdict.DATA


def _verdicts(body: Body, trusts_labels: bool) -> np.ndarray:
    labelled, verdicts = list(_labelled(body)), np.zeros(body.size, np.int8)
    named = [j for j in body.label_columns if j not in body.block.profile.typed]
    is_official = OFFICIAL.search("\n".join(notes_of(body.grid, body.block)))

    def record(rows: np.ndarray, verdict: Verdict) -> None:
        verdicts[rows] = np.maximum(verdicts[rows], verdict)

    for finding in (finding for j in named for finding in _places(body, j)):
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
            evidence = body.evidence(j, rows, plain)
            # A row called "Média" or "Total Express" may be one of the parts of "Total".
            unsettled = (verdicts < Verdict.TOTAL) & ~np.isin(np.arange(body.size), rows)
            if kind == "plain" and (unsettled & ~plain).any():
                evidence = max(evidence, body.evidence(j, rows, unsettled))
            verdict = _verdict(kind, evidence, _lists_places(body, j))
            beside_totals = kind == "mean" and verdict and (verdicts == Verdict.TOTAL).any()
            record(rows, Verdict.TOTAL if beside_totals else verdict)
    for j in (j for j in named if not _lists_places(body, j) and _has_large_place(body, j)):
        for finding in _places_among_unknown_names(body, j, plain):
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
