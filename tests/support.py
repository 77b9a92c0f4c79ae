import os
import re
import shutil
from importlib import import_module
from pathlib import Path

import pytest
from sklearn.utils.estimator_checks import check_estimator

ROOT = Path(__file__).parent.parent


def need(available, reason):
    """Skip a test whose system program is missing on a user's machine. In CI, that is a failure."""
    if not available:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def need_program(name):
    need(shutil.which(name), f"{name} is not on the PATH.")


def assert_follows_scikit_learn(model, exceptions=None):
    """The model passes check_estimator, but for the exceptions: {check's name: reason}. They must really fail."""
    results = check_estimator(model, on_fail=None, on_skip=None)
    failed = {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
    assert failed.keys() == (exceptions or {}).keys(), failed


def public_objects():
    """The module, the name and the value of everything that the API pages list."""
    pages = "".join(page.read_text(encoding="utf-8") for page in sorted((ROOT / "book" / "api").glob("*.md")))
    for module in map(import_module, re.findall(r"automodule:: (\S+)", pages)):
        own = [
            name
            for name, value in vars(module).items()
            if getattr(value, "__module__", "") == module.__name__
        ]
        for name in getattr(module, "__all__", own):
            if not name.startswith("_"):
                yield module.__name__, name, getattr(module, name)
