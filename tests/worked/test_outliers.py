import numpy as np

from dmlib import datasets
from dmlib.outliers import generalized_esd, grubbs
from dmlib.worked import explain


def test_grubbs_sets_the_statistic_against_its_critical_value():
    working = explain(grubbs(datasets.uranium(), side="high"))
    assert "G = 2.4688 exceeds 2.0317: the value 245.57 is an outlier" in str(working)
    assert "0.05/8" in str(working) and "\\" not in str(working) and working.conclusion is True
    assert "The p-value is 1.5e-07. This is the smallest level" in str(working)  # as in R


def test_a_negative_suspect_and_a_constant_sample():
    working = explain(grubbs([-4, 0, 1, 1, 2]))  # mean 0, variance 22/4
    assert "G = (0 - (-4))/2.34521 = 1.7056" in str(working) and working.conclusion is False
    assert "All the values are equal" in str(explain(grubbs([2, 2, 2])))


def test_esd_shows_the_rounds_and_counts_up_to_the_last_that_exceeds():
    working = explain(generalized_esd(datasets.rosner()))
    assert "| 1 | 2.3207 | 1.1829 | 6.01 |" in working.markdown()
    assert "| 1 | 3.119 | 3.159 | no |" in working.markdown()
    assert "there are 3 outliers: 6.01, 5.42, 5.34." in str(working) and working.conclusion == [53, 52, 51]
    assert "no outliers" in str(explain(generalized_esd(range(30))))


def test_many_rounds_are_cut_short():
    x = np.r_[np.linspace(-1, 1, 200), 10.0 * np.arange(1, 31)]
    working = explain(generalized_esd(x, 50))
    assert "first 12 of 50 lines" in str(working) and sorted(working.conclusion) == list(range(200, 230))
