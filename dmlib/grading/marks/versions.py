"""Fingerprints of answers. A mark belongs to the answer that was marked, and not to a later one."""

import json
import re
from hashlib import sha256
from typing import Any

from dmlib.exercises.replies import Reply
from dmlib.grading.execution.pool import Attempt
from dmlib.grading.intake.additions import with_english_notes
from dmlib.grading.marks.answers import Answer


def _digest(value: Any, length: int) -> str:
    return sha256(json.dumps(value).encode()).hexdigest()[:length]


def _prefix(student: str, exercise: str) -> str:
    return f"a{_digest([student, exercise], 6)}-"


def version_of(student: str, answer: Answer) -> str:
    """It starts with a hash of the student and the exercise, which shows when a sheet's row was copied."""
    values = [reply.value for reply in answer.replies] + ([answer.seen.reply.value] if answer.seen else [])
    values = [with_english_notes(value) for value in values] if answer.is_written else values
    # A mark on a paper exam is for the paper, whatever was copied from it.
    return _prefix(student, answer.task.name) + _digest([] if answer.is_on_paper else values, 8)


def is_of_another_row(version: str, student: str, exercise: str) -> bool:
    return not (is_format1(version) or version.startswith(_prefix(student, exercise)))


def is_format1(version: str) -> bool:
    return bool(re.fullmatch(r"v[0-9a-f]{8}", version))


def format1_version(attempt: Attempt | None, exercise: str) -> str:
    """The fingerprint under which records and sheets of format 1 have this answer's mark."""
    replies: list[Reply] = []
    if attempt and attempt.run and attempt.submission:
        replies, text = attempt.run.replies[exercise], attempt.submission.format1_texts.get(exercise)
        replies = [Reply("read", text)] if text and replies[0].status != "read" else replies
    return "v" + _digest([reply.value for reply in replies], 8)
