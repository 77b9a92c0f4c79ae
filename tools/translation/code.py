"""Translating the string literals and the comments of Python code, and nothing else in it."""

import ast
import io
import re
from collections.abc import Iterator
from textwrap import wrap

from dmlib.text.comments import WORD, with_comments
from tools.translation import Lookup

MAGIC = re.compile(r"^(\s*)([%!])", re.M)
SLOT = re.compile(r"\{\{|\}\}|\{(?:[^{}]|\{[^{}]*\})*\}")
WIDTH = 76  # of one piece of a long literal

Literal = ast.Constant | ast.JoinedStr


def parsed(source: str) -> ast.Module:
    """A cell's syntax tree. A line for IPython or the shell counts as a comment."""
    return ast.parse(MAGIC.sub(r"\1#", source))


def literals(node: ast.AST) -> Iterator[Literal]:
    """Every string literal, with an f-string as one."""
    if isinstance(node, ast.JoinedStr) or (isinstance(node, ast.Constant) and isinstance(node.value, str)):
        yield node
    else:
        for child in ast.iter_child_nodes(node):
            yield from literals(child)


def _slot(node: ast.FormattedValue) -> str:
    conversion = f"!{chr(node.conversion)}" if node.conversion > 0 else ""
    specification = f":{text_of(node.format_spec)}" if isinstance(node.format_spec, ast.JoinedStr) else ""
    value = ast.unparse(node.value)
    return f"{{{' ' * value.startswith('{')}{value}{conversion}{specification}}}"


def text_of(node: Literal) -> str:
    """A literal's text. That of an f-string has its slots as the code writes them."""
    if isinstance(node, ast.Constant):
        return str(node.value)
    parts = (
        _slot(part) if isinstance(part, ast.FormattedValue) else re.sub("[{}]", r"\g<0>\g<0>", text_of(part))
        for part in node.values
        if isinstance(part, ast.FormattedValue | ast.Constant)
    )
    return "".join(parts)


def _pieces(text: str, has_slots: bool) -> list[str]:
    """The text cut after spaces, never inside a slot, into pieces that fit a line."""
    hidden = SLOT.sub(lambda slot: "x" * len(slot[0]), text) if has_slots else text
    options = {"drop_whitespace": False, "replace_whitespace": False, "expand_tabs": False}
    lengths = map(len, wrap(hidden, WIDTH, break_long_words=False, break_on_hyphens=False, **options))  # type: ignore[arg-type]
    rest = io.StringIO(text, newline="")
    return [rest.read(length) for length in lengths]


def _written(text: str, has_slots: bool) -> list[str]:
    escapes = str.maketrans({"\\": r"\\", '"': r"\"", "\n": r"\n", "\t": r"\t"})
    pieces = _pieces(text, has_slots)
    return [f'{"f" * (has_slots and bool(SLOT.search(p)))}"{p.translate(escapes)}"' for p in pieces]


def _with_literals(source: str, lookup: Lookup) -> str:
    lines = source.encode().splitlines(keepends=True)  # the tree's offsets count bytes
    starts = [sum(map(len, lines[:i])) for i in range(len(lines))]
    tree, result, done = parsed(source), b"", 0
    parents = {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}
    for node in sorted(literals(tree), key=lambda node: (node.lineno, node.col_offset)):
        english = text_of(node)
        if not WORD.search(english):
            continue
        start, end = re.fullmatch(r"(\s*).*?(\s*)", english, re.S).groups()  # type: ignore[union-attr]
        text = start + lookup(english.strip(), lines[node.lineno - 1].decode().strip()) + end
        if text == english:
            continue
        pieces = _written(text, isinstance(node, ast.JoinedStr))
        quotes = re.match('r?"""', ast.get_source_segment(source, node) or "")
        if quotes and (quotes[0].startswith("r") or "\\" not in text):
            pieces = [f'{quotes[0]}{text}"""']
        in_brackets = isinstance(parents[node], ast.Call | ast.keyword | ast.List | ast.Dict)
        written = " ".join(pieces) if len(pieces) == 1 or in_brackets else f"({' '.join(pieces)})"
        result += source.encode()[done : starts[node.lineno - 1] + node.col_offset] + written.encode()
        done = starts[(node.end_lineno or 0) - 1] + (node.end_col_offset or 0)
    return (result + source.encode()[done:]).decode()


def translate_code(source: str, lookup: Lookup) -> str:
    """The code with its literals and comments translated. Long literals are left for a formatter to lay out."""
    return with_comments(_with_literals(source, lookup), lambda text: lookup(text, ""))


def without_text(source: str) -> str:
    """The code's structure with every string emptied, which is the same in all languages."""

    class Blank(ast.NodeTransformer):
        def visit_Constant(self, node: ast.Constant) -> ast.AST:
            return ast.Constant("") if isinstance(node.value, str) else node

        def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.AST:
            slots = (part for part in node.values if isinstance(part, ast.FormattedValue))
            return ast.Constant(repr(sorted(ast.dump(self.visit(slot.value)) for slot in slots)))

    return ast.dump(Blank().visit(parsed(source)))
