import json
from pathlib import Path

import matplotlib
import pytest
from hypothesis import HealthCheck, settings

matplotlib.use("Agg")
settings.register_profile(
    "course",
    derandomize=True,
    max_examples=25,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("course")


@pytest.hookimpl(tryfirst=True)  # before -m selects the tests
def pytest_collection_modifyitems(items):
    for item in items:
        if {"browser", "site", "both_sites"} & set(getattr(item, "fixturenames", ())):
            item.add_marker("browser")


@pytest.fixture(scope="session")
def reference():
    """Reads a result computed with R, by the name of its file in tests/reference."""
    return lambda name: json.loads((Path(__file__).parent / "reference" / f"{name}.json").read_bytes())
