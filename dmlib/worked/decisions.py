"""The sentence with which every classifier's working ends."""

import numpy as np

from dmlib.numerics import best_classes
from dmlib.text.blocks import Document, Text, document, paragraph


def decision(classes: np.ndarray, scores: np.ndarray, reason: Text) -> Document:
    """The sentence ``reason``, and then the class with the highest score, which is the conclusion."""
    best = classes[best_classes(scores)]
    if len(best) > 1:
        reason = Text(
            "These classes are tied: {classes}. We choose the first.", classes=", ".join(map(str, best))
        )
    return document(paragraph([reason, Text("The class is **{label}**.", label=best[0])]), conclusion=best[0])
