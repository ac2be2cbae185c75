"""Made-up prices."""

from __future__ import annotations

from . import _core
from ._bars import Bars, whole


def synth(
    bars: int = 150_000,
    *,
    seed: int = 1,
    price: float = 30_000,
    volatility: float = 0.001,
    tick: float = 0,
    interval: str = "1m",
    start: str = "2024-01-01",
    edge: float = 0,
) -> Bars:
    """A random walk with open, high, low, close and volume. The same arguments give the same bits anywhere.

    `price` is where it starts, `volatility` is the deviation of one bar's return, and prices are multiples of
    `tick` unless that is 0. An `edge` such as 0.2 plants trends, which drift by that share of the volatility.
    """
    walk = _core.SynthOptions(
        whole("bars", bars), whole("seed", seed), price, volatility, tick, interval, str(start), edge
    )
    return Bars(_core.synth(walk), f"{bars:,} synthetic bars, seed {seed}")


def synth_portfolio(
    symbols: int,
    bars: int = 3650,
    *,
    seed: int = 1,
    price: float = 100,
    volatility: float = 0.015,
    tick: float = 0,
    interval: str = "1d",
    start: str = "2015-01-01",
    edge: float = 0,
) -> Bars:
    """A portfolio of so many random walks, which move partly together. The rest is as for `synth`."""
    walk = _core.SynthOptions(
        whole("bars", bars), whole("seed", seed), price, volatility, tick, interval, str(start), edge
    )
    return Bars(
        _core.synth_portfolio(whole("symbols", symbols), walk), f"{symbols:,} synthetic symbols, seed {seed}"
    )
