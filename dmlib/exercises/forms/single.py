"""Forms for one value: a number, a count, a label or a text."""

import math
import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from string import ascii_uppercase
from typing import Any

from dmlib.exercises.forms.base import Form, FormError, kind_of
from dmlib.text.messages import message

LONGEST_TEXT = 20_000
NEGLIGIBLE = 1e-12
SYNONYMS = {"sim": "yes", "não": "no", "nao": "no", "verdadeiro": "true", "falso": "false"}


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
        raise FormError(
            message("This comma could separate decimals or thousands: write the number with no comma.")
        )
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
            raise FormError(message("Python reads a decimal comma as a pair of numbers: write 0.5, not 0,5."))
        if isinstance(value, bool) or not isinstance(value, str | Real | Decimal):
            raise FormError(message("Expected a number, not {given}.", given=kind_of(value)))
        try:
            number = _parse_number(value) if isinstance(value, str) else float(value)
        except FormError:
            raise
        except (ValueError, ArithmeticError):
            raise FormError(message("Expected a number, such as 0.25 or 1/4.")) from None
        if not math.isfinite(number):
            raise FormError(message("Expected a number, not NaN or infinity."))
        return number

    def describe(self) -> str:
        if self.significant:
            return message("a number with at least {count} significant digits", count=self.significant)
        if not self.decimals:
            return message("a number, rounded to a whole number or more precise")
        if self.decimals == 1:
            return message("a number with at least 1 decimal")
        return message("a number with at least {count} decimals", count=self.decimals)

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
            raise FormError(message("Expected a whole number."))
        return round(number)

    def describe(self) -> str:
        return message("a whole number")


def folded(label: str) -> str:
    """One spelling for the labels that count as the same answer."""
    label = " ".join(unicodedata.normalize("NFC", label).replace("−", "-").casefold().split())
    label = SYNONYMS.get(label, label)
    return str(int(float(label))) if re.fullmatch(r"[-+]?\d{1,15}(\.0*)?", label) else label


@dataclass(frozen=True)
class Label(Form):
    """A class, a name or a choice among ``options``. Letter case and spaces around it do not matter.

    The Portuguese words for yes, no, true and false count as the English ones.
    """

    options: Collection[str] = ()

    def read(self, value: Any) -> str:
        value = _scalar(value)
        if isinstance(value, bool) and set(map(folded, self.options)) == {"yes", "no"}:
            value = "yes" if value else "no"
        if not isinstance(value, str | Real) or len(str(value)) > 200:
            raise FormError(message("Expected a label, not {given}.", given=kind_of(value)))
        if self.options and folded(str(value)) not in map(folded, self.options):
            raise FormError(message("Expected {form}.", form=self.describe()))
        return str(value).strip()

    def describe(self) -> str:
        if self == LETTER:
            return message("a letter")
        options = ", ".join(f'`"{option}"`' for option in self.options)
        return message("one of {options}", options=options) if options else message("a label")

    def same(self, given: str, expected: str, slack: float = 1) -> bool:
        return folded(given) == folded(expected)


LETTER = Label(ascii_uppercase)


@dataclass(frozen=True)
class Prose(Form):
    """A written answer, which only a person can mark."""

    def read(self, value: Any) -> str:
        if not isinstance(value, str):
            raise FormError(message("Expected text between the quotes, not {given}.", given=kind_of(value)))
        if len(value) > LONGEST_TEXT:
            raise FormError(message("The text is longer than {count} characters.", count=LONGEST_TEXT))
        return value.strip()

    def describe(self) -> str:
        # A key of format 1 does not store its questions, so the grader needs these words to recognise them.
        return message("a few sentences, in English or Portuguese, between the triple quotes")

    def placeholder(self) -> str:
        return 'r"""\n\n"""'
