"""The ``dmlib`` command. Each subcommand imports what it needs, so that ``--help`` answers at once."""

import shutil
import sys
from argparse import Action, ArgumentParser, Namespace
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dmlib import __version__

if TYPE_CHECKING:
    from dmlib.grading.grade import Options

Add = Callable[..., Any]  # a subcommand's add_argument
PACKAGE = Path(__file__).resolve().parent
COURSE = ("lessons", "book", "_config.yml", "_toc.yml")


def start(arguments: Namespace) -> None:
    """Copy the course (lessons, book and configuration) into a folder. No file is overwritten."""
    source = PACKAGE / "course" if (PACKAGE / "course").is_dir() else PACKAGE.parent
    paths = [
        path for name in COURSE for path in [source / name, *(source / name).rglob("*")] if path.is_file()
    ]
    files = [path.relative_to(source) for path in paths]
    files = [file for file in files if not any(part.startswith((".", "__")) for part in file.parts)]
    new = [file for file in files if not (arguments.folder / file).exists()]
    for file in new:
        (arguments.folder / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / file, arguments.folder / file)
    print(
        f"Copied {len(new)} files to {arguments.folder}, and left {len(files) - len(new)} that were already there."
    )


def slides(arguments: Namespace) -> None:
    """Make a deck, in one HTML file, from the cells of a notebook that are marked as slides."""
    from dmlib.export.decks import deck
    from dmlib.tables.outputs import OutputFolder

    for notebook in arguments.notebooks:
        name = f"{notebook.stem}.slides.html"
        with OutputFolder(arguments.out or notebook.parent) as folder:
            folder.write(name, deck(notebook))
        print(f"Wrote {folder.path / name}")
        for path in folder.kept:
            print(f"The earlier deck may have been edited, so it was moved to {path}")


def exercises(arguments: Namespace) -> None:
    """List the exercises that a lesson's handout has."""
    from dmlib.grading.assignment.handouts import choose

    for number, e in enumerate(choose(arguments.lesson, arguments.exercises).exercises, 1):
        print(f"{number:2}. {e.name:28} {e.kind:10} {e.points:g} pt  {e.title}")


def assign(arguments: Namespace) -> None:
    """Write a handout for the class, and its private key."""
    from dmlib.grading.assignment import handouts

    only = [name for names in arguments.only for name in names.split(",") if name]
    key = handouts.assign(
        handouts.choose(arguments.lesson, arguments.exercises, only), arguments.out, arguments.variants
    )
    print(f"{len(key.tasks)} exercises, {key.total_max:g} points.")
    print(f"Give the class {arguments.out / 'handout.ipynb'}")
    print(f"Keep {arguments.out / 'key.json'} private, and keep a copy: nothing else can grade this handout.")


def solve(arguments: Namespace) -> None:
    """Write one student's notebook, solved, with the working shown."""
    from dmlib.grading.assignment import handouts
    from dmlib.grading.assignment.key import Key

    handouts.solve(Key.load(arguments.key), arguments.student, arguments.out)
    print(f"Wrote {arguments.out}")


def _grade(options: "Options") -> None:
    from dmlib.grading.grade import grade

    outcome = grade(options)
    statuses = Counter(result.status for result in outcome.results)
    print(", ".join(f"{n} {status}" for status, n in statuses.most_common()), end=". ")
    print(f"Notebooks run: {outcome.ran}; unchanged since the last time: {outcome.reused}.")
    print(f"Open {options.out / 'report.html'}")
    for line in outcome.attention:
        print("-", "".join(c if c.isprintable() else "?" for c in line))


def grade(arguments: Namespace) -> None:
    """Grade a folder or a zip of notebooks."""
    from dmlib.grading.grade import Options

    _grade(Options(**{name: value for name, value in vars(arguments).items() if name != "run"}))


def rubric(arguments: Namespace) -> None:
    """Write the sheet on which to mark the project's report and presentation."""
    from dmlib.grading.rubric import write_project_sheet

    write_project_sheet(arguments.roster, arguments.out)
    print(f"Wrote {arguments.out}. Type each criterion's level, from 0 to 3.")


def _number(text: str) -> float:
    from dmlib.tables.cells import typed_number

    if (value := typed_number(text)) is None:
        raise ValueError(f"A weight or an option's value must be a number, not {text!r}.")
    return value


def _weight(text: str) -> float:
    return _number(text.removesuffix("%"))


def gradebook(arguments: Namespace) -> None:
    """Combine assignments and the project into each student's final mark."""
    from dmlib.grading.reports import gradebook as book

    parts = [book.assignment_part(Path(folder), _weight(weight)) for folder, weight in arguments.assignment]
    if arguments.project:
        sheet, report, presentation = arguments.project
        parts += book.project_parts(
            Path(sheet), {"report": _weight(report), "presentation": _weight(presentation)}
        )
    header, *rows = book.gradebook_rows(parts, arguments.scale, arguments.missing_is_zero)
    book.write_gradebook([header, *rows], arguments.out)
    print(f"Wrote {arguments.out}: {', '.join(header[2:-2])}.")
    if unknown := sum(row[-2] is None for row in rows):
        print(f"{unknown} of {len(rows)} students have no final mark yet. The column 'reason' says why.")


def demo(arguments: Namespace) -> None:
    """Make a small class of invented submissions, good and bad, and grade it."""
    from dmlib.grading.demo import TIMEOUT, make_class
    from dmlib.grading.execution.sandbox import why_no_sandbox
    from dmlib.grading.grade import Options

    obstacle, roster = why_no_sandbox(), arguments.folder / "roster.csv"
    print(
        f"Grading without a sandbox, as these notebooks are our own. {obstacle}"
        if obstacle
        else "Grading in the sandbox."
    )
    for folder in make_class(arguments.folder):
        print(f"\n{folder.name}: ", end="", flush=True)
        paths = folder / "key.json", [folder / "submissions"], folder / "results"
        _grade(Options(*paths, roster=roster, timeout=TIMEOUT, sandbox=not obstacle))


def _bank_arguments(add: Add) -> None:
    add("lesson", nargs="?", help="such as aula01; with --exercises, any other name is a title")
    add(
        "--exercises",
        type=Path,
        action="append",
        default=[],
        metavar="FILE.py",
        help="your own bank, alone or added to the lesson's; may be repeated",
    )


def _assign_arguments(add: Add) -> None:
    _bank_arguments(add)
    add("--out", type=Path, required=True, metavar="DIR")
    add(
        "--only",
        nargs="+",
        action="extend",
        default=[],
        metavar="NAME",
        help="the exercises to assign, by name or number",
    )
    add("--variants", type=int, default=100, help="of each exercise (default: 100)")


def _grade_arguments(add: Add) -> None:
    add("key", type=Path)
    add("submissions", nargs="+", type=Path, help="the zip from Moodle or Canvas, folders, or notebooks")
    add("--out", type=Path, required=True, metavar="RESULTS")
    add("--roster", type=Path, help="CSV or xlsx with the class's ids and names")
    add("--marks", type=Path, action="append", default=[], help="the marks sheet, filled in")
    add("--review", type=Path, action="append", default=[], help="the review sheet, filled in")
    add(
        "--worksheet",
        type=Path,
        help="Moodle's grading worksheet or Canvas's gradebook, to fill in as upload.csv",
    )
    add("--column", help="this assignment's title in a Canvas gradebook")
    add("--jobs", type=int, help="notebooks at a time (default: one for each core)")
    add("--timeout", type=_number, default=30, help="seconds of processor time for a cell (default: 30)")
    add(
        "--no-sandbox",
        dest="sandbox",
        action="store_false",
        help="give students' code your files and network",
    )


def _gradebook_arguments(add: Add) -> None:
    add(
        "--assignment",
        nargs=2,
        action="append",
        default=[],
        metavar=("RESULTS", "WEIGHT"),
        help="may be repeated",
    )
    add("--project", nargs=3, metavar=("SHEET", "REPORT_WEIGHT", "PRESENTATION_WEIGHT"))
    add("--scale", type=_number, default=10, help="the top mark (default: 10)")
    add("--missing-is-zero", action="store_true", help="count an assignment that was not handed in as 0")
    add("--out", type=Path, required=True, metavar="FILE.xlsx")


class Once(Action):
    """Store an option's value. argparse would let a second one replace the first in silence."""

    def __call__(
        self, parser: ArgumentParser, namespace: Namespace, values: Any, option: str | None = None
    ) -> None:
        if getattr(self, "given", False):
            parser.error(f"{option} can be given only once.")
        self.given = True
        setattr(namespace, self.dest, values)


def parser() -> ArgumentParser:
    top = ArgumentParser(
        prog="dmlib", description="Set, solve and grade the exercises of Data Mining, Step by Step."
    )
    top.add_argument("--version", action="version", version=__version__)
    commands = top.add_subparsers(required=True, metavar="COMMAND")

    def command(run: Callable[[Namespace], None]) -> Add:
        subparser = commands.add_parser(run.__name__, help=run.__doc__, description=run.__doc__)
        subparser.register("action", None, Once)
        subparser.set_defaults(run=run)
        return subparser.add_argument

    command(start)("folder", type=Path)
    add = command(slides)
    add("notebooks", nargs="+", type=Path, metavar="NOTEBOOK.ipynb")
    add("--out", type=Path, metavar="DIR", help="default: beside the notebook")

    _bank_arguments(command(exercises))
    _assign_arguments(command(assign))

    add = command(solve)
    add("key", type=Path)
    add("--student", required=True, metavar="ID")
    add("--out", type=Path, required=True, metavar="FILE.ipynb")

    _grade_arguments(command(grade))

    add = command(rubric)
    add("--roster", type=Path, required=True)
    add("--out", type=Path, required=True, metavar="SHEET.xlsx")

    _gradebook_arguments(command(gradebook))
    command(demo)("folder", type=Path)
    return top


def main(argv: Sequence[str] | None = None) -> int:
    arguments = parser().parse_args(argv)
    try:
        arguments.run(arguments)
    except OSError as error:
        print(f"dmlib: {error.filename or 'error'}: {error.strerror or error}", file=sys.stderr)
        return 1
    except ValueError as error:
        print(f"dmlib: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("\ndmlib: stopped. Finished work is kept: give the same command to go on.", file=sys.stderr)
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
