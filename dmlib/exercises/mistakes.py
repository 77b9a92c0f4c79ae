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
class FromAnswer:
    """A mistake that ``change(answer, data)`` makes from the right answer, which is then computed only once."""

    solution: Solution
    change: Callable[[Any, Data], Any]

    def __call__(self, data: Data) -> Any:
        return self.change(self.solution(data), data)


def each_part(solution: Solution, change: Callable[[Any], Any]) -> Solution:
    """The solution's dict, with the same change made to each of its values."""
    return FromAnswer(solution, lambda answer, _: {name: change(np.array(v)) for name, v in answer.items()})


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
