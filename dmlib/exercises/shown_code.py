"""The code of an exercise's solution, as students are shown it."""

import ast
import inspect
import sys
import textwrap
from collections.abc import Callable
from functools import lru_cache
from typing import Any, cast

import numpy as np
import pandas as pd

from dmlib.exercises.data import Data, decode
from dmlib.exercises.kinds import Analyse, AnyExercise, Implement
from dmlib.exercises.tasks import Variant
from dmlib.text.comments import with_comments
from dmlib.text.language import language, speaking, translated
from dmlib.text.messages import message


def _with_docstring_translated(text: str, definition: ast.FunctionDef) -> str:
    english = ast.get_docstring(definition) or ""
    if (docstring := translated(english)) == english:
        return text
    lines, first = text.splitlines(), definition.body[0]
    docstring = docstring.replace("\\", "\\\\").replace('"""', r"\"\"\"")
    end = "\n" if "\n" in docstring or docstring.endswith('"') else ""
    lines[first.lineno - 1 : first.end_lineno] = [
        textwrap.indent(f'"""{docstring}{end}"""', " " * first.col_offset)
    ]
    return "\n".join(lines)


@lru_cache
def _source(function: Callable[..., Any], code: str) -> tuple[list[str], ast.FunctionDef]:
    """A function's lines and its syntax tree, with the docstring and the comments in the language ``code``."""
    text = textwrap.dedent(inspect.getsource(function))
    definition = ast.parse(text).body[0] if function.__name__ != "<lambda>" else None
    if not isinstance(definition, ast.FunctionDef):
        raise ValueError(message("A solution that students will read must be written with def, not lambda."))
    if code == "en":
        return text.splitlines(), definition
    with speaking(code):
        text = with_comments(_with_docstring_translated(text, definition), translated)
    return text.splitlines(), cast(ast.FunctionDef, ast.parse(text).body[0])


def function_code(exercise: Implement, *, blank: bool = False) -> str:
    """The solution under the exercise's name; if ``blank``, with only its signature and docstring."""
    lines, definition = _source(exercise.solution, language())
    if definition.name != exercise.name:
        raise ValueError(
            message("The solution of {name!r} must be a function of that name.", name=exercise.name)
        )
    first = definition.body[0]
    if blank:
        kept = first.end_lineno if ast.get_docstring(definition) else first.lineno - 1
        lines = [*lines[:kept], "    return ..."]
    return "\n".join(lines)


def analysis_code(exercise: Analyse) -> str:
    """The body of the solution, as a student would write it in the answer cell."""
    lines, definition = _source(exercise.solution, language())
    body = textwrap.dedent("\n".join(lines[definition.body[0].lineno - 1 :]))
    return ("\n" + body).replace("\nreturn ", f"\nanswer_{exercise.name} = ").strip()


def packages_allowed(exercise: Implement) -> list[str]:
    """NumPy, pandas, and any other third party's package that the solution imports."""
    names = ["numpy", "pandas"]
    for node in ast.walk(_source(exercise.solution, language())[1]):
        if isinstance(node, ast.Import | ast.ImportFrom):
            names += [node.module or ""] if isinstance(node, ast.ImportFrom) else [a.name for a in node.names]
    packages = dict.fromkeys(name.partition(".")[0] for name in names)
    return [package for package in packages if package not in sys.stdlib_module_names]


def check_standalone(exercise: AnyExercise, variant: Variant) -> None:
    """Run the code that students will be shown as the solution, with only what their notebook has."""
    names: dict[str, Any] = {"np": np, "pd": pd}
    try:
        if isinstance(exercise, Analyse):
            exec(analysis_code(exercise), names | {"data": Data(**decode(variant.data))})
        elif isinstance(exercise, Implement):
            exec(variant.answer_code, names)
            for arguments in variant.calls():
                names[exercise.name](*decode(arguments))
    except NameError as error:
        raise ValueError(
            message("The solution must stand alone: import or define {name} inside it.", name=error.name)
        ) from None
