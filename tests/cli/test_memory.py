"""One combination's details take memory for what was asked for, and none for each step of an indicator."""

import os
import subprocess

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


def peak_kilobytes(cli, *arguments):
    with cli.start(*arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0
    return usage.ru_maxrss


def test_details_stay_within_twice_a_sweeps_memory(cli):
    (cli.folder / "six.strategy").write_text(SIX_INDICATORS)
    cli("synth", "--bars", 300_000, "-o", "long.csv")
    inputs = ("six.strategy", "long.csv", "--engine", "cpu")
    limit = 2 * peak_kilobytes(cli, "sweep", *inputs)
    assert peak_kilobytes(cli, "backtest", *inputs) < limit
    assert peak_kilobytes(cli, "verify", *inputs) < limit
    assert peak_kilobytes(cli, "sweep", *inputs, "--report", "report.html") < limit
