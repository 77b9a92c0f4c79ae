"""The HTML pages of a grading. Each is one file, with no script and nothing to fetch."""

import re
from collections import Counter
from functools import cache
from hashlib import sha256
from statistics import mean, median
from typing import Any

from jinja2 import Environment

from dmlib.exercises.statements import solution, statement
from dmlib.exercises.tasks import Task, Variant, student_id
from dmlib.exercises.workbooks import shown
from dmlib.export.templating import templates
from dmlib.grading.assignment.choosing import KINDS
from dmlib.grading.assignment.key import Key
from dmlib.grading.marks.answers import Answer
from dmlib.grading.marks.scoring import Result, works
from dmlib.grading.reports import wording
from dmlib.grading.reports.answer_notices import may_answer_elsewhere, to_look_at
from dmlib.grading.reports.attention import Evidence
from dmlib.grading.reports.sheets import reasons
from dmlib.text.language import language, speaking, translated

BINS = 10


def _question(task: Task, variant: Variant) -> str:
    if task.kind == "by hand":  # not for users
        return statement(task, variant)
    return f"{task.with_data_name(task.statement)}\n\n{shown(task, variant).markdown()}"


@cache
def _environment() -> Environment:
    environment = templates("dmlib.grading.reports")
    described = wording.given, wording.cause, wording.doubt, wording.problem_text, wording.problem_place
    environment.filters |= {
        function.__name__: function
        for function in (*described, wording.answer_text, wording.status_counts, reasons)
    }
    environment.globals |= {
        "page_name": page_name,
        "question": _question,
        "solution": solution,
        "translated": translated,
        "KINDS": KINDS,
        "STATUSES": wording.STATUSES,
    }
    return environment


def render(template: str, **values: Any) -> str:
    """A page in the language of its ``key``, if it has one."""
    with speaking(values["key"].language if "key" in values else language()):
        return _environment().get_template(template).render(values)


def page_name(student: str) -> str:
    """A file name for a student's page that is safe on any system, whatever they typed as their id."""
    is_reserved = re.match(r"(con|prn|aux|nul|com\d|lpt\d)\b", student, re.I)
    if re.fullmatch(r"\w[\w.-]{0,39}", student, re.A) and not is_reserved:
        return f"{student}.html"
    plain = re.sub(r"[^a-z0-9]", "", student_id(student))[:30]
    return f"{plain}-{sha256(student_id(student).encode('utf-8', 'replace')).hexdigest()[:8]}.html"


def feedback_page(key: Key, result: Result, *, for_group: bool = False) -> str:
    """A page that a whole group receives leaves out any one member's adjustment."""
    return render("feedback.html", key=key, result=result, for_group=for_group)


def _by_exercise(key: Key, results: list[Result]) -> list[tuple[Task, list[tuple[Result, Answer]]]]:
    counted = works(results)
    return [(task, [(result, result.answers[i]) for result in counted]) for i, task in enumerate(key.tasks)]


def written_page(key: Key, results: list[Result]) -> str:
    """The written answers side by side, under their marking guides, and the answers in doubt."""
    return render(
        "written.html",
        key=key,
        questions=[(task, pairs) for task, pairs in _by_exercise(key, results) if task.kind == "explain"],
        doubtful=[(result, answer) for result in works(results) for answer in result.answers if answer.doubt],
        remarks=[result for result in works(results) if may_answer_elsewhere(result)],
    )


def _distribution(key: Key, settled: list[Result]) -> dict[str, Any]:
    """Totals once they are all known; until then, the automatic points."""
    final = all(result.total is not None for result in settled)
    most = key.total_max if final else key.auto_max
    scores = [s for result in settled if (s := result.total if final else result.auto_points) is not None]
    if not scores or not most:
        return {}
    counts = Counter(min(int(score / most * BINS + 1e-9), BINS - 1) for score in scores)
    bars = [counts[i] for i in range(BINS)]
    return {"final": final, "most": most, "mean": mean(scores), "median": median(scores), "bars": bars}


def report_page(key: Key, results: list[Result], attention: list[str], evidence: Evidence) -> str:
    """How the class did, and what needs the instructor's attention."""
    exercises: list[dict[str, Any]] = []
    mistakes: Counter[tuple[str, str]] = Counter()
    for task, pairs in _by_exercise(key, results):
        points = [answer.points for _, answer in pairs if answer.points is not None]
        pending, outcomes = len(pairs) - len(points), Counter(answer.outcome for _, answer in pairs)
        share = mean(points) / task.points if points and not pending else None
        exercises.append({"task": task, "share": share, "pending": pending, "outcomes": outcomes})
        mistakes.update(
            (task.title, text) for _, a in pairs if a.verdict is not None for text in a.verdict.mistakes
        )
    return render(
        "report.html",
        key=key,
        results=results,
        attention=attention,
        evidence=evidence,
        failed=to_look_at(results),
        statuses=[result.status for result in results],
        distribution=_distribution(key, [result for result in results if result.is_settled]),
        exercises=sorted(exercises, key=lambda e: 2 if e["share"] is None else e["share"]),
        mistakes=mistakes.most_common(10),
    )
