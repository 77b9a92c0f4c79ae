"""The words that a notebook prints and that are neither Portuguese nor labels of the data sets that it loads."""

import re
from functools import cache

from dmlib import datasets
from tools.translation import checks

TABLES = re.compile(
    r"datasets\.(buys_computer|churn|credit|default|flights|iris|journey_\w+|landsat|penguins|pixels|radar|shuttle"
    r"|tennis|tenure|wine)\("
)
# Abbreviations, a kernel's name, and clusters that are named by their rows.
ACCEPTED = {"conf", "det", "rbf", "abcde", "cde"}


@cache
def data_labels(name):
    """The words in the names of a table's columns, and in the values of those that hold text."""
    table = getattr(datasets, name)()
    values = (value for column in table if table[column].dtype.kind == "O" for value in table[column])
    labels = {*table.columns, *(value for value in values if isinstance(value, str))}
    return set(re.findall("[a-z]+", " ".join(labels).lower()))


def foreign_words(cells):
    code = "".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    words = {word.lower() for word in checks.misspelt(map(checks.printed_text, cells))}
    return words.difference(ACCEPTED, *map(data_labels, TABLES.findall(code)))
