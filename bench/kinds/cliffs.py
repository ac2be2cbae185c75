"""Pairs of sweeps that differ in one thing, which should not make the second much slower than the first."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from bench.common import ROOT, Columns

CROSS = "enter_long = crosses_above(ema(close, 12), ema(close, 60))\n"
REVERSAL = CROSS + "enter_short = crosses_below(ema(close, 12), ema(close, 60))\n"
# Each has a window of `n` bars. The grid is 40 lengths from the one named, by ten values of `k`.
WINDOWS = {
    "against the close": "long = close > sma(close, n) * (1 + k / 10000)",
    "against a short average": "long = sma(close, 5 * k) > wma(close, n)",
    "within a Hull average": "long = sma(close, 5 * k) > hma(close, n)",
    "in a band": "enter_long = close < bollinger_lower(close, n, 1 + k / 10)\n"
    "exit_long = close > sma(close, n)",
    "in a quotient": "long = zscore(close, n) > k / 10",
    "in a channel": "enter_long = close > highest(high, n)[1]\nexit_long = close < lowest(low, 5 * k)[1]",
    "in Aroon": "long = aroon_up(n) > 9 * k",
    "feeding a filter": "long = ema(zscore(log(close), n), 5 * k) > 0",
    "feeding a stop": REVERSAL + "stop_loss = k * stdev(close, n) / close",
    "feeding a size": REVERSAL + "size = min(1, k * 0.01% / stdev(close / close[1] - 1, n))",
    "feeding a state": "line = sma(close, n) * (1 - k / 1000)\n"
    "state floor = if(close[1] > floor[1], max(floor[1], line), line) else line\nlong = close > floor",
    "in a timeframe": 'long = timeframe("5m", close > sma(close, n)) and close > sma(close, 20 * k)',
}
ZSCORES = """
param n = 200..2000 step 20
param k = 1..2 step 0.25
enter_long = zscore(close, n) < -k
exit_long = zscore(close, n) > 0
"""
CROSSES = """
param fast = 5..44
param slow = 51..100
long = sma(close, fast) > sma(close, slow)
short = sma(close, fast) < sma(close, slow)
fee = 0.09%
"""
PRICES = ("open", "high", "low", "close")


@dataclass(frozen=True)
class Case:
    strategy: str
    bars: Columns


@dataclass(frozen=True)
class Cliff:
    name: str
    usual: Case
    hard: Case
    most: float
    aim: float


def with_window(rules: str, length: int) -> str:
    return f"param n = {length}..{length + 39}\nparam k = 1..10\n{rules}\nfee = 0.09%"


def with_spikes(bars: Columns) -> Columns:
    spiked = bars | {name: bars[name].copy() for name in ("high", "close")}
    places = np.linspace(0, len(bars["close"]), 12).astype(int)[1:-1]
    spiked["high"][places] = spiked["close"][places] = 100 * bars["close"][places]
    return spiked


def alternating(bars: Columns) -> Columns:
    return bars | dict.fromkeys(PRICES, np.resize([1.0, 1.0001], len(bars["close"])))


def cliffs(bars: Columns) -> Iterator[Cliff]:
    for place, rules in WINDOWS.items():
        usual, hard = (Case(with_window(rules, length), bars) for length in (100, 10_000))
        yield Cliff(f"A window of 10,000 for one of 100, {place}", usual, hard, 2, 1.2)
    name = "Ten closes 100 times too high, on `zscore` windows of 200 to 2,000"
    yield Cliff(name, Case(ZSCORES, bars), Case(ZSCORES, with_spikes(bars)), 3, 1.2)
    example = (ROOT / "examples/sma_cross.strategy").read_text()
    for count, crosses in (("90", example), ("2,000", CROSSES)):
        name = f"Closes that alternate between 1.0 and 1.0001, on {count} SMA crosses"
        yield Cliff(name, Case(crosses, bars), Case(crosses, alternating(bars)), 20, 3)
