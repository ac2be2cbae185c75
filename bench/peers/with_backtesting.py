"""backtesting.py: a Strategy that reads signals computed beforehand, run once for each combination."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from backtesting import Backtest, Strategy

from bench.common import Columns
from bench.peers.signals import Entries, entries, net_results
from bench.peers.workloads import Grid, Workload


class FollowSignals(Strategy):  # type: ignore[misc]
    signals: Any = None

    def init(self) -> None:
        self.wanted = (self.signals.long.astype(np.int8) - self.signals.short).tolist()
        # Stops are placed with the order, so they need the price that it will fill at.
        self.fills = np.append(self.data.Open[1:], self.data.Close[-1])
        self.side = 0

    def next(self) -> None:
        bar = len(self.data) - 1
        side = self.wanted[bar]
        if side in (0, self.side):
            return
        self.side, levels = side, {}
        if self.signals.stops:
            stop, target = self.signals.stops
            levels = {"sl": self.fills[bar] * (1 - side * stop), "tp": self.fills[bar] * (1 + side * target)}
            # A market order is refused if a gap puts this close outside its levels. A limit order is not.
            if not min(levels.values()) < self.data.Close[-1] < max(levels.values()):
                levels["limit"] = self.fills[bar]
        (self.buy if side > 0 else self.sell)(size=1, **levels)


def backtest(frame: pd.DataFrame, signals: Entries) -> tuple[float, float, int]:
    test = Backtest(frame, FollowSignals, cash=1e12, exclusive_orders=True, trade_on_close=not signals.stops)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Of the last trade, which stays open, and of stops on an entry bar.
        trades = test.run(signals=signals)["_trades"]
    moves, long = trades["ExitPrice"] / trades["EntryPrice"] - 1, trades["Size"] > 0
    return moves[long].sum(), -moves[~long].sum(), len(trades)


def sweep(workload: Workload, bars: Columns, grid: Grid) -> Columns:
    frame = pd.DataFrame(
        {name.title(): bars[name] for name in ("open", "high", "low", "close")}, bars["time"]
    )
    return net_results(workload, (backtest(frame, each) for each in entries(workload, bars["close"], grid)))
