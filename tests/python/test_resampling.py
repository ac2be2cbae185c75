"""--resample, from trades, quotes and finer bars."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import hullspeed

START = 1704067200000
TRADES = [(START, 10, 1), (START, 10, 1), (START + 30_000, 12, 3), (START + 60_000, 11, 2)]
BARS = [[10, 12, 10, 12, 5], [11, 11, 11, 11, 2]]


def lines(header, form, trades=TRADES):
    """The ids look like epochs, as an exchange's do."""
    rows = [form.format(id=3_000_000_000 + i, t=t, p=p, q=q) for i, (t, p, q) in enumerate(trades)]
    return "\n".join(filter(None, [header, *rows])) + "\n"


EXPORTS = {
    "plain": lines("time,price,volume", "{t},{p},{q}"),
    "newest first": lines("timestamp,side,size,price", "{t},Buy,{q},{p}", TRADES[::-1]),
    "Binance trades": lines("", "{id},{p},{q},99,{t},True,True"),
    "Binance aggTrades": lines("", "{id},{p},{q},{id},{id},{t},False,True"),
    "Binance futures": lines(
        "agg_trade_id,price,quantity,transact_time,is_buyer_maker", "{id},{p},{q},{t},true"
    ),
    "Binance JSON": lines("", '{{"a":{id},"p":"{p}","q":"{q}","f":{id},"l":{id},"T":{t},"m":true,"M":true}}'),
    "Binance stream": lines("", '{{"e":"trade","s":"X","t":{id},"p":"{p}","q":"{q}","T":{t}}}'),
    "Kraken": lines("", "{t},{p},{q}"),
}


@pytest.mark.parametrize("export", EXPORTS)
def test_trades_make_bars(files, export):
    read = files.read(EXPORTS[export], resample="1m")
    assert read["time"] == ["2024-01-01T00:00", "2024-01-01T00:01"]
    assert read.bars == BARS


def test_trades_without_the_option_point_to_it(files):
    assert "--resample" in files.read(EXPORTS["plain"]).notes
    for text in EXPORTS["plain"] + f"{START},9,1\n", EXPORTS["Binance trades"], EXPORTS["Binance JSON"]:
        assert "--resample" in files.refusal(text)


def test_trades_in_frames_and_in_several_files(files):
    frame = pd.DataFrame(TRADES, columns=["time", "price", "qty"])
    frame[:1].to_parquet("a.parquet")
    frame[1:].to_csv("b.csv.gz", index=False)
    for data in frame, frame.astype({"time": "M8[ms]"}).set_index("time"), ["b.csv.gz", "a.parquet"]:
        assert hullspeed.load(data, resample="1m").to_pandas().iloc[:, 1:].to_numpy().tolist() == BARS
    assert "overlap in time" in files.read(["b.csv.gz", "b.csv.gz"], resample="1m").notes


QUOTES = {
    "Dukascopy": "Gmt time,Ask,Bid,AskVolume,BidVolume\n15.01.2024 00:00:01.250,101,99,1,2\n"
    "15.01.2024 00:00:02.000,103,99,1,2\n15.01.2024 00:00:03.000,103,101,1,2\n",
    "MetaTrader": "<DATE>\t<TIME>\t<BID>\t<ASK>\t<LAST>\t<VOLUME>\t<FLAGS>\n"
    "2024.01.15\t00:00:01.250\t99\t101\t\t\t6\n2024.01.15\t00:00:02.000\t\t103\t\t\t4\n"
    "2024.01.15\t00:00:03.000\t101\t\t\t\t2\n",
    "last of 0": "time,bid,ask,last\n1705276801,99,101,0\n1705276802,99,103,0\n1705276803,101,103,0\n",
    "HistData": "20240115 000001250,99,101,0\n20240115 000002000,99,103,0\n20240115 000003000,101,103,0\n",
}


@pytest.mark.parametrize("export", QUOTES)
def test_quotes_make_bars_of_their_midpoints(files, export):
    read = files.read(QUOTES[export], resample="1m")
    assert (read["time"], read.bars) == (["2024-01-15T00:00"], [[100, 102, 100, 102]])
    assert (read["bid"], read["ask"]) == ([101], [103])
    assert "midway" in read.notes


def test_one_side_or_the_trades_among_quotes(files):
    assert "--resample" in files.refusal(QUOTES["Dukascopy"])
    bids = files.read(QUOTES["Dukascopy"], resample="1m", columns="close=Bid")
    assert (bids.bars, bids["bidvolume"]) == ([[99, 101, 99, 101]], [6])
    traded = QUOTES["MetaTrader"] + "2024.01.15\t00:00:04.000\t\t\t103\t7\t24\n"
    assert files.read(traded, resample="1m").bars == [[103, 103, 103, 103, 7]]
    zero = QUOTES["last of 0"].replace("99,103", "0,103")
    assert "line 3, column 'bid'" in files.refusal(zero, resample="1m")
    assert files.read(zero, resample="1m", bad_rows="skip").bars == [[100, 102, 100, 102]]


@pytest.mark.parametrize(("span", "rule"), [("5m", "5min"), ("4h", "4h"), ("1d", "1D"), ("1mo", "MS")])
def test_finer_bars_agree_with_pandas(tmp_path, span, rule):
    frame = hullspeed.synth(4000, start="2024-01-30").to_pandas().sample(frac=0.8, random_state=1)
    frame.sort_index().to_csv(tmp_path / "a.csv", index=False)
    frame.to_csv(tmp_path / "shuffled.csv", index=False)
    merges = {"open": "first", "high": "max", "low": "min", "close": "last", "volume": "sum"}
    local = frame.set_index("time").sort_index().tz_convert("Asia/Kolkata")
    expected = local.resample(rule).agg(merges).dropna()
    for data in tmp_path / "a.csv", tmp_path / "shuffled.csv", [tmp_path / "a.csv"] * 2, frame:
        bars = hullspeed.load(data, resample=span, timezone="Asia/Kolkata")
        np.testing.assert_array_equal(bars["time"], expected.index.tz_convert(None))
        np.testing.assert_allclose(bars.to_pandas()[list(merges)], expected, rtol=1e-14)


def hourly(*times):
    return "time,open,close,volume\n" + "".join(f"{time},{i + 1},{i + 1},1\n" for i, time in enumerate(times))


def test_finer_bars_that_repeat_or_do_not_fit(files):
    text = hourly("2024-01-02 09:00", "2024-01-02 10:00", "2024-01-02 10:00")
    assert "--duplicates" in files.refusal(text, resample="1d")
    assert files.read(text, resample="1d", duplicates="last").bars == [[1, 3, 2]]
    program = Path(hullspeed.__file__).parents[2] / "hullspeed"
    line = [program, "inspect", "-", "--resample=1d", "--duplicates=first", "--json"]
    assert json.loads(subprocess.check_output(line, input=text.encode()))["last_close"] == 2
    text = hourly("2024-01-02 09:00", "2024-01-02 10:00", "2024-01-02 11:00")
    assert "shorter than the bars of p.csv, which are 1h apart" in files.refusal(text, resample="5m")
    assert "across two periods" in files.read(text, resample="90m").notes
    assert files.read(text, resample="2h").notes == ""
    assert "needs times" in files.refusal("close\n1\n", resample="1m")
    assert "--resample: " in files.refusal(text, resample="1M")


def test_periods_follow_the_session_and_the_stamps(files):
    text = hourly("2024-03-10 17:00", "2024-03-10 18:00", "2024-03-11 16:00", "2024-03-11 17:00")
    futures = {"resample": "1d", "timezone": "America/New_York", "session": "18:00-17:00"}
    read = files.read(text, **futures)
    assert (read["time"], read.bars) == (["2024-03-10T22:00"], [[2, 3, 2]])
    assert "dropped 2 rows outside the session" in read.notes
    assert files.read(text, stamps="close", **futures).bars == [[1, 1, 1], [3, 4, 2]]
    assert "all the prices lie outside" in files.refusal(text, resample="1d", session="01:00-02:00")
    days = files.read(hourly("2024-03-07", "2024-03-08", "2024-03-11"), resample="1w", session="09:30-16:00")
    assert (days["time"], days.bars) == (["2024-03-04T09:30", "2024-03-11T09:30"], [[1, 2, 2], [3, 3, 1]])


def test_ticks_of_several_symbols_are_not_mixed(files):
    text = "time,symbol,price\n1704067200,A,1\n1704067201,B,50\n1704067202,A,2\n"
    assert "--symbol A" in files.refusal(text, resample="1m")
    assert files.read(text, resample="1m", symbol="A").bars == [[1, 2, 1, 2]]
    assert files.read(text, resample="1m", columns="-=symbol").bars == [[1, 50, 1, 2]]


def test_events_that_fall_on_one_bar_are_noted():
    hours = hullspeed.synth(48, interval="1h").to_pandas()
    hours["funding"] = np.where(hours.index % 8 == 0, 1e-4, np.nan)
    hours["interest"] = hours.index * 1.0
    assert hullspeed.inspect(hours, resample="8h").notes == []
    notes = hullspeed.inspect(hours, resample="1d").notes
    assert notes == ["dropped 4 values of 'funding' for a later one on the same bar"]
