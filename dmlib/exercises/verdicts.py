"""Judging a reply against a variant: right, a mistake with a name, or simply wrong."""

from dataclasses import dataclass
from typing import Any

from dmlib.exercises.data import source
from dmlib.exercises.forms import Form, ListOf, Number, Partition, Record, UpToSign
from dmlib.exercises.forms.several import length_advice
from dmlib.exercises.own_code import OFF_LIMITS, TRACING
from dmlib.exercises.replies import Reply
from dmlib.exercises.tasks import Task, Variant
from dmlib.text.blocks import Text

HEADLINES = {
    "right": "✔ Right.",
    "mistake": "✘ A usual mistake.",
    "wrong": "✘ Not right.",
    "malformed": "✘ Not in the form asked for.",
    "forbidden": "✘ Not your own code.",
    "blank": "Not answered yet.",
    "accepted": "The form is fine.",
}


@dataclass(frozen=True, repr=False)
class Verdict:
    """What ``check`` says. It is true only for a right answer; ``outcome`` is a key of ``HEADLINES``."""

    outcome: str
    reason: Text = Text("")

    def __bool__(self) -> bool:
        return self.outcome == "right"

    def __repr__(self) -> str:
        return f"{HEADLINES[self.outcome]} {self.reason.plain()}".strip()

    def _repr_markdown_(self) -> str:
        return f"**{HEADLINES[self.outcome]}** {self.reason.markdown()}".strip()


def judge_form(reply: Reply) -> Verdict:
    """All that can be said without knowing the answer."""
    if reply.status == "read":
        return Verdict("accepted")
    return Verdict("blank" if reply.status == "blank" else "malformed", Text("{}", reply.note))


def _is_percentage(form: Form, given: Any, expected: Any) -> bool:
    if type(form) is ListOf:
        return all(_is_percentage(form.item, a, b) for a, b in zip(given, expected, strict=False))
    return isinstance(form, Number) and 0 < expected <= 1 < given and form.same(given / 100, expected)


def _advice(form: Form, given: Any, expected: Any) -> str:
    """What can be said of a wrong answer that is no usual mistake."""
    if isinstance(form, Record):
        wrong = form.wrong_parts(given, expected)
        advice = {_advice(form.parts[name], given[name], expected[name]) for name in wrong}
        return f"Look again at: {', '.join(wrong)}. {advice.pop() if len(advice) == 1 else ''}".strip()
    if type(form) in (ListOf, UpToSign, Partition) and len(given) != len(expected):
        return length_advice(given, len(expected))
    if _is_percentage(form, given, expected):
        return "This looks like a percentage: give it as a share, from 0 to 1."
    if form.same(given, expected, slack=10):
        return "It is close: keep more digits in the steps, and round only at the end."
    return ""


def judge_value(task: Task, variant: Variant, reply: Reply) -> Verdict:
    """The verdict on a value. A written answer is only accepted: a person marks it."""
    form = task.form
    if reply.status != "read" or task.kind == "explain":
        return judge_form(reply)
    if form.same(reply.value, variant.expected):
        return Verdict("right")
    for message, mistaken in variant.mistakes.items():
        if form.same(reply.value, mistaken):
            return Verdict("mistake", Text(message))
    return Verdict("wrong", Text("{}", _advice(form, reply.value, variant.expected)))


def results_agree(form: Form, given: list[Any], expected: list[Any], slack: float = 1) -> bool:
    """Whether two functions gave the same on every call. None stands for a call with no readable result."""
    pairs = zip(given, expected, strict=True)
    return all(a is b if a is None or b is None else form.same(a, b, slack) for a, b in pairs)


def _failed_example(task: Task, number: int, expected: Any, reply: Reply) -> Text:
    if reply.status == "error":
        return Text("Example {} raised {}: {}", number, reply.value, reply.note)
    if reply.status != "read":
        return Text("Example {}: {}", number, reply.note or "there was no result.")
    got, wanted = (source(task.form.literal(value))[:300] for value in (reply.value, expected))
    return Text("Example {} gave {}, and should give {}.", number, got, wanted)


def _forbidden(package: str) -> Text:
    if package in (*OFF_LIMITS, TRACING):
        return Text(
            "The function calls dmlib or scikit-learn, or switches off the check for that. Use NumPy and pandas."
        )
    if not package:
        return Text("On some inputs, the function uses a package that this exercise does not allow.")
    return Text("The function uses {package}, which this exercise does not allow.", package=package)


def judge_function(task: Task, variant: Variant, replies: list[Reply]) -> Verdict:
    """The verdict on a function, from its replies to ``variant.calls()``. It quotes only the visible calls."""
    if all(reply.status == "blank" for reply in replies):
        return Verdict("blank")
    if forbidden := [reply for reply in replies if reply.status == "forbidden"]:
        is_shown = replies.index(forbidden[0]) < len(variant.data)  # a later note has seen the hidden inputs
        return Verdict("forbidden", _forbidden(forbidden[0].note if is_shown else ""))
    results = [reply.value if reply.status == "read" else None for reply in replies]
    failed = [
        i
        for i, pair in enumerate(zip(results, variant.expected, strict=True))
        if not results_agree(task.form, [pair[0]], [pair[1]])
    ]
    if not failed:
        return Verdict("right")
    for message, mistaken in variant.mistakes.items():
        if results_agree(task.form, results, mistaken):
            return Verdict("mistake", Text(message))
    if (first := failed[0]) < len(variant.data):
        return Verdict("wrong", _failed_example(task, first + 1, variant.expected[first], replies[first]))
    reason = (
        "It passes the examples but fails {} of {} other calls. Does it cover every case in the statement?"
    )
    return Verdict("wrong", Text(reason, len(failed), len(variant.hidden)))
