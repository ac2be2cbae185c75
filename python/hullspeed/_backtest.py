"""One combination in full."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from . import _core
from ._account import DailyReturns
from ._bars import Data
from ._columns import Column
from ._report import Report
from ._study import Moment, Options, Params, Settings, Strategy, Study, combination_of, moment_text
from ._table import FilePath, Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CANDLES_PLOTTED = 300

Swept = tuple[Column | None, int]
"""Of the Result that a row is from: what it tried, unless that is the grid, and its `min_trades`."""


@dataclass(frozen=True)
class TradeListMatch:
    """A backtest against TradingView's list of trades, where both have bars. It is true if they agree."""

    agrees: bool
    listed: int
    matched: int
    """Of the listed trades, those with the same bars and side, and prices within a tick."""
    extra: int
    """The backtest's trades that match none."""
    timezone: str
    """That the list's times were found to be in."""
    _text: str = field(repr=False)

    def __bool__(self) -> bool:
        return self.agrees

    def __str__(self) -> str:
        """With the first trade that differs, and the likely cause."""
        return self._text


@dataclass(frozen=True, repr=False)
class Backtest(DailyReturns):
    """All about one combination. Bars count from the start of the data."""

    summary: dict[str, Any]
    """The parameters and metrics, as in a row of a sweep."""
    trades: Table
    """The closed trades, with their bars, times, prices, units, net returns and reasons for leaving."""
    equity: Table
    """The equity and drawdown at each close."""
    series: Table
    """Every named series and rule."""
    open_trade: dict[str, Any] | None
    """The position held at the end, from its first fill and at its mean price, valued at the last close."""
    _study: Study = field(compare=False)
    notes: list[str] = field(default_factory=list, compare=False)
    """What deserves a look in the strategy, the prices or the result."""
    _swept: Swept | None = field(default=None, compare=False)
    symbols: Table | None = None
    """Of a portfolio: each symbol's trades and profit, the best first."""
    open_trades: Table | None = None
    """Of a portfolio, in place of `open_trade`."""

    def report(self, file: FilePath | None = None) -> Report | None:
        """Writes the tear sheet as one HTML page. Without a file, gives it for a notebook to show.

        Its verdict counts all the trials of the Result that the row came from, or else the strategy's grid.
        """
        params = {name: self.summary[name] for name in self._study.strategy.parameters}
        page = self._study.report_file(file, "backtest", {"params": params})
        with self._study.run() as study:
            html = page.write_backtest(
                *study, self._study.metrics, combination_of(study[0], params), self._swept
            )
        return Report(html) if file is None else None

    def plot(
        self, start: Moment | None = None, end: Moment | None = None, *, symbol: str | None = None
    ) -> Figure:
        """The equity and drawdown, above candles with the strategy's series, fills, stops and targets.

        Bars are merged into at most 300 candles; `start` and `end` show a part. A portfolio shows its number
        of positions, or the candles of `symbol`.
        """
        from . import _figures

        bars, strategy = self._study.bars, self._study.strategy
        traded = int(self.equity["bar"][0]), int(self.equity["bar"][-1]) + 1
        begin, stop = _core.bar_range(bars._core, moment_text(start), moment_text(end))
        span = max(begin, traded[0]), min(stop, traded[1])
        if span[0] >= span[1]:
            raise _core.Error("The backtest has no bar from that start to that end.")
        combination = combination_of(strategy, self.summary)
        title = strategy.describe(combination)
        names = list(bars.symbols)
        if symbol is None and names:
            return _figures.portfolio_figure(title, bars, self.equity, span)
        if symbol is not None and symbol not in names:
            raise _core.Error(f"There is no symbol {symbol!r} in a portfolio here.")
        with self._study.run() as study:
            number = 0 if symbol is None else names.index(symbol)
            candles = _core.candles(*study, combination, traded, number, span, CANDLES_PLOTTED)
        title = title if symbol is None else f"{symbol}, {title}"
        return _figures.backtest_figure(title, bars, self.equity, span, candles, self._fills(symbol))

    def _fills(self, symbol: str | None) -> Table:
        """The closed trades and the open one, of that symbol if this is a portfolio."""
        closed, still_open = self.trades, []
        if self.open_trades is not None:
            closed = closed[closed["symbol"] == symbol]
            still_open = [trade for trade in self.open_trades if trade["symbol"] == symbol]
        elif self.open_trade:
            still_open = [self.open_trade | {"side": "long" if self.open_trade["side"] > 0 else "short"}]
        names = "side", "entry_bar", "entry_price", "exit_bar", "exit_price", "pnl_pct"
        return Table(
            {name: np.append(closed[name], [one.get(name, np.nan) for one in still_open]) for name in names}
        )

    def against(self, file: FilePath) -> TradeListMatch:
        """Compares the trades with the "List of trades" that TradingView exports as CSV."""
        with self._study.run() as study:
            combination = combination_of(study[0], self.summary)
            return TradeListMatch(**_core.match_trade_list(*study, combination, os.path.expanduser(file)))

    def __repr__(self) -> str:
        return f"{Table.of_row(self.summary)._text()}\n\nTrades: {self.trades!r}"

    def _repr_html_(self) -> str:
        return Table.of_row(self.summary)._html("Backtest") + self.trades._repr_html_()


def backtest_of(study: Study, combination: list[float] | None, swept: Swept | None = None) -> Backtest:
    with study.run() as arguments:
        found = _core.backtest(*arguments, study.metrics, combination)
    summary, trades, equity, series = (
        study.table(found[name]) for name in ("summary", "trades", "equity", "series")
    )
    of_portfolio = (study.table(found[name]) if found[name] else None for name in ("symbols", "open_trades"))
    open_trade, notes = found["open_trade"], found["notes"]
    return Backtest(summary[0], trades, equity, series, open_trade, study, notes, swept, *of_portfolio)


def backtest(
    strategy: Strategy,
    data: Data,
    params: Params | None = None,
    *,
    settings: Settings | None = None,
    **options: Unpack[Options],
) -> Backtest:
    """Runs one combination and gives its trades, equity and series. Each parameter needs a single value."""
    return backtest_of(Study.of(strategy, data, params, settings, options), None)
