"""Notices about single answers that the instructor should read, or mark again."""

from collections.abc import Iterator

from dmlib.grading.marks.answers import Answer
from dmlib.grading.marks.records import Records
from dmlib.grading.marks.scoring import Result, works
from dmlib.grading.reports.returning import label
from dmlib.text.language import marked
from dmlib.text.notices import Notice, about

SHORT_ANSWER = 12  # words


def all_answers(results: list[Result]) -> list[tuple[Result, Answer]]:
    return [(result, answer) for result in works(results) for answer in result.answers]


def answer_labels(pairs: list[tuple[Result, Answer]]) -> list[str]:
    return [f"{result.entry.work_id} {answer.task.name}" for result, answer in pairs]


def may_answer_elsewhere(result: Result) -> bool:
    """Whether a written answer is blank or very short, and the notebook has prose in another place."""
    texts = [a.replies[0].value or "" for a in result.answers if a.task.kind == "explain" and a.replies]
    is_short = any(len(text.split()) < SHORT_ANSWER for text in texts)
    return bool(is_short and result.submission and result.submission.remarks)


def to_look_at(results: list[Result]) -> list[tuple[Result, Answer]]:
    """The answers that got 0 without being judged on their value."""

    def is_unjudged(answer: Answer) -> bool:
        raised = answer.outcome == "wrong" and answer.replies[0].status == "error"
        return answer.outcome in ("malformed", "failed", "forbidden") or bool(answer.problem) or raised

    return [
        (result, a)
        for result, a in all_answers(results)
        if a.points == 0 and not a.is_marked and is_unjudged(a)
    ]


def on_answers(records: Records, results: list[Result]) -> Iterator[Notice]:
    pairs, with_marks = all_answers(results), {(student, name) for student, name, _ in records.marks}
    changed = [(r, a) for r, a in pairs if not a.mark and (r.entry.work_key, a.task.name) in with_marks]
    yield from about(
        marked("These answers changed after you marked them, so those marks no longer count: {items}."),
        answer_labels(changed),
    )
    yield from about(
        marked(
            "These answers are in doubt, so their students' totals are not final. written.html says why: {items}."
        ),
        answer_labels([(result, a) for result, a in pairs if a.doubt and not a.is_marked]),
    )
    yield from about(
        marked(
            "These answers got 0 for their form or for an error, and may deserve a mark from you: {items}."
        ),
        answer_labels(to_look_at(results)),
    )
    yield from about(
        marked(
            "These written answers have more text than an earlier dmlib showed you. Your marks still count: {items}."
        ),
        answer_labels([(r, a) for r, a in pairs if _was_marked_on_less(r, a, records)]),
    )
    blank = [
        (r, a) for r, a in pairs if a.task.kind == "explain" and a.outcome == "blank" and not a.is_marked
    ]
    yield from about(
        marked(
            "These written answers are blank, but their notebooks have text elsewhere. See written.html: {items}."
        ),
        answer_labels([(result, a) for result, a in blank if may_answer_elsewhere(result)]),
    )
    yield from about(
        marked(
            "These students have both a notebook and answers typed from paper. The paper counts: {items}."
        ),
        [label(result) for result in results if result.run and any(a.is_on_paper for a in result.answers)],
    )


def _was_marked_on_less(result: Result, answer: Answer, records: Records) -> bool:
    """Whether a written answer's mark is from format 1, and was given for only a part of its text."""
    name = answer.task.name
    if not (answer.is_written and answer.mark and result.run and result.submission):
        return False
    reply = result.run.replies[name][0]
    shown = reply.value if reply.status == "read" else result.submission.format1_texts[name]
    is_current = (result.entry.work_key, name, answer.version) in records.marks
    return not is_current and shown.split() != answer.replies[0].value.split()
