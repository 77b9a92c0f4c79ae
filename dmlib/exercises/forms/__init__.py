"""The forms that an answer can take, and when two answers of one form are the same.

``read`` turns whatever a student gave into plain JSON data, and gives the same again when applied twice.
Only such data is ever compared, so an object that claims to equal everything gains nothing.
"""

from typing import Any

from dmlib.exercises.forms.base import Form, FormError, map_forms
from dmlib.exercises.forms.choice import WHOLE_ANSWER, Choice, choices_in
from dmlib.exercises.forms.several import LETTERS, DictOf, ListOf, Partition, Record, SetOf, UpToSign
from dmlib.exercises.forms.single import LETTER, LONGEST_TEXT, Label, Number, Prose, Whole

__all__ = [
    "LETTER",
    "LETTERS",
    "LONGEST_TEXT",
    "WHOLE_ANSWER",
    "Choice",
    "DictOf",
    "Form",
    "FormError",
    "Label",
    "ListOf",
    "Number",
    "Partition",
    "Prose",
    "Record",
    "SetOf",
    "UpToSign",
    "Whole",
    "choices_in",
    "restore",
]

# Keys and handouts store a form by its class's name and its fields, so neither may change.
FORMS: dict[str, Any] = {
    form.__name__: form
    for form in (Number, Whole, Label, Choice, Prose, ListOf, SetOf, UpToSign, Partition, DictOf, Record)
}


def restore(stored: dict[str, Any]) -> Form:
    """The form that ``Form.stored`` wrote down."""
    values = {name: value for name, value in stored.items() if name != "form"}
    return FORMS[stored["form"]](**map_forms(values, restore))
