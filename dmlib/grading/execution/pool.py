"""Reading and running every uploaded file, on all cores, and keeping each run so that it is never redone."""

import json
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path
from threading import Event

from tqdm import tqdm

from dmlib import __version__
from dmlib.exercises.replies import Reply
from dmlib.exercises.tasks import student_id
from dmlib.grading.assignment.key import Key
from dmlib.grading.execution.sandbox import Sandbox
from dmlib.grading.execution.supervisor import Replay, Run
from dmlib.grading.intake.submissions import WAYS_OUT, read_submission
from dmlib.grading.intake.uploads import Sender, Unreadable, Upload, sender_of
from dmlib.tables.writing import write_json

IGNORE = "ignore"


@dataclass(frozen=True)
class Attempt:
    """One file. ``student`` is the id whose data it was run with; ``problem`` says why it has no ``run``."""

    file: str
    version: str
    decision: str = ""  # the instructor's: a student's id, or IGNORE
    student: str = ""
    run: Run | None = None
    problem: str = ""
    readable: bool = True
    reused: bool = False

    @property
    def claim(self) -> str:
        """Whose the file is said to be."""
        return self.decision or self.student

    @property
    def sender(self) -> Sender | None:
        return sender_of(self.file)


@dataclass
class Examiner:
    """``decisions`` go by a file's name and version, so that none applies to a later file of that name."""

    key: Key
    sandbox: Sandbox
    timeout: float
    cache: Path
    decisions: Mapping[tuple[str, str], str]
    stop: Event = field(default_factory=Event)

    def _run(self, cells: list[str], student: str) -> tuple[Run, bool]:
        inputs = [self.key.salt, student_id(student), cells, self.timeout, self.sandbox.enabled, __version__]
        kept = self.cache / f"{sha256(json.dumps(inputs).encode()).hexdigest()[:32]}.json"
        try:
            return Run.restore(json.loads(kept.read_bytes())), True
        except (FileNotFoundError, ValueError):
            run = Replay(self.key, student, cells, self.timeout).finish(self.sandbox, self.stop)
        write_json(kept, run.stored())
        return run, False

    def _examine(self, attempt: Attempt, content: bytes) -> Attempt:
        submission = read_submission(content, self.key)
        student = submission.student or attempt.decision
        if not submission.is_this_assignment or not student:
            return replace(attempt, student=submission.student, problem=submission.doubt)
        run, reused = self._run(submission.cells, student)
        if not run.finished:
            problem = "The notebook kept hanging or crashing. If it is only slow, raise --timeout."
            return replace(attempt, student=student, problem=f"{problem} {WAYS_OUT}", reused=reused)
        for name, text in submission.texts.items():
            if run.replies[name][0].status != "read":
                run.replies[name] = [Reply("read", text)]
        return replace(attempt, student=student, run=run, reused=reused)

    def attempt(self, upload: Upload) -> Attempt:
        version = upload.version()
        attempt = Attempt(upload.file, version, self.decisions.get((upload.file, version), ""))
        try:
            return attempt if attempt.decision == IGNORE else self._examine(attempt, upload.read())
        except Unreadable as cause:
            return replace(attempt, problem=f"{cause} {WAYS_OUT}", readable=False)

    def attempts(self, uploads: list[Upload], jobs: int) -> list[Attempt]:
        with ThreadPoolExecutor(jobs) as pool:
            try:
                futures = [pool.submit(self.attempt, upload) for upload in uploads]
                for future in tqdm(as_completed(futures), "Grading", len(futures), unit="file", disable=None):
                    future.result()
            except BaseException:
                self.stop.set()
                pool.shutdown(cancel_futures=True)
                raise
        return [future.result() for future in futures]
