"""Reading a user's own shopping baskets. A layout is recognised by signs of its own, or the file is refused."""

import re
import unicodedata
import warnings
from collections import Counter, defaultdict
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from dmlib.tables.blocks import NOTE
from dmlib.tables.cells import Grid
from dmlib.tables.delimited import DECLARED, SAMPLE, SEPARATORS, first_rows, read_delimited
from dmlib.tables.grids import open_file
from dmlib.tables.headers import TOP
from dmlib.tables.numbers import typed_number
from dmlib.text.language import marked
from dmlib.text.messages import message

Rows = list[list[str]]
YES = ("x", "true", "t", "verdadeiro", "v", "sim", "s", "yes", "y", "✓", "✔")
NO = ("", "false", "f", "falso", "não", "nao", "n", "no", "-", "?")
CODE = re.compile(r"\D{0,3}\d+")
BASKET = re.compile(
    r"t?id|(id|n|no|num|numero|cod|codigo)?(d[aeo])?"
    r"(basket|transaction|order|invoice|receipt|cesta|transacao|pedido|compra|venda|cupom|nota|notafiscal)(id|no|number)?"
)
ITEM = re.compile(
    r"(id|cod|codigo|nome|descricao)?(d[aeo])?"
    r"(items?|itens|products?|produtos?|mercadorias?|description|descricao)(ids?|name|description|\d+)?"
)
# A receipt's number may start again in each of these.
SCOPE = re.compile(
    r"(id|cod|codigo|n)?(d[aeo])?(loja|filial|caixa|pdv|serie|store|branch|till|data|dia|date)(id)?"
)
ABOUT_BASKET = re.compile(rf"{BASKET.pattern}|{SCOPE.pattern}|(id|cod)?(cliente|customer)(id)?|nome|total|")
WHICH_LAYOUT = marked(
    "The layout of this file is not clear. If a row has a basket's id and an item, name them with basket=... and "
    "item=... If each line is a whole basket, use lines=True. For a table of attributes, use "
    "table_baskets(read_table(...))."
)


def _key(name: str) -> str:
    return re.sub(r"[^a-z\d]", "", unicodedata.normalize("NFKD", name).casefold())


def _grid(path: Path, sep: str | None) -> Grid:
    """Lines of baskets have different lengths, so the separator is the one that splits the most of them."""
    if isinstance(text := open_file(path, sep), Grid):
        return text
    if sep or DECLARED.match(text):
        return read_delimited(text, sep)
    splits = {separator: sum(len(row) > 1 for row in first_rows(text, separator)) for separator in SEPARATORS}
    # A comma may be part of a name, as in "leite 1,5L", so it must clearly beat the others.
    separator = max(splits, key=lambda s: splits[s] / (3 if s == "," else 1))
    if not splits[separator] and " " in text[:SAMPLE].strip():
        if not re.fullmatch(r"[\d\s]*", text[:SAMPLE]):
            raise ValueError(
                message("Do the spaces separate items? Use sep=' ' if they do, and sep=',' if not.")
            )
        separator = " "
    return read_delimited(text, separator)


def _columns(row: list[str], pattern: re.Pattern[str], names: Sequence[str]) -> list[int]:
    """The columns with these names, if all are there; without names, those whose names fit the pattern."""
    keys = [_key(cell) for cell in row]
    if names:
        return [keys.index(_key(name)) for name in names] if {*map(_key, names)} <= set(keys) else []
    return [j for j, key in enumerate(keys) if pattern.fullmatch(key)]


def _groups(rows: Rows, ids: list[int]) -> list[Rows]:
    groups = defaultdict(list)
    for row in rows:
        if not all(key := tuple(row[j] for j in ids)):
            raise ValueError(message("The row {row} does not say which basket it belongs to.", row=row))
        groups[key].append(row)
    return list(groups.values())


def _counts_lines(groups: list[Rows], column: int) -> bool:
    """Whether a column numbers the lines of each basket: 1, 2, 3 and so on."""
    return all(
        [typed_number(row[column]) for row in rows] == list(range(1, len(rows) + 1)) for rows in groups
    )


def _pairs(header: list[str], body: Rows, ids: list[int], items: list[int], named: tuple[bool, bool]) -> Rows:
    """The baskets of a table of ids and items. ``named`` says whether the user chose each of the two."""
    groups = _groups(body, ids)
    if not named[0]:
        scopes = (
            j
            for j in _columns(header, SCOPE, ())
            if any(len({row[j] for row in rows}) > 1 for rows in groups)
        )
        if (scope := next(scopes, None)) is not None:
            template = marked(
                "One {basket!r} occurs with more than one {scope!r}. If those are different baskets, use "
                "basket={both}. If not, use basket={basket!r}."
            )
            raise ValueError(
                message(
                    template, basket=header[ids[0]], scope=header[scope], both=[header[scope], header[ids[0]]]
                )
            )
    items = items if named[1] else [j for j in items if not _counts_lines(groups, j)]
    are_numbered = all(_key(header[j])[-1:].isdigit() for j in items)
    if not items or (len(ids) > 1 and not named[0]) or (len(items) > 1 and not are_numbered and not named[1]):
        raise ValueError(
            message(
                "Which of {header} identify the basket and the item? Use basket=... and item=...",
                header=header,
            )
        )
    if not named[1] and len(items) + 1 == sum(map(bool, header)) and not any(header[items[-1] + 1 :]):
        # They go on past the header.
        items = list(range(ids[0] + 1, len(header))) if ids[0] < items[0] else items
    baskets = [[row[j] for row in rows for j in items] for rows in groups]
    return list(map(_unlisted, baskets)) if _is_plural(header[items[0]]) else baskets


def _is_plural(name: str) -> bool:
    return _key(name).endswith(("items", "itens", "products", "produtos"))


def _unlisted(cells: list[str]) -> list[str]:
    """The items of cells that each list several, as under a header such as "itens"."""
    return [item.strip() for cell in cells for item in re.split(r";|,(?!\d+[^\d,])", cell)]


def _under_header(rows: Rows, basket: Sequence[str], item: Sequence[str]) -> Rows | None:
    """The baskets, if one of the first rows is a header that names their columns."""
    for i, row in enumerate(rows[:TOP]):
        ids, items = _columns(row, BASKET, basket), _columns(row, ITEM, item)
        if not items:
            continue
        body = [other for other in rows[i + 1 :] if other != row and not _is_total(other)]
        if ids:
            return _pairs(row, body, ids, items, (bool(basket), bool(item)))
        # "item 1, item 2, …" is a header, unless the items themselves have such names.
        only_items = len(items) == sum(map(bool, row)) and all(
            _is_plural(row[j]) or row[j][-1].isdigit() for j in items
        )
        if (
            only_items
            and not basket
            and not any(ITEM.fullmatch(_key(cell)) for other in body[:TOP] for cell in other)
        ):
            return list(map(_unlisted, body)) if _is_plural(row[items[0]]) else body
    if basket or item:
        raise ValueError(
            message("No row at the top names both columns. The file begins with {row}.", row=rows[0])
        )
    return None


def _is_total(row: list[str]) -> bool:
    label, *others = filter(None, row)
    is_called_so = re.fullmatch(r"(sub)?tota(l|is)( geral)?:?|soma", label, re.I)
    return bool(is_called_so) and all(typed_number(cell) is not None for cell in others)


def _amount(cell: str) -> float | None:
    """How much of an item a flag or a quantity says was bought, or None if the cell is neither."""
    return 1 if cell.casefold() in YES else 0 if cell.casefold() in NO else typed_number(cell)


def _from_flags(rows: Rows) -> Rows | None:
    """The baskets, if each column is an item or is about the basket, and each cell says whether it was bought."""
    header, *body = rows[next((i for i, row in enumerate(rows[:TOP]) if sum(map(bool, row)) > 1), 0) :]
    items = [j for j, name in enumerate(header) if not ABOUT_BASKET.fullmatch(_key(name))]
    body = [row for row in body if row != header and not _is_total(row)]
    amounts = {cell: _amount(cell) for cell in {row[j] for row in body for j in items}}
    if len(items) < 2 or None in amounts.values() or 0 not in amounts.values():
        return None
    if any(typed_number(header[j]) is not None for j in items) or all(
        _amount(header[j]) is not None for j in items
    ):
        return None
    table = [[amounts[row[j]] or 0 for j in items] for row in body]
    adds_up = len(table) > 2 and table[-1] == [sum(column) for column in zip(*table[:-1], strict=True)]
    if adds_up and max(table[-1]) > max(map(max, table[:-1])):
        warnings.warn(message("The last row holds the columns' totals, and is left out."), stacklevel=3)
        table.pop()
    return [[header[j] for j, amount in zip(items, row, strict=True) if amount > 0] for row in table]


def _are_lines(rows: Rows) -> bool:
    """Whether each line is a basket: items change places, and neither flags, ids nor a header are among them."""
    cells = Counter(cell.casefold() for row in rows for cell in row if cell)
    flags = sum(count for cell, count in cells.items() if cell in (*YES, *NO, "0", "1"))
    has_holes = any("" in row[: sum(map(bool, row))] for row in rows)
    firsts, others = {row[0] for row in rows[1:]}, {cell for row in rows[1:] for cell in row[1:] if cell}
    has_ids = firsts and all(map(CODE.fullmatch, firsts)) and not all(map(CODE.fullmatch, others))
    places = Counter(cell for column in zip(*rows, strict=True) for cell in set(column) if cell)
    is_table = len({sum(map(bool, row)) for row in rows}) == 1 and len(rows) > 2 and max(places.values()) == 1
    repeat = sum(count > 1 for count in cells.values()) > len(cells) * 0.5 and len(rows) > 10
    has_header = (
        repeat and all(rows[0]) and len(rows[0]) > 1 and all(cells[cell.casefold()] == 1 for cell in rows[0])
    )
    are_flags = flags > cells.total() / 2
    return not (
        are_flags
        or has_holes
        or has_ids
        or (is_table and others)
        or has_header
        or BASKET.fullmatch(_key(rows[0][0]))
    )


def read_baskets(
    path: str | PathLike[str],
    *,
    basket: str | Sequence[str] | None = None,
    item: str | Sequence[str] | None = None,
    lines: bool = False,
    sep: str | None = None,
) -> list[set[str]]:
    """Read baskets from a text file or a workbook, zipped or not, as a list of sets of item names.

    The file has one basket a line, one (basket, item) pair a row under a header, or a column of flags or quantities
    for each item. Usual headers such as ``pedido;produto`` are recognised; ``basket`` and ``item`` name other ones,
    and each may be a list of columns. ``lines=True`` takes every line as a basket. Any other layout is an error.
    Empty lines are skipped, and items that differ only in letter case take their commonest spelling.
    """
    if lines and (basket or item):
        raise ValueError(message("Give either lines=True, or basket and item."))
    grid = _grid(Path(path).expanduser(), sep)
    if not (rows := [row for row in grid.cells.rows() if any(row)]):
        raise ValueError(message("The file is empty."))
    if not lines:
        rows = [
            row
            for row in rows
            if sum(map(bool, row)) > 1 or not (re.search("[:`]", row[0]) and NOTE.match(row[0]))
        ]
        ids, items = ([name] if isinstance(name, str) else list(name or ()) for name in (basket, item))
        found = _under_header(rows, ids, items)
        found = _from_flags(rows) if found is None else found
        are_codes = grid.separator == " " and not any("0" in row[1:] and "1" in row for row in rows[:TOP])
        if found is None and not (are_codes or _are_lines(rows)):
            raise ValueError(message(WHICH_LAYOUT))
        rows = rows if found is None else found
    if not any(map(any, rows)):
        raise ValueError(message("No basket in the file has an item."))
    spellings: dict[str, str] = {}
    for name, _ in Counter(cell for row in rows for cell in row).most_common():
        spellings.setdefault(name.casefold(), name)
    return [{spellings[cell.casefold()] for cell in row if cell} for row in rows]
