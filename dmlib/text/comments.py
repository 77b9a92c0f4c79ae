"""The comments of Python code, which are translated like any other text that a student reads."""

import io
import re
import tokenize
from collections.abc import Callable, Iterator

WORD = re.compile(r"[^\W\d_]{2}")
DIRECTIVE = re.compile(r"(noqa|type:|fmt:|ruff:)")


def comments(source: str) -> Iterator[tuple[int, int, int, str]]:
    """Each comment's first and last lines, its column and its text. Whole lines of comment that follow are one."""
    found: list[tuple[int, int, int, str]] = []
    was_whole_line = False
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        if token.type == tokenize.COMMENT:
            (line, column), text = token.start, token.string.lstrip("# ")
            is_whole_line = token.line.lstrip().startswith("#")
            if is_whole_line and was_whole_line and found[-1][1:3] == (line - 1, column):
                found[-1] = (found[-1][0], line, column, f"{found[-1][3]}\n{text}")
            else:
                found.append((line, line, column, text))
            was_whole_line = is_whole_line
    return (comment for comment in found if WORD.search(comment[3]) and not DIRECTIVE.match(comment[3]))


def with_comments(source: str, translate: Callable[[str], str]) -> str:
    """The code with each comment translated."""
    lines = source.split("\n")
    for first, last, column, text in reversed(list(comments(source))):
        top, *rest = translate(text).split("\n")
        lines[first - 1 : last] = [
            f"{lines[first - 1][:column]}# {top}",
            *(f"{' ' * column}# {t}" for t in rest),
        ]
    return "\n".join(lines)
