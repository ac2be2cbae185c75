"""Every indicator against TA-Lib. docs/indicators.md names the differences."""

import re

import numpy as np
import pandas as pd
import pytest
import talib as ta


def hlc(b):
    return b.high, b.low, b.close


# The same values from the same first bar.
EQUAL = {
    "sum(close, 14)": lambda b: ta.SUM(b.close, 14),
    "highest(close, 14)": lambda b: ta.MAX(b.close, 14),
    "lowest(close, 14)": lambda b: ta.MIN(b.close, 14),
    "stdev(close, 14)": lambda b: ta.STDDEV(b.close, 14),
    "variance(close, 14)": lambda b: ta.VAR(b.close, 14),
    "sqrt(close)": lambda b: ta.SQRT(b.close),
    "log(close)": lambda b: ta.LN(b.close),
    "exp(close / 100)": lambda b: ta.EXP(b.close / 100),
    "floor(close)": lambda b: ta.FLOOR(b.close),
    "sma(close, 14)": lambda b: ta.SMA(b.close, 14),
    "wma(close, 14)": lambda b: ta.WMA(b.close, 14),
    "ema(close, 20)": lambda b: ta.EMA(b.close, 20),
    "rma(close, 14)": lambda b: ta.RMA(b.close, 14),
    "dema(close, 14)": lambda b: ta.DEMA(b.close, 14),
    "tema(close, 14)": lambda b: ta.TEMA(b.close, 14),
    "trima(close, 14)": lambda b: ta.TRIMA(b.close, 14),
    "trima(close, 15)": lambda b: ta.TRIMA(b.close, 15),
    "hma(close, 15)": lambda b: ta.HMA(b.close, 15),
    "linreg(close, 14)": lambda b: ta.LINEARREG(b.close, 14),
    "linreg_slope(close, 14)": lambda b: ta.LINEARREG_SLOPE(b.close, 14),
    "midpoint(close, 14)": lambda b: ta.MIDPOINT(b.close, 14),
    "hl2": lambda b: ta.MEDPRICE(b.high, b.low),
    "hlc3": lambda b: ta.TYPPRICE(*hlc(b)),
    "ohlc4": lambda b: ta.AVGPRICE(b.open, *hlc(b)),
    "momentum(close, 14)": lambda b: ta.MOM(b.close, 14),
    "roc(close, 14)": lambda b: ta.ROC(b.close, 14),
    "rsi(close, 14)": lambda b: ta.RSI(b.close, 14),
    "cmo(close, 14)": lambda b: ta.CMO(b.close, 14),
    "macd(close, 5, 26)": lambda b: ta.APO(b.close, 5, 26, ta.MA_Type.EMA),
    "ppo(close, 12, 26)": lambda b: ta.PPO(b.close, 12, 26, ta.MA_Type.EMA),
    "trix(close, 14)": lambda b: ta.TRIX(b.close, 14),
    "stoch(14)": lambda b: ta.STOCHF(*hlc(b), 14, 1)[0],
    "stoch_k(14, 3)": lambda b: ta.STOCH(*hlc(b), 14, 3, 0, 1, 0)[0],
    "stoch_d(14, 3, 4)": lambda b: ta.STOCH(*hlc(b), 14, 3, 0, 4, 0)[1],
    "stoch_rsi(close, 14, 10)": lambda b: ta.STOCHRSI(b.close, 14, 10, 1)[0],
    "williams_r(14)": lambda b: ta.WILLR(*hlc(b), 14),
    "bollinger_upper(close, 20, 2)": lambda b: ta.BBANDS(b.close, 20, 2, 2)[0],
    "bollinger_lower(close, 20, 2)": lambda b: ta.BBANDS(b.close, 20, 2, 2)[2],
    "true_range": lambda b: ta.TRANGE(*hlc(b)),
    "atr(14)": lambda b: ta.ATR(*hlc(b), 14),
    "natr(14)": lambda b: ta.NATR(*hlc(b), 14),
    "keltner_upper(20, 2)": lambda b: ta.EMA(b.close, 20) + 2 * ta.ATR(*hlc(b), 20),
    "keltner_lower(20, 2)": lambda b: ta.EMA(b.close, 20) - 2 * ta.ATR(*hlc(b), 20),
    "donchian_upper(20)": lambda b: ta.DONCHIAN(b.high, b.low, 20)[0],
    "donchian_lower(20)": lambda b: ta.DONCHIAN(b.high, b.low, 20)[2],
    "donchian_middle(20)": lambda b: ta.DONCHIAN(b.high, b.low, 20)[1],
    "obv": lambda b: ta.OBV(b.close, b.volume),
    "accumulation": lambda b: ta.AD(*hlc(b), b.volume),
    "mfi(14)": lambda b: ta.MFI(*hlc(b), b.volume, 14),
    "zscore(close, 14)": lambda b: (b.close - ta.SMA(b.close, 14)) / ta.STDDEV(b.close, 14),
    "vwma(close, 14)": lambda b: ta.VWMA(b.close, b.volume, 14),
    "cmf(14)": lambda b: ta.CMF(*hlc(b), b.volume, 14),
    "cumulative(close)": lambda b: ta.CUMSUM(b.close),
}

# Deliberate difference: these start from other first values, which then decay.
CONVERGING = {
    # TA-Lib starts the fast EMA late, so that both begin on one bar.
    "macd(close, 12, 26)": lambda b: ta.MACD(b.close, 12, 26, 9)[0],
    "macd_signal(close, 12, 26, 9)": lambda b: ta.MACD(b.close, 12, 26, 9)[1],
    "macd_histogram(close, 12, 26, 9)": lambda b: ta.MACD(b.close, 12, 26, 9)[2],
    # TA-Lib starts these averages from n - 1 values, though it starts its ATR from n.
    "plus_di(14)": lambda b: ta.PLUS_DI(*hlc(b), 14),
    "minus_di(14)": lambda b: ta.MINUS_DI(*hlc(b), 14),
    "dx(14)": lambda b: ta.DX(*hlc(b), 14),
    "adx(14)": lambda b: ta.ADX(*hlc(b), 14),
}

# No counterpart. The C++ tests check these on values worked out by hand.
OUR_OWN = "abs round min max if defined crosses_above crosses_below timeframe value_when sum_since smooth"
OUR_OWN += " bars_since bar_number new_day"


@pytest.fixture(scope="module")
def ours(backtest, bars):
    calls = [*EQUAL, *CONVERGING]
    series = backtest("".join(f"s{i} = {call}\n" for i, call in enumerate(calls)), bars).series
    return {call: series[f"s{i}"].to_numpy() for i, call in enumerate(calls)}


@pytest.mark.parametrize("call", EQUAL)
def test_equal(call, ours, bars):
    np.testing.assert_allclose(ours[call], EQUAL[call](bars), rtol=1e-8, atol=1e-9)


@pytest.mark.parametrize("call", CONVERGING)
def test_equal_once_the_start_has_decayed(call, ours, bars):
    theirs = CONVERGING[call](bars).to_numpy()
    assert not np.allclose(ours[call][40:60], theirs[40:60], rtol=1e-8, atol=1e-9)
    np.testing.assert_allclose(ours[call][500:], theirs[500:], rtol=1e-8, atol=1e-9, equal_nan=False)


def test_deliberate_difference_keltner_is_centred_on_the_close(ours, bars):
    upper, middle, _ = ta.KC(*hlc(bars), 20, 20, 2)
    np.testing.assert_allclose(middle[500:], ta.EMA(ta.TYPPRICE(*hlc(bars)), 20)[500:])
    np.testing.assert_allclose(
        (ours["keltner_upper(20, 2)"] - ours["ema(close, 20)"])[500:], (upper - middle)[500:]
    )


def test_deliberate_difference_vwap_starts_afresh_each_day(backtest, bars):
    hourly = bars.set_axis(pd.date_range("2020-01-01", periods=len(bars), freq="h", name="time"))
    by_day = [ta.VWAP(*hlc(day), day.volume) for _, day in hourly.groupby(hourly.index.date)]
    np.testing.assert_allclose(backtest("mean = vwap", hourly).series["mean"], pd.concat(by_day), rtol=1e-12)


def test_no_indicator_is_left_out(command):
    listed = set(re.findall(r"^\s*(\w+)(?:\(.*?\))?  ", command("indicators"), re.MULTILINE)[1:])
    assert listed == {call.partition("(")[0] for call in [*EQUAL, *CONVERGING]} | {*OUR_OWN.split(), "vwap"}


def test_deliberate_differences_on_a_price_that_never_moved(backtest, candles):
    flat = candles(*[[7, 7, 7, 7]] * 10).assign(volume=1.0)
    last = backtest("a = rsi(close, 3)\nb = mfi(3)\nc = stoch(3)\nd = williams_r(3)", flat).series.iloc[-1]
    assert (last.a, ta.RSI(flat.close, 3).iloc[-1]) == (50, 50)
    assert (last.b, ta.MFI(*hlc(flat), flat.volume, 3).iloc[-1]) == (50, 0)
    assert np.isnan([last.c, last.d]).all()
    assert (ta.STOCHF(*hlc(flat), 3, 1)[0].iloc[-1], ta.WILLR(*hlc(flat), 3).iloc[-1]) == (0, 0)
