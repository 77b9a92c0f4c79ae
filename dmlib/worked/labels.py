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
    marked("recall"),
    marked("TP"),
    marked("TPR"),
    marked("FPR"),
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
# These are translated only one at a time. As the name of a column, a word such as "single" is the user's own.
SINGLE_NAMES = {
    # Linkages
    marked("single"),
    marked("complete"),
    marked("average"),
    marked("ward"),
    # The presentation's rubric
    marked("message"),
    marked("figures"),
    marked("uncertainty"),
    marked("delivery"),
    marked("questions"),
    # Simulated shapes
    marked("blobs"),
    marked("stretched"),
    marked("rings"),
    # What the rows of an exercise's table are
    marked("pump"),
    marked("model"),
    marked("flight"),
    marked("loan"),
    marked("unit"),
    # The titles of an exercise's data
    marked("mean A"),
    marked("mean B"),
    marked("first"),
    marked("second"),
    marked("train"),
    marked("test"),
    marked("samples"),
    marked("matrix"),
    marked("baskets"),
    marked("hidden"),
    # The parts of an exercise's answer
    marked("baseline"),
    marked("naive bayes"),
    marked("depth"),
    marked("leaves"),
    marked("full"),
    marked("pruned"),
    marked("raw"),
    marked("standardised"),
    marked("error"),
    marked("rounds"),
    marked("leaky"),
    marked("honest"),
    marked("cross validated"),
    marked("sizes"),
    marked("height"),
    marked("share"),
    marked("loadings"),
    marked("costs"),
    marked("external"),
    marked("stability"),
    marked("known"),
    marked("younger"),
    marked("older"),
    marked("claimed"),
    marked("kept"),
    marked("itemsets"),
    marked("rules"),
    marked("best lift"),
    marked("mined"),
    marked("held out"),
    marked("plane"),
    marked("loss"),
    marked("real 2"),
    marked("real 40"),
    marked("top score"),
    marked("tenure"),
    marked("placebo"),
}


def _name(name: Any) -> Any:
    return translated(name) if isinstance(name, str) and name in NAMES else name


def labelled(result: Any) -> Any:
    """A table, a series or one name, with the names that ``dmlib`` gives to results in the language in use.

    Use it only to display a result, since code reads the English names. In English it returns its argument.

    In a table it translates the columns' names, the titles of the axes and the values of a ``kind`` column.
    The rows' labels are kept, because they usually come from your data: ``table.rename(labelled)`` translates
    them. In a series it translates the labels and the name. True and False become the words for yes and no.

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
    if pd.api.types.is_bool(result):
        return translated("yes" if result else "no")
    if isinstance(result, pd.Series):
        return result.rename(_name).rename(_name(result.name)).rename_axis(index=_name)
    if isinstance(result, pd.DataFrame):
        if "kind" in list(result.columns):
            result = result.assign(kind=result["kind"].map(_name))
        if result.columns.name != "predicted":  # the columns of a confusion matrix are the user's classes
            result = result.rename(columns=_name)
        return result.rename_axis(index=_name, columns=_name)
    return translated(result) if isinstance(result, str) and result in SINGLE_NAMES else _name(result)
