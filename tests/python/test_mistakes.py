"""Mistakes that would pass in silence get a note, from Python and on the command line alike."""

import math
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import hullspeed

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
RULE = "long = close > sma(close, 20)\n"
STUDIES = {"sweep": {}, "search": {"budget": 2}, "verify": {}, "walkforward": {"train": 500, "test": 500}}


@pytest.fixture
def days():
    return hullspeed.synth(2500, interval="1d", price=100, volatility=0.01, tick=0.01).to_pandas()


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("stop = 2%", "nothing uses 'stop'. The setting is 'stop_loss'."),
        ("param tp = 2%", "nothing uses 'tp'. The setting is 'take_profit'."),
        ("param sl_pct = [1%, 2%]", "no rule or setting uses it. The setting is 'stop_loss'."),
        ("leverage = 3", "The setting is 'account.leverage'."),
        ("sise = 1", "Did you mean 'size'?"),
        ("a = close\nb = a\nc = open", "nothing uses 'b', 'c', so they change no trade."),
    ],
)
def test_an_unused_name_is_noted(both, days, line, words):
    assert words in both.notes("sweep", RULE + line, days)


@pytest.mark.parametrize(
    "line", ["stop_loss = close * 0.98", "take_profit = close * 1.05", "trailing_stop = 2 * atr(14)"]
)
def test_a_price_given_as_a_distance_is_noted(both, days, line):
    assert f"{line.split()[0]} looks like a price" in both.notes("backtest", RULE + line, days)


def test_so_is_one_below_1(both, days):
    days[["open", "high", "low", "close"]] *= 0.9 / days["high"].max()
    assert "looks like a price" in both.notes("backtest", RULE + "stop_loss = close * 0.98", days)
    assert not both.notes("backtest", RULE + "stop_loss = 2 * atr(14) / close", days)


@pytest.mark.parametrize(
    "rule",
    [
        "long = close > ema(x, 200)",
        "enter long when close > ema(x, 200)\nexit long when bars_held > 3",
        "enter long\nexit long when close < entry_price * ema(x, 200) / close\nmax_bars = 9",
        'long = close > timeframe("1d", ema(x, 200))',
    ],
)
def test_empty_cells_that_spread_are_noted(both, days, rule):
    days["x"] = days["close"].mask(days.index % 250 == 249)
    said = both.notes("backtest", rule, days)
    assert "undefined on 78% of the bars after its warm-up" in said
    assert "The column 'x' has 10 empty cells. last(x)" in said
    assert not both.notes("backtest", rule.replace("(x,", "(last(x),"), days)


def test_a_division_by_zero_that_spreads_is_noted(both, days):
    days.loc[days.index % 250 == 249, ["open", "high", "low"]] = days["close"]
    place = "(close - low) / (high - low)"
    assert "A division is by 0 on 10 bars" in both.notes("backtest", f"long = ema({place}, 200) > 0.5", days)
    assert not both.notes("backtest", f"long = ema({place} else 0.5, 200) > 0.5", days)


def test_an_occasional_signal_is_noted_only_where_it_must_last(both, days):
    days["x"] = np.where(days.index % 50 == 0, 1, np.nan)
    assert not both.notes("backtest", "enter_long = x > 0\nmax_bars = 5", days)
    assert "undefined on 98%" in both.notes("backtest", "long = x > 0", days)
    assert "undefined on 100%" in both.notes("backtest", "enter_long = sma(x, 3) > 0\nmax_bars = 5", days)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("param a = 1..999\nparam b = 1..999\nlong = close > sma(close, 900 - a) + b", "a=900"),
        (
            "param a = [5, 6, 2.5]\nparam b = 1..999\nparam c = 1..999\nlong = close > sma(close, a) + b / c",
            "a=2.5",
        ),
        (
            "param a = 1..999\nparam b = 1..999\nrequire b > a\nlong = close > sma(close, 900 - a) + b",
            "a=900",
        ),
        ("param a = 1..999\nparam b = 1..999\nlong = close > sma(close, 1900 - a - b)", "a=901, b=999"),
        ("param a = 1..999\nparam b = 1..999\nlong = close > b\nfee = a / 900", "a=900"),
        ("param a = 0..1\nparam b = 0..999\nparam c = 1..999\nlong = c < if(a, close[b - 1], 1)", "a=1, b=0"),
    ],
)
def test_a_faulty_combination_is_found_before_any_work(both, days, text, named):
    assert named in both.refusal("sweep", text, days, checkpoint=both.folder / "saved.db")
    assert not (both.folder / "saved.db").exists()
    shares = []
    for study, options in (hullspeed.sweep, {}), (hullspeed.walkforward, STUDIES["walkforward"]):
        with pytest.raises(hullspeed.Error, match=named):
            study(text, days, progress=shares.append, **options)
    assert not any(shares)


@pytest.mark.parametrize(
    "text",
    [
        "param a = 0..3\nparam b = 0..3\nrequire a > b\nlong = close > sma(close, a)",
        "param a = 0..3\nparam b = 0..3\nparam c = 1..3\nrequire a < b\nlong = close > sma(close, b - a) + c",
        "param a = 0..3\nparam b = 1..3\nlong = close > b + if(a > 0, sma(close, a), open)",
    ],
)
def test_a_fault_that_is_never_reached_is_none(days, tmp_path, text):
    assert len(hullspeed.sweep(text, days, checkpoint=tmp_path / "saved.db")) == len(
        hullspeed.sweep(text, days)
    )


def test_a_shard_is_checked_by_itself(days, tmp_path):
    text = "param a = [2, 0]\nparam b = 1..5\nlong = close > sma(close, a) + b"
    assert len(hullspeed.sweep(text, days, shard=(1, 2), checkpoint=tmp_path / "first.db")) == 5
    with pytest.raises(hullspeed.Error, match="a=0"):
        hullspeed.sweep(text, days, shard=(2, 2), checkpoint=tmp_path / "second.db")
    assert not (tmp_path / "second.db").exists()


@pytest.mark.parametrize("study", ["backtest", *STUDIES])
def test_a_column_of_next_returns_is_noted(both, days, study):
    days["x"] = days["close"].pct_change().shift(-1).fillna(0)
    said = both.notes(study, "long = x > 0\nshort = x < 0\nfill = close", days, **STUDIES.get(study, {}))
    assert "too good to be true" in said
    assert "the column 'x' foretells" in said


def test_other_kinds_of_foresight_are_noted_and_noise_is_not(both, days):
    close, rule = days["close"], "long = x > x[1]"
    for x in close.shift(-1), close.rolling(9, center=True).mean(), close.pct_change(10).shift(-10):
        assert "foretells" in both.notes("backtest", rule, days.assign(x=x))
    for x in close.shift(1), close.rolling(9).mean(), np.random.default_rng(1).normal(size=len(days)):
        assert not both.notes("backtest", rule, days.assign(x=x))


@pytest.mark.parametrize("study", ["backtest", *STUDIES])
def test_a_split_that_a_position_was_held_through_is_noted(both, days, study):
    days.loc[1200:, ["open", "high", "low", "close"]] /= 2
    options = STUDIES.get(study, {})
    said = both.notes(study, "long = bar_number != 2000", days, **options)
    assert "a jump the size of a stock split, at 2027-04-15" in said
    assert "split" not in both.notes(study, "long = abs(bar_number - 1198.5) > 1", days, **options)


def test_a_split_is_noted_though_the_winner_avoids_it(both, days):
    days.loc[1200:, ["open", "high", "low", "close"]] /= 4
    text = "param n = [1, 1500]\nlong = bar_number > n and bar_number < 2400"
    assert "like a split of" in both.notes("sweep", text, days, sort="return_pct")
    assert hullspeed.sweep(text, days).best("return_pct")["n"] == 1500
    assert hullspeed.sweep_each(text, {"ABC": days}).notes[0].startswith("ABC: a position was held")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            "enter long, limit = close * n / 100\nmax_bars = 3",
            "the limit of 'enter long' waited on 2499 bars and never",
        ),
        ("enter long, stop = close * (n + 1)\nmax_bars = 3", "the stop of 'enter long' waited"),
        (
            "enter long\nexit long, limit = close * (n + 1), stop = low\nmax_bars = 3",
            "the limit of 'exit long' waited",
        ),
        ("enter long, value = n\nmarket.lot = 1", "orders came to 0 units"),
        (
            RULE + "size = 2 + n\naccount.leverage = 2",
            "100% of the entries asked for more than account.leverage",
        ),
        (
            "enter_long = close > open\nstop_loss = n * 0.1%\ntake_profit = 0.1%",
            "reached both a stop and a target",
        ),
        (
            "enter long\nexit long, stop = close - 0.1 * n, limit = close + 0.1",
            "reached both a stop and a target",
        ),
    ],
)
def test_orders_that_do_not_trade_as_they_read_are_noted(both, days, text, words):
    assert words in both.notes("backtest", "param n = 1\n" + text, days)
    assert words in both.notes("sweep", "param n = [1, 2]\n" + text, days)


@pytest.mark.parametrize("setting", ["stop_loss", "take_profit", "trailing_stop", "max_bars"])
@pytest.mark.parametrize("engine", ["cpu", "reference"])
def test_off_is_no_stop_target_or_limit(days, setting, engine):
    near = 3 if setting == "max_bars" else 0.01
    expected = hullspeed.backtest(RULE, days).summary["pnl_pct"]
    forms = [f"param {setting} = [{near}, off]", f"param k = [1, off]\n{setting} = k * {near}"]
    forms += [f"param k = [1, 0]\n{setting} = if(k, {near}, off)"]
    forms += [f"param k = [1, off]\n{setting} = k * atr(1) / close else k"] * (setting != "max_bars")
    for form in forms:
        rows = hullspeed.sweep(RULE + form, days, engine=engine)
        assert rows["pnl_pct"][1] == pytest.approx(expected) != rows["pnl_pct"][0]
        assert not [note for note in rows.notes if "edge" not in note]


def test_off_is_shown_and_given_back_and_is_no_edge(both, command, days):
    text = "param max_bars = [1, 2, off]\nenter_long = close > 0\nexit_long = bar_number == 2400\nfee = 1%"
    files = both.files(text, days)
    said = command("sweep", *files, "--format", "table", "--overfit", "--report", "r.html", "--pick", "best")
    assert "max_bars=off" in said.stdout
    assert "  off  " in said.stdout
    assert "widen" not in said.stdout + said.stderr
    assert command("sweep", *files).stdout.splitlines()[3].startswith("inf,")
    assert (
        command("backtest", *files, "-p", "max_bars=inf").stdout
        == command("backtest", *files, "-p", "max_bars=off").stdout
    )
    best = hullspeed.sweep(*files, params={"max_bars": [1, "off"]}).best()
    assert best["max_bars"] == math.inf
    assert len(best.backtest().trades) == 1
    assert "but is off" in both.refusal("sweep", "param n = [2, off]\nlong = close > sma(close, n)", days)


def test_a_stop_that_stands_for_off_is_no_edge(command, both, days):
    files = both.files(
        "param stop_loss = [0.1%, 0.2%, 1000]\nenter_long = close > 0\nmax_bars = 999\nfee = 1%", days
    )
    said = command("sweep", *files, "--format", "table", "--pick", "best")
    assert re.search(r"^1 +1000\.", said.stdout, re.M)
    assert "write off" in said.stderr
    assert "widen" not in said.stderr


def test_off_is_not_reserved(both, days):
    assert both.series("off", days.assign(off=7))[0] == 7
    assert both.backtest("off = close < open\nlong = not off", days).series["off"].max() == 1
    rows = hullspeed.sweep(
        RULE + "param a = [1%, off]\nparam b = [2%, off]\nrequire a < b\nstop_loss = a\ntake_profit = b", days
    )
    assert list(rows["b"]) == [0.02, math.inf]


@pytest.mark.parametrize(
    ("price", "tick", "pattern"), [(1.1, 1e-5, r"1\.\d{5}"), (2e-5, 1e-8, r"0\.0000\d{4,}")]
)
def test_prices_keep_their_decimals_at_a_terminal(both, command, price, tick, pattern):
    frame = hullspeed.synth(300, price=price, tick=tick).to_pandas()
    files = both.files(RULE + "stop_loss = 0.0123%\nslippage = 0.001%", frame)
    for shown in (
        command("backtest", *files, "--format", "table").stdout,
        repr(hullspeed.backtest(*files).trades),
    ):
        assert re.search(rf"long +{pattern} +{pattern} ", shown)


@pytest.mark.parametrize("table", [pd.DataFrame, dict, hullspeed.load])
def test_a_dict_of_tables_is_not_one_symbol(table):
    with pytest.raises(hullspeed.Error, match=r"data\['A'\].*sweep_each"):
        hullspeed.sweep(RULE, {"A": table({"close": [1.0, 2.0]}), "B": table({"close": [1.0, 2.0]})})


@pytest.mark.parametrize("example", sorted(EXAMPLES.glob("*.strategy")), ids=lambda path: path.stem)
def test_every_example_gets_no_note(example):
    bars = hullspeed.synth_portfolio(20) if "portfolio." in example.read_text() else hullspeed.synth(30_000)
    result = hullspeed.sweep(example, bars, top=1)
    assert not [note for note in result.notes if "grid's edge" not in note]
    assert not result.best().backtest().notes


@pytest.mark.parametrize(
    "more", ["", "market.tick = 0.01", "exit long when bars_held > 7, limit = entry_price + 1"]
)
def test_the_engines_agree_where_only_some_combinations_are_off(days, more):
    text = "param k = [off, 1]\nparam max_bars = [5, off]\n"
    text += "param take_profit = [off, 2%]\nparam stop_loss = [1%, off]\n"
    text += RULE + "short = not long\ntrailing_stop = k * atr(14) / close\n" + more
    assert hullspeed.verify(text, days, all=True).passed


def test_ruin_is_noted(both, days):
    strategy = "enter long when close > open, units = 1000000\nexit long when close < open"
    assert "the account lost everything" in both.notes("backtest", strategy, days)


def test_funding_on_every_short_bar_is_noted(both, days):
    strategy = RULE + "cost.funding = 0.01%"
    assert "every bar" not in both.notes("backtest", strategy, days)
    assert "88% a year" in both.notes("backtest", strategy, hullspeed.synth(2400, interval="1h").to_pandas())
