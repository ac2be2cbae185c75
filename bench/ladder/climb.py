"""Times each rung, and holds its results to the baseline's."""

import sys
from dataclasses import dataclass
from functools import partial

from bench.common import Columns, Floats, Ints
from bench.common.timing import best_time
from bench.ladder.rungs import Rung
from hullspeed import Comparison, compare

M0_SAMPLE = slice(10, None, 20)


@dataclass(frozen=True)
class Step:
    name: str
    method: str
    seconds: float
    """For all the lengths: a sample's time is scaled up."""
    timed_lengths: int
    verdict: Comparison
    fp32: bool
    must_pass: bool


def measure(rung: Rung, close: Floats, baseline: Columns, quick: bool) -> Step:
    print(f"Timing {rung.name}", file=sys.stderr)
    rows = M0_SAMPLE if quick and rung.name == "M0" else slice(None)
    expected = {name: column[rows].copy() for name, column in baseline.items()}
    lengths: Ints = expected["length"].astype(int)
    with rung.start(close) as sweep:
        sweep(lengths[:1])  # Compiles.
        found, seconds = best_time(partial(sweep, lengths), budget=4 if quick else 30)
    scaled = seconds * len(baseline["length"]) / len(lengths)
    return Step(
        rung.name,
        rung.method,
        scaled,
        len(lengths),
        compare(expected, found, fp32=rung.fp32),
        rung.fp32,
        rung.must_pass,
    )


def speed_up(steps: dict[str, Step], name: str, over: str) -> float | None:
    """A rung that fails its check has none, and is no yardstick for the others."""
    if steps[name].verdict.passed and steps[over].verdict.passed:
        return steps[over].seconds / steps[name].seconds
    return None
