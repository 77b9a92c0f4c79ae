"""The four kinds of exercise, as a bank's author writes them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

from numpy.random import RandomState

from dmlib.exercises.data import Data
from dmlib.exercises.forms import Form, Prose
from dmlib.text.blocks import Document
from dmlib.text.language import translated
from dmlib.text.messages import message

TEXTS = {"title", "statement", "hint", "labels", "guide", "model_answer", "mistakes"}


class Redraw(Exception):
    """The data just drawn would make an unfair exercise."""


def require(condition: Any) -> None:
    """In a generator or a solution, reject the draw unless the condition holds: a tie, a borderline case."""
    if not condition:
        raise Redraw


def _translated(texts: Any) -> Any:
    """A text, a list of texts, or the keys of a dict, in the language in use."""
    if isinstance(texts, Mapping):
        return {_translated(text): value for text, value in texts.items()}
    if isinstance(texts, list | tuple):
        return type(texts)(map(_translated, texts))
    return translated(texts) if isinstance(texts, str) else texts


@dataclass(frozen=True, kw_only=True)
class Exercise:
    """What all kinds share.

    The student's answer goes in the variable ``answer_<name>``. ``statement`` and ``hint`` are Markdown.
    ``only`` keeps an exercise to the practice notebook or to handouts. Its texts are translated when it is made.
    """

    kind: ClassVar[str]
    name: str
    title: str
    statement: str
    hint: str = ""
    points: float = 1
    only: Literal["practice", "handout"] | None = None

    def __post_init__(self) -> None:
        if problem := self._problem():
            raise ValueError(message("Exercise {name!r}: {problem}", name=self.name, problem=problem))
        for name in TEXTS & vars(self).keys():
            object.__setattr__(self, name, _translated(getattr(self, name)))

    def _problem(self) -> str:
        mistakes = getattr(self, "mistakes", {})
        words = "".join(map(str, [self.statement, self.hint, getattr(self, "model_answer", ""), *mistakes]))
        if not (self.name.isidentifier() and self.name.isascii()):
            return message("the name must be a Python name without accents, such as 'one_posterior'.")
        if not (isinstance(self.points, int | float) and self.points > 0):
            return message("points must be a number above 0.")
        if not isinstance(getattr(self, "form", None), Form):
            return message("form must be a form with its brackets, such as Number().")
        if not isinstance(mistakes, Mapping):
            return message("mistakes must be a dict from a message to a function.")
        if isinstance(getattr(self, "guide", ()), str):
            return message("guide must be a list of sentences.")
        if set(words) & set("\a\b\f\r\t\v"):
            return message('a text with backslashes must be a raw string, r"""…""".')
        return ""


@dataclass(frozen=True, kw_only=True)
class Computed(Exercise):
    """An exercise whose answer is a value, computed from data that ``generate`` draws for each student.

    ``mistakes`` maps what to tell the student to a function that makes that mistake. A draw is repeated
    until the solution and all the mistakes give clearly different answers.

    Each named part of the answer, and each entry of a list, earns an equal share of what it is a part of.
    ``weights`` changes the shares of the outer parts, and ``partial_credit=False`` gives all the points or none.
    ``labels`` names the answer's boxes, in order.
    """

    generate: Callable[[RandomState], Data] = field(default_factory=lambda: lambda rng: Data())
    solution: Callable[[Data], Any]
    form: Form
    mistakes: Mapping[str, Callable[[Data], Any]] = field(default_factory=dict)
    working: Callable[[Data], Document] | None = None
    labels: Sequence[str] = ()
    weights: Mapping[str, float] | Sequence[float] = ()
    partial_credit: bool = True


@dataclass(frozen=True, kw_only=True)
class ByHand(Computed):
    """A small table to work on paper. ``working`` shows the steps, usually through ``explain``."""

    kind = "by hand"  # not for users


@dataclass(frozen=True, kw_only=True)
class Analyse(Computed):
    """A sample of data to analyse with ``dmlib``.

    The body of ``solution`` is shown as the worked solution, so it does its own imports and has one ``return``.
    """

    kind = "analyse"


@dataclass(frozen=True, kw_only=True)
class Implement(Exercise):
    """A function to write, called ``name``.

    ``solution`` is that function: its signature and docstring make the student's starting point, and its
    source the worked solution, so it may use only ``np``, ``pd`` and what it imports itself. ``generate``
    draws the arguments of one call. Each mistake is a function of the same arguments.
    """

    kind = "implement"
    generate: Callable[[RandomState], tuple[Any, ...]]
    solution: Callable[..., Any]
    form: Form
    mistakes: Mapping[str, Callable[..., Any]] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Explain(Exercise):
    """A question to answer in words. The ``guide`` lists what earns marks, in equal shares."""

    kind = "explain"
    form: ClassVar[Form] = Prose()
    model_answer: str
    guide: Sequence[str]
    points: float = 2


AnyExercise = ByHand | Analyse | Implement | Explain
