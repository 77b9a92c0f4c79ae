"""A row of the grades, with the decision on whose work it is."""

from dataclasses import dataclass, field

from dmlib.exercises.tasks import student_id
from dmlib.grading.execution.pool import Attempt
from dmlib.grading.intake.roster import Student
from dmlib.grading.intake.senders import Sender
from dmlib.grading.intake.worksheets import Account


@dataclass
class Entry:
    """A student with their file, a file whose student is not known, or a student of the roster with no file.

    Grades, feedback and the upload all follow it. ``account`` is None unless a row is surely this student's, and
    ``is_senders`` says that the student, or their group, surely sent the file. The members of a ``team`` have an
    entry each, which share one list of ``doubts``. ``unlisted`` are its accounts whose students are not known.
    """

    student: str
    name: str
    attempt: Attempt | None = None
    doubts: list[str] = field(default_factory=list)
    account: Account | None = None
    is_senders: bool = False
    days_late: int | None = None
    team: list[Student] = field(default_factory=list)
    unlisted: list[Account] = field(default_factory=list)

    @property
    def sender(self) -> Sender | None:
        return self.attempt.sender if self.attempt else None

    @property
    def is_first(self) -> bool:
        """Whether this entry stands for its work, which is marked and reported once."""
        return not self.team or self.team[0].id == self.student

    @property
    def work_id(self) -> str:
        """The id under which the work is marked. A team's is that of its numbers, whoever its members are."""
        return (self.attempt.student or self.attempt.claim) if self.team and self.attempt else self.student

    @property
    def work_key(self) -> str:
        return student_id(self.work_id)

    @property
    def names(self) -> str:
        return ", ".join(member.name or member.id for member in self.team) if self.team else self.name
