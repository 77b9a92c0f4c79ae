"""The members of a team: those whose ids are in its notebook, and those of its group on Moodle."""

from dmlib.exercises.tasks import student_id, team_members
from dmlib.grading.execution.pool import Attempt
from dmlib.grading.intake.roster import Student
from dmlib.grading.intake.worksheets import Account
from dmlib.grading.marks.directory import Directory
from dmlib.grading.marks.entries import Entry
from dmlib.text.language import marked
from dmlib.text.messages import message


def is_teams(attempt: Attempt, directory: Directory, for_teams: bool) -> bool:
    members = [student_id(one) for one in team_members(attempt.claim)]
    is_given_to_several = attempt.decision and len(members) > 1 and set(members) <= directory.roster.keys()
    return bool((for_teams and len(members) > 1) or is_given_to_several or directory.group_of(attempt.sender))


def _doubts(
    attempt: Attempt, named: list[Student], outsiders: list[Student], directory: Directory
) -> list[str]:
    doubts, sender = list(attempt.problems), attempt.sender
    if attempt.decision:
        return doubts
    strangers = (one.id for one in named if directory.roster and student_id(one.id) not in directory.roster)
    doubts += [message("The id {id} is not on the roster.", id=one) for one in strangers]
    template = marked(
        "It is the file of the group {group}, but the worksheet has {id} {name} in another group."
    )
    doubts += [message(template, group=sender.name, id=one.id, name=one.name) for one in outsiders if sender]
    possible = directory.who_may_be(sender) if sender and not directory.group_of(sender) else []
    if sender and possible and not set(possible) & set(named):
        doubts.append(
            message("It was sent by {sender}, whose id is not among the team's.", sender=sender.name)
        )
    return doubts


def team_entries(attempt: Attempt, directory: Directory) -> list[Entry]:
    """An entry for each member. The instructor's decision for students outside the sender's group replaces it."""
    named = [directory.roster.get(student_id(one), Student(one, "")) for one in team_members(attempt.claim)]
    accounts: dict[Student, Account | None] = {
        one: directory.account_for(student_id(one.id)) for one in named
    }
    group = directory.group_of(attempt.sender)
    outsiders = [one for one, account in accounts.items() if group and account and account not in group]
    doubts = _doubts(attempt, named, outsiders, directory)
    sent_from = directory.account_of(attempt.sender) if attempt.sender else None
    sharing = [] if outsiders else group or ([sent_from] if sent_from and not attempt.decision else [])
    unlisted = []
    for account in (account for account in sharing if account not in accounts.values()):
        owner = directory.student_in(account)
        if owner and (group or owner in accounts):
            accounts[owner] = account
        else:
            unlisted.append(account)
    is_senders = (
        not attempt.decision or bool(sharing) or (sent_from is not None and sent_from in accounts.values())
    )
    days = [
        account.days_late for account in group or filter(None, [sent_from]) if account.days_late is not None
    ]
    team = list(accounts) or [Student("", attempt.sender.name if attempt.sender else "")]
    return [
        Entry(
            one.id,
            one.name,
            attempt,
            doubts,
            accounts.get(one),
            is_senders,
            min(days, default=None),
            team,
            unlisted,
        )
        for one in team
    ]
