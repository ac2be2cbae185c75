"""How the command line scales: the memory of a million combinations, and time against bars and combinations.

Usage: python bench/scale.py build/hullspeed. Each figure is of the whole process, with the default metrics
written to CSV. Exits with 1 if a limit is passed.
"""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

STRATEGY = Path(__file__).resolve().parents[1] / "examples" / "sma_wide.strategy"
MOST_MEGABYTES = 300
MOST_GROWTH = 12


@dataclass
class Run:
    seconds: float
    megabytes: float


def sweep(program: str, prices: Path, bars: int, combinations: int, *grid: str) -> Run:
    output = prices.with_name("rows.csv")
    command = [program, "sweep", str(STRATEGY), str(prices), "-o", str(output)]
    command += [f"--param={values}" for values in grid]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status != 0:
            sys.exit(f"{' '.join(command)} failed: {process.communicate()[1]}")
    with output.open("rb") as file:
        if sum(1 for _ in file) != combinations + 1:
            sys.exit(f"{' '.join(command)} did not write {combinations} rows")
    megabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    print(f"{combinations:>12,} {bars:>10,} {seconds:>8.2f} {megabytes:>8.0f}", flush=True)
    return Run(seconds, megabytes)


def check(what: str, value: float, most: float) -> bool:
    print(f"{'PASS' if value <= most else 'FAIL'}: {what}: {value:.1f} (at most {most})")
    return value <= most


def main(program: str) -> int:
    with tempfile.TemporaryDirectory() as folder:
        prices = {bars: Path(folder, f"{bars}.csv") for bars in (150_000, 1_500_000)}
        for bars, file in prices.items():
            subprocess.run([program, "synth", "--bars", str(bars), "-o", file], check=True)

        print(f"{'combinations':>12} {'bars':>10} {'seconds':>8} {'peak MB':>8}")
        short, long = (sweep(program, file, bars, 10_000) for bars, file in prices.items())
        # Both grids span the same windows, so their combinations trade about equally often.
        slow = "slow=1010..2009"
        small = sweep(program, prices[150_000], 150_000, 100_000, "fast=9..1004 step 10", slow)
        large = sweep(program, prices[150_000], 150_000, 1_000_000, "fast=5..1004", slow)

    checks = [
        check("peak MB of a million combinations", large.megabytes, MOST_MEGABYTES),
        check("time for ten times the bars", long.seconds / short.seconds, MOST_GROWTH),
        check("time for ten times the combinations", large.seconds / small.seconds, MOST_GROWTH),
    ]
    return 0 if all(checks) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
