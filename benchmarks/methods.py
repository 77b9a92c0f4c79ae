"""Time every public method and function, beside its peer if it has one, and print the table."""

import multiprocessing
import resource
import sys
import warnings
from argparse import ArgumentParser
from dataclasses import dataclass
from time import process_time
from typing import Any

import matplotlib
import numpy as np
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from benchmarks.case import Case, Job
from benchmarks.cases import cases
from benchmarks.report import Measure, table

# Quick jobs are repeated for about this long, and their best time counts.
SECONDS_WITH_A_PEER = 1.0
SECONDS_ALONE = 0.4
MOST_ROUNDS = 15


@dataclass(frozen=True)
class Run:
    job: Job
    result: Any
    seconds: float
    megabytes: float


def _cpu_seconds() -> float:
    """The CPU time of this process and of the processes that it has waited for."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return process_time() + children.ru_utime + children.ru_stime


def _peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def _timed(job: Job, given: Any) -> float:
    start = _cpu_seconds()
    job(given)
    return _cpu_seconds() - start


def _first_run(job: Job, given: Any, keep_result: bool) -> Run:
    """One run in a process of its own, so that the rise in its peak memory belongs to this job alone."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def run() -> None:
        before = _peak_megabytes()
        start = _cpu_seconds()
        result = job(given)
        seconds = _cpu_seconds() - start
        megabytes = max(
            _peak_megabytes() - before, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
        )
        sender.send((np.asarray(result, float) if keep_result else None, seconds, megabytes))

    process = context.Process(target=run)
    process.start()
    sender.close()
    outcome = receiver.recv()
    process.join()
    return Run(job, *outcome)


def _best_times(runs: list[Run], given: Any, seconds: float) -> list[float]:
    """Each job's best time. The jobs alternate, so that a change in the machine's speed affects them all."""
    best = [run.seconds for run in runs]
    for _ in range(min(MOST_ROUNDS, round(seconds / sum(best)))):
        best = [min(time, _timed(run.job, given)) for time, run in zip(best, runs, strict=True)]
    return best


def measure(case: Case, times: int) -> Measure:
    given = case.prepare()
    ours = _first_run(case.ours, given, keep_result=bool(case.peers))
    if not case.peers:
        return Measure(case, times, _best_times([ours], given, SECONDS_ALONE)[0], ours.megabytes)
    peer = min((_first_run(job, given, keep_result=True) for job in case.peers), key=lambda run: run.seconds)
    seconds, peer_seconds = _best_times([ours, peer], given, SECONDS_WITH_A_PEER)
    agrees = ours.result.shape == peer.result.shape and np.allclose(
        ours.result, peer.result, case.tolerance, 1e-6
    )
    return Measure(case, times, seconds, ours.megabytes, seconds / peer_seconds, agrees)


def _label(case: Case, times: int) -> str:
    return f"{case.name} on {case.data} ×{times}"


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.methods", description=__doc__)
    parser.add_argument(
        "names", nargs="*", help="run only the cases that start with one of these, such as KMeans"
    )
    parser.add_argument(
        "--times", type=int, action="append", help="multiply the rows by this (default: 1 and 10)"
    )
    parser.add_argument("--core", action="store_true", help="run only the core cases")
    arguments = parser.parse_args()
    starts = tuple(name.casefold() for name in arguments.names) or ("",)
    chosen = [
        (case, times)
        for times in arguments.times or [1, 10]
        for case in cases(times)
        if _label(case, times).casefold().startswith(starts) and (case.core or not arguments.core)
    ]
    if not chosen:
        parser.error("No case starts with such a name.")
    matplotlib.use("agg")
    warnings.simplefilter("ignore", ConvergenceWarning)  # the peer's network is stopped after ten epochs
    measures = []
    with threadpool_limits(1):
        for case, times in chosen:
            m = measure(case, times)
            measures.append(m)
            ratio = "" if m.ratio is None else f", ratio {m.ratio:.2f}"
            print(f"{_label(case, times)}: {m.seconds:.3g} s{ratio}", file=sys.stderr)
    print(table(measures))
    if differ := [_label(m.case, m.times) for m in measures if not m.agrees]:
        sys.exit(f"The two sides disagree: {'; '.join(differ)}")


if __name__ == "__main__":
    main()
