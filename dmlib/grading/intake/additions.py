"""What a student added to the handout, question by question: the notebook less all that was handed out."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from dmlib.exercises.forms import LONGEST_TEXT
from dmlib.exercises.notebooks import SUMMARY, answer_cells
from dmlib.exercises.tasks import Task
from dmlib.grading.assignment.handouts import question_id
from dmlib.grading.assignment.key import Key
from dmlib.grading.intake.format1 import ANY_INSTRUCTION
from dmlib.grading.intake.notebooks import Cell
from dmlib.text.language import marked, translated

ELSEWHERE = ""  # stands for the part of the notebook above the first question
DISTINCTIVE = 40  # a student's own text does not match this many characters of a question by chance
PICTURE = re.compile(r"(?:data:image/|attachment:)[^\s)\"']*")
PACK = re.compile(r"^PACK *=", re.M)
GIVEN_CALL = re.compile(r"^work\.(show|check)\(.*\)\s*$", re.M)
# A comment of five words or more on a line of its own, or a long string that is given a name.
PROSE_IN_CODE = re.compile(r'^# *(?:\S+ +){4}\S.*|^\w+ *= *[rf]?"""(?s:.*?)"""', re.M)
FOLDED = re.compile(r"^(# @title|PACK *=).*", re.M)
# These two are part of an answer's version, so a change to their English would detach stored marks.
PICTURE_NOTE = marked("a picture: open the notebook to see it")
CUT_NOTE = marked("The text goes on: open the notebook to read the rest.")


def with_english_notes(text: str) -> str:
    """An answer's text, whichever language our notes in it were written in."""
    return text.replace(translated(PICTURE_NOTE), PICTURE_NOTE).replace(translated(CUT_NOTE), CUT_NOTE)


def _plain(text: str) -> str:
    return " ".join(text.split())


def _heading(task: Task, key: Key) -> str:
    return key.questions[task.name].partition("\n")[0].lstrip("# ")


def _pieces(cells: list[Cell], key: Key) -> Iterator[Cell]:
    """The cells, cut before a question's heading wherever another heading stands above it, as after a merge."""
    headings = "|".join(re.escape(_heading(task, key)) for task in key.tasks)
    for cell in cells:
        starts = [match.start() for match in re.finditer(rf"^#+ *(?:{headings})", cell.source, re.M)][1:]
        for start, end in zip([0, *starts], [*starts, None], strict=True):
            yield Cell(cell.source[start:end], cell.is_code, "" if start else cell.id)


def _questions_asked(cells: list[Cell], key: Key) -> Iterator[Task | None]:
    """The question that each cell asks, if any. An edited one is known by its heading, its id or its statement."""
    headings = [(task, re.compile(rf"^#+ *{re.escape(_heading(task, key))}", re.M)) for task in key.tasks]
    statements = [(task, _plain(task.with_data_name(task.statement))) for task in key.tasks]
    for cell in cells:
        text = _plain(cell.source)
        found = [task for task, heading in headings if heading.search(cell.source)]
        found += [task for task in key.tasks if cell.id == question_id(task)]
        found += [
            task for task, statement in statements if len(statement) > DISTINCTIVE and statement in text
        ]
        yield found[0] if found else None


def _is_answered_in(cell: Cell, task: Task) -> bool:
    return bool(re.search(rf"^(def )?{task.variable} *[=(]", cell.source, re.M))


def _without(text: str, given: str) -> str:
    """A text less one copy of each line that was given, also where the student typed at the end of that line."""
    left, kept = Counter(filter(None, map(str.strip, given.splitlines()))), []
    for line in text.splitlines():
        starts = (old for old in +left if len(old) > DISTINCTIVE and line.startswith(old))
        old = line.strip() if left[line.strip()] > 0 else next(starts, "")
        left[old] -= 1
        if not old or line.strip() != old:
            kept.append(line.removeprefix(old))
    return "\n".join(kept)


def _without_code_given(text: str, task: Task) -> str:
    if task.kind != "explain":
        return _without(text, "\n".join(cell["source"] for cell in answer_cells(task)))
    text = re.sub(rf"""work\.check\(["']{task.name}["'], *{task.variable}\)""", "", text)
    quotes = r"""(?:[rfRF]?("{3}|'{3}|"|')(.*)\1|[rfRF]?"{3}|\.\.\.)?"""
    return re.sub(rf"\b{task.variable} *= *{quotes}", lambda match: match[2] or "", text, flags=re.S)


def _sections(cells: list[Cell], key: Key) -> Iterator[tuple[Task | None, Cell]]:
    """Each cell, less its question's own text, with the question that it stands under."""
    asked = list(_questions_asked(cells, key))
    deleted = [task for task in key.tasks if task not in asked]
    current: Task | None = None
    since_answer: list[Cell] = []
    for cell, task in zip(cells, asked, strict=True):
        if not task and re.match(rf"# .*{re.escape(key.title)}\s*\n", cell.source):
            current = None  # the opening of the handout, or of a second copy of it
            cell = Cell(
                _without(cell.source, key.introduction) if key.handout_format > 1 else "", is_code=False
            )
        if PACK.search(cell.source) and not task:
            cell = Cell(FOLDED.sub("", cell.source))
        if task:
            current, since_answer = task, []
            text = _without(cell.source, key.questions[task.name])
            is_reworded = key.handout_format == 1 and task.kind != "explain"
            cell = Cell(ANY_INSTRUCTION.sub("", text) if is_reworded else text, cell.is_code)
        elif task := next((task for task in deleted if _is_answered_in(cell, task)), None):
            if task is not current:  # with no question to divide them, these cells may belong to either
                yield from ((task, earlier) for earlier in since_answer)
            current = task
        yield current, cell
        since_answer = [] if current and _is_answered_in(cell, current) else [*since_answer, cell]


def _joined(pieces: list[str]) -> str:
    text = "\n\n".join(dict.fromkeys(filter(None, (piece.strip() for piece in pieces))))
    text = PICTURE.sub(lambda _: translated(PICTURE_NOTE), text)
    if len(text) > LONGEST_TEXT:
        return f"{text[:LONGEST_TEXT]}\n\n{translated(CUT_NOTE)}"
    return text


def additions(cells: list[Cell], key: Key) -> tuple[dict[str, str], dict[str, str], str]:
    """All that was added under each question; each one's code; and the prose outside the written questions."""
    added: dict[str, list[str]] = defaultdict(list)
    code: dict[str, list[str]] = defaultdict(list)
    cells = [replace(cell, source=cell.source.replace(SUMMARY, "")) for cell in cells]
    for task, cell in _sections(list(_pieces(cells, key)), key):
        answered = [other for other in key.tasks if _is_answered_in(cell, other)]
        # Text under a written question stays there, even in a cell that also answers another.
        keeps = task and (not answered or task.kind == "explain")
        owners = answered + [task] if task and keeps and task not in answered else answered
        for owner in owners:
            added[owner.name].append(_without_code_given(cell.source, owner))
            code[owner.name] += [GIVEN_CALL.sub("", cell.source)] * cell.is_code
        if all(owner.kind != "explain" for owner in owners):
            added[ELSEWHERE] += PROSE_IN_CODE.findall(cell.source) if cell.is_code else [cell.source]
    texts = {task.name: _joined(added[task.name]) for task in key.tasks}
    return (
        texts,
        {name: _joined(code[name]) for name, text in texts.items() if text},
        _joined(added[ELSEWHERE]),
    )
