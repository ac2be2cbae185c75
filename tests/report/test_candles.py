"""The candles with the strategy's series and levels, and the list of trades."""

import re
from collections import Counter

import pytest
from report_pages import INPUTS, KINDS, ONE, ROOT, number, price


def day(time):
    return time[:10]


def click_trade(reports, row):
    reports.page.locator("#trades tbody tr").nth(row).click()
    return reports.rows("#trades")[row]


def keys(reports):
    return reports.page.locator("#series-keys label").all_text_contents()


def test_the_list_has_the_trades_and_sorts_by_any_column(reports):
    reports.open("backtest", *INPUTS, *ONE, "--trades", "trades.csv")
    trades = reports.read("trades.csv")
    for heading, field in ("Profit", "pnl"), ("MAE, %", "mae_pct"), ("Bars", "bars"):
        for falling in True, False:
            reports.page.get_by_role("button", name=re.compile(f"^{heading}")).click()
            listed = [row for row in reports.rows("#trades") if row["Reason"] != "still open"]
            expected = sorted((float(trade[field]) for trade in trades), reverse=falling)
            assert expected == [number(row[heading]) for row in listed]
    by_entry = {day(trade["entry_time"]): trade for trade in trades}
    for row in listed:
        trade = by_entry[row["Entry"]]
        assert (row["Exit"], row["Side"], row["Reason"]) == (
            day(trade["exit_time"]),
            trade["side"],
            trade["reason"],
        )
        assert [float(trade[f"{end}_price"]) for end in ("entry", "exit")] == [
            price(row["Entry price"]),
            price(row["Exit price"]),
        ]


def test_a_click_shows_the_trade_among_its_own_bars_series_and_stop(reports):
    reports.open("backtest", *INPUTS, *ONE)
    bars = reports.read("bars.csv")
    closes, number_of = (
        [float(bar["close"]) for bar in bars],
        {day(bar["time"]): at for at, bar in enumerate(bars)},
    )
    assert keys(reports) == ["sma(close, fast)", "sma(close, slow)"] and reports.count("#panels svg") == 0
    for row in 3, 17:
        trade = click_trade(reports, row)
        assert reports.page.locator("#trades tr.picked td").first.inner_text() == trade["Entry"]
        candles = reports.candles()
        assert min(candles) < trade["Entry"] < trade["Exit"] < max(candles) and len(candles) < 150
        for date, candle in candles.items():
            at = number_of[date]
            assert all(
                float(bars[at][name]) == price(candle[name]) for name in ("open", "high", "low", "close")
            )
            assert sum(closes[at - 19 : at + 1]) / 20 == price(candle["sma(close, slow)"])
            if trade["Entry"] <= date < trade["Exit"]:
                entry = float(trade["Entry price"].replace(",", ""))
                assert entry * (0.95 if trade["Side"] == "long" else 1.05) == price(candle["stop"])


RULES = {
    "trailing": "long = close > sma(close, 20)\ntrailing_stop = 2%\ntake_profit = 2%",
    "short": "short = close < sma(close, 20)\nstop_loss = 2%\n"
    "trailing_stop = 2.5%\ntake_profit = 3%\nmarket.tick = 5",
    "orders": "enter long when weekday == 0\n"
    "exit long, stop = lowest(low, 3)\nexit long, limit = close + atr(5)",
    "pine": """//@version=5
strategy("a")
if dayofweek == 2
    strategy.entry("L", strategy.long)
strategy.exit("X", stop = ta.lowest(3), limit = close * 1.02)""",
}


@pytest.mark.parametrize(
    ("rules", "is_portfolio"), [*((name, False) for name in RULES), ("trailing", True), ("orders", True)]
)
def test_a_trade_that_a_level_ends_leaves_at_the_level_that_is_drawn(reports, rules, is_portfolio):
    (reports.folder / "cross.strategy").write_text(RULES[rules])
    if is_portfolio:
        reports.run("synth", "--symbols", "3", "--bars", "200", "--price", "30000", "-o", "bars.csv")
    reports.open("backtest", *INPUTS, *["--portfolio"] * is_portfolio)
    kinds = {"stop_loss": "stop", "trailing_stop": "stop", "take_profit": "target"}
    checked = Counter()
    for row, trade in enumerate(reports.rows("#trades")):
        if trade["Reason"] not in kinds or trade["Bars"] == "0" or checked[kinds[trade["Reason"]]] == 4:
            continue
        click_trade(reports, row)
        candle = reports.candles()[trade["Exit"]]
        assert trade["Exit price"] in (candle[kinds[trade["Reason"]]], candle["open"])
        assert reports.page.inner_text("#charted-symbol").strip(": ") == trade.get("Symbol", "")
        checked[kinds[trade["Reason"]]] += 1
    assert checked == {"stop": 4, "target": 4}


def test_prices_are_drawn_among_the_candles_and_the_rest_below(reports):
    # At this price the RSI lies as near the close as an average does.
    reports.run("synth", "--bars", "600", "--interval", "1d", "--price", "50", "-o", "bars.csv")
    (reports.folder / "cross.strategy").write_text("""
        strength = rsi(close, 14)
        up = close > ema(close, 30)
        line = macd(close, 12, 26)
        weekly = timeframe("1w", close > sma(close, 4))
        long = up and strength < 70 and line > macd_signal(close, 12, 26, 9) and weekly and month > 1
        short = if(0 > 1, close > sma(close, 0), false)
    """)
    reports.open("backtest", *INPUTS)
    assert keys(reports) == ["strength", "line", "ema(close, 30)", "macd_signal(close, 12, 26, 9)"]
    assert [reports.count(f"#{chart} .line") for chart in ("price", "panel-1", "panel-2")] == [1, 1, 2]
    reports.page.get_by_label("strength").uncheck()
    assert reports.page.is_hidden("#panel-1")


def test_a_script_draws_its_plots(reports):
    reports.run("synth", "--bars", "5000", "--interval", "1h", "-o", "bars.csv")
    reports.open("backtest", ROOT / "examples" / "trend_pullback.pine", "bars.csv")
    assert keys(reports) == ["Fast", "Slow"] and reports.count("#price .line") == 2


def test_each_fold_draws_its_own_choice(reports):
    folds = reports.open("walkforward", *INPUTS, *KINDS["walkforward"])
    assert len({fold["slow"] for fold in folds}) > 1
    bars = reports.read("bars.csv")
    closes, number_of = (
        [float(bar["close"]) for bar in bars],
        {day(bar["time"]): at for at, bar in enumerate(bars)},
    )
    seen = set()
    for row in range(0, len(reports.rows("#trades")), 4):
        click_trade(reports, row)
        for date, candle in reports.candles().items():
            fold = [fold for fold in folds if day(fold["test_from"]) <= date][-1]
            at, slow = number_of[date], int(fold["slow"])
            assert sum(closes[at + 1 - slow : at + 1]) / slow == price(candle["sma(close, slow)"])
            seen.add(fold["fold"])
    assert len(seen) == len(folds)


def test_of_too_many_bars_the_worst_trades_keep_their_own(reports):
    reports.run("synth", "--bars", "400000", "-o", "bars.csv")
    (row,) = reports.open("backtest", *INPUTS, *ONE, "--timezone", "Asia/Tokyo", "--trades", "trades.csv")
    assert int(row["trades"]) > 10_000 and "largest 10,000" in reports.page.inner_text("#trade-note")
    reports.page.get_by_role("button", name="Net, %").click()
    reports.page.get_by_role("button", name="Net, %").click()
    trade = click_trade(reports, 0)
    worst = min(reports.read("trades.csv"), key=lambda one: float(one["pnl_pct"]))
    assert int(trade["Entry"][11:13]) == (int(worst["entry_time"][11:13]) + 9) % 24
    assert float(worst["entry_price"]) == price(reports.candles()[trade["Entry"]]["open"])
    reports.page.click("#all-bars")
    candles = reports.candles().values()
    highest = max(float(bar["high"]) for bar in reports.read("bars.csv"))
    assert highest == max((price(candle["high"]) for candle in candles), key=lambda one: one.expected)
    assert "joins up to" in reports.page.inner_text("#price-note")
    reports.page.click("#next-trades")
    assert reports.page.inner_text("#trade-note").startswith("Rows 101 to 200")


def test_a_stop_is_drawn_on_the_bar_where_the_other_side_enters(reports):
    rules = "enter long, stop = high\nenter short, stop = low\nexit long, stop = low\nexit short, stop = high"
    (reports.folder / "cross.strategy").write_text(rules)
    reports.open("backtest", *INPUTS)
    candles, trades = reports.candles(), reports.rows("#trades")[:10]
    stopped = [trade for trade in trades if trade["Reason"] == "stop_loss" and trade["Bars"] != "0"]
    assert {trade["Exit"] for trade in stopped} & {trade["Entry"] for trade in trades}
    for trade in stopped:
        assert trade["Exit price"] in (candles[trade["Exit"]]["stop"], candles[trade["Exit"]]["open"])
