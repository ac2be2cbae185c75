"""Some of the assorted strategies: a pass that finds a combination's signals, and one that trades them.

A signal is read at a close and fills at the next open. It is 1 or -1 to hold that side, FLAT to hold nothing,
and otherwise 0. A comparison with an indicator that is not yet defined gives none.
"""

import numpy as np
from numpy.typing import NDArray

from bench.common import Floats, Ints
from bench.common.jit import jit
from bench.peers.numba_accounts import NO_DRAWDOWN, NO_TRADES, Prices, metrics, with_close
from bench.peers.workloads import FEE_PCT

Signals = NDArray[np.int8]
FLAT = 2


@jit()
def deviation(values: Floats, window: int) -> Floats:
    """Its running sums restart from a nearby value every few windows, which keeps their digits."""
    out = np.full(len(values), np.nan)
    for first in range(window - 1, len(values), 8 * window):
        origin, total, squares = values[first], 0.0, 0.0
        for bar in range(first - window + 1, first):
            total, squares = total + (values[bar] - origin), squares + (values[bar] - origin) ** 2
        for bar in range(first, min(first + 8 * window, len(values))):
            new, old = values[bar] - origin, values[bar - window + 1] - origin
            total, squares = total + new, squares + new * new
            out[bar] = np.sqrt(squares / window - (total / window) ** 2)
            total, squares = total - old, squares - old * old
    return out


@jit()
def band_signals(close: Floats, mean: Floats, spread: Floats, width: float, out: Signals) -> None:
    for bar in range(len(out)):
        out[bar] = FLAT if close[bar] > mean[bar] else int(close[bar] < mean[bar] - width * spread[bar])


@jit()
def cross_signals(fast: Floats, slow: Floats, out: Signals) -> None:
    out[0] = 0
    fast_before, slow_before, fast, slow, out = fast[:-1], slow[:-1], fast[1:], slow[1:], out[1:]
    for bar in range(len(out)):
        rises = (fast[bar] > slow[bar]) & (fast_before[bar] < slow_before[bar])
        falls = (fast[bar] < slow[bar]) & (fast_before[bar] > slow_before[bar])
        out[bar] = int(rises) - int(falls)


@jit(fastmath={"contract"})
def smoothed_signals(values: Floats, first: int, window: int, out: Signals) -> None:
    """Buys when the EMA of the values from `first` on is below -1, and sells when it is above 0."""
    start, alpha = first + window - 1, 2 / (window + 1)
    level = values[first : start + 1].mean()
    out[:start] = 0
    values, out = values[start:], out[start:]
    for bar in range(len(out)):
        level = level if bar == 0 else alpha * values[bar] + (1 - alpha) * level
        out[bar] = FLAT if level > 0 else int(level < -1)


@jit(fastmath={"contract"})
def rsi_signals(changes: Floats, first: int, window: int, out: Signals) -> None:
    """Buys below 30 and sells above 70. The changes are defined from `first` on."""
    start, alpha = first + window - 1, 1 / window
    gain, loss = (
        np.maximum(changes[first : start + 1], 0).mean(),
        np.maximum(-changes[first : start + 1], 0).mean(),
    )
    out[:start] = 0
    changes, out = changes[start:], out[start:]
    for bar in range(len(out)):
        if bar > 0:
            gain = alpha * max(changes[bar], 0.0) + (1 - alpha) * gain
            loss = alpha * max(-changes[bar], 0.0) + (1 - alpha) * loss
        out[bar] = FLAT if 3 * gain > 7 * loss else int(7 * gain < 3 * loss)


@jit()
def trade_signals(
    prices: Prices,
    signals: Signals,
    stops: Floats,
    scale: float,
    trails: bool,
    day_ends: Ints,
    days_a_year: float,
) -> tuple[float, ...]:
    """A stop lies `scale * stops` from the entry or the best price. With no `stops` there is none."""
    open_, high, low, close = prices
    has_stop, fee = len(stops) > 0, FEE_PCT / 100
    trades, wins, gains, losses = NO_TRADES
    drawdown, day_equity = NO_DRAWDOWN, np.empty(len(day_ends))
    side, held, begin = 0, 0, np.uint64(1)
    cash = equity = entry = 1.0
    units = anchor = factor = 0.0
    for day, end in enumerate(day_ends):
        for bar in range(begin, np.uint64(end)):
            before = bar - np.uint64(1)
            signal = signals[before]
            wanted = side if signal == 0 else 0 if signal == FLAT else int(signal)
            if wanted != side and not (has_stop and np.isnan(stops[before])):
                if side != 0:
                    net = side * (open_[bar] / entry - 1) - fee
                    trades, wins, cash = trades + 1, wins + (net > 0), cash * (1 + net)
                    gains, losses = gains + max(net, 0.0), losses + max(-net, 0.0)
                side, entry = wanted, open_[bar]
                units, anchor = side * cash / entry, side * entry
                factor = 1 - side * scale * stops[before] if has_stop else 0.0
            if has_stop and side != 0:
                # Prices are multiplied by the side, so that the stop is always below.
                worst, best = (low[bar], high[bar]) if side > 0 else (-high[bar], -low[bar])
                if worst <= anchor * factor:
                    net = min(side * open_[bar], anchor * factor) / entry - side - fee
                    trades, wins, cash = trades + 1, wins + (net > 0), cash * (1 + net)
                    gains, losses = gains + max(net, 0.0), losses + max(-net, 0.0)
                    side, units = 0, 0.0
                elif trails:
                    anchor = max(anchor, best)
            equity, held = cash + units * (close[bar] - entry), held + (side != 0)
            drawdown = with_close(drawdown, equity)
        day_equity[day], begin = equity, max(begin, np.uint64(end))
    return metrics((trades, wins, gains, losses), drawdown, day_equity, days_a_year, held / len(close))
