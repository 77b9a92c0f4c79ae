"""The working of a decision with costs: the model's own working, and then the expected cost of each prediction."""

from collections.abc import Iterator

import pandas as pd

from dmlib.classification.costs import MinimumCost
from dmlib.classification.trees.base import TreeClassifier
from dmlib.text.blocks import Block, Document, Step, Table, Text, document
from dmlib.text.notation import decimal, significant
from dmlib.worked.decisions import decision
from dmlib.worked.dispatch import narrate_fit, narrate_model, narrate_prediction
from dmlib.worked.trees import growth, rule_table


def _policy(model: MinimumCost) -> Iterator[Block]:
    yield Step("The decision uses the costs of the errors")
    yield Table(
        [Text("class"), Text("cost of misclassifying it")], zip(model.classes_, model.costs_, strict=True)
    )
    if len(model.classes_) == 2:
        costlier = int(model.costs_[1] >= model.costs_[0])
        yield Text(
            "The prediction is **{label}** when its probability is above {threshold}.",
            label=model.classes_[costlier],
            threshold=significant(model.costs_.min() / model.costs_.sum()),
        )
    else:
        yield Text("The prediction is the class whose probability, multiplied by its cost, is the largest.")


@narrate_fit.register
def _fit(model: MinimumCost) -> Document:
    if isinstance(model.estimator_, TreeClassifier):
        return document(growth(model.estimator_), _model(model), conclusion=model.rules())
    working = narrate_fit(model.estimator_)
    return document(working, _policy(model), conclusion=working.conclusion)


@narrate_model.register
def _model(model: MinimumCost) -> Document:
    if isinstance(model.estimator_, TreeClassifier):
        rules = model.rules()
        note = Text("A rule can have the lowest expected cost even if it misclassifies most of its rows.")
        notes = [note] * any(rule.right < rule.rows / 2 for rule in rules)
        return document(_policy(model), rule_table(rules), notes, conclusion=rules)
    summary = narrate_model(model.estimator_)
    return document(summary, _policy(model), conclusion=summary.conclusion)


@narrate_prediction.register
def _prediction(model: MinimumCost, row: pd.DataFrame) -> Document:
    *working, _decision_without_costs = narrate_prediction(model.estimator_, row).blocks
    probabilities, products = model.predict_proba(row)[0], model.scores(row)[0]
    lines = [
        [Text("probability"), *map(decimal, probabilities)],
        [Text("cost of misclassifying it"), *model.costs_],
        [Text("product"), *map(decimal, products)],
        [Text("expected cost of predicting it"), *map(decimal, products.sum() - products)],
    ]
    end = decision(model.classes_, products, Text("We choose the lowest expected cost."))
    return document(
        working,
        Step("Last step. Multiply each probability by its cost, and add the products of the other classes"),
        Table(["", *model.classes_], lines),
        end,
        conclusion=end.conclusion,
    )
