"""Noticing answers that were worked on other numbers: a classmate's, or those of a mistyped id."""

from collections.abc import Collection
from dataclasses import dataclass
from math import comb, prod
from string import digits

from dmlib.exercises.tasks import pick, student_id
from dmlib.grading.assignment.key import Key
from dmlib.grading.marks.answers import Answer
from dmlib.grading.marks.scoring import Result, works

LONGEST_ID = 20
RISK = 0.03  # the largest probability that some id fits by chance, when the answers fit any variants at all


@dataclass(frozen=True)
class Fit:
    """Wrong ``answers`` that are right for the id ``other``, which is a ``classmate``'s or a typing error."""

    result: Result
    other: str
    answers: list[Answer]
    classmate: Result | None


def _one_error_away(typed: str) -> set[str]:
    """The ids that differ by one character missing, added or changed, or by two that are swapped."""
    splits = [(typed[:i], typed[i:]) for i in range(len(typed) + 1)] if len(typed) <= LONGEST_ID else []
    changed = [
        left + new + right[gone:] for left, right in splits for new in ["", *digits] for gone in (0, 1)
    ]
    swapped = [left + right[1::-1] + right[2:] for left, right in splits]
    return {student_id(one) for one in changed + swapped} - {typed, ""}


def _variants_that_fit(result: Result, key: Key) -> list[tuple[Answer, set[int]]]:
    wrong = [
        a for a in result.answers if a.task.has_data and a.outcome in ("wrong", "mistake") and not a.seen
    ]
    fits = (
        (
            a,
            {
                i
                for i, v in enumerate(key.pools[a.task.name])
                if a.task.form.same(a.replies[0].value, v.expected)
            },
        )
        for a in wrong
    )
    return [fit for fit in fits if fit[1]] if len(wrong) > 1 else []


def _best_fit(
    fits: list[tuple[Answer, set[int]]], ids: Collection[str], key: Key
) -> tuple[str, list[Answer]] | None:
    sizes = {name: len(pool) for name, pool in key.pools.items()}
    best, lowest = None, RISK
    for other in sorted(ids):
        own = [(a, at) for a, at in fits if pick(key.salt, other, a.task.name, sizes[a.task.name]) in at]
        chance = prod(len(at) / sizes[answer.task.name] for answer, at in own)
        # Any id might have been the one to fit, and with any subset of the answers.
        if len(own) > 1 and (risk := chance * len(ids) * comb(len(fits), len(own))) < lowest:
            best, lowest = (other, [answer for answer, _ in own]), risk
    return best


def numbers_id(result: Result) -> str:
    attempt = result.entry.attempt
    return student_id(attempt.student if attempt and attempt.run else result.entry.student)


def fits_to_other_ids(results: list[Result], key: Key) -> list[Fit]:
    """The students with too many wrong answers that are right for one other id for it to be chance."""
    classmates, found = {numbers_id(result): result for result in results if numbers_id(result)}, []
    for result in works(results):
        if len(fits := _variants_that_fit(result, key)) > 1:
            own = numbers_id(result)
            if fit := _best_fit(fits, classmates.keys() - {own}, key) or _best_fit(
                fits, _one_error_away(own), key
            ):
                found.append(Fit(result, *fit, classmates.get(fit[0])))
    return found
