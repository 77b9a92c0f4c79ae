"""Personal exercises: what a notebook uses (``Practice``, ``Handout``), and what a bank is written with."""

from dmlib.exercises.data import Data
from dmlib.exercises.forms import (
    Choice,
    DictOf,
    Label,
    ListOf,
    Number,
    Partition,
    Record,
    SetOf,
    UpToSign,
    Whole,
)
from dmlib.exercises.handout import Handout
from dmlib.exercises.kinds import Analyse, ByHand, Explain, Implement, require
from dmlib.exercises.sampling import sample_rows
from dmlib.exercises.workbooks import Practice

__all__ = [
    "Analyse",
    "ByHand",
    "Choice",
    "Data",
    "DictOf",
    "Explain",
    "Handout",
    "Implement",
    "Label",
    "ListOf",
    "Number",
    "Partition",
    "Practice",
    "Record",
    "SetOf",
    "UpToSign",
    "Whole",
    "require",
    "sample_rows",
]
