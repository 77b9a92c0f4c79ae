"""A first look at a table: what each column holds, and how much it says about the target (aula 13)."""

import re

import numpy as np
import pandas as pd

from dmlib.tables.dtypes import plain_column, plain_dtypes
from dmlib.text.messages import message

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
MISSING = GROUPS + 1  # the group of the missing cells


def _is_number(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf"


def _named_as_code(name: object) -> bool:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name))
    return not CODE_WORDS.isdisjoint(re.split(r"[\W_]+", spaced.casefold()))


def _kind(column: pd.Series) -> str:
    present = column.dropna()
    distinct = len(present.unique())
    if distinct + (len(present) < len(column)) < 2:
        return "constant"
    if column.dtype.kind == "M":
        return "date"
    if _is_number(column):
        values = present.to_numpy(float)
        if not (values == values.round()).all():
            return "number"
        if not _named_as_code(column.name):
            counts_rows = distinct > max(FEW, 0.95 * len(column), (values.max() - values.min()) / 2)
            return "identifier" if counts_rows else "number"
    elif distinct > FEW and 0.8 < present.astype(str).str.fullmatch(NUMBER_LIKE).mean() < 1:
        return "numbers and text"  # not for users
    return "identifier" if distinct > max(FEW, len(present) / 2) else "category"


def _without_copies(table: pd.DataFrame, distinct: pd.Series) -> pd.DataFrame:
    """The table without its repeated rows, unless they may be equal by chance, as in a table of one column."""
    if (distinct > FEW).sum() >= 2:
        return table.drop_duplicates()
    if (distinct > 1).sum() < 2:
        return table
    repeats = pd.util.hash_pandas_object(table, index=False).value_counts()
    return table.drop_duplicates() if repeats.nunique() == 1 else table


def _numeric_codes(column: pd.Series) -> list[str]:
    """A lowest or highest value that is far from all the others, and is repeated or is made of nines."""
    numbers = column.to_numpy(float)
    values, counts = np.unique(numbers[np.isfinite(numbers)], return_counts=True)
    codes = []
    for end, next_one in [(0, 1), (-1, -2)] if len(values) > 3 else []:
        value = values[end]
        is_nines = re.fullmatch(r"-9+|9{2,}", f"{value:.0f}")
        is_repeated = counts[end] >= max(3, len(column) / 1000)
        if value == 0 or value % 1 or not (is_nines or is_repeated):
            continue
        others = np.delete(values, end)
        interquartile_range = np.subtract(*np.percentile(others, [75, 25]))
        is_far = abs(value - values[next_one]) > (1 if is_nines else 3) * interquartile_range
        is_only_negative = value < 0 <= others.min()
        if is_far or (is_only_negative and (is_nines or value <= -10)):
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
    If they are such codes, give them to ``read_table`` as ``missing``.

    >>> import pandas as pd
    >>> from dmlib.datasets import audit
    >>> audit(pd.DataFrame({"age": [30, None, 41], "cod_loja": [7, 9, 7]}))
                  kind  missing  distinct
    age         number        1         2
    cod_loja  category        0         2
    """
    table = plain_dtypes(table)
    distinct = table.nunique()
    kinds = {name: _kind(column) for name, column in _without_copies(table, distinct).items()}
    found = pd.DataFrame({"kind": kinds, "missing": table.isna().sum(), "distinct": distinct})
    codes = {name: _likely_codes(column) for name, column in table.items()}
    if any(codes.values()):
        found["likely codes"] = pd.Series(codes)
    return found


def _groups(column: pd.Series) -> np.ndarray:
    """Each row's group: its decile, for a number or a date with many values, or else its category.

    The categories after the ten most frequent form one group. The missing cells form another.
    """
    if column.dtype.kind in "iufM":
        values = column.values  # a date with a time zone becomes a NumPy date
        is_missing = pd.isna(values)
        ordered = np.sort(values[~is_missing])
        if np.count_nonzero(ordered[1:] != ordered[:-1]) >= GROUPS:
            # The decile of a value is the number of these limits that are below it.
            limits = ordered[(np.arange(1, GROUPS) * len(ordered) - 1) // GROUPS]
            return np.where(is_missing, MISSING, np.searchsorted(limits, values))
    codes, categories = pd.factorize(column.values)
    counts = np.bincount(codes[codes >= 0], minlength=len(categories))
    places = np.argsort(np.argsort(-counts, kind="stable"))
    return np.append(np.minimum(places, GROUPS), MISSING)[codes]  # a missing cell has the code -1


def _between_groups(groups: np.ndarray, deviations: np.ndarray) -> float:
    """The sum of squares between the groups, from each row's deviations from the overall mean."""
    sizes = np.bincount(groups).clip(1)
    return float(sum((np.bincount(groups, column) ** 2 / sizes).sum() for column in deviations.T))


def screen(X: pd.DataFrame, y: pd.Series) -> pd.Series:
    """The proportion of the target's variation that each column explains alone, from 0 to 1, largest first.

    Each column is cut into about ten groups. For classes the result is the relative decrease in Gini impurity;
    for a numeric target with more than ten values, the relative decrease in the variance of its ranks.

    >>> import pandas as pd
    >>> from dmlib.datasets import screen
    >>> screen(pd.DataFrame({"a": [1, 2, 1, 2], "b": [5, 5, None, None]}), pd.Series(list("xxyy"))).to_dict()
    {'b': 1.0, 'a': 0.0}
    """
    y = plain_column(y)
    if len(X) != len(y) or y.isna().any() or y.nunique() < 2:
        raise ValueError(message("y needs a label for every row of X, and at least two different ones."))
    target = y.rank().to_frame() if _is_number(y) and y.nunique() > GROUPS else pd.get_dummies(y, dtype=float)
    deviations = (target - target.mean()).to_numpy()
    between = [_between_groups(_groups(column), deviations) for _, column in plain_dtypes(X).items()]
    proportions = pd.Series(between, list(X.columns), float) / (deviations**2).sum()
    return proportions.sort_values(ascending=False, kind="stable")
