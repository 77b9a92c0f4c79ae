"""What changes a total after its points are earned: a penalty for lateness, and the instructor's adjustment."""

from dataclasses import dataclass

from dmlib.exercises.tasks import student_id
from dmlib.grading.marks.entries import Entry
from dmlib.grading.marks.records import Policy


@dataclass(frozen=True)
class Changes:
    """``late`` and ``days_late`` are None where the platform does not say. So is a ``penalty`` that depends on that."""

    late: bool | None = None
    days_late: float | None = None
    extension: float = 0
    penalty: float | None = 0
    adjustment: float = 0
    reason: str = ""


def changes_for(entry: Entry, policy: Policy) -> Changes:
    """A team's days and extension are those given for any member. An adjustment is one student's."""
    members, sender = [student_id(one.id) for one in entry.team] or [student_id(entry.student)], entry.sender
    shown = 0 if sender and sender.late is False else entry.days_late
    days = next((policy.days_late[one] for one in members if one in policy.days_late), shown)
    late = days > 0 if days is not None else sender.late if sender else None
    extension = max(policy.extensions.get(one, 0) for one in members)
    if days is None:
        penalty = None if sender and policy.late_penalty else 0.0
    else:
        penalty = max(days - extension, 0) * policy.late_penalty
    return Changes(
        late, days, extension, penalty, *policy.adjustments.get(student_id(entry.student), (0, ""))
    )
