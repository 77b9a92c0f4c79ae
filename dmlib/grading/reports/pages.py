"""The HTML pages of a grading. Each is one file, with no script and nothing to fetch."""

import re
from collections import Counter
from functools import cache, lru_cache
from hashlib import sha256
from statistics import mean, median
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from dmlib.exercises.tasks import student_id
from dmlib.exercises.verdicts import HEADLINES
from dmlib.exercises.workbooks import shown
from dmlib.grading.assignment.key import Key
from dmlib.grading.marks.answers import Answer
from dmlib.grading.marks.scoring import Result
from dmlib.grading.reports import wording
from dmlib.grading.reports.attention import to_look_at
from dmlib.grading.reports.sheets import reasons
from dmlib.text.html import to_html

BINS = 10


@lru_cache(maxsize=1024)
def _html(markdown: str) -> Markup:
    """Markdown from the key, or with users' values escaped. A student's own text never comes through here."""
    return Markup(to_html(markdown))


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("dmlib.grading.reports"), autoescape=True, undefined=StrictUndefined
    )
    templates.filters |= {
        "markdown": _html,
        "points": lambda value: "–" if value is None else f"{round(value, 2):g}",
        "given": wording.given,
        "cause": wording.cause,
        "doubt": wording.doubt,
        "problem_text": wording.problem_text,
        "problem_place": wording.problem_place,
        "reasons": reasons,
        "data": lambda answer: _html(shown(answer.task, answer.variant).markdown()),
    }
    templates.globals |= {"HEADLINES": HEADLINES, "page_name": page_name}
    return templates


def page_name(result: Result) -> str:
    """A file name for a student's feedback that is safe on any system, whatever they typed as their id."""
    typed = result.entry.student
    if re.fullmatch(r"\w[\w.-]{0,39}", typed, re.A) and not re.match(
        r"(con|prn|aux|nul|com\d|lpt\d)\b", typed, re.I
    ):
        return f"{typed}.html"
    plain = re.sub(r"[^a-z0-9]", "", student_id(typed))[:30]
    return f"{plain}-{sha256(student_id(typed).encode('utf-8', 'replace')).hexdigest()[:8]}.html"


def feedback_page(key: Key, result: Result) -> str:
    return _templates().get_template("feedback.html").render(key=key, result=result)


def _by_exercise(key: Key, results: list[Result]) -> list[tuple[Any, list[tuple[Result, Answer]]]]:
    return [(task, [(r, r.answers[i]) for r in results if r.is_settled]) for i, task in enumerate(key.tasks)]


def written_page(key: Key, results: list[Result]) -> str:
    """The written answers side by side, under their marking guides, and the answers in doubt."""
    questions = [(task, pairs) for task, pairs in _by_exercise(key, results) if task.kind == "explain"]
    settled = [result for result in results if result.is_settled]
    doubtful = [(result, answer) for result in settled for answer in result.answers if answer.doubt]
    remarks = [(result, result.submission.remarks) for result in settled if result.submission]
    page = _templates().get_template("written.html")
    return page.render(
        key=key, questions=questions, doubtful=doubtful, remarks=[pair for pair in remarks if pair[1]]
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


def report_page(key: Key, results: list[Result], attention: list[str]) -> str:
    """How the class did, and what needs the instructor's attention."""
    exercises = []
    mistakes: Counter[tuple[str, str]] = Counter()
    for task, pairs in _by_exercise(key, results):
        points = [answer.points for _, answer in pairs if answer.points is not None]
        verdicts = [answer.verdict for _, answer in pairs if answer.verdict is not None]
        pending = len(pairs) - len(points)
        share = mean(points) / task.points if points and not pending else None
        exercises.append(
            {
                "task": task,
                "share": share,
                "pending": pending,
                "outcomes": Counter(answer.outcome for _, answer in pairs),
            }
        )
        mistakes.update((task.title, v.reason.markdown()) for v in verdicts if v.outcome == "mistake")
    return (
        _templates()
        .get_template("report.html")
        .render(
            key=key,
            results=results,
            attention=attention,
            failed=to_look_at(results),
            statuses=Counter(result.status for result in results),
            distribution=_distribution(key, [result for result in results if result.is_settled]),
            exercises=sorted(exercises, key=lambda e: 2 if e["share"] is None else e["share"]),
            mistakes=mistakes.most_common(10),
        )
    )
