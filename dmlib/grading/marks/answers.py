"""Judging one answer: from the grader's run, what the student saw, and what they added under the question."""

import re
from dataclasses import dataclass, replace

from dmlib.exercises.boxes import read_boxes
from dmlib.exercises.replies import Reply
from dmlib.exercises.tasks import Task, Variant, student_id
from dmlib.exercises.verdicts import Verdict, judge_function, judge_value
from dmlib.grading.assignment.key import Key
from dmlib.grading.execution.runs import UNFINISHED, Problem, Run
from dmlib.grading.intake.submissions import Submission
from dmlib.grading.marks.records import Mark
from dmlib.text.language import translated


@dataclass(frozen=True)
class Seen:
    """A value that ``check`` read under some id, with its verdict on that id's numbers."""

    student: str
    reply: Reply
    verdict: Verdict
    is_saved: bool = True  # and not taken from the grader's own run of ``check``


@dataclass(frozen=True)
class Answer:
    """One student's answer to one exercise. Without a notebook that ran, it has no variant and no verdict.

    ``seen`` is there if it takes the place of the run's value, or disagrees with it. ``problem`` is what failed
    in the answer's cell. ``doubt`` says why the instructor must decide: "seen", "examples" or "machine".
    """

    task: Task
    variant: Variant | None = None
    replies: tuple[Reply, ...] = ()
    verdict: Verdict | None = None
    seen: Seen | None = None
    problem: Problem | None = None
    added: str = ""
    doubt: str = ""
    mark: Mark | None = None
    version: str = ""
    is_on_paper: bool = False
    is_annulled: bool = False

    @property
    def outcome(self) -> str:
        """The verdict's outcome, or "failed" for an answer that was attempted and gave no value."""
        outcome = "" if self.verdict is None else self.verdict.outcome
        return "failed" if outcome == "blank" and (self.problem or self.added) else outcome

    @property
    def is_written(self) -> bool:
        """Whether there is a text for a person to mark."""
        return self.task.kind == "explain" and self.outcome == "accepted"

    @property
    def automatic_points(self) -> float | None:
        if self.verdict is None or self.is_written or self.doubt:
            return None
        return self.task.points * self.verdict.share

    @property
    def is_marked(self) -> bool:
        """Whether the instructor has set its points."""
        return self.is_annulled or (self.mark is not None and self.mark.points is not None)

    @property
    def points(self) -> float | None:
        if self.is_annulled:
            return self.task.points
        return self.mark.points if self.mark and self.is_marked else self.automatic_points


def _problem(task: Task, run: Run, has_value: bool) -> Problem | None:
    """The first thing that failed in the answer's cells. If there is a value, only its own statement counts."""
    problems = [problem for problem in run.problems if task.name in problem.exercises]
    own = re.compile(rf"\s*(def )?{task.variable}\b")
    return next((p for p in problems if not has_value or p.cause != "error" or own.match(p.code)), None)


def _written(answer: Answer, submission: Submission) -> Answer:
    """The answer is all the text that was added, after the variable's value if the code built that."""
    reply, receipt = answer.replies[0], submission.receipts.get(answer.task.name)
    value = reply.value if reply.status == "read" else receipt.value if receipt else ""
    is_repeated = "".join(value.split()) in "".join(answer.added.split())
    text = answer.added if is_repeated else f"{value}\n\n{answer.added}".strip()
    read = Reply("read", text) if text else Reply("blank")
    return replace(answer, replies=(read,), verdict=Verdict("accepted" if text else "blank"))


def _seen(task: Task, key: Key, student: str, run: Run, submission: Submission) -> Seen | None:
    def judged(student: str, reply: Reply, is_saved: bool = True) -> Seen:
        return Seen(student, reply, judge_value(task, key.variant(student, task.name), reply), is_saved)

    if not (receipt := submission.receipts.get(task.name)):
        checked = run.checked.get(task.name)
        return judged(student, checked, is_saved=False) if checked and checked.status == "read" else None
    reply = Reply("read", receipt.value)
    ids = filter(None, [receipt.student, receipt.earlier_student])
    return max((judged(one, reply) for one in ids), key=lambda seen: seen.verdict.share)


def _value(answer: Answer, student: str, seen: Seen | None) -> Answer:
    """What was seen counts if the run gave nothing, since the student could have typed it."""
    if seen and answer.replies[0].status == "blank" and seen.student == student:
        return replace(answer, verdict=seen.verdict, seen=seen)
    share = 0 if answer.verdict is None else answer.verdict.share
    if seen and (seen.verdict.share > share or (seen.verdict.share < share and seen.is_saved)):
        return replace(answer, seen=seen, doubt="seen")
    return answer


def _function(answer: Answer, variant: Variant, submission: Submission) -> Answer:
    """A function is always run. But if it passed the examples for its student and not here, a person decides."""
    examples, receipt = len(variant.data), submission.receipts.get(answer.task.name)
    shown = Variant(variant.data, variant.expected[:examples])
    if receipt and receipt.value and not judge_function(answer.task, shown, list(answer.replies[:examples])):
        return replace(answer, doubt="examples")
    return answer


def _may_blame_machine(answer: Answer, run: Run) -> bool:
    if answer.verdict or answer.outcome == "blank" or answer.seen:
        return False
    raised = answer.problem or any(reply.status == "error" for reply in answer.replies)
    return run.was_cut_short or bool(raised and run.missing_packages)


def judge(task: Task, key: Key, student: str, run: Run, submission: Submission) -> Answer:
    """``student`` is the id whose numbers the notebook was run with."""
    student, replies = student_id(student), run.replies[task.name]
    variant = key.variant(student, task.name)
    answer = Answer(task, variant, tuple(replies), added=submission.added[task.name])
    if task.kind == "explain":
        return _written(answer, submission)
    replies = [
        replace(r, value=translated(UNFINISHED)) if r.status == "error" and r.value == UNFINISHED else r
        for r in replies
    ]
    is_function = task.kind == "implement"
    verdict = (
        judge_function(task, variant, replies) if is_function else judge_value(task, variant, replies[0])
    )
    problem = None if verdict else _problem(task, run, has_value=verdict.outcome != "blank")
    answer = replace(answer, verdict=verdict, problem=problem)
    if is_function:
        answer = _function(answer, variant, submission)
    else:
        answer = _value(answer, student, _seen(task, key, student, run, submission))
    return replace(answer, doubt="machine") if _may_blame_machine(answer, run) else answer


def judge_paper(task: Task, key: Key, student: str, boxes: list[str]) -> Answer:
    """An answer that the instructor copied from a paper exam."""
    variant, reply = key.variant(student, task.name), read_boxes(task, boxes)
    return Answer(task, variant, (reply,), judge_value(task, variant, reply), is_on_paper=True)
