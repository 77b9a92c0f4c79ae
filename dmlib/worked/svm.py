"""Fitting a support vector machine, step by step: its problem, SMO's first steps and the solution."""

from collections.abc import Iterator
from itertools import takewhile

import numpy as np

from dmlib.classification.svm import SVM
from dmlib.features import Feature
from dmlib.text.blocks import Block, Document, Formula, Step, Table, Text, document
from dmlib.text.messages import message
from dmlib.text.notation import decimal, latex, significant
from dmlib.worked.dispatch import narrate_fit
from dmlib.worked.svm_parts import first_rows, kernel_formula, latex_sum, number, without_rounding_error
from dmlib.worked.units import features_of, in_units, is_scaled, weights_in_units

MOST_COLUMNS = 4
MOST_STEPS = 4


def _point(x: np.ndarray) -> str:
    return "(" + ", ".join([*map(number, x[:MOST_COLUMNS]), *["…"] * (len(x) > MOST_COLUMNS)]) + ")"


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
        penalty = "" if self.hard else rf" + {latex(number(self.model.C))} \cdot \sum_i \xi_i"
        yield Formula(r"\frac{1}{2}\lVert w\rVert^2" + penalty)
        if not self.hard:
            yield Text(r"Every slack must satisfy $\xi_i \ge 0$.")
        if self.linear and self.X.shape[1] <= MOST_COLUMNS:
            yield Text("Each row gives one constraint:")
            constraints = map(self._constraint, range(len(self.X)))
            yield from first_rows([Text("row"), Text("constraint")], constraints, len(self.X))
            return
        yield Text("Each of the {count} rows gives one constraint:", count=len(self.X))
        yield Formula(r"y_i f(x_i) \ge 1" + ("" if self.hard else r" - \xi_i"))
        if not self.linear:
            yield Text("The score $f$ uses this kernel:")
            yield kernel_formula(self.kernel)

    def _constraint(self, i: int) -> list[object]:
        score = latex_sum((value, rf"\,w_{j + 1}") for j, value in enumerate(self.X[i]))
        slack = "" if self.hard else rf" - \xi_{{{self.numbers[i]}}}"
        return [self.numbers[i], Text(rf"${'-' if self.y[i] < 0 else '+'}({score} + b) \ge 1{slack}$")]

    def first_steps(self) -> Iterator[Block]:
        yield Step("Step 2. The first steps of SMO on the dual problem")
        yield Text(
            r"Every multiplier $\alpha$ starts at 0. Each step chooses two rows, $i$ and $j$. "
            r"Let $b_i$ be the intercept that puts row $i$ on its margin line. "
            r"The difference $b_i - b_j$ measures how much the pair violates the KKT conditions. "
            r"The squared distance between the two rows is $\eta$. The step adds $t = (b_i - b_j)/\eta$ to "
            r"$\alpha_i y_i$, and subtracts $t$ from $\alpha_j y_j$. "
            "The step is shorter if a multiplier reaches 0 or $C$ first."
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
        multipliers = ", ".join(map(number, abs(after[pair])))
        return [", ".join(map(str, self.numbers[pair])), *map(number, values), multipliers]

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
                number(abs(self.alpha_y[i])),
            ]
            for i in self.support
        )
        names = [feature.column if feature.time_scale else feature.name for feature in shown]
        yield from first_rows(
            [Text("row"), *names, *map(Text, ["$x$", "$y$", r"$\alpha$"])], rows, len(self.support)
        )
        w = without_rounding_error(self.model.coef_[0]) if self.linear else np.zeros(0)
        if self.linear:
            yield Text(r"They give $w = \sum_i \alpha_i y_i x_i$ = {w}.", w=_point(w))
        yield from self._intercept()
        if (squared := self.alpha_y @ self.sums) > 1e-12 * abs(self.alpha_y).sum():
            yield Text(r"The margin is $2/\lVert w\rVert$ = {margin}.", margin=number(2 / np.sqrt(squared)))
        if self.linear and is_scaled(self.model):
            yield from self._weights_in_units(w)
        elif len(w) == 2 and w[1]:
            yield from self._lines(w)

    def _weights_in_units(self, w: np.ndarray) -> Iterator[Block]:
        w, b = weights_in_units(self.model, w, self.b)
        names = [Text("intercept"), *(feature.name for feature in features_of(self.model))]
        yield Text("These weights give the same score from the values in the table's units:")
        rows = ([name, significant(weight, 5)] for name, weight in zip(names, [b, *w], strict=True))
        yield from first_rows([Text("term"), Text("weight")], rows, len(names))

    def _intercept(self) -> Iterator[Block]:
        free = self.support[abs(self.alpha_y[self.support]) < self.model.C]
        if not (len(free) and self.machine.converged):
            yield Text("The intercept is halfway between its bounds: $b$ = {b}.", b=number(self.b))
            return
        i, known = free[0], r"w \cdot x" if self.linear else r"\sum_j \alpha_j y_j K(x_j, x)"
        yield Text(r"Row {row} has $0 < \alpha < C$, so it lies on its margin line:", row=self.numbers[i])
        difference = latex_sum([(self.y[i], ""), (-round(self.sums[i], 9), "")])
        yield Formula(f"b = y - {known} = {difference} = {latex(number(self.b))}")

    def _lines(self, w: np.ndarray) -> Iterator[Block]:
        heights = {f: round((f - self.machine.b) / w[1], 9) for f in (-1, 0, 1)}
        lines = {f: latex_sum([(-w[0] / w[1], r"\,x_1"), (height, "")]) for f, height in heights.items()}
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
        yield from first_rows(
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
        blocks += first_rows(
            [Text("class -1"), Text("class +1"), Text("rows"), Text("support vectors")],
            rows,
            len(model.machines_),
        )
    working = Working(model)
    return document(blocks, working.problem(), working.first_steps(), working.solution(), working.check())
