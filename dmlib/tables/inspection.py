"""A first look at a table: what each column holds, and how much it says about the target (aula 13)."""

import re

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_datetime64_any_dtype, is_numeric_dtype

CODE_WORDS = {
    "id",
    "cd",
    "cod",
    "cód",
    "code",
    "codigo",
    "código",
    "cep",
    "cpf",
    "cnpj",
    "matricula",
    "matrícula",
}
NUMBER_LIKE = r"[-+R$ ]*\d[\d., ]*%?"
FEW = 20  # with no more values than this, a column is never taken for an identifier
GROUPS = 10


def _is_number(column: pd.Series) -> bool:
    return is_numeric_dtype(column) and not is_bool_dtype(column)


def _named_as_code(name: object) -> bool:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name))
    return not CODE_WORDS.isdisjoint(re.split(r"[\W_]+", spaced.casefold()))


def _kind(column: pd.Series) -> str:
    present, distinct = column.dropna(), column.nunique()
    if column.nunique(dropna=False) < 2:
        return "constant"
    if is_datetime64_any_dtype(column):
        return "date"
    if _is_number(column):
        whole = (present % 1 == 0).all()
        if not (whole and _named_as_code(column.name)):
            counts_rows = distinct > max(FEW, 0.95 * len(column), (present.max() - present.min()) / 2)
            return "identifier" if whole and counts_rows else "number"
    elif distinct > FEW and 0.8 < present.astype(str).str.fullmatch(NUMBER_LIKE).mean() < 1:
        return "numbers and text"
    return "identifier" if distinct > max(FEW, len(present) / 2) else "category"


def _numeric_codes(column: pd.Series) -> list[str]:
    """A lowest or highest value that is far from all the others, and is repeated or is made of nines."""
    values, counts = np.unique(column.dropna().to_numpy(float), return_counts=True)
    codes = []
    for end, next_one in [(0, 1), (-1, -2)] if len(values) > 3 else []:
        value, others = values[end], np.delete(values, end)
        gap, spread = abs(value - values[next_one]), np.subtract(*np.percentile(others, [75, 25]))
        is_nines, is_only_negative = re.fullmatch(r"-9+|9{2,}", f"{value:.0f}"), value < 0 <= others.min()
        is_far = gap > (spread if is_nines else 3 * spread) or (
            is_only_negative and (is_nines or value <= -10)
        )
        if value and value % 1 == 0 and is_far and (is_nines or counts[end] >= max(3, len(column) / 1000)):
            codes.append(f"{value:.0f}")
    return codes


def _likely_codes(column: pd.Series) -> str:
    """Values that may stand for "missing": far numbers, rows of symbols, and the words among numbers."""
    if _is_number(column):
        return ", ".join(_numeric_codes(column))
    distinct = pd.Series(column.dropna().unique()).astype(str)
    is_number = distinct.str.fullmatch(NUMBER_LIKE)
    odd = ~is_number if is_number.mean() > 0.7 else distinct.str.fullmatch(r"[*?#._]+|-{2,}")
    return ", ".join(distinct[odd][:3])


def audit(table: pd.DataFrame) -> pd.DataFrame:
    """A row for each column: a guess at its kind, and its numbers of missing cells and of distinct values.

    The kinds are "number", "category", "date", "constant", "numbers and text" (a few words among many
    numbers) and "identifier": text that is mostly different in each row, or whole numbers that count the rows.
    Whole numbers under a name such as ``cod_loja`` or ``customerID`` are judged as text.

    If some values look like codes for a missing value, such as -200, 9999 or ``***``, a further column lists them.
    Give those that are to ``read_table`` as ``missing``.

    >>> audit(pd.DataFrame({"age": [30, None, 41], "cod_loja": [7, 9, 7]}))
                  kind  missing  distinct
    age         number        1         2
    cod_loja  category        0         2
    """
    kinds = {name: _kind(column) for name, column in table.drop_duplicates().items()}
    found = pd.DataFrame({"kind": kinds, "missing": table.isna().sum(), "distinct": table.nunique()})
    codes = {name: _likely_codes(column) for name, column in table.items()}
    return found.assign(**{"likely codes": pd.Series(codes)}) if any(codes.values()) else found


def _groups(column: pd.Series) -> pd.Series:
    """Tenths of a number or a date, or the commonest categories and the rest. Missing cells are a group."""
    if column.nunique() > GROUPS and (_is_number(column) or is_datetime64_any_dtype(column)):
        return ((column.rank(method="min") - 1) * GROUPS // column.count()).fillna(-1)
    common = column.value_counts().index[:GROUPS]
    return pd.Series(common.get_indexer(column), column.index).mask(column.isna(), -2)


def screen(X: pd.DataFrame, y: pd.Series) -> pd.Series:
    """The share of the target's variation that each column removes alone, from 0 to 1, largest first.

    Each column is cut into about ten groups. For classes the result is the relative fall in Gini impurity;
    for a numeric target with more than ten values, the relative fall in the variance of its ranks.

    >>> screen(pd.DataFrame({"a": [1, 2, 1, 2], "b": [5, 5, None, None]}), pd.Series(list("xxyy"))).to_dict()
    {'b': 1.0, 'a': 0.0}
    """
    if len(X) != len(y) or y.isna().any() or y.nunique() < 2:
        raise ValueError("y needs a label for every row of X, and at least two different ones.")
    X, y = X.reset_index(drop=True), y.reset_index(drop=True)
    Y = y.rank().to_frame() if _is_number(y) and y.nunique() > GROUPS else pd.get_dummies(y, dtype=float)
    Y = Y - Y.mean()
    between = {name: (Y.groupby(_groups(X[name])).transform("mean") ** 2).sum(axis=None) for name in X}
    return (pd.Series(between, dtype=float) / (Y**2).sum(axis=None)).sort_values(
        ascending=False, kind="stable"
    )
