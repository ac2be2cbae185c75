"""The paper's sweep: its prices, its lengths, its averages and its fingerprints."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from bench.common import ROOT, Columns, Floats, Ints

STRATEGY = ROOT / "examples" / "hull_cross.strategy"
LENGTHS: Ints = np.rint(np.linspace(6, 200, 80)).astype(np.int64)
PAPER_BARS = 150_000
FEE_PCT = 0.09
PUBLISHED_FINGERPRINTS = {"first_pnl_pct": -5165.58, "first_trades": 57_029, "all_trades": 479_016}


def paper_prices(bars: int = PAPER_BARS) -> Floats:
    return 30_000 * np.exp(np.cumsum(0.0008 * np.random.default_rng(42).standard_normal(bars)))


def windows(length: int) -> tuple[int, int, int, int]:
    """A half, a quarter, a sixth and the root of the length, rounded half to even."""
    return round(length / 2), round(length / 4), round(length / 6), round(length**0.5)


def weights(window: int) -> Floats:
    """A WMA's weights, oldest bar first."""
    return np.arange(1.0, window + 1) / (window * (window + 1) / 2)


def hull_gap(wma: Callable[[Any, int], Any], close: Any, length: int) -> Any:
    """One Hull average less the other, in the paper's seven passes. Negative means long."""
    half, quarter, sixth, root = windows(length)
    hull = wma(2 * wma(close, half) - wma(close, length), root)
    hull3 = wma(3 * wma(close, sixth) - wma(close, quarter) - wma(close, half), half)
    return hull - hull3


def results(lengths: Ints, scores: Iterable[tuple[float, int]]) -> Columns:
    """A table of results from each length's PnL and count of trades."""
    pnl, trades = np.array(list(scores), dtype=np.float64).T.copy()
    return {"length": lengths.astype(np.float64), "pnl_pct": pnl, "trades": trades}


def fingerprints(rows: Columns) -> dict[str, float]:
    return {
        "first_pnl_pct": round(float(rows["pnl_pct"][0]), 2),
        "first_trades": int(rows["trades"][0]),
        "all_trades": int(rows["trades"].sum()),
    }
