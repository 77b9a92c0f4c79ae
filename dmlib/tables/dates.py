"""Dates as Portuguese and English spreadsheets write them."""

import re
from functools import lru_cache

import numpy as np
import pandas as pd

from dmlib.tables.cells import has_letters

MONTH_NAMES = (
    "janeiro january, fevereiro february, março march, abril april, maio may, junho june, julho july, agosto august, "
    "setembro september, outubro october, novembro november, dezembro december"  # not for users
)
MONTHS = {
    form: number
    for number, names in enumerate(MONTH_NAMES.split(", "), 1)
    for name in names.split()
    for form in (name, name[:3])
}
MONTH = rf"(?i:{'|'.join(MONTHS)})\.?"
NAMED = rf"(?:\d\d?(?:[-/ ]| de ){MONTH}(?:[-/ ]| de )(?:\d\d)?|{MONTH} \d\d?, \d\d)\d\d"  # 25/jan/24; Jan 25, 2024
DATE = re.compile(
    rf"(?:{NAMED}|"
    r"(?P<iso>\d{4})(?P<a>[-/])\d\d?(?P=a)\d\d?|\d\d?(?P<b>[/.-])\d\d?(?P=b)(?P<year>\d{4}|(?<=/)\d\d))"
    r"(?:(?P<gap>,? |T)\d\d?:\d\d(?P<seconds>:\d\d(?P<fraction>\.\d+)?)?(?P<half> ?[AP]M)?)?"
    r"(?: GMT[-+]\d\d?(?::\d\d)?)?",
    re.A,
)
ZONE = re.compile(r" GMT.*")  # as Google Forms writes it; the time on the clock is kept
FIRST_CENTURY_END = pd.Timestamp("2050-01-01")  # a year of two digits falls from 1950 to 2049


def _as_iso(found: re.Match[str]) -> str:
    """A date whose month is a name, with the year first and the month as a number."""
    day, year = re.findall(r"\d+", found[0])
    month = next(MONTHS[word] for word in re.findall(r"[^\W\d]+", found[0].lower()) if word in MONTHS)
    century = "" if len(year) == 4 else "20" if 2000 + int(year) < FIRST_CENTURY_END.year else "19"
    return f"{century}{year}-{month}-{day}"


def _plain(lines: str) -> str:
    """Dates, one on each line, without the names of months and without time zones."""
    return (
        re.sub(rf"^{NAMED}", _as_iso, ZONE.sub("", lines), flags=re.M | re.A) if has_letters(lines) else lines
    )


@lru_cache(maxsize=1024)
def date_format(text: str, dayfirst: bool) -> str | None:
    """The format that a cell has, if it looks like a date. A month's name is first turned into its number.

    >>> date_format("31/12/2025 9:30", dayfirst=True), date_format("2025-1-2", dayfirst=True)
    ('%d/%m/%Y %H:%M', '%Y-%m-%d')
    """
    if not (found := DATE.fullmatch(_plain(text))):
        return None
    year = "%y" if len(found["year"] or "") == 2 else "%Y"
    day = [year, "%m", "%d"] if found["iso"] else ["%d", "%m", year] if dayfirst else ["%m", "%d", year]
    clock = (
        ("%I:%M" if found["half"] else "%H:%M")
        + ":%S" * bool(found["seconds"])
        + ".%f" * bool(found["fraction"])
    )
    time = found["gap"] + clock + re.sub("[AP]M", "%p", found["half"] or "") if found["gap"] else ""
    return (found["a"] or found["b"]).join(day) + time


def dates(cells: list[str], formats: list[str]) -> np.ndarray:
    """Each cell by the first format that fits it, or NaT."""
    codes, distinct = pd.factorize(np.array(cells, dtype=object))
    distinct = np.array(_plain("\n".join(distinct)).split("\n"), dtype=object)
    values = np.full(len(distinct), np.datetime64("NaT", "us"))
    for form in formats:
        left = np.isnat(values)
        found = pd.to_datetime(distinct[left], format=form, errors="coerce")
        if "%y" in form:
            found = found.where(found < FIRST_CENTURY_END, found - pd.DateOffset(years=100))
        values[left] = found.as_unit("us")
    return values[codes]
