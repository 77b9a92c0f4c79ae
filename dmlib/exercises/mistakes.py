"""Common mistakes that several banks know, each made from the exercise's own solution.

Those that return a dict bring their message, and go among an exercise's ``mistakes`` after ``**``.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from dmlib.exercises.data import Data
from dmlib.text.language import marked

Solution = Callable[[Data], Any]


@dataclass(frozen=True)
class ChangedResult:
    """A mistake that makes one change to each value of the dict that a solution returns."""

    solution: Solution
    change: Callable[[Any], Any]

    def changed(self, result: dict[str, Any]) -> dict[str, Any]:
        return {name: self.change(np.array(part)) for name, part in result.items()}

    def __call__(self, data: Data) -> dict[str, Any]:
        return self.changed(self.solution(data))


def each_part(solution: Solution, change: Callable[[Any], Any]) -> Solution:
    """The solution's dict, with the same change made to each of its values."""
    return ChangedResult(solution, change)


def one_minus(solution: Solution) -> Solution:
    return each_part(solution, lambda share: 1 - share)


def error_rates(solution: Solution) -> dict[str, Solution]:
    text = marked("These are the error rates. Accuracy is the proportion of correct predictions.")
    return {text: one_minus(solution)}


def measured_on_training_rows(solution: Solution, part: str = "test") -> dict[str, Solution]:
    """``data.train`` takes the place of the test or validation sample, which is called ``part``."""
    text = marked(
        "This was measured on the training rows: use the validation rows."
        if part.startswith("valid")
        else "This was measured on the training rows: use the test rows."
    )
    return {text: lambda data: solution(Data(**vars(data) | {part: data.train}))}


def fitted_on_test_rows(solution: Solution) -> dict[str, Solution]:
    text = marked("The model was fitted on the test rows: fit it on the training rows.")
    return {text: lambda data: solution(Data(**vars(data) | {"train": data.test}))}
