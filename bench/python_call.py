"""What `hullspeed.sweep` costs beyond the sweep itself: parsing, checking the prices, converting."""

import statistics
import time
from pathlib import Path

import hullspeed

STRATEGY = (Path(__file__).parents[1] / "examples" / "hull_cross.strategy").read_text()


def main() -> None:
    bars = hullspeed.synth()
    forms = {"Bars": bars, "a dict of closes": {"close": bars["close"]}, "a dict of six columns": dict(bars)}
    for name, data in forms.items():
        sweeps, overheads = [], []
        for _ in range(50):
            start = time.perf_counter()
            result = hullspeed.sweep(STRATEGY, data, metrics=["pnl_pct", "trades"], threads=1)
            overheads.append(time.perf_counter() - start - result.seconds)
            sweeps.append(result.seconds)
        sweep, overhead = (1000 * statistics.median(seconds) for seconds in (sweeps, overheads))
        print(f"{name:22} {overhead:.2f} ms beyond a sweep of {sweep:.1f} ms (medians of 50)")


if __name__ == "__main__":
    main()
