"""One tight pass over the bars for each combination, written for one strategy apiece.

Callers cut off the bars before the indicators are defined. So no loop tests for NaN, and every index runs
up from zero, which spares numba's handling of negative ones.
"""

import numpy as np

from bench.common import Floats, Ints
from bench.common.jit import jit
from bench.peers.workloads import COMMISSION_PCT, FEE_PCT


@jit()
def trade_cross(fast: Floats, slow: Floats, close: Floats) -> tuple[float, int]:
    """Long while `fast` is above `slow`, and otherwise short."""
    long, entry, moves, trades = fast[0] > slow[0], close[0], 0.0, 0
    for bar in range(len(close)):
        if (fast[bar] > slow[bar]) != long:
            move = close[bar] / entry - 1
            moves += move if long else -move
            long, entry, trades = not long, close[bar], trades + 1
    return 100 * moves - FEE_PCT * trades, trades


@jit()
def trade_cross_with_metrics(
    fast: Floats, slow: Floats, close: Floats, first: int, day_ends: Ints, days_a_year: float
) -> tuple[float, ...]:
    """The same from bar `first`, with equity marked at each close. Gives the default metrics."""
    long, entry = fast[first] > slow[first], close[first]
    pnl, gains, losses, trades, wins = 0.0, 0.0, 0.0, 0, 0
    capital = equity = peak = lowest_share = yesterday = 1.0
    units = (1.0 if long else -1.0) / entry
    daily = np.zeros(len(day_ends))
    begin = first
    for day, end in enumerate(day_ends):
        fast_today, slow_today, close_today = fast[begin:end], slow[begin:end], close[begin:end]
        for bar in range(len(close_today)):
            price = close_today[bar]
            equity = capital + units * (price - entry)
            if (fast_today[bar] > slow_today[bar]) != long:
                net = (price / entry - 1 if long else 1 - price / entry) - FEE_PCT / 100
                pnl, trades, wins = pnl + net, trades + 1, wins + (net > 0)
                gains, losses = gains + max(net, 0.0), losses + max(-net, 0.0)
                equity = capital = capital * (1 + net)
                long, entry = not long, price
                units = (capital if long else -capital) / entry
            if equity > peak:
                peak = equity
            elif equity < lowest_share * peak:
                lowest_share = equity / peak
        daily[day], yesterday, begin = equity / yesterday - 1, equity, max(begin, end)
    deviation = np.sqrt(((daily - daily.mean()) ** 2).sum() / (len(daily) - 1))
    return (
        100 * pnl,
        float(trades),
        100 * (equity - 1),
        100 * (1 - lowest_share),
        daily.mean() / deviation * np.sqrt(days_a_year),
        100 * wins / trades,
        gains / losses,
        100 * (len(close) - first) / len(close),
    )


@jit()
def crosses(fast: Floats, slow: Floats) -> tuple[Ints, int]:
    """The bars of the crosses, which alternate, and the side of the first."""
    bars, count, side, first_side = np.empty(len(fast), np.int64), 0, 0, 0
    for bar in range(len(fast)):
        now = int(fast[bar] > slow[bar]) - int(fast[bar] < slow[bar])
        if now != side and now != 0:
            if side == 0:
                first_side = -now
            else:
                bars[count], count = bar, count + 1
            side = now
    return bars[:count], first_side


@jit()
def trade_stops(
    open_: Floats, high: Floats, low: Floats, signals: Ints, side: int, stop: float, target: float
) -> tuple[float, int]:
    """Jumps from cross to cross, and reads bars only while a position is open."""
    pnl, trades = 0.0, 0
    for k in range(len(signals)):
        begin = signals[k] + 1
        end = signals[k + 1] + 1 if k + 1 < len(signals) else len(open_)
        if begin == len(open_):
            break
        entry = open_[begin]
        floor = entry * (1 - (stop if side > 0 else target))
        ceiling = entry * (1 + (target if side > 0 else stop))
        price = open_[end] if end < len(open_) else np.nan
        highs, lows = high[begin:end], low[begin:end]
        for held in range(len(highs)):
            if lows[held] <= floor or highs[held] >= ceiling:
                price = open_[begin + held]
                if floor < price < ceiling:
                    at_floor = lows[held] <= floor if side > 0 else highs[held] < ceiling
                    price = floor if at_floor else ceiling
                break
        if not np.isnan(price):
            ratio = price / entry
            pnl += 100 * side * (ratio - 1) - COMMISSION_PCT * (1 + ratio)
            trades += 1
        side = -side
    return pnl, trades


@jit()
def trade_bands(rsi: Floats, close: Floats, lower: float, upper: float) -> tuple[float, int]:
    """Long from below the lower band, short from above the upper one."""
    side, entry, moves, trades = 0, 1.0, 0.0, 0
    # The band of the side that is held moves out of reach, so that the branch is taken only to trade.
    buy_below, sell_above = lower, upper
    for bar in range(len(close)):
        if rsi[bar] < buy_below or rsi[bar] > sell_above:
            moves += side * (close[bar] / entry - 1)
            trades += side != 0
            side, entry = (1 if rsi[bar] < buy_below else -1), close[bar]
            buy_below, sell_above = (-np.inf, upper) if side > 0 else (lower, np.inf)
    return 100 * moves - FEE_PCT * trades, trades


@jit(fastmath={"contract"})
def trade_macd(fast: Floats, slow: Floats, close: Floats, smooth: int) -> tuple[float, int]:
    """The signal line belongs to one combination, so it is smoothed in the trade loop and never stored."""
    alpha = 2 / (smooth + 1)
    signal = (fast[:smooth] - slow[:smooth]).mean()
    long, entry, moves, trades = fast[smooth - 1] - slow[smooth - 1] > signal, close[smooth - 1], 0.0, 0
    fast, slow, close = fast[smooth:], slow[smooth:], close[smooth:]
    for bar in range(len(close)):
        line = fast[bar] - slow[bar]
        signal = (1 - alpha) * signal + alpha * line
        if (line > signal) != long:
            move = close[bar] / entry - 1
            moves += move if long else -move
            long, entry, trades = not long, close[bar], trades + 1
    return 100 * moves - FEE_PCT * trades, trades
