"""One combination's details take memory for what was asked for, and none for each step of an indicator."""

import subprocess
import sys

SIX_INDICATORS = """\
strength = rsi(close, 14)
trend = adx(14)
line = macd_histogram(close, 12, 26, 9)
band = bollinger_upper(close, 20, 2)
slow = stoch_k(14, 3)
span = atr(14)
long = strength > 50 and trend > 20 and line > 0 and close < band and slow > 40
stop_loss = 3 * span / close
"""

# A process inherits its parent's peak, so a small interpreter starts the command in place of pytest.
MEASURE = """\
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def peak_memory(cli, *arguments):
    line = [sys.executable, "-S", "-c", MEASURE, cli.program, *arguments]
    return int(subprocess.run(line, cwd=cli.folder, check=True, capture_output=True).stdout)


def test_details_stay_within_twice_a_sweeps_memory(cli):
    (cli.folder / "six.strategy").write_text(SIX_INDICATORS)
    cli("synth", "--bars", 300_000, "-o", "long.csv")
    inputs = ("six.strategy", "long.csv", "--engine", "cpu")
    limit = 2 * peak_memory(cli, "sweep", *inputs)
    assert peak_memory(cli, "backtest", *inputs) < limit
    assert peak_memory(cli, "verify", *inputs) < limit
    assert peak_memory(cli, "sweep", *inputs, "--report", "report.html") < limit


def test_resampling_takes_memory_for_the_bars_and_not_for_the_ticks(cli):
    minute = "".join(f"{{0}}{milliseconds:04},42000.25,0.125\n" for milliseconds in range(0, 10_000, 5))
    peaks = []
    for count in 100, 1000:
        with open(cli.folder / "ticks.csv", "w") as file:
            file.write("time,price,qty\n")
            file.writelines(minute.replace("{0}", str(170_000_000 + 6 * at)) for at in range(count))
        peaks.append(peak_memory(cli, "inspect", "ticks.csv", "--resample", "1m"))
    assert peaks[1] < 1.25 * peaks[0]


def test_another_symbol_with_finer_bars_takes_memory_only_for_those_that_are_seen(cli):
    (cli.folder / "finer.strategy").write_text('param n = 2..3\nlong = close > symbol("X", ema(close, n))')
    cli("synth", "--bars", 200_000, "-o", "minutes.csv")
    cli("synth", "--bars", 138, "--interval", "1d", "-o", "days.csv")
    sweep = ("sweep", "finer.strategy", "days.csv", "--with", "X=minutes.csv", "--threads", "1")
    assert peak_memory(cli, *sweep, "-p", "n=2..101") < 1.5 * peak_memory(cli, *sweep)
