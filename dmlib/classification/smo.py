r"""Sequential minimal optimisation (SMO): the solver of the support vector machine's dual (aula 5).

It works with the *forces* :math:`\alpha_i y_i`, which must add up to 0. Row i *asks for* the intercept
:math:`y_i - \sum_j \alpha_j y_j K(x_j, x_i)`, the one that would put it on its margin line. The solution is
reached when no row whose force can rise asks for more than a row whose force can fall.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from dmlib.engines.kernel_cache import KernelMatrix

WORST = 100  # rows taken into a round from each end of the asks
MOST_FREE = 1000  # free rows taken into a round: this bounds the kernel values held in memory
FLAT = 1e-14  # a curvature below this share of the kernel's values is rounding
NEAR = 0.05  # a round that aims at a smaller gap than this ends with leaps
LEAP_WORK = 1e8  # about the arithmetic that one round may spend on leaps


class State(NamedTuple):
    """The forces after a step, and the rows that it moved: two, or in a leap all the free ones."""

    forces: np.ndarray
    moved: np.ndarray


@dataclass
class Dual:
    """A dual problem on its way to the solution: each row's force, its limits and the intercept it asks for."""

    forces: np.ndarray
    low: np.ndarray
    high: np.ndarray
    asks: np.ndarray

    @classmethod
    def start(cls, y: np.ndarray, C: float) -> "Dual":
        """All multipliers at 0. The limits say that each lies from 0 to C."""
        return cls(np.zeros(len(y)), np.where(y > 0, 0.0, -C), np.where(y > 0, C, 0.0), y.astype(float))

    def part(self, rows: np.ndarray) -> "Dual":
        return Dual(self.forces[rows], self.low[rows], self.high[rows], self.asks[rows])

    def floors(self) -> np.ndarray:
        """A row whose force can rise needs the intercept to be at least what it asks for."""
        return np.where(self.forces < self.high, self.asks, -np.inf)

    def ceilings(self) -> np.ndarray:
        """A row whose force can fall needs the intercept to be at most what it asks for."""
        return np.where(self.forces > self.low, self.asks, np.inf)

    def free(self) -> np.ndarray:
        """The rows whose multipliers are strictly between 0 and C."""
        return np.flatnonzero((self.low < self.forces) & (self.forces < self.high))

    def gap(self) -> float:
        """How far the highest floor is above the lowest ceiling: at most 0 at the solution."""
        return self.floors().max() - self.ceilings().min()

    def intercept(self) -> float:
        return (self.floors().max() + self.ceilings().min()) / 2

    def settled(self, scale: float) -> np.ndarray:
        """The forces, with any that only rounding keeps from a limit put on it. ``scale`` is the largest kernel."""
        dust = min(1e-9 * abs(self.forces).max(), 1e-8 / scale)
        at_limit = [self.forces - self.low < dust, self.high - self.forces < dust]
        return np.select(at_limit, [self.low, self.high], self.forces)


def pair_steps(dual: Dual, K: np.ndarray, goal: float) -> Iterator[np.ndarray]:
    """Move force from one row to another, at most once for each row, until the gap is down to ``goal``.

    The row with the highest floor gains. Its partner is the one that promises the greatest rise of the
    objective (second-order selection: Fan, Chen and Lin, 2005).
    """
    forces, low, high, asks, own = dual.forces, dual.low, dual.high, dual.asks, K.diagonal()
    least = FLAT * (own.max() or 1)
    no_rise, no_fall = dual.floors() - asks, dual.ceilings() - asks  # infinite at a limit, else 0
    for _ in range(len(K)):
        i = (asks + no_rise).argmax()
        gaps = asks[i] - (asks + no_fall)
        curvatures = np.maximum(own[i] + own - 2 * K[i], least)
        j = (gaps / np.sqrt(curvatures)).argmax()
        if gaps[j] <= goal and gaps[gaps.argmax()] <= goal:
            return
        rise, fall = high[i] - forces[i], forces[j] - low[j]
        step = min(gaps[j] / curvatures[j], rise, fall)
        forces[i], no_rise[i] = (high[i], -np.inf) if step >= rise * (1 - FLAT) else (forces[i] + step, 0)
        forces[j], no_fall[j] = (low[j], np.inf) if step >= fall * (1 - FLAT) else (forces[j] - step, 0)
        no_fall[i] = no_rise[j] = 0
        asks -= step * (K[i] - K[j])
        yield np.array([i, j])


def _agreement(K: np.ndarray, asks: np.ndarray) -> np.ndarray:
    """The changes of force, adding up to 0, after which these rows all ask for the same intercept."""
    system = np.ones((len(K) + 1, len(K) + 1))
    system[:-1, :-1], system[-1, -1] = K + FLAT * (K.trace() or 1) * np.eye(len(K)), 0
    changes = np.linalg.solve(system, np.append(asks, 0))[:-1]
    return changes - changes.mean()


def leaps(dual: Dual, K: np.ndarray) -> Iterator[np.ndarray]:
    """Go straight to where pair steps would only zigzag: the best forces for all the free rows at once.

    A force that meets its limit on the way stays there, and the others leap again.
    """
    work = 0
    while len(free := dual.free()) > 1 and work < LEAP_WORK:
        changes, forces = _agreement(K[np.ix_(free, free)], dual.asks[free]), dual.forces[free]
        limits = np.where(changes > 0, dual.high[free], dual.low[free])
        room = np.divide(limits - forces, changes, out=np.full(len(free), np.inf), where=changes != 0)
        share = min(1, room.min())
        dual.forces[free] = np.where(room <= share * (1 + FLAT), limits, forces + share * changes)
        dual.asks -= (dual.forces[free] - forces) @ K[free]
        yield free
        if share == 1:
            return
        work += len(free) ** 3


def one_round(dual: Dual, K: np.ndarray, goal: float) -> Iterator[np.ndarray]:
    """Pair steps, and then leaps if those were too slow or the solution is near. Yield the rows that move."""
    yield from pair_steps(dual, K, goal)
    if goal < NEAR or dual.gap() > goal:
        yield from leaps(dual, K)


def working_rows(dual: Dual) -> np.ndarray:
    """Shrinking: a round sets aside all but the free rows and those that most need the intercept to move."""
    if len(dual.forces) <= 2 * WORST:
        return np.arange(len(dual.forces))
    free = dual.free()
    free = free[np.argsort(-abs(dual.asks[free] - dual.intercept()))[:MOST_FREE]]
    ends = [np.argpartition(needs, WORST)[:WORST] for needs in (-dual.floors(), dual.ceilings())]
    return np.flatnonzero(np.bincount(np.concatenate([free, *ends])))  # each row once


def smo(dual: Dual, matrix: KernelMatrix, tol: float, most_steps: int) -> Iterator[State]:
    """Improve ``dual`` in place, in rounds, until its gap is ``tol`` or the steps run out. Yield each step's state.

    A round looks only at its working rows, and brings the other rows' asks up to date at its end.
    """
    while (gap := dual.gap()) > tol and most_steps > 0:
        rows = working_rows(dual)
        part, K, forces = dual.part(rows), matrix.among(rows), dual.forces
        for moved in islice(one_round(part, K, max(tol, gap / 5)), most_steps):
            forces, changed, most_steps = forces.copy(), rows[moved], most_steps - 1
            forces[changed] = part.forces[moved]
            yield State(forces, changed)
        dual.asks -= matrix.times(forces - dual.forces)
        dual.forces = forces
