"""The support vector machine, step by step: its problem, SMO's first steps, the solution and a score."""

from collections.abc import Iterable, Iterator
from itertools import takewhile

import numpy as np
import pandas as pd

from dmlib.classification.kernels import Kernel
from dmlib.classification.svm import SVM
from dmlib.features import Feature
from dmlib.text.blocks import Block, Document, Formula, Step, Table, Text, document, first_lines, paragraph
from dmlib.text.messages import message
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


def _without_rounding_error(values: np.ndarray) -> np.ndarray:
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


class Working:
    """The working for a model's first machine. Rows are numbered from 1, as on paper."""

    def __init__(self, model: SVM) -> None:
        self.model, self.machine = model, model.machines_[0]
        self.X, self.numbers = self.model.X_[self.machine.rows], self.machine.rows + 1
        self.y, self.alpha_y, self.kernel = self.machine.y, self.machine.alpha_y, self.model.kernel_
        self.linear, self.hard = self.kernel.name == "linear", np.isinf(model.C)
        self.support = np.flatnonzero(self.alpha_y)
        self.sums = self.kernel.weighted_sum(self.X, self.X[self.support], self.alpha_y[self.support])
        self.b = round(self.machine.b, 9)

    def problem(self) -> Iterator[Block]:
        yield Step("Step 1. The problem")
        minus, plus = self.model.classes_[list(self.machine.pair)]
        yield Text(
            "Class {minus} has $y = -1$, and class {plus} has $y = +1$. The objective to minimise is:",
            minus=minus,
            plus=plus,
        )
        penalty = "" if self.hard else rf" + {latex(_number(self.model.C))} \cdot \sum_i \xi_i"
        yield Formula(r"\frac{1}{2}\lVert w\rVert^2" + penalty)
        if not self.hard:
            yield Text(r"Every slack must satisfy $\xi_i \ge 0$.")
        if self.linear and self.X.shape[1] <= MOST_COLUMNS:
            yield Text("Each row gives one constraint:")
            constraints = map(self._constraint, range(len(self.X)))
            yield from _first_rows([Text("row"), Text("constraint")], constraints, len(self.X))
            return
        yield Text("Each of the {count} rows gives one constraint:", count=len(self.X))
        yield Formula(r"y_i f(x_i) \ge 1" + ("" if self.hard else r" - \xi_i"))
        if not self.linear:
            yield Text("The score $f$ uses this kernel:")
            yield _kernel_formula(self.kernel)

    def _constraint(self, i: int) -> list[object]:
        score = _sum((value, rf"\,w_{j + 1}") for j, value in enumerate(self.X[i]))
        slack = "" if self.hard else rf" - \xi_{{{self.numbers[i]}}}"
        return [self.numbers[i], Text(rf"${'-' if self.y[i] < 0 else '+'}({score} + b) \ge 1{slack}$")]

    def first_steps(self) -> Iterator[Block]:
        yield Step("Step 2. The first steps of SMO on the dual problem")
        yield Text(
            r"Every multiplier $\alpha$ starts at 0. A step adds $t$ to $\alpha_i y_i$ and subtracts it from "
            r"$\alpha_j y_j$. The violation is $b_i - b_j$, where $b_i$ is the intercept that puts row $i$ on its "
            r"margin line. The step $t$ is the violation divided by $\eta$, the squared distance between the two "
            "rows, unless a multiplier reaches a limit first."
        )
        states = list(takewhile(lambda state: len(state.moved) == 2, self.machine.first_steps[:MOST_STEPS]))
        alpha_y = [np.zeros(len(self.X)), *(state.alpha_y for state in states)]
        rows = [self._step(state.moved, alpha_y[k], state.alpha_y) for k, state in enumerate(states)]
        header = [
            *map(Text, ["$i$, $j$", "$b_i - b_j$", r"$\eta$", "$t$"]),
            Text(r"new $\alpha_i$, $\alpha_j$"),
        ]
        yield Table(header, rows)
        if not self.machine.converged:
            yield Text(
                "**SMO did not converge.** The values below are those of its last step, not the solution."
            )
        elif self.machine.n_steps > len(rows):
            yield Text("The steps continue until no pair violates the KKT conditions.")

    def _step(self, moved: np.ndarray, before: np.ndarray, after: np.ndarray) -> list[str]:
        pair, used = moved[np.argsort((before - after)[moved], kind="stable")], np.flatnonzero(before)
        K = self.kernel(self.X[pair], self.X[[*pair, *used]])
        intercepts = self.y[pair] - K[:, 2:] @ before[used]
        values = intercepts[0] - intercepts[1], K[0, 0] + K[1, 1] - 2 * K[0, 1], (after - before)[pair[0]]
        multipliers = ", ".join(map(_number, abs(after[pair])))
        return [", ".join(map(str, self.numbers[pair])), *map(_number, values), multipliers]

    def solution(self) -> Iterator[Block]:
        yield Step(
            r"Step 3. The support vectors: the {count} rows with $\alpha > 0$", count=len(self.support)
        )
        shown = features_of(self.model)[:MOST_COLUMNS] if is_scaled(self.model) else []
        rows = (
            [
                self.numbers[i],
                *map(Feature.written, shown, in_units(self.model, self.X[i])),
                _point(self.X[i]),
                f"{self.y[i]:+d}",
                _number(abs(self.alpha_y[i])),
            ]
            for i in self.support
        )
        names = [feature.column if feature.time_scale else feature.name for feature in shown]
        yield from _first_rows(
            [Text("row"), *names, *map(Text, ["$x$", "$y$", r"$\alpha$"])], rows, len(self.support)
        )
        w = _without_rounding_error(self.model.coef_[0]) if self.linear else np.zeros(0)
        if self.linear:
            yield Text(r"They give $w = \sum_i \alpha_i y_i x_i$ = {w}.", w=_point(w))
        yield from self._intercept()
        if (squared := self.alpha_y @ self.sums) > 1e-12 * abs(self.alpha_y).sum():
            yield Text(r"The margin is $2/\lVert w\rVert$ = {margin}.", margin=_number(2 / np.sqrt(squared)))
        if self.linear and is_scaled(self.model):
            yield from self._weights_in_units(w)
        elif len(w) == 2 and w[1]:
            yield from self._lines(w)

    def _weights_in_units(self, w: np.ndarray) -> Iterator[Block]:
        w, b = weights_in_units(self.model, w, self.b)
        names = [Text("intercept"), *(feature.name for feature in features_of(self.model))]
        yield Text("These weights give the same score from the values in the table's units:")
        rows = ([name, significant(weight, 5)] for name, weight in zip(names, [b, *w], strict=True))
        yield from _first_rows([Text("term"), Text("weight")], rows, len(names))

    def _intercept(self) -> Iterator[Block]:
        free = self.support[abs(self.alpha_y[self.support]) < self.model.C]
        if not (len(free) and self.machine.converged):
            yield Text("The intercept is halfway between its bounds: $b$ = {b}.", b=_number(self.b))
            return
        i, known = free[0], r"w \cdot x" if self.linear else r"\sum_j \alpha_j y_j K(x_j, x)"
        yield Text(r"Row {row} has $0 < \alpha < C$, so it lies on its margin line:", row=self.numbers[i])
        difference = _sum([(self.y[i], ""), (-round(self.sums[i], 9), "")])
        yield Formula(f"b = y - {known} = {difference} = {latex(_number(self.b))}")

    def _lines(self, w: np.ndarray) -> Iterator[Block]:
        heights = {f: round((f - self.machine.b) / w[1], 9) for f in (-1, 0, 1)}
        lines = {f: _sum([(-w[0] / w[1], r"\,x_1"), (height, "")]) for f, height in heights.items()}
        rows = [[f"f = {f}", Text(f"$x_2 = {line}$")] for f, line in lines.items()]
        yield Table([Text("score"), Text("line")], rows)

    def check(self) -> Iterator[Block]:
        yield Step("Step 4. Check each row")
        exact = self.y * (self.sums + self.machine.b)
        signed, slack = exact.round(6), np.maximum(0, 1 - exact)
        names = [
            message("outside the margin"),
            message("on its margin line"),
            message("inside the margin"),
            message("on the boundary"),
        ]
        places = np.select(
            [signed > 1, signed == 1, signed > 0, signed == 0], names, message("misclassified")
        )
        rows = map(
            list, zip(self.numbers, map(decimal, signed), map(decimal, slack.round(6)), places, strict=True)
        )
        yield from _first_rows(
            [Text("row"), Text(r"$y\,f(x)$"), Text(r"slack $\xi$"), Text("position")], rows, len(signed)
        )
        half = self.alpha_y @ self.sums / 2
        primal, dual = half + (0 if self.hard else self.model.C * slack.sum()), abs(self.alpha_y).sum() - half
        primal, dual = (significant(float(f"{value:.8g}"), 5) for value in (primal, dual))
        yield Text(
            "The primal objective is {primal}, and the dual objective is {dual}. They are equal only at the solution.",
            primal=primal,
            dual=dual,
        )


@narrate_fit.register
def _fit(model: SVM) -> Document:
    blocks: list[Block] = []
    if len(model.machines_) > 1:
        blocks.append(
            Text("Each pair of classes has its own machine. The steps below are for the first pair.")
        )
        rows = (
            [*model.classes_[list(m.pair)], len(m.rows), np.count_nonzero(m.alpha_y)] for m in model.machines_
        )
        blocks += _first_rows(
            [Text("class -1"), Text("class +1"), Text("rows"), Text("support vectors")],
            rows,
            len(model.machines_),
        )
    working = Working(model)
    return document(blocks, working.problem(), working.first_steps(), working.solution(), working.check())


def _linear_score(model: SVM, x: np.ndarray) -> Iterator[Block]:
    w, x = weights_in_units(model, _without_rounding_error(model.coef_[0]), 0)[0], in_units(model, x)
    names = [feature.name for feature in features_of(model)]
    yield Step(r"Step 1. The terms of $w \cdot x$")
    weights = [significant(weight, 5) if is_scaled(model) else _number(weight) for weight in w]
    rows = zip(names, weights, map(_number, x), map(_number, w * x), strict=True)
    yield from _first_rows([Text("attribute"), Text("$w$"), Text("$x$"), Text("product")], rows, len(w))


def _kernel_score(model: SVM, x: np.ndarray) -> Iterator[Block]:
    yield Step("Step 1. Compare the observation with each support vector, the largest terms first")
    yield _kernel_formula(model.kernel_)
    alpha_y, K = model.alpha_y_[0], model.kernel_(model.support_vectors_, x[None])[:, 0]
    order = np.argsort(-abs(alpha_y * K).round(6), kind="stable")
    rows = (
        [model.support_[i] + 1, _number(alpha_y[i]), *map(decimal, np.round([K[i], alpha_y[i] * K[i]], 8))]
        for i in order
    )
    yield from _first_rows([Text("row"), Text(r"$\alpha y$"), Text("$K$"), Text("product")], rows, len(order))


def _two_classes(model: SVM, row: pd.DataFrame) -> Iterator[Block]:
    score, b, is_linear = model.decision_function(row)[0], model.intercept_[0], model.kernel_.name == "linear"
    b = round(weights_in_units(model, model.coef_[0], b)[1] if is_linear else b, 9)
    yield from (_linear_score if is_linear else _kernel_score)(model, matrix(row)[0])
    yield Step("Step 2. Add the products and the intercept")
    yield Formula(f"f(x) = {_sum([(round(score - b, 8), ''), (b, '')])} = {latex(_number(score))}")
    if score == 0:
        yield Text("The observation is on the boundary, and a tie goes to the first class.")
        return
    yield paragraph(
        [
            Text("The score is positive." if score > 0 else "The score is negative."),
            Text(
                "The observation is inside the margin."
                if round(abs(score), 6) < 1
                else "The observation is not inside the margin."
            ),
        ]
    )


def _vote(model: SVM, row: pd.DataFrame) -> Iterator[Block]:
    yield Step("Step 1. Each pair of classes has a machine, which votes by the sign of its score")
    pairs = [model.classes_[list(machine.pair)] for machine in model.machines_]
    rows = (
        [
            Text("{plus} (+) or {minus} (-)", plus=plus, minus=minus),
            _number(f),
            plus if f > 0 else minus if f < 0 else Text("half each"),
        ]
        for (minus, plus), f in zip(pairs, model.pair_scores(row)[0], strict=True)
    )
    yield from _first_rows([Text("machine"), Text("score"), Text("vote")], rows, len(pairs))
    yield Step("Step 2. Count the votes")
    (votes,), (sums,) = model.tally(row)
    yield Table(
        ["", *model.classes_], [[Text("votes"), *votes], [Text("sum of scores"), *map(decimal, sums)]]
    )
    if (votes == votes.max()).sum() > 1:
        yield Text(
            "The votes tie. The tied class with the largest sum of scores wins. "
            "If the sums also tie, the first class wins."
        )


@narrate_prediction.register
def _prediction(model: SVM, row: pd.DataFrame) -> Document:
    winner = model.predict(row)[0]
    steps = _two_classes if len(model.classes_) == 2 else _vote
    return document(steps(model, row), Text("The class is **{name}**.", name=winner), conclusion=winner)
