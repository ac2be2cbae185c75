"""Checks each entrant's trades, then times it."""

import itertools
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack
from dataclasses import dataclass

import numpy as np

import hullspeed
from bench.common import Columns
from bench.peers import with_hullspeed
from bench.peers.entrants import Entrant
from bench.peers.lane import Lap, open_lane, run_lap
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


class Heat:
    """One workload on one series of bars."""

    def __init__(self, workload: Workload, label: str, bars: Columns, most: int | None) -> None:
        self.workload, self.label, self.bars, self.most = workload, label, bars, most
        self.whole = whole_grid(workload, bars)
        self.ours = with_hullspeed.on_all_cores(workload, bars, self.whole)
        self.checked = sample(self.whole, REFERENCE_COMBINATIONS)
        self.reference = with_hullspeed.by_reference(workload, bars, self.checked)

    def grid_for(self, entrant: Entrant) -> Grid:
        return self.whole if entrant.is_ours else sample(sample(self.whole, self.most), entrant.most)

    def excuse(self, lane: Executor, entrant: Entrant) -> Absence | None:
        """Rehearses the entrant, and says why if it cannot be timed."""
        try:
            rehearsal = rehearse(lane, entrant, self.workload, self.bars, self.grid_for(entrant))
        except ImportError as error:
            if entrant.is_ours:
                raise
            return Absence(entrant.name, f"it could not be imported ({error})")
        if entrant.is_ours or rehearsal.total_trade_difference <= MOST_SHIFTED * rehearsal.total_trades:
            return None
        shifted = f"{rehearsal.total_trade_difference:,} of {rehearsal.total_trades:,}"
        return Absence(entrant.name, f"on {self.workload.name}, {self.label}, it was off by {shifted} trades")

    def run(self, lane: Executor, entrant: Entrant) -> Lap:
        grid = self.grid_for(entrant)
        return lane.submit(run_lap, entrant, self.workload, self.bars, grid, budget=2).result()

    def timing(self, entrant: Entrant, lap: Lap) -> Timing:
        grid = self.grid_for(entrant)
        verdict = compare(rows_on(grid, self.ours), lap.rows)
        if entrant.is_ours and verdict.passed:
            verdict = compare(self.reference, rows_on(self.checked, lap.rows))
        names = self.label, self.workload.name, entrant.name
        counts = len(self.bars["close"]), size(self.whole), size(grid)
        return Timing(*names, entrant.one_core, *counts, lap.seconds, lap.peak_megabytes, verdict)


def race(
    entrants: Sequence[Entrant],
    workloads: Sequence[Workload],
    data: dict[str, Columns],
    most: int | None,
    turns: int = 1,
) -> Iterator[Timing | Absence]:
    """Runs one entrant at a time. All that are compared take turns, so that a slow spell hits them alike."""
    with ExitStack() as stack:
        lanes = {entrant: stack.enter_context(open_lane()) for entrant in entrants}
        for workload in workloads:
            print(f"Racing {workload.name}", file=sys.stderr)
            heats = [Heat(workload, label, bars, most) for label, bars in data.items()]
            laps: dict[tuple[Heat, Entrant], list[Lap]] = {}
            for heat, entrant in itertools.product(heats, entrants):
                if workload.name not in entrant.workloads:
                    continue
                if absence := heat.excuse(lanes[entrant], entrant):
                    yield absence
                else:
                    laps[heat, entrant] = []
            for turn, (heat, entrant) in itertools.product(range(turns), laps):
                # Those that cannot run a whole grid are too far behind for noise to matter.
                if turn == 0 or entrant.most is None:
                    laps[heat, entrant].append(heat.run(lanes[entrant], entrant))
            for (heat, entrant), own in laps.items():
                yield heat.timing(entrant, min(own, key=lambda lap: lap.seconds))
