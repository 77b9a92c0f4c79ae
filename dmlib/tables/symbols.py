"""The symbols that stand in place of a value: the usual ones, and those that a file's own notes explain."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

MISSING = {"", "NA", "N/A", "n/a", "#N/A", "#N/D", "NaN", "nan", "NULL", "null"}
MISSING_AMONG_NUMBERS = {"-", "–", "—", "?", ".", "..", "...", "…", "na", "nd", "n/d", "none", "#div/0!"}
ZERO = r"(?:(?:dado|valor)(?: numérico)? (?:igual a|é|nulo)\s*)?(?:zero|0\b|nil\b)"
UNKNOWN = (
    r"(?:(?:dados?|valor|informação|data|value)(?: numérico)? )?"
    r"(?:(?:não|not) (?:dispon|se aplica|inform|avail|applic)|inibido|omitido|sigilo|indispon|sem (?:dado|inform)|"
    r"ausente|missing|suppressed|withheld)"  # not for users
)
# A symbol at the start of a line or after a colon or a semicolon, and then what it means.
ENTRY = re.compile(
    rf"""(?:^|[:;] *)[("'“]?(?P<symbol>[^\w\s()"'“”]{{1,3}}|[A-Za-z]{{1,2}}|-?9{{2,}})[)"'”]?[ \t]+"""
    rf"(?:[-–=:] +)?(?:significa |indica |means )?(?:(?P<zero>{ZERO})|{UNKNOWN})",
    re.I | re.M,
)
FOOTNOTE = re.compile(r"^\s*(\((?:\d\d?|\*+)\)|\*+)", re.M)
# TabNet's files leave out the legend that its pages have, by which a dash is a zero.
TABNET = re.compile(r"^Fonte: *(Ministério da Saúde|MS/|.*DATASUS)", re.M | re.I)
INDENT = re.compile(r"^(?:\.\.)+ (?=\w)")  # TabNet marks a part of the row above in this way


@dataclass(frozen=True)
class Legend:
    """``meanings`` has "0" or "" for each symbol. ``footnotes`` are marks, such as "(1)", that may follow a number."""

    meanings: dict[str, str] = field(default_factory=dict)
    footnotes: tuple[str, ...] = ()

    @classmethod
    def of(cls, notes: Iterable[str]) -> "Legend":
        text = "\n".join(notes)
        meanings = {"-": "0"} if TABNET.search(text) else {}
        meanings |= {entry["symbol"]: "0" if entry["zero"] else "" for entry in ENTRY.finditer(text)}
        return cls(
            meanings, tuple(sorted(set(FOOTNOTE.findall(text)) - set(meanings), key=len, reverse=True))
        )

    def among_values(self, cell: str) -> str:
        """What a cell stands for in a column of numbers or dates."""
        if cell in self.meanings:
            return self.meanings[cell]
        if cell in MISSING or cell.casefold() in MISSING_AMONG_NUMBERS:
            return ""
        return next(
            (cell.removesuffix(mark).rstrip() for mark in self.footnotes if cell.endswith(mark)), cell
        )
