"""How a column that reaches a model was made from a column of the user's table."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from dmlib.text.messages import message
from dmlib.text.notation import significant

DAY, HOUR = pd.Timedelta(days=1), pd.Timedelta(hours=1)
DATE_FORMATS = {"D": "%Y-%m-%d", "min": "%Y-%m-%d %H:%M", "s": "%Y-%m-%d %H:%M:%S"}


@dataclass(frozen=True)
class TimeScale:
    """Dates as days since ``origin`` or, without one, times as hours. They are written to a ``resolution``.

    >>> TimeScale(pd.Timestamp("2018-01-01"), "D").written(7.5), TimeScale(None, "min").written(8.58334)
    ('2018-01-08', '08:35')
    """

    origin: pd.Timestamp | None
    resolution: str

    @classmethod
    def of(cls, column: pd.Series) -> "TimeScale":
        """The scale of a column of dates or timedeltas, with the coarsest resolution that fits its values."""
        is_date, known = column.dtype.kind == "M", column.dropna()
        known = known.dt.tz_localize(None) if is_date else known
        steps = ["D", "min"] if is_date else ["min"]
        resolution = next((step for step in steps if (known.dt.floor(step) == known).all()), "s")
        if not is_date:
            return cls(None, resolution)
        return cls(known.min().normalize() if len(known) else pd.Timestamp(0), resolution)

    def numbers(self, column: pd.Series) -> pd.Series:
        if self.origin is None:
            return pd.to_timedelta(column) / HOUR
        return (pd.to_datetime(column, format="ISO8601").dt.tz_localize(None) - self.origin) / DAY

    def name(self, column: str) -> str:
        """The name of the column's numbers."""
        if self.origin is None:
            return message("{column} (in hours)", column=column)
        return message("{column} (days since {day})", column=column, day=f"{self.origin:%Y-%m-%d}")

    def written(self, number: float) -> str:
        """Rounded down, so that "≤" and ">" divide the column's values exactly as the number does."""
        seconds = round(number * (HOUR if self.origin is None else DAY).total_seconds(), 2) // 1
        elapsed = pd.Timedelta(int(seconds), "s").floor(self.resolution)
        if self.origin is not None:
            return (self.origin + elapsed).strftime(DATE_FORMATS[self.resolution])
        minutes, seconds = divmod(int(abs(elapsed.total_seconds())), 60)
        clock = f"{'-' if elapsed.days < 0 else ''}{minutes // 60:02}:{minutes % 60:02}"
        return f"{clock}:{seconds:02}" if self.resolution == "s" else clock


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
    time_scale: TimeScale | None = None  # how a date or a time became a number
    numbered: tuple[Any, ...] = ()  # the categories that the values 0, 1, 2, … stand for

    @property
    def is_indicator(self) -> bool:
        return self.flags_missing or self.categories is not None

    @property
    def is_scaled(self) -> bool:
        return (self.shift, self.scale) != (0, 1)

    @property
    def name(self) -> str:
        """What it measures, before any scaling."""
        if self.numbered:
            return message("{column} (category number)", column=self.column)
        if not self.is_indicator:
            return self.time_scale.name(self.column) if self.time_scale else self.column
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

    def written(self, value: Any) -> Any:
        """A value in the column's own units, with a number, a date or a time as text."""
        if not isinstance(value, float) or value != value:
            return value
        if self.numbered:
            is_known = 0 <= round(value) < len(self.numbered)
            return self.numbered[round(value)] if is_known else message("another category")
        if self.time_scale:
            return self.time_scale.written(value)
        return significant(0 if abs(value) < 1e-12 * abs(self.shift) else value, 6)


def original_values(features: Iterable[Feature], row: Iterable[Any]) -> dict[str, Any]:
    """A row that a model receives, written with the user's columns, categories and units.

    >>> original_values([Feature("age", shift=40, scale=10), Feature("city", categories=("Natal",))], [0.5, 1])
    {'age': '45', 'city': 'Natal'}
    """
    values: dict[str, Any] = {}
    for feature, received in zip(features, row, strict=True):
        value = feature.unscaled(received)
        if not feature.is_indicator:
            values.setdefault(feature.column, feature.written(value))
        elif value > 0.5:
            values[feature.column] = feature.indicated
        elif feature.categories is not None:
            values.setdefault(feature.column, message("another category"))
    return values
