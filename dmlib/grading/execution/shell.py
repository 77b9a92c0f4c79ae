"""The IPython shell that runs a student's cells.

It differs from a kernel's in three ways: it shows nothing, it starts no programs, and an error costs only
the statement that has it, since the next statement may be another answer.
"""

import ast
import re
import sys
from collections.abc import Callable
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

MOST_SYNTAX_ERRORS = 5  # in one cell
STATEMENT_START = re.compile(r"(?!(else|elif|except|finally)\b)[^\s#)\]}]")


def _plain_magics(cell: str) -> str:
    """Without %%time, under which an error would end the cell, and with a % before a bare ``pip install``."""
    cell = re.sub(r"\A\s*%%time\b.*\n", "", cell)
    # IPython drops empty lines at the top, which would shift the line that an error points to.
    return re.sub(r"^([ \t]*)(?=(pip|conda) install )", r"\1%", re.sub(r"\A\s*\n", "", cell), flags=re.M)


class GradingShell(InteractiveShell):
    """``should_run`` is asked before each statement. ``on_error`` gets an error, its line and its statement."""

    should_run: Callable[[ast.stmt], bool]
    on_error: Callable[[BaseException, int, str], None]

    def __init__(self, **options: Any) -> None:
        super().__init__(config=Config(HistoryManager={"enabled": False}), **options)
        self.statement: ast.stmt = ast.Pass(lineno=1)
        self.display_formatter.format = lambda *arguments, **options: ({}, {})  # type: ignore[union-attr, method-assign]
        self.events.register("post_run_cell", self._close_figures)

    def _do_nothing(self, *arguments: Any, **options: Any) -> None:
        pass

    system = enable_gui = ask_exit = _do_nothing

    def getoutput(self, *arguments: Any, **options: Any) -> list[str]:
        return []

    def enable_matplotlib(self, gui: str | None = None) -> tuple[None, str]:
        return None, "agg"

    def _close_figures(self, _: Any) -> None:
        """As a kernel does after each cell."""
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close("all")

    def showtraceback(self, *arguments: Any, **options: Any) -> None:
        if error := sys.exc_info()[1]:
            self.on_error(error, self.statement.lineno, ast.unparse(self.statement))

    showsyntaxerror = showindentationerror = showtraceback

    def _format_exception_for_storage(self, *arguments: Any, **options: Any) -> dict[str, Any]:
        return {}  # formatting a traceback takes longer than running most notebooks

    def _parsed(self, lines: list[str]) -> str:
        cell = str(super().transform_cell("".join(lines)))
        ast.parse(cell)
        return cell

    def transform_cell(self, raw_cell: str) -> str:
        """A cell as Python, less the statements that are not Python, such as a remark with no #."""
        lines = re.findall(r".*\n|.+", _plain_magics(raw_cell))
        for _ in range(MOST_SYNTAX_ERRORS):
            try:
                return self._parsed(lines)
            except (SyntaxError, ValueError, RecursionError) as error:
                number = getattr(error, "lineno", None) or 1
                starts = [i for i, line in enumerate(lines) if STATEMENT_START.match(line)]
                first = max([0, *(i for i in starts if i < number)])
                last = min([len(lines), *(i for i in starts if i >= number)])
                self.on_error(error, number, "".join(lines[first:last]))
            if (
                "answer_" in raw_cell and '"""' in raw_cell
            ):  # half of a written answer must not pass for all of it
                break
            lines[first:last] = ["pass\n"] * (last - first)
        return "pass\n"

    async def run_ast_nodes(
        self,
        nodelist: list[ast.stmt],
        cell_name: str,
        interactivity: str = "last_expr",
        *rest: Any,
        **named: Any,
    ) -> bool:
        for statement in nodelist:
            if self.should_run(statement):
                self.statement = statement
                shown = interactivity if statement is nodelist[-1] else "none"
                await super().run_ast_nodes([statement], cell_name, shown, *rest, **named)
        return False
