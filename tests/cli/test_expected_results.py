"""Results that were worked out apart from hullspeed, in exact arithmetic."""

from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
DATA = {"paper-gbm": "paper-gbm.csv.gz", "FILUSDT": "FILUSDT-1m-*.csv.gz", "ORCL": "ORCL-daily.csv"}
ENGINES = ["reference", "cpu"]


def assert_matches(actual, expected):
    assert len(actual) == len(expected) > 0
    for ours, right in zip(actual, expected, strict=True):
        for name, text in right.items():
            if name in ("side", "reason") or not text:
                assert ours[name] == text, (name, right)
            else:
                assert float(ours[name]) == pytest.approx(float(text), abs=1e-6), (name, right)


def test_the_papers_fingerprint(cli):
    prices = ROOT / "tests" / "data" / "paper-gbm.csv.gz"
    rows = cli.rows("sweep", cli.examples / "hull_cross.strategy", prices, "--metrics", "pnl_pct,trades")
    assert len(rows) == 80
    assert_matches(rows[:1], [{"length": "6", "pnl_pct": "-5165.584358", "trades": "57029"}])
    assert sum(int(row["trades"]) for row in rows) == 479_016


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    "case", ["hull_cross.paper-gbm", "hull_cross.FILUSDT", "sma_cross.FILUSDT", "sma_stops.ORCL"]
)
def test_a_sweep_gives_the_expected_rows(cli, shared, case, engine):
    strategy, data = case.split(".")
    files = sorted((shared / "data").glob(DATA[data]))
    expected = shared / "expected" / f"{case}.csv"
    cli("sweep", shared / "strategies" / f"{strategy}.strategy", *files, "--engine", engine, "-o", "out.csv")
    assert_matches(cli.read("out.csv"), cli.read(expected))
    cli("compare", expected, "out.csv")


@pytest.mark.parametrize("engine", ENGINES)
def test_a_backtest_gives_the_expected_trades(cli, shared, engine):
    inputs = shared / "strategies" / "sma_stops.strategy", shared / "data" / DATA["ORCL"]
    first = ["-p", "fast=10", "-p", "slow=50", "-p", "stop=3%", "-p", "target=6%"]
    summary = cli.rows("backtest", *inputs, *first, "--engine", engine, "--trades", "trades.csv")
    assert_matches(summary, cli.read(shared / "expected" / "sma_stops.ORCL.csv")[:1])
    expected = cli.read(shared / "expected" / "sma_stops.ORCL.first-combination.trades.csv")
    assert_matches(cli.read("trades.csv"), expected)


@pytest.mark.parametrize("example", sorted(path.name for path in (ROOT / "examples").glob("*.strategy")))
def test_every_example_verifies_on_real_minutes(cli, shared, example):
    files = sorted((shared / "data").glob(DATA["FILUSDT"]))
    result = cli("verify", cli.examples / example, *files, "--engine", "cpu", "--sample", 16)
    assert result.stdout.startswith("PASS: cpu")
