"""Python indicators, given by `functions=`."""

import gc
import os
import pickle
import signal
import time
import warnings
import weakref
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import hullspeed

BARS = hullspeed.synth(3000, interval="1h", price=100, volatility=0.01, tick=0.25)
CROSS = """
param fast = [2, 3, 5]
param slow = [5, 8, 13, 21]
require fast < slow
long = {0} > {1}
short = {0} < {1}
"""


def top(bars, n):
    """`highest(close, n)`, which is exact in any library."""
    return pd.Series(bars["close"]).rolling(n).max()


def both_ways(strategy, study=hullspeed.sweep, bars=BARS, **options):
    supplied = study(strategy.replace("TOP(", "top("), bars, functions={"top": top}, **options)
    return supplied, study(strategy.replace("TOP(", "highest(close, "), bars, **options)


def assert_same(ours, theirs):
    pd.testing.assert_frame_equal(ours.to_pandas(), theirs.to_pandas(), rtol=1e-9)


def notes_of(function, rule="f(3) > 0"):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", hullspeed.Note)
        return hullspeed.backtest(f"long = {rule}", BARS, functions={"f": function}).notes


@pytest.mark.parametrize("engine", ["cpu", "reference", "gpu"])
def test_a_function_trades_as_the_same_built_in_does(engine):
    options = {"device": hullspeed.devices()["id"][0]} if engine == "gpu" else {}
    strategy = CROSS.format("sma(TOP(fast), 4)", "TOP(slow)[2] - 1")
    supplied, built_in = both_ways(strategy, engine=engine, **options)
    assert supplied["trades"].all() and supplied.notes == built_in.notes
    assert_same(supplied, built_in)


@pytest.mark.parametrize(
    "strategy",
    [
        CROSS.format("close", 'timeframe("4h", TOP(fast + slow)) - 3'),
        CROSS.format("close", 'symbol("X", TOP(fast + slow)) * close / symbol("X", close) - 3'),
        "param n = 5..9\nenter long, stop = TOP(n)\nexit long, stop = TOP(2 * n) - 4",
        "param n = 5..9\ndef f(k) = TOP(k * 0.1 * 30)\n"
        "state s = max(s[1] - 1, f(n)) else 0\nlong = close > s - 2",
    ],
    ids=["timeframe", "symbol", "orders", "state"],
)
def test_it_stands_wherever_a_series_can(strategy):
    other = hullspeed.synth(3000, interval="1h", seed=2, price=100, volatility=0.01)
    supplied, built_in = both_ways(strategy, others={"X": other}, settings={"commission": "0.1%"})
    assert supplied["trades"].all()
    assert_same(supplied, built_in)


@pytest.mark.parametrize(
    "rules",
    [
        "portfolio.weight = if(rank(close / TOP(n)) <= 2, 0.5, 0)\nportfolio.rebalance = new_month",
        "portfolio.weight = if(rank(TOP(n)) <= 2, 0.5, 0)\nportfolio.rebalance = new_month",
        "long = close > TOP(n) * 0.98\nportfolio.max_positions = 2\nportfolio.score = TOP(2 * n)",
    ],
)
def test_each_symbol_of_a_portfolio_has_its_own_values(rules):
    supplied, built_in = both_ways(f"param n = 5..9\n{rules}", bars=hullspeed.synth_portfolio(20, 400))
    assert supplied["trades"].all()
    assert_same(supplied, built_in)


def test_walks_searches_and_shuffles_agree_with_the_built_in():
    strategy = CROSS.format("TOP(fast)", "TOP(slow) - 1")
    supplied, built_in = both_ways(strategy, hullspeed.walkforward, train=500, test=250, permutations=3)
    assert_same(supplied.trades, built_in.trades)
    assert list(supplied.permutations.scores) == pytest.approx(list(built_in.permutations.scores))
    assert_same(*both_ways(strategy, hullspeed.search, budget=5))
    assert all(both_ways(strategy, hullspeed.verify))


@pytest.mark.parametrize("study", ["sweep", "walkforward"])
def test_it_is_called_once_for_each_set_of_arguments(study, tmp_path):
    calls = Counter()

    def counted(bars, n, scale):
        calls[len(bars), n, scale] += 1
        assert type(n) is int and type(scale) is float
        return top(bars, n) * scale

    strategy = CROSS.format("f(fast, 0.5)", "f(slow, 0.5) - 1")
    spans = {"train": 500, "test": 250} if study == "walkforward" else {}
    result = getattr(hullspeed, study)(strategy, BARS, functions={"f": counted}, threads=2, **spans)
    result.report(tmp_path / "report.html")
    if study == "sweep":
        result.best().backtest().report(tmp_path / "report.html")
    assert {n for length, n, _ in calls if length == len(BARS)} == {2, 3, 5, 8, 13, 21}
    assert set(calls.values()) == {1}


def rare_peek(bars, n):
    close = bars["close"]
    return np.roll(close, -1) > 1.025 * close


@pytest.mark.parametrize(
    "function",
    [
        lambda bars, n: pd.Series(bars["close"]).shift(-n) - bars["close"],
        lambda bars, n: bars["close"] - bars["close"].mean(),
        lambda bars, n: pd.Series(bars["close"]).rolling(n, center=True, min_periods=1).mean().diff(),
        lambda bars, n: np.gradient(bars["close"]),
        rare_peek,
        lambda bars, n: np.where(np.arange(len(bars)) < 2900, np.nan, np.roll(bars["close"], -n)),
        lambda bars, n: np.append(1e12, np.roll(bars["close"], -n)[1:]),
    ],
    ids=["shifted", "whole mean", "centred", "gradient", "rare signal", "late start", "outlier"],
)
def test_a_function_that_reads_the_future_is_noted(function):
    assert any(note.startswith("f(3) reads the future") for note in notes_of(function))


@pytest.mark.parametrize(
    "function",
    [
        lambda bars, n: pd.Series(bars["close"]).ewm(span=n).mean().diff(),
        lambda bars, n: pd.Series(bars["close"]).expanding().mean().astype("float32") - bars["close"],
        lambda bars, n: np.ma.masked_less(np.diff(bars["close"], prepend=0), -1),
        lambda bars, n: bars.to_polars()["close"].diff(n),
        lambda bars, n: bars.to_pandas()[["close"]].diff(n),
        lambda bars, n: [None, *(bars["close"][1:] > bars["close"][:-1])],
    ],
    ids=["ewm", "float32", "masked", "polars", "one column", "list"],
)
def test_a_sound_function_is_not(function):
    assert notes_of(function) == []


@pytest.mark.filterwarnings("ignore::hullspeed.Note")
def test_a_signal_that_often_agrees_by_chance_is_caught_too():
    functions = {"f": lambda bars: np.sign(np.gradient(bars["close"]))}
    for seed in range(10):
        notes = hullspeed.backtest(
            "long = f() > 0", hullspeed.synth(1000, seed=seed), functions=functions
        ).notes
        assert any("reads the future" in note for note in notes), seed


@pytest.mark.filterwarnings("ignore::hullspeed.Note")
def test_a_portfolio_is_checked_on_its_longest_symbol():
    symbols = hullspeed.synth_portfolio(2, 500).symbols
    symbols["S001"] = symbols["S001"][-5:]
    functions = {"f": lambda bars: pd.Series(bars["close"]).shift(-20)}
    notes = hullspeed.backtest("long = f() > close", symbols, portfolio=True, functions=functions).notes
    assert any("reads the future" in note for note in notes)


def test_one_that_needs_all_the_bars_is_noted_as_unchecked():
    stored = np.diff(BARS["close"], prepend=0)
    (note,) = notes_of(lambda bars, n: stored)
    assert "could not be checked" in note and "gave 3000 values" in note
    (note,) = notes_of(lambda bars, n: stored + bars["close"][2999] * 0)
    assert "could not be checked" in note and "out of bounds" in note


@pytest.mark.filterwarnings("ignore::hullspeed.Note")
def test_no_verdict_trusts_a_function_that_reads_the_future():
    options = {"functions": {"later": lambda bars, n: np.roll(bars["close"], -n)}}
    strategy = "param n = [40, 50]\nlong = later(n) > close"
    assert "cannot be trusted" in hullspeed.sweep(strategy, BARS, **options).overfit().verdict
    assert (
        "cannot be trusted" in hullspeed.walkforward(strategy, BARS, train=500, test=500, **options).verdict
    )


@pytest.mark.filterwarnings("ignore::hullspeed.Note")
def test_nor_one_that_could_not_be_checked():
    later = np.roll(BARS["close"], -40)
    result = hullspeed.sweep(
        "long = f() > close\nshort = not long", BARS, functions={"f": lambda bars: later}
    )
    assert "could not be checked" in result.overfit().verdict.splitlines()[0]


def test_a_report_survives_a_function_that_fails_elsewhere_on_the_grid():
    functions = {"f": lambda bars, n: top(bars, {3: 3}[n])}
    backtest = hullspeed.backtest("param n = 1..9\nlong = close >= f(n)", BARS, {"n": 3}, functions=functions)
    assert "judged as the winner" not in backtest.report().html


def test_each_symbol_of_sweep_each_is_named():
    names = set()
    functions = {"f": lambda bars: names.add(bars.symbol) or top(bars, 5)}
    hullspeed.sweep_each("long = close >= f()", {"A": BARS, "B": BARS}, functions=functions)
    assert names == {"A", "B"}


def test_an_object_that_keeps_the_result_of_its_own_method_is_freed():
    class Model:
        def values(self, bars):
            return top(bars, 5)

    model = Model()
    model.result = hullspeed.sweep("long = close >= f()", BARS, functions={"f": model.values})
    left = weakref.ref(model)
    del model
    gc.collect()
    assert left() is None


def test_ctrl_c_reaches_a_running_function(request):
    # A job in a shell's background starts with the signal ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    finished = []

    def slow(bars):
        os.kill(os.getpid(), signal.SIGINT)
        for _ in range(2000):
            time.sleep(0.01)
        finished.append(True)

    with pytest.raises(KeyboardInterrupt):
        hullspeed.sweep("long = f() > 0", BARS, functions={"f": slow})
    assert not finished


def test_it_hides_a_built_in_and_a_def_hides_it():
    def series(lines):
        functions = {"rsi": lambda bars: np.full(len(bars), 7), "sma": lambda bars: np.full(len(bars), 8)}
        return hullspeed.backtest(f"{lines}\nlong = close > open + 0 * x", BARS, functions=functions).series

    assert series("x = rsi()")["x"][-1] == 7
    assert series("def rsi(a) = a * close\nx = rsi(0)")["x"][-1] == 0
    assert series("x = bollinger_upper(close, 1, 0)")["x"][-1] == BARS["close"][-1]


@pytest.mark.parametrize(
    ("rule", "functions", "message"),
    [
        ("f(close) > 0", {"f": top}, "must be fixed for a combination"),
        ("f(0 / 0) > 0", {"f": top}, "is undefined"),
        ("f > 0", {"f": top}, "'f' is a function"),
        ("forcast(2) > 0", {"forecast": top}, "Did you mean 'forecast'"),
        ("f(2) > 0", {"f": lambda bars, n: bars["close"][n:]}, r"f\(2\) gave 2998 values for 3000 bars"),
        ("f(2) > 0", {"f": lambda bars, n: None}, "must give one array.*NoneType"),
        ("f(2) > 0", {"f": lambda bars, n: (bars["close"], bars["open"])}, r"the shape \(2, 3000\)"),
        ("f(2) > 0", {"f": lambda bars, n: ["up"] * len(bars)}, "must give numbers"),
        ("close > 0", {"my model": top}, "cannot call 'my model'"),
        ("close > 0", [top], "takes a dict"),
    ],
)
def test_faults_are_named(rule, functions, message):
    with pytest.raises(hullspeed.Error, match=message):
        hullspeed.sweep(f"long = {rule}", BARS, functions=functions)


def test_its_own_exception_comes_through():
    with pytest.raises(ZeroDivisionError) as caught:
        hullspeed.sweep("param n = 0..99\nlong = f(n) > 0", BARS, functions={"f": lambda bars, n: 1 // 0})
    assert caught.value.__notes__[0].startswith("The strategy called f(")


def test_what_could_give_stale_or_no_values_is_refused(tmp_path):
    study = ("param n = 2..5\nlong = close >= top(n)", BARS)
    options = {"functions": {"top": top}}
    with pytest.raises(hullspeed.Error, match="checkpoint cannot tell"):
        hullspeed.sweep(*study, checkpoint=tmp_path / "sweep.db", **options)
    with ThreadPoolExecutor(1) as executor, pytest.raises(hullspeed.Error, match="executor="):
        hullspeed.sweep(*study, executor=executor, **options)
    with pytest.raises(hullspeed.Error, match="Pine script cannot"):
        hullspeed.sweep('//@version=5\nstrategy("a")\n', BARS, **options)


def test_too_many_values_are_refused_before_any_call():
    with pytest.raises(hullspeed.Error, match="Sweep fewer arguments"):
        strategy = "param n = 1..20000\nlong = f(n) > 0"
        hullspeed.sweep(strategy, hullspeed.synth(1_000_000), functions={"f": lambda bars, n: 1 // 0})


def test_a_pickled_result_keeps_its_functions():
    result = hullspeed.sweep("param n = 2..5\nlong = close >= top(n)", BARS, functions={"top": top})
    assert_same(pickle.loads(pickle.dumps(result))[1].backtest().trades, result[1].backtest().trades)
