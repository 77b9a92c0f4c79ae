"""Which grade and which page go to which of a platform's accounts."""

import re
from collections.abc import Iterator

from dmlib.grading.assignment.key import Key
from dmlib.grading.intake.worksheets import Worksheet
from dmlib.grading.marks.scoring import Result
from dmlib.grading.reports.platforms import Grade
from dmlib.text.language import translated
from dmlib.text.notation import decimal


def label(result: Result) -> str:
    return f"{result.entry.student} {result.entry.name}".strip()


def _word(name: str) -> str:
    """A later upload recognises our summary by its items, each of which starts with one word."""
    return re.sub(r"\W+", "_", name)


def _items(result: Result, is_personal: bool) -> list[tuple[str, str, str]]:
    items = [
        (
            a.task.name,
            f"{decimal(a.points or 0, 2)}/{decimal(a.task.points, 2)}",
            a.mark.comment if a.mark else "",
        )
        for a in result.answers
    ]
    items += [(_word(translated("late")), decimal(-result.penalty, 2), "")] * bool(result.penalty)
    adjustment = (
        _word(translated("adjustment")),
        f"{round(result.changes.adjustment, 2):+g}",
        result.changes.reason,
    )
    return items + [adjustment] * bool(is_personal and result.changes.adjustment)


def grades(key: Key, results: list[Result]) -> Iterator[Grade]:
    """The final totals. A group's accounts whose students are not known get the total without any adjustment."""
    for result in results:
        if result.total is None or result.earned is None:
            continue
        entry = result.entry
        is_among_unlisted = (
            not entry.account and entry.unlisted and len(entry.unlisted) >= _without_row(result, results)
        )
        if not is_among_unlisted or result.changes.adjustment:
            yield Grade(label(result), entry.account, result.total / key.total_max, _items(result, True))
        for account in entry.unlisted if entry.is_first else []:
            share = (result.earned - result.penalty) / key.total_max
            yield Grade(account.name or account.number, account, share, _items(result, False))


def _without_row(result: Result, results: list[Result]) -> int:
    """How many of a team's members have no row that is surely theirs."""
    return sum(other.entry.attempt is result.entry.attempt and not other.entry.account for other in results)


def moodle_folder(result: Result, worksheet: Worksheet | None) -> tuple[str, str] | None:
    """The name and the number under which Moodle gives a file to this student, or to their group."""
    entry, sender = result.entry, result.entry.sender
    if worksheet and worksheet.is_moodle and entry.account and not entry.account.group:
        return entry.account.name, entry.account.number
    return (sender.name, sender.id) if sender and sender.is_on_moodle and entry.is_senders else None
