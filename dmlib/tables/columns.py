"""Stage 3 of reading a table: each column's type, decided on the distinct patterns of its cells."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import compress, islice
from typing import Any

import numpy as np
import pandas as pd

from dmlib.tables.cells import each_cell, joined, split
from dmlib.tables.dates import DATE, date_format, dates
from dmlib.tables.numbers import MARKS, is_number, number, numbers
from dmlib.tables.symbols import MISSING, Legend
from dmlib.text.language import marked
from dmlib.text.messages import message

BOOLEANS = {"true": True, "false": False, "verdadeiro": True, "falso": False}
NINES = str.maketrans("0123456789\1", "99999999990")
# As a number it would lose its zeros, its last digits or its letter.
CODE = re.compile(r"0\d+|\d{16,}|\d+E\d+")
MOST_SHARED = 100_000  # distinct texts of a column that are looked up
ADDRESS = re.compile(r"((25[0-5]|2[0-4]\d|1?\d?\d)(\.|$)){4}")


def _nines(piece: str) -> str:
    return f"\n{piece}".replace("\n0", "\n\1").replace("\n-0", "\n-\1")[1:].translate(NINES)


def patterns(piece: str) -> list[str]:
    r"""Each cell with its digits as nines, but for a leading zero. A pattern is a number or a date if its cell is.

    >>> patterns("12,5\n0,25\n31/01/2025")
    ['99,9', '0,99', '99/99/9999']
    """
    return _nines(piece).split("\n")


@lru_cache(maxsize=4096)
def is_value(cell: str) -> bool:
    return is_number(cell, ".") or is_number(cell, ",") or bool(DATE.fullmatch(cell))


class Column:
    """A column's cells, and the ``conventions`` under which all of them are values.

    ``keyword`` is "decimal" for numbers, whose convention is the decimal mark; "dayfirst" for dates; or None for text.
    A workbook's typed cells are values under any convention. ``codes`` are the user's own for a missing value.
    """

    def __init__(
        self, name: str, pieces: list[str], is_typed: Any, legend: Legend, codes: Collection[Any]
    ) -> None:
        self.name, self.pieces, self.legend = name, pieces, legend
        self.codes = {str(code) for code in codes}
        self.is_typed, self.typed, self.written = is_typed, [], pieces
        if is_typed is not None and is_typed.any():
            cells = np.array(list(each_cell(pieces)), dtype=object)
            self.typed, self.written = (
                cells[is_typed].tolist(),
                [joined(np.where(is_typed, "", cells).tolist())],
            )
        self.replaced: dict[str, str] = {}  # the symbols that occur, and what they stand for
        self.patterns: set[str] = set()
        self.keyword = self._kind() if self._collect_patterns() else None
        self.conventions: list[Any] = self._conventions() if self.keyword else []

    def _collect_patterns(self) -> bool:
        """Stop, and return False, at the first cell that is no value."""
        symbols = [*self.codes, *self.legend.meanings]  # these may look like values
        special = set(patterns(joined(symbols))) if symbols else set()
        for piece in self.written:
            known = "|".join(map(re.escape, sorted(self.patterns - special, reverse=True)))
            if 0 < len(self.patterns) < 10 and re.fullmatch(f"(?:(?:{known}|)\n)*+", _nines(piece) + "\n"):
                continue  # no new pattern, which is quicker to see in this way
            own = patterns(piece)
            found = set(own) - (self.patterns - special) - {""}
            odd = {p for p in found if p in special or not is_value(p)}
            self.patterns |= found - odd
            for cell in set(compress(split(piece), map(odd.__contains__, own))) if odd else ():
                meaning = "" if cell in self.codes else self.legend.among_values(cell)
                if meaning and not is_value(meaning):
                    return False
                self.replaced |= {cell: meaning} if meaning != cell else {}
                self.patterns |= set(patterns(meaning)) - {""}
        return True

    def _kind(self) -> str | None:
        typed = set(patterns(joined(self.typed))) if self.typed else set()
        are_dates = {bool(DATE.fullmatch(pattern)) for pattern in self.patterns | typed}
        if not are_dates:  # nothing but blanks is a column of missing numbers; other symbols alone are text
            return (
                "decimal" if set(self.replaced) <= MISSING | self.codes | set(self.legend.meanings) else None
            )
        if are_dates != {False}:
            return "dayfirst" if are_dates == {True} else None
        if any(map(CODE.fullmatch, self.patterns)):
            return None
        if not typed and all(pattern.startswith("(") and "$" not in pattern for pattern in self.patterns):
            return None  # pairs such as (1,5), and not an accountant's negatives
        has_four_groups = not typed and all(pattern.count(".") == 3 for pattern in self.patterns)
        return None if has_four_groups and all(map(ADDRESS.fullmatch, self._present())) else "decimal"

    def _plain_pieces(self) -> Iterator[str]:
        """The pieces with each symbol as what it stands for."""
        for piece in self.written:
            cells = split(piece) if self.replaced else []
            yield "\n".join(map(self.replaced.get, cells, cells)) if cells else piece

    def _present(self) -> Iterator[str]:
        return filter(None, each_cell(self._plain_pieces()))

    def _dates(self, dayfirst: bool) -> Iterator[tuple[list[str], np.ndarray]]:
        formats = sorted({date_format(pattern, dayfirst) or "" for pattern in self.patterns})
        return ((cells, dates(cells, formats)) for cells in map(split, self._plain_pieces()))

    def misfit(self, convention: Any) -> str | None:
        """The first cell that is no value under a convention."""
        if self.keyword == "decimal":
            wrong = {pattern for pattern in self.patterns if not is_number(pattern, convention)}
            return next(cell for cell in self._present() if patterns(cell)[0] in wrong) if wrong else None
        found = []
        for cells, values in self._dates(convention):
            if wrong_cell := next((cells[i] for i in np.flatnonzero(np.isnat(values)) if cells[i]), None):
                return wrong_cell
            found.append(values)
        self.dates[convention] = np.concatenate(found)
        return None

    def _conventions(self) -> list[Any]:
        self.dates: dict[bool, np.ndarray] = {}
        if self.keyword == "decimal":
            return [mark for mark in MARKS if all(is_number(pattern, mark) for pattern in self.patterns)]
        if all(re.match(r"\d{4}", pattern) for pattern in self.patterns):  # the year comes first
            fits = self.misfit(True) is None
            self.dates[False] = self.dates.get(True)  # type: ignore[assignment]
            return [True, False] if fits else []
        return [dayfirst for dayfirst in (True, False) if self.misfit(dayfirst) is None]

    def doubtful_cell(self) -> str | None:
        """A cell that the two conventions read differently, if both fit the column."""
        if len(self.conventions) < 2:
            return None
        if self.keyword == "dayfirst":
            differ = np.flatnonzero((self.dates[True] != self.dates[False]) & ~np.isnat(self.dates[True]))
            return next(islice(each_cell(self.pieces), differ[0], None)) if len(differ) else None
        differing = {pattern for pattern in self.patterns if number(pattern, ".") != number(pattern, ",")}
        return next(cell for cell in self._present() if patterns(cell)[0] in differing) if differing else None

    def _refuse(self, template: str, first: str | None, second: str | None) -> None:
        advice = message(
            "Correct the file, or keep the column as it is with text=[{name!r}].", name=self.name
        )
        raise ValueError(f"{message(template, name=self.name, first=first, second=second)} {advice}")

    def _check_one_unit(self) -> None:
        """A bare number among amounts of money is money, but among percentages it could be either."""
        units = {"".join(re.findall(r"R\$|US\$|€|%", p)): p for p in self.patterns if p != "0"}
        if len(mixed := [pattern for unit, pattern in units.items() if unit or "%" in units]) > 1:
            first, second = (next(c for c in self._present() if patterns(c) == [p]) for p in mixed[:2])
            self._refuse(
                marked("Column {name!r} mixes two units, as in {first!r} and {second!r}."), first, second
            )

    def as_numbers(self, mark: str) -> np.ndarray:
        values = np.concatenate([np.empty(0), *(numbers(piece, mark) for piece in self._plain_pieces())])
        if self.typed:
            values[self.is_typed] = np.array(self.typed, dtype=float)
        coded = [value for code in self.codes if (value := number(code, ".")) is not None]
        return np.where(np.isin(values, coded), np.nan, values) if coded else values

    def values(self, convention: Any) -> pd.Series:
        """The column with its proper type. ``convention`` is the user's, or one that settles a doubt."""
        if self.keyword == "decimal" and not self.conventions:
            template = marked("Column {name!r} mixes two decimal marks, as in {first!r} and {second!r}.")
            self._refuse(template, self.misfit("."), self.misfit(","))
        if self.keyword == "dayfirst" and not self.conventions:
            first, second = self.misfit(True), self.misfit(False)
            if all(_is_date(cell or "", dayfirst) for cell, dayfirst in [(first, False), (second, True)]):
                self._refuse(
                    marked(
                        "Column {name!r} mixes two orders of day and month, as in {first!r} and {second!r}."
                    ),
                    first,
                    second,
                )
        if not self.conventions:
            return text_column(self.pieces, MISSING | self.codes, flags=True)
        if convention is not None and convention not in self.conventions:
            template = marked("Column {name!r} has {first!r}, which does not fit {second}.")
            self._refuse(template, self.misfit(convention), f"{self.keyword}={convention!r}")
        convention = self.conventions[0] if convention is None else convention
        if self.keyword == "dayfirst":
            values = self.dates[convention].copy()
            if self.typed:
                values[self.is_typed] = pd.to_datetime(self.typed, format="ISO8601")
            return pd.Series(values)
        self._check_one_unit()
        values = self.as_numbers(convention)
        is_whole = len(values) and (values == np.floor(values)).all() and (np.abs(values) < 2**53).all()
        return pd.Series(values.astype("int64") if is_whole else values, copy=False)


def _is_date(cell: str, dayfirst: bool) -> bool:
    return not np.isnat(dates([cell], [date_format(cell, dayfirst) or ""])[0])


def text_column(pieces: list[str], missing: Collection[str], *, flags: bool = False) -> pd.Series:
    """Text in which equal cells share one string. With ``flags``, a column of true and false is boolean."""
    shared: dict[str, Any] = dict.fromkeys(missing, np.nan)
    values: list[Any] = []
    for cells in map(split, pieces):
        known: Any = shared if len(shared) < MOST_SHARED else dict.fromkeys(missing, np.nan)
        values += map(known.setdefault, cells, cells)
    words = [word for word in shared if word not in missing] if len(shared) < 100 else [""]
    if flags and words and all(word.casefold() in BOOLEANS for word in words):
        truths = pd.Series(values, dtype=object).map({word: BOOLEANS[word.casefold()] for word in words})
        return truths.astype("boolean" if truths.isna().any() else bool)
    return pd.Series(values, dtype="str", copy=False)
