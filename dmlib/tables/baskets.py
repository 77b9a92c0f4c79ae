"""Reading a user's own shopping baskets."""

import re
import unicodedata
from collections import Counter, defaultdict
from os import PathLike
from pathlib import Path
from zipfile import is_zipfile

from dmlib.tables.cells import as_text
from dmlib.tables.grids import SEPARATORS, read_grid, read_text, split_rows

WIDEST_TABLE = 12
FLAGS = dict.fromkeys(["1", "x", "true", "verdadeiro", "sim", "yes"], True) | dict.fromkeys(
    ["0", "", "false", "falso", "não", "no"], False
)
CODE = re.compile(r"\D{0,3}\d+")
BASKET = re.compile(
    r"t?id|(id|n|no|num|numero|cod|codigo)?(d[aeo])?"
    r"(basket|transaction|order|invoice|receipt|cesta|transacao|pedido|compra|venda|cupom|nota|notafiscal)(id|no|number)?"
)
ITEM = re.compile(
    r"(id|cod|codigo|nome|descricao)?(d[aeo])?(items?|itens|products?|produtos?|description|descricao)(ids?|name|description|\d+)?"
)


def _key(name: str) -> str:
    return re.sub(r"[^a-z\d]", "", unicodedata.normalize("NFKD", name).casefold())


def _rows(path: Path, sep: str | None) -> list[list[str]]:
    if is_zipfile(path):
        rows = [[as_text(cell) for cell in row] for row in read_grid(path).rows]
    else:
        text, declared = read_text(path)
        sample = text[:100_000]
        splits = {s: sum(len(row) > 1 for row in split_rows(sample, s, most=200)) for s in SEPARATORS}
        # A comma may be part of a name, as in "leite 1,5L", so it must clearly beat the others.
        separator = sep or declared or max(splits, key=lambda s: splits[s] / (3 if s == "," else 1))
        if not (sep or declared or splits[separator]) and " " in sample.strip():
            if not all(re.fullmatch(r"[\d\s]*", line) for line in sample.splitlines()):
                raise ValueError("Do the spaces separate items? Say sep=' ' if they do, and sep=',' if not.")
            separator = " "
        rows = split_rows(text, separator)
    return [row for row in rows if any(row)]


def _columns(row: list[str], pattern: re.Pattern[str], name: str | None) -> list[int]:
    return [
        j
        for j, cell in enumerate(row)
        if (_key(cell) == _key(name) if name else pattern.fullmatch(_key(cell)))
    ]


def _grouped(rows: list[list[str]], basket: int, items: list[int] | None) -> list[list[str]]:
    """Rows that share a basket's id, joined. Without ``items``, every other cell is an item."""
    baskets: dict[str, list[str]] = defaultdict(list)
    for row in rows:
        if basket >= len(row) or not row[basket]:
            raise ValueError(f"The row {row} does not say which basket it belongs to.")
        baskets[row[basket]] += [
            c for j, c in enumerate(row) if j != basket and (items is None or j in items)
        ]
    return list(baskets.values())


def _unlisted(cells: list[str]) -> list[str]:
    """The items of cells that each list several, as under a header such as "itens"."""
    return [item.strip() for cell in cells for item in re.split(r";|,(?!\d+[^\d,])", cell)]


def _under_header(rows: list[list[str]], basket: str | None, item: str | None) -> list[list[str]] | None:
    """The baskets, if one of the first rows is a header that names their columns."""
    for i, row in enumerate(rows[:30]):
        ids, items = _columns(row, BASKET, basket), _columns(row, ITEM, item)
        numbered = all(re.search(r"(\d|items|itens|products|produtos)$", _key(row[j])) for j in items)
        if items and ids:
            if len(ids) > 1 or (len(items) > 1 and not numbered):
                raise ValueError(
                    f"Which of {row} identify the basket and the item? Say basket=... and item=..."
                )
            spills = not item and items[-1] == len(row) - 1 and len(row) == len(items) + 1
            baskets = _grouped(rows[i + 1 :], ids[0], None if spills else items)
            return (
                list(map(_unlisted, baskets))
                if numbered and not _key(row[items[0]])[-1].isdigit()
                else baskets
            )
        # "item 1, item 2, …" is a header, unless the items themselves have such names.
        below = (cell for other in rows[i + 1 : i + 30] for cell in other)
        only_items = items and numbered and len(items) == sum(map(bool, row))
        if only_items and not basket and not any(ITEM.fullmatch(_key(cell)) for cell in below):
            return rows[i + 1 :]
    if basket or item:
        raise ValueError(f"No row at the top names both columns. The file begins with {rows[0]}.")
    return None


def _from_flags(rows: list[list[str]]) -> list[list[str]] | None:
    """The baskets, if each column (but for a first one of ids) is an item and each cell says whether it was bought."""
    skip = int(not rows[0][0] or bool(BASKET.fullmatch(_key(rows[0][0]))))
    names, *body = (row[skip:] for row in rows)
    if len(names) < 2 or not body or any(name.casefold() in FLAGS for name in names if name):
        return None
    if not all(cell.casefold() in FLAGS for row in body for cell in row):
        return None
    return [[name for name, cell in zip(names, row, strict=False) if FLAGS[cell.casefold()]] for row in body]


def _without_header(rows: list[list[str]]) -> list[list[str]]:
    """Each line is a basket, unless the first column looks like the baskets' ids."""
    firsts, others = {row[0] for row in rows[1:]}, {cell for row in rows[1:] for cell in row[1:] if cell}
    widths = {sum(map(bool, row)) for row in rows[1:]}
    narrow_table = len(widths) == 1 and 1 < max(widths) <= WIDEST_TABLE and len(firsts) < len(rows) - 1
    numbered = all(map(CODE.fullmatch, firsts)) and not all(map(CODE.fullmatch, others))
    if (narrow_table and not firsts & others) or numbered or BASKET.fullmatch(_key(rows[0][0])):
        raise ValueError(
            "Is the first column a basket's id? If so, name the columns with basket=... and item=..., or give "
            "the file the header basket,item. If each line is a whole basket, say lines=True."
        )
    return rows


def read_baskets(
    path: str | PathLike[str],
    *,
    basket: str | None = None,
    item: str | None = None,
    lines: bool = False,
    sep: str | None = None,
) -> list[set[str]]:
    """Read baskets from a CSV, text or xlsx file, as a list of sets of item names.

    The file has one basket a line, one (basket, item) pair a row under a header, or a column of 0 and 1 for
    each item. Usual headers such as ``pedido;produto`` are recognised; ``basket`` and ``item`` name other ones.
    ``lines=True`` takes every line as a basket. Empty lines are skipped, and items that differ only in letter
    case take their commonest spelling.
    """
    rows = _rows(Path(path).expanduser(), sep)
    if not rows:
        raise ValueError("The file is empty.")
    if not lines:
        rows = (
            (not basket and _from_flags(rows)) or _under_header(rows, basket, item) or _without_header(rows)
        )
    spellings: dict[str, str] = {}
    for name, _ in Counter(cell for row in rows for cell in row).most_common():
        spellings.setdefault(name.casefold(), name)
    return [{spellings[cell.casefold()] for cell in row if cell} for row in rows]
