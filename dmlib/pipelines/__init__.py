"""Reading a fitted scikit-learn pipeline in the columns, categories and units of the user's table."""

from dmlib.pipelines.naming import readable
from dmlib.pipelines.times import TimesAsNumbers

__all__ = ["TimesAsNumbers", "readable"]
