"""Data sets published by others. ``data/CREDITS.md`` gives their authors and licences."""

from functools import cache
from pathlib import Path

import pandas as pd

from dmlib.datasets.caching import built_once

DATA = Path(__file__).parent / "data"


@cache
def _stored(name: str) -> pd.DataFrame:
    return pd.read_csv(DATA / f"{name}.csv.gz")


def _read(name: str) -> pd.DataFrame:
    return _stored(name).copy()


@built_once
def churn() -> pd.DataFrame:
    """7043 customers of IBM's fictional telephone company; ``churn`` is "Yes" for those who left.

    ``tenure`` is in months and the charges in dollars. Eleven ``total_charges`` are missing.
    """
    flags = ["female", "senior_citizen", "partner", "dependents", "phone_service", "paperless_billing"]
    return _read("telco_churn").astype(dict.fromkeys(flags, bool))


def credit() -> pd.DataFrame:
    """4454 loans whose ``Status`` is "good" or "bad", with mixed columns and missing cells."""
    return _read("credit_data")


def default() -> pd.DataFrame:
    """10000 card holders, simulated by James and others; ``default`` is "Yes" for 333 of them."""
    return _read("default")


@built_once
def flights() -> pd.DataFrame:
    """28119 flights from LaGuardia (New York) to four airports in 2013, with the weather at the scheduled hour.

    ``date`` is a datetime, and ``sched_dep_time`` writes 6:30 as 630. The weather is in °F, miles an hour, inches
    and miles. Delays are in minutes, and 1101 flights have no ``arr_delay``. ``dep_delay`` is known only after
    departure. ``tailnum`` identifies the aircraft.
    """
    table = _read("flights_laguardia")
    return table.assign(date=pd.to_datetime(table["date"]))


def landsat() -> pd.DataFrame:
    """6435 satellite pixels in four bands, with their ground ``cover`` and the original ``split``."""
    return _read("landsat_pixels")


def penguins() -> pd.DataFrame:
    """344 penguins of three ``species``, measured at Palmer Station, with 19 missing cells."""
    return _read("penguins")


def shuttle() -> pd.DataFrame:
    """49097 readings of nine space-shuttle sensors; ``anomaly`` is 1 for 3511 of them."""
    return _read("shuttle_outliers")


def journey_baskets() -> pd.DataFrame:
    """11597 baskets of published retail data; ``item_ids`` lists rows of :func:`journey_items`."""
    baskets = _read("journey_baskets")
    return baskets.assign(
        timestamp=pd.to_datetime(baskets["timestamp"]),
        item_ids=[[int(item) for item in items.split()] for items in baskets["item_ids"]],
    )


def journey_items() -> pd.DataFrame:
    """2010 items by ``item_id``, each with a department, category and type. A name can have two parents."""
    return _read("journey_items").set_index("item_id")


def journey_households() -> pd.DataFrame:
    """One year of 2467 households by ``household_id``: recency, baskets and dollars by department."""
    return _read("journey_households").set_index("household_id")


def rosner() -> pd.DataFrame:
    """Rosner's 54 values for the generalised ESD test, in column ``x``."""
    return _read("rosner_esd")


def uranium() -> pd.DataFrame:
    """Eight mass-spectrometer measurements of a uranium isotope, in column ``x``."""
    return _read("grubbs_uranium")


def iris() -> pd.DataFrame:
    """Fisher's 150 irises of three ``species``, in centimetres, from scikit-learn's copy."""
    from sklearn.datasets import load_iris

    source = load_iris()
    columns = ["sepal_length", "sepal_width", "petal_length", "petal_width"]
    return pd.DataFrame(source.data, columns=columns).assign(species=source.target_names[source.target])


@built_once
def wine() -> pd.DataFrame:
    """Thirteen chemical measurements of 178 wines of ``cultivar`` A, B or C, from scikit-learn's copy."""
    from sklearn.datasets import load_wine

    source = load_wine(as_frame=True)
    return source.data.assign(cultivar=source.target.map(dict(enumerate("ABC"))))
