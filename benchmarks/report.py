"""The benchmark's results as the Markdown table of book/speed.md."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import geometric_mean

from benchmarks.case import Case
from dmlib.text.notation import significant

CORE_TARGET = 0.6


@dataclass(frozen=True)
class Measure:
    """Our CPU time and the rise in our memory on one case. ``ratio`` is None if the case has no peer."""

    case: Case
    times: int
    seconds: float
    megabytes: float
    ratio: float | None = None
    agrees: bool = True


def _ratio(m: Measure) -> str:
    return "" if m.ratio is None else significant(m.ratio, 2)


def _target(case: Case) -> str:
    if case.target is None:
        return ""
    return f"{case.target:g}" if case.peers else f"{1000 * case.target:g} ms"


def _joined(cells: list[str]) -> str:
    return " / ".join(filter(None, cells))


def _row(measures: list[Measure], sizes: list[int]) -> list[str]:
    by_size = [[m for m in measures if m.times == times] for times in sizes]
    cases = [m.case for m in next(filter(None, by_size))]
    name, comma, details = cases[0].name.partition(",")
    data = [case.data for case in cases]
    targets = [_target(case) for case in cases]
    return [
        f"`{name}`{comma}{details}",
        *(_joined([_ratio(m) for m in row]) for row in by_size),
        targets[0] if len(set(targets)) == 1 else _joined(targets),
        *(_joined([significant(1000 * m.seconds, 2) for m in row]) for row in by_size),
        f"{max(m.megabytes for m in measures):.0f}",
        _joined(data),
    ]


def _mean_row(title: str, measures: list[Measure], sizes: list[int], target: str) -> list[str]:
    by_size = [[m.ratio for m in measures if m.times == times and m.ratio] for times in sizes]
    means = [f"**{geometric_mean(ratios):.2f}**" if ratios else "" for ratios in by_size]
    counts = " and ".join(str(len(ratios)) for ratios in by_size)
    return [f"**{title}**", *means, target, *[""] * len(sizes), "", f"{counts} cases"]


def table(measures: list[Measure]) -> str:
    """The geometric means, and then a row for each name, with its data sets side by side."""
    sizes = sorted({m.times for m in measures})
    by_name = defaultdict(list)
    for m in measures:
        by_name[m.case.name].append(m)
    suffixes = ["" if times == 1 else f", ×{times}" for times in sizes]
    header = ["Case", *(f"Ratio{s}" for s in suffixes), "Target", *(f"ms{s}" for s in suffixes), "MB", "Data"]
    rows = [
        header,
        ["---"] * len(header),
        _mean_row(
            "Geometric mean, core cases", [m for m in measures if m.case.core], sizes, f"{CORE_TARGET}"
        ),
        _mean_row("Geometric mean, all cases with a peer", measures, sizes, ""),
        *(_row(row, sizes) for row in by_name.values()),
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
