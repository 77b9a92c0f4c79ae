"""Every public method and function, with its data, its peers and its target."""

from collections.abc import Iterator

from benchmarks.case import Case
from benchmarks.cases import association, course, evaluation, supervised, unsupervised


def cases(times: int) -> Iterator[Case]:
    """The cases with ``times`` as many rows as in the course. Listing them loads no data."""
    for module in (supervised, unsupervised, association, evaluation, course):
        yield from module.cases(times)
