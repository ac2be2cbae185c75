"""What a backtest and a walk-forward share: an equity curve, and its daily returns."""

from __future__ import annotations

from typing import TYPE_CHECKING

from . import _core
from ._study import Study
from ._table import Table

if TYPE_CHECKING:
    import pandas


class DailyReturns:
    """Gives its class `returns` and `benchmark_returns`. They need pandas."""

    equity: Table
    _study: Study

    @property
    def returns(self) -> pandas.Series:
        """Each trading day's return as a fraction, by its date, as QuantStats takes them.

        These are the returns that `sharpe` is made from. If the data has no times, they are each bar's.
        """
        return self._daily("strategy", "Strategy")

    @property
    def benchmark_returns(self) -> pandas.Series:
        """The same for buying at the first close and holding, or for a portfolio's benchmark."""
        return self._daily("benchmark", _core.benchmark_name(self._study.bars._core))

    def _daily(self, whose: str, name: str) -> pandas.Series:
        import pandas

        bars = self.equity["bar"]
        days = _core.daily_returns(self._study.bars._core, int(bars[0]), self.equity["equity"])
        dates = pandas.DatetimeIndex(days["day"].astype("M8[D]").astype("M8[ns]"), name="date")
        return pandas.Series(days[whose], dates if len(dates) else pandas.Index(bars, name="bar"), name=name)
