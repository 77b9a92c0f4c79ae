"""Finding work that is more alike than chance explains. It is evidence for the instructor, and changes no mark."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from dmlib.exercises.tasks import Task
from dmlib.grading.assignment.key import Key
from dmlib.grading.intake.sheets import fold
from dmlib.grading.marks.answers import Answer
from dmlib.grading.marks.scoring import Result, works

FEWEST_PHRASES = 10  # of three words, in a text that is compared
SHARED_PHRASES = 0.6  # of those of the shorter text
LONGER_THAN_SOLUTION, FEWEST_NODES = 1.5, 60  # for a right function to be unusual
FEWEST_NODES_IF_WRONG = 30
RARE = 0.1  # of the class; a function that more students wrote is a usual one


@dataclass(frozen=True)
class Alike:
    """Some students' texts or functions for one exercise."""

    task: Task
    texts: list[tuple[Result, str]]


def _phrases(text: str) -> frozenset[tuple[str, ...]]:
    words = fold(text).split()
    return frozenset(zip(words, words[1:], words[2:], strict=False))


def _similar_texts(texts: list[tuple[Result, str]], question: str) -> Iterator[list[tuple[Result, str]]]:
    """Groups of texts that share most of their phrases. Phrases from the question do not count."""
    given, authors = _phrases(question), defaultdict(list)
    for result, text in texts:
        if len(phrases := _phrases(text) - given) >= FEWEST_PHRASES:
            authors[phrases].append((result, text))
    if not authors:
        return
    columns: dict[tuple[str, ...], int] = {}
    cells = np.array([(i, columns.setdefault(p, len(columns))) for i, own in enumerate(authors) for p in own])
    has = csr_array((np.ones(len(cells)), cells.T))
    shared, sizes = (has @ has.T).tocoo(), has.sum(axis=1)
    shared.data = shared.data * (
        shared.data >= SHARED_PHRASES * np.minimum(sizes[shared.row], sizes[shared.col])
    )
    shared.eliminate_zeros()
    groups: dict[int, list[tuple[Result, str]]] = defaultdict(list)
    for group, members in zip(connected_components(shared)[1], authors.values(), strict=True):
        groups[group] += members
    yield from (group for group in groups.values() if len(group) > 1)


def _structure(code: str, name: str) -> tuple[str, int] | None:
    """A function without its docstring and its own choice of names, and the number of nodes in it."""
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        tree = ast.parse(re.sub(r"^[%!].*", "", code, flags=re.M))
        functions = [node for node in tree.body if isinstance(node, ast.FunctionDef) and node.name == name]
        for function in functions[-1:]:
            body = ast.Module(function.body[ast.get_docstring(function) is not None :], [])
            nodes = [node for node in ast.walk(body) if isinstance(node, ast.expr | ast.stmt)]
            names = [node for node in nodes if isinstance(node, ast.Name)]
            own = dict.fromkeys(node.id for node in names if isinstance(node.ctx, ast.Store))
            neutral = {old: f"_{number}" for number, old in enumerate(own)}
            for node in names:
                node.id = neutral.get(node.id, node.id)
            return ast.dump(body), len(nodes)
    return None


def _shared_functions(
    pairs: list[tuple[Result, Answer]], solution: str
) -> Iterator[list[tuple[Result, str]]]:
    """Groups with the same rare function: one much longer than the solution, or wrong in no usual way."""
    authors = defaultdict(list)
    for result, answer in pairs:
        code = result.submission.code.get(answer.task.name, "") if result.submission else ""
        structure, usual = _structure(code, answer.task.name), _structure(solution, answer.task.name)
        if structure and usual:
            long = max(LONGER_THAN_SOLUTION * usual[1], FEWEST_NODES)
            if structure[1] >= (FEWEST_NODES_IF_WRONG if answer.outcome == "wrong" else long):
                authors[structure[0]].append((result, code))
    yield from (group for group in authors.values() if 1 < len(group) <= max(RARE * len(pairs), 4))


def alike(key: Key, results: list[Result]) -> list[Alike]:
    found: list[Alike] = []
    for position, task in enumerate(key.tasks):
        pairs = [(result, result.answers[position]) for result in works(results)]
        if task.kind == "explain":
            texts = [(result, answer.replies[0].value) for result, answer in pairs if answer.is_written]
            found += (Alike(task, group) for group in _similar_texts(texts, task.statement))
        elif task.kind == "implement":
            found += (
                Alike(task, group) for group in _shared_functions(pairs, key.pools[task.name][0].answer_code)
            )
    return found
