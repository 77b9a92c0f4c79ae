"""Deciding, once, whose each file is and which row of the platform is theirs. Doubt is never settled by a guess."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from dmlib.exercises.tasks import student_id, team_members
from dmlib.grading.execution.pool import Attempt
from dmlib.grading.intake.roster import Student
from dmlib.grading.intake.worksheets import Account
from dmlib.grading.marks.directory import Directory
from dmlib.grading.marks.entries import Entry
from dmlib.grading.marks.teams import is_teams, team_entries
from dmlib.text.language import marked
from dmlib.text.messages import message


def extras(attempts: list[Attempt]) -> list[Attempt]:
    """The data files and PDFs that came along with a sender's notebook."""
    senders = {attempt.sender.id for attempt in attempts if attempt.sender and attempt.readable}
    others = (a for a in attempts if not (a.readable or a.decision or a.file.lower().endswith(".ipynb")))
    return [attempt for attempt in others if attempt.sender and attempt.sender.id in senders]


def _without_copies(attempts: list[Attempt], directory: Directory, for_teams: bool) -> list[Attempt]:
    """A notebook that one sender, or one team, handed in twice without a change counts once, at its earliest."""
    first: dict[object, Attempt] = {}
    for attempt in sorted(attempts, key=lambda a: (not a.decision, bool(a.sender and a.sender.late))):
        sender = tuple(directory.group_of(attempt.sender)) or (attempt.sender and attempt.sender.id)
        is_shared = for_teams and len(team_members(attempt.typed)) > 1
        same = (attempt.version, None if is_shared else sender) if attempt.typed else attempt.file
        if first.setdefault(same, attempt).decision != attempt.decision != "":
            first[attempt.file] = attempt
    kept = {attempt.file for attempt in first.values()}
    return [attempt for attempt in attempts if attempt.file in kept]


def _entry(attempt: Attempt, directory: Directory, claimed: set[str]) -> Entry:
    """``claimed`` are the ids that all the files bear."""
    sender, claim = attempt.sender, attempt.claim
    name, senders = (sender.name, directory.who_may_be(sender)) if sender else ("", [])
    # A file that the instructor gave to an id may be a friend's, so it does not take its sender's name.
    entry = Entry(claim, "" if attempt.decision else name, attempt, list(attempt.problems))
    listed = directory.roster.get(student_id(claim))
    without_file = [s for s in senders if s.name and student_id(s.id) not in claimed]
    if listed and (attempt.decision or not name or listed in senders):
        entry.student, entry.name = listed.id, listed.name or entry.name
        if without_file and not attempt.decision:
            template = marked("Its sender, {sender}, may also be {id} {name}, who has no file.")
            entry.doubts.append(
                message(template, sender=name, id=without_file[0].id, name=without_file[0].name)
            )
        return entry
    if listed:
        template = marked("It was sent by {sender}, but the roster gives the id {id} to {name}.")
        if sender and sender.is_on_moodle and not senders and not directory.accounts:
            template = marked(
                "It was sent by {sender}, who is not on the roster. If that is a group, give --worksheet."
            )
        entry.doubts.append(message(template, sender=name, id=claim, name=listed.name))
    elif directory.roster and claim:
        entry.doubts.append(message("The id {id} is not on the roster.", id=claim))
    # Such a file is already in doubt. Listing it under its sender only keeps them from being called missing.
    if len(likely := without_file or senders) == 1:
        entry.student, entry.name = likely[0].id, likely[0].name
    return entry


def _flag_repeats(entries: list[Entry]) -> None:
    same_id = marked(
        "Another file has the same id: {file}. Type 'ignore' for one, or the right id for the other."
    )
    same_sender = marked(
        "Another file has the same sender: {file}. Type 'ignore' for one, or an id for each."
    )
    groups: dict[tuple[str, str], dict[str, Entry]] = defaultdict(dict)
    for entry in entries:
        assert entry.attempt
        for claimed in sorted({entry.student, "" if entry.team else entry.attempt.claim} - {""}):
            groups[same_id, student_id(claimed)][entry.attempt.file] = entry
        if entry.sender and not entry.attempt.decision:
            groups[same_sender, entry.sender.id][entry.attempt.file] = entry
    told = set()
    for (template, _), group in groups.items():
        for file, entry in group.items():
            other = next((other for other in group if other != file), None)
            if other and file not in told:
                told.add(file)
                entry.doubts.append(message(template, file=other))


def _find_account(entry: Entry, directory: Directory) -> None:
    """The row with the student's id or e-mail; else the one with their name, or the one that sent their file."""
    student, sender = student_id(entry.student), entry.sender
    by_id, by_name = directory.by_id.get(student), directory.by_name.get(student)
    sent_from = directory.account_of(sender) if sender else None
    entry.account, entry.days_late = by_id or by_name, sent_from.days_late if sent_from else None
    if not (sender and entry.attempt and student):
        return
    possible = [student_id(one.id) for one in directory.who_may_be(sender)]
    has_name = student in possible and (possible == [student] or directory.has_name(student, sender.name))
    entry.is_senders = not entry.attempt.decision or has_name
    if sent_from and not entry.attempt.decision:
        if entry.account in (None, sent_from) and not directory.excludes(sent_from, student):
            entry.account = sent_from
        elif not entry.doubts:
            template = marked(
                "The worksheet shows that the account which sent it, {account}, is not that of the id {id}."
            )
            entry.doubts.append(
                message(template, account=sent_from.name or sent_from.number, id=entry.student)
            )
    elif sent_from:
        if not by_id and student in possible:
            entry.account = sent_from if has_name and by_name in (None, sent_from) else None
        entry.is_senders = entry.account == sent_from


def match(
    attempts: list[Attempt], roster: Mapping[str, Student], accounts: Sequence[Account], for_teams: bool
) -> list[Entry]:
    """An entry for each file and for each missing student, in the roster's order or else by id."""
    claimed = {
        student_id(one) for a in attempts for one in (team_members(a.claim) if for_teams else [a.claim])
    }
    directory = Directory(roster, accounts, claimed)
    entries = []
    for attempt in _without_copies(attempts, directory, for_teams):
        is_shared = is_teams(attempt, directory, for_teams)
        entries += team_entries(attempt, directory) if is_shared else [_entry(attempt, directory, claimed)]
    _flag_repeats(entries)
    present = {student_id(entry.student) for entry in entries}
    entries += [Entry(student.id, student.name) for key, student in roster.items() if key not in present]
    for entry in (entry for entry in entries if not entry.team):
        _find_account(entry, directory)
    takers = Counter(
        account for account, _ in {(entry.account, student_id(entry.student)) for entry in entries}
    )
    for entry in entries:
        entry.account = entry.account if takers[entry.account] == 1 else None
    places = {key: place for place, key in enumerate(roster)}
    return sorted(
        entries,
        key=lambda e: (places.get(student_id(e.student), len(places)), student_id(e.student).zfill(30)),
    )
