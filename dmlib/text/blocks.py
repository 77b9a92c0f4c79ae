"""A worked solution as blocks of text, formulas and tables, rendered as Markdown or as plain text."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any

from dmlib.text.language import marked, translated
from dmlib.text.messages import message
from dmlib.text.notation import cell_text, plain_maths


def escape(text: str) -> str:
    """Markdown that shows ``text`` as it is, whatever characters it holds."""
    text = " ".join(text.split())
    if "$" in text or "\\" in text:  # MathJax looks for these everywhere but in code
        fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
        return f"{fence} {text} {fence}"
    return re.sub(r"[`*\[\]<>&{}#~]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)


@dataclass(frozen=True, init=False)
class Text:
    """A paragraph of our own Markdown and ``$maths$``, whose ``{}`` slots are filled with values.

    A value may come from a user's table, so it always stays text. Slots do not work inside maths.
    They may have names, as in ``Text("It has {count} rows.", count=3)``.

    >>> from dmlib.worked import Text
    >>> Text("The class is **{}**, with $p_{1}$ = {}.", "<b>", 0.25).plain()
    'The class is <b>, with p_1 = 0.25.'
    """

    template: str
    values: tuple[str, ...]

    def __init__(self, template: str, /, *values: Any, **named: Any) -> None:
        template = translated(template)
        if named:
            slot = re.compile(rf"\{{({'|'.join(named)})\}}")
            values, template = tuple(named[name] for name in slot.findall(template)), slot.sub("{}", template)
        if template.count("{}") != len(values):
            raise ValueError(
                message(
                    "The slots of {template!r} do not match its {count} values.",
                    template=template,
                    count=len(values),
                )
            )
        object.__setattr__(self, "template", template)
        object.__setattr__(self, "values", tuple(map(cell_text, values)))

    def _filled(self, pieces: list[str], values: Iterable[str]) -> str:
        return "".join(piece + value for piece, value in zip(pieces, [*values, ""], strict=True))

    def markdown(self) -> str:
        return self._filled(self.template.split("{}"), map(escape, self.values))

    def plain(self) -> str:
        pieces = [piece.replace("**", "").replace("`", "") for piece in self.template.split("{}")]
        return self._filled(
            [re.sub(r"\$(.+?)\$", lambda m: plain_maths(m[1]), p) for p in pieces], self.values
        )


def paragraph(sentences: Iterable[Text]) -> Text:
    """Whole sentences, one after another."""
    sentences = [sentence for sentence in sentences if sentence.template]
    return Text(" ".join(s.template for s in sentences), *(value for s in sentences for value in s.values))


class Step(Text):
    """The title of a step. It is bold and not a heading, to stay out of a lesson's table of contents."""

    def markdown(self) -> str:
        return f"**{super().markdown()}**"


@dataclass(frozen=True)
class Formula:
    """A displayed formula in LaTeX. Users' names and labels belong in a Text or a Table, never here."""

    latex: str

    def markdown(self) -> str:
        return f"$$\n{self.latex}\n$$"

    def plain(self) -> str:
        return "\n".join("    " + line.strip() for line in plain_maths(self.latex).splitlines())


@dataclass(frozen=True)
class Code:
    """Python source."""

    source: str

    def markdown(self) -> str:
        return f"````python\n{self.plain()}\n````"

    def plain(self) -> str:
        return self.source.strip("\n")


@dataclass(frozen=True, init=False)
class Table:
    """A header and rows. A cell is any value, which stays text, or a :class:`Text`, which may hold maths."""

    cells: tuple[tuple[Text, ...], ...]

    def __init__(self, header: Iterable[Any], rows: Iterable[Iterable[Any]]) -> None:
        cells = [tuple(c if isinstance(c, Text) else Text("{}", c) for c in row) for row in [header, *rows]]
        object.__setattr__(self, "cells", tuple(cells))

    @classmethod
    def of(cls, frame: Any, corner: Any = None) -> "Table":
        """A DataFrame as a table. With ``corner``, its index is the first column, under that title."""
        header = [*frame.columns] if corner is None else [corner, *frame.columns]
        return cls(header, frame.itertuples(index=corner is not None, name=None))

    def markdown(self) -> str:
        lines = [[cell.markdown().replace("|", r"\|") for cell in row] for row in self.cells]
        lines.insert(1, [":--"] + ["--:"] * (len(lines[0]) - 1))
        return "\n".join("| " + " | ".join(line) + " |" for line in lines)

    def plain(self) -> str:
        lines = [[cell.plain() for cell in row] for row in self.cells]
        first, *widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        return "\n".join(
            "  ".join([name.ljust(first), *map(str.rjust, rest, widths)]).rstrip() for name, *rest in lines
        )


Block = Text | Formula | Code | Table
FIRST_LINES = marked("These are the first {shown} of {total} lines.")


def cut_short(shown: int, total: int, note: str = FIRST_LINES) -> list[Block]:
    """The note under a table or a working that shows only its first few; no note if it shows them all."""
    return [Text(note, shown=shown, total=total)] if total > shown else []


def first_lines(header: Iterable[Any], lines: Iterable[Iterable[Any]], shown: int, total: int) -> list[Block]:
    """The start of a table. The other lines are never computed."""
    return [Table(header, islice(lines, shown)), *cut_short(shown, total)]


@dataclass(frozen=True, repr=False)
class Document:
    """What :func:`explain` returns. A notebook typesets it, and ``print`` shows it as plain text.

    ``conclusion`` is the result that the working arrives at, such as the predicted class.
    """

    blocks: tuple[Block, ...]
    conclusion: Any = None

    def markdown(self) -> str:
        """The working as Markdown, with maths between dollar signs."""
        return "\n\n".join(block.markdown() for block in self.blocks)

    def __repr__(self) -> str:
        return "\n\n".join(block.plain() for block in self.blocks)

    def _repr_markdown_(self) -> str:
        return self.markdown()


def document(*parts: Block | Document | Iterable[Block], conclusion: Any = None) -> Document:
    """Blocks, runs of blocks and other documents, joined in one document."""
    blocks: list[Block] = []
    for part in parts:
        blocks += [part] if isinstance(part, Block) else part.blocks if isinstance(part, Document) else part
    return Document(tuple(blocks), conclusion)
