"""An answer as people write it in boxes, one for each field: on the website, on paper and in a sheet.

The website's script reads boxes by the same rules, and a test holds the two together.
"""

import re
from contextlib import suppress
from typing import Any

from dmlib.exercises.fields import Steps, fields_of, subforms
from dmlib.exercises.forms import (
    LETTER,
    LETTERS,
    Choice,
    DictOf,
    Form,
    FormError,
    Label,
    ListOf,
    Number,
    Partition,
    Record,
    SetOf,
    Whole,
)
from dmlib.exercises.forms.single import folded
from dmlib.exercises.replies import Reply
from dmlib.exercises.tasks import Task
from dmlib.text.language import marked, translated
from dmlib.text.messages import message

DECIMAL = r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?"
NUMBER = rf"{DECIMAL}( */ *{DECIMAL})? *%?"
EMPTY = r"none|nenhum|nenhuma|∅|\{ *\}|\[ *\]"
WORD = r"""[^\s,;{}()\[\]"']+"""
LETTERS_IN_BRACKETS = r"""[{(\[]((?:[\s,;"']*[A-Za-z](?![A-Za-z]))+)[\s"']*[})\]]"""
BETWEEN_NUMBERS = r"[,;]?\s+|;"  # a comma with no space after it is a decimal comma
PAIR = r"""([^\s,;:={}"']+)["']?\s*[:=]\s*([^\s;}]*[^\s,;}])"""
IN_FIELD = marked("In {label}: {problem}")
PROBLEMS = {
    "number": marked("Expected a number, such as 0.25, 0,25 or 1/4."),
    "pairs": marked("Expected pairs, such as a: 2.5; b: 4."),
}


def _words(text: str, item: Form) -> list[str]:
    """The items of a list or a set."""
    if item == LETTERS:
        return re.findall(
            WORD, re.sub(LETTERS_IN_BRACKETS, lambda m: f" {''.join(re.findall(WORD, m[1]))} ", text)
        )
    if isinstance(item, ListOf):
        return text.split("|")
    if isinstance(item, Number):
        return re.split(BETWEEN_NUMBERS, text.strip("{}()[] "))
    if isinstance(item, Label) and item != LETTER:
        return re.split("[,;]", text.strip("{}()[] "))
    words = re.findall(WORD, text)
    return list("".join(words)) if item == LETTER and len(words) == 1 else words


def _value(form: Form, text: str) -> Any:
    """A box's text as the value that a student would give in Python."""
    text = text.strip().replace("−", "-")
    if isinstance(form, Number | Whole):
        with suppress(FormError):
            if re.fullmatch(
                NUMBER, text := text.replace(",", ".")
            ):  # in a box, a comma always marks decimals
                return Number().read(text)
        raise FormError(message(PROBLEMS["number"]))
    if isinstance(form, Partition):
        return _words(text, LETTER)
    if isinstance(form, DictOf):
        pairs = re.findall(PAIR, text)
        if re.findall(WORD, re.sub(PAIR, "", text)) or len({folded(key) for key, _ in pairs}) < len(pairs):
            raise FormError(message(PROBLEMS["pairs"]))
        return {key: _value(form.item, item) for key, item in pairs}
    if isinstance(form, ListOf):
        words = [] if re.fullmatch(EMPTY, text, re.I) else _words(text, form.item)
        return [_value(form.item, word) for word in words]
    return text


def _assembled(form: Form, path: Steps, values: dict[Steps, Any]) -> Any:
    parts = {step: _assembled(part, (*path, step), values) for step, part in subforms(form).items()}
    return values[path] if not parts else parts if isinstance(form, Record) else list(parts.values())


def read_boxes(task: Task, texts: list[str]) -> Reply:
    """The answer that some boxes hold. An empty box leaves its part blank."""
    fields, values = fields_of(task), {}
    for field, text in zip(fields, texts, strict=True):
        try:
            values[field.path] = field.form.read(_value(field.form, text)) if text.strip() else None
        except FormError as error:
            template = IN_FIELD if len(fields) > 1 else "{problem}"
            return Reply("malformed", text, message(template, label=field.label, problem=error))
    if all(value is None for value in values.values()):
        return Reply("blank")
    return Reply("read", _assembled(task.form, (), values))


def box_text(form: Form, value: Any) -> str:
    """A field's value as a person would write it in its box."""
    if value is None:
        return ""
    if isinstance(form, Partition):
        return " ".join(str(label + 1) for label in value)
    if isinstance(form, DictOf):
        return "; ".join(f"{key}: {box_text(form.item, item)}" for key, item in value.items())
    if isinstance(form, Label) and set(form.options) == {"yes", "no"}:
        return translated(value)  # the Portuguese words are read too
    if not isinstance(form, ListOf):
        return str(form.literal(value))
    if form.item == LETTERS:
        return ", ".join(sorted(map("".join, value), key=lambda word: (len(word), word))) or message("none")
    separator = " | " if isinstance(form.item, ListOf) else "; " if isinstance(form.item, Number) else ", "
    return separator.join(box_text(form.item, item) for item in value) or message("none")


def box_hint(form: Form) -> str:
    """A few words beside a box, on what to write in it."""
    if isinstance(form, Number | Whole):
        return form.describe()
    if isinstance(form, Choice):
        return message("the letter of one option")
    if isinstance(form, Label):
        return message("a letter") if form == LETTER else " / ".join(box_text(form, o) for o in form.options)
    if isinstance(form, Partition):
        return message("a cluster's number for each row, in order, such as 1 2 1")
    if isinstance(form, DictOf):
        return message("pairs, such as a: 2.5; b: 4")
    if form == LETTERS:
        return message("letters in any order, such as A, C")
    if form == SetOf(LETTERS):
        return message("each set as one word, in any order, such as AB, ACD")
    if isinstance(form, ListOf) and isinstance(form.item, ListOf):
        return message("rows, such as 1; 2 | 3; 4")
    if isinstance(form, SetOf):
        return message("values in any order, separated by semicolons")
    return message("values in order, separated by semicolons")
