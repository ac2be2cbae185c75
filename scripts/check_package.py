"""Checks the installed hullspeed, through both its command and its module, in an empty folder.

Usage: python scripts/check_package.py       with the Python that hullspeed is installed in
"""

import bz2
import csv
import gzip
import lzma
import math
import os
import subprocess
import sys
import sysconfig
import tempfile
import warnings
import zipfile
from contextlib import chdir
from pathlib import Path

import pyarrow

import hullspeed

ROOT = Path(__file__).resolve().parent.parent
COMMAND = Path(sysconfig.get_path("scripts"), "hullspeed")

# A bar a day, as (open, close).
PRICES = {
    "A": [(100, 100), (100, 102), (104, 110), (110, 108), (117, 105), (99, 98)],
    "B": [(50, 50), (50, 55), (56, 54), (70, 50), (50, 48), (48, 47)],
}
STRATEGY = "param n = [1, 2]\nlong = close > close[n]\n"
PINE = """//@version=6
strategy("Momentum")
n = input.int(1, "Bars back", minval = 1)
if close > close[n]
    strategy.entry("Long", strategy.long)
else
    strategy.close("Long")
"""
PORTFOLIO = STRATEGY + "portfolio.max_positions = 1\nportfolio.score = close / close[n]\n"

# The trades for n = 1 and for n = 2, as (entry price, exit price). Each fill is at the open after its signal.
Trades = list[tuple[float, float]]
TRADES_OF_A: list[Trades] = [[(104, 117)], [(110, 99)]]
# With n = 1, B rises more and takes the only slot, which A gets a bar later. With n = 2, A rises more.
TRADES_OF_PORTFOLIO: list[Trades] = [[(56, 70), (110, 117)], [(110, 99)]]


def expect(what: str, actual: list[float], expected: list[float]) -> None:
    pairs = zip(actual, expected, strict=False)
    if len(actual) != len(expected) or not all(math.isclose(a, e, abs_tol=1e-6) for a, e in pairs):
        sys.exit(f"{what}: got {actual}, but expected {expected}")


def run_command(*arguments: str, status: int = 0) -> None:
    done = subprocess.run([COMMAND, *arguments], capture_output=True, text=True)
    if done.returncode != status:
        sys.exit(f"{done.args} gave status {done.returncode}:\n{done.stdout}{done.stderr}")


def read_column(file: str, name: str) -> list[float]:
    return [float(row[name]) for row in csv.DictReader(Path(file).read_text().splitlines())]


def write_inputs() -> None:
    for symbol, bars in PRICES.items():
        rows = [
            f"2024-07-0{day} 09:30,{o},{max(o, c)},{min(o, c)},{c}\n" for day, (o, c) in enumerate(bars, 1)
        ]
        Path(f"{symbol}.csv").write_text("time,open,high,low,close\n" + "".join(rows))
    Path("momentum.strategy").write_text(STRATEGY)
    Path("momentum.pine").write_text(PINE)
    Path("portfolio.strategy").write_text(PORTFOLIO)


def check_trades(strategy: str, files: list[str], trades: list[Trades]) -> None:
    """Sweeps n and backtests n = 1. Several files are a portfolio."""
    portfolio = len(files) > 1
    arguments = [strategy, *files, *(["--portfolio"] if portfolio else [])]
    run_command("sweep", *arguments, "-p", "n=[1, 2]", "-o", "rows.csv")
    run_command("backtest", *arguments, "-p", "n=1", "--trades", "trades.csv")
    rows = hullspeed.sweep(strategy, files, {"n": [1, 2]}, portfolio=portfolio)
    listed = hullspeed.backtest(strategy, files, {"n": 1}, portfolio=portfolio).trades

    profits = [sum(100 * (sold / bought - 1) for bought, sold in each) for each in trades]
    for file, table, column, expected in [
        ("rows.csv", rows, "trades", [float(len(each)) for each in trades]),
        ("rows.csv", rows, "pnl_pct", profits),
        ("trades.csv", listed, "entry_price", [bought for bought, _ in trades[0]]),
        ("trades.csv", listed, "exit_price", [sold for _, sold in trades[0]]),
    ]:
        expect(f"{column} of {strategy}, from the command", read_column(file, column), expected)
        expect(f"{column} of {strategy}, from the module", table[column].tolist(), expected)
    print(f"{strategy} gives the expected trades, through the command and the module.")


def check_engines() -> None:
    """Six bars do not fill a vector register, so these runs are long."""
    examples = ROOT / "examples"
    for example, bars in [
        ("managed_trend.strategy", hullspeed.synth(5000)),
        ("trend_pullback.pine", hullspeed.synth(20_000)),
        ("rotation.strategy", hullspeed.synth_portfolio(10, 1000)),
    ]:
        if not (verdict := hullspeed.verify(examples / example, bars)):
            sys.exit(f"{example}: {verdict}")
    # This row was worked out apart from hullspeed, in exact arithmetic.
    row = hullspeed.sweep(
        examples / "hull_cross.strategy", ROOT / "tests/data/paper-gbm.csv.gz", {"length": 6}
    )
    expect("The Hull cross", [row[0]["pnl_pct"], row[0]["trades"]], [-5165.584358, 57029])
    print("The CPU engine agrees with the reference.")


def check_built_in_files() -> None:
    run_command("new", "idea")
    run_command("synth", "--bars", "2000", "-o", "bars.csv")
    run_command("sweep", "idea.strategy", "bars.csv", "--report", "report.html")
    if Path("idea.strategy").read_text() != (ROOT / "examples/starter.strategy").read_text():
        sys.exit("`hullspeed new` did not write the starter example.")
    print("The package carries the examples and the report's page.")


def check_libraries() -> None:
    """Uses the features that a wheel can lack, or find on the system, without any error in its build."""
    text = Path("A.csv").read_bytes()
    Path("A.csv.gz").write_bytes(gzip.compress(text))
    Path("A.csv.bz2").write_bytes(bz2.compress(text))
    Path("A.csv.xz").write_bytes(lzma.compress(text))
    Path("A.csv.zst").write_bytes(pyarrow.compress(text, "zstd", asbytes=True))
    with zipfile.ZipFile("A.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write("A.csv")
    hullspeed.load("A.csv").save("A.parquet")
    closes = [float(close) for _, close in PRICES["A"]]
    for file in ["A.csv.gz", "A.csv.bz2", "A.csv.xz", "A.csv.zst", "A.zip", "A.parquet"]:
        expect(f"The closes of {file}", hullspeed.load(file)["close"].tolist(), closes)

    Path("gbk.csv").write_text(text.decode().replace("close", "收盘"), encoding="gbk")
    bars = hullspeed.load("gbk.csv", encoding="GBK", columns="close=收盘")
    expect("The closes of a file in GBK", bars["close"].tolist(), closes)

    shift = hullspeed.load("A.csv", timezone="America/New_York")["time"] - hullspeed.load("A.csv")["time"]
    expect("New York's hours behind UTC in July", [shift[0].astype("timedelta64[h]").astype(float)], [4])

    run_command("sweep", "momentum.strategy", "A.parquet", "--checkpoint", "sweep.db", "-o", "rows.feather")
    run_command("sweep", "momentum.strategy", "A.csv", "--engine", "reference", "-o", "rows.csv")
    run_command("compare", "rows.csv", "rows.feather")
    run_command("sweep", "momentum.strategy", "B.csv", "-o", "other.csv")
    # The comparison itself must be able to fail.
    run_command("compare", "other.csv", "rows.feather", status=1)
    print("Compressed files, Parquet, Feather, encodings, time zones and checkpoints work.")


def main() -> None:
    if not Path(hullspeed.__file__).resolve().is_relative_to(Path(sysconfig.get_path("platlib")).resolve()):
        sys.exit(f"hullspeed comes from {hullspeed.__file__}, which is not an installed package.")
    warnings.simplefilter("ignore", hullspeed.Note)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ["PATH"] = folder  # Otherwise a libarchive that lacks xz or zstd runs the system's program.
        write_inputs()
        check_trades("momentum.strategy", ["A.csv"], TRADES_OF_A)
        check_trades("momentum.pine", ["A.csv"], TRADES_OF_A)
        check_trades("portfolio.strategy", ["A.csv", "B.csv"], TRADES_OF_PORTFOLIO)
        check_engines()
        check_built_in_files()
        check_libraries()


if __name__ == "__main__":
    main()
