"""TA-Lib's indicators, with types."""

import numpy as np
import talib

from bench.common import Floats


def sma(values: Floats, window: int) -> Floats:
    return np.asarray(talib.SMA(values, window))


def wma(values: Floats, window: int) -> Floats:
    return np.asarray(talib.WMA(values, window)) if window > 1 else values


def ema(values: Floats, window: int) -> Floats:
    return np.asarray(talib.EMA(values, window))


def rsi(values: Floats, window: int) -> Floats:
    return np.asarray(talib.RSI(values, window))
