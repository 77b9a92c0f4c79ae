"""Finding the numbers that a lesson's text quotes, and those that its cells print."""

import re
from decimal import Decimal

import nbformat

from tests.support import ROOT

NUMBER = re.compile(r"(?<![\w.^])(\d+/\d+(?![\d.]\d)|(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?%?)")
NOT_RESULTS = re.compile(
    r"Reading time:\*\* about \d+|"  # test_lessons.py computes it
    r"<!--.*?-->|\]\([^)]*\)|https?://\S+|doi:\S+|AO-702|\b(?:19|20)\d\d(?![\d.,]\d)s?\b"
    r"|\b(?:aulas?|exercises?|slides?|sections?|chapters?|lectures?|figures?)\s+[\d.]+(?:(?:,\s+|\s+and\s+|\s+to\s+|\s+or\s+)[\d.]+)*",
    re.I | re.S,
)
SMALL = 10  # whole numbers up to this are counting words and parts of formulas


def numbers(text):
    text = re.sub(r"\\[dt]?frac\{(\d+)\}\{(\d+)\}", r" \1/\2 ", text).replace("{,}", ",").replace(r"\%", "%")
    return NUMBER.findall(text)


def value(number):
    """41.9% and 0.419 are one number, as are 5.000 and 5. A fraction is only ever itself."""
    if "/" in number:
        return number
    return Decimal(number.rstrip("%").replace(",", "")) / (100 if number.endswith("%") else 1)


def printed(cell):
    texts = [o.get("text", "") + o.get("data", {}).get("text/plain", "") for o in cell.outputs]
    return re.sub(r"^Figure: .*", "", "\n".join(texts), flags=re.M)  # alt text is written, not computed


def values_in(text):
    return {value(part) for number in numbers(text) for part in [number, *number.split("/")]}


def outputs_of(notebook):
    return " ".join(printed(cell) for cell in notebook.cells if cell.cell_type == "code")


def declared(source):
    """The premises that a cell declares, and those of its results from another lesson that this one really prints."""
    found = values_in(" ".join(re.findall(r"<!-- given:(.*?)-->", source, re.S)))
    for lesson, results in re.findall(r"<!-- from (\w+):(.*?)-->", source, re.S):
        (path,) = (ROOT / "lessons").glob(f"{lesson}_*.ipynb")
        found |= values_in(results) & values_in(outputs_of(nbformat.read(path, 4)))
    return found


def unsupported(notebook):
    """The numbers in the text that no cell prints, that no cell takes as input, and that are not declared."""
    code = " ".join(re.sub(r'"[^"\n]*"|#.*', " ", c.source) for c in notebook.cells if c.cell_type == "code")
    known, missing = values_in(code.replace("_", "") + " " + outputs_of(notebook)), []
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            allowed = known | declared(cell.source)
            for number in numbers(NOT_RESULTS.sub(" ", cell.source.partition("## Further reading")[0])):
                small = number == "1/2" or (number.isdigit() and int(number) <= SMALL)
                if not small and value(number) not in allowed:
                    missing.append(number)
    return missing
