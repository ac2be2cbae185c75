"""Worked cases of docs/portfolios.md."""

import numpy as np
import pandas as pd
import pytest

import hullspeed

NAN = np.nan


def table(start="2024-01-01", freq="1D", **columns):
    """One symbol. A row without a close is no bar."""
    frame = pd.DataFrame(columns, dtype=float)
    frame.insert(0, "time", pd.date_range(start, periods=len(frame), freq=freq))
    return frame.dropna(subset="close")


def run(strategy, **symbols):
    """The reference's backtest, once the CPU engine has agreed with it."""
    assert hullspeed.verify(strategy, symbols, portfolio=True, engine="cpu", metrics="all")
    return hullspeed.backtest(strategy, symbols, portfolio=True, metrics="all")


def story(result):
    return [f"{t['symbol']} {t['entry_bar']}-{t['exit_bar']} {t['reason']}" for t in result.trades]


def held(result):
    return {row["symbol"]: (row["entry_bar"], pytest.approx(row["units"])) for row in result.open_trades}


def series(expression, **symbols):
    found = run(f"x = {expression}\nlong = x > 0\nfill = close", **symbols).series.to_pandas()
    return {name: [None if np.isnan(x) else x for x in own.x] for name, own in found.groupby("symbol")}


RULES = "enter_long = go > 0\nexit_long = go < 0\nportfolio.score = go\n"


def test_functions_across_symbols_leave_out_those_without_a_bar_or_a_value():
    symbols = {
        "B": table(close=[1, 1, 1, 1], mood=[5, 2, NAN, 1]),
        "A": table(close=[1, NAN, 1, 1], mood=[5, 9, NAN, 2]),
        "C": table(close=[1, 1, 1, 1], mood=[8, NAN, NAN, 3]),
    }
    assert series("rank(mood)", **symbols) == {
        "A": [2, None, 2],
        "B": [3, 1, None, 3],
        "C": [1, None, None, 1],
    }
    assert series("sum_symbols(mood)", **symbols)["C"] == [18, 2, None, 6]
    assert series("mean_symbols(mood)", **symbols)["C"] == [6, 2, None, 2]
    assert series("count_symbols(mood < 6)", **symbols)["C"] == [2, 1, None, 3]
    assert series("sma(rank(mood), 2)", **symbols)["B"] == [None, 2, None, None]


def test_a_halt_leaves_no_hole_in_an_indicator():
    symbols = {"A": table(close=[1, NAN, 3, 5]), "B": table(close=[1] * 4)}
    assert series("sma(close, 2)", **symbols)["A"] == [None, 2, 4]


def test_slots_go_to_the_best_scores_and_ties_by_name():
    symbols = {name: table(close=[10, 10], go=[go, 0]) for name, go in zip("DCBA", [3, 2, 2, 1], strict=True)}
    result = run(RULES + "portfolio.max_positions = 2\nfill = close", **symbols)
    assert held(result) == {"B": (0, 500), "D": (0, 500)}
    assert result.summary["avg_positions"] == 2


def test_an_undefined_score_does_not_enter():
    symbols = {"A": table(close=[10, 10], mood=[NAN, NAN]), "B": table(close=[10, 10], mood=[NAN, -4])}
    assert held(run("long = true\nportfolio.score = mood\nfill = close", **symbols)) == {"B": (1, 500)}


def test_exits_fill_first_and_one_equity_sizes_all_entries():
    flat = {"open": [10] * 4, "close": [10] * 4, "go": [0, 1, 0, 0]}
    first = table(open=[10, 10, 30, 9], close=[10, 10, 9, 9], go=[1, -1, 0, 0])
    result = run(
        RULES + "portfolio.max_positions = 2\ncommission = 25%", A=first, B=table(**flat), C=table(**flat)
    )
    # 400 units cost 5,000 and bring 9,000. Each entry then spends half of 14,000.
    assert story(result) == ["A 1-2 signal"]
    assert held(result) == {"B": (2, 560), "C": (2, 560)}


def test_an_exit_waits_for_a_halted_symbol_and_the_entry_for_its_slot_lapses():
    halted = table(open=[10] * 5, close=[10, 10, NAN, 10, 10], go=[1, -1, 0, 0, 0])
    early = table(open=[10] * 5, close=[10] * 5, go=[0, 2, 0, 0, 0])
    late = table(open=[10] * 5, close=[10] * 5, go=[0, 0, 1, 0, 0])
    result = run(RULES + "portfolio.max_positions = 1", A=halted, B=early, C=late)
    assert story(result) == ["A 1-3 signal"] and held(result) == {"C": (3, 1000)}


def test_an_entry_lapses_if_its_symbol_has_no_bar_and_leaves_its_slot_empty():
    halted = table(open=[10] * 5, close=[10, NAN, 10, 10, 10], go=[2, 0, 0, 0, 0])
    other = table(open=[10] * 5, close=[10] * 5, go=[1, 0, 0, 0, 0])
    assert not held(run(RULES + "portfolio.max_positions = 1", A=halted, B=other))


def test_a_limit_that_does_not_fill_keeps_its_slot():
    symbols = {name: table(open=[10, price], close=[10, price]) for name, price in {"A": 11, "B": 8}.items()}
    assert not held(run("enter long, limit = 9\nportfolio.max_positions = 1", **symbols))


def test_a_symbol_that_ends_early_is_sold_with_costs_and_frees_its_slot():
    symbols = {"A": table(close=[10, 20], go=[2, 2]), "B": table(close=[10, 10, 10], go=[1, 1, 0])}
    result = run(RULES + "portfolio.max_positions = 1\nfill = close\nfee = 10%", **symbols)
    assert story(result) == ["A 0-1 delisted"] and held(result) == {"B": (1, 1900)}


def test_an_entry_placed_before_a_symbols_last_bar_still_fills():
    symbols = {
        "A": table(open=[10, 10], close=[10, 12], go=[1, 1]),
        "B": table(open=[1] * 3, close=[1] * 3, go=[0] * 3),
    }
    assert story(run(RULES, **symbols)) == ["A 1-1 delisted"]


def test_cash_may_go_below_zero_unless_leverage_forbids_it():
    symbols = {name: table(close=[10, 10], go=[go, 0]) for name, go in {"A": 1, "B": 2}.items()}
    strategy = RULES + "size = 80%\nfill = close\n"
    assert held(run(strategy, **symbols)) == {"A": (0, 800), "B": (0, 800)}
    assert held(run(strategy + "account.leverage = 1", **symbols)) == {"A": (0, 200), "B": (0, 800)}


def test_position_series_are_the_symbols_and_equity_the_accounts():
    symbols = {"A": table(close=[10, 20], go=[1, 0]), "B": table(close=[10, 10], go=[0, 0])}
    found = run(
        RULES + "fill = close\ne = equity\np = position\nall = sum_symbols(position)", **symbols
    ).series
    assert [list(found[name]) for name in ("e", "p", "all")] == [
        [1e4, 15e3] * 2,
        [0, 500, 0, 0],
        [0, 500] * 2,
    ]


def test_one_symbols_loss_ruins_the_whole_account_for_good():
    symbols = {"A": table(close=[10, 40, 10]), "B": table(close=[10, 10, 1])}
    assert list(run("short = true\nfill = close", **symbols).equity["equity"]) == [1, 0, 0]


def test_weights_trade_only_the_difference_and_pay_costs_from_cash():
    symbols = {"A": table(close=[10, 20]), "B": table(close=[10, 10])}
    result = run("portfolio.weight = 50%\nfill = close\ncommission = 1%", **symbols)
    # After 100 of costs the equity is 14,900, so each is to be worth 7,450.
    assert list(result.trades["units"]) == pytest.approx([127.5])
    assert held(result) == {"A": (0, 372.5), "B": (0, 745)}
    assert list(result.equity["equity"]) == pytest.approx([0.99, 1.485])
    assert result.summary["turnover"] == pytest.approx((1 + 5000 / 9900) / 2 * 365.25 / 2)


def test_a_weight_may_change_sides_and_is_zero_where_undefined():
    symbols = {"A": table(close=[10] * 4, w=[0.5, -0.2, NAN, NAN]), "B": table(close=[10] * 4, w=[0] * 4)}
    result = run("portfolio.weight = w\nfill = close", **symbols)
    assert [(t["side"], t["units"], t["exit_bar"]) for t in result.trades] == [
        ("long", 500, 1),
        ("short", 200, 2),
    ]


def test_a_symbol_that_misses_a_rebalance_has_it_at_its_next_close():
    symbols = {
        name: table("2024-01-30", close=[10, 10, close, 10], w=[0, 0, 0.5, 0.2])
        for name, close in {"A": 10, "B": NAN}.items()
    }
    result = run("portfolio.weight = w\nportfolio.rebalance = new_month\nfill = close", **symbols)
    assert held(result) == {"A": (2, 500), "B": (3, 200)}


def test_a_longer_bar_counts_at_its_open_until_it_closes():
    slow = table(freq="2h", open=[10, 10, 30], close=[10, 30, 30])
    quick = table(freq="1h", open=[1] * 6, close=[1] * 6)
    assert list(run("long = close > 5\nsize = 100%", A=slow, B=quick).equity["equity"]) == [1, 1, 1, 3, 3, 3]


def test_another_symbol_shows_once_its_bar_has_closed():
    own, other = table(freq="1h", close=[1] * 6), table(freq="2h", close=[10, 20, 30])

    def values(expression):
        found = hullspeed.backtest(
            f"x = {expression}\nlong = x > 0\nfill = close", own, others={"SPY": other}
        )
        return list(np.nan_to_num(found.series["x"]))

    assert values('symbol("SPY", close)') == [0, 10, 10, 20, 20, 30]
    assert values('symbol("SPY", sma(close, 2))') == [0, 0, 0, 15, 15, 25]
    assert values('symbol("SPY", timeframe("4h", close))') == [0, 0, 0, 20, 20, 20]
    with pytest.raises(hullspeed.Error, match="--with QQQ=FILE"):
        values('symbol("QQQ", close)')


def test_the_benchmark_is_equal_weights_or_a_symbol():
    symbols = {"A": table(close=[10, 20, 20]), "B": table(close=[10, 10, 5])}
    index = {"SPY": table(close=[1, 2, 3])}
    for options, gain in ({}, 12.5), ({"benchmark": "B"}, -50), ({"benchmark": "SPY", "others": index}, 200):
        result = hullspeed.sweep("long = true\nfill = close", symbols, portfolio=True, **options)
        assert result.buy_and_hold()["return_pct"] == pytest.approx(gain)


@pytest.mark.parametrize(
    ("strategy", "words"),
    [
        ("portfolio.weight = 1\nlong = true", "does not go with entries and exits"),
        ("portfolio.weight = 1\nstop_loss = 1%", "does not go with 'stop_loss'"),
        ("portfolio.weight = 1\nportfolio.rebalance = close > 1", "only the calendar and symbol"),
        ("long = true\nportfolio.rebalance = new_day", "needs a 'portfolio.weight'"),
        ("long = true\nportfolio.max_positions = 1.5", "portfolio.max_positions"),
        ("state s = rank(s[1] else close)\nlong = s > 1", "own past"),
        ("long = mood > 1", "for the symbol B"),
        ('//@version=5\nstrategy("x")\nstrategy.entry("a", strategy.long)', "trades one symbol"),
    ],
)
def test_what_a_portfolio_cannot_do_is_refused(strategy, words):
    symbols = {"A": table(open=[1, 1], close=[1, 1], mood=[1, 1]), "B": table(open=[1, 1], close=[1, 1])}
    with pytest.raises(hullspeed.Error, match=words):
        hullspeed.sweep(strategy, symbols, portfolio=True)


@pytest.mark.parametrize("strategy", ["long = rank(close) < 2", "portfolio.weight = 1"])
def test_a_strategy_for_many_symbols_says_so(strategy, bars):
    assert hullspeed.check(strategy).needs_portfolio
    with pytest.raises(hullspeed.Error, match="needs --portfolio"):
        hullspeed.sweep(strategy, bars)


def walk(count, seed=1, **placing):
    return table(close=100 * np.exp(np.random.default_rng(seed).normal(0, 0.01, count).cumsum()), **placing)


def test_shuffles_keep_twins_together_though_one_misses_a_bar():
    one = walk(400)
    hedge = "portfolio.weight = if(side > 0, 50%, -50%)\nfill = close"
    twins = {"A": one.assign(side=1), "B": one.assign(side=-1)[3:]}
    found = hullspeed.sweep(hedge, twins, portfolio=True).overfit("max_drawdown_pct", permutations=5)
    assert max(found.permutations.scores) < 4


@pytest.mark.parametrize("weeks", [slice(0, 84), slice(0, 210), slice(210, 294), slice(140, None)])
def test_a_week_among_days_is_not_seen_before_it_ends(weeks):
    days = table(close=np.arange(1, 421))
    joined = days[weeks].resample("7D", on="time").last().reset_index()
    mixed = pd.concat([days.drop(days.index[weeks]), joined]).sort_values("time")
    ahead = series('symbol("B", close) - close', A=days, B=mixed)["A"]
    assert max(x for x in ahead if x is not None) == 0


def test_the_day_of_25_hours_is_not_seen_early_from_another_zone():
    hours = table("2024-10-20 04:00Z", "1h", close=np.arange(1, 721))
    local = hours.set_index("time").tz_convert("America/New_York").resample("D").last().tz_convert("UTC")
    ahead = series('symbol("B", close) - close', A=hours, B=local)["A"]
    assert max(x for x in ahead if x is not None) == 0


TOP = "portfolio.weight = if(rank(close) <= 1, 1, 0)\nportfolio.rebalance = new_month\nfill = close"
WEEKDAYS = walk(200, 2)[lambda days: days.time.dt.day_of_week < 5]


@pytest.mark.parametrize(
    ("strategy", "other", "options", "words"),
    [
        (TOP, walk(200, 2, start="2024-01-01 09:00"), {}, "on average 0% of the others do"),
        (TOP, walk(200, 2).drop(31), {}, "no bar at 1 rebalance, first at 2024-02-01"),
        ("long = close > close[1]", WEEKDAYS, {}, "after 19% of the bars of B"),
        (TOP, walk(100, 2, start="2024-04-10"), {"benchmark": "B"}, "stands still on 50% of the bars"),
        (TOP, None, {}, "only one symbol"),
    ],
)
def test_times_that_differ_are_noted(strategy, other, options, words):
    symbols = {"A": walk(200)} | ({} if other is None else {"B": other})
    with pytest.warns(hullspeed.Note, match=words):
        hullspeed.backtest(
            strategy,
            {name: one.assign(open=one.close) for name, one in symbols.items()},
            portfolio=True,
            **options,
        )


def test_tests_that_wait_for_a_rebalance_are_noted():
    with pytest.warns(hullspeed.Note, match="each test holds nothing until its first rebalance"):
        hullspeed.walkforward(
            TOP, {"A": walk(400), "B": walk(400, 2)}, portfolio=True, train="100d", test="50d"
        )


def test_a_wide_table_without_the_option_is_recognised(tmp_path):
    (tmp_path / "wide.csv").write_text("date,AAPL,BRK.B\n2024-01-02,1,2\n2024-01-03,2,3\n")
    with pytest.raises(hullspeed.Error, match="If these are symbols, give --portfolio"):
        hullspeed.load(tmp_path / "wide.csv")
    symbol = hullspeed.load(tmp_path / "wide.csv", portfolio=True).symbols["AAPL"]
    assert "symbols_column" not in str(hullspeed.inspect(symbol).reading)
