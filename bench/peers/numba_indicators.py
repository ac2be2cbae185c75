"""Indicators as one would write them in numba for speed, each in one pass."""

import numpy as np

from bench.common import Floats
from bench.common.jit import jit


@jit()
def sma(values: Floats, window: int) -> Floats:
    out = np.empty(len(values))
    out[: window - 1] = np.nan
    total = values[: window - 1].sum()
    for start in range(len(values) - window + 1):
        total += values[start + window - 1]
        out[start + window - 1] = total / window
        total -= values[start]
    return out


@jit(fastmath={"contract", "reassoc"})
def wma(values: Floats, window: int) -> Floats:
    """Direct sums, which do not drift. Unlike M2's, they may be reordered, and so use vector instructions."""
    out = np.empty(len(values))
    out[: window - 1] = np.nan
    weights = np.arange(1.0, window + 1) / (window * (window + 1) / 2)
    for start in range(len(values) - window + 1):
        part, total = values[start : start + window], 0.0
        for k in range(window):
            total += part[k] * weights[k]
        out[start + window - 1] = total
    return out


@jit(fastmath={"contract"})
def ema(values: Floats, window: int) -> Floats:
    out = np.empty(len(values))
    out[: window - 1] = np.nan
    alpha = 2 / (window + 1)
    out[window - 1] = level = values[:window].mean()
    for bar in range(window, len(values)):
        out[bar] = level = alpha * values[bar] + (1 - alpha) * level
    return out


@jit(fastmath={"contract"})
def rsi(values: Floats, window: int) -> Floats:
    out = np.empty(len(values))
    out[:window] = np.nan
    alpha = 1 / window
    changes = np.diff(values[: window + 1])
    gain, loss = np.maximum(changes, 0).mean(), np.maximum(-changes, 0).mean()
    for bar in range(window, len(values)):
        if bar > window:
            change = values[bar] - values[bar - 1]
            gain = alpha * max(change, 0.0) + (1 - alpha) * gain
            loss = alpha * max(-change, 0.0) + (1 - alpha) * loss
        out[bar] = 100 * gain / (gain + loss) if gain + loss > 0 else 50.0
    return out
