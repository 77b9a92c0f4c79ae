"""Judging a reply against a variant: right, a mistake with a name, or simply wrong."""

import dataclasses
from typing import Any

from dmlib.exercises.data import source
from dmlib.exercises.fields import Field, agreement, aligned, fields_of, part_at
from dmlib.exercises.forms import Form, ListOf, Number, Partition, UpToSign
from dmlib.exercises.forms.several import length_advice
from dmlib.exercises.own_code import OFF_LIMITS, TRACING
from dmlib.exercises.replies import Reply
from dmlib.exercises.tasks import Task, Variant
from dmlib.text.blocks import Text, paragraph
from dmlib.text.language import language, marked, speaking, translated

HEADLINES = {
    "right": marked("✔ Right."),
    "partial": marked("◐ Partly right."),
    "mistake": marked("✘ A common mistake."),
    "wrong": marked("✘ Not right."),
    "malformed": marked("✘ Not in the required form."),
    "forbidden": marked("✘ Not your own code."),
    "blank": marked("Not answered yet."),
    "accepted": marked("The form is valid."),
}
SENTENCES = {
    "right": marked("Right: {labels}."),
    "wrong": marked("Not right: {labels}."),
    "blank": marked("Not answered: {labels}."),
    "mistake": marked("Your value for {labels} is the result of a common mistake."),
    "percentage": marked("This seems to be a percentage. Give it as a proportion, from 0 to 1."),
    "close": marked(
        "It is close to the right value. Keep more digits in each step, and round only at the end."
    ),
}
CLOSE = 10  # tolerances


@dataclasses.dataclass(frozen=True, repr=False)
class Verdict:
    """What ``check`` says. It is true only for a right answer.

    ``parts`` says whether each field is right, and ``mistakes`` has the messages of those that were recognised.
    """

    outcome: str
    reason: Text = Text("")
    parts: tuple[bool, ...] = ()
    mistakes: tuple[str, ...] = ()
    partial_share: float = 0
    language: str = dataclasses.field(default_factory=language, compare=False)

    @property
    def share(self) -> float:
        """The proportion of the exercise's points that the answer earns."""
        return 1 if self else self.partial_share

    @property
    def headline(self) -> str:
        with speaking(self.language):  # a notebook shows the verdict after ``check`` has returned
            return translated(HEADLINES["partial" if self.partial_share else self.outcome])

    def __bool__(self) -> bool:
        return self.outcome == "right"

    def __repr__(self) -> str:
        return f"{self.headline} {self.reason.plain()}".strip()

    def _repr_markdown_(self) -> str:
        return f"**{self.headline}** {self.reason.markdown()}".strip()


def judge_form(reply: Reply) -> Verdict:
    """All that can be said without knowing the answer."""
    if reply.status == "read":
        return Verdict("accepted")
    return Verdict("blank" if reply.status == "blank" else "malformed", Text("{}", reply.note))


def _advice(field: Field, given: Any) -> str:
    """What can be said of a wrong value that is no common mistake."""
    form, expected = field.form, field.accepted
    if type(form) in (ListOf, UpToSign, Partition) and len(given) != len(expected):
        return length_advice(given, len(expected))
    if isinstance(form, Number) and 0 < expected <= 1 < given and form.same(given / 100, expected):
        return SENTENCES["percentage"]
    return SENTENCES["close"] if form.same(given, expected, CLOSE) else ""


def _about(sentence: str, fields: list[Field]) -> list[Text]:
    return [Text(SENTENCES[sentence], labels="; ".join(field.label for field in fields))] if fields else []


def _mistakes(fields: list[Field], values: list[Any], right: list[bool]) -> dict[str, list[Field]]:
    """The common mistakes that explain some wrong fields. One that explains the whole answer lists no fields."""
    explained = {}
    for text in fields[0].mistakes:
        agrees = agreement(fields, values, [field.mistakes[text] for field in fields])
        if all(agrees):
            return {text: []}
        explained[text] = [
            i for i, field in enumerate(fields) if agrees[i] and not right[i] and field.reveals(text)
        ]
    named: dict[str, list[Field]] = {}
    for text in sorted(explained, key=lambda text: -len(explained[text])):
        taken = [field for found in named.values() for field in found]
        if own := [fields[i] for i in explained[text] if fields[i] not in taken]:
            named[text] = own
    return named


def judge_value(task: Task, variant: Variant, reply: Reply) -> Verdict:
    """The verdict on a value, field by field. A written answer is only accepted: a person marks it."""
    if reply.status != "read" or task.kind == "explain":
        return judge_form(reply)
    fields = fields_of(task, variant)
    accepted = [field.accepted for field in fields]
    values = aligned(fields, [part_at(field.path, reply.value) for field in fields], accepted)
    if all(right := agreement(fields, values, accepted)):
        return Verdict("right", parts=tuple(right))
    states = [
        "right" if ok else "blank" if value is None else "wrong"
        for ok, value in zip(right, values, strict=True)
    ]
    sentences, mistakes = [], _mistakes(fields, values, right)
    if len(set(states)) > 1:
        for state in ("right", "wrong", "blank"):
            sentences += _about(
                state, [field for field, own in zip(fields, states, strict=True) if own == state]
            )
    for text, explained in mistakes.items():
        sentences += [*_about("mistake", explained), Text(text)]
    advice = {_advice(fields[i], values[i]) for i, state in enumerate(states) if state == "wrong"}
    if len(advice) == 1 and not mistakes:
        sentences.append(Text(advice.pop()))
    share = (
        sum(field.weight for field, ok in zip(fields, right, strict=True) if ok) if task.partial_credit else 0
    )
    return Verdict(
        "mistake" if mistakes else "wrong", paragraph(sentences), tuple(right), tuple(mistakes), float(share)
    )


def results_agree(form: Form, given: list[Any], expected: list[Any], slack: float = 1) -> bool:
    """Whether two functions gave the same on every call. None stands for a call with no readable result."""
    pairs = zip(given, expected, strict=True)
    return all(a is b if a is None or b is None else form.same(a, b, slack) for a, b in pairs)


def _failed_example(task: Task, number: int, expected: Any, reply: Reply) -> Text:
    if reply.status == "error":
        return Text(
            "Example {number} raised {error}: {text}", number=number, error=reply.value, text=reply.note
        )
    if reply.status != "read":
        if not reply.note:
            return Text("Example {number} gave no result.", number=number)
        return Text("Example {number}: {problem}", number=number, problem=reply.note)
    got, wanted = (source(task.form.literal(value))[:300] for value in (reply.value, expected))
    return Text(
        "Example {number} gave {got}, and should give {wanted}.", number=number, got=got, wanted=wanted
    )


def _forbidden(package: str) -> Text:
    if package in (*OFF_LIMITS, TRACING):
        return Text(
            "The function calls dmlib or scikit-learn, or disables the detection of such calls. Use NumPy and pandas."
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
    for text, mistaken in variant.mistakes.items():
        if results_agree(task.form, results, mistaken):
            return Verdict("mistake", Text(text), mistakes=(text,))
    if (first := failed[0]) < len(variant.data):
        return Verdict("wrong", _failed_example(task, first + 1, variant.expected[first], replies[first]))
    reason = marked(
        "The function passes the examples, but fails {failed} of {calls} other calls. "
        "Check that it handles every case in the statement."
    )
    return Verdict("wrong", Text(reason, failed=len(failed), calls=len(variant.hidden)))
