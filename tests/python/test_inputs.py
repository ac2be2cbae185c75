"""The same prices give the same bars from every library, and bad input says what is wrong."""

import datetime
import gc
import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from samples import CROSS, assert_same

import hullspeed


def indexed(bars):
    return bars.to_pandas().set_index("time").rename(columns=str.title).rename_axis("Date")


def yfinance(bars):
    return pd.concat({"C": indexed(bars)}, axis=1, names=["Ticker", "Price"]).swaplevel(axis=1)


def with_time(bars, **time):
    return {**time, **{name: bars[name] for name in bars.columns[1:]}}


def stamps(bars):
    return pd.DatetimeIndex(bars["time"])


FORMS = {
    "dict": dict,
    "lists": lambda bars: {name: list(column) for name, column in dict(bars).items()},
    "dict of series": lambda bars: dict(bars.to_pandas()),
    "records": lambda bars: pd.DataFrame(dict(bars)).to_records(index=False),
    "strided": lambda bars: {name: np.repeat(column, 2)[::2] for name, column in dict(bars).items()},
    "epoch ms": lambda bars: with_time(bars, timestamp=bars["time"].view("int64") // 10**6),
    "seconds": lambda bars: with_time(bars, when=bars["time"].astype("M8[s]")),
    "text times": lambda bars: with_time(bars, Date=stamps(bars).strftime("%Y-%m-%d %H:%M")),
    "aware objects": lambda bars: with_time(bars, at=list(stamps(bars).tz_localize("UTC").tz_convert("EET"))),
    "date and time": lambda bars: with_time(bars, date=stamps(bars).date, time=stamps(bars).time),
    "date and span": lambda bars: with_time(
        bars, time=stamps(bars) - stamps(bars).normalize(), date=stamps(bars).normalize()
    ),
    "date beside stamp": lambda bars: with_time(bars, date=stamps(bars).date, timestamp=stamps(bars)),
    "number and clock": lambda bars: with_time(
        bars, date=stamps(bars).strftime("%Y%m%d").astype(int), time=stamps(bars).strftime("%H:%M")
    ),
    "month names": lambda bars: with_time(bars, when=stamps(bars).strftime("%b %d, %Y %H:%M")),
    "pandas": lambda bars: bars.to_pandas(),
    "pandas index": indexed,
    "unnamed index": lambda bars: indexed(bars).rename_axis(None),
    "period index": lambda bars: indexed(bars).tz_localize(None).to_period("h"),
    "other zone": lambda bars: indexed(bars).tz_convert("America/New_York"),
    "upper case": lambda bars: indexed(bars).rename(columns=str.upper),
    "nullable": lambda bars: indexed(bars).astype("Float64"),
    "arrow-backed": lambda bars: bars.to_arrow().to_pandas(types_mapper=pd.ArrowDtype),
    "numbers as text": lambda bars: indexed(bars).astype(str),
    "symbol in the index": lambda bars: pd.concat({"AAPL": indexed(bars)}, names=["symbol"]),
    "yfinance": yfinance,
    "yfinance by ticker": lambda bars: yfinance(bars).swaplevel(axis=1),
    "yfinance reset": lambda bars: yfinance(bars).reset_index(),
    "polars": lambda bars: bars.to_polars().with_columns(symbol=pl.lit("AAPL")),
    "lazy polars": lambda bars: bars.to_polars().lazy(),
    "arrow": lambda bars: bars.to_arrow(),
    "arrow in chunks": lambda bars: pa.Table.from_batches(bars.to_arrow().to_batches(700)),
    "pickle": lambda bars: pickle.loads(pickle.dumps(bars)),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_bars(form, bars):
    loaded = dict(hullspeed.load(FORMS[form](bars)))
    np.testing.assert_equal(loaded, dict(bars))


@pytest.mark.parametrize("form", [indexed, yfinance])
def test_parquet_saved_by_pandas(form, bars, tmp_path):
    form(bars).to_parquet(tmp_path / "bars.parquet")
    assert_same(hullspeed.load(tmp_path / "bars.parquet"), bars)


def test_several_files_are_joined(bars, tmp_path):
    frame = bars.to_pandas()
    frame[:1000].to_csv(tmp_path / "a.csv.gz", index=False)
    frame[1000:].to_feather(tmp_path / "b.feather")
    assert_same(hullspeed.load([tmp_path / "a.csv.gz", str(tmp_path / "b.feather")]), bars)


@pytest.mark.parametrize(
    "form", [dict, pa.table, pl.DataFrame, lambda columns: pd.DataFrame(columns, copy=False)]
)
def test_a_contiguous_float64_column_is_not_copied(form):
    close = np.linspace(1, 2, 100)
    assert np.shares_memory(hullspeed.load(form({"close": close}))["close"], close)


def test_bars_keep_their_arrays_alive_and_unwritable():
    column = hullspeed.load({"close": np.full(1_000_000, 5.0)})["close"]
    gc.collect()
    assert column.sum() == 5_000_000
    assert not column.flags.writeable


def test_paths_may_start_at_home(bars, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    bars.save("~/bars.csv")
    assert (tmp_path / "bars.csv").exists()
    assert_same(hullspeed.load("~/bars.csv"), bars)


def test_a_slice_of_bars_keeps_their_zone(bars):
    part = hullspeed.load(bars.to_arrow(), timezone="Asia/Tokyo")[10:20]
    assert (part.timezone, len(part), part[0]) == ("Asia/Tokyo", 10, bars[10])


def test_closes_alone(bars):
    for closes in (bars["close"], list(bars["close"]), pd.Series(bars["close"]), pl.Series(bars["close"])):
        assert_same(hullspeed.load(closes), hullspeed.Table({"close": bars["close"]}))


def test_decimals_and_nulls():
    table = pa.table({"close": [Decimal("1.1"), Decimal("0.3")], "extra": [None, 2], "flag": [True, None]})
    expected = {"close": [1.1, 0.3], "extra": [np.nan, 2], "flag": [1, np.nan]}
    np.testing.assert_equal(dict(hullspeed.load(table)), expected)


def test_times_without_a_zone_are_clock_times():
    frame = pd.DataFrame({"close": [1.0]}, pd.DatetimeIndex(["2024-07-01 09:30"]))
    for data in (frame, frame.tz_localize("America/New_York"), pl.from_pandas(frame, include_index=True)):
        assert hullspeed.load(data, timezone="America/New_York")["time"][0] == np.datetime64(
            "2024-07-01T13:30"
        )


def test_the_time_column_can_be_named():
    data = {"date": ["2001-01-01", "2001-01-02"], "sold": ["2024-01-01", "2024-01-02"], "close": [1, 2]}
    assert hullspeed.load(data, columns="time=sold")["time"][0] == np.datetime64("2024-01-01")


def test_sorting_is_noted_at_the_callers_line(bars):
    with pytest.warns(hullspeed.Note, match="newest first") as notes:
        assert_same(hullspeed.load(indexed(bars)[::-1]), bars)
    assert notes[0].filename == __file__


def test_an_unnamed_index_of_epochs_is_the_time_but_row_numbers_are_not(bars):
    frame = indexed(bars).set_axis(bars["time"].view("int64") // 10**9)
    with pytest.warns(hullspeed.Note, match="newest first"):
        assert_same(hullspeed.load(frame[::-1]), bars)
    assert "time" not in hullspeed.load(frame.reset_index(drop=True).iloc[[1, 2, 5]]).columns


def test_a_column_of_words_is_an_error_only_when_used(bars):
    data = dict(bars) | {"mood": ["calm"] * len(bars)}
    assert_same(hullspeed.sweep(CROSS, data), hullspeed.sweep(CROSS, bars))
    with pytest.raises(hullspeed.Error, match="'mood' does not hold numbers"):
        hullspeed.sweep("long = mood > 1", pickle.loads(pickle.dumps(hullspeed.load(data))))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"close": [1, -2, 3]}, "positive"),
        ({"close": [1, 2], "open": [1]}, "differ in length"),
        ({"close": np.ones((2, 2))}, "one dimension"),
        ({"close": ["1", "two"], "open": [1, 2]}, "two"),
        ({"close": []}, "no rows"),
        ([], "no rows"),
        ({"weight": [1, 2]}, "close"),
        ({"close": [1, 2], "time": np.array(["2024-01-01", "NaT"], "M8[ns]")}, "no time"),
        ({"close": [1, 2], "time": np.array(["2024-01-01", "2600-01-01"], "M8[s]")}, "1750 to 2199"),
        ({"close": [1, 2], "time": np.array(["1749-06-01", "2024-01-01"], "M8[ns]")}, "1750 to 2199"),
        (pd.DataFrame({"close": [1, 2]}, index=["2024-01-01", "2200-06-01"]), "1750 to 2199"),
        (
            pd.DataFrame([[1, 2]], columns=pd.MultiIndex.from_product([["Close"], ["A", "B"]])),
            "symbols: A, B",
        ),
        ("missing.csv", "missing.csv"),
        ("missing.parquet", "missing.parquet"),
    ],
)
def test_bad_data_is_named(data, message):
    with pytest.raises(hullspeed.Error, match=message):
        hullspeed.load(data)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"params": {"fats": 3}}, "fast"),
        ({"params": {"fast": []}}, "fast"),
        ({"params": {"fast": [float("nan")]}}, "fast"),
        ({"params": {"fast": ["a"]}}, "must be numbers"),
        ({"params": {"fast": range(1, 10**12)}}, "values"),
        ({"metrics": ["sharp"]}, "sharpe"),
        ({"engine": "quick"}, "reference"),
        ({"top": -1}, "top must be"),
        ({"threads": 1.5}, "threads must be"),
        ({"shard": (0, 2)}, "from 1"),
        ({"timezone": "Asia/Tokyo"}, "already loaded"),
    ],
)
def test_bad_options_are_named(options, message, bars):
    with pytest.raises(hullspeed.Error, match=message):
        hullspeed.sweep(CROSS, bars, **options)


def test_wrong_kinds_of_argument(bars):
    with pytest.raises(TypeError, match="'metric'"):
        hullspeed.sweep(CROSS, bars, metric="sharpe")
    with pytest.raises(TypeError, match="dict of arrays, not int"):
        hullspeed.sweep(CROSS, 5)


def test_forms_of_parameters_and_moments(bars):
    expected = hullspeed.sweep(CROSS, bars, {"fast": "3..9 step 3"}, start="2024-02-01")
    day = datetime.date(2024, 2, 1)
    forms = [range(3, 10, 3), (3, 6, 9), np.arange(3, 10, 3), iter([3, 6, 9])]
    for values, start in zip(
        forms, [day, pd.Timestamp(day), np.datetime64(day), bars["time"][744]], strict=True
    ):
        assert_same(hullspeed.sweep(CROSS, bars, {"fast": values}, start=start), expected)


def test_a_sweep_of_arrays_imports_nothing_but_numpy(python):
    script = (
        "import sys, hullspeed; hullspeed.sweep('long = close > 1\\nfill = close', {'close': [1, 2]}).top();"
        "print(*sys.modules)"
    )
    assert not {"pandas", "polars", "pyarrow", "tqdm"} & set(python("-c", script).stdout.split())
