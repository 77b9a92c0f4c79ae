"""Exercises as Moodle cloze questions: a category for each exercise, and a question for each variant."""

import re
from collections.abc import Mapping, Sequence
from html import escape
from itertools import permutations
from math import lcm
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from dmlib.exercises.boxes import box_hint, box_text
from dmlib.exercises.fields import Field, fields_of
from dmlib.exercises.forms import LETTER, LETTERS, Choice, Label, Number, Partition, SetOf, Whole
from dmlib.exercises.forms.single import SYNONYMS, folded
from dmlib.exercises.statements import fits_a_page, solution, statement
from dmlib.exercises.tasks import Task, Variant
from dmlib.text.blocks import Text
from dmlib.text.html import to_html
from dmlib.text.language import marked, translated
from dmlib.text.messages import message

SEPARATORS = (", ", ",", " ", "; ", ";")
EMPTY_SET = marked("none")
MOST_RENUMBERED = 4  # clusters, for which every way to number them is listed


def _is_short_text(field: Field) -> bool:
    """Whether the right ways to write a field are few enough to list. Moodle compares text with a list."""
    return isinstance(field.form, Label | Partition) or field.form in (LETTERS, SetOf(Whole()))


def why_left_out(task: Task, pool: Sequence[Variant]) -> str | None:
    if not task.has_data:
        return message("Moodle's cloze questions cannot mark a function or a text.")
    if not all(fits_a_page(task, variant) for variant in pool):
        return message("Its data are too large to solve without Python.")
    if not all(isinstance(f.form, Number | Whole | Choice) or _is_short_text(f) for f in fields_of(task)):
        return message("A right answer can be written in more ways than Moodle can recognise.")
    return None


def _html(markdown: str) -> str:
    """In a question's text, Moodle would take a brace for the start of an answer box."""
    html = to_html(markdown, for_mathjax=True).replace(
        "<table>", '<table class="generaltable" style="width:auto">'
    )
    return html.replace("{", "&#123;").replace("}", "&#125;")


def _escaped(text: str) -> str:
    """Inside an answer box, where Moodle decodes entities once and ~, # and } have meanings."""
    return re.sub(r"[#}]", r"\\\g<0>", text.replace("&", "&amp;")).replace("~", "&#126;")


def _spellings(field: Field, value: Any) -> list[str]:
    form = field.form
    if isinstance(form, Number | Whole):
        return [f"{value:.12g}:{field.tolerance(value):.6g}"]
    if isinstance(form, Label | Choice):
        synonyms = [word for word, english in SYNONYMS.items() if english == folded(str(value))]
        return [_escaped(word.replace("*", r"\*")) for word in dict.fromkeys([str(value), *synonyms])]
    if isinstance(form, Partition):
        numbers = [str(n + 1) for n in range(max(value) + 1)]
        orders = permutations(numbers) if len(numbers) <= MOST_RENUMBERED else [tuple(numbers)]
        lists = [[order[label] for label in value] for order in orders]
    else:
        lists = [[str(item) for item in sorted(value, key=lambda item: (len(str(item)), str(item).upper()))]]
    separators = SEPARATORS if form == SetOf(Whole()) else (*SEPARATORS, "")
    spellings = [s.join(items) for items in lists for s in separators]
    return list(dict.fromkeys(spellings if all(spellings) else [translated(EMPTY_SET), EMPTY_SET]))


def _signed(field: Field, fields: list[Field], mistake: str | None = None) -> Any:
    """A field's value. A vector gets the sign that the question asks for: its first entry other than 0 is positive."""
    values = [
        f.accepted if mistake is None else f.mistakes[mistake] for f in fields if f.vector == field.vector
    ]
    value = field.accepted if mistake is None else field.mistakes[mistake]
    if field.vector is None:
        return value
    return -value if next((v for v in values if not field.form.same(0, v)), 1) < 0 else value


def _box(field: Field, fields: list[Field], weight: int) -> str:
    """The first alternative that matches wins, so the right ones come first. Feedback pops up as plain text."""
    form = field.form
    alternatives = dict.fromkeys(_spellings(field, _signed(field, fields)), "=")
    feedback: dict[str, str] = {}
    for text in field.mistakes:
        if field.reveals(text) or (len(fields) == 1 and not form.same(field.mistakes[text], field.accepted)):
            for spelling in _spellings(field, _signed(field, fields, text)):
                alternatives.setdefault(spelling, "%0%")
                feedback.setdefault(spelling, "#" + _escaped(escape(Text(text).plain())))
    kind = "NUMERICAL" if isinstance(form, Number | Whole) else "SHORTANSWER"
    if isinstance(form, Choice) or (isinstance(form, Label) and form.options and form != LETTER):
        options = form.letters if isinstance(form, Choice) else list(form.options)
        right = [form.same(option, field.accepted) for option in options]
        kind = "MULTICHOICE"
        alternatives = {
            _escaped(escape(box_text(form, o))): "=" if ok else "%0%"
            for o, ok in zip(options, right, strict=True)
        }
    listed = (
        mark + spelling + feedback.get(spelling, "") * (mark != "=")
        for spelling, mark in alternatives.items()
    )
    return f"{{{weight}:{kind}:{'~'.join(listed)}}}"


def _hint(field: Field) -> str:
    if field.form == LETTERS:
        return message(
            "letters in alphabetical order, such as A, C; or the word {word}", word=translated(EMPTY_SET)
        )
    if isinstance(field.form, SetOf):
        return message(
            "numbers in increasing order, such as 2, 5; or the word {word}", word=translated(EMPTY_SET)
        )
    if isinstance(field.form, Partition):
        return message("a number for each row, counting the clusters from 1 as they appear, such as 1 2 1")
    if field.vector is not None:
        return message(
            "{hint}; choose the sign that makes the first non-zero entry positive", hint=box_hint(field.form)
        )
    return box_hint(field.form)


def _text(parent: Element, tag: str, text: str, **attributes: str) -> None:
    SubElement(SubElement(parent, tag, attributes), "text").text = re.sub(r"[\0-\x08\x0b-\x1f]", "", text)


def _question(quiz: Element, task: Task, variant: Variant, number: int) -> None:
    fields = fields_of(task, variant)
    whole = lcm(*(field.weight.denominator for field in fields))  # Moodle's weights are whole numbers
    lines = [
        f"<p>{_html_text(f.label)}: {_box(f, fields, int(f.weight * whole))} <small>{_html_text(_hint(f))}</small></p>"
        for f in fields
    ]
    lines.append(
        f"<p><small>{_html_text(message('Type numbers as decimals, not as fractions.'))}</small></p>"
    )
    question = SubElement(quiz, "question", type="cloze")
    _text(question, "name", f"{task.name} {number:03}")
    _text(question, "questiontext", _html(statement(task, variant)) + "\n".join(lines), format="html")
    _text(question, "generalfeedback", _html(solution(task, variant)), format="html")


def _html_text(text: str) -> str:
    return escape(text).replace("{", "&#123;")


def quiz_xml(title: str, tasks: Sequence[Task], pools: Mapping[str, Sequence[Variant]]) -> bytes:
    """Moodle XML for some tasks, none of which has a reason to be left out."""
    quiz = Element("quiz")
    for task in tasks:
        category = "/".join(["$course$", "top", title.strip("/ ").replace("/", "//"), task.name])
        _text(SubElement(quiz, "question", type="category"), "category", category)
        distinct = {repr(variant.data): variant for variant in pools[task.name]}
        for number, variant in enumerate(distinct.values(), 1):
            _question(quiz, task, variant, number)
    indent(quiz)
    return bytes(tostring(quiz, "utf-8", xml_declaration=True))
