"""Rungs M0 and M1: pandas with a loop over bars, and vectorised numpy."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from bench.common import Columns, Floats, Ints
from bench.ladder.workload import FEE_PCT, hull_gap, results, weights


def rolling_wma(series: pd.Series, window: int) -> pd.Series:
    return series.rolling(window).apply(weights(window).dot, raw=True)


def trade_bar_by_bar(gap: Sequence[float], close: Sequence[float]) -> tuple[float, int]:
    """M0's loop, which M2 compiles as it stands."""
    pnl, trades, side, entry = 0.0, 0, 0, 0.0
    for bar in range(len(close)):
        if math.isnan(gap[bar]):
            continue
        wanted = 1 if gap[bar] < 0 else -1
        if wanted != side:
            if side != 0:
                pnl += side * (close[bar] - entry) / entry * 100 - FEE_PCT
                trades += 1
            side, entry = wanted, close[bar]
    return pnl, trades


def m0(close: Floats, lengths: Ints) -> Columns:
    series, prices = pd.Series(close), close.tolist()
    gaps = (hull_gap(rolling_wma, series, length).tolist() for length in lengths.tolist())
    return results(lengths, (trade_bar_by_bar(gap, prices) for gap in gaps))


def windowed_wma(values: NDArray[Any], window: int) -> NDArray[Any]:
    """Direct sums, in the precision of the values."""
    out = np.full_like(values, np.nan)
    out[window - 1 :] = sliding_window_view(values, window) @ weights(window).astype(values.dtype)
    return out


def trade_sign_changes(gap: NDArray[Any], close: Floats) -> tuple[float, int]:
    first = np.argmax(~np.isnan(gap))
    long = gap[first:] < 0
    turns = np.concatenate(([0], np.flatnonzero(long[1:] != long[:-1]) + 1))
    prices = close[first + turns]
    moves = np.where(long[turns[:-1]], 100, -100) * np.diff(prices) / prices[:-1]
    return float(np.sum(moves - FEE_PCT)), len(moves)


def m1(close: Floats, lengths: Ints) -> Columns:
    gaps = (hull_gap(windowed_wma, close, length) for length in lengths.tolist())
    return results(lengths, (trade_sign_changes(gap, close) for gap in gaps))
