"""``work``, the object through which a notebook shows a student's data and checks their answers."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, ClassVar, TypeVar, cast

from dmlib.exercises.catalogue import load_bank
from dmlib.exercises.data import OPTIONS, Data, call_source, decode, source
from dmlib.exercises.drawing import draw, task_of
from dmlib.exercises.forms import choices_in
from dmlib.exercises.receipts import running_shell, show
from dmlib.exercises.replies import call, reply_to
from dmlib.exercises.statements import options_markdown
from dmlib.exercises.summaries import summary
from dmlib.exercises.tasks import Task, Variant, student_id
from dmlib.exercises.verdicts import Verdict, judge_function, judge_value
from dmlib.text.blocks import Code, Document, Text, document
from dmlib.text.language import language, speaking
from dmlib.text.messages import message

Method = TypeVar("Method", bound=Callable[..., Any])


def _example(task: Task, number: int, arguments: Any, result: Any) -> str:
    title = message("Example {number}", number=number)
    outcome = message("gives {result}", result=source(task.form.literal(result)))
    return f"# {title}\n{call_source(task.name, decode(arguments))}\n# {outcome}"


def shown(task: Task, variant: Variant) -> Document:
    """A variant's data, or a function's visible examples."""
    if task.kind == "explain":
        return document()
    if task.has_data:
        values = {
            name: v
            for name, v in decode(variant.data).items()
            if name != OPTIONS or not choices_in(task.form)
        }
        return document(Data(**values).shown(task.data_name), map(Text, options_markdown(task, variant)))
    examples = [_example(task, number, *example) for number, example in enumerate(variant.data, 1)]
    return document(Code("\n\n".join(examples)))


def in_own_language(method: Method) -> Method:
    """Make a method of a workbook use the language of its exercises, whatever language is in use."""

    @wraps(method)
    def spoken(self: "Workbook", *arguments: Any, **named: Any) -> Any:
        with speaking(self._language):
            return method(self, *arguments, **named)

    return cast(Method, spoken)


class Workbook:
    """One student's exercises. ``_states`` has the state in which ``check`` last found each one."""

    tasks: dict[str, Task]
    _states: dict[str, str]
    _main_states: ClassVar[tuple[str, ...]]  # the last is that of an exercise that was not checked

    def __init__(self, student: Any) -> None:
        self.student, self._language = student_id(student), language()
        if not self.student:
            raise ValueError(
                message(
                    'Type your student id between the quotes, as in STUDENT = "12345", and run the cell again.'
                )
            )

    def _variant(self, name: str) -> Variant:
        raise NotImplementedError

    def _exercise(self, name: str) -> tuple[Task, Variant]:
        if name not in self.tasks:
            raise ValueError(
                message(
                    "There is no exercise {name!r}. The exercises are {names}.",
                    name=name,
                    names=", ".join(self.tasks),
                )
            )
        variant = self._variant(name)  # drawing it may complete the task
        return self.tasks[name], variant

    @in_own_language
    def show(self, name: str) -> Document:
        """Your data for an exercise, or the examples that your function must pass."""
        task, variant = self._exercise(name)
        owner = Text("These are the numbers of the id **{student}**.", student=self.student)
        return document([owner] if task.has_data else [], shown(task, variant))

    @in_own_language
    def summary(self) -> Document:
        """How much is done: a line for each exercise, from the last time that you checked it."""
        states = [(task, self._states.get(name, self._main_states[-1])) for name, task in self.tasks.items()]
        return summary(self.student, states, self._main_states)

    @in_own_language
    def data(self, name: str) -> Data:
        """A fresh copy of your data for an exercise, to compute with."""
        task, variant = self._exercise(name)
        if not task.has_data:
            raise ValueError(message("Exercise {name!r} has no data of its own.", name=name))
        return Data(**decode(variant.data))


@dataclass(frozen=True, repr=False)
class Folded:
    """Passages of Markdown that stay closed until the reader clicks on their titles."""

    passages: dict[str, str]

    def __repr__(self) -> str:
        return "\n\n".join(f"{title}\n\n{text}" for title, text in self.passages.items())

    def _repr_markdown_(self) -> str:
        return "\n\n".join(
            f"<details><summary>{title}</summary>\n\n{text}\n\n</details>"
            for title, text in self.passages.items()
        )


class Practice(Workbook):
    """A lesson's practice exercises, with data drawn from the student's id.

    >>> from dmlib.exercises import Practice
    >>> work = Practice("aula01", student="12345")
    >>> work.check("reverse_the_tree", ...)
    Not answered yet.
    """

    _main_states = ("right", "wrong", "open")

    def __init__(self, lesson: str, student: Any) -> None:
        super().__init__(student)
        self._exercises = {exercise.name: exercise for exercise in load_bank(lesson).chosen("practice")}
        self._drawn: dict[str, Variant] = {}
        self._shown: set[str] = set()
        self._states = {}
        self.tasks = {name: task_of(exercise) for name, exercise in self._exercises.items()}

    def _variant(self, name: str) -> Variant:
        if name not in self._drawn:
            self._drawn[name] = draw(self._exercises[name], "practice", self.student)
            self.tasks[name] = task_of(self._exercises[name], [self._drawn[name]])
        return self._drawn[name]

    def show(self, name: str) -> Document:
        """Your data for an exercise, or the examples that your function must pass."""
        self._shown.add(name)
        return super().show(name)

    @in_own_language
    def check(self, name: str, answer: Any) -> Verdict:
        """Say which parts of an answer are right, and name any common mistake."""
        verdict = self._judge(*self._exercise(name), answer)
        states = {"right": "right", "blank": "open", "accepted": "written"}
        self._states[name] = states.get(verdict.outcome, "wrong")
        if not running_shell():
            return verdict
        if not verdict and self.tasks[name].has_data and name not in self._shown:
            from IPython.display import display

            display(self.show(name))  # the data above this cell may be those of an earlier id
        return show(verdict, None)

    def _judge(self, task: Task, variant: Variant, answer: Any) -> Verdict:
        if task.kind == "implement":
            return judge_function(task, variant, [call(task, answer, a) for a in variant.calls()])
        verdict = judge_value(task, variant, reply_to(task.form, answer))
        if verdict.outcome == "accepted":
            return Verdict("accepted", Text("Now compare your text with the worked solution below."))
        return verdict

    @in_own_language
    def help(self, name: str) -> Folded:
        """A hint, and the solution worked on your own data, both folded."""
        _, variant = self._exercise(name)
        return Folded(
            {
                message("Hint"): inspect.cleandoc(self._exercises[name].hint),
                message("Worked solution"): variant.working,
            }
        )
