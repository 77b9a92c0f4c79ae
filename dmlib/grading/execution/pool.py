"""Reading and running every uploaded file, on all cores, and keeping each run so that it is not redone."""

import json
import sys
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from threading import Event

from tqdm import tqdm

from dmlib import __version__
from dmlib.exercises.tasks import student_id
from dmlib.grading.assignment.key import Key
from dmlib.grading.execution.launcher import Launcher
from dmlib.grading.execution.limits import TimeLimit
from dmlib.grading.execution.runs import Run
from dmlib.grading.execution.sandbox import libraries
from dmlib.grading.execution.supervisor import Supervisor
from dmlib.grading.intake.notebooks import Cell
from dmlib.grading.intake.senders import Sender
from dmlib.grading.intake.submissions import Submission, read_submission
from dmlib.grading.intake.uploads import Unreadable, Upload, version_of_file
from dmlib.tables.writing import write_json
from dmlib.text.language import speaking, translated
from dmlib.text.messages import message

IGNORE = "ignore"


@dataclass(frozen=True)
class Attempt:
    """One file. ``typed`` is the id that it bears, and ``student`` the id whose data it was run with.

    ``problems`` are the sentences that say why it has no ``run``, or why its id is in doubt.
    """

    file: str
    version: str
    sender: Sender | None = None
    decision: str = ""  # the instructor's: a student's id, or IGNORE
    typed: str = ""
    student: str = ""
    submission: Submission | None = None
    run: Run | None = None
    problems: tuple[str, ...] = ()
    can_be_run: bool = False
    reused: bool = False

    @property
    def claim(self) -> str:
        """Whose the file is said to be."""
        return self.decision or self.typed

    @property
    def readable(self) -> bool:
        return self.submission is not None


def _distinct(ids: list[str]) -> list[str]:
    return list({student_id(one): one for one in ids if student_id(one)}.values())


def _doubt_on_id(typed: list[str], used: list[str]) -> str:
    """``typed`` are the ids written in the notebook, and ``used`` those that it asked for the numbers of."""
    ids = _distinct(typed + used)
    if not ids:
        return message("The notebook has no student id.")
    if len(typed) == len(used) == 1 and len(ids) == 2:
        return message(
            "The notebook has the id {typed}, but Python ran it with the id {used}, whose numbers the student saw.",
            typed=typed[0],
            used=used[0],
        )
    return message("The notebook has different ids: {ids}.", ids=", ".join(ids[:3])) if len(ids) > 1 else ""


@dataclass
class Pool:
    """``decisions`` go by a file's name and version, so that none applies to a later file of that name."""

    key: Key
    launcher: Launcher
    limit: TimeLimit
    cache: Path
    decisions: Mapping[tuple[str, str], str]
    stop: Event = field(default_factory=Event)

    @cached_property
    def _conditions(self) -> str:
        """All that a run depends on but the notebook. Installing or upgrading a package changes it."""
        packages = sorted(path.name for folder in libraries() for path in folder.glob("*-info"))
        tasks = [task.stored() for task in self.key.tasks]
        return json.dumps(
            [
                self.key.salt,
                tasks,
                self.limit.cpu,
                self.launcher.sandbox.enabled,
                __version__,
                sys.version,
                packages,
            ]
        )

    def _run(self, cells: list[Cell], student: str) -> tuple[Run, bool]:
        inputs = json.dumps(
            [self._conditions, student_id(student), [(cell.source, cell.count) for cell in cells]]
        )
        kept = self.cache / f"{sha256(inputs.encode()).hexdigest()[:32]}.json"
        try:
            return Run.restore(json.loads(kept.read_bytes())), True
        except (FileNotFoundError, ValueError):
            run = Supervisor(self.key, student, cells, self.limit).finish(self.launcher, self.stop)
        if not run.may_blame_machine:
            write_json(kept, run.stored())
        return run, False

    def _examine(self, attempt: Attempt, submission: Submission, cells: list[Cell]) -> Attempt:
        """Run a notebook on the numbers that its student saw: those of the id that it really gives to Handout."""
        typed = _distinct(submission.ids) or _distinct([r.student for r in submission.receipts.values()])
        decided = self.key.identity(attempt.decision)
        student = [decided, *typed][-1]
        run, reused = self._run(cells, student)
        used = _distinct(run.ids)
        chosen = [one for one in used or typed if student_id(one) == student_id(decided)]
        seen = [student, *run.ids, *chosen][-1]
        if student_id(seen) != student_id(student):
            run, reused = self._run(cells, seen)
        problems = [] if attempt.decision else [_doubt_on_id(typed, used)]
        if not run.finished:
            problems.append(
                message("The notebook kept hanging or crashing. If it is only slow, increase --timeout.")
            )
        return replace(
            attempt,
            typed=(typed or used)[0] if len(typed or used) == 1 else "",
            student=seen,
            run=run if run.finished and seen else None,
            problems=tuple(filter(None, problems)),
            can_be_run=run.finished,
            reused=reused,
        )

    def attempt(self, upload: Upload) -> Attempt:
        content, problem = None, ""
        try:
            content = upload.read()
        except Unreadable as cause:
            problem = str(cause)
        version = version_of_file(content)
        attempt = Attempt(upload.file, version, upload.sender, self.decisions.get((upload.file, version), ""))
        if content is None or attempt.decision == IGNORE:
            return replace(attempt, problems=(problem,))
        try:
            submission, cells = read_submission(content, self.key)
        except Unreadable as cause:
            return replace(attempt, problems=(str(cause),))
        attempt = replace(attempt, submission=submission)
        if submission.mismatch:
            typed = _distinct(submission.ids)
            return replace(
                attempt, typed=typed[0] if len(typed) == 1 else "", problems=(submission.mismatch,)
            )
        return self._examine(attempt, submission, cells)

    def attempts(self, uploads: list[Upload], jobs: int) -> list[Attempt]:
        title = translated("Grading")
        with speaking(self.key.language), ThreadPoolExecutor(jobs) as pool:
            try:
                futures = [pool.submit(self.attempt, upload) for upload in uploads]
                for future in tqdm(as_completed(futures), title, len(futures), unit="", disable=None):
                    future.result()
            except BaseException:
                self.stop.set()
                pool.shutdown(cancel_futures=True)
                raise
        return [future.result() for future in futures]
