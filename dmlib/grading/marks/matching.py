"""Deciding whose each file is. Doubt is never settled by a guess: it sends the file to review."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from dmlib.exercises.tasks import student_id
from dmlib.grading.execution.pool import Attempt
from dmlib.grading.intake.names import could_be, is_same_name
from dmlib.grading.intake.sheets import Student
from dmlib.grading.intake.uploads import Sender


@dataclass
class Entry:
    """A row of the grades: a file, or a student of the roster who handed in none."""

    student: str
    name: str
    attempt: Attempt | None = None
    doubts: list[str] = field(default_factory=list)

    @property
    def sender(self) -> Sender | None:
        return self.attempt.sender if self.attempt else None


def _without_extras(attempts: list[Attempt]) -> list[Attempt]:
    """Drop the data files and PDFs that came along with a sender's notebook."""
    senders = {attempt.sender.id for attempt in attempts if attempt.sender and attempt.readable}
    return [
        a
        for a in attempts
        if a.readable or a.file.lower().endswith(".ipynb") or not (a.sender and a.sender.id in senders)
    ]


def _possible_senders(
    sender: Sender, roster: Mapping[str, Student], accounts: Mapping[str, str]
) -> list[Student]:
    """Who a sender may be: the account's known owner, else those of that very name, else those of a like one."""
    if accounts.get(sender.id, "") in roster:
        return [roster[accounts[sender.id]]]
    same = [student for student in roster.values() if is_same_name(sender.name, student.name)]
    return same or [student for student in roster.values() if could_be(sender.name, student.name)]


def _entry(
    attempt: Attempt, roster: Mapping[str, Student], senders: list[Student], claimed: set[str]
) -> Entry:
    """``senders`` are those who may have sent the file, and ``claimed`` the ids that all the files bear."""
    name = attempt.sender.name if attempt.sender else ""
    entry = Entry(attempt.claim, name, attempt, [attempt.problem] if attempt.problem else [])
    listed = roster.get(student_id(attempt.claim))
    without_file = [s for s in senders if s.name and student_id(s.id) not in claimed]
    if listed and (attempt.decision or not attempt.sender or listed in senders):
        entry.student, entry.name = listed.id, listed.name or name
        if without_file and not attempt.decision:
            other = without_file[0]
            entry.doubts.append(f"Its sender, {name}, may also be {other.id} {other.name}, who has no file.")
        return entry
    if listed:
        entry.doubts.append(
            f"It was sent by {name}, but the roster gives the id {attempt.claim} to {listed.name}."
        )
    elif roster and attempt.claim:
        entry.doubts.append(f"The id {attempt.claim} is not on the roster.")
    # Such a file is already in doubt. Listing it under its sender only keeps them from being called missing.
    if len(likely := without_file or senders) == 1:
        entry.student, entry.name = likely[0].id, likely[0].name
    return entry


def _flag_repeats(entries: list[Entry]) -> None:
    groups: dict[tuple[str, str], dict[str, Entry]] = defaultdict(dict)
    for entry in entries:
        assert entry.attempt
        for claimed in sorted({entry.student, entry.attempt.claim} - {""}):
            groups["has the same id", student_id(claimed)][entry.attempt.file] = entry
        if entry.sender and not entry.attempt.decision:
            groups["has the same sender", entry.sender.id][entry.attempt.file] = entry
    told = set()
    for (relation, _), group in groups.items():
        for file, entry in group.items():
            other = next((other for other in group if other != file), None)
            if other and file not in told:
                told.add(file)
                entry.doubts.append(
                    f"Another file {relation}: {other} (a decision on either may settle both)."
                )


def match(attempts: list[Attempt], roster: Mapping[str, Student], accounts: Mapping[str, str]) -> list[Entry]:
    """An entry for each file and for each missing student, in the roster's order or else by id.

    ``accounts`` gives the student's id for each platform account, as far as a worksheet says.
    """
    claimed = {student_id(attempt.claim) for attempt in attempts}
    entries = [
        _entry(a, roster, _possible_senders(a.sender, roster, accounts) if a.sender else [], claimed)
        for a in _without_extras(attempts)
    ]
    _flag_repeats(entries)
    present = {student_id(entry.student) for entry in entries}
    entries += [Entry(student.id, student.name) for key, student in roster.items() if key not in present]
    places = {key: place for place, key in enumerate(roster)}
    return sorted(
        entries,
        key=lambda e: (places.get(student_id(e.student), len(places)), student_id(e.student).zfill(30)),
    )
