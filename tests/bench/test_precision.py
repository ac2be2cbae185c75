"""The precision experiment: its exact arithmetic, and that the traps catch the others but not hullspeed."""

import numpy as np

from bench.ladder.workload import LENGTHS, paper_prices
from bench.precision import experiment
from bench.precision.averages import Exact


def test_exact_averages_tie_where_decimals_do() -> None:
    prices = Exact.of(np.array([0.1, 0.3, 0.2, 0.2, 0.5]), 10)
    np.testing.assert_array_equal(prices.wma(3).rounded(5), [np.nan, np.nan, 13 / 60, 13 / 60, 21 / 60])
    np.testing.assert_array_equal(
        (prices.sma(1) - prices.sma(3)).rounded(5), [np.nan, np.nan, 0, -1 / 30, 0.2]
    )


def test_prefix_sums_lose_what_direct_sums_keep() -> None:
    errors = experiment.errors(experiment.as_given(paper_prices(20_000)))
    assert errors["prefix sums, fp32"] > 1 > 1e-5 > errors["direct convolution, fp32"]
    assert errors["prefix sums, fp64"] > 1e-10 > 1e-15 > errors["hullspeed"]


def test_only_hullspeed_trades_ticks_as_whole_numbers_do() -> None:
    ticks = experiment.on_ticks(paper_prices(20_000))
    for trial in (experiment.hull_trial(ticks, LENGTHS[:3]), experiment.sma_trial(ticks)):
        assert trial.tied_bars > 0
        assert [name for name, verdict in trial.verdicts.items() if verdict.passed] == ["hullspeed"]
