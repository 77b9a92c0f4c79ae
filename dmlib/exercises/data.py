"""An exercise's data: as the student meets it, and as the plain JSON that a handout or a key stores."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from dmlib.text.blocks import Block, Code, Document, Table, Text, document
from dmlib.text.messages import message
from dmlib.worked.labels import labelled

MOST_ROWS = 20  # a longer table is for code to read, so only its top is shown
WIDTH = 80  # of a line of code that the site shows whole
UNBROKEN = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|\[[^\[\]'"]{,50}\]""")  # a string, a short row
OPTIONS = "options"  # the datum with the texts of each multiple-choice part, as they were shuffled
SCALARS = (float, int, str, type(None))
CONTAINERS: dict[str, Any] = {"tuple": tuple, "set": set, "frozenset": frozenset}


class Data(SimpleNamespace):
    """The named values that a generator drew, such as ``data.table`` and ``data.k``."""

    def shown(self, variable: str = "data") -> Document:
        return document(*(_blocks(f"`{variable}.{name}`", value) for name, value in vars(self).items()))


def source(value: Any) -> str:
    """Python source that builds the value, the same on every run: the items of a set are sorted."""
    if isinstance(value, pd.DataFrame):
        index = "" if _is_numbered(value) else f", index={source(value.index.tolist())}"
        return f"pd.DataFrame({source(value.to_dict('list'))}{index})"
    if isinstance(value, pd.Series):
        return f"pd.Series({source(value.tolist() if _is_numbered(value) else value.to_dict())})"
    if isinstance(value, np.ndarray):
        return f"np.array({source(value.tolist())})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{source(key)}: {source(item)}" for key, item in value.items()) + "}"
    if isinstance(value, set | frozenset):
        items = "{" + ", ".join(sorted(map(source, value))) + "}" if value else "set()"
        return f"frozenset({items})" if isinstance(value, frozenset) else items
    if isinstance(value, list | tuple):
        items = ", ".join(map(source, value))
        return f"[{items}]" if isinstance(value, list) else f"({items}{',' * (len(value) == 1)})"
    return "np.nan" if isinstance(value, float) and np.isnan(value) else repr(value)


def _wrapped(code: str, indent: str = "") -> str:
    """Source whose spaces are all inside brackets or strings, broken into lines that fit."""
    joined = UNBROKEN.sub(lambda match: match[0].replace(" ", "\0"), code)
    whole_words: dict[str, Any] = {"break_long_words": False, "break_on_hyphens": False}
    lines = textwrap.fill(joined, WIDTH, initial_indent=indent, subsequent_indent=indent + " ", **whole_words)
    return lines.replace("\0", " ")


def call_source(name: str, arguments: Iterable[Any]) -> str:
    """Python source for a call: on one line if it fits, and otherwise an argument at a time."""
    parts = list(map(source, arguments))
    if len(line := f"{name}({', '.join(parts)})") <= WIDTH:
        return line
    return "\n".join([f"{name}(", *(_wrapped(f"{part},", "    ") for part in parts), ")"])


def _is_numbered(table: pd.DataFrame | pd.Series) -> bool:
    return bool(table.index.equals(pd.RangeIndex(len(table))))


def _blocks(name: str, value: Any) -> Iterator[Block]:
    if isinstance(value, pd.DataFrame):
        short = len(value) <= MOST_ROWS
        yield Text(
            f"{name}:"
            if short
            else message("{name} has {count} rows. The first five:", name=name, count=len(value))
        )
        yield Table.of(
            value if short else value.head(),
            None if _is_numbered(value) else labelled(value.index.name or ""),
        )
    elif len(text := source(value)) <= 70 and "`" not in text:
        yield Text(f"{name} = `{text}`") if "{}" not in text else Text(f"{name} = {{}}", text)
    elif isinstance(value, list) and len(value) <= MOST_ROWS:
        yield from (Text(f"{name}:"), Code("\n".join(map(source, value))))
    else:
        yield from (Text(f"{name}:"), Code(_wrapped(text)) if len(text) <= 600 else Text("{} …", text[:600]))


def _column(values: pd.Series | pd.Index) -> dict[str, Any]:
    cells = zip(values.tolist(), pd.isna(values.array).tolist(), strict=True)
    items = [None if is_missing else encode(item) for item, is_missing in cells]
    column = {"name": encode(values.name), "dtype": str(values.dtype), "values": items}
    if isinstance(values.dtype, pd.CategoricalDtype):
        column |= {"categories": values.dtype.categories.tolist(), "ordered": values.dtype.ordered}
    return column


def _series(column: dict[str, Any]) -> pd.Series:
    ordinal = "categories" in column
    dtype = pd.CategoricalDtype(column["categories"], column["ordered"]) if ordinal else column["dtype"]
    return pd.Series(decode(column["values"]), dtype=dtype, name=decode(column["name"]))


def encode(value: Any) -> Any:
    """Tables, arrays, containers and scalars as JSON data. Every JSON object in it has a ``type``."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, SCALARS):
        return value
    if isinstance(value, list):
        return [encode(item) for item in value]
    if isinstance(value, pd.DataFrame | pd.Series):
        columns = [column for _, column in value.items()] if value.ndim == 2 else [value]
        index = None if _is_numbered(value) else _column(value.index)
        return {
            "type": "table" if value.ndim == 2 else "series",
            "index": index,
            "columns": [*map(_column, columns)],
        }
    if isinstance(value, np.ndarray):
        return {
            "type": "array",
            "dtype": value.dtype.str,
            "shape": value.shape,
            "items": value.ravel().tolist(),
        }
    if isinstance(value, dict):
        return {"type": "dict", "items": [[encode(key), encode(item)] for key, item in value.items()]}
    if type(value) in CONTAINERS.values():
        items = value if isinstance(value, tuple) else sorted(value, key=source)
        return {"type": type(value).__name__, "items": [encode(item) for item in items]}
    raise TypeError(
        message(
            "An exercise's data cannot hold a {kind}: use tables, arrays and plain values.",
            kind=type(value).__name__,
        )
    )


def decode(stored: Any) -> Any:
    """A fresh copy of the value that :func:`encode` stored."""
    if isinstance(stored, list):
        return [item if isinstance(item, SCALARS) else decode(item) for item in stored]
    if not isinstance(stored, dict):
        return stored
    if stored["type"] in ("table", "series"):
        columns = [_series(column) for column in stored["columns"]]
        table = columns[0] if stored["type"] == "series" else pd.DataFrame({c.name: c for c in columns})
        return table if stored["index"] is None else table.set_axis(pd.Index(_series(stored["index"])))
    if stored["type"] == "array":
        return np.array(stored["items"], dtype=stored["dtype"]).reshape(stored["shape"])
    return {"dict": dict, **CONTAINERS}[stored["type"]](decode(stored["items"]))
