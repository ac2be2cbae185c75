"""Shows the precision trap. Fails if hullspeed's trades are not those of exact arithmetic."""

import argparse
import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from bench.common import ROOT
from bench.common.report import figure, save, table
from bench.ladder.workload import LENGTHS, PAPER_BARS, paper_prices
from bench.precision import experiment


def trial_table(title: str, trial: experiment.Trial) -> str:
    rows = [
        [
            name,
            f"{each.differing} of {each.combinations}",
            f"{each.total_trade_difference:,}",
            figure(each.max_pnl_difference) if each.differing else "under 1e-6",
        ]
        for name, each in trial.verdicts.items()
    ]
    trades = trial.verdicts["hullspeed"].total_trades
    header = ["Method", "Combinations wrong", "Trade counts off by", "Worst PnL error, points"]
    return f"{title} ({trades:,} trades, {trial.tied_bars:,} ties):\n\n{table(header, 'lrrr', rows)}"


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.precision", description=__doc__)
    parser.add_argument("--bars", type=int, default=PAPER_BARS)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="use every Nth of the 80 lengths")
    parser.add_argument("--json", type=Path, default=ROOT / "build/precision.json")
    options = parser.parse_args(arguments)
    if options.bars < 2 * LENGTHS.max() or options.every < 1:
        parser.error(f"--bars must be at least {2 * LENGTHS.max()}, and --every at least 1")

    close, lengths = paper_prices(options.bars), LENGTHS[:: options.every]
    smooth, ticks = experiment.as_given(close), experiment.on_ticks(close)
    errors = experiment.errors(smooth)
    print(table(["Method", "Largest relative error"], "lr", ([n, f"{e:.2g}"] for n, e in errors.items())))
    trials = {
        "The Hull cross on the paper's prices": experiment.hull_trial(smooth, lengths),
        "The Hull cross on ticks": experiment.hull_trial(ticks, lengths),
        "An SMA cross on ticks": experiment.sma_trial(ticks),
    }
    for title, trial in trials.items():
        print(f"\n{trial_table(title, trial)}")
    save(
        options.json, {"errors": errors, "trials": {title: asdict(trial) for title, trial in trials.items()}}
    )
    return 0 if all(trial.verdicts["hullspeed"].passed for trial in trials.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
