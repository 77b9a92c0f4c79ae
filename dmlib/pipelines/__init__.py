"""Reading a fitted scikit-learn pipeline in the columns, categories and units of the user's table."""

from dmlib.pipelines.naming import readable

__all__ = ["readable"]
