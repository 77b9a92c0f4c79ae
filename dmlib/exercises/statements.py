"""An exercise for a reader with no Python: its numbers stand in the sentences, and its tables below them."""

import re
from collections.abc import Iterator
from numbers import Real
from string import ascii_uppercase
from typing import Any

import numpy as np
import pandas as pd

from dmlib.exercises.boxes import box_text
from dmlib.exercises.data import OPTIONS, decode
from dmlib.exercises.fields import fields_of
from dmlib.exercises.forms import choices_in
from dmlib.exercises.tasks import CODE, Task, Variant
from dmlib.text.blocks import Code, Formula, Table, Text, escape
from dmlib.text.language import language
from dmlib.text.messages import message
from dmlib.text.notation import cell_text, latex
from dmlib.worked.labels import labelled

MOST_ROWS = 40  # of a table to work by hand
LONGEST_IN_A_SENTENCE = 70  # characters
DATUM = re.compile(r"\bdata\.(\w+)")


def _plain(value: Any) -> Any:
    if isinstance(value, pd.Series):
        return value.to_frame()
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    return value.tolist() if isinstance(value, np.ndarray) else value


def _is_list(value: Any) -> bool:
    return isinstance(_plain(value), list | tuple)


def _is_matrix(value: Any) -> bool:
    rows = value if _is_list(value) and value and all(map(_is_list, value)) else [[]]
    numbers = all(isinstance(x, Real) for row in rows for x in row)
    return numbers and len(set(map(len, rows))) == 1 and 0 < len(rows[0]) <= 4


def _in_words(value: Any) -> str:
    """Numbers in parentheses, as a vector is written, and the members of a set of words in braces."""
    value = _plain(value)
    if isinstance(value, dict):
        return "(" + ", ".join(f"{key} = {_in_words(item)}" for key, item in value.items()) + ")"
    if _is_list(value):
        brackets = "{}" if all(isinstance(item, str) for item in value) else "()"
        return brackets[0] + ", ".join(map(_in_words, value)) + brackets[1]
    return re.sub("^-", "−", cell_text(value)) if isinstance(value, Real) else cell_text(value)


def _matrix(rows: list[list[float]]) -> str:
    body = r" \\ ".join(" & ".join(latex(cell_text(x)) for x in row) for row in rows)
    return rf"\begin{{bmatrix}} {body} \end{{bmatrix}}"


def _in_a_sentence(value: Any) -> str | None:
    """A value as Markdown, or None if it must stand below the text."""
    if _is_matrix(value):
        return f"${_matrix(value)}$" if len(value) <= 2 else None
    if isinstance(value, pd.DataFrame) or (_is_list(value) and any(map(_is_list, value))):
        return None
    return escape(text) if len(text := _in_words(value)) <= LONGEST_IN_A_SENTENCE else None


def _title(name: str) -> str:
    return f"*{escape(name.replace('_', ' '))}*"


def _data_title(name: str) -> str:
    return _title(labelled(name.replace("_", " ")))


def _without_glosses(task: Task, data: dict[str, Any]) -> str:
    """A translation gives Python's names in parentheses. They are omitted if the page shows other names."""
    if language() == "en":
        return task.statement
    parts = [f'"{step}"' for field in fields_of(task) for step in field.path if task.labels]
    titles = [f"data.{name}" for name in data if labelled(name) != name and not _in_a_sentence(data[name])]
    return re.sub(
        r"\s\(`([^`]+)`\)", lambda gloss: "" if gloss[1] in parts + titles else gloss[0], task.statement
    )


def _below(name: str, value: Any, is_alone: bool) -> Iterator[str]:
    if (short := _in_a_sentence(value)) is not None:
        yield f"{_data_title(name)} = {short}"
        return
    if not (isinstance(value, pd.DataFrame) and (is_alone or name == "table")):
        yield f"{_data_title(name)}:"
    if isinstance(value, pd.DataFrame):
        is_numbered = value.index.equals(pd.RangeIndex(len(value)))
        yield Table.of(value, None if is_numbered else labelled(value.index.name or "")).markdown()
    elif _is_matrix(value):
        yield Formula(_matrix(value)).markdown()
    elif _is_list(value) and any(map(_is_list, value)):
        yield "\n".join(f"{n}. {escape(_in_words(item))}" for n, item in enumerate(value, 1))
    else:
        yield escape(_in_words(value))


def _data(task: Task, variant: Variant) -> dict[str, Any]:
    values = decode(variant.data) if task.has_data else {}
    return {name: _plain(v) for name, v in values.items() if name != OPTIONS or not choices_in(task.form)}


def fits_a_page(task: Task, variant: Variant) -> bool:
    """Whether an exercise's tables are small enough to be read, and worked without a computer."""
    return all(len(value) <= MOST_ROWS for value in _data(task, variant).values() if hasattr(value, "shape"))


def options_of(task: Task, variant: Variant) -> dict[str, dict[str, str]]:
    """For each multiple-choice part, the Markdown of its options by letter, in this variant's order."""
    shuffled = decode(variant.data)[OPTIONS] if choices_in(task.form) else {}
    return {part: dict(zip(ascii_uppercase, texts, strict=False)) for part, texts in shuffled.items()}


def options_markdown(task: Task, variant: Variant) -> list[str]:
    blocks, parts = [], options_of(task, variant)
    for part, options in parts.items():
        blocks += [f"{_title(part)}:"] * (len(parts) > 1)
        blocks += [f"**{letter}.** {text}" for letter, text in options.items()]
    return blocks


def statement(task: Task, variant: Variant, *, with_options: bool = True) -> str:
    """The question as Markdown, with this variant's numbers."""
    data, written = _data(task, variant), set()

    def value(name: str) -> str:
        if (short := _in_a_sentence(data[name])) is None:
            return _data_title(name)
        written.add(name)
        return short

    def without_python(code: re.Match[str]) -> str:
        text = code[0].strip("`")
        if key := re.fullmatch(r'"([\w ]+)"', text):
            return _title(key[1])
        pieces = DATUM.split(text)
        if len(pieces) == 1 or not set(pieces[1::2]) <= set(data):
            return code[0]
        return "".join(value(piece) if i % 2 else piece.replace("*", "×") for i, piece in enumerate(pieces))

    text = CODE.sub(without_python, _without_glosses(task, data)) if task.has_data else task.statement
    rest = {name: item for name, item in data.items() if name not in written}
    below = [block for name, item in rest.items() for block in _below(name, item, len(rest) == 1)]
    return "\n\n".join([text, *below, *(options_markdown(task, variant) if with_options else [])])


def solution(task: Task, variant: Variant) -> str:
    """The worked solution as Markdown. One that was worked by hand ends with its fields, and not with code."""
    if task.kind != "by hand":  # not for users
        return task.with_data_name(variant.working)
    fields = fields_of(task, variant)
    rows = [[field.label, box_text(field.form, field.accepted)] for field in fields]
    answer = Table([message("Part"), message("Value")], rows) if len(rows) > 1 else Text("**{}**", rows[0][1])
    return variant.working.removesuffix(Code(variant.answer_code).markdown()) + answer.markdown()
