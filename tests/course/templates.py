"""Running a template without a target, with only its settings changed."""

from unittest.mock import patch

import matplotlib.pyplot as plt
import nbformat
import pandas as pd

from dmlib import plots
from tests.support import ROOT


def run_template(kind, code="", until="## Exporting", **settings):
    """The template's variables, after ``code`` and ``settings`` are added to its first code cell."""
    cells = nbformat.read(ROOT / "lessons" / "project" / f"{kind}_template.ipynb", 4).cells
    stop = next(i for i, cell in enumerate(cells) if cell.source.startswith(until))
    first, *others = [cell.source for cell in cells[:stop] if cell.cell_type == "code"]
    names = {}
    exec(first, names)
    known = set(names)
    exec(code, names)
    names |= settings
    assert set(names) == known, "a setting that the template does not have"
    options = pd.option_context("display.max_rows", 60, "display.max_colwidth", 50)
    with plt.rc_context(), options, patch.object(plots, "show", lambda alt: plt.close()):
        for source in others:
            exec(source, names)
    return names
