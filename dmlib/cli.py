"""The ``dmlib`` command."""

import sys
from argparse import ArgumentParser
from collections.abc import Sequence

from dmlib import __version__
from dmlib.commands import assignments, course, grading, term
from dmlib.commands.arguments import COMMANDS, Once


def parser() -> ArgumentParser:
    top = ArgumentParser(
        prog="dmlib", description="Set, solve and grade the exercises of Data Mining, Step by Step."
    )
    top.add_argument("--version", action="version", version=__version__)
    commands = top.add_subparsers(required=True, metavar="COMMAND")
    for module in (course, assignments, grading, term):
        for run in (run for run in COMMANDS if run.__module__ == module.__name__):
            subparser = commands.add_parser(run.__name__, help=run.__doc__, description=run.__doc__)
            subparser.register("action", None, Once)
            subparser.set_defaults(run=run)
            COMMANDS[run](subparser.add_argument)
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
