"""The rows of a place that contains other places of the same table, such as Brazil above its states."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from dmlib.tables.parts import LABEL, Body, Finding, Verdict
from dmlib.tables.places import (
    BRAZIL,
    SOMEWHERE,
    WORLD,
    Place,
    is_country,
    is_division,
    is_group_of_countries,
    place,
)

LARGE_PLACE = re.compile(r"bra[sz]il|norte|deste|sul|oeste", re.I)
MOST_PLACES = 12_000


def lists_places(body: Body, j: int) -> bool:
    names = {label for label in body.sample(j) if label and not LABEL.fullmatch(label)}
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
    """A place that is more frequent than all its parts is a category in a list of records."""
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
    """With a column for each level, every place begins with rows that leave the next column blank."""
    if j + 1 == len(body.block.names) or not is_division(body.block.names[j + 1]):
        return
    has_place, has_part = body.grid.cells.filled[body.block.body, j : j + 2].T
    if (has_place & has_part).any() and (blank := has_place & ~has_part).any():
        by_place = pd.Series(blank[has_place]).groupby(body.labels(j).codes[has_place])
        if by_place.first().all() and by_place.sum().nunique() == 1:
            yield np.flatnonzero(blank), Verdict.TOTAL if by_place.ngroups > 1 else Verdict.DOUBT


def places_among_unknown_names(body: Body, j: int, plain: np.ndarray) -> Iterator[Finding]:
    """Among countries, Brazil is data. Beside names that may be its parts, numbers can only raise a doubt."""
    labels = body.labels(j)
    if any(map(is_country, [body.block.names[j], *labels.categories[:MOST_PLACES]])):
        return
    for size in (1, 2):
        rows = body.rows_with(
            j, [name for name in labels.categories[:MOST_PLACES] if len(place(name)) == size]
        )
        if len(rows := rows[plain[rows]]):
            evidence = body.evidence(j, rows, plain & ~np.isin(np.arange(body.size), rows))
            if evidence.is_sum > 0.5 or (
                (size == 1 or is_division(body.block.names[j])) and evidence.is_possible > 0.5
            ):
                yield rows, Verdict.DOUBT


def _groups_of_countries(body: Body, j: int) -> Iterator[Finding]:
    """A list of countries that includes the world may also include continents and other groups."""
    names = body.labels(j).categories[:MOST_PLACES]
    groups = [name for name in names if is_group_of_countries(name)]
    others = [body.block.names[j], *names.difference(groups)]
    if any(is_country(name) or place(name) == BRAZIL for name in others) and WORLD & set(
        map(str.lower, groups)
    ):
        yield body.rows_with(j, groups), Verdict.TOTAL


def larger_places(body: Body, j: int) -> Iterator[Finding]:
    """The rows of places whose parts are also in the column."""
    if WORLD & set(map(str.lower, body.words)):
        yield from _groups_of_countries(body, j)
    if lists_places(body, j) or (is_division(body.block.names[j]) and has_large_place(body, j)):
        yield from _undivided_places(body, j)
        yield from _nested_places(body, j)


def has_large_place(body: Body, j: int) -> bool:
    def may_have_one(piece: str) -> bool:
        return any(map(piece.lower().__contains__, ["bra", "norte", "deste", "sul", "oeste"]))

    found = body.grid.cells.find(
        j, may_have_one, lambda cell: LARGE_PLACE.search(cell) and len(place(cell)) in (1, 2)
    )
    return any(row >= body.block.body[0] for row in found)
