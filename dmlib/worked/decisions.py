"""The sentence with which every classifier's working ends."""

import numpy as np

from dmlib.numerics import best_classes
from dmlib.text.blocks import Document, Text, document


def decision(classes: np.ndarray, scores: np.ndarray, reason: str = "The largest score decides") -> Document:
    """The class with the highest score, with a word on any tie. That class is its conclusion."""
    winners = classes[best_classes(scores)]
    sentence = Text(reason + ": the class is **{}**.", winners[0])
    if len(winners) > 1:
        tied = " and ".join(map(str, winners))
        sentence = Text("{} tie, and a tie goes to the first: the class is **{}**.", tied, winners[0])
    return document(sentence, conclusion=winners[0])
