"""Forms for one value: a number, a count, a label or a text."""

import math
import re
from collections.abc import Collection
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from string import ascii_uppercase
from typing import Any

from dmlib.exercises.forms.base import Form, FormError, kind_of

LONGEST_TEXT = 20_000
NEGLIGIBLE = 1e-12


def _scalar(value: Any) -> Any:
    """The one value inside a NumPy scalar, or inside an array, Series or list of length one."""
    if hasattr(value, "to_numpy"):
        value = value.to_numpy()
    if hasattr(value, "item") and getattr(value, "size", None) == 1:
        return value.item()
    return value[0] if isinstance(value, list | tuple) and len(value) == 1 else value


def _parse_number(text: str) -> float:
    text = text.strip().replace("−", "-")
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", text):
        raise FormError("This comma could separate decimals or thousands: write the number with no comma.")
    numerator, _, denominator = text.removesuffix("%").replace(",", ".").partition("/")
    return float(numerator) / float(denominator or 1) / (100 if text.endswith("%") else 1)


@dataclass(frozen=True)
class Number(Form):
    """A number, right within one unit of the last place asked for: ``decimals``, or ``significant`` digits."""

    decimals: int = 3
    significant: int | None = None

    def read(self, value: Any) -> float:
        value = _scalar(value)
        if isinstance(value, tuple) and len(value) == 2 and all(type(part) is int for part in value):
            raise FormError("Python reads a decimal comma as a pair of numbers: write 0.5, not 0,5.")
        if isinstance(value, bool) or not isinstance(value, str | Real | Decimal):
            raise FormError(f"Expected a number, not {kind_of(value)}.")
        try:
            number = _parse_number(value) if isinstance(value, str) else float(value)
        except FormError:
            raise
        except (ValueError, ArithmeticError):
            raise FormError("Expected a number, such as 0.25 or 1/4.") from None
        if not math.isfinite(number):
            raise FormError("Expected a number, not NaN or infinity.")
        return number

    def describe(self) -> str:
        if self.significant:
            return f"a number with at least {self.significant} significant digits"
        if not self.decimals:
            return "a number, rounded to a whole number or more precise"
        return f"a number with at least {self.decimals} decimal{'s' * (self.decimals != 1)}"

    def _places(self, expected: float) -> int:
        if self.significant is None:
            return self.decimals
        return self.significant - 1 - math.floor(math.log10(abs(expected))) if expected else 12

    def tolerance(self, expected: float) -> float:
        """Just under one unit: 0.66 and 0.67 both pass for 2/3, but 0.51 does not pass for 0.5."""
        return 0.999 * 10.0 ** -self._places(expected)

    def same(self, given: float, expected: float, slack: float = 1) -> bool:
        return abs(given - expected) <= slack * self.tolerance(expected)

    def literal(self, value: float) -> float:
        rounded = round(value, places := self._places(value)) + 0.0
        return int(rounded) if places <= 0 and abs(rounded) < 1e15 else rounded  # 2453.0 claims a digit more

    def hides_in_zero(self, expected: float) -> bool:
        return abs(expected) > NEGLIGIBLE and self.same(0, expected)


@dataclass(frozen=True)
class Whole(Form):
    """A count, which must be exact."""

    def read(self, value: Any) -> int:
        number = Number().read(value)
        if abs(number - round(number)) > 1e-9:
            raise FormError("Expected a whole number.")
        return round(number)

    def describe(self) -> str:
        return "a whole number"


def folded(label: str) -> str:
    label = " ".join(label.replace("−", "-").casefold().split())
    return str(int(float(label))) if re.fullmatch(r"[-+]?\d{1,15}(\.0*)?", label) else label


@dataclass(frozen=True)
class Label(Form):
    """A class, a name or a choice among ``options``. Letter case and spaces around it do not matter."""

    options: Collection[str] = ()

    def read(self, value: Any) -> str:
        value = _scalar(value)
        if isinstance(value, bool) and set(map(folded, self.options)) == {"yes", "no"}:
            value = "yes" if value else "no"
        if not isinstance(value, str | Real) or len(str(value)) > 200:
            raise FormError(f"Expected a label, not {kind_of(value)}.")
        if self.options and folded(str(value)) not in map(folded, self.options):
            raise FormError(f"Expected {self.describe()}.")
        return str(value).strip()

    def describe(self) -> str:
        if self == LETTER:
            return "a letter"
        return (
            "one of " + ", ".join(f'`"{option}"`' for option in self.options) if self.options else "a label"
        )

    def same(self, given: str, expected: str, slack: float = 1) -> bool:
        return folded(given) == folded(expected)


LETTER = Label(ascii_uppercase)


@dataclass(frozen=True)
class Prose(Form):
    """A written answer, which only a person can mark."""

    def read(self, value: Any) -> str:
        if not isinstance(value, str):
            raise FormError(f"Expected text between the quotes, not {kind_of(value)}.")
        if len(value) > LONGEST_TEXT:
            raise FormError(f"The text is longer than {LONGEST_TEXT} characters.")
        return value.strip()

    def describe(self) -> str:
        # A key of format 1 does not store its questions, so the grader needs these words to recognise them.
        return "a few sentences, in English or Portuguese, between the triple quotes"

    def placeholder(self) -> str:
        return 'r"""\n\n"""'
