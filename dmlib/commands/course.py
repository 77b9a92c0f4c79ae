"""Commands on the course's material."""

import shutil
import sysconfig
from argparse import Namespace
from pathlib import Path

from dmlib.commands.arguments import Add, command, say_all
from dmlib.commands.languages import follow
from dmlib.text.language import translated
from dmlib.text.messages import message

PACKAGE = Path(__file__).resolve().parent.parent
COURSE = ("lessons", "book", "_config.yml", "_toc.yml", "Makefile")


def _start_arguments(add: Add) -> None:
    add("folder", metavar=translated("DIR"), type=Path)


@command(_start_arguments)
def start(arguments: Namespace) -> None:
    """Copy the course (lessons, book, configuration and Makefile) into a folder. No file is overwritten."""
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
    if not (settings := arguments.folder / "installed.mk").exists():
        settings.write_text(f"BIN := {sysconfig.get_path('scripts')}\nREADY :=\n", encoding="utf-8")
    print(
        message(
            "Files copied to {folder}: {copied}. Files that were already there: {left}.",
            folder=arguments.folder,
            copied=len(new),
            left=len(files) - len(new),
        )
    )


def _slides_arguments(add: Add) -> None:
    add("notebooks", nargs="+", type=Path, metavar=translated("NOTEBOOK.ipynb"))
    add("--out", type=Path, metavar=translated("DIR"), help=translated("default: beside the notebook"))


@command(_slides_arguments)
def slides(arguments: Namespace) -> None:
    """Make a deck, in one HTML file, from the cells of a notebook that are marked as slides."""
    from dmlib.export.cells import language_of, read_cells
    from dmlib.export.decks import deck
    from dmlib.tables.outputs import OutputFolder

    for notebook in arguments.notebooks:
        follow(language_of(read_cells(notebook)), arguments)
        name = f"{notebook.stem}.slides.html"
        with OutputFolder(arguments.out or notebook.parent) as folder:
            folder.write(name, deck(notebook))
        print(message("Wrote {file}", file=folder.path / name))
        for path in folder.kept:
            print(message("The earlier deck may have been edited, so it was moved to {file}", file=path))


def _report_arguments(add: Add) -> None:
    add("notebook", type=Path, metavar=translated("NOTEBOOK.ipynb"))
    add(
        "--out",
        type=Path,
        metavar=translated("FILE.html"),
        help=translated("default: the notebook's name, ending in .html"),
    )


@command(_report_arguments)
def report(arguments: Namespace) -> None:
    """Export a saved notebook's text and results, without its code, as one HTML file that needs no network."""
    from dmlib.export.cells import language_of, read_cells
    from dmlib.export.report import report as exported
    from dmlib.tables.outputs import OutputFolder

    out = arguments.out or arguments.notebook.with_suffix(".html")
    if out.suffix.lower() not in (".html", ".htm") or out.is_dir():
        raise ValueError(message("--out needs the name of a file that ends in .html, not {file}.", file=out))
    follow(language_of(read_cells(arguments.notebook)), arguments)
    result = exported(arguments.notebook)
    with OutputFolder(out.parent) as folder:
        folder.write(out.name, result.html)
    if result.defects:
        print(message("Wrote {file}, but the report is incomplete.", file=out))
    else:
        print(message("Wrote {file} from the notebook as it was last saved.", file=out))
    say_all([*result.defects, *result.advice])
    for path in folder.kept:
        print(message("The earlier report may have been edited, so it was moved to {file}", file=path))
