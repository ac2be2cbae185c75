"""Trades against backtesting.py: next-open fills and stops. docs/differences.md names the differences."""

import backtesting
import numpy as np
import pytest
import talib
from backtesting.lib import crossover

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::DeprecationWarning")


def their_trades(bars, signals, stop=None, target=None, trailing=None, **options):
    """Reverses on each signal of 1 or -1, with levels measured from the fill as ours are."""

    class Signals(backtesting.Strategy):
        def init(self):
            pass

        def next(self):
            # Its newest order runs first, so stops are moved before any reversal is ordered.
            for trade in self.trades if trailing else []:
                if trade.is_long:
                    trade.sl = max(trade.sl, self.data.High[-1] * (1 - trailing))
                else:
                    trade.sl = min(trade.sl, self.data.Low[-1] * (1 + trailing))
            bar = len(self.data) - 1
            side = signals[bar]
            if side and side * self.position.size <= 0 and bar + 1 < len(bars):
                # It wants prices with the order, so it is told the next open.
                fill = bars.open.iloc[bar + 1]
                (self.buy if side > 0 else self.sell)(
                    size=1,
                    sl=(stop or trailing) and fill * (1 - side * (stop or trailing)),
                    tp=target and fill * (1 + side * target),
                )

    frame = bars.rename(columns=str.title)
    return backtesting.Backtest(frame, Signals, cash=1e9, exclusive_orders=True, **options).run()._trades


@pytest.mark.parametrize(
    ("settings", "options", "reasons"),
    [
        ("", {}, {"signal"}),
        ("commission = 0.1%", {"commission": 0.001}, {"signal"}),
        ("stop_loss = 4%", {"stop": 0.04}, {"signal", "stop_loss"}),
        ("take_profit = 4%", {"target": 0.04}, {"signal", "take_profit"}),
        (
            "stop_loss = 4%\ntake_profit = 5%",
            {"stop": 0.04, "target": 0.05},
            {"signal", "stop_loss", "take_profit"},
        ),
        ("trailing_stop = 5%", {"trailing": 0.05}, {"signal", "trailing_stop"}),
    ],
)
def test_the_same_trades(backtest, bars, settings, options, reasons):
    rules = """
        gap = sma(close, 5) - sma(close, 20)
        enter_long = crosses_above(gap, 0)
        enter_short = crosses_below(gap, 0)
    """
    ours = backtest(rules + settings, bars).trades
    signals = np.sign(np.sign(talib.SMA(bars.close, 5) - talib.SMA(bars.close, 20)).diff()).fillna(0)
    theirs = their_trades(bars, signals.to_numpy(), **options)

    assert len(ours) > 50
    assert set(ours.reason) == reasons
    assert list(ours.entry_bar) == list(theirs.EntryBar)
    assert list(ours.exit_bar) == list(theirs.ExitBar)
    assert list(ours.side == "long") == list(theirs.Size > 0)
    np.testing.assert_allclose(ours.entry_price, theirs.EntryPrice, rtol=1e-12)
    np.testing.assert_allclose(ours.exit_price, theirs.ExitPrice, rtol=1e-12)
    np.testing.assert_allclose(ours.pnl_pct, 100 * theirs.ReturnPct, atol=1e-9)


def exit_prices(backtest, candles, last_bar):
    """Ours and theirs, of a long from 100 with a stop at 95 and a target at 110."""
    bars = candles(*[[100] * 4] * 3, last_bar, [100] * 4)
    ours = backtest("enter_long = bar_number == 1\nstop_loss = 5%\ntake_profit = 10%", bars).trades
    return list(ours.exit_price), list(their_trades(bars, [0, 1, 0, 0, 0], stop=0.05, target=0.1).ExitPrice)


def test_both_give_the_stop_a_bar_that_touches_both(backtest, candles):
    assert exit_prices(backtest, candles, [100, 112, 94, 105]) == ([95], [95])


def test_deliberate_difference_an_open_beyond_the_target_comes_first(backtest, candles):
    assert exit_prices(backtest, candles, [111, 112, 94, 100]) == ([111], [95])


def test_deliberate_difference_a_tied_level_is_touched(backtest, candles):
    assert exit_prices(backtest, candles, [100, 110, 99, 105]) == ([pytest.approx(110)], [])


def test_both_put_an_exit_at_the_open_before_a_stop(backtest, candles):
    bars = candles(*[[100] * 4] * 3, [99, 100, 94, 96])
    ours = backtest(
        "enter_long = bar_number == 1\nenter_short = bar_number == 2\nstop_loss = 5%", bars
    ).trades
    assert list(ours.exit_price) == [99]
    assert list(their_trades(bars, [0, 1, -1, 0], stop=0.05).ExitPrice) == [99]


def test_deliberate_difference_a_cross_passes_through_a_tie(backtest, candles):
    bars = candles(*[[price] * 4 for price in (4, 5, 6)])
    assert backtest("crossed = crosses_above(close, 5)", bars).series.crossed.iloc[-1] == 1
    assert not crossover(bars.close, 5)
