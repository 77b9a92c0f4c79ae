"""The tables that are small enough to work by hand."""

from io import StringIO

import pandas as pd


def _table(text: str) -> pd.DataFrame:
    return pd.read_csv(StringIO(text), sep=r"\s+")


def tennis() -> pd.DataFrame:
    """Quinlan's 14 mornings: ``play`` is "P" when the weather suited a game, and "N" when it did not."""
    return _table("""
        outlook  temperature humidity windy play
        sunny    hot         high     false N
        sunny    hot         high     true  N
        overcast hot         high     false P
        rain     mild        high     false P
        rain     cool        normal   false P
        rain     cool        normal   true  N
        overcast cool        normal   true  P
        sunny    mild        high     false N
        sunny    cool        normal   false P
        rain     mild        normal   false P
        sunny    mild        normal   true  P
        overcast mild        high     true  P
        overcast hot         normal   false P
        rain     mild        high     true  N
    """)  # not for users


def buys_computer() -> pd.DataFrame:
    """Han and Kamber's 14 customers, and whether each ``buys`` a computer."""
    return _table("""
        age    income student credit    buys
        <=30   high   no      fair      no
        <=30   high   no      excellent no
        31..40 high   no      fair      yes
        >40    medium no      fair      yes
        >40    low    yes     fair      yes
        >40    low    yes     excellent no
        31..40 low    yes     excellent yes
        <=30   medium no      fair      no
        <=30   low    yes     fair      yes
        >40    medium yes     fair      yes
        <=30   medium yes     excellent yes
        31..40 medium no      excellent yes
        31..40 high   yes     fair      yes
        >40    medium no      excellent no
    """)  # not for users


def svm_points(separable: bool = True) -> pd.DataFrame:
    """Eight points with ``y`` of -1 or +1. With ``separable=False``, the point (4, 8) changes to -1."""
    return pd.DataFrame(
        {
            "x1": [4, 6, 3, 5, 6, 4, 5, 3],
            "x2": [5, 6, 4, 6, 9, 8, 8, 7],
            "y": [-1, -1, -1, -1, 1, 1 if separable else -1, 1, 1],
        }
    )


def tenure() -> pd.DataFrame:
    """Ten lecturers and whether each is ``tenured``; ``split`` marks six to train on and four to test."""
    return _table("""
        rank      years tenured split
        assistant 3     no      train
        assistant 7     yes     train
        professor 2     yes     train
        associate 7     yes     train
        assistant 6     no      train
        associate 3     no      train
        assistant 2     no      test
        associate 7     no      test
        professor 5     yes     test
        assistant 7     yes     test
    """)  # not for users


def five_objects() -> pd.DataFrame:
    """The dissimilarities between five objects, a to e, as a square table."""
    return _table("""
           a  b  c  d  e
        a  0  2  6 10  9
        b  2  0  5  9  8
        c  6  5  0  4  5
        d 10  9  4  0  3
        e  9  8  5  3  0
    """)
