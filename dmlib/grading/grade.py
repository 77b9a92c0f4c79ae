"""One grading of a class, from the submissions to the results folder."""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from dmlib.exercises.tasks import student_id
from dmlib.grading.assignment.key import Key
from dmlib.grading.execution.launcher import Launcher
from dmlib.grading.execution.limits import TimeLimit
from dmlib.grading.execution.pool import IGNORE, Attempt, Pool
from dmlib.grading.execution.sandbox import HOW_TO_GET_ONE, Sandbox, why_no_sandbox
from dmlib.grading.intake.paper import is_paper_sheet
from dmlib.grading.intake.roster import read_roster
from dmlib.grading.intake.sheets import Sheet
from dmlib.grading.intake.uploads import Upload, open_uploads
from dmlib.grading.intake.worksheets import Worksheet, read_worksheet
from dmlib.grading.marks.decisions import take_in_decisions
from dmlib.grading.marks.directory import Directory
from dmlib.grading.marks.entries import Entry
from dmlib.grading.marks.marking import take_in_marks, take_in_paper
from dmlib.grading.marks.matching import extras, match
from dmlib.grading.marks.records import Records, fingerprint
from dmlib.grading.marks.scoring import Result, score, with_marks
from dmlib.grading.marks.sheet_changes import Notes
from dmlib.grading.options import TIMEOUT, Options
from dmlib.grading.reports.file_notices import on_extras, on_sheets
from dmlib.grading.reports.publishing import Publisher
from dmlib.text.language import marked, speaking, translated
from dmlib.text.messages import message
from dmlib.text.notices import about


@dataclass(frozen=True)
class Outcome:
    results: list[Result]
    attention: list[str]
    next_step: str
    ran: int
    reused: int


def _check(options: Options) -> None:
    if options.submissions and options.sandbox and (obstacle := why_no_sandbox()):
        raise ValueError(f"{obstacle}\n{translated(HOW_TO_GET_ONE)}")
    if any(number is not None and number <= 0 for number in (options.timeout, options.jobs)):
        raise ValueError(message("--timeout and --jobs must be above 0."))
    if options.out.resolve() in [source.resolve() for source in options.submissions]:
        raise ValueError(message("The results need a folder of their own, separate from the submissions."))


def _check_worksheet(worksheet: Worksheet | None, uploads: list[Upload]) -> None:
    """Moodle numbers the participants anew in each assignment, which shows when the two downloads do not match."""
    senders = {upload.sender for upload in uploads if upload.sender and upload.sender.is_on_moodle}
    if senders and worksheet and worksheet.is_moodle:
        directory = Directory({}, worksheet.accounts, set())
        if not any(directory.account_of(sender) or directory.group_of(sender) for sender in senders):
            raise ValueError(
                message("None of the files' senders is in the worksheet. Is it another assignment's?")
            )


@contextmanager
def _alone_in(folder: Path) -> Iterator[None]:
    """Two gradings of one folder would each save the records without the other's marks."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / ".lock", blocking=False):
            yield
    except Timeout:
        template = marked("Another dmlib grade is using {folder}. Wait for it to end, or stop it.")
        raise ValueError(message(template, folder=folder)) from None


class Grading:
    """The stages, in order. ``sheets`` has each marks or review sheet, and whether it was found and not named."""

    def __init__(self, options: Options, key: Key, worksheet: Worksheet | None) -> None:
        self.options, self.key, self.worksheet = options, key, worksheet
        self.records, self.notes = Records.load(options.out, key), Notes()
        self.lines = list(
            about(
                marked("These students' earlier adjustments were replaced: {items}."),
                options.readjusted(self.records),
            )
        )
        options.remember(self.records, key.total_max)
        self.records.inputs = self.records.present_inputs()
        self.sheets = {"marks": self._sheets("marks"), "review": self._sheets("review")}

    def _sheets(self, kind: str) -> list[tuple[Sheet, bool]]:
        """Those saved in the results folder or named before, and then those named now."""
        named = getattr(self.options, kind)
        others = [
            path for path in self.records.saved_sheets(kind) if path.resolve() not in map(Path.resolve, named)
        ]
        return [(Sheet(path), True) for path in others] + [(Sheet(path), False) for path in named]

    def run(self, uploads: list[Upload]) -> list[Attempt]:
        options = self.options
        for sheet, found in self.sheets["review"]:
            take_in_decisions(sheet, uploads, self.records, self.notes, found)
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        with Launcher(
            Sandbox({*options.submissions, *options.own_files()}, enabled=options.sandbox), self.key.language
        ) as launcher:
            limit = TimeLimit(options.timeout or TIMEOUT)
            pool = Pool(self.key, launcher, limit, options.out / ".runs", self.records.decisions)
            return pool.attempts(uploads, options.jobs or cores or 1)

    def _doubt_lateness(self, entries: list[Entry]) -> None:
        """A worksheet cannot say how late a notebook is that was handed in again after it was downloaded."""
        if self.options.worksheet:
            name = fingerprint(self.options.worksheet)
            sent, now = self.records.sent.get(name, {}), defaultdict(list)
            for entry in entries:
                if entry.sender and entry.attempt:
                    now[entry.sender.id].append(entry.attempt.version)
            for entry in entries:
                if entry.sender and not set(now[entry.sender.id]) <= set(
                    sent.get(entry.sender.id, now[entry.sender.id])
                ):
                    entry.days_late = None
            self.records.sent = {name: now | sent}

    def mark(self, attempts: list[Attempt]) -> list[Result]:
        key, records = self.key, self.records
        for sheet, _ in self.sheets["marks"]:
            if is_paper_sheet(sheet):
                take_in_paper(sheet, key, records, self.notes)
        kept = [attempt for attempt in attempts if attempt.decision != IGNORE]
        others = {attempt.file: attempt for attempt in extras(kept)}
        accounts = self.worksheet.accounts if self.worksheet else []
        with speaking(key.language):
            entries = match([a for a in kept if a.file not in others], records.roster, accounts, key.teams)
        if not entries:
            raise ValueError(
                message("There is nothing to grade: give submissions that are not ignored, or a roster.")
            )
        self._doubt_lateness(entries)
        known = {student_id(entry.student) for entry in entries}
        if strangers := [one for one in self.options.students_named() if student_id(one) not in known]:
            raise ValueError(message("There is no student {id!r} in this class.", id=strangers[0]))
        with speaking(key.language):
            results = [score(entry, key, records) for entry in entries]
        for sheet, found in self.sheets["marks"]:
            take_in_marks(sheet, results, records, self.notes, found)
        results = [with_marks(result, key, records) for result in results]
        ignored = [attempt.file for attempt in attempts if attempt.decision == IGNORE]
        self.lines += [*on_sheets(self.notes), *on_extras(list(others.values()), results)]
        self.lines += about(marked("These files were left out, as you decided: {items}."), ignored)
        return results


def grade(options: Options, key: Key) -> Outcome:
    """Grade what is new or changed, take in the instructor's sheets, and write all the results afresh.

    The options are ``completed``. The files are in the key's language, and the outcome and any error are in the
    language in use.
    """
    _check(options)
    roster = Sheet(options.roster) if options.roster else None
    worksheet = read_worksheet(options.worksheet, options.column) if options.worksheet else None
    with open_uploads(options.submissions, options.own_files()) as uploads:
        if options.submissions and not uploads:
            places = ", ".join(map(str, options.submissions))
            raise ValueError(message("There are no files in {places}.", places=places))
        _check_worksheet(worksheet, uploads)
        with _alone_in(options.out):
            grading = Grading(options, key, worksheet)
            grading.records.roster = read_roster(roster) if roster else grading.records.roster
            attempts = grading.run(uploads)
            results = grading.mark(attempts)
            grading.records.save()
            sheets = [sheet for sheet, _ in grading.sheets["marks"] + grading.sheets["review"]] + [roster]
            tabs = [f"{sheet.path.name} ({tab})" for sheet in sheets if sheet for tab in sheet.other_tabs]
            grading.lines += about(
                marked("Only the first tab of a workbook is read. These were not: {items}."), tabs
            )
            step = Publisher(key, grading.records, results, worksheet, grading.lines).publish()
    ran = sum(attempt.run is not None and not attempt.reused for attempt in attempts)
    return Outcome(
        results, list(map(str, grading.lines)), step, ran, sum(attempt.reused for attempt in attempts)
    )
