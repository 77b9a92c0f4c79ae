"""Commands on the course's material."""

import re
import shutil
import sysconfig
from argparse import Namespace
from pathlib import Path

from dmlib.commands.arguments import Add, command, say_all
from dmlib.commands.languages import follow
from dmlib.text.language import language, translated
from dmlib.text.messages import message

PACKAGE = Path(__file__).resolve().parent.parent
COURSE = ("lessons", "book", "locale", "tools", "README.md", "_config.yml", "_toc.yml", "Makefile")
SOURCE_LINK = re.compile(r"\]\(\.\./(dmlib/[\w/]+\.py)\)")


def _course_files() -> dict[Path, Path]:
    """Where each file goes in a started folder, and where it is now. Lessons link to some source files."""
    source = PACKAGE / "course" if (PACKAGE / "course").is_dir() else PACKAGE.parent
    paths = (
        path for name in COURSE for path in [source / name, *(source / name).rglob("*")] if path.is_file()
    )
    files = {path.relative_to(source): path for path in paths}
    lessons = "".join(path.read_text(encoding="utf-8") for path in source.glob("lessons/*.ipynb"))
    files |= {Path(name): PACKAGE.parent / name for name in SOURCE_LINK.findall(lessons)}
    return {
        file: path
        for file, path in files.items()
        if not any(part.startswith(".") or part == "__pycache__" for part in file.parts)
    }


def _start_arguments(add: Add) -> None:
    add("folder", metavar=translated("DIR"), type=Path)


@command(_start_arguments)
def start(arguments: Namespace) -> None:
    """Copy the course into a folder, where `make lab` opens it in the chosen language. No file is overwritten."""
    files = _course_files()
    new = [file for file in files if not (arguments.folder / file).exists()]
    for file in new:
        (arguments.folder / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(files[file], arguments.folder / file)
    if not (settings := arguments.folder / "installed.mk").exists():
        text = f"BIN := {sysconfig.get_path('scripts')}\nREADY :=\n"
        text += "" if language() == "en" else f"DMLIB_LANGUAGE ?= {language()}\n"
        settings.write_text(text, encoding="utf-8")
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
