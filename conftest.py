import atexit
import os
import shutil
import tempfile

# Tests run side by side, one to a core, so more BLAS threads would only get in each other's way.
for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):
    os.environ.setdefault(variable, "1")

os.environ.pop("DMLIB_REPOSITORY", None)  # the tests that need an address set their own

# A handout remembers its checked answers in the user's cache folder, which the tests must leave alone.
os.environ["XDG_CACHE_HOME"] = tempfile.mkdtemp(prefix="dmlib-tests-")
atexit.register(shutil.rmtree, os.environ["XDG_CACHE_HOME"], ignore_errors=True)
