"""A small class of invented submissions, good and bad, to see the grader at work."""

from collections.abc import Iterator
from pathlib import Path

from dmlib.grading.assignment.choosing import choose
from dmlib.grading.assignment.handouts import assign, handout, notebook_text
from dmlib.grading.assignment.key import Key
from dmlib.tables.writing import csv_text, write
from dmlib.text.language import marked, translated
from dmlib.text.messages import message

LESSONS = ("aula01", "aula05")
POOL = 8
TIMEOUT = 5  # seconds; one invented answer never ends
ROSTER = {
    "001": marked("Demo All Right"),
    "002": marked("Demo Usual Mistakes"),
    "003": marked("Demo Half Done"),
    "004": marked("Demo Endless Loop"),
    "005": marked("Demo Copied Answers"),
    "006": marked("Demo Forgot Id"),
    "007": marked("Demo Sent PDF"),
    "008": marked("Demo Sent Nothing"),
}


def right_answers(key: Key, student: str) -> dict[str, str]:
    """The code of each right answer."""
    return {name: variant.answer_code for name, variant in key.variants(student).items()}


def mistaken_answers(key: Key, student: str) -> dict[str, str]:
    """The right answers, but with the first usual mistake in each exercise done by hand."""
    answers, variants = right_answers(key, student), key.variants(student)
    for task in key.tasks:
        mistakes = list(variants[task.name].mistakes.values())
        if task.kind == "by hand" and mistakes:  # not for users
            answers[task.name] = f"{task.variable} = {task.form.literal(mistakes[0])!r}"
        elif task.kind == "explain":
            answers[task.name] = (
                f"{task.variable} = {translated('I think that the model just needs more data.')!r}"
            )
    return answers


def _files(key: Key) -> Iterator[tuple[str, str, str]]:
    """For each invented student: their id, their file's name and its contents."""
    first = key.tasks[0]
    notebooks = {
        "001": handout(key, "001", right_answers(key, "001")),
        "002": handout(key, "2", mistaken_answers(key, "2")),
        "003": handout(key, "003", dict(list(right_answers(key, "003").items())[: len(key.tasks) // 2])),
        "004": handout(key, "004", right_answers(key, "004") | {first.name: "while True:\n    pass"}),
        "005": handout(key, "005", right_answers(key, "001")),
        "006": handout(key, "", right_answers(key, "006")),
    }
    for student, book in notebooks.items():
        yield student, "handout.ipynb", notebook_text(book)
    yield "007", "handout.pdf", "%PDF-1.7\n"


def make_class(folder: Path) -> list[Path]:
    """Write a roster and, for each lesson, a folder with an assignment and submissions in Moodle's layout."""
    if folder.exists() and any(folder.iterdir()):
        raise ValueError(
            message("{folder} is not empty. Choose a new folder for the demonstration.", folder=folder)
        )
    roster = {student: translated(name) for student, name in ROSTER.items()}
    write(folder / "roster.csv", csv_text([["Matrícula", "Nome"], *roster.items()], ";"))
    for lesson in LESSONS:
        key = assign(choose([lesson]), folder / lesson, POOL)
        for student, name, content in _files(key):
            sender = f"{roster[student]}_{100 + int(student)}_assignsubmission_file"
            write(folder / lesson / "submissions" / sender / name, content)
    return [folder / lesson for lesson in LESSONS]
