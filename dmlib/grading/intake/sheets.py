"""Reading an instructor's sheets: columns by their Portuguese or English names, and errors by their row."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from math import inf
from pathlib import Path

from dmlib.tables.blocks import Doubt, find_block
from dmlib.tables.cells import each_cell
from dmlib.tables.grids import read_grid
from dmlib.tables.numbers import typed_number
from dmlib.text.language import marked
from dmlib.text.messages import message

# In order of preference, as written by fold().
IDS = (
    "matricula", "n matricula", "matricula aluno", "matr", "mat", "dre", "ra", "r a",  # not for users
    "nusp", "n usp", "student id", "student number", "sis user id", "id number",  # not for users
    "n identificacao", "registro", "registro academico", "codigo", "codigo aluno",  # not for users
    "id aluno", "id", "student", "n",  # not for users
)  # fmt: skip
NAMES = (
    "nome completo", "full name", "nome aluno", "student name", "nome", "name",  # not for users
    "first name", "aluno", "estudante", "discente", "nome discente", "nome social",  # not for users
    "nome civil", "nome estudante",  # not for users
)  # fmt: skip
SURNAMES = ("sobrenome", "last name", "surname")  # not for users
POINTS_POSSIBLE = ("points possible", "pontos possiveis")  # not for users
EMAILS = ("email", "e mail", "email address", "endereco email", "endereco e mail")  # not for users


def fold(text: str) -> str:
    """A heading or a name in plain lower-case words.

    >>> fold("Nº de Matrícula"), fold("Número do Aluno(a)")
    ('n matricula', 'n aluno')
    """
    plain = "".join(c for c in unicodedata.normalize("NFKD", text).casefold() if not unicodedata.combining(c))
    words = re.findall(r"[^\W_]+", plain.replace("(a)", ""))
    return " ".join("n" if w in ("no", "num", "numero") else w for w in words if w not in ("de", "do", "da"))


def entry(text: str) -> str:
    """A cell as ``fold`` writes it, except that only a dash counts as an empty cell. Other symbols stay.

    >>> entry("Faltou."), entry("–"), entry("?")
    ('faltou', '', '?')
    """
    return fold(text) or text.strip(" -–—−\ufe0f")


def whole_numbers(cells: list[str]) -> list[str]:
    """A column less the ".0" that a program may put after every one of its numbers. In an id it would be a digit.

    >>> whole_numbers(["17.0", "", "250.0"]), whole_numbers(["17.0", "25.8"])
    (['17', '', '250'], ['17.0', '25.8'])
    """
    found = [re.fullmatch(r"(\d+)[.,]00?|()", cell) for cell in cells]
    return [match[1] or "" for match in found if match] if all(found) else cells


@dataclass(frozen=True)
class Line:
    """One row of a sheet."""

    path: Path
    number: int
    cells: dict[str, str]

    def __getitem__(self, column: str | None) -> str:
        """A cell, less the apostrophe or the ="…" that kept it as text. An absent column is blank."""
        return re.sub(r"""^'(?=[=+@-])|^="(.*)"$""", r"\1", self.cells[column]) if column else ""

    def error(self, problem: str) -> ValueError:
        return ValueError(
            message("{file}, row {row}: {problem}", file=self.path.name, row=self.number, problem=problem)
        )

    def mark(self, column: str | None, most: float) -> float | None:
        """A mark from 0 to ``most``, with either decimal mark, or None if the cell is blank."""
        if not (text := self[column]):
            return None
        value = typed_number(text)
        if value is None or not 0 <= value <= most:
            template = marked(
                "{column} must be a number from 0 to {most:g}, not {text!r}."
                if most < inf
                else "{column} must be a number that is not negative, not {text!r}."
            )
            raise self.error(message(template, column=column, most=most, text=text))
        return value


class Sheet:
    """A CSV or xlsx file, however it was saved."""

    def __init__(self, path: Path) -> None:
        try:
            grid = read_grid(path)
            try:
                block = find_block(grid)
            except Doubt:  # each reader of a sheet judges its own rows
                block = find_block(grid, last_row=len(grid.cells))
        except ValueError as error:
            # The command has no such keyword, so the advice that names it is removed, in any language.
            cause = re.sub(r"[,.][^,.]*header=False.*", ".", str(error))
            raise ValueError(cause if path.name in cause else f"{path.name}: {cause}") from None
        body = (list(each_cell(grid.cells.column(j, block.body))) for j in range(grid.cells.width))
        columns = zip(block.names, body, *block.header, strict=True)
        table = {name: whole_numbers(cells) for name, cells, *labels in columns if any(cells) or any(labels)}
        self.path, self.columns, self.other_tabs = path, list(table), grid.other_sheets
        rows = ({name: cells[i] for name, cells in table.items()} for i in range(len(block.body)))
        lines = (Line(path, int(row) + 1, cells) for row, cells in zip(block.body, rows, strict=True))
        self.lines = [line for line in lines if any(map(str.isalnum, "".join(line.cells.values())))]

    def find(self, names: Iterable[str]) -> str | None:
        """The column with the first of these names, preferring one that is not empty."""
        found = [column for name in names for column in self.columns if fold(column) == fold(name)]
        return next((c for c in found if any(line[c] for line in self.lines)), found[0] if found else None)

    def need(self, *names: str, called: str = "") -> str:
        if (column := self.find(names)) is None:
            raise ValueError(
                message(
                    "{file} needs a column called {name!r}. It has {columns}.",
                    file=self.path.name,
                    name=called or names[0],
                    columns=self.columns,
                )
            )
        return column
