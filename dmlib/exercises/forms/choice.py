"""Multiple choice."""

from collections.abc import Mapping
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any

from dmlib.exercises.forms.base import Form, FormError
from dmlib.exercises.forms.several import Record
from dmlib.text.language import translated
from dmlib.text.messages import message

WHOLE_ANSWER = "answer"  # the name of the part, when the choice is all of the answer


def _translated(text: Any) -> Any:
    return translated(text) if isinstance(text, str) else text


@dataclass(frozen=True)
class Choice(Form):
    """One of several options, each with the message for a student who chooses it wrongly.

    The solution returns the right option's text. Each variant shuffles the options, and students give a letter.
    A choice may be the whole answer, or a part of a ``Record``.
    """

    options: Mapping[str, str]

    def __post_init__(self) -> None:
        if not isinstance(self.options, Mapping) or not 2 <= len(self.options) <= len(ascii_uppercase):
            raise ValueError(message("Choice takes a dict from each of 2 to 26 options to its message."))
        options = {_translated(option): _translated(text) for option, text in self.options.items()}
        object.__setattr__(self, "options", options)

    @property
    def letters(self) -> list[str]:
        return list(ascii_uppercase[: len(self.options)])

    def read(self, value: Any) -> str:
        letter = value.strip(" ().").upper() if isinstance(value, str) else ""
        if letter not in self.letters:
            raise FormError(
                message("Expected the letter of one option, from A to {last}.", last=self.letters[-1])
            )
        return letter

    def describe(self) -> str:
        return message('the letter of one option, such as `"A"`')

    def stored(self) -> dict[str, Any]:
        """Without the messages, which would show a handout's reader which option is right."""
        return {"form": "Choice", "options": dict.fromkeys(self.letters, "")}


def choices_in(form: Form) -> dict[str, Choice]:
    """The multiple-choice parts of a form, by name."""
    parts = form.parts if isinstance(form, Record) else {WHOLE_ANSWER: form}
    return {name: part for name, part in parts.items() if isinstance(part, Choice)}
