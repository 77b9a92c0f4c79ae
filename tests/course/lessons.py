"""The parts of a lesson: its core, its optional sections and its links."""

import re

CORE_WORDS = 2500
WORDS_A_MINUTE = 80  # mathematical text in a second language
MINUTES_A_RESULT = 0.5  # a figure, a table or a worked solution
NOT_WORDS = re.compile(r"<!--.*?-->|\$\$.*?\$\$|\]\([^)]*\)|^\*\*Practise:.*?$", re.S | re.M)
READING_TIME = re.compile(r"\*\*Reading time:\*\* about (\d+) minutes")
EXERCISE_LINK = re.compile(r"\[exercise (\d+), ([^\]]+)\]\(exercises/(\w+)_exercises\.ipynb#([^)]+)\)", re.I)


def text(cells):
    return "\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown")


def core(cells):
    """The cells up to the end of the summary."""
    return cells[: next(i for i, cell in enumerate(cells) if cell.source.startswith("## Check yourself"))]


def words(cells):
    return len(re.findall(r"[^\W\d_][\w'’-]*", re.sub(r"\$.+?\$", "x", NOT_WORDS.sub(" ", text(cells)))))


def reading_minutes(cells):
    results = sum(bool(cell.get("outputs")) for cell in cells)
    return 5 * round((words(cells) / WORDS_A_MINUTE + results * MINUTES_A_RESULT) / 5)


def sections(cells):
    return re.findall(r"^## (.*)", text(cells), re.M)
