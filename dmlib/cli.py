"""The ``dmlib`` command."""

import sys
from argparse import ArgumentParser
from collections.abc import Sequence

from dmlib import __version__
from dmlib.commands import assignments, course, grading, term
from dmlib.commands.arguments import COMMANDS, Once, number, number_option, whole_option
from dmlib.commands.languages import VARIABLE, asked_language, translating_argparse
from dmlib.text.language import speaking, translated, use_language
from dmlib.text.messages import message
from dmlib.text.notices import system_reason


def _add_language(parser: ArgumentParser) -> None:
    text = message(
        "en or pt_BR (default: the variable {variable}; else the language of the key or the notebook; else en)",
        variable=VARIABLE,
    )
    parser.add_argument("--language", metavar=translated("LANGUAGE"), help=text)


def parser() -> ArgumentParser:
    description = translated("Assign, solve and grade the exercises of Data Mining, Step by Step.")
    top = ArgumentParser(prog="dmlib", description=description)
    top.add_argument(
        "--version",
        action="version",
        version=__version__,
        help=translated("show the version number and exit"),
    )
    _add_language(top)
    commands = top.add_subparsers(required=True, metavar=translated("COMMAND"))
    for module in (course, assignments, grading, term):
        for run in (run for run in COMMANDS if run.__module__ == module.__name__):
            summary = translated(run.__doc__ or "")
            subparser = commands.add_parser(run.__name__, help=summary, description=summary)
            subparser.register("action", None, Once)
            subparser.register("type", int, whole_option)
            subparser.register("type", number, number_option)
            subparser.set_defaults(run=run)
            COMMANDS[run](subparser.add_argument)
            _add_language(subparser)
    return top


def _run(argv: Sequence[str] | None) -> None:
    asked = asked_language(argv)
    use_language(asked or "en")
    with translating_argparse():
        arguments = parser().parse_args(argv)
    arguments.language = asked
    arguments.run(arguments)


def main(argv: Sequence[str] | None = None) -> int:
    with speaking("en"):
        try:
            _run(argv)
        except OSError as error:
            print(f"dmlib: {error.filename or translated('error')}: {system_reason(error)}", file=sys.stderr)
            return 1
        except ValueError as error:
            print(f"dmlib: {error}", file=sys.stderr)
            return 1
        except KeyboardInterrupt:
            text = message("stopped. Finished work is kept: give the same command to continue.")
            print(f"\ndmlib: {text}", file=sys.stderr)
            return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
