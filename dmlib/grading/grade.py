"""One grading of a class, from the submissions to the results folder."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from dmlib.grading.assignment.key import Key
from dmlib.grading.execution.pool import IGNORE, Attempt, Examiner
from dmlib.grading.execution.sandbox import HOW_TO_GET_ONE, Sandbox, why_no_sandbox
from dmlib.grading.intake.sheets import Sheet, read_roster
from dmlib.grading.intake.uploads import open_uploads
from dmlib.grading.marks.marking import offer_marks, offer_review, read_decisions, read_marks
from dmlib.grading.marks.matching import match
from dmlib.grading.marks.records import Records
from dmlib.grading.marks.scoring import Result, grade_rows, score
from dmlib.grading.reports import pages
from dmlib.grading.reports.attention import answers_to_look_at, listing, replaced_marks, sheets_to_fill
from dmlib.grading.reports.platforms import Worksheet, read_worksheet
from dmlib.tables.writing import csv_text, write, xlsx_bytes


@dataclass(frozen=True)
class Options:
    """The arguments of ``dmlib grade``."""

    key: Path
    submissions: Sequence[Path]
    out: Path
    roster: Path | None = None
    marks: Sequence[Path] = ()
    review: Sequence[Path] = ()
    worksheet: Path | None = None
    column: str | None = None
    jobs: int | None = None
    timeout: float = 30
    sandbox: bool = True

    def own_files(self) -> set[Path]:
        """The instructor's files, which are no submissions even if they lie among them."""
        paths = [self.key, self.key.with_name("handout.ipynb"), self.out, self.roster, self.worksheet]
        return {path.resolve() for path in [*paths, *self.marks, *self.review] if path}


@dataclass(frozen=True)
class Outcome:
    results: list[Result]
    attention: list[str]
    ran: int
    reused: int


def _check(options: Options) -> None:
    if options.sandbox and (obstacle := why_no_sandbox()):
        raise ValueError(f"{obstacle}\n{HOW_TO_GET_ONE}")
    if not options.timeout > 0 or (options.jobs is not None and options.jobs < 1):
        raise ValueError("--timeout and --jobs must be above 0.")
    if options.out.resolve() in [source.resolve() for source in options.submissions]:
        raise ValueError("The results need a folder of their own, apart from the submissions.")


def _attempts(options: Options, key: Key, records: Records) -> list[Attempt]:
    with open_uploads(options.submissions, options.own_files()) as uploads:
        if not uploads:
            raise ValueError(f"There are no files in {', '.join(map(str, options.submissions))}.")
        for path in options.review:
            records.decisions |= read_decisions(Sheet(path), uploads, records)
        sandbox = Sandbox({*options.submissions, *options.own_files()}, enabled=options.sandbox)
        examiner = Examiner(key, sandbox, options.timeout, options.out / ".runs", records.decisions)
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return examiner.attempts(uploads, options.jobs or cores or 1)


def _write_feedback(key: Key, records: Records, results: list[Result]) -> None:
    names = {pages.page_name(result): result for result in results if result.is_settled}
    for name, result in names.items():
        write(records.folder / "feedback" / name, pages.feedback_page(key, result))
    for name in set(records.pages) - set(names):
        (records.folder / "feedback" / Path(name).name).unlink(missing_ok=True)
    records.pages = list(names)


def _upload(key: Key, folder: Path, results: list[Result], worksheet: Worksheet | None) -> Iterator[str]:
    if worksheet:
        text, left_out = worksheet.filled(key, results)
        write(folder / "upload.csv", text)
        totals = sum(result.total is not None for result in results)
        yield f"Upload {folder / 'upload.csv'}, which has the grades of {totals - len(left_out)} students."
        if left_out:
            names = listing([f"{result.entry.student} {result.entry.name}".strip() for result in left_out])
            yield f"No row of the worksheet is surely theirs, so enter these grades by hand: {names}."
    elif (folder / "upload.csv").exists():
        yield "upload.csv is from an earlier grading. Give --worksheet again to bring it up to date."


def _to_do(records: Records, results: list[Result], ignored: list[str]) -> Iterator[str]:
    """Write the sheets that the instructor should fill in, and say what else deserves a look."""
    if gone := [
        r.entry.student for r in results if r.status == "missing" and pages.page_name(r) in records.pages
    ]:
        yield f"These students had a file last time: {listing(gone)}. Give all the class's zips and folders together."
    yield from sheets_to_fill(offer_review(records, results), offer_marks(records, results))
    yield from answers_to_look_at(records, results)
    if ignored:
        yield f"Left out, as you decided: {listing(ignored)}."


def _publish(key: Key, records: Records, results: list[Result], attention: list[str]) -> None:
    folder, rows = records.folder, grade_rows(key, results)
    write(folder / "grades.csv", csv_text(rows))
    write(folder / "grades.xlsx", xlsx_bytes(rows, "grades"))
    write(folder / "written.html", pages.written_page(key, results))
    write(folder / "report.html", pages.report_page(key, results, attention))
    _write_feedback(key, records, results)
    records.save()


def grade(options: Options) -> Outcome:
    """Grade what is new or changed, take in the instructor's sheets, and write all the results afresh."""
    key = Key.load(options.key)
    _check(options)
    records = Records.load(options.out, key)
    if options.roster:
        records.roster = read_roster(options.roster)
    sheets = [Sheet(path) for path in options.marks]
    worksheet = read_worksheet(options.worksheet, options.column) if options.worksheet else None
    attempts = _attempts(options, key, records)
    kept = [attempt for attempt in attempts if attempt.decision != IGNORE]
    entries = match(kept, records.roster, worksheet.accounts() if worksheet else {})
    if not entries:
        raise ValueError("Every file is marked 'ignore', so there is nothing to grade.")
    earlier_marks = dict(records.marks)
    for sheet in sheets:
        records.marks |= read_marks(sheet, [score(entry, key, records) for entry in entries])
    results = [score(entry, key, records) for entry in entries]
    ignored = [attempt.file for attempt in attempts if attempt.decision == IGNORE]
    attention = [*replaced_marks(earlier_marks, records.marks), *_to_do(records, results, ignored)]
    records.save()
    attention += _upload(key, options.out, results, worksheet)
    _publish(key, records, results, attention)
    ran = sum(attempt.run is not None and not attempt.reused for attempt in attempts)
    return Outcome(results, attention, ran, sum(attempt.reused for attempt in attempts))
