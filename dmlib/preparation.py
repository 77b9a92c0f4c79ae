"""The steps that the project templates have in common: checks, spellings, splits and scaling (aulas 12 and 13)."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Self

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype
from sklearn.model_selection import GroupKFold, KFold, StratifiedKFold, TimeSeriesSplit, train_test_split

from dmlib.features import TimeScale
from dmlib.tables.dtypes import plain_column, plain_dtypes
from dmlib.tables.inspection import audit
from dmlib.text.language import marked, translated
from dmlib.text.messages import message
from dmlib.validation import check_number, is_categorical

MOST_CATEGORIES = 10
FOLDS = 5
KINDS = {  # what ``audit`` calls a column that is not a number, and the words shown for it
    "category": marked("category"),
    "date": marked("date"),
    "constant": marked("constant"),
    "identifier": marked("identifier"),
    "numbers and text": marked("numbers and text"),  # not for users
}


def check_columns(table: pd.DataFrame, **settings: str | Iterable[str] | None) -> None:
    """Raise an error that names the setting, if one of them names a column that the table does not have.

    >>> import pandas as pd
    >>> from dmlib.preparation import check_columns
    >>> check_columns(pd.DataFrame({"age": [30]}), COLUMNS=["Age"], TIME=None)
    Traceback (most recent call last):
    ValueError: COLUMNS names 'Age', which is not a column. The columns are ['age'].
    """
    for setting, names in settings.items():
        for name in [names] if isinstance(names, str) else names or []:
            if name not in table:
                raise ValueError(
                    message(
                        "{setting} names {name!r}, which is not a column. The columns are {names}.",
                        setting=setting,
                        name=name,
                        names=list(table.columns),
                    )
                )


def one_spelling(table: pd.DataFrame) -> pd.DataFrame:
    """A copy in which the texts of a column that differ only in letter case take their commonest spelling.

    >>> import pandas as pd
    >>> from dmlib.preparation import one_spelling
    >>> one_spelling(pd.DataFrame({"answer": ["SIM", "Sim", "Sim"]}))["answer"].tolist()
    ['Sim', 'Sim', 'Sim']
    """
    table = table.copy()
    for name, column in plain_dtypes(table).items():
        if infer_dtype(column) == "string":
            commonest = {text.casefold(): text for text in column.value_counts().index[::-1]}
            table[name] = column.map({text: commonest[text.casefold()] for text in column.dropna().unique()})
    return table


def _reason_to_leave_out(column: pd.Series, kind: str) -> str | None:
    if kind != "number":
        return translated(KINDS[kind])
    if column.isna().mean() > 0.5:
        return message("mostly missing")
    return message("two values or fewer") if column.nunique() <= 2 else None


def choose_columns(
    table: pd.DataFrame, wanted: Sequence[str] = (), leave_out: Sequence[str | None] = ()
) -> tuple[list[str], dict[str, list[str]]]:
    """The columns for a distance, and the other columns under the reason for leaving them out.

    Without ``wanted``, it takes the columns that ``audit`` calls numbers, except those in ``leave_out``, those
    that are mostly missing, and those with only two values. With it, it takes exactly those columns.

    >>> import pandas as pd
    >>> from dmlib.preparation import choose_columns
    >>> choose_columns(pd.DataFrame({"age": [20, 30, 41], "town": ["a", "b", "a"]}))
    (['age'], {'category': ['town']})
    """
    check_columns(table, wanted=wanted)
    columns: list[str] = []
    left_out: dict[str, list[str]] = {}
    for name, kind in audit(table)["kind"].items():
        if name in wanted and kind == "numbers and text":  # not for users
            raise ValueError(
                message("{name!r} has words among its numbers. Declare them as missing values.", name=name)
            )
        if wanted or name in leave_out:
            reason = None if name in wanted else message("by choice")
        else:
            reason = _reason_to_leave_out(table[name], kind)
        (left_out.setdefault(reason, []) if reason else columns).append(name)
    if not columns:
        raise ValueError(
            message("No numeric column is left to compare the rows on. Name the columns to use.")
        )
    return columns, left_out


def _latest(times: pd.Series, proportion: float) -> pd.Series:
    if times.dtype.kind not in "Miuf":
        raise ValueError(
            message("{name!r} must hold dates or numbers, since text has no order in time.", name=times.name)
        )
    counts = times.value_counts().sort_index(ascending=False)
    return times >= (counts.cumsum() - proportion * len(times)).abs().idxmin()


def hold_out(
    table: pd.DataFrame,
    proportion: float = 0.5,
    *,
    time: str | None = None,
    group: str | None = None,
    classes: str | None = None,
) -> tuple[pd.Index, pd.Index]:
    """The labels of the rows to work on, and of about this proportion to keep aside.

    The rows kept aside are the latest in the column ``time``, or whole groups of the column ``group``, or else
    a random sample, which is the same on every run. Rows with equal times stay on one side. A random sample
    keeps the proportion of each class in the column ``classes``.

    >>> import pandas as pd
    >>> from dmlib.preparation import hold_out
    >>> [rows.tolist() for rows in hold_out(pd.DataFrame({"year": [2021, 2019, 2021, 2020]}), time="year")]
    [[1, 3], [0, 2]]
    """
    check_number("proportion", proportion, 0, 1, above=True)
    check_columns(table, time=time, group=group, classes=classes)
    if time and group:
        raise ValueError(message("Split in time or by group, not both."))
    units = table[time or group] if time or group else pd.Series(range(len(table)))
    if units.isna().any():
        raise ValueError(message("{name!r} has missing cells: drop those rows first.", name=units.name))
    if time:
        aside = _latest(plain_column(units), proportion).to_numpy()
    elif classes and not group:
        drawn = train_test_split(units, test_size=proportion, stratify=table[classes], random_state=0)[1]
        aside = units.isin(drawn).to_numpy()
    else:
        aside = units.isin(units.drop_duplicates().sample(frac=proportion, random_state=0)).to_numpy()
    if aside.all() or not aside.any():
        raise ValueError(message("The split leaves one side empty: it needs more rows, times or groups."))
    return table.index[~aside], table.index[aside]


def validation_folds(
    table: pd.DataFrame, *, time: str | None = None, group: str | None = None, classes: str | None = None
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Up to five folds that follow the same rule as ``hold_out``: the positions of the rows to fit and to check.

    With ``time``, each fold fits on rows that are earlier than those it checks.

    >>> import pandas as pd
    >>> from dmlib.preparation import validation_folds
    >>> years = pd.DataFrame({"year": [2021, 2019, 2021, 2020]})
    >>> [(fit.tolist(), check.tolist()) for fit, check in validation_folds(years, time="year")]
    [([1], [3]), ([1, 3], [0, 2])]
    """
    check_columns(table, time=time, group=group, classes=classes)
    if time:
        if (count := table[time].nunique()) < 3:
            raise ValueError(message("{name!r} has too few different values to validate in time.", name=time))
        periods = table[time].rank(method="dense") - 1
        folds = TimeSeriesSplit(min(FOLDS, count - 1)).split(range(count))
        return [
            (np.flatnonzero(periods.isin(fit)), np.flatnonzero(periods.isin(check))) for fit, check in folds
        ]
    if group:
        if table[group].nunique() < FOLDS:
            template = marked("{name!r} has too few groups: the training rows need at least {count}.")
            raise ValueError(message(template, name=group, count=FOLDS))
        return list(GroupKFold(FOLDS).split(table, groups=table[group]))
    splitter = (StratifiedKFold if classes else KFold)(FOLDS, shuffle=True, random_state=0)
    return list(splitter.split(table, table[classes] if classes else None))


def in_ranges(column: pd.Series) -> pd.Series:
    """Numbers, dates or times as four groups of similar size, each named by its smallest and largest values.

    Any other column, or one with at most ten different values, is returned as it is.

    >>> import pandas as pd
    >>> from dmlib.preparation import in_ranges
    >>> in_ranges(pd.Series(range(12))).cat.categories.tolist()
    ['0 to 2', '3 to 5', '6 to 8', '9 to 11']
    """
    if (values := plain_column(column)).dtype.kind not in "iufMm" or values.nunique() <= MOST_CATEGORIES:
        return column
    scale = TimeScale.of(values) if values.dtype.kind in "Mm" else None
    numbers = scale.numbers(values) if scale else values
    quarters = pd.qcut(numbers, 4, duplicates="drop").cat.remove_unused_categories()
    ends = numbers.groupby(quarters, observed=True).agg(["min", "max"])
    ends = ends.map(scale.written if scale else "{:.10g}".format)
    names = [message("{low} to {high}", low=low, high=high) for low, high in ends.to_numpy()]
    return quarters.cat.rename_categories(names)


def _as_numbers(column: pd.Series) -> pd.Series:
    if column.dtype.kind == "M":
        return (column - pd.Timestamp("2000-01-01", tz=column.dt.tz)) / pd.Timedelta(days=1)
    return column.astype(float).replace([np.inf, -np.inf], np.nan)


def _long_tail(values: pd.Series) -> int:
    """1 for a long right tail, -1 for a long left one, or 0. The deciles keep a few outliers from deciding."""
    low, median, high = values.quantile([0.1, 0.5, 0.9])
    if values.skew() > 1 and high - median > 2 * (median - low):
        return 1
    return -1 if values.skew() < -1 and median - low > 2 * (high - median) else 0


class DistanceScaler:
    r"""Puts numbers, dates and categories on one scale, with every constant learnt from the rows given to ``fit``.

    - A missing or infinite number is replaced by the median. A date is a number of days.
    - With ``logarithms``, a column with a long tail becomes :math:`\log(1 + d/q)`, keeping its order. Here
      :math:`d` is the distance from the end that has no tail, and :math:`q` is the first quartile of the positive
      :math:`d`, so the unit of measurement has no effect. A tail is long if the skewness is beyond 1, and its
      decile is more than twice as far from the median as the opposite decile.
    - Each number is then standardised. A column named in ``units`` is only centred and divided by its unit.
    - Each of a column's ten commonest categories gets a column, scaled so that two categories are 1 apart.

    >>> import pandas as pd
    >>> from dmlib.preparation import DistanceScaler
    >>> table = pd.DataFrame({"age": [20, None, 40], "km": [0, 50, 100]})
    >>> DistanceScaler(units={"km": 10}).fit(table).transform(table).to_numpy().tolist()
    [[-1.0, -5.0], [0.0, 0.0], [1.0, 5.0]]
    """

    def __init__(self, logarithms: bool = True, units: Mapping[str, float] | None = None) -> None:
        self.logarithms = logarithms
        self.units = dict(units or {})

    def fit(self, table: pd.DataFrame) -> Self:
        """Learn ``categories_``, ``medians_``, ``tails_``, ``means_`` and ``scales_``."""
        check_columns(table, units=self.units)
        table = plain_dtypes(table)
        for name, unit in self.units.items():
            check_number(message("The unit of {name!r}", name=name), unit, 0, above=True)
        self.categories_ = {
            name: column.value_counts().index[:MOST_CATEGORIES]
            for name, column in table.items()
            if column.dtype.kind != "M" and is_categorical(column)
        }
        numbers = table.drop(columns=list(self.categories_)).apply(_as_numbers)
        self.medians_ = numbers.median().fillna(0)
        self.tails_: dict[str, tuple[int, float, float]] = {}
        for name, values in numbers.items():
            if self.logarithms and name not in self.units and (side := _long_tail(values)):
                end = values.min() if side > 0 else values.max()
                self.tails_[name] = side, end, (values[values != end] - end).abs().quantile(0.25)
        numbers = self._numbers(table)
        self.means_, self.scales_ = numbers.mean(), numbers.std().where(numbers.nunique() > 1, 1.0)
        self.scales_.update(pd.Series(self.units, dtype=float))
        return self

    def _numbers(self, table: pd.DataFrame) -> pd.DataFrame:
        numbers = table[self.medians_.index].apply(_as_numbers).fillna(self.medians_)
        for name, (_, end, quartile) in self.tails_.items():
            numbers[name] = np.sign(numbers[name] - end) * np.log1p((numbers[name] - end).abs() / quartile)
        return numbers

    def transform(self, table: pd.DataFrame) -> pd.DataFrame:
        """The rows as numbers, under their own labels. A category's column is called ``name=value``."""
        table = plain_dtypes(table)
        flags = {
            f"{name}={value}": table[name].isin([value]) / np.sqrt(2)
            for name, values in self.categories_.items()
            for value in values
        }
        numbers = (self._numbers(table) - self.means_) / self.scales_
        return pd.concat([numbers, pd.DataFrame(flags, table.index)], axis="columns")
