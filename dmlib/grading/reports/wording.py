"""The sentences in which the pages and the sheets describe an answer, and what went wrong with it."""

import re
from collections import Counter
from collections.abc import Iterable
from pprint import pformat
from typing import Any

from dmlib.exercises.boxes import box_text
from dmlib.exercises.fields import fields_of, part_at
from dmlib.exercises.replies import Reply
from dmlib.exercises.tasks import Task
from dmlib.grading.assignment.key import Key
from dmlib.grading.execution.runs import Problem
from dmlib.grading.marks.answers import Answer
from dmlib.text.language import marked
from dmlib.text.messages import message

PROBLEMS = {
    "error": marked("Line {line} failed with {error}: {text}"),
    "cpu": marked("It took more than {seconds:g} s of processor time, and was stopped."),
    "waiting": marked("It waited for more than {seconds:g} s, and was stopped."),
    "memory": marked("It ran out of memory, and was stopped."),
    "crash": marked("It made Python exit or crash."),
    "killed": marked("The grading machine ended it, perhaps for lack of memory."),
}
STATUSES = {
    "graded": marked("graded"),
    "unmarked": marked("unmarked"),
    "review": marked("in review"),
    "unreadable": marked("unreadable"),
    "missing": marked("not handed in"),
}
COUNTS = {
    "graded": marked("{count} graded"),
    "unmarked": marked("{count} unmarked"),
    "review": marked("{count} in review"),
    "unreadable": marked("{count} unreadable"),
    "missing": marked("{count} missing"),
}


def status_counts(statuses: Iterable[str]) -> str:
    return ", ".join(message(COUNTS[status], count=n) for status, n in Counter(statuses).most_common())


def problem_text(problem: Problem) -> str:
    if problem.error == "SyntaxError" and re.search(r"\d,\d", problem.code):
        template = marked(
            "Line {line} has a SyntaxError, perhaps because of a decimal comma: Python needs 0.25, not 0,25."
        )
        return message(template, line=problem.line)
    return message(PROBLEMS[problem.cause], **vars(problem))


def problem_place(problem: Problem, key: Key) -> str:
    """A label by which its author can find a cell: the exercise that it answers, if any."""
    titles = [task.title for task in key.tasks if task.name in problem.exercises]
    return titles[0] if len(titles) == 1 else message("Code cell {number}", number=problem.cell)


def value_text(reply: Reply) -> str:
    if reply.status == "blank":
        return ""
    return (
        reply.value
        if isinstance(reply.value, str)
        else pformat(reply.value, compact=True, sort_dicts=False)[:2000]
    )


def answer_text(value: Any, task: Task) -> str:
    """A value that was read, field by field."""
    texts = [
        (field.label, box_text(field.form, part_at(field.path, value)) or "–") for field in fields_of(task)
    ]
    return texts[0][1] if len(texts) == 1 else "\n".join(f"{label}: {text}" for label, text in texts)


def given(answer: Answer) -> str:
    """What the student answered. A function's results are left out, as they would reveal the hidden inputs."""
    if answer.task.kind == "implement" or not answer.replies:
        return ""
    if answer.is_on_paper and answer.replies[0].status == "read":
        return answer_text(answer.replies[0].value, answer.task)
    return value_text(answer.replies[0]) or (value_text(answer.seen.reply) if answer.seen else "")


def cause(answer: Answer) -> str:
    """Why an answer that was attempted could not be judged."""
    if answer.problem:
        return problem_text(answer.problem)
    if answer.outcome == "failed":
        template = marked("Something was added under the question, but {variable} gave no value.")
        return message(template, variable=answer.task.variable)
    return "" if answer.verdict is None else answer.verdict.reason.plain()


def doubt(answer: Answer) -> list[str]:
    """For the instructor: the sentences that show why an answer awaits their decision."""
    if answer.doubt == "machine":
        return [message("The grading machine may be the cause of this failure."), cause(answer)]
    if answer.seen is None:
        return [
            message("The function passed the examples in the student's notebook, but not here."),
            cause(answer),
        ]
    seen = message(
        "With the id {id}, the student saw {value}, which earns {points:g} of {most:g}.",
        id=answer.seen.student,
        value=value_text(answer.seen.reply),
        points=round(answer.task.points * answer.seen.verdict.share, 2),
        most=answer.task.points,
    )
    if answer.replies[0].status == "blank":
        return [seen, message("Run from the top with its present id, the notebook gives no value.")]
    ran = message(
        "Run from the top with its present id, the notebook gives {value}, which earns {points:g} of {most:g}.",
        value=value_text(answer.replies[0]),
        points=round(answer.task.points * (0 if answer.verdict is None else answer.verdict.share), 2),
        most=answer.task.points,
    )
    return [seen, ran]
