"""The hand-written sweeps against hullspeed, and the arithmetic of the race."""

from dataclasses import replace

import numpy as np
import pytest

import hullspeed
from bench.common import Columns
from bench.peers import by_hand, with_hullspeed
from bench.peers.__main__ import arrays
from bench.peers.entrants import OURS
from bench.peers.race import Absence, Timing, race, whole_grid
from bench.peers.targets import REAL, SYNTHETIC, targets
from bench.peers.workloads import WORKLOADS, sample, size
from hullspeed import Comparison

BARS = arrays(hullspeed.synth(6000))
EXACT = Comparison(True, 1, 0, 0, 0.0, 0, 0, 1, "")


def agreed_metrics(name: str, bars: Columns) -> Columns:
    """Holds numba to the reference engine on a sample of the grid."""
    workload = WORKLOADS[name]
    grid = sample(whole_grid(workload, bars), 36)
    expected, found = with_hullspeed.by_reference(workload, bars, grid), by_hand.sweep(workload, bars, grid)
    for metric in workload.metrics:
        np.testing.assert_allclose(found[metric], expected[metric], rtol=1e-9, atol=1e-8, err_msg=metric)
    return expected


@pytest.mark.parametrize("name", WORKLOADS)
def test_numba_gives_the_metrics_of_the_reference_engine(name: str) -> None:
    assert agreed_metrics(name, BARS)["trades"].mean() > 10


@pytest.mark.parametrize("name", ["managed_trend", "turtle", "supertrend_grid"])
def test_numba_agrees_on_bars_whose_gaps_ruin_the_account(name: str) -> None:
    jumps = np.ones(len(BARS["close"]))
    jumps[2000::200], jumps[2100::200] = 2.5, 0.4
    bars = BARS | {price: BARS[price] * np.cumprod(jumps) for price in ("open", "high", "low", "close")}
    assert (agreed_metrics(name, bars)["return_pct"] == -100).mean() > 0.5


def test_the_grids_have_their_stated_sizes() -> None:
    assert [size(whole_grid(each, BARS)) for each in WORKLOADS.values()] == [
        80,
        *[10_000] * 4,
        4000,
        2160,
        2128,
        2346,
        *[2000] * 5,
    ]


def test_a_sample_is_spread_over_each_parameter() -> None:
    assert sample({"a": [1, 2], "b": list(range(90))}, 7) == {"a": [1, 2], "b": [15, 45, 75]}


def test_a_peer_that_is_missing_is_named_and_the_race_goes_on() -> None:
    missing = replace(OURS, name="ghost", family="ghost", function="with_ghost:sweep")
    absent, ours = race([missing, OURS], [WORKLOADS["hull_cross"]], {SYNTHETIC: BARS}, None)
    assert isinstance(absent, Absence) and "with_ghost" in absent.reason
    assert isinstance(ours, Timing) and ours.verdict.passed and ours.timed_combinations == 80


def test_targets_compare_rates_on_one_core_and_times_a_bar() -> None:
    ours = Timing(SYNTHETIC, "rsi_grid", OURS.name, True, 1000, 100, 100, 1.0, None, EXACT)
    timings = [
        ours,
        replace(ours, entrant="whole grid", seconds=8.0),
        replace(ours, entrant="sampled", timed_combinations=25),
        replace(ours, entrant="on all cores", one_core=False),
        replace(ours, data=REAL, bars=2000, seconds=2.5),
    ]
    speed, real = targets(timings)
    assert (speed.against, speed.ratio, speed.met) == ("sampled", 4, False)
    assert (real.ratio, real.met) == (1.25, True)
    assert not list(targets([replace(ours, verdict=replace(EXACT, passed=False)), *timings[1:]]))
