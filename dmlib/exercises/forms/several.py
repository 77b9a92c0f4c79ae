"""Forms for several values, each with a form of its own: lists, sets and dicts."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np

from dmlib.exercises.forms.base import Form, FormError, is_blank, kind_of
from dmlib.exercises.forms.single import LETTER, Label, folded
from dmlib.text.language import marked, translated
from dmlib.text.messages import message

MOST_ITEMS = 5000
WRONG_LENGTH = marked("The length of the list should be {length}, and is {given}.")


def _items(value: Any) -> list[Any]:
    if hasattr(value, "to_numpy") or isinstance(value, np.matrix):
        value = np.asarray(value)
    if (
        isinstance(value, str | Mapping)
        or not isinstance(value, Collection)
        or getattr(value, "ndim", 1) == 0
    ):
        raise FormError(message("Expected several values in a list, not {given}.", given=kind_of(value)))
    if len(value) > MOST_ITEMS:
        raise FormError(
            message("There are {count} values, many more than the exercise needs.", count=len(value))
        )
    return list(value)


def _shared_length(values: list[Any]) -> int | None:
    lengths = set(map(len, values))
    return lengths.pop() if len(lengths) == 1 else None


def length_advice(given: list[Any], length: int) -> str:
    """What to tell a student whose list has the wrong length."""
    if len(given) > length and sum(isinstance(item, Real) and item % 1 == 0 for item in given) > 1:
        template = marked(
            "The length of the list should be {length}, and is {given}. "
            "Python reads a decimal comma as two numbers: write 3.16, not 3,16."
        )
    else:
        template = WRONG_LENGTH
    return message(template, length=length, given=len(given))


@dataclass(frozen=True)
class ListOf(Form):
    """Values in order. ``ListOf(ListOf(Number()))`` is a matrix."""

    item: Form
    length: int | None = None
    allows_blanks: bool = False

    def read(self, value: Any) -> list[Any]:
        if isinstance(value, set | frozenset):
            raise FormError(translated("The order matters here: give a list in [ ], not a set in { }."))
        if getattr(value, "ndim", 1) == 2 and len(value) == 1 and not isinstance(self.item, ListOf):
            value = _items(value)[0]  # one row, the way scikit-learn returns it
        items = [None if self.allows_blanks and is_blank(x) else self.item.read(x) for x in _items(value)]
        if self.length not in (None, len(items)):
            raise FormError(length_advice(items, self.length or 0))
        return items

    def fitted(self, values: list[Any], statement: str) -> Form:
        items = [item for value in values for item in value]
        if not (length := _shared_length(values)):
            return self
        return replace(self, item=self.item.fitted(items, statement), length=length, allows_blanks=True)

    def describe(self) -> str:
        if isinstance(self.item, ListOf) and type(self.item) is type(self):
            return message("a list of lists, each value in them {form}", form=self.item.item.describe())
        return message("a list, each item {form}", form=self.item.describe())

    def same(self, given: list[Any], expected: list[Any], slack: float = 1) -> bool:
        pairs = zip(given, expected, strict=False)
        return len(given) == len(expected) and all(
            a is not None and self.item.same(a, b, slack) for a, b in pairs
        )

    def literal(self, value: list[Any]) -> list[Any]:
        return [None if item is None else self.item.literal(item) for item in value]

    def hides_in_zero(self, expected: list[Any]) -> bool:
        return any(map(self.item.hides_in_zero, expected))


def _spelt(text: str) -> list[str]:
    """The members of a set of letters, written as on paper: "ABD", "A, B, D" or "{A, B, D}"."""
    words = re.findall(r"[^\s,;{}()\[\]]+", text)
    return list(words[0]) if len(words) == 1 else words


@dataclass(frozen=True)
class SetOf(ListOf):
    """Values in any order. Repeating one does not pass for giving it once."""

    def read(self, value: Any) -> list[Any]:
        if self == LETTERS and isinstance(value, str):
            value = _spelt(value)
        items = [] if isinstance(value, dict) and not value else _items(value)  # {} is meant as the empty set
        if self.item == LETTERS and len(items) > 1 and all(isinstance(x, str) and len(x) == 1 for x in items):
            raise FormError(
                message('This could mean one set or several: write [["A", "B"]] or [["A"], ["B"]].')
            )
        return sorted((self.item.read(item) for item in items), key=repr)

    def fitted(self, values: list[Any], statement: str) -> Form:
        return self  # the size of a set is part of the answer

    def describe(self) -> str:
        if isinstance(self.item, SetOf):
            form = self.item.item.describe()
            return message("a list of lists in any order, each value in them {form}", form=form)
        return message("a list in any order, each item {form}", form=self.item.describe())

    def same(self, given: list[Any], expected: list[Any], slack: float = 1) -> bool:
        matches = [[self.item.same(a, b, slack) for b in expected] for a in given]
        none_missing = all(any(row[j] for row in matches) for j in range(len(expected)))
        return len(given) <= len(expected) and all(map(any, matches)) and none_missing


LETTERS = SetOf(LETTER)


@dataclass(frozen=True)
class UpToSign(ListOf):
    """A vector of numbers that is as right when all its signs are flipped, such as a principal component."""

    def describe(self) -> str:
        return message(
            "{form} (the same list with every sign reversed is also right)", form=super().describe()
        )

    def same(self, given: list[Any], expected: list[Any], slack: float = 1) -> bool:
        return super().same(given, expected, slack) or super().same(given, [-x for x in expected], slack)


@dataclass(frozen=True)
class Partition(Form):
    """A cluster label for each row, whatever the clusters are called."""

    length: int | None = None

    def read(self, value: Any) -> list[int]:
        numbers: dict[str, int] = {}
        names = ListOf(Label(), self.length).read(value)
        return [numbers.setdefault(folded(name), len(numbers)) for name in names]

    def fitted(self, values: list[Any], statement: str) -> Form:
        return Partition(_shared_length(values))

    def describe(self) -> str:
        return message(
            "a list with one cluster label for each row, in order (the clusters may have any names)"
        )


def _pairs(value: Any) -> dict[str, Any]:
    if hasattr(value, "iloc") and value.ndim == 2 and len(value) == 1:
        value = value.iloc[0]  # a table of one row, with the keys as its columns
    if getattr(value, "ndim", 1) != 1 or not hasattr(value, "items"):
        raise FormError(message("Expected a dict, not {given}.", given=kind_of(value)))
    pairs = {Label().read(key): item for key, item in _items(list(value.items()))}
    if len({folded(key) for key in pairs}) < len(value):
        raise FormError(message("A key appears twice."))
    return pairs


@dataclass(frozen=True)
class DictOf(Form):
    """A value for each label, as a dict or a Series."""

    item: Form

    def read(self, value: Any) -> dict[str, Any]:
        return {key: self.item.read(item) for key, item in _pairs(value).items()}

    def fitted(self, values: list[Any], statement: str) -> Form:
        """A Record, if the keys never vary and the statement names them. Otherwise they are part of the answer."""
        keys = values[0].keys() if values else ()
        if not keys or any(value.keys() != keys for value in values):
            return self
        if not all(re.search(rf"(?<!\w){re.escape(key)}(?!\w)", statement) for key in keys):
            return self
        return Record(dict.fromkeys(keys, self.item)).fitted(values, statement)

    def describe(self) -> str:
        return message("a dict, each value {form}", form=self.item.describe())

    def same(self, given: dict[str, Any], expected: dict[str, Any], slack: float = 1) -> bool:
        a, b = ({folded(key): item for key, item in pairs.items()} for pairs in (given, expected))
        return a.keys() == b.keys() and all(self.item.same(a[key], b[key], slack) for key in b)

    def literal(self, value: dict[str, Any]) -> dict[str, Any]:
        return {key: self.item.literal(item) for key, item in value.items()}

    def hides_in_zero(self, expected: dict[str, Any]) -> bool:
        return any(map(self.item.hides_in_zero, expected.values()))


@dataclass(frozen=True)
class Record(Form):
    """Named parts, each with its own form: ``Record({"w": ListOf(Number()), "b": Number()})``."""

    parts: dict[str, Form]
    allows_blanks: bool = False

    def read(self, value: Any) -> dict[str, Any]:
        given = {folded(key): item for key, item in _pairs(value).items()}
        if given.keys() != set(map(folded, self.parts)):
            raise FormError(message("Expected a dict with exactly the keys {keys}.", keys=list(self.parts)))
        record = {}
        for name, form in self.parts.items():
            try:
                part = given[folded(name)]
                record[name] = None if self.allows_blanks and is_blank(part) else form.read(part)
            except FormError as error:
                raise FormError(message("In {name!r}: {problem}", name=name, problem=error)) from None
        return record

    def fitted(self, values: list[Any], statement: str) -> Form:
        parts = {
            name: form.fitted([value[name] for value in values], statement)
            for name, form in self.parts.items()
        }
        return Record(parts, allows_blanks=True)

    def describe(self) -> str:
        words = {f'`"{name}"`': form.describe() for name, form in self.parts.items()}
        if len(words) > 1 and len(set(words.values())) == 1:
            *others, last = words
            return message(
                "a dict with {others} and {last}, each {form}",
                others=", ".join(others),
                last=last,
                form=words[last],
            )
        return message("a dict with {parts}", parts="; ".join(map(", ".join, words.items())))

    def same(self, given: dict[str, Any], expected: dict[str, Any], slack: float = 1) -> bool:
        parts = self.parts.items()
        return all(
            given[name] is not None and form.same(given[name], expected[name], slack) for name, form in parts
        )

    def literal(self, value: dict[str, Any]) -> dict[str, Any]:
        return {
            name: None if value[name] is None else form.literal(value[name])
            for name, form in self.parts.items()
        }

    def hides_in_zero(self, expected: dict[str, Any]) -> bool:
        return any(form.hides_in_zero(expected[name]) for name, form in self.parts.items())

    def placeholder(self) -> str:
        return "{" + ", ".join(f'"{name}": ...' for name in self.parts) + "}"
