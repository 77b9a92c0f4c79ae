"""A pipeline step that turns dates and times into numbers, and remembers how to write them back."""

from typing import Any, Self

import pandas as pd
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from dmlib.features import TimeScale
from dmlib.tables.dtypes import plain_dtypes


class TimesAsNumbers(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Turns each date into days since the first training day, and each timedelta into hours.

    Other columns pass unchanged. Rules and explanations show the dates and times again.

    >>> import pandas as pd
    >>> from dmlib.pipelines import TimesAsNumbers
    >>> table = pd.DataFrame({"day": pd.to_datetime(["2024-01-30", "2024-02-02"]), "age": [20, 30]})
    >>> TimesAsNumbers().fit_transform(table).to_dict("list")
    {'day': [0.0, 3.0], 'age': [20, 30]}
    """

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        """Learn ``scales_``, which has the scale of each such column under its position."""
        validate_data(self, X, skip_check_array=True)
        columns = enumerate(column for _, column in plain_dtypes(pd.DataFrame(X)).items())
        self.scales_ = {j: TimeScale.of(column) for j, column in columns if column.dtype.kind in "Mm"}
        return self

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        """The table with numbers in place of its dates and times."""
        check_is_fitted(self)
        validate_data(self, X, skip_check_array=True, reset=False)
        table = plain_dtypes(pd.DataFrame(X)).copy()
        for j, scale in self.scales_.items():
            table.isetitem(j, scale.numbers(table.iloc[:, j]).to_numpy())
        return table
