"""A photograph, for clustering its colours."""

import numpy as np


def photo() -> np.ndarray:
    """A pavilion above a lake: 427 × 640 pixels, each with red, green and blue from 0 to 255.

    This is scikit-learn's ``china.jpg``, by the Flickr user danielbuechele, under the licence CC BY 2.0:
    https://www.flickr.com/photos/danielbuechele/6061409035/

    >>> from dmlib.datasets import photo
    >>> photo().shape
    (427, 640, 3)
    """
    from sklearn.datasets import load_sample_image

    return np.array(load_sample_image("china.jpg"))
