"""One grading of a class, from the submissions to the results folder."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from dmlib.grading.assignment.key import Key
from dmlib.grading.execution.launcher import Launcher
from dmlib.grading.execution.limits import TimeLimit
from dmlib.grading.execution.pool import IGNORE, Attempt, Pool
from dmlib.grading.execution.sandbox import HOW_TO_GET_ONE, Sandbox, why_no_sandbox
from dmlib.grading.intake.sheets import Sheet, read_roster
from dmlib.grading.intake.uploads import Upload, open_uploads
from dmlib.grading.intake.worksheets import Worksheet, read_worksheet
from dmlib.grading.marks.marking import read_decisions, read_marks
from dmlib.grading.marks.matching import extras, match
from dmlib.grading.marks.records import Records
from dmlib.grading.marks.scoring import Result, score, with_marks
from dmlib.grading.reports import attention, pages, platforms
from dmlib.grading.reports.attention import about
from dmlib.grading.reports.sheets import grade_rows, offer_marks, offer_review
from dmlib.tables.outputs import KEPT, OutputFolder
from dmlib.tables.writing import csv_text, xlsx_bytes
from dmlib.text.messages import message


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


@contextmanager
def _alone_in(folder: Path) -> Iterator[None]:
    """Two gradings of one folder would each save the records without the other's marks."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / ".lock", blocking=False):
            yield
    except Timeout:
        template = "Another dmlib grade is using {folder}. Wait for it to end, or stop it."
        raise ValueError(message(template, folder=folder)) from None


def _run(options: Options, key: Key, records: Records, uploads: list[Upload]) -> list[Attempt]:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with Launcher(Sandbox({*options.submissions, *options.own_files()}, enabled=options.sandbox)) as launcher:
        pool = Pool(key, launcher, TimeLimit(options.timeout), options.out / ".runs", records.decisions)
        return pool.attempts(uploads, options.jobs or cores or 1)


def _mark(
    key: Key, records: Records, attempts: list[Attempt], sheets: list[Sheet], worksheet: Worksheet | None
) -> tuple[list[Result], list[str]]:
    """Each student's result, and what there is to say about the files and the marks."""
    ignored = [attempt.file for attempt in attempts if attempt.decision == IGNORE]
    others = [attempt.file for attempt in extras([a for a in attempts if a.decision != IGNORE])]
    left_out = {*ignored, *others}
    counted = [attempt for attempt in attempts if attempt.file not in left_out]
    if not (entries := match(counted, records.roster, worksheet.accounts if worksheet else [])):
        raise ValueError(message("Every file is marked 'ignore', so there is nothing to grade."))
    results, earlier_marks = [score(entry, key) for entry in entries], dict(records.marks)
    for sheet in sheets:
        records.marks |= read_marks(sheet, results, records)
    return [with_marks(result, records) for result in results], [
        *attention.replaced_marks(earlier_marks, records.marks),
        *about("These files were left out, as you decided: {items}.", ignored),
        *about("These files came with a notebook, and were not read: {items}.", others),
    ]


def _write_feedback(folder: OutputFolder, key: Key, records: Records, results: list[Result]) -> None:
    names = {pages.page_name(result): result for result in results if result.is_settled}
    for name, result in names.items():
        folder.write(f"feedback/{name}", pages.feedback_page(key, result))
    for name in set(records.pages) - set(names):
        folder.remove(f"feedback/{Path(name).name}")
    records.pages = list(names)


def _report(
    key: Key, records: Records, results: list[Result], worksheet: Worksheet | None, notes: list[str]
) -> list[str]:
    """Write all the results, and return what needs the instructor's attention."""
    gone = [r.entry.student for r in results if r.status == "missing" and pages.page_name(r) in records.pages]
    review, marks = offer_review(records, results), offer_marks(records, results)
    records.save()
    lines = [
        *about(
            "These students had a file last time: {items}. Give all the class's zips and folders together.",
            gone,
        ),
        *attention.on_machine(results),
        *attention.sheets_to_fill(review, marks),
        *attention.on_answers(records, results),
        *attention.on_ids(key, results),
        *notes,
    ]
    with OutputFolder(records.folder) as folder:
        if worksheet:
            upload = platforms.filled(worksheet, key, results)
            folder.write("upload.csv", upload.text)
            lines += attention.on_upload(upload, folder.path / "upload.csv")
        elif (folder.path / "upload.csv").exists():
            lines.append(
                message(
                    "upload.csv is from an earlier grading. Give --worksheet again to bring it up to date."
                )
            )
        rows = grade_rows(key, results)
        folder.write("grades.csv", csv_text(rows))
        folder.write("grades.xlsx", xlsx_bytes(rows, "grades"))
        folder.write("written.html", pages.written_page(key, results))
        _write_feedback(folder, key, records, results)
        if folder.is_edited("report.html"):
            folder.remove("report.html")
        lines += about(
            "These files may have been edited, so they were moved to {folder} and written anew: {items}. "
            "To change a score, give a mark.",
            [path.name for path in folder.kept],
            folder=folder.path / KEPT,
        )
        folder.write("report.html", pages.report_page(key, results, lines))
    records.save()
    return lines


def grade(options: Options) -> Outcome:
    """Grade what is new or changed, take in the instructor's sheets, and write all the results afresh."""
    key = Key.load(options.key)
    _check(options)
    roster = read_roster(options.roster) if options.roster else None
    marks, reviews = list(map(Sheet, options.marks)), list(map(Sheet, options.review))
    worksheet = read_worksheet(options.worksheet, options.column) if options.worksheet else None
    with open_uploads(options.submissions, options.own_files()) as uploads:
        if not uploads:
            raise ValueError(
                message("There are no files in {places}.", places=", ".join(map(str, options.submissions)))
            )
        with _alone_in(options.out):
            records = Records.load(options.out, key)
            records.roster = roster or records.roster
            for sheet in reviews:
                records.decisions |= read_decisions(sheet, uploads, records)
            attempts = _run(options, key, records, uploads)
            results, notes = _mark(key, records, attempts, marks, worksheet)
            records.save()
            lines = _report(key, records, results, worksheet, notes)
    ran = sum(attempt.run is not None and not attempt.reused for attempt in attempts)
    return Outcome(results, lines, ran, sum(attempt.reused for attempt in attempts))
