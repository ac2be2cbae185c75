"""Lets Optuna propose combinations, and backtests each batch of them in one call.

Usage: python examples/optuna_batches.py [PRICES...]
"""

import math
import sys

import optuna

import hullspeed

STRATEGY = """
param fast = 2..100
param slow = 101..1000
param stop = 0.5%..5% step 0.5%

long = sma(close, fast) > sma(close, slow)
stop_loss = stop
fee = 0.09%
"""

# `evaluate` takes values off the strategy's grid too, so the stop may be any number.
SPACE = {
    "fast": optuna.distributions.IntDistribution(2, 100),
    "slow": optuna.distributions.IntDistribution(101, 1000),
    "stop": optuna.distributions.FloatDistribution(0.005, 0.05, log=True),
}


def optimise(bars: hullspeed.Bars, batches: int = 8, batch_size: int = 32) -> optuna.Study:
    # The "constant liar" keeps the proposals of one batch apart, as none of their scores is known yet.
    sampler = optuna.samplers.TPESampler(seed=1, constant_liar=True)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    for _ in range(batches):
        trials = [study.ask(SPACE) for _ in range(batch_size)]
        result = hullspeed.evaluate(STRATEGY, bars, [trial.params for trial in trials], metrics=["sharpe"])
        for trial, sharpe in zip(trials, result["sharpe"], strict=True):
            if math.isnan(sharpe):  # It never traded.
                study.tell(trial, state=optuna.trial.TrialState.PRUNED)
            else:
                study.tell(trial, sharpe)
    return study


if __name__ == "__main__":
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    bars = hullspeed.load(sys.argv[1:]) if sys.argv[1:] else hullspeed.synth()
    print(hullspeed.backtest(STRATEGY, bars, optimise(bars).best_params))
