"""The two running cases. The programme's originals are not public, so both are simulated.

The draws use ``RandomState`` and a Cholesky factor, which give the same rows under every NumPy version.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from dmlib.datasets.caching import built_once

# For PRF, FREQ and PW: the means, the standard deviations, and the correlations
# of PRF with FREQ, of PRF with PW and of FREQ with PW.
EMITTERS = {
    "A": ([2940, 313, 8.3], [150, 11, 0.9], [0.80, -0.45, -0.30]),
    "B": ([3170, 318, 9.2], [130, 9, 0.6], [-0.70, 0.35, -0.20]),
    "C": ([3100, 335, 8.2], [260, 8, 1.3], [0.35, 0.70, 0.20]),
}
PIXEL_COUNTS = {"yes": 3105, "no": 11895}


def _normal(rng: np.random.RandomState, mean: ArrayLike, covariance: np.ndarray, n: int) -> np.ndarray:
    return rng.standard_normal((n, 3)) @ np.linalg.cholesky(covariance).T + np.asarray(mean)


def _shuffled(rng: np.random.RandomState, parts: list[pd.DataFrame]) -> pd.DataFrame:
    rows = pd.concat(parts)
    return rows.iloc[rng.permutation(len(rows))].reset_index(drop=True)


@built_once
def radar() -> pd.DataFrame:
    """3000 simulated radar signals, 1000 from each ``emitter`` A, B and C.

    ``PRF`` is the pulse repetition frequency (Hz), ``FREQ`` the carrier frequency (MHz) and ``PW`` the pulse
    width (µs). Each class is Gaussian with a covariance of its own, and the classes overlap.
    """
    rng = np.random.RandomState(702)
    parts = []
    for emitter, (mean, sd, (a, b, c)) in EMITTERS.items():
        covariance = np.outer(sd, sd) * [[1, a, b], [a, 1, c], [b, c, 1]]
        rows = pd.DataFrame(_normal(rng, mean, covariance, 1000), columns=["PRF", "FREQ", "PW"])
        parts.append(rows.assign(emitter=emitter))
    return _shuffled(rng, parts).round({"PRF": 0, "FREQ": 1, "PW": 2})


def new_signal() -> pd.DataFrame:
    """The radar case's new observation, as one row."""
    return pd.DataFrame({"PRF": [3060.0], "FREQ": [322.0], "PW": [8.7]})


def pixels() -> pd.DataFrame:
    """15000 simulated pixels with ``B``, ``G`` and ``R`` from 0 to 255; ``skin`` is "yes" for 3105.

    They are drawn from Gaussian mixtures that summarise the UCI Skin Segmentation set.
    """
    rng = np.random.RandomState(702)
    mixtures = json.loads((Path(__file__).parent / "data" / "pixel_mixture.json").read_bytes())
    parts = []
    for skin, count in PIXEL_COUNTS.items():
        weights = np.array([component["weight"] for component in mixtures[skin]])
        drawn = rng.choice(len(weights), size=count, p=weights / weights.sum())
        for k, component in enumerate(mixtures[skin]):
            colours = _normal(
                rng, component["mean"], np.array(component["covariance"]), int((drawn == k).sum())
            )
            rows = pd.DataFrame(colours.round().clip(0, 255).astype("int64"), columns=["B", "G", "R"])
            parts.append(rows.assign(skin=skin))
    return _shuffled(rng, parts)


def new_pixel() -> pd.DataFrame:
    """The pixel case's new observation, as one row."""
    return pd.DataFrame({"B": [90], "G": [122], "R": [198]})
