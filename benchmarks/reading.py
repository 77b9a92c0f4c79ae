"""Time read_table beside pandas.read_csv, which is told the file's conventions. Usage: python -m benchmarks.reading"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

MEGABYTES = (1, 10, 100)
PORTUGUESE = {"sep": ";", "decimal": ",", "date_format": "%d/%m/%Y", "encoding": "cp1252"}
# Each side runs in a new process, and reads a small file first, so that no import is counted.
PROGRAM = """
import time, pandas, psutil
from dmlib.datasets import read_table
read = lambda path: {call}
read({small!r})
before, start = psutil.Process().memory_info().rss, time.process_time()
table = read({path!r})
seconds = time.process_time() - start
peak = next(int(line.split()[1]) for line in open("/proc/self/status") if line.startswith("VmHWM")) * 1024
print(seconds, (peak - before) / 1e6, table.select_dtypes("number").sum().sum(), *table.dtypes)
"""


def measurements(rows: int, rng: np.random.Generator) -> pd.DataFrame:
    return pd.DataFrame(rng.normal(50, 20, (rows, 12)).round(4)).add_prefix("x")


def pixels(rows: int, rng: np.random.Generator) -> pd.DataFrame:
    return pd.DataFrame(rng.integers(0, 256, (rows, 4)), columns=["red", "green", "blue", "class"])


def sales(rows: int, rng: np.random.Generator) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "pedido": np.arange(rows),
            "data": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 1500, rows), "D"),
            "cidade": rng.choice(["São Paulo", "Brasília", "Manaus", "São José dos Campos"], rows),
            "cliente": [f"C{number}" for number in rng.integers(0, rows, rows)],
            "valor": np.where(rng.random(rows) < 0.02, np.nan, rng.lognormal(4, 1, rows).round(2)),
            "itens": rng.integers(1, 20, rows),
        }
    )


SIMULATED: dict[str, tuple[Any, dict[str, Any], dict[str, Any]]] = {
    "Measurements": (measurements, {}, {}),
    "Pixels": (pixels, {}, {}),
    "Sales, in Portuguese": (sales, PORTUGUESE, {"parse_dates": ["data"]}),
}


def run(call: str, small: Path, path: Path, rounds: int) -> tuple[float, float, float, list[str]]:
    """The best CPU time, the rise in memory, the sum of all the numbers and the columns' types."""
    command = [sys.executable, "-c", PROGRAM.format(call=call, small=str(small), path=str(path))]
    seconds, memory, total, *types = min(
        (subprocess.check_output(command, text=True).split() for _ in range(rounds)),
        key=lambda r: float(r[0]),
    )
    return float(seconds), float(memory), float(total), types


def main() -> None:
    print("| File | MB | Seconds | Ratio of time | Peak MB | Ratio of memory |\n|---|--:|--:|--:|--:|--:|")
    with TemporaryDirectory() as folder:
        small, path = Path(folder, "small.csv"), Path(folder, "large.csv")
        for name, (simulate, conventions, hints) in SIMULATED.items():
            rng = np.random.default_rng(0)
            simulate(500, rng).to_csv(small, index=False, **conventions)
            for size in MEGABYTES:
                simulate(int(size * 5e8 / small.stat().st_size), rng).to_csv(path, index=False, **conventions)
                calls = "read_table(path)", f"pandas.read_csv(path, **{conventions | hints})"
                ours, theirs = (run(call, small, path, 3 if size < 100 else 1) for call in calls)
                if not np.isclose(ours[2], theirs[2]) or ours[3] != theirs[3]:
                    sys.exit(f"The two sides disagree on {name}.")
                print(
                    f"| {name} | {size} | {ours[0]:.2g} | {ours[0] / theirs[0]:.1f} | {ours[1]:.0f} "
                    f"| {ours[1] / theirs[1]:.1f} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
