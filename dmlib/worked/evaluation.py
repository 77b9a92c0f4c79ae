"""Worked solutions for a confusion matrix's measures, the ROC curve and the precision-recall curve."""

from collections.abc import Iterator

import numpy as np

from dmlib.evaluation import ROC, Outcomes, PrecisionRecall
from dmlib.text.blocks import Block, Document, Formula, Step, Table, Text, document
from dmlib.text.language import marked
from dmlib.text.notation import decimal, latex, ratio, significant
from dmlib.worked.dispatch import narrate_fit

MOST_ROWS = 16
DEFINITIONS = {
    "accuracy": (marked("accuracy"), marked("(TP + TN)/n")),
    "error_rate": (marked("error rate"), "(FP + FN)/n"),
    "sensitivity": (marked("sensitivity"), marked("TP/(TP + FN)")),
    "specificity": (marked("specificity"), marked("TN/(TN + FP)")),
    "precision": (marked("precision"), marked("TP/(TP + FP)")),
    "f1": ("F1", marked("2 TP/(2 TP + FP + FN)")),
}


@narrate_fit.register
def _measures(counts: Outcomes) -> Document:
    cells = [
        [Text("actual positive"), Text("TP = {count}", count=counts.tp), f"FN = {counts.fn}"],
        [Text("actual negative"), f"FP = {counts.fp}", Text("TN = {count}", count=counts.tn)],
    ]
    rows = [
        [
            *map(Text, DEFINITIONS[name]),
            ratio(part, whole),
            decimal(part / whole) if whole else Text("undefined"),
        ]
        for name, (part, whole) in counts.fractions().items()
    ]
    return document(
        Step("Step 1. Count the four outcomes, with {label} as the positive class", label=counts.positive),
        Table(["", Text("predicted positive"), Text("predicted negative")], cells),
        Step("Step 2. Compute each measure from the counts"),
        Text("The number of rows is n = {n}.", n=counts.tp + counts.fn + counts.fp + counts.tn),
        Table([Text("measure"), Text("definition"), Text("counts"), Text("value")], rows),
        conclusion=counts.measures(),
    )


def _threshold(curve: ROC, i: int) -> str:
    return significant(curve.thresholds[i], 6) if i else "∞"


def _points(curve: ROC) -> Iterator[Block]:
    size = len(curve.thresholds)
    shown = sorted({*np.linspace(0, size - 1, min(size, MOST_ROWS)).round().astype(int), curve.widest})
    differences = curve.tpr - curve.fpr
    rates = [[ratio(count[i], count[-1]) for i in shown] for count in (curve.tp, curve.fp)]
    yield Table(
        [Text("threshold"), Text("TPR"), Text("FPR"), Text("TPR − FPR")],
        zip([_threshold(curve, i) for i in shown], *rates, map(decimal, differences[shown]), strict=True),
    )
    if size > len(shown):
        yield Text("These are {shown} of the {total} thresholds.", shown=len(shown), total=size)


def _area(curve: ROC) -> Iterator[Block]:
    moves = np.flatnonzero(np.diff(curve.fp))
    negatives, above, tied = np.diff(curve.fp)[moves], curve.tp[moves], np.diff(curve.tp)[moves]
    pairs = negatives * (above + tied / 2)
    yield Text(
        "A pair is ordered correctly if the positive has a higher score than the negative. A tie counts as half."
    )
    if len(moves) <= MOST_ROWS:
        scores = [_threshold(curve, i + 1) for i in moves.tolist()]
        header = [
            Text("score"),
            Text("negatives"),
            Text("positives above"),
            Text("positives tied"),
            Text("correct pairs"),
        ]
        yield Table(header, zip(scores, negatives, above, tied, pairs, strict=True))
    yield Text(
        "There are {positives} × {negatives} pairs of a positive and a negative.",
        positives=curve.tp[-1],
        negatives=curve.fp[-1],
    )
    proportion = latex(ratio(pairs.sum(), curve.tp[-1] * curve.fp[-1]))
    yield Formula(rf"\text{{AUC}} = {proportion} = {decimal(curve.auc)}")


@narrate_fit.register
def _curve(curve: ROC) -> Document:
    return document(
        Step("Step 1. Use each score as the threshold, from the highest to the lowest"),
        Text(
            "The positive class is {positive}. A row is predicted positive if its score is at least the threshold. "
            "TPR is TP divided by the number of positives, {positives}. "
            "FPR is FP divided by the number of negatives, {negatives}.",
            positive=curve.positive,
            positives=curve.tp[-1],
            negatives=curve.fp[-1],
        ),
        _points(curve),
        Step("Step 2. KS is the largest TPR − FPR"),
        Text(
            "KS = **{ks}**, first reached at threshold {threshold}.",
            ks=decimal(curve.ks),
            threshold=_threshold(curve, curve.widest),
        ),
        Step("Step 3. AUC is the proportion of pairs that are ordered correctly"),
        _area(curve),
        conclusion={"auc": curve.auc, "ks": curve.ks},
    )


def _precision_and_recall(curve: PrecisionRecall) -> Iterator[Block]:
    size = len(curve.thresholds)
    shown = np.linspace(0, size - 1, min(size, MOST_ROWS)).round().astype(int)
    rows = [
        [significant(threshold, 6), tp, fp, ratio(tp, tp + fp), ratio(tp, curve.tp[-1])]
        for threshold, tp, fp in zip(curve.thresholds[shown], curve.tp[shown], curve.fp[shown], strict=True)
    ]
    yield Table([Text("threshold"), Text("TP"), "FP", Text("precision"), Text("recall")], rows)
    if size > len(shown):
        yield Text("These are {shown} of the {total} thresholds.", shown=len(shown), total=size)


def _average_precision(curve: PrecisionRecall) -> Iterator[Block]:
    new_positives = np.diff(curve.tp, prepend=0)
    increases = np.flatnonzero(new_positives)
    rows = [
        [
            significant(curve.thresholds[i], 6),
            ratio(new_positives[i], curve.tp[-1]),
            ratio(curve.tp[i], curve.tp[i] + curve.fp[i]),
            significant(new_positives[i] / curve.tp[-1] * curve.precision[i]),
        ]
        for i in increases[:MOST_ROWS]
    ]
    yield Table([Text("threshold"), Text("increase in recall"), Text("precision"), Text("product")], rows)
    if len(increases) > len(rows):
        yield Text(
            "These are the first {shown} of the {total} thresholds at which recall increases.",
            shown=len(rows),
            total=len(increases),
        )


@narrate_fit.register
def _precision_recall_curve(curve: PrecisionRecall) -> Document:
    return document(
        Step("Step 1. Use each score as the threshold, from the highest to the lowest"),
        Text(
            "The positive class is {positive}. A row is predicted positive if its score is at least the threshold. "
            "Precision is TP/(TP + FP), and recall is TP divided by the number of positives, {positives}.",
            positive=curve.positive,
            positives=curve.tp[-1],
        ),
        _precision_and_recall(curve),
        Step("Step 2. Where recall increases, multiply the increase by the precision"),
        _average_precision(curve),
        Step("Step 3. The average precision is the sum of the products"),
        Formula(rf"\text{{AP}} = {latex(significant(curve.average_precision))}"),
        Text(
            "A model that gives every row the same score has an average precision equal to the proportion of "
            "positives, {fraction} = {value}.",
            fraction=ratio(curve.tp[-1], curve.tp[-1] + curve.fp[-1]),
            value=significant(curve.prevalence),
        ),
        conclusion={"average_precision": curve.average_precision},
    )
