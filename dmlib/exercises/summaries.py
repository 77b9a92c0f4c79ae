"""The table at the end of a notebook, which says how much of it is done."""

from collections import Counter
from collections.abc import Iterable

from dmlib.exercises.tasks import Task
from dmlib.text.blocks import Document, Table, Text, document, paragraph
from dmlib.text.language import marked
from dmlib.text.messages import message

# For each state of an exercise: its line in the table, and the sentence that counts it.
STATES = {
    "right": (marked("✔ right"), marked("Right: {count}.")),
    "wrong": (marked("✘ wrong, or only partly right"), marked("Wrong: {count}.")),
    "open": (marked("open"), marked("Open: {count}.")),
    "written": (marked("written: compare it with the solution"), marked("Written: {count}.")),
    "ready": (marked("ready"), marked("Ready: {count}.")),
    "unreadable": (marked("✘ unreadable"), marked("Unreadable: {count}.")),
    "empty": (marked("empty"), marked("Empty: {count}.")),
    "incomplete": (marked("some parts are empty"), marked("Incomplete: {count}.")),
    "failing": (marked("✘ does not pass the examples"), marked("Not passing the examples: {count}.")),
}
SCOPE = marked(
    "This is the last `work.check` of each exercise since you ran the cell with your id, **{student}**. "
    "Run all the cells to update it."
)


def summary(student: str, states: list[tuple[Task, str]], always_counted: Iterable[str]) -> Document:
    """A count of each state, and a line for each exercise."""
    counts = dict.fromkeys(always_counted, 0) | Counter(state for _, state in states)
    rows = [
        [Text("{number}. {title}", number=number, title=task.title), message(STATES[state][0])]
        for number, (task, state) in enumerate(states, 1)
    ]
    return document(
        paragraph(Text(STATES[state][1], count=count) for state, count in counts.items()),
        Table([message("Exercise"), message("Your answer")], rows),
        Text(SCOPE, student=student),
    )
