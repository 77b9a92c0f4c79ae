"""The names in results, for display. Programs read these names, so the results themselves keep them in English."""

from typing import Any

import pandas as pd

from dmlib.text.language import language, marked, translated

NAMES = {
    # Intervals and summaries
    marked("estimate"),
    marked("value"),
    marked("low"),
    marked("high"),
    marked("min"),
    marked("median"),
    marked("mean"),
    marked("max"),
    marked("row"),
    marked("rows"),
    marked("All"),
    # The audit of a table
    marked("kind"),
    marked("missing"),
    marked("distinct"),
    marked("likely codes"),
    marked("number"),
    marked("category"),
    marked("date"),
    marked("constant"),
    marked("numbers and text"),
    marked("identifier"),
    # Models
    marked("term"),
    marked("coefficient"),
    marked("standard error"),
    marked("p-value"),
    marked("odds ratio"),
    marked("alpha"),
    marked("output"),
    # Evaluation
    marked("actual"),
    marked("predicted"),
    marked("threshold"),
    marked("accuracy"),
    marked("error_rate"),
    marked("sensitivity"),
    marked("specificity"),
    marked("precision"),
    # Clusters
    marked("cluster"),
    marked("clusters"),
    marked("width"),
    marked("silhouette"),
    marked("smallest"),
    marked("twins"),
    marked("twins_sd"),
    marked("excess"),
    # Outliers
    marked("alarms"),
    marked("rate"),
    marked("shifted"),
    marked("mixed"),
    # Association rules
    marked("support"),
    marked("confidence"),
    marked("leverage"),
    marked("conviction"),
    marked("confirmed"),
    # The days of the week and the months, as pandas names them
    marked("Monday"),
    marked("Tuesday"),
    marked("Wednesday"),
    marked("Thursday"),
    marked("Friday"),
    marked("Saturday"),
    marked("Sunday"),
    marked("January"),
    marked("February"),
    marked("March"),
    marked("April"),
    marked("May"),
    marked("June"),
    marked("July"),
    marked("August"),
    marked("September"),
    marked("October"),
    marked("November"),
    marked("December"),
    # The report's rubric
    marked("problem"),
    marked("objectives"),
    marked("preprocessing"),
    marked("test set"),
    marked("method"),
    marked("evaluation"),
    marked("conclusions"),
}


def labelled(result: Any) -> Any:
    """A table, a series or one name, with the names that ``dmlib`` gives to results in the language in use.

    Use it only to display a result, since code reads the English names. In English it returns its argument.

    In a table it translates the columns' names, the titles of the axes and the values of a ``kind`` column.
    The rows' labels are kept, because they usually come from your data: ``table.rename(labelled)`` translates
    them. In a series it translates the labels and the name.

    >>> import pandas as pd
    >>> from dmlib import use_language
    >>> from dmlib.worked import labelled
    >>> use_language("pt_BR")
    >>> labelled(pd.DataFrame({"accuracy": [0.9], "precision": [0.7]}, index=["kNN"]))
         acurácia  precisão
    kNN       0.9       0.7
    >>> use_language("en")
    """
    if language() == "en":
        return result
    if isinstance(result, pd.Series):
        return result.rename(labelled).rename(labelled(result.name)).rename_axis(index=labelled)
    if isinstance(result, pd.DataFrame):
        if "kind" in list(result.columns):
            result = result.assign(kind=result["kind"].map(labelled))
        if result.columns.name != "predicted":  # the columns of a confusion matrix are the user's classes
            result = result.rename(columns=labelled)
        return result.rename_axis(index=labelled, columns=labelled)
    return translated(result) if isinstance(result, str) and result in NAMES else result
