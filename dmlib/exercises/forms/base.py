"""What every form of answer can do."""

from dataclasses import fields
from typing import Any

from dmlib.text.messages import message


class FormError(ValueError):
    """The answer does not have the form that the exercise asks for."""


def is_blank(value: Any) -> bool:
    return value is ... or value is None or (isinstance(value, str) and not value.strip())


def kind_of(value: Any) -> str:
    if value is ...:
        return message("the three dots of a missing answer")
    return message("a value of type {type}", type=type(value).__name__[:40])


class Form:
    """What every form can do. Subclasses are frozen dataclasses, so that a key can store them."""

    def read(self, value: Any) -> Any:
        raise NotImplementedError

    def describe(self) -> str:
        """The form in words, for the exercise's statement."""
        raise NotImplementedError

    def same(self, given: Any, expected: Any, slack: float = 1) -> bool:
        """Whether two values that were read agree, within ``slack`` times the tolerance."""
        return bool(given == expected)

    def literal(self, value: Any) -> Any:
        """A value that was read, as a student would type it."""
        return value

    def hides_in_zero(self, expected: Any) -> bool:
        """Whether 0 would pass for some number that is not 0."""
        return False

    def fitted(self, values: list[Any], statement: str) -> "Form":
        """This form with the lengths and keys that all the values share, so that ``read`` can insist on them.

        Its parts may then be left blank, and are read as None.
        """
        return self

    def placeholder(self) -> str:
        return "..."

    def stored(self) -> dict[str, Any]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}  # type: ignore[arg-type]
        return {"form": type(self).__name__, **map_forms(values, Form.stored)}


def map_forms(values: dict[str, Any], convert: Any) -> dict[str, Any]:
    if "parts" in values:
        return values | {"parts": {name: convert(form) for name, form in values["parts"].items()}}
    return {name: convert(value) if name == "item" else value for name, value in values.items()}
