"""Checks each entrant's trades, then times it."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack
from dataclasses import dataclass

import numpy as np

import hullspeed
from bench.common import Columns
from bench.peers import with_hullspeed
from bench.peers.entrants import Entrant
from bench.peers.lane import open_lane, run_lap
from bench.peers.workloads import Grid, Workload, sample, size
from hullspeed import Comparison, compare

REHEARSAL_BARS = 10_000
REHEARSAL_COMBINATIONS = 16
REFERENCE_COMBINATIONS = 4
# Ties and a library's own fill rules shift a few trades. Beyond this share it is running another strategy.
MOST_SHIFTED = 0.1


@dataclass(frozen=True)
class Timing:
    data: str
    workload: str
    entrant: str
    one_core: bool
    bars: int
    combinations: int
    timed_combinations: int
    seconds: float
    peak_megabytes: float | None
    verdict: Comparison
    """A peer's timed results against hullspeed's; a sample of hullspeed's against its reference engine."""

    @property
    def rate(self) -> float:
        return self.timed_combinations / self.seconds


@dataclass(frozen=True)
class Absence:
    entrant: str
    reason: str


def whole_grid(workload: Workload, bars: Columns) -> Grid:
    rows = hullspeed.sweep(workload.strategy, head(bars, 10), metrics=["trades"], engine="cpu")
    values = {name: np.unique(rows[name]).tolist() for name in rows.columns if name != "trades"}
    return {name: [int(x) if x == int(x) else x for x in each] for name, each in values.items()}


def head(bars: Columns, count: int) -> Columns:
    return {name: column[:count] for name, column in bars.items()}


def rows_on(grid: Grid, rows: Columns) -> Columns:
    wanted = np.all([np.isin(rows[name], values) for name, values in grid.items()], axis=0)
    return {name: column[wanted] for name, column in rows.items()}


def rehearse(lane: Executor, entrant: Entrant, workload: Workload, bars: Columns, grid: Grid) -> Comparison:
    """A short run that compiles whatever needs it, and shows whether the entrant's trades are ours."""
    bars, grid = head(bars, REHEARSAL_BARS), sample(grid, REHEARSAL_COMBINATIONS)
    lap = lane.submit(run_lap, entrant, workload, bars, grid, budget=0).result()
    return compare(with_hullspeed.on_all_cores(workload, bars, grid), lap.rows)


def race(
    entrants: Sequence[Entrant], workloads: Sequence[Workload], data: dict[str, Columns], most: int | None
) -> Iterator[Timing | Absence]:
    """Runs one entrant at a time, and all of a workload's in a row, so that their times are comparable."""
    with ExitStack() as stack:
        lanes = {entrant: stack.enter_context(open_lane()) for entrant in entrants}
        for workload in workloads:
            for label, bars in data.items():
                print(f"Racing {workload.name} on {label}", file=sys.stderr)
                yield from heat(lanes, workload, label, bars, most)


def heat(
    lanes: Mapping[Entrant, Executor], workload: Workload, label: str, bars: Columns, most: int | None
) -> Iterator[Timing | Absence]:
    whole = whole_grid(workload, bars)
    ours = with_hullspeed.on_all_cores(workload, bars, whole)
    checked = sample(whole, REFERENCE_COMBINATIONS)
    reference = with_hullspeed.by_reference(workload, bars, checked)
    for entrant, lane in lanes.items():
        if workload.name not in entrant.workloads:
            continue
        is_ours = entrant.family == "hullspeed"
        grid = whole if is_ours else sample(sample(whole, most), entrant.most)
        try:
            rehearsal = rehearse(lane, entrant, workload, bars, grid)
        except ImportError as error:
            if is_ours:
                raise
            yield Absence(entrant.name, f"it could not be imported ({error})")
            continue
        if not is_ours and rehearsal.total_trade_difference > MOST_SHIFTED * rehearsal.total_trades:
            shifted = f"{rehearsal.total_trade_difference:,} of {rehearsal.total_trades:,}"
            yield Absence(entrant.name, f"on {workload.name}, {label}, it was off by {shifted} trades")
            continue
        lap = lane.submit(run_lap, entrant, workload, bars, grid, budget=2).result()
        verdict = compare(rows_on(grid, ours), lap.rows)
        if is_ours and verdict.passed:
            verdict = compare(reference, rows_on(checked, lap.rows))
        counts = len(bars["close"]), size(whole), size(grid)
        yield Timing(
            label,
            workload.name,
            entrant.name,
            entrant.one_core,
            *counts,
            lap.seconds,
            lap.peak_megabytes,
            verdict,
        )
