import atexit
import os
import shutil
import tempfile

# Tests run side by side, one to a core, so more BLAS threads would only get in each other's way.
for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):
    os.environ.setdefault(variable, "1")

os.environ.pop("DMLIB_REPOSITORY", None)  # the tests that need an address set their own
os.environ.pop("DMLIB_LANGUAGE", None)  # and so do those that need a language

# A handout remembers its checked answers in the user's cache folder, which the tests must leave alone.
os.environ["XDG_CACHE_HOME"] = tempfile.mkdtemp(prefix="dmlib-tests-")
atexit.register(shutil.rmtree, os.environ["XDG_CACHE_HOME"], ignore_errors=True)


def pytest_collection_modifyitems(items):
    """An example on the API pages starts with no names defined, as it does for a reader who pastes it."""
    doctests = [item.dtest for item in items if hasattr(item, "dtest")]
    if doctests:
        from tests.support import public_objects

        # A class's page also shows the methods that it inherits.
        shown = [base for _, _, value in public_objects() for base in getattr(value, "__mro__", [value])]
        names = tuple(f"{value.__module__}.{value.__qualname__}." for value in shown if callable(value))
        for doctest in doctests:
            if f"{doctest.name}.".startswith(names):
                doctest.globs = {"__name__": "__main__"}
