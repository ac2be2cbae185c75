"""Each way to average, and hullspeed, against exact arithmetic."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

import hullspeed
from bench.common import ROOT, Columns, Floats, Ints
from bench.ladder.with_numpy import trade_sign_changes, windowed_wma
from bench.ladder.workload import STRATEGY, hull_gap, results
from bench.precision.averages import Exact, prefix_wma
from hullspeed import Comparison, compare

Wma = Callable[[NDArray[Any], int], NDArray[Any]]

METHODS: dict[str, tuple[Wma, type]] = {
    "prefix sums, fp32": (prefix_wma, np.float32),
    "prefix sums, fp64": (prefix_wma, np.float64),
    "direct convolution, fp32": (windowed_wma, np.float32),
    "direct convolution, fp64": (windowed_wma, np.float64),
}
ERROR_WINDOWS = (3, 20, 200)
SMA_GRID = {"fast": [5, 10, 20], "slow": [40, 100, 200]}
METRICS = ["pnl_pct", "trades"]


@dataclass(frozen=True)
class Prices:
    close: Floats
    exact: Exact


@dataclass(frozen=True)
class Trial:
    tied_bars: int
    verdicts: dict[str, Comparison]


def as_given(close: Floats) -> Prices:
    """Every double from 1 up is a whole multiple of 2 ** -52."""
    return Prices(close, Exact.of(close, 2**52))


def on_ticks(close: Floats) -> Prices:
    """The same moves for a coin that starts near 4.000 and is quoted in steps of 0.001."""
    quoted = np.rint(close / close[0] * 4000) / 1000
    return Prices(quoted, Exact.of(quoted, 1000))


def hullspeed_wma(close: Floats, window: int) -> Floats:
    strategy = f"average = wma(close, {window})\nlong = close > average\nfill = close"
    return np.asarray(hullspeed.backtest(strategy, {"close": close}).series["average"])


def errors(prices: Prices) -> dict[str, float]:
    """The largest relative error of a WMA of the prices."""
    ways = {name: partial(wma, prices.close.astype(dtype)) for name, (wma, dtype) in METHODS.items()}
    ways["hullspeed"] = partial(hullspeed_wma, prices.close)
    truths = {window: prices.exact.wma(window).rounded(len(prices.close)) for window in ERROR_WINDOWS}
    return {
        name: max(float(np.max(np.abs((wma(n) - truth) / truth)[n - 1 :])) for n, truth in truths.items())
        for name, wma in ways.items()
    }


def hull_trial(prices: Prices, lengths: Ints) -> Trial:
    close = prices.close
    exact = [hull_gap(Exact.wma, prices.exact, length).rounded(len(close)) for length in lengths.tolist()]
    truth = results(lengths, (trade_sign_changes(gap, close) for gap in exact))
    found: dict[str, Columns] = {}
    for name, (wma, dtype) in METHODS.items():
        gaps = (hull_gap(wma, close.astype(dtype), length) for length in lengths.tolist())
        found[name] = results(lengths, (trade_sign_changes(gap, close) for gap in gaps))
    params = {"length": lengths.tolist()}
    found["hullspeed"] = dict(hullspeed.sweep(STRATEGY, {"close": close}, params=params, metrics=METRICS))
    return Trial(
        sum(int(np.sum(gap == 0)) for gap in exact), {n: compare(truth, rows) for n, rows in found.items()}
    )


def sma_trial(prices: Prices) -> Trial:
    close, pairs = prices.close, list(product(*SMA_GRID.values()))

    def trade(gaps: list[Floats]) -> Columns:
        pnl, trades = np.array([trade_sign_changes(gap, close) for gap in gaps]).T.copy()
        return dict(zip(SMA_GRID, np.array(pairs, float).T.copy(), strict=True)) | {
            "pnl_pct": pnl,
            "trades": trades,
        }

    exact = [(prices.exact.sma(slow) - prices.exact.sma(fast)).rounded(len(close)) for fast, slow in pairs]
    rolling = pd.Series(close).rolling
    strategy = ROOT / "examples/sma_wide.strategy"
    found = {
        "pandas rolling mean": trade(
            [(rolling(slow).mean() - rolling(fast).mean()).to_numpy() for fast, slow in pairs]
        ),
        "hullspeed": dict(hullspeed.sweep(strategy, {"close": close}, params=SMA_GRID, metrics=METRICS)),
    }
    truth = trade(exact)
    return Trial(
        sum(int(np.sum(gap == 0)) for gap in exact), {n: compare(truth, rows) for n, rows in found.items()}
    )
