"""Drawing every variant of an assignment, on all the processor's cores."""

import gc
import multiprocessing
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

import pandas as pd
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from dmlib.exercises.catalogue import blamed
from dmlib.exercises.drawing import draw
from dmlib.exercises.kinds import AnyExercise
from dmlib.exercises.tasks import Variant
from dmlib.text.messages import message

Place = tuple[int, int]  # the position of an exercise, and the number of one of its variants
Drawer = Callable[[Place], Variant]

PERSONAL = ("by hand", "analyse")  # not for users
BATCH = 5  # a worker is given this many variants at a time
_drawer: Drawer  # set in each worker


def _variant(exercises: Sequence[AnyExercise], seed: str, place: Place) -> Variant:
    exercise = exercises[place[0]]
    with blamed(message("Exercise {name!r}", name=exercise.name)):
        return draw(exercise, seed, str(place[1]))


def _start_worker(drawer: Drawer) -> None:
    global _drawer
    _drawer = drawer
    gc.freeze()  # otherwise the garbage collector would read, and so copy, all of the parent's memory
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C reaches the parent, which stops the workers


def _draw_in_worker(place: Place) -> Variant:
    return _drawer(place)


@contextmanager
def _drawing(drawer: Drawer, places: list[Place]) -> Iterator[Iterator[Variant]]:
    """The variants, in order. A bank's functions cannot be pickled, so workers need fork, which is safe on Linux."""
    if sys.platform != "linux" or len(places) <= BATCH:
        yield map(drawer, places)
        return
    count = min(multiprocessing.cpu_count(), len(places) // BATCH)
    with multiprocessing.get_context("fork").Pool(count, _start_worker, [drawer]) as workers:
        yield workers.imap(_draw_in_worker, places, BATCH)


def draw_pools(exercises: Sequence[AnyExercise], seed: str, size: int) -> dict[str, list[Variant]]:
    """Each exercise's variants: ``size`` of them if students get their own numbers, and otherwise one.

    A variant depends only on the seed and its place, so the number of cores does not change the result.
    """
    drawer = partial(_variant, exercises, seed)
    personal = [i for i, exercise in enumerate(exercises) if exercise.kind in PERSONAL]
    places = [(i, number) for i in personal for number in range(1, size)]
    # On small tables, pandas handles text faster without Arrow.
    with threadpool_limits(1), pd.option_context("mode.string_storage", "python"):
        # The first variants are drawn here, so that the workers inherit the modules and the data that they load.
        pools = {exercise.name: [drawer((i, 0))] for i, exercise in enumerate(exercises)}
        with _drawing(drawer, places) as variants:
            progress = tqdm(
                variants, message("Drawing variants"), len(places), leave=False, unit="", disable=None
            )
            for (i, _), variant in zip(places, progress, strict=True):
                pools[exercises[i].name].append(variant)
    return pools
