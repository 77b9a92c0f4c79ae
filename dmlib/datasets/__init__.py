"""The course's data, and the readers for your own files."""

from dmlib.datasets.photograph import photo
from dmlib.datasets.published import (
    churn,
    credit,
    default,
    flights,
    iris,
    journey_baskets,
    journey_households,
    journey_items,
    landsat,
    penguins,
    rosner,
    shuttle,
    uranium,
    wine,
)
from dmlib.datasets.shapes import shape
from dmlib.datasets.simulated import new_pixel, new_signal, pixels, radar
from dmlib.datasets.skin import fetch_skin
from dmlib.datasets.small import buys_computer, five_objects, svm_points, tennis, tenure
from dmlib.datasets.splitting import split
from dmlib.tables.baskets import read_baskets
from dmlib.tables.inspection import audit, screen
from dmlib.tables.reading import read_table

__all__ = [
    "audit",
    "buys_computer",
    "churn",
    "credit",
    "default",
    "fetch_skin",
    "five_objects",
    "flights",
    "iris",
    "journey_baskets",
    "journey_households",
    "journey_items",
    "landsat",
    "new_pixel",
    "new_signal",
    "penguins",
    "photo",
    "pixels",
    "radar",
    "read_baskets",
    "read_table",
    "rosner",
    "screen",
    "shape",
    "shuttle",
    "split",
    "svm_points",
    "tennis",
    "tenure",
    "uranium",
    "wine",
]
