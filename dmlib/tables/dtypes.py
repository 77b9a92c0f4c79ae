"""Pandas can store the same values in many dtypes. Converting them here lets the other modules handle only a few."""

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionDtype
from pandas.api.types import infer_dtype


def _is_plain(dtype: np.dtype | ExtensionDtype) -> bool:
    if isinstance(dtype, np.dtype):
        return dtype.kind != "O"
    return dtype.name == "str" or isinstance(dtype, pd.CategoricalDtype | pd.DatetimeTZDtype)


def plain_column(column: pd.Series) -> pd.Series:
    """The same values in the dtype that pandas gives them by default, with NaN where one is missing.

    Nullable, sparse, Arrow-backed and object columns are converted. A ``category`` stays one.

    >>> plain_column(pd.Series([1, None], dtype="Int64")).tolist()
    [1.0, nan]
    """
    if isinstance(column.dtype, pd.ArrowDtype):
        converted = column.array.__arrow_array__().to_pandas(date_as_object=False)
        column = converted.set_axis(column.index).rename(column.name)
    if _is_plain(column.dtype):
        return column
    values = np.where(column.isna(), np.nan, column.to_numpy(object))
    if infer_dtype(values) == "decimal":
        values = values.astype(float)
    return pd.Series(values, column.index, values.dtype, column.name).infer_objects()


def plain_dtypes(table: pd.DataFrame) -> pd.DataFrame:
    """The table with :func:`plain_column` applied to each column. The table that is given does not change."""
    positions = [j for j, dtype in enumerate(table.dtypes.tolist()) if not _is_plain(dtype)]
    if not positions:
        return table
    table = table.copy(deep=False)
    for j in positions:
        table.isetitem(j, plain_column(table.iloc[:, j]))
    return table
