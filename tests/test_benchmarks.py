"""The benchmark leaves out nothing that the API pages list, and notices a peer that disagrees."""

import dataclasses
import inspect

import pytest

from benchmarks.case import Case
from benchmarks.cases import cases
from benchmarks.methods import measure
from benchmarks.report import Measure, table
from tests.support import public_objects

# fmt: off
NOT_TIMED = {
    "fetch_skin",  # it waits for the network
    "SeparationWarning",
    "labelled",  # it only renames the headers of a table
    "document",  # every case of explain calls it
    # One call of Matplotlib each. The cases of the figures call most of them.
    "figure", "legend_below", "legend_beside", "show", "tint", "use_style",
}
# fmt: on


def test_every_public_method_and_function_has_a_case():
    timed = set().union(*(case.public_names for case in cases(1)))
    public = {
        name
        for module, name, value in public_objects()
        # A dataclass holds a result. The exercises are timed through assign, and in benchmarks/grading.py.
        if (inspect.isclass(value) or inspect.isroutine(value))
        and not dataclasses.is_dataclass(value)
        and module != "dmlib.exercises"
    }
    assert (public - NOT_TIMED) | {"assign"} <= timed
    assert public >= NOT_TIMED


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize(("theirs", "agrees"), [([1, 2.01], True), ([1, 2.5], False), ([1], False)])
def test_a_peer_must_give_the_same_numbers(theirs, agrees):
    case = Case("sum", "two numbers", lambda: [1, 2], lambda x: x, [lambda _: theirs], tolerance=0.01)
    assert measure(case, 1).agrees == agrees


def test_the_core_cases_have_a_mean_of_their_own():
    core, other = (Case("f", "x", list, len, [len], core=is_core) for is_core in (True, False))
    lines = table(
        [Measure(core, 1, 1, 0, 0.25), Measure(core, 1, 1, 0, 1), Measure(other, 1, 1, 0, 32)]
    ).split("\n")
    assert "**0.50**" in lines[2] and "**2.00**" in lines[3]
