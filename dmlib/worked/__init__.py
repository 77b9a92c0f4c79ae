"""Worked solutions: :func:`explain` turns a fitted model into the steps that lead to its result."""

from dmlib.text.blocks import Code, Document, Formula, Step, Table, Text, document
from dmlib.worked.dispatch import describe, explain
from dmlib.worked.labels import labelled

__all__ = [
    "Code",
    "Document",
    "Formula",
    "Step",
    "Table",
    "Text",
    "describe",
    "document",
    "explain",
    "labelled",
]
