"""A committee of any classifiers: the mode of their answers, or the mean of their probabilities (aula 7)."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone
from sklearn.utils import get_tags

from dmlib.classification.base import Classifier
from dmlib.numerics import shares_of
from dmlib.text.messages import message
from dmlib.validation import TableLike, check_choice, checked_weights, class_codes, mixed_input


class Voting(Classifier):
    r"""Chooses the class with the largest :math:`\sum_m w_m v_m(c) / \sum_m w_m` over the members :math:`m`.

    ``estimators`` is a list of (name, classifier) pairs, and a copy of each is fitted to the same rows.
    With ``voting="hard"``, :math:`v_m(c)` is 1 for the member's class and 0 for the others, which gives the
    mode. With ``voting="soft"`` it is the member's probability, which gives the mean. ``weights``, one for each
    member, makes either a weighted one. A tie goes to the class that comes first in ``classes_``.
    In a grid search, ``"CART__max_depth"`` is a parameter of the member named CART, and ``"CART"`` is the member.

    >>> from dmlib.classification import ID3, DecisionTree, NaiveBayes, Voting
    >>> from dmlib.datasets import tennis
    >>> X, y = tennis().drop(columns="play"), tennis()["play"]
    >>> committee = Voting([("Bayes", NaiveBayes()), ("ID3", ID3()), ("CART", DecisionTree())], weights=[2, 1, 1])
    >>> committee.fit(X, y).predict_proba(X[:1])
    array([[1., 0.]])
    """

    def __init__(
        self,
        estimators: Sequence[tuple[str, BaseEstimator]],
        voting: str = "hard",
        weights: ArrayLike | None = None,
    ) -> None:
        self.estimators = estimators
        self.voting = voting
        self.weights = weights

    def fit(self, X: TableLike, y: ArrayLike) -> Self:
        """Fit a copy of each member. They are kept by name in ``named_estimators_``."""
        check_choice("voting", self.voting, ["hard", "soft"])
        members = self._checked_members()
        for name, model in members.items():
            if self.voting == "soft" and not hasattr(model, "predict_proba"):
                raise ValueError(
                    message("{name!r} gives no probabilities to average: use voting='hard'.", name=name)
                )
        self.weights_ = shares_of(checked_weights("weights", self.weights, len(members)))
        self.classes_, codes = class_codes(y, len(mixed_input(self, X, fitting=True)))
        self.named_estimators_ = {name: clone(m).fit(X, self.classes_[codes]) for name, m in members.items()}
        return self

    def opinions(self, X: TableLike) -> np.ndarray:
        """What each member gives to each class for each row, in an array of members × rows × classes."""
        mixed_input(self, X, fitting=False)
        members = self.named_estimators_.values()
        if self.voting == "soft":
            return np.array([model.predict_proba(X) for model in members])
        return np.array([np.asarray(model.predict(X))[:, None] == self.classes_ for model in members], float)

    def predict_proba(self, X: TableLike) -> np.ndarray:
        """The weighted mean of the members' opinions. In a hard vote, that is each class's proportion of the votes."""
        opinions = self.opinions(X)
        return np.tensordot(self.weights_, opinions, axes=1)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters. With ``deep``, also each member by its name, and its parameters as ``name__parameter``."""
        parameters = super().get_params(deep=False)
        if deep:
            for name, model in self._tunable_members().items():
                parameters[name] = model
                parameters |= {f"{name}__{key}": value for key, value in model.get_params().items()}
        return parameters

    def set_params(self, **parameters: Any) -> Self:
        """Set any of the parameters that :meth:`get_params` lists."""
        self.estimators = parameters.pop("estimators", self.estimators)
        replacements = {name: parameters.pop(name) for name in self._tunable_members() if name in parameters}
        if replacements:
            self.estimators = [(name, replacements.get(name, model)) for name, model in self.estimators]
        return super().set_params(**parameters)

    def _members(self) -> dict[str, BaseEstimator]:
        pairs = self.estimators if isinstance(self.estimators, list | tuple) else []
        pairs = [pair for pair in pairs if isinstance(pair, tuple | list) and len(pair) == 2]
        return {name: model for name, model in pairs if hasattr(model, "fit")}

    def _checked_members(self) -> dict[str, BaseEstimator]:
        members = self._members()
        if not members or len(members) < len(self.estimators):
            raise ValueError(
                message("estimators must be a list of (name, classifier) pairs, with different names.")
            )
        return members

    def _tunable_members(self) -> dict[str, BaseEstimator]:
        """The members whose names cannot be mistaken for a parameter."""
        own = super().get_params(deep=False)
        return {
            name: model
            for name, model in self._members().items()
            if name not in own and "__" not in str(name)
        }

    def _allows_missing_values(self) -> bool:
        return all(get_tags(model).input_tags.allow_nan for model in self._members().values())
