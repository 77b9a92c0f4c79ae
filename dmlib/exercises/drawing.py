"""Running an exercise's generator, solution and mistakes, to make its task and its variants."""

import ast
import inspect
import re
import sys
import textwrap
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import combinations
from pprint import pformat
from typing import Any

import numpy as np
import pandas as pd

from dmlib.exercises.data import Data, decode, encode
from dmlib.exercises.forms import Form, FormError
from dmlib.exercises.kinds import Analyse, AnyExercise, Computed, Explain, Implement, Redraw, require
from dmlib.exercises.tasks import Task, Variant, stable_hash
from dmlib.exercises.verdicts import results_agree
from dmlib.text.blocks import Code, Text, document

MOST_DRAWS = 2000
VISIBLE_CALLS, HIDDEN_CALLS = 2, 12
# Answers count as different only this many tolerances apart, so that no value can pass for both.
CLEARANCE = 2


def _source(function: Callable[..., Any]) -> tuple[list[str], ast.FunctionDef]:
    text = textwrap.dedent(inspect.getsource(function))
    definition = ast.parse(text).body[0] if function.__name__ != "<lambda>" else None
    if not isinstance(definition, ast.FunctionDef):
        raise ValueError("A solution that students will read must be written with def, not lambda.")
    return text.splitlines(), definition


def _function_code(exercise: Implement, *, blank: bool = False) -> str:
    """The solution under the exercise's name; if ``blank``, with only its signature and docstring."""
    lines, definition = _source(exercise.solution)
    if definition.name != exercise.name:
        raise ValueError(f"The solution of {exercise.name!r} must be a function of that name.")
    first = definition.body[0]
    if blank:
        kept = first.end_lineno if ast.get_docstring(definition) else first.lineno - 1
        lines = [*lines[:kept], "    return ..."]
    return "\n".join(lines)


def _analysis_code(exercise: Analyse) -> str:
    """The body of the solution, as a student would write it in the answer cell."""
    lines, definition = _source(exercise.solution)
    body = textwrap.dedent("\n".join(lines[definition.body[0].lineno - 1 :]))
    return ("\n" + body).replace("\nreturn ", f"\nanswer_{exercise.name} = ").strip()


def _packages(exercise: Implement) -> list[str]:
    """NumPy, pandas, and any other third party's package that the solution imports."""
    names = ["numpy", "pandas"]
    for node in ast.walk(_source(exercise.solution)[1]):
        if isinstance(node, ast.Import | ast.ImportFrom):
            names += [node.module or ""] if isinstance(node, ast.ImportFrom) else [a.name for a in node.names]
    packages = dict.fromkeys(name.partition(".")[0] for name in names)
    return [package for package in packages if package not in sys.stdlib_module_names]


def task_of(exercise: AnyExercise, pool: Sequence[Variant] = ()) -> Task:
    """The part of an exercise that is the same for everyone. Its form has the lengths that a whole pool shares."""
    statement, form = inspect.cleandoc(exercise.statement), exercise.form
    task = partial(Task, exercise.name, exercise.kind, exercise.title, statement, exercise.points)
    if isinstance(exercise, Implement):
        return task(form, _function_code(exercise, blank=True), packages=_packages(exercise))
    if pool and isinstance(exercise, Computed):
        form = form.fitted([value for v in pool for value in (v.expected, *v.mistakes.values())], statement)
    return task(form, f"answer_{exercise.name} = {form.placeholder()}")


def _all_different(answers: Iterable[Any], same: Callable[[Any, Any], bool]) -> bool:
    return not any(same(a, b) or same(b, a) for a, b in combinations(answers, 2))


def _computed(exercise: Computed, rng: np.random.RandomState) -> Variant:
    drawn, form = exercise.generate(rng), exercise.form
    if not isinstance(drawn, Data):
        raise ValueError("generate must return Data(name=value, …).")
    if absent := sorted(set(re.findall(r"`data\.(\w+)", exercise.statement)) - set(vars(drawn))):
        raise ValueError(f"The statement mentions data.{absent[0]}, which generate does not give.")
    stored = encode(vars(drawn))

    def data() -> Data:  # a fresh copy, exactly as the student will receive it
        return Data(**decode(stored))

    expected = form.read(exercise.solution(data()))
    require(not form.hides_in_zero(expected))
    mistakes = {message: form.read(mistake(data())) for message, mistake in exercise.mistakes.items()}
    require(_all_different([expected, *mistakes.values()], lambda a, b: form.same(a, b, CLEARANCE)))
    literal = pformat(form.literal(expected), width=80, compact=True, sort_dicts=False)
    answer = f"answer_{exercise.name} = {literal}"
    steps = [exercise.working(data())] if exercise.working else []
    code = [Code(_analysis_code(exercise))] if isinstance(exercise, Analyse) else []
    working = document(code, *steps, Text("The answer:"), Code(answer))
    return Variant(stored, expected, mistakes, answer_code=answer, working=working.markdown())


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


def _function(exercise: Implement, rng: np.random.RandomState) -> Variant:
    form, code = exercise.form, _function_code(exercise)

    def call() -> tuple[Any, Any]:
        if not isinstance(drawn := exercise.generate(rng), tuple):
            raise ValueError("generate must return a tuple of arguments, such as (values,) for one.")
        arguments = encode(list(drawn))
        return arguments, form.read(exercise.solution(*decode(arguments)))

    cases = [_retry(exercise, call) for _ in range(VISIBLE_CALLS + HIDDEN_CALLS)]
    calls, expected = map(list, zip(*_examples_first(form, cases), strict=True))
    mistakes = {
        message: [_mistaken_result(form, mistake, arguments) for arguments in calls]
        for message, mistake in exercise.mistakes.items()
    }
    require(_all_different([expected, *mistakes.values()], lambda a, b: results_agree(form, a, b, CLEARANCE)))
    examples = [[calls[i], expected[i]] for i in range(VISIBLE_CALLS)]
    return Variant(examples, expected, mistakes, calls[VISIBLE_CALLS:], code, Code(code).markdown())


def _written(exercise: Explain) -> Variant:
    answer = inspect.cleandoc(exercise.model_answer)
    guide = "\n".join(f"- {' '.join(point.split())}" for point in exercise.guide)
    working = f"{answer}\n\nThe marks are shared equally among these points:\n\n{guide}"
    return Variant(answer_code=f'answer_{exercise.name} = r"""\n{answer}\n"""', working=working)


def _retry(exercise: AnyExercise, attempt: Callable[[], Any]) -> Any:
    for _ in range(MOST_DRAWS):
        try:
            return attempt()
        except Redraw:
            continue
    raise ValueError(
        f"Exercise {exercise.name!r} gave no fair data in {MOST_DRAWS} draws. Either a require() always fails, "
        "a mistake gives the solution's answer or another mistake's, or the answer rounds to 0."
    )


def check_standalone(exercise: AnyExercise, variant: Variant) -> None:
    """Run the code that students will be shown as the solution, with only what their notebook has."""
    names: dict[str, Any] = {"np": np, "pd": pd}
    try:
        if isinstance(exercise, Analyse):
            exec(_analysis_code(exercise), names | {"data": Data(**decode(variant.data))})
        elif isinstance(exercise, Implement):
            exec(variant.answer_code, names)
            for arguments in variant.calls():
                names[exercise.name](*decode(arguments))
    except NameError as error:
        raise ValueError(f"The solution must stand alone: import or define {error.name} inside it.") from None


def draw(exercise: AnyExercise, *seed: str) -> Variant:
    """The variant of an exercise that the words of ``seed`` determine, on any machine."""
    if isinstance(exercise, Explain):
        return _written(exercise)
    number = stable_hash(exercise.name, *seed)
    rng = np.random.RandomState([number >> shift & 0xFFFFFFFF for shift in (0, 32, 64, 96)])
    if isinstance(exercise, Implement):
        return _retry(exercise, lambda: _function(exercise, rng))
    return _retry(exercise, lambda: _computed(exercise, rng))
