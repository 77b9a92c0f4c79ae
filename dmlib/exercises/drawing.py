"""Running an exercise's generator, solution and mistakes, to make its task and its variants."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext, suppress
from functools import partial
from itertools import combinations
from math import inf
from pprint import pformat
from string import ascii_uppercase
from typing import Any

import numpy as np
import pandas as pd

from dmlib.exercises.data import OPTIONS, Data, decode, encode
from dmlib.exercises.fields import CLEARANCE, fields_of, subforms
from dmlib.exercises.forms import WHOLE_ANSWER, Choice, Form, FormError, choices_in
from dmlib.exercises.kinds import Analyse, AnyExercise, Computed, Explain, Implement, Redraw, require
from dmlib.exercises.mistakes import FromAnswer, Solution
from dmlib.exercises.shown_code import analysis_code, function_code, packages_allowed
from dmlib.exercises.tasks import Task, Variant, stable_hash
from dmlib.exercises.verdicts import results_agree
from dmlib.text.blocks import Code, Text, document
from dmlib.text.language import translated
from dmlib.text.messages import message

MOST_DRAWS = 2000
VISIBLE_CALLS, HIDDEN_CALLS = 2, 12


def _weights(exercise: Computed, form: Form) -> list[float]:
    parts, given = list(subforms(form)), exercise.weights
    by_part = dict(given) if isinstance(given, Mapping) else dict(enumerate(given))
    if by_part and (by_part.keys() != set(parts) or not all(0 < weight < inf for weight in by_part.values())):
        raise ValueError(
            message("weights must give a number above 0 to each of the parts {parts}.", parts=parts)
        )
    return [by_part[part] for part in parts] if by_part else []


def task_of(exercise: AnyExercise, pool: Sequence[Variant] = ()) -> Task:
    """The part of an exercise that is the same for everyone. Only with a pool is its answer split into fields."""
    statement, form = inspect.cleandoc(exercise.statement), exercise.form
    task = partial(Task, exercise.name, exercise.kind, exercise.title, statement, exercise.points)
    if isinstance(exercise, Implement):
        return task(form, function_code(exercise, blank=True), packages=packages_allowed(exercise))
    if not (pool and isinstance(exercise, Computed)):
        return task(form, f"answer_{exercise.name} = {form.placeholder()}")
    form = form.fitted([value for v in pool for value in (v.expected, *v.mistakes.values())], statement)
    start, weights = f"answer_{exercise.name} = {form.placeholder()}", _weights(exercise, form)
    if exercise.labels and len(exercise.labels) != (count := len(fields_of(task(form, start)))):
        raise ValueError(
            message("labels must be a list with one for each of the {count} fields.", count=count)
        )
    return task(
        form, start, partial_credit=exercise.partial_credit, labels=list(exercise.labels), weights=weights
    )


def _are_close(same: Callable[[Any, Any, float], bool], a: Any, b: Any) -> bool:
    return same(a, b, CLEARANCE) or same(b, a, CLEARANCE)


def _read(form: Form, value: Any, options: dict[str, list[str]]) -> Any:
    """What a solution or a mistake returned, with the text of each chosen option turned into its letter."""

    def letter(part: str, text: Any) -> str:
        if text not in options[part] and (text := translated(str(text))) not in options[part]:
            raise ValueError(message("{text!r} is not one of the options of the Choice.", text=text))
        return ascii_uppercase[options[part].index(text)]

    if isinstance(form, Choice):
        return letter(WHOLE_ANSWER, value)
    return form.read(
        dict(value) | {part: letter(part, value[part]) for part in options} if options else value
    )


def _wrong_options(form: Form, expected: Any, options: dict[str, list[str]]) -> dict[str, Any]:
    """Each wrong option as a common mistake."""
    mistakes = {}
    for part, choice in choices_in(form).items():
        for letter, option in zip(choice.letters, options[part], strict=True):
            if (answer := letter if form is choice else expected | {part: letter}) != expected:
                if not (text := choice.options.get(option)) or text in mistakes:
                    raise ValueError(
                        message("The wrong option {option!r} needs a message of its own.", option=option)
                    )
                mistakes[text] = answer
    return mistakes


def _copier(stored: Any) -> Callable[[], Data]:
    """A function that gives a fresh copy of the data, exactly as the student will receive it."""
    items = dict(stored["items"])
    # Copying a table is much faster than decoding it again.
    tables = {name: value for name, value in decode(stored).items() if isinstance(value, pd.DataFrame)}
    return lambda: Data(
        **{name: tables[name].copy() if name in tables else decode(items[name]) for name in items}
    )


def _mistaken_answer(exercise: Computed, mistake: Solution, data: Data, solved: Any) -> Any:
    """What a mistake returns. One that only changes the solution's result does not solve the exercise again."""
    if isinstance(mistake, FromAnswer) and mistake.solution is exercise.solution:
        return mistake.change(solved, data)
    return mistake(data)


def _solved(exercise: Computed, stored: Any, *, is_given_out: bool = False) -> Variant:
    """The variant that has this data. If it is given out, it cannot be redrawn: an unfair mistake is left out."""
    data = _copier(stored)
    form = exercise.form
    options = getattr(data(), OPTIONS) if choices_in(form) else {}
    solved = exercise.solution(data())
    expected = _read(form, solved, options)
    require(is_given_out or not form.hides_in_zero(expected))
    mistakes = _wrong_options(form, expected, options)
    for text, mistake in exercise.mistakes.items():
        with suppress(Redraw) if is_given_out else nullcontext():
            value = _read(form, _mistaken_answer(exercise, mistake, data(), solved), options)
            require(not any(_are_close(form.same, value, other) for other in [expected, *mistakes.values()]))
            mistakes[text] = value
    literal = pformat(form.literal(expected), width=80, compact=True, sort_dicts=False)
    answer = f"answer_{exercise.name} = {literal}"
    steps = [exercise.working(data())] if exercise.working else []
    code = [Code(analysis_code(exercise))] if isinstance(exercise, Analyse) else []
    working = document(code, *steps, Text("The answer:"), Code(answer))
    return Variant(stored, expected, mistakes, answer_code=answer, working=working.markdown())


def _computed(exercise: Computed, rng: np.random.RandomState) -> Variant:
    drawn, choices = exercise.generate(rng), choices_in(exercise.form)
    if not isinstance(drawn, Data):
        raise ValueError(message("generate must return Data(name=value, …)."))
    if absent := sorted(set(re.findall(r"`data\.(\w+)", exercise.statement)) - set(vars(drawn))):
        raise ValueError(
            message("The statement mentions data.{name}, which generate does not give.", name=absent[0])
        )
    if choices and OPTIONS in vars(drawn):
        raise ValueError(
            message("With a Choice, the name data.options is reserved. Give that value another name.")
        )
    shuffled = {part: rng.permutation(list(choice.options)).tolist() for part, choice in choices.items()}
    return _solved(exercise, encode(vars(drawn) | ({OPTIONS: shuffled} if choices else {})))


def _mistaken_result(form: Form, mistake: Callable[..., Any], arguments: Any) -> Any:
    try:
        with np.errstate(all="ignore"):
            return form.read(mistake(*decode(arguments)))
    except (ArithmeticError, LookupError, FormError):
        return None


def _examples_first(form: Form, cases: list[tuple[Any, Any]]) -> list[tuple[Any, Any]]:
    """The calls with their results, led by those that make good examples: not empty, and not alike."""
    examples: list[tuple[Any, Any]] = []
    others: list[tuple[Any, Any]] = []
    for arguments, result in cases:
        is_new = result != [] and not any(form.same(result, shown) for _, shown in examples)
        (examples if is_new and len(examples) < VISIBLE_CALLS else others).append((arguments, result))
    return examples + others


def _tested(exercise: Implement, calls: list[Any]) -> Variant:
    """The variant of a function that is tested by these calls."""
    form, code = exercise.form, function_code(exercise)
    expected = [form.read(exercise.solution(*decode(arguments))) for arguments in calls]
    mistakes = {
        text: [_mistaken_result(form, mistake, arguments) for arguments in calls]
        for text, mistake in exercise.mistakes.items()
    }
    examples = [[calls[i], expected[i]] for i in range(VISIBLE_CALLS)]
    return Variant(examples, expected, mistakes, calls[VISIBLE_CALLS:], code, Code(code).markdown())


def _function(exercise: Implement, rng: np.random.RandomState) -> Variant:
    def call() -> tuple[Any, Any]:
        if not isinstance(drawn := exercise.generate(rng), tuple):
            raise ValueError(message("generate must return a tuple of arguments, such as (values,) for one."))
        arguments = encode(list(drawn))
        return arguments, exercise.form.read(exercise.solution(*decode(arguments)))

    cases = [_retry(exercise, call) for _ in range(VISIBLE_CALLS + HIDDEN_CALLS)]
    variant = _tested(exercise, [arguments for arguments, _ in _examples_first(exercise.form, cases)])
    pairs = combinations([variant.expected, *variant.mistakes.values()], 2)
    require(not any(_are_close(partial(results_agree, exercise.form), a, b) for a, b in pairs))
    return variant


def _written(exercise: Explain) -> Variant:
    answer = inspect.cleandoc(exercise.model_answer)
    guide = "\n".join(f"- {' '.join(point.split())}" for point in exercise.guide)
    working = "\n\n".join([answer, message("Each of these items earns an equal part of the points:"), guide])
    return Variant(answer_code=f'answer_{exercise.name} = r"""\n{answer}\n"""', working=working)


def _retry(exercise: AnyExercise, attempt: Callable[[], Any]) -> Any:
    for _ in range(MOST_DRAWS):
        try:
            return attempt()
        except Redraw:
            continue
    raise ValueError(
        message(
            "Exercise {name!r} produced no usable data in {count} draws. Either a require() always fails, a "
            "mistake gives the solution's answer or another mistake's, or the answer rounds to 0.",
            name=exercise.name,
            count=MOST_DRAWS,
        )
    )


def draw(exercise: AnyExercise, *seed: str) -> Variant:
    """The variant of an exercise that the words of ``seed`` determine, on any machine."""
    if isinstance(exercise, Explain):
        return _written(exercise)
    number = stable_hash(exercise.name, *seed)
    rng = np.random.RandomState([number >> shift & 0xFFFFFFFF for shift in (0, 32, 64, 96)])
    if isinstance(exercise, Implement):
        return _retry(exercise, lambda: _function(exercise, rng))
    return _retry(exercise, lambda: _computed(exercise, rng))


def solved_again(exercise: AnyExercise, variant: Variant) -> Variant:
    """A variant that was given out, with the answers that the exercise now gives on the same data."""
    if isinstance(exercise, Explain):
        return _written(exercise)
    try:
        if isinstance(exercise, Implement):
            return _tested(exercise, variant.calls())
        return _solved(exercise, variant.data, is_given_out=True)
    except Redraw:
        raise ValueError(
            message(
                "The solution rejects, with require(), data that was already given out. "
                "Remove that line, or annul the exercise."
            )
        ) from None
