"""Who is who: how the roster's students, the worksheet's accounts and the files' senders correspond."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from unicodedata import normalize

from dmlib.grading.intake.names import could_be, is_same_name, spelling
from dmlib.grading.intake.roster import Student
from dmlib.grading.intake.senders import Sender
from dmlib.grading.intake.worksheets import Account


def _one_to_one(pairs: Iterable[tuple[str, Account]]) -> dict[str, Account]:
    """The pairs whose student and whose account are in no other pair."""
    distinct = set(pairs)
    uses = Counter(side for pair in distinct for side in pair)
    return {student: account for student, account in distinct if uses[student] == uses[account] == 1}


def _as_folder(group: str) -> str:
    """A group's name as Moodle writes it in its folder's: without some characters, and with spaces for underscores."""
    return " ".join(re.sub(r"""[&<>"`|':\\/*?]""", "", normalize("NFC", group)).replace("_", " ").split())


class Directory:
    """``by_id`` gives each student the account with their id or e-mail, and ``by_name`` with their whole name.

    ``claimed`` are the ids in the notebooks, which stand for the class when there is no roster.
    """

    def __init__(self, roster: Mapping[str, Student], accounts: Sequence[Account], claimed: set[str]) -> None:
        self.roster, self.accounts = roster, {account.number: account for account in accounts}
        self.groups: dict[str, list[Account]] = {}
        for account in filter(lambda account: account.group, accounts):
            self.groups.setdefault(_as_folder(account.group), []).append(account)
        self.named: dict[str, list[str]] = defaultdict(list)
        for key, student in roster.items():
            self.named[spelling(student.name)].append(key)
        known, emails = roster.keys() or claimed, {s.email: key for key, s in roster.items() if s.email}
        with_id = [(one, account) for account in accounts for one in account.ids if one in known]
        self.shares_ids = bool(with_id)  # a platform may number its students in another way
        self.by_id = _one_to_one(with_id + [(emails[a.email], a) for a in accounts if a.email in emails])
        self.owners = {account: student for student, account in self.by_id.items()}
        self.by_name = _one_to_one(
            (key, account)
            for account in accounts
            for key in self.named.get(spelling(account.name), [])
            if account.name and not self.excludes(account, key)
        )

    def excludes(self, account: Account, student: str) -> bool:
        """Whether an account's ids or e-mail show that it is not this student's."""
        if account in self.owners:
            return self.owners[account] != student
        return self.shares_ids and any(map(str.isdecimal, account.ids)) and student not in account.ids

    def account_of(self, sender: Sender) -> Account | None:
        """The sender's row. A group's number is no participant's, even where a row has that number."""
        account = self.accounts.get(sender.id)
        if account is None or _as_folder(sender.name) in self.groups:
            return None
        return account if not (sender.name and account.name) or could_be(sender.name, account.name) else None

    def group_of(self, sender: Sender | None) -> list[Account]:
        """The accounts that share a submission. Before Moodle 4.1, each member's folder had a copy of it."""
        account = self.account_of(sender) if sender else None
        return self.groups.get(_as_folder(account.group if account else sender.name if sender else ""), [])

    def account_for(self, student: str) -> Account | None:
        return self.by_id.get(student) or self.by_name.get(student)

    def student_in(self, account: Account) -> Student | None:
        """An account's owner. A platform may leave out middle names, so one similar name is enough."""
        if sure := [s for key, s in self.roster.items() if self.account_for(key) == account]:
            return sure[0]
        free = (
            s
            for key, s in self.roster.items()
            if not self.account_for(key) and not self.excludes(account, key)
        )
        similar = [s for s in free if account.name and s.name and could_be(account.name, s.name)]
        return similar[0] if len(similar) == 1 else None

    def has_name(self, student: str, name: str) -> bool:
        return is_same_name(name, self.roster[student].name)

    def who_may_be(self, sender: Sender) -> list[Student]:
        """The account's known owner, else the students of that very name, else those of a similar one."""
        account = self.account_of(sender)
        if account and self.owners.get(account) in self.roster:
            return [self.roster[self.owners[account]]]
        if not sender.name:
            return []
        same = [self.roster[key] for key in self.named.get(spelling(sender.name), [])]
        return same or [student for student in self.roster.values() if could_be(sender.name, student.name)]
