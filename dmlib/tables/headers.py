"""Stage 2 of reading a table, at its top: the titles, the rows of the header, and the columns' names."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, compress

import numpy as np

from dmlib.tables.cells import joined
from dmlib.tables.columns import is_value, patterns
from dmlib.tables.dates import NAMED
from dmlib.tables.symbols import Legend
from dmlib.text.language import marked
from dmlib.text.messages import message

TOP = 30  # the header is looked for in this many rows
SAMPLE = 60  # rows that show what the columns hold
SAMPLE_CELLS = 60_000  # a very wide table has fewer such rows
# A year or a date may well name a column.
PERIOD = re.compile(rf"(19|20)\d\d(\.[12])?|.*\d[/-]\d.*|{NAMED}.*")
UNIT = re.compile(r"[(\[].{1,20}[)\]]|%|R\$|[kmc]?[gm][23²³]?|km/h|m/s|°[CF]|ha")


@lru_cache(maxsize=4096)
def _kind(pattern: str) -> str:
    return "value" if is_value(pattern) else "word" if Legend().among_values(pattern) else ""


def kinds(row: list[str]) -> list[str]:
    """For each cell: "value", "word", or "" for a blank or a symbol of a missing value."""
    return list(map(_kind, patterns(joined(row))))


@dataclass(frozen=True)
class Profile:
    """The columns that most rows fill, those that mostly hold values, and those whose values are years or dates."""

    usual: list[int]
    typed: list[int]
    periods: list[int]

    @classmethod
    def of(cls, rows: list[list[str]]) -> "Profile":
        """From a file's first rows. Those with one cell may be titles or notes, and the first may be the header."""
        wide = [row for row in rows if len(row) - row.count("") > 1] or rows
        wide = (wide[1:] or wide)[: max(SAMPLE_CELLS // len(rows[0]), SAMPLE // 4)]
        row_kinds = [kinds(row) for row in wide]
        data = [i for i, own in enumerate(row_kinds) if "value" in own]
        sample = data if len(data) >= len(wide) / 5 else range(len(wide))
        cells, cell_kinds = (
            list(zip(*(table[i] for i in sample), strict=True)) for table in (wide, row_kinds)
        )
        usual = [j for j, column in enumerate(cells) if column.count("") < len(column) / 2]
        typed = [j for j, own in enumerate(cell_kinds) if own.count("value") > own.count("word")]
        values = {j: compress(cells[j], map("value".__eq__, cell_kinds[j])) for j in typed}
        periods = [j for j in typed if all(map(PERIOD.fullmatch, values[j]))]
        return cls(usual or [0], typed, periods)

    def values_in(self, row: list[str]) -> int:
        """How many of a row's cells are values of their columns, and not years that name them."""
        own = kinds(row)
        return sum(
            own[j] == "value" and (j in self.periods or not PERIOD.fullmatch(row[j])) for j in self.typed
        )

    def names_all_typed(self, row: list[str]) -> bool:
        own = kinds(row)
        return bool(self.typed) and not self.values_in(row) and all(own[j] or j == 0 for j in self.typed)

    def named(self, row: list[str]) -> int:
        """How many of the usual columns a row would name. The first often has no name."""
        first, *others = map(row.__getitem__, self.usual)
        return (bool(first) or any(row[self.usual[0] + 1 :])) + len(others) - others.count("")


def _main_row(rows: list[list[str]], gaps: list[bool], profile: Profile) -> int:
    """The first row that spans the table, unless a later one, still above the values, is more surely a header."""
    spanning = [i for i, row in enumerate(rows[:TOP]) if profile.named(row) > len(profile.usual) / 2] or [0]
    best, is_double_spaced = spanning[0], sum(gaps[1:]) > max(len(gaps) / 2, 1)
    for i in spanning[1:]:
        first = next(filter(None, rows[best]))
        is_label = first.endswith(":") or first.startswith("# ")  # "Turma:" beside its value, or a comment
        if profile.values_in(rows[i]) and not next(filter(None, rows[i])).endswith(":"):
            break
        is_fuller = profile.named(rows[i]) > profile.named(rows[best])
        is_apart = any(gaps[best + 1 : i + 1]) and not is_double_spaced
        signs = is_fuller + is_apart + profile.names_all_typed(rows[i])
        if is_label or (
            signs >= 2 and i <= spanning[:6][-1] and profile.named(rows[i]) >= profile.named(rows[best])
        ):
            best = i
    return best


def _continue_each_other(upper: list[str], lower: list[str], profile: Profile) -> bool:
    """Whether two rows are levels of one header: they share its corner, or the lower divides or measures the upper."""
    first = profile.usual[0]
    if upper == lower or profile.values_in(lower) or profile.values_in(upper) or not profile.typed:
        return False
    if upper[first] and upper[first] == lower[first]:
        return True
    labels = [cell for cell in lower[first + 1 :] if cell]
    if labels and all(map(UNIT.fullmatch, labels)) and (not lower[first] or UNIT.fullmatch(lower[first])):
        return True
    has_spans = any(upper[first + 1 :]) and not all(upper[j] for j in profile.typed if j != first)
    needs_upper = not lower[first] or not upper[first] or len(set(labels)) < len(labels)
    return has_spans and needs_upper and len(labels) > 1


def find_header(rows: list[list[str]], numbers: np.ndarray, profile: Profile) -> range:
    """The places of the header's rows among a file's first rows that are not empty, whose row ``numbers`` are given."""
    gaps = [False, *(np.diff(numbers) > 1).tolist()]
    top = bottom = _main_row(rows, gaps, profile)
    values = profile.values_in(rows[top]) if len(rows) > top + 1 else kinds(rows[top]).count("value")
    if values and values >= len(profile.typed) / 2:
        template = marked(
            "Row {row} holds values, not column names. Add a header to the file, or use header=False, and perhaps "
            "names=[...]. If that row is the header, use header={row}."
        )
        raise ValueError(message(template, row=numbers[top]))
    while top and not gaps[top] and _continue_each_other(rows[top - 1], rows[top], profile):
        top -= 1
    while bottom + 2 < len(rows) and _continue_each_other(rows[bottom], rows[bottom + 1], profile):
        bottom += 1
    return range(top, bottom + 1)


def _spread(level: list[str]) -> list[str]:
    """An upper level's label also stands for the blanks on its right."""
    return list(accumulate(level, lambda left, own: own or left, initial=""))[1:]


def column_names(header: list[list[str]], width: int) -> list[str]:
    """Distinct names, from the labels of each level. A level that only says what the next one lists is left out."""
    *upper, last = header or [[""] * width]
    levels = []
    for level in upper:
        own = {cell for cell, below in zip(level, last, strict=True) if cell and below and cell != below}
        is_caption = (
            len(own) == 1
            and not any(map(PERIOD.fullmatch, own))
            and not all(map(UNIT.fullmatch, filter(None, last)))
        )
        levels.append(
            [cell if not below else "" for cell, below in zip(level, last, strict=True)]
            if is_caption
            else _spread(level)
        )
    names, seen = [], Counter[str]()
    for j, labels in enumerate(zip(*levels, last, strict=True)):
        is_named = any(level[j] for level in header)
        name = " ".join(" ".join(dict.fromkeys(labels)).split()) if is_named else f"column {j + 1}"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names
