"""Running a template, with only its settings changed."""

import re
from pathlib import Path
from unittest.mock import patch

import matplotlib.pyplot as plt
import nbformat
import pandas as pd

from dmlib import plots
from tests.support import ROOT


def filled_in(kind, **settings):
    """The template, with the line that sets each of these names changed."""
    notebook = nbformat.read(ROOT / "lessons" / "project" / f"{kind}_template.ipynb", 4)
    for name, value in settings.items():
        line = re.compile(rf"^{name} = .*", re.M)
        (cell,) = [cell for cell in notebook.cells if cell.cell_type == "code" and line.search(cell.source)]
        cell.source = cell.source.replace(line.search(cell.source)[0], f"{name} = {value!r}")
    return notebook


def run_template(kind, code="", until="## Export the", **settings):
    """The template's variables, run without a kernel up to a heading, with ``code`` added to its first code cell."""
    cells = filled_in(
        kind, **{name: str(v) if isinstance(v, Path) else v for name, v in settings.items()}
    ).cells
    stop = next(i for i, cell in enumerate(cells) if cell.source.startswith(until))
    first, *others = [cell.source for cell in cells[:stop] if cell.cell_type == "code"]
    names = {}
    exec(first, names)
    known = set(names)
    exec(code, names)
    assert set(names) == known, "a setting that the template does not have"
    options = pd.option_context("display.max_rows", 60, "display.max_colwidth", 50)
    with plt.rc_context(), options, patch.object(plots, "show", lambda alt: plt.close()):
        for source in others:
            exec(source, names)
    return names
