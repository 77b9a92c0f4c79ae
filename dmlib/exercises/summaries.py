"""The table at the end of a notebook, which says how much of it is done."""

from collections import Counter
from collections.abc import Iterable

from dmlib.exercises.tasks import Task
from dmlib.text.blocks import Document, Table, Text, document, paragraph
from dmlib.text.messages import message

# For each state of an exercise: its line in the table, and the sentence that counts it.
STATES = {
    "right": ("✔ right", "Right: {count}."),
    "wrong": ("✘ wrong, or only partly right", "Wrong: {count}."),
    "open": ("open", "Open: {count}."),
    "written": ("written: compare it with the solution", "Written: {count}."),
    "ready": ("ready", "Ready: {count}."),
    "unreadable": ("✘ unreadable", "Unreadable: {count}."),
    "empty": ("empty", "Empty: {count}."),
    "incomplete": ("some parts are empty", "Incomplete: {count}."),
    "failing": ("✘ does not pass the examples", "Not passing the examples: {count}."),
}
SCOPE = (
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
