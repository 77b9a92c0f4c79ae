"""Classifiers. Each follows scikit-learn's conventions: ``fit``, then ``predict`` or ``predict_proba``."""

from dmlib.classification.adaboost import AdaBoost
from dmlib.classification.bagging import Bagging
from dmlib.classification.costs import MinimumCost
from dmlib.classification.discriminant import LinearDiscriminant, QuadraticDiscriminant
from dmlib.classification.forest import RandomForest
from dmlib.classification.knn import KNN
from dmlib.classification.linear import LeastSquaresClassifier
from dmlib.classification.logistic import LogisticRegression, SeparationWarning
from dmlib.classification.mlp import MLP
from dmlib.classification.naive_bayes import NaiveBayes
from dmlib.classification.network import Network
from dmlib.classification.svm import SVM
from dmlib.classification.trees.cart import DecisionTree
from dmlib.classification.trees.chaid import CHAID
from dmlib.classification.trees.id3 import ID3
from dmlib.classification.trees.impurity import entropy, gini, misclassification
from dmlib.classification.trees.rules import Condition, Rule
from dmlib.classification.voting import Voting

__all__ = [
    "AdaBoost",
    "Bagging",
    "CHAID",
    "Condition",
    "DecisionTree",
    "ID3",
    "KNN",
    "LeastSquaresClassifier",
    "LinearDiscriminant",
    "LogisticRegression",
    "MLP",
    "MinimumCost",
    "NaiveBayes",
    "Network",
    "QuadraticDiscriminant",
    "RandomForest",
    "Rule",
    "SVM",
    "SeparationWarning",
    "Voting",
    "entropy",
    "gini",
    "misclassification",
]
