"""An exercise to do by hand as a web form. ``practice.js``, in the book, judges its answers from the data here."""

from inspect import cleandoc
from typing import Any

from dmlib.exercises import boxes
from dmlib.exercises.drawing import draw, task_of
from dmlib.exercises.fields import Field, fields_of
from dmlib.exercises.forms import LETTER, Choice, Form, FormError, Label, Whole
from dmlib.exercises.forms.several import WRONG_LENGTH
from dmlib.exercises.forms.single import SYNONYMS
from dmlib.exercises.kinds import ByHand
from dmlib.exercises.statements import options_of, solution, statement
from dmlib.exercises.tasks import Task, Variant
from dmlib.exercises.verdicts import CLOSE, HEADLINES, SENTENCES
from dmlib.export.templating import templates
from dmlib.text.html import to_html
from dmlib.text.language import translated

POOL = 20
MOST_DRAWS = 10 * POOL


def pool_of(exercise: ByHand) -> list[Variant]:
    """Variants with different data, the same at every build."""
    pool: dict[str, Variant] = {}
    for number in range(MOST_DRAWS):
        variant = draw(exercise, "website", str(number))
        pool.setdefault(repr(variant.data), variant)
        if len(pool) == POOL:
            break
    return list(pool.values())


def _complaint(form: Form, value: Any) -> str:
    """What Python says of a value that does not fit a form."""
    try:
        form.read(value)
    except FormError as error:
        return str(error).replace("`", "")
    return ""


def _translated(texts: dict[str, str]) -> dict[str, str]:
    return {name: translated(text) for name, text in texts.items()}


def rules() -> dict[str, Any]:
    """The patterns and the sentences that the script shares with Python."""
    names = "NUMBER", "EMPTY", "WORD", "LETTERS_IN_BRACKETS", "BETWEEN_NUMBERS", "PAIR"
    problems = {
        "whole": _complaint(Whole(), 0.5),
        "letter": _complaint(LETTER, "1"),
        "field": translated(boxes.IN_FIELD),
        "length": translated(WRONG_LENGTH),
    }
    return {
        "patterns": {name: getattr(boxes, name) for name in names},
        "headlines": _translated(HEADLINES),
        "sentences": _translated(SENTENCES),
        "problems": _translated(boxes.PROBLEMS) | problems,
        "synonyms": SYNONYMS,
        "close": CLOSE,
    }


def _html(markdown: str, inline: bool = False) -> str:
    return to_html(markdown, for_mathjax=True, inline=inline)


def _target(field: Field, value: Any) -> dict[str, Any]:
    """A value to compare with. A list or a dict of numbers has the tolerance of each beside it."""
    item = getattr(field.form, "item", field.form)
    numbers = value.values() if isinstance(value, dict) else value if isinstance(value, list) else [value]
    tolerances = [item.tolerance(number) for number in numbers] if hasattr(item, "tolerance") else []
    return {"value": value, "tolerances": tolerances}


def _variant(task: Task, variant: Variant) -> dict[str, Any]:
    fields = fields_of(task, variant)
    return {
        "statement": _html(statement(task, variant, with_options=False)),
        "solution": _html(solution(task, variant)),
        "options": [
            _html(text, inline=True) for part in options_of(task, variant).values() for text in part.values()
        ],
        "accepted": [_target(field, field.accepted) for field in fields],
        "mistakes": [
            {
                "message": _html(text, inline=True),
                "targets": [_target(field, field.mistakes[text]) for field in fields],
                "reveals": [field.reveals(text) for field in fields],
            }
            for text in variant.mistakes
        ],
    }


def _choices(field: Field) -> list[str]:
    """The values to pick from, if the field is not typed."""
    if isinstance(field.form, Choice):
        return field.form.letters
    return list(field.form.options) if isinstance(field.form, Label) and field.form != LETTER else []


def web_form(exercise: ByHand, lesson: str) -> str:
    """The HTML of an exercise, with its pool of variants. Without the script it still shows the first of them."""
    pool = pool_of(exercise)
    task = task_of(exercise, pool)
    fields = fields_of(task)
    data = {
        "partialCredit": task.partial_credit,
        "fields": [
            {"label": f.label, "form": f.form.stored(), "weight": float(f.weight), "vector": f.vector}
            for f in fields
        ],
        "variants": [_variant(task, variant) for variant in pool],
    }
    return (
        templates()
        .get_template("web_form.html")
        .render(
            name=f"{lesson}/{task.name}",
            data=data,
            boxes=[
                (field, boxes.box_hint(field.form), _choices(field), isinstance(field.form, Choice))
                for field in fields
            ],
            hint=_html(cleandoc(exercise.hint)),
        )
    )
