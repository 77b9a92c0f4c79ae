"""How a column that reaches a model was made from a column of the user's table."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from dmlib.text.messages import message
from dmlib.text.notation import significant


@dataclass(frozen=True)
class Feature:
    """The user's ``column`` itself, or an indicator (0 or 1) that it is missing or is one of ``categories``.

    The model receives (value − ``shift``) / ``scale``. A missing value was first replaced by ``fill``.
    """

    column: str
    shift: float = 0
    scale: float = 1
    fill: Any = None
    flags_missing: bool = False
    categories: tuple[Any, ...] | None = None
    other_categories: tuple[Any, ...] = ()
    takes_unseen: bool = False  # whether a category that is new to the encoder sets this indicator to 1

    @property
    def is_indicator(self) -> bool:
        return self.flags_missing or self.categories is not None

    @property
    def is_scaled(self) -> bool:
        return (self.shift, self.scale) != (0, 1)

    @property
    def name(self) -> str:
        """What it measures, before any scaling."""
        if not self.is_indicator:
            return self.column
        return message("{column} is {value}", column=self.column, value=self.indicated)

    @property
    def label(self) -> str:
        """The name for the values that the model receives."""
        return message("{name} (scaled)", name=self.name) if self.is_scaled else self.name

    @property
    def indicated(self) -> str:
        """The value of the column where this indicator is 1."""
        if self.categories is None:
            return message("missing")
        return str(self.categories[0]) if len(self.categories) == 1 else message("a rare category")

    def unscaled(self, value: Any) -> Any:
        """A value that the model receives, in the column's own units."""
        return value * self.scale + self.shift if self.is_scaled else value


def original_values(features: Iterable[Feature], row: Iterable[Any]) -> dict[str, Any]:
    """A row that a model receives, written with the user's columns, categories and units.

    >>> original_values([Feature("age", shift=40, scale=10), Feature("city", categories=("Natal",))], [0.5, 1])
    {'age': '45', 'city': 'Natal'}
    """
    values: dict[str, Any] = {}
    for feature, received in zip(features, row, strict=True):
        value = feature.unscaled(received)
        if not feature.is_indicator:
            is_number = isinstance(value, float) and value == value
            rounding_error = is_number and abs(value) < 1e-9 * abs(feature.shift)
            values.setdefault(
                feature.column, significant(0 if rounding_error else value, 6) if is_number else value
            )
        elif value > 0.5:
            values[feature.column] = feature.indicated
        elif feature.categories is not None:
            values.setdefault(feature.column, message("another category"))
    return values
