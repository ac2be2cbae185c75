"""Daily returns and matplotlib figures. tests/report holds the returns to QuantStats."""

import io
import pickle

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot

import hullspeed

matplotlib.use("agg")
pytestmark = pytest.mark.filterwarnings("ignore::hullspeed.Note")

BARS = hullspeed.synth(900, interval="1d", price=100, volatility=0.01, edge=0.1)
STRATEGY = """
param fast = [2, 4, 8]
param slow = [40, 10, 20, 30]
param stop = [2%, off]
require fast * 2 < slow
_strength = rsi(close, 14)
long = sma(close, fast) > sma(close, slow) and _strength < 90
short = not long
stop_loss = stop
"""
ONE = {"fast": 4, "slow": 20, "stop": 0.02}


@pytest.fixture(autouse=True)
def drawn_and_closed():
    yield
    for number in pyplot.get_fignums():
        pyplot.figure(number).savefig(io.BytesIO(), dpi=30)
    pyplot.close("all")


def line(panel, label):
    (found,) = (line for line in panel.lines if line.get_label() == label)
    return found


def texts(labels):
    return [label.get_text() for label in labels]


def test_returns_are_by_trading_day():
    times = pd.date_range("2024-03-04 18:00", periods=48, freq="h", tz="America/New_York")
    prices = pd.DataFrame({"close": np.arange(100.0, 148)}, times)
    options = {"timezone": "America/New_York", "session": "18:00-18:00"}
    backtest = hullspeed.backtest("long = close > 101\nfill = close", prices, **options)
    assert list(backtest.returns.index) == [pd.Timestamp("2024-03-05"), pd.Timestamp("2024-03-06")]
    assert list(backtest.returns) == pytest.approx([123 / 102 - 1, 147 / 123 - 1])
    assert list(backtest.benchmark_returns) == pytest.approx([0.23, 147 / 123 - 1])
    assert pickle.loads(pickle.dumps(backtest)).returns.equals(backtest.returns)


def test_without_times_each_bar_has_a_return():
    backtest = hullspeed.backtest("long = close > 0\nfill = close", [9.0, 10, 11, 22], start=1)
    assert backtest.returns.to_dict() == pytest.approx({1: 0, 2: 0.1, 3: 1})
    assert backtest.plot().axes[-1].get_xlabel() == "bar"


def test_a_backtest_shows_its_equity_series_fills_and_stops():
    backtest = hullspeed.backtest(STRATEGY, BARS, ONE, start="2024-02-01")
    growth, underwater, prices, below = backtest.plot("2024-06-01", "2024-12-01").axes
    shown = backtest.equity[(backtest.equity["bar"] >= 152) & (backtest.equity["bar"] < 335)]
    assert list(line(growth, "Strategy").get_ydata()) == list(shown["equity"] / shown["equity"][0])
    assert list(underwater.lines[0].get_ydata()) == list(-shown["drawdown_pct"])
    averages = pd.Series(BARS["close"]).rolling(20).mean()[152:335]
    assert line(prices, "sma(close, slow)").get_ydata() == pytest.approx(averages)
    assert texts(below.get_legend().get_texts()) == ["strength"]
    assert len(prices.patches) == len(shown)

    trades = backtest.trades.to_pandas().query("152 <= entry_bar < 335")
    _, longs, shorts, _ = prices.collections
    for marks, side in (longs, "long"), (shorts, "short"):
        expected = trades[trades["side"] == side][["entry_bar", "entry_price"]]
        assert marks.get_offsets().tolist() == expected.to_numpy().tolist() != []
    stops = dict(zip(*(data[::3] for data in line(prices, "stop").get_data()), strict=True))
    for trade in trades.query("bars > 0").itertuples():
        share = 0.98 if trade.side == "long" else 1.02
        assert stops[trade.entry_bar - 0.5] == pytest.approx(trade.entry_price * share)
    assert below.xaxis.get_major_formatter()(200, 0) == "2024-07-19"


def test_many_bars_are_merged_and_an_open_trade_is_marked():
    bars = hullspeed.synth(50_000)
    prices = hullspeed.backtest("long = close > 0", bars).plot().axes[2]
    assert len(prices.patches) <= 300
    assert max(top for _, (_, top) in prices.collections[0].get_segments()) == bars["high"].max()
    assert prices.collections[1].get_offsets().tolist() == [[1, bars["open"][1]]]
    with pytest.raises(hullspeed.Error, match="no bar"):
        hullspeed.backtest("long = close > 0", bars, end="2024-01-02").plot(start="2024-01-03")


def test_a_portfolio_shows_its_positions_or_one_symbol():
    symbols = hullspeed.synth_portfolio(3, 250).symbols
    symbols = {"$x^$": symbols["S001"], "late": symbols["S002"][50:], "other": symbols["S003"]}
    backtest = hullspeed.backtest(STRATEGY, symbols, ONE, portfolio=True, benchmark="$x^$")
    assert list(backtest.plot().axes[2].lines[0].get_ydata()) == list(backtest.equity["positions"])
    prices = backtest.plot(symbol="late").axes[2]
    assert [patch.get_y() for patch in prices.patches] == list(symbols["late"]["open"])
    assert len(prices.collections[3].get_offsets()) == (backtest.trades["symbol"] == "late").sum() > 0
    with pytest.raises(hullspeed.Error, match="no symbol 'SPY'"):
        backtest.plot(symbol="SPY")


@pytest.mark.parametrize("merge", ["best", "mean"])
@pytest.mark.parametrize("metric", ["return_pct", "max_drawdown_pct", "profit_factor"])
def test_a_heat_map_is_the_pivot_of_the_rows(metric, merge):
    result = hullspeed.sweep(STRATEGY, BARS)
    panel = result.heatmap("slow", "fast", metric, merge=merge).axes[0]
    how = "mean" if merge == "mean" else "min" if metric == "max_drawdown_pct" else "max"
    expected = result.to_pandas().pivot_table(metric, "fast", "slow", how)
    (image,) = panel.images
    np.testing.assert_allclose(image.get_array().filled(np.nan), expected)
    assert image.norm(1 if metric == "profit_factor" else 0) == 0.5
    assert (texts(panel.get_xticklabels()), panel.get_ylabel()) == (["10", "20", "30", "40"], "fast")
    assert panel.get_title() == f"{metric}, the {merge} over stop"


def test_a_heat_map_can_fix_parameters_or_have_one():
    result = hullspeed.sweep(STRATEGY, BARS)
    panel = result.heatmap("stop", where={"fast": 2, "slow": 30}).axes[0]
    rows = result.to_pandas().query("fast == 2 and slow == 30")
    assert list(panel.images[0].get_array()[0]) == list(rows["sharpe"])
    assert texts(panel.get_xticklabels()) == ["0.02", "off"]
    assert result.heatmap("fast", "slow", where={"stop": "off"}).axes[0].get_title() == "sharpe, stop=off"
    for arguments, message in [
        ({"x": "fats"}, "no parameter 'fats'"),
        ({"x": "fast", "y": "fast"}, "two different"),
        ({"x": "fast", "where": {"slow": 11}}, "No row"),
        ({"x": "fast", "min_trades": 10_000}, "No row"),
    ]:
        with pytest.raises(hullspeed.Error, match=message):
            result.heatmap(**arguments)


def test_a_scripts_labels_name_the_axes():
    script = (
        '//@version=5\nstrategy("a")\nn = input.int(5)\n'
        'kind = input.string("EMA", options = ["EMA", "SMA"])\n'
        'line = kind == "EMA" ? ta.ema(close, n) : ta.sma(close, n)\n'
        'strategy.entry("x", close > line ? strategy.long : strategy.short)'
    )
    params = {"n": [5, 9], "kind": ["EMA", "SMA"]}
    panel = hullspeed.sweep(script, BARS, params).heatmap("n", "kind").axes[0]
    assert texts(panel.get_yticklabels()) == ["EMA", "SMA"]
    walk = hullspeed.walkforward(script, BARS, params, train=300, test=100)
    assert set(texts(walk.plot().axes[3].get_yticklabels())) == set(walk.folds["kind"])


@pytest.mark.parametrize("bars", [BARS, {"close": BARS["close"]}], ids=["times", "none"])
def test_a_walk_shows_its_equity_and_each_folds_choice(bars):
    settings = {"fill": "close"}
    walk = hullspeed.walkforward(STRATEGY, bars, train=100, test=100, min_score=0.02, settings=settings)
    growth, _, _, slow, _ = walk.plot().axes
    assert list(line(growth, "Strategy").get_ydata()) == list(walk.equity["equity"])
    labels = texts(slow.get_yticklabels())
    drawn = {
        (ends[0][0], labels[int(ends[0][1])]) for ends in slow.collections[-1].get_segments() if len(ends)
    }
    chosen = enumerate(walk.folds["slow"])
    assert drawn == {(99.5 + 100 * fold, f"{value:g}") for fold, value in chosen if not np.isnan(value)}
