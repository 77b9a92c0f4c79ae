"""Finding the texts that ``dmlib`` and the site's own code show to users, and any that would escape translation.

A text is found if it is the first argument of one of the ``MARKS``, if it is a field of an exercise in a bank,
or if it is marked in a template or a script. A line with ``# not for users`` holds text that programs read.
"""

import ast
import csv
import re
from collections.abc import Iterator
from inspect import cleandoc
from pathlib import Path

from jinja2 import Environment
from jinja2.ext import extract_from_ast

from dmlib.text.comments import comments
from dmlib.text.scripts import script_messages
from tools.translation import ROOT
from tools.translation.code import literals, text_of

MARKS = {"message", "Text", "Step", "Notice", "translated", "marked"}
FIELDS = {"title", "statement", "hint", "model_answer", "guide", "labels"}
EXERCISES = {"ByHand", "Analyse", "Implement", "Explain"}
EXEMPT = "# not for users"
WORD_OR_ABBREVIATION = re.compile(r"[a-zA-Z]\.?[a-zA-Z]")
PROSE = re.compile(r"(?<![\\\w])[A-Za-z][a-z']*[,.:;]? +(?:\{[^}]*\} )?[a-z]{2,}|\\text\w*\{[^{}]*[a-z]{2}")
PLACE = re.compile(r"(outside )?(upper|lower|center) \w+|(offset|axes|figure) \w+")  # Matplotlib's words


def sources() -> list[Path]:
    """The files that can hold such texts. The banks come last."""
    folders = {"dmlib": ("*.py", "*.html", "criteria.csv"), "book/_ext": ("*.py",), "book/_static": ("*.js",)}
    files = [file for name, kinds in folders.items() for kind in kinds for file in (ROOT / name).rglob(kind)]
    return sorted(files, key=lambda file: (file.parent.name == "banks", file.as_posix()))


def _alternatives(node: ast.AST) -> Iterator[ast.Constant]:
    """The plain literals that an expression can be, or that it lists."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node
    elif isinstance(node, ast.IfExp):
        yield from (*_alternatives(node.body), *_alternatives(node.orelse))
    elif isinstance(node, ast.List | ast.Tuple):
        yield from (literal for item in node.elts for literal in _alternatives(item))


def _name(node: ast.AST) -> str:
    return str(getattr(node, "id", getattr(node, "attr", "")))


def _shown_solutions(tree: ast.Module) -> list[ast.FunctionDef]:
    """The functions whose source a student sees."""
    calls = (
        n for n in ast.walk(tree) if isinstance(n, ast.Call) and _name(n.func) in ("Implement", "Analyse")
    )
    names = {_name(keyword.value) for call in calls for keyword in call.keywords if keyword.arg == "solution"}
    return [node for node in tree.body if isinstance(node, ast.FunctionDef) and node.name in names]


def _marked(tree: ast.Module, is_bank: bool) -> Iterator[ast.Constant]:
    shown = _shown_solutions(tree)
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and _name(node.func) in MARKS and node.args:
            yield from _alternatives(node.args[0])
        elif isinstance(node, ast.Call) and _name(node.func) in EXERCISES:
            yield from (text for k in node.keywords if k.arg in FIELDS for text in _alternatives(k.value))
        elif isinstance(node, ast.FunctionDef) and ast.get_docstring(node):
            if node in shown or any(_name(getattr(d, "func", d)) == "command" for d in node.decorator_list):
                yield from _alternatives(getattr(node.body[0], "value", node))
        elif is_bank and isinstance(node, ast.Assign) and _name(node.targets[0]) == "TITLE":
            yield from _alternatives(node.value)
        elif is_bank and isinstance(node, ast.Dict):  # a sentence as a key is the message of a mistake
            keys = (text for key in node.keys if key for text in _alternatives(key))
            yield from (key for key in keys if re.search(r" .*[.?!]$", text_of(key)))


def _python_texts(file: Path) -> Iterator[tuple[int, str]]:
    source = file.read_text(encoding="utf-8")
    tree = ast.parse(source)
    yield from ((node.lineno, text_of(node)) for node in _marked(tree, file.parent.name == "banks"))
    for function in _shown_solutions(tree):
        lines = range(function.lineno, (function.end_lineno or 0) + 1)
        yield from ((line, text) for line, _, _, text in comments(source) if line in lines)


def _template_texts(file: Path) -> Iterator[tuple[int, str]]:
    environment = Environment(extensions=["jinja2.ext.i18n"])
    environment.policies["ext.i18n.trimmed"] = True
    environment.install_null_translations(newstyle=True)  # type: ignore[attr-defined]
    tree = environment.parse(file.read_text(encoding="utf-8"))
    for line, _, text in extract_from_ast(tree, ("gettext", "message")):
        if first := text[0] if isinstance(text, tuple) else text:
            yield line, first


def texts(file: Path) -> list[str]:
    """The texts of a file, in their order."""
    if file.suffix == ".csv":
        rows = csv.DictReader(file.read_text(encoding="utf-8").splitlines())
        return [text for row in rows for name, text in row.items() if name.startswith(("criterion", "level"))]
    if file.suffix == ".js":
        return script_messages(file)
    found = sorted(_python_texts(file) if file.suffix == ".py" else _template_texts(file))
    return [
        cleandoc(text).strip()
        for _, text in found
        if WORD_OR_ABBREVIATION.search(re.sub(r"\{\w*\}", "", text))
    ]


def unmarked(file: Path) -> Iterator[tuple[int, str]]:
    """The literals of a Python file that read as English and are in no catalogue, or are only part of a sentence."""
    source = file.read_text(encoding="utf-8")
    tree, lines = ast.parse(source), source.split("\n")
    known = set(_marked(tree, file.parent.name == "banks"))
    docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    keys = {node.slice for node in ast.walk(tree) if isinstance(node, ast.Subscript)}
    exempt = docstrings | keys
    for node in literals(tree):
        text = text_of(node)
        if node in exempt or any(EXEMPT in line for line in lines[node.lineno - 1 : node.end_lineno]):
            continue
        if node in known:
            if "\n" not in text and text != text.strip():
                yield node.lineno, text
        elif not PLACE.fullmatch(text) and PROSE.search(
            re.sub(r"<[^<>]*>|(?<!\\text)\{[^{}]*\}", "{}", text)
        ):
            yield node.lineno, text
