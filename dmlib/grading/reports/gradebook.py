"""The course gradebook: its parts, combined with the instructor's weights."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from math import inf
from typing import Any

from dmlib.exercises.tasks import student_id
from dmlib.grading.intake.roster import Student
from dmlib.grading.intake.worksheets import Account, Worksheet
from dmlib.grading.marks.directory import Directory
from dmlib.grading.reports.gradebook_parts import MISSING, Part
from dmlib.grading.reports.wording import STATUSES
from dmlib.text.language import marked, translated
from dmlib.text.messages import message


def _rounded(mark: float | None) -> float | None:
    """To two decimals, with a half going up, as on paper."""
    return mark and float(Decimal(f"{mark:.9f}").quantize(Decimal("0.01"), ROUND_HALF_UP))


def students_of(parts: list[Part]) -> dict[str, Student]:
    students: dict[str, Student] = {}
    for student in (student for part in parts for student in part.shares):
        known = students.get(student_id(student.id), student)
        students[student_id(student.id)] = Student(
            known.id, known.name or student.name, known.email or student.email
        )
    return students


def accounts_for(students: dict[str, Student], worksheet: Worksheet) -> dict[str, Account]:
    """Each student's row, by their id or their name, where one is surely theirs."""
    directory = Directory(students, worksheet.accounts, set())
    owners = {account: directory.student_in(account) for account in worksheet.accounts}
    uses = list(owners.values())
    return {
        student_id(owner.id): account for account, owner in owners.items() if owner and uses.count(owner) == 1
    }


@dataclass(frozen=True)
class Gradebook:
    """``drop_lowest`` assignments are left out for each student, and the others share their weight."""

    parts: list[Part]
    scale: float = 10
    missing_is_zero: bool = False
    drop_lowest: int = 0

    def __post_init__(self) -> None:
        weights = [part.weight for part in self.parts]
        if not self.parts:
            raise ValueError(message("Give at least one --assignment, --sheet or --project."))
        if not all(0 <= weight < inf for weight in weights) or not sum(weights) or not 0 < self.scale < inf:
            raise ValueError(
                message("The weights cannot be negative or all 0, and the scale must be above 0.")
            )
        if self.drop_lowest and not 0 < self.drop_lowest < len(self._assignments):
            raise ValueError(message("--drop-lowest must leave at least one assignment."))

    @property
    def _assignments(self) -> list[int]:
        return [i for i, part in enumerate(self.parts) if part.is_assignment and part.weight]

    def _dropped(self, found: list[float | str]) -> list[int]:
        """The lowest assignments, once all are known. One not handed in is lowest; of equals, the heavier goes."""
        shares = {i: -1 if found[i] == MISSING else found[i] for i in self._assignments}
        if any(isinstance(share, str) for share in shares.values()):
            return []
        return sorted(shares, key=lambda i: (shares[i], -self.parts[i].weight))[: self.drop_lowest]

    def _weights(self, dropped: list[int]) -> list[float]:
        weights = [0 if i in dropped else part.weight for i, part in enumerate(self.parts)]
        whole, kept = (
            sum(one[i] for i in self._assignments) for one in ([p.weight for p in self.parts], weights)
        )
        return [w * whole / kept if i in self._assignments else w for i, w in enumerate(weights)]

    def _row(self, student: Student, found: list[float | str]) -> list[Any]:
        dropped = self._dropped(found)
        weights, zero = self._weights(dropped), 0 if self.missing_is_zero else None
        marks = [s * self.scale if not isinstance(s, str) else zero if s == MISSING else None for s in found]
        terms = [None if mark is None else mark * w for mark, w in zip(marks, weights, strict=True) if w]
        final = None if None in terms else sum(filter(None, terms)) / sum(weights)
        words = [marked("dropped") if i in dropped else share for i, share in enumerate(found)]
        why = "; ".join(
            f"{p.title}: {translated(STATUSES.get(w, w))}"
            for p, w in zip(self.parts, words, strict=True)
            if isinstance(w, str)
        )
        return [student.id, student.name, *map(_rounded, [*marks, final]), why]

    def rows(self) -> Iterator[list[Any]]:
        """A header, and a row for each student. The final mark stays empty while any part that counts is unknown."""
        whole = sum(part.weight for part in self.parts)
        yield [
            "student",
            "name",
            *(f"{p.title} ({p.weight / whole:.0%})" for p in self.parts),
            "final",
            "reason",
        ]
        by_id = [{student_id(student.id): share for student, share in p.shares.items()} for p in self.parts]
        for key, student in students_of(self.parts).items():
            yield self._row(
                student, [shares.get(key, p.absent) for p, shares in zip(self.parts, by_id, strict=True)]
            )
