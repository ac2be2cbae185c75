"""Each command as a user types it."""

import contextlib
import json
import os
import pty
import re

import pytest

SWEEP = ("sweep", "cross.strategy", "bars.csv")
BACKTEST = ("backtest", "cross.strategy", "bars.csv", "-p", "fast=3", "-p", "slow=9")
METRICS = [
    "pnl_pct",
    "trades",
    "return_pct",
    "max_drawdown_pct",
    "sharpe",
    "win_rate_pct",
    "profit_factor",
    "exposure_pct",
]


def at_a_terminal(cli, *arguments):
    screen, terminal = pty.openpty()
    with cli.start(*arguments, stdout=terminal, stderr=terminal) as process:
        os.close(terminal)
        text = b""
        with contextlib.suppress(OSError):  # Linux ends a terminal's output with an error.
            while part := os.read(screen, 4096):
                text += part
    os.close(screen)
    assert process.returncode == 0, text
    return text.decode()


def test_a_pipe_gets_every_row_in_grid_order(cli):
    rows = cli.rows(*SWEEP)
    assert list(rows[0]) == ["fast", "slow", *METRICS]
    grid = [(fast, slow) for fast in range(2, 7) for slow in (4, 9, 20) if fast < slow]
    assert [(int(row["fast"]), int(row["slow"])) for row in rows] == grid


def test_a_terminal_gets_the_best_rows_and_the_speed(cli):
    best = cli.rows(*SWEEP, "--top", 1)[0]
    for extra in ((), ("-o", "all.csv")):
        text = at_a_terminal(cli, *SWEEP, *extra)
        assert "The best 10 of 12 combinations, by sharpe" in text
        assert re.search(rf"\n1 +{best['fast']} +{best['slow']} ", text)
        assert "buy and hold" in text and "365.25 days a year" in text and "backtests a second" in text
    assert cli.read("all.csv") == cli.rows(*SWEEP)


def test_sort_and_top(cli):
    ranked = sorted(cli.rows(*SWEEP), key=lambda row: float(row["max_drawdown_pct"]))
    assert cli.rows(*SWEEP, "--sort", "max_drawdown_pct") == ranked
    assert cli.rows(*SWEEP, "--sort", "max_drawdown_pct", "--top", "010") == ranked[:10]
    assert list(cli.rows(*SWEEP, "--metrics", "trades", "--sort", "calmar")[0])[2:] == ["trades", "calmar"]


def test_buy_and_hold_is_noted_beside_ranked_rows_in_a_pipe(cli):
    closes = [float(bar["close"]) for bar in cli.read("bars.csv")]
    notes = cli(*SWEEP, "--metrics", "return_pct", "--top", 1).stderr
    assert f"Buy and hold: return_pct {100 * (closes[-1] / closes[0] - 1):.5g}." in notes


def test_json_holds_the_same_numbers(cli):
    cli(*SWEEP, "-o", "rows.json")
    expected = [{name: float(cell) for name, cell in row.items()} for row in cli.rows(*SWEEP)]
    assert json.loads((cli.folder / "rows.json").read_text()) == expected
    assert json.loads(cli(*SWEEP, "--format", "json").stdout) == expected


def test_options_may_come_before_and_between_the_files(cli):
    rows = cli.rows("sweep", "-p", "fast=[2, 3]", "cross.strategy", "--param", "slow = 5..7", "bars.csv")
    assert [row["fast"] + row["slow"] for row in rows] == ["25", "26", "27", "35", "36", "37"]


def test_shards_join_into_the_whole(cli):
    parts = [row for index in range(1, 5) for row in cli.rows(*SWEEP, "--shard", f"{index}/4")]
    assert parts == cli.rows(*SWEEP)


def test_prices_may_come_from_standard_input(cli):
    with open(cli.folder / "bars.csv") as prices:
        assert cli("sweep", "cross.strategy", "-", stdin=prices).stdout == cli(*SWEEP).stdout


def test_a_backtest_agrees_with_its_row_of_the_sweep(cli):
    period = ("--from", "2024-01-05", "--to", "2024-01-20")
    files = ("--trades", "trades.csv", "--equity", "equity.csv", "--series", "series.csv")
    [summary] = cli.rows(*BACKTEST, *period, *files)
    [row] = [row for row in cli.rows(*SWEEP, *period) if (row["fast"], row["slow"]) == ("3", "9")]
    assert [float(summary[name]) for name in METRICS] == pytest.approx([float(row[name]) for name in METRICS])

    trades, equity, series = cli.read("trades.csv"), cli.read("equity.csv"), cli.read("series.csv")
    assert sum(float(trade["pnl_pct"]) for trade in trades) == pytest.approx(float(row["pnl_pct"]))
    assert trades[0]["entry_time"] == cli.read("bars.csv")[int(trades[0]["entry_bar"])]["time"]
    assert (equity[0]["time"], equity[-1]["time"]) == ("2024-01-05T00:00:00Z", "2024-01-19T23:00:00Z")
    assert float(equity[-1]["equity"]) == pytest.approx(1 + float(row["return_pct"]) / 100)
    assert max(float(bar["drawdown_pct"]) for bar in equity) == pytest.approx(float(row["max_drawdown_pct"]))
    assert list(series[0]) == ["bar", "time", "quick", "long", "short"] and series[0]["quick"]
    assert cli.rows(*BACKTEST, *period, "--trades", "-") == trades


def test_a_backtest_at_a_terminal(cli):
    text = at_a_terminal(cli, *BACKTEST)
    assert "buy and hold" in text and "by signal" in text and "Still open" in text


def test_verify_samples_unless_told_not_to(cli):
    verify = ("verify", "cross.strategy", "bars.csv", "-p", "slow=7..46")
    assert re.search("in 128 combinations.*a sample of 200", cli(*verify).stdout, re.DOTALL)
    assert "in 200 combinations" in cli(*verify, "--all").stdout


def test_the_gate_fails_on_one_shifted_trade(cli):
    for name, rule in (("right", "close < 103"), ("shifted", "close < 104")):
        (cli.folder / f"{name}.strategy").write_text(f"param n = 1\nlong = {rule}\nfill = close\n")
        (cli.folder / "few.csv").write_text("close\n100\n101\n103.5\n104.5\n100\n110\n")
        cli("sweep", f"{name}.strategy", "few.csv", "-o", f"{name}.csv")
    assert cli.read("right.csv")[0]["trades"] == cli.read("shifted.csv")[0]["trades"] == "2"
    assert cli("compare", "right.csv", "right.csv").stdout.startswith("PASS")
    assert "First failure: n=1" in cli("compare", "right.csv", "shifted.csv", status=1).stdout
    assert re.search("PnL: +1 points", cli("compare", "right.csv", "shifted.csv", "--fp32").stdout)


def test_compare_reads_a_data_frames_file_in_another_order(cli):
    cli(*SWEEP, "-o", "ours.json")
    lines = [
        f"{index},{row['trades']}.0,{row['slow']},{row['fast']},{row['pnl_pct']}"
        for index, row in enumerate(cli.rows(*SWEEP, "--sort", "trades"))
    ]
    text = "\r\n".join([",trades,slow,fast,pnl_pct", *lines])
    (cli.folder / "theirs.csv").write_bytes(text.encode("utf-8-sig"))
    assert "12 of 12" in cli("compare", "ours.json", "theirs.csv").stdout


def test_synth_is_seeded_and_inspect_reads_it(cli):
    assert cli.rows("synth", "-n", 9) == cli.rows("synth", "-n", 9) != cli.rows("synth", "-n", 9, "--seed", 2)
    bars = cli.read("bars.csv")
    found = json.loads(cli("inspect", "bars.csv", "--json").stdout)
    assert (found["bars"], found["notes"]) == (600, [])
    assert (found["first_time"], found["last_time"]) == ("2024-01-01T00:00:00Z", "2024-01-25T23:00:00Z")
    assert (found["first_close"], found["last_close"]) == (float(bars[0]["close"]), float(bars[-1]["close"]))
    assert "600 of 1h" in cli("inspect", "bars.csv").stdout


def test_help_version_and_indicators(cli):
    assert re.fullmatch(r"hullspeed \d+\.\d+\.\d+\n", cli("--version").stdout)
    commands = re.findall(r"^  (\w+) ", cli("--help").stdout, re.MULTILINE)
    assert "sweep" in commands
    for command in commands:
        assert f"Usage: hullspeed {command}" in cli(command, "--help").stdout
    assert re.search(r"^rsi\(", cli("indicators").stdout, re.MULTILINE)


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ((), "Usage"),
        (("swep",), "Did you mean 'sweep'?"),
        (("sweep", "cross.strategy"), "DATA"),
        (("sweep", "cross.strategy", "absent.csv"), "absent.csv"),
        ((*SWEEP, "--frobnicate"), "--frobnicate"),
        ((*SWEEP, "--top", "-1"), "whole number"),
        ((*SWEEP, "--top", "0"), "at least 1"),
        ((*SWEEP, "--threads", "99999999999"), "too large"),
        ((*SWEEP, "--metrics", "sharp"), "sharpe"),
        ((*SWEEP, "--engine", "quick"), "reference"),
        ((*SWEEP, "--device", "cuda:0", "--engine", "cpu"), "--device: this is for a GPU"),
        ((*SWEEP, "--engine", "reference", "--precision", "fp32"), "--precision: this is for a GPU"),
        (("verify", "cross.strategy", "bars.csv", "--engine", "reference"), "choose another"),
        ((*SWEEP, "--periods-per-year", "0"), "positive"),
        ((*SWEEP, "--shard", "0/4"), "from 1 to N"),
        ((*SWEEP, "-p", "fast"), "NAME=VALUES"),
        ((*SWEEP, "-p", "fats=3"), "fast"),
        ((*SWEEP, "-p", "fast=30"), "every combination"),
        ((*SWEEP, "--from", "2030"), "no bars"),
        ((*SWEEP, "-o", "rows.xlsx"), ".csv"),
        ((*SWEEP, "-o", "absent/rows.csv"), "No such file or directory"),
        ((*SWEEP, "-o", "./bars.csv"), "would replace"),
        (("backtest", "cross.strategy", "bars.csv", "-p", "fast=3"), "-p slow=4"),
        ((*BACKTEST, "--trades", "a.csv", "--equity", "a.csv"), "named twice"),
        (("compare", "bars.csv", "bars.csv"), "no column 'pnl_pct'"),
    ],
)
def test_bad_usage_gets_advice_and_touches_nothing(cli, arguments, advice):
    before = {path: path.read_bytes() for path in cli.folder.iterdir()}
    assert advice in cli.refusal(*arguments)
    assert {path: path.read_bytes() for path in cli.folder.iterdir()} == before
