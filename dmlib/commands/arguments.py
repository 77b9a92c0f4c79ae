"""What the commands share in reading their arguments and in speaking to the terminal."""

from argparse import Action, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterable
from typing import Any

from dmlib.text.messages import message

Add = Callable[..., Any]  # a subcommand's add_argument
Run = Callable[[Namespace], None]
COMMANDS: dict[Run, Callable[[Add], None]] = {}


def command(add_arguments: Callable[[Add], None]) -> Callable[[Run], Run]:
    """Make a function the subcommand of its name. Its docstring is the help."""

    def register(run: Run) -> Run:
        COMMANDS[run] = add_arguments
        return run

    return register


class Once(Action):
    """Store an option's value. argparse would let a second one replace the first in silence."""

    def __call__(
        self, parser: ArgumentParser, namespace: Namespace, values: Any, option: str | None = None
    ) -> None:
        if getattr(self, "given", False):
            parser.error(message("{option} can be given only once.", option=option))
        self.given = True
        setattr(namespace, self.dest, values)


def number(text: str) -> float:
    from dmlib.tables.numbers import typed_number

    if (value := typed_number(text)) is None:
        raise ValueError(message("A number is needed here, not {text!r}.", text=text))
    return value


def number_option(text: str) -> float:
    """argparse shows the words of this kind of error only."""
    try:
        return number(text)
    except ValueError as error:
        raise ArgumentTypeError(error) from None


def whole_option(text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise ArgumentTypeError(message("A whole number is needed here, not {text!r}.", text=text)) from None


def amount(text: str) -> float:
    """A number that is not negative."""
    if (value := number(text)) < 0:
        raise ValueError(message("This number cannot be negative: {text}.", text=text))
    return value


def pairs(texts: Iterable[str], example: str) -> dict[str, str]:
    """Arguments of the form NAME=VALUE."""
    found = {}
    for text in texts:
        name, _, value = map(str.strip, text.partition("="))
        if not name or not value or name in found:
            raise ValueError(
                message(
                    "Write {text!r} as in {example}, and give each name once.", text=text, example=example
                )
            )
        found[name] = value
    return found


def say(text: str) -> None:
    """Print a line that may hold students' text, which must not control the terminal."""
    print("".join(c if c.isprintable() else "?" for c in text))


def say_all(lines: Iterable[object]) -> None:
    for line in lines:
        say(f"- {line}")
