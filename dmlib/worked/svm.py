"""The support vector machine on the board: its problem, SMO's first steps, the solution and a score."""

from collections.abc import Iterable, Iterator
from itertools import takewhile

import numpy as np
import pandas as pd

from dmlib.classification.kernels import Kernel
from dmlib.classification.svm import SVM
from dmlib.features import Feature
from dmlib.text.blocks import Block, Document, Formula, Step, Table, Text, document, first_lines
from dmlib.text.notation import decimal, latex, significant
from dmlib.validation import matrix
from dmlib.worked.dispatch import narrate_fit, narrate_prediction
from dmlib.worked.units import features_of, in_units, is_scaled, weights_in_units

MOST_ROWS = 10
MOST_COLUMNS = 4
MOST_STEPS = 4


def _number(value: float) -> str:
    """Four decimals, or four digits of a small number. The solver's last digits never decide the rounding."""
    value = float(f"{value:.8g}")
    return significant(value) if abs(value) < 0.001 else decimal(value)


def _tidy(values: np.ndarray) -> np.ndarray:
    """The values, with 0 for those that are only the rounding error of the others."""
    return np.where(abs(values) > 1e-9 * abs(values).max(), values, 0)


def _point(x: np.ndarray) -> str:
    return "(" + ", ".join([*map(_number, x[:MOST_COLUMNS]), *["…"] * (len(x) > MOST_COLUMNS)]) + ")"


def _sum(terms: Iterable[tuple[float, str]]) -> str:
    """Coefficients and what they multiply, as a sum in LaTeX."""
    text = " ".join(f"{'-' if c < 0 else '+'} {latex(_number(abs(c)))}{what}" for c, what in terms)
    return text[2:] if text[0] == "+" else "-" + text[2:]


def _first_rows(header: list[Text | str], rows: Iterable[Iterable[object]], total: int) -> list[Block]:
    return first_lines(header, rows, MOST_ROWS, total)


def _kernel_formula(kernel: Kernel) -> Formula:
    gamma = latex(significant(kernel.gamma))
    if kernel.name == "rbf":
        return Formula(rf"K(x, z) = \exp(-{gamma}\,\lVert x - z\rVert^2)")
    return Formula(rf"K(x, z) = ({gamma}\,x \cdot z + {latex(_number(kernel.coef0))})^{{{kernel.degree}}}")


class Board:
    """The working for a model's first machine. Rows are numbered from 1, as on paper."""

    def __init__(self, model: SVM) -> None:
        self.model, self.machine = model, model.machines_[0]
        self.X, self.numbers = self.model.X_[self.machine.rows], self.machine.rows + 1
        self.y, self.forces, self.kernel = self.machine.y, self.machine.alpha_y, self.model.kernel_
        self.linear, self.hard = self.kernel.name == "linear", np.isinf(model.C)
        self.support = np.flatnonzero(self.forces)
        self.sums = self.kernel.weighted_sum(self.X, self.X[self.support], self.forces[self.support])
        self.b = round(self.machine.b, 9)

    def problem(self) -> Iterator[Block]:
        yield Step("Step 1. The problem")
        classes = self.model.classes_[list(self.machine.pair)]
        yield Text("Class {} has $y = -1$, and class {} has $y = +1$. Minimise", *classes)
        penalty = "" if self.hard else rf" + {latex(_number(self.model.C))} \cdot \sum_i \xi_i"
        yield Formula(r"\frac{1}{2}\lVert w\rVert^2" + penalty)
        slack = "" if self.hard else r", and every $\xi_i \ge 0$"
        if self.linear and self.X.shape[1] <= MOST_COLUMNS:
            yield Text(f"with one constraint for each row{slack}:")
            yield from _first_rows(
                ["row", "constraint"], map(self._constraint, range(len(self.X))), len(self.X)
            )
            return
        bound = "1" if self.hard else r"1 - \xi_i"
        yield Text(rf"with $y_i f(x_i) \ge {bound}$ for each of the {{}} rows{slack}.", len(self.X))
        if not self.linear:
            yield from (
                Text("The score $f$ is linear in the space of the kernel"),
                _kernel_formula(self.kernel),
            )

    def _constraint(self, i: int) -> list[object]:
        score = _sum((value, rf"\,w_{j + 1}") for j, value in enumerate(self.X[i]))
        slack = "" if self.hard else rf" - \xi_{{{self.numbers[i]}}}"
        return [self.numbers[i], Text(rf"${'-' if self.y[i] < 0 else '+'}({score} + b) \ge 1{slack}$")]

    def first_steps(self) -> Iterator[Block]:
        yield Step("Step 2. SMO's first steps on the dual")
        yield Text(
            r"Every multiplier $\alpha$ starts at 0. A step adds $t$ to $\alpha_i y_i$ and takes it from "
            r"$\alpha_j y_j$. Here $t$ is the gap between the intercepts that the two rows ask for, over their squared "
            r"distance $\eta$, unless a multiplier meets a limit first."
        )
        states = list(takewhile(lambda state: len(state.moved) == 2, self.machine.first_steps[:MOST_STEPS]))
        forces = [np.zeros(len(self.X)), *(state.alpha_y for state in states)]
        rows = [self._step(state.moved, forces[k], state.alpha_y) for k, state in enumerate(states)]
        yield Table(map(Text, ["$i$, $j$", "gap", r"$\eta$", "$t$", r"new $\alpha_i$, $\alpha_j$"]), rows)
        if not self.machine.converged:
            yield Text("**SMO did not converge**, so what follows is where it stopped, and not the solution.")
        elif self.machine.n_steps > len(rows):
            yield Text("It goes on until no gap is left.")

    def _step(self, moved: np.ndarray, before: np.ndarray, after: np.ndarray) -> list[str]:
        pair, used = moved[np.argsort((before - after)[moved], kind="stable")], np.flatnonzero(before)
        K = self.kernel(self.X[pair], self.X[[*pair, *used]])
        asks = self.y[pair] - K[:, 2:] @ before[used]
        values = asks[0] - asks[1], K[0, 0] + K[1, 1] - 2 * K[0, 1], (after - before)[pair[0]]
        multipliers = ", ".join(map(_number, abs(after[pair])))
        return [", ".join(map(str, self.numbers[pair])), *map(_number, values), multipliers]

    def solution(self) -> Iterator[Block]:
        yield Step(r"Step 3. The support vectors: the {} rows with $\alpha > 0$", len(self.support))
        shown = features_of(self.model)[:MOST_COLUMNS] if is_scaled(self.model) else []
        rows = (
            [
                self.numbers[i],
                *map(Feature.written, shown, in_units(self.model, self.X[i])),
                _point(self.X[i]),
                f"{self.y[i]:+d}",
                _number(abs(self.forces[i])),
            ]
            for i in self.support
        )
        names = [feature.column if feature.time_scale else feature.name for feature in shown]
        yield from _first_rows(
            ["row", *names, *map(Text, ["$x$", "$y$", r"$\alpha$"])], rows, len(self.support)
        )
        w = _tidy(self.model.coef_[0]) if self.linear else np.zeros(0)
        if self.linear:
            yield Text(r"They give $w = \sum_i \alpha_i y_i x_i$ = {}.", _point(w))
        yield from self._intercept()
        if (squared := self.forces @ self.sums) > 1e-12 * abs(self.forces).sum():
            yield Text(r"The margin is $2/\lVert w\rVert$ = {}.", _number(2 / np.sqrt(squared)))
        if self.linear and is_scaled(self.model):
            yield from self._weights_in_units(w)
        elif len(w) == 2 and w[1]:
            yield from self._lines(w)

    def _weights_in_units(self, w: np.ndarray) -> Iterator[Block]:
        w, b = weights_in_units(self.model, w, self.b)
        names = ["intercept", *(feature.name for feature in features_of(self.model))]
        yield Text("These weights give the same score from the values in the table's units:")
        rows = ([name, significant(weight, 5)] for name, weight in zip(names, [b, *w], strict=True))
        yield from _first_rows(["term", "weight"], rows, len(names))

    def _intercept(self) -> Iterator[Block]:
        free = self.support[abs(self.forces[self.support]) < self.model.C]
        if not (len(free) and self.machine.converged):
            yield Text("Halfway between the limits that the rows set, $b$ = {}.", _number(self.b))
            return
        i, known = free[0], r"w \cdot x" if self.linear else r"\sum_j \alpha_j y_j K(x_j, x)"
        yield Text("Row {} has $0 < \\alpha < C$, so it lies on its margin line:", self.numbers[i])
        difference = _sum([(self.y[i], ""), (-round(self.sums[i], 9), "")])
        yield Formula(f"b = y - {known} = {difference} = {latex(_number(self.b))}")

    def _lines(self, w: np.ndarray) -> Iterator[Block]:
        heights = {f: round((f - self.machine.b) / w[1], 9) for f in (-1, 0, 1)}
        lines = {f: _sum([(-w[0] / w[1], r"\,x_1"), (height, "")]) for f, height in heights.items()}
        rows = [[f"f = {f}", Text(f"$x_2 = {line}$")] for f, line in lines.items()]
        yield Table(["score", "line"], rows)

    def check(self) -> Iterator[Block]:
        yield Step("Step 4. Check each row")
        exact = self.y * (self.sums + self.machine.b)
        reach, slack = exact.round(6), np.maximum(0, 1 - exact)
        places = np.select(
            [reach > 1, reach == 1, reach > 0, reach == 0],
            ["clear", "on its margin line", "inside the margin", "on the boundary"],
            "misclassified",
        )
        rows = map(
            list, zip(self.numbers, map(decimal, reach), map(decimal, slack.round(6)), places, strict=True)
        )
        yield from _first_rows(["row", Text(r"$y\,f(x)$"), Text(r"slack $\xi$"), "place"], rows, len(reach))
        half = self.forces @ self.sums / 2
        primal, dual = half + (0 if self.hard else self.model.C * slack.sum()), abs(self.forces).sum() - half
        yield Text(
            "The objective is {} and the dual's is {}. They meet only at the solution.",
            *(significant(float(f"{value:.8g}"), 5) for value in (primal, dual)),
        )


@narrate_fit.register
def _fit(model: SVM) -> Document:
    blocks: list[Block] = []
    if len(model.machines_) > 1:
        blocks.append(Text("Each pair of classes has its own machine. The first is worked out below."))
        rows = (
            [*model.classes_[list(m.pair)], len(m.rows), np.count_nonzero(m.alpha_y)] for m in model.machines_
        )
        blocks += _first_rows(["class -1", "class +1", "rows", "support vectors"], rows, len(model.machines_))
    board = Board(model)
    return document(blocks, board.problem(), board.first_steps(), board.solution(), board.check())


def _linear_score(model: SVM, x: np.ndarray) -> Iterator[Block]:
    w, x = weights_in_units(model, _tidy(model.coef_[0]), 0)[0], in_units(model, x)
    names = [feature.name for feature in features_of(model)]
    yield Step(r"Step 1. The terms of $w \cdot x$")
    weights = [significant(weight, 5) if is_scaled(model) else _number(weight) for weight in w]
    rows = zip(names, weights, map(_number, x), map(_number, w * x), strict=True)
    yield from _first_rows(["attribute", Text("$w$"), Text("$x$"), "product"], rows, len(w))


def _kernel_score(model: SVM, x: np.ndarray) -> Iterator[Block]:
    yield Step("Step 1. Compare the observation with each support vector, the largest terms first")
    yield _kernel_formula(model.kernel_)
    forces, K = model.alpha_y_[0], model.kernel_(model.support_vectors_, x[None])[:, 0]
    order = np.argsort(-abs(forces * K).round(6), kind="stable")
    rows = (
        [model.support_[i] + 1, _number(forces[i]), *map(decimal, np.round([K[i], forces[i] * K[i]], 8))]
        for i in order
    )
    yield from _first_rows(["row", Text(r"$\alpha y$"), Text("$K$"), "product"], rows, len(order))


def _two_classes(model: SVM, row: pd.DataFrame) -> Iterator[Block]:
    score, b, is_linear = model.decision_function(row)[0], model.intercept_[0], model.kernel_.name == "linear"
    b = round(weights_in_units(model, model.coef_[0], b)[1] if is_linear else b, 9)
    yield from (_linear_score if is_linear else _kernel_score)(model, matrix(row)[0])
    yield Step("Step 2. Add the products and the intercept")
    yield Formula(f"f(x) = {_sum([(round(score - b, 8), ''), (b, '')])} = {latex(_number(score))}")
    if score == 0:
        yield Text("The observation is on the boundary, and a tie goes to the first class.")
    else:
        place = "inside" if round(abs(score), 6) < 1 else "not inside"
        yield Text(
            "The score is {}, and the observation is {} the margin.",
            "positive" if score > 0 else "negative",
            place,
        )


def _vote(model: SVM, row: pd.DataFrame) -> Iterator[Block]:
    yield Step("Step 1. Each pair of classes has a machine, which votes by the sign of its score")
    pairs = [model.classes_[list(machine.pair)] for machine in model.machines_]
    rows = (
        [
            Text("{} (+) or {} (-)", plus, minus),
            _number(f),
            plus if f > 0 else minus if f < 0 else "half each",
        ]
        for (minus, plus), f in zip(pairs, model.pair_scores(row)[0], strict=True)
    )
    yield from _first_rows(["machine", "score", "vote"], rows, len(pairs))
    yield Step("Step 2. Count the votes")
    (votes,), (sums,) = model.tally(row)
    yield Table(["", *model.classes_], [["votes", *votes], ["sum of scores", *map(decimal, sums)]])
    if (votes == votes.max()).sum() > 1:
        yield Text(
            "The votes tie, so the largest sum of scores among the leaders decides, and then class order."
        )


@narrate_prediction.register
def _prediction(model: SVM, row: pd.DataFrame) -> Document:
    winner = model.predict(row)[0]
    steps = _two_classes if len(model.classes_) == 2 else _vote
    return document(steps(model, row), Text("The class is **{}**.", winner), conclusion=winner)
