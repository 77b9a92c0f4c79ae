"""From a column of cells to numbers, dates, booleans or text, in Portuguese or English notation."""

import re
from collections.abc import Callable
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd

MISSING = {"", "NA", "N/A", "n/a", "#N/A", "#N/D", "NaN", "nan", "NULL", "null"}
MISSING_AMONG_NUMBERS = {"-", "–", "—", "?", ".", "..", "...", "na", "nd", "n/d", "none", "#div/0!"}
BOOLEANS = {"true": True, "false": False, "verdadeiro": True, "falso": False}
NUMBER = {
    mark: re.compile(
        rf"[-+]?(?=[.,]?\d)(\d*|[1-9]\d{{0,2}}([{group} ]\d{{3}})+)([{mark}]\d*)?([eE][-+]?\d+)?"
    )
    for mark, group in [(".", ","), (",", ".")]
}
CODE = re.compile(r"0\d+|\d{16,}")  # as a number it would lose its leading zeros, or its last digits
DATE = re.compile(
    r"(\d{1,2})([/.-])(\d{1,2})\2(\d{4}|(?<=/)\d\d)(?:,? (\d{1,2}:\d\d(?::\d\d)?(?: ?[AP]M)?))?"
)
ISO_DATE = re.compile(r"\d{4}([-/])\d\d\1\d\d([ T]\d\d:\d\d(:\d\d(\.\d+)?)?)?")


def number(text: str, mark: str) -> float | None:
    """The number that a cell means if ``mark`` is the decimal mark, or None.

    >>> number("R$ 1.234,50", ","), number("12.5%", "."), number("1,5", ".")
    (1234.5, 0.125, None)
    """
    text = re.sub(r"^(R?\$)\s*-$", r"\1 0", text)  # an accountant's zero
    text = re.sub(r"^([-+(]?)\s*(?:R\$|US\$|\$|€)\s*", r"\1", " ".join(text.replace("−", "-").split()))
    text = re.sub(r"^\((.*[.,].*)\)$", r"-\1", text)  # an accountant's negative
    digits = text.removesuffix("%").rstrip()
    if not NUMBER[mark].fullmatch(digits):
        return None
    value = float(re.sub(rf"[^\d{mark}eE+-]", "", digits).replace(",", "."))
    return value / 100 if text.endswith("%") else value


def typed_number(text: str) -> float | None:
    """A mark, a weight or an option, typed with either decimal mark and no thousands mark, or None.

    >>> typed_number("7,25"), typed_number("1.250"), typed_number("50%")
    (7.25, 1.25, None)
    """
    return None if "%" in text else number(text.replace(",", "."), ".")


def date(text: str, dayfirst: bool) -> datetime | None:
    """The date that a cell means, or None."""
    try:
        if ISO_DATE.fullmatch(text):
            return datetime.fromisoformat(text.replace("/", "-"))
        if match := DATE.fullmatch(text):
            day, month = (match[1], match[3]) if dayfirst else (match[3], match[1])
            year = int(match[4]) if len(match[4]) == 4 else 1950 + (int(match[4]) - 50) % 100
            return pd.Timestamp(f"{year:04}-{month:0>2}-{day:0>2} {match[5] or ''}").to_pydatetime()
    except ValueError:
        pass
    return None


def as_text(cell: Any) -> str:
    """A workbook's cell as it would be typed: 123, not 123.0."""
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)


class Column:
    """A column's cells, and every reading that fits all of them.

    ``readings`` maps a convention (a decimal mark, or whether the day comes first) to the value of each cell.
    """

    def __init__(self, name: str, cells: pd.Series) -> None:
        self.name, self.cells = name, cells
        distinct = [cell for cell in cells.unique() if cell not in MISSING]
        self.present = [cell for cell in distinct if str(cell).casefold() not in MISSING_AMONG_NUMBERS]
        self.keyword, self.readings = "decimal", self._fitting(number, ".,", (int, float))
        if any(isinstance(cell, str) and CODE.fullmatch(cell) for cell in self.present):
            self.readings = {}
        elif not self.readings:
            self.keyword, self.readings = "dayfirst", self._fitting(date, (True, False), (datetime,))
        if not self.present and distinct:
            self.readings = {}

    def _fitting(
        self, parse: Callable[[str, Any], Any], conventions: Any, ready: tuple[type, ...]
    ) -> dict[Any, Any]:
        readings = {}
        for convention in conventions:
            values = {}
            for cell in self.present:
                values[cell] = cell if type(cell) in ready else parse(str(cell), convention)
                if values[cell] is None:
                    break
            else:
                readings[convention] = values
        return readings

    def doubtful_cell(self) -> Any:
        """A cell that the two conventions read differently, if both fit the column."""
        if len(self.readings) < 2:
            return None
        first, second = self.readings.values()
        return next((cell for cell in self.present if first[cell] != second[cell]), None)

    def _refuse_mixture(self, what: str, first: str | None, second: str | None) -> None:
        raise ValueError(
            f"Column {self.name!r} mixes two {what}, as in {first!r} and {second!r}. "
            f"Mend the file, or keep the column as it is with text=[{self.name!r}]."
        )

    def _check_one_unit(self) -> None:
        """A bare number among amounts of money is money, but among percentages it could be either."""
        units = {
            "".join(re.findall(r"R\$|US\$|€|%", c)): c
            for c in self.present
            if isinstance(c, str) and c != "0"
        }
        examples = [cell for unit, cell in units.items() if unit or "%" in units]
        if len(examples) > 1:
            self._refuse_mixture("units", *examples[:2])

    def _check_one_convention(self) -> None:
        texts = [cell for cell in self.present if isinstance(cell, str)]
        kinds: Any = [(number, ".,", "decimal marks"), (date, (True, False), "orders of day and month")]
        for parse, (a, b), what in kinds:
            if texts and all(parse(t, a) is not None or parse(t, b) is not None for t in texts):
                odd = [next((t for t in texts if parse(t, c) is None), None) for c in (a, b)]
                if all(odd):
                    self._refuse_mixture(what, *odd)

    def values(self, convention: Any) -> pd.Series:
        """The column with its proper type. ``convention`` settles a doubtful one."""
        if self.readings:
            reading = self.readings.get(convention, next(iter(self.readings.values())))
            values = self.cells.map(reading)
            if self.keyword == "dayfirst":
                return pd.to_datetime(values)
            self._check_one_unit()
            values = values.astype(float)
            return values.astype("int64") if ((values % 1 == 0) & (np.abs(values) < 2**53)).all() else values
        self._check_one_convention()
        missing = self.cells.isin(MISSING)
        text = self.cells.map(as_text).astype("str").mask(missing)
        flags = text.str.casefold().map(BOOLEANS)
        if flags.notna().equals(~missing):
            return flags.astype("boolean" if missing.any() else bool)
        return text
