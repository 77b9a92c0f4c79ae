"""Noticing answers that were worked on the numbers of a mistyped id, even in a notebook with no outputs."""

from math import comb, prod
from string import digits

from dmlib.exercises.tasks import pick, student_id
from dmlib.grading.assignment.key import Key
from dmlib.grading.marks.scoring import Result

LONGEST_ID = 20
RISK = 0.03  # the largest probability that some id fits by chance


def _one_slip_away(typed: str) -> set[str]:
    """The ids that differ by one character missing, added or changed, or by two that are swapped."""
    splits = [(typed[:i], typed[i:]) for i in range(len(typed) + 1)]
    changed = [
        left + new + right[gone:] for left, right in splits for new in ["", *digits] for gone in (0, 1)
    ]
    swapped = [left + right[1::-1] + right[2:] for left, right in splits]
    return {student_id(one) for one in changed + swapped} - {typed, ""}


def id_that_fits(result: Result, key: Key) -> str | None:
    """An id close to the notebook's, on whose numbers too many wrong answers are right for it to be chance."""
    attempt, fits = result.entry.attempt, {}
    wrong = [a for a in result.answers if a.task.has_data and a.outcome == "wrong" and not a.seen]
    if not attempt or len(wrong) < 2 or len(attempt.student) > LONGEST_ID:
        return None
    for answer in wrong:
        pool, same = key.pools[answer.task.name], answer.task.form.same
        if places := {i for i, variant in enumerate(pool) if same(answer.replies[0].value, variant.expected)}:
            fits[answer.task.name] = places, len(pool)
    if len(fits) < 2:
        return None
    candidates = _one_slip_away(student_id(attempt.student))
    for other in sorted(candidates):
        shares = [
            len(at) / size for name, (at, size) in fits.items() if pick(key.salt, other, name, size) in at
        ]
        # Any subset of the answers might have been the one to fit.
        if prod(shares) * len(candidates) * comb(len(fits), len(shares)) < RISK:
            return other
    return None
