"""The list of rungs."""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any

import hullspeed
from bench.common import Columns, Floats, Ints
from bench.ladder import with_mlx, with_numba, with_numpy, with_talib
from bench.ladder.workload import STRATEGY

Sweep = Callable[[Ints], Columns]


@dataclass(frozen=True)
class Rung:
    name: str
    method: str
    start: Callable[[Floats], AbstractContextManager[Sweep]]
    """Takes the prices, and does what stays outside the timer."""
    fp32: bool = False
    """Is held to the parity report instead of the gate."""
    must_pass: bool = True


def plain(sweep: Callable[[Floats, Ints], Columns]) -> Callable[[Floats], AbstractContextManager[Sweep]]:
    return lambda close: nullcontext(partial(sweep, close))


def with_hullspeed(close: Floats, lengths: Ints, **options: Any) -> Columns:
    params, metrics = {"length": lengths.tolist()}, ["pnl_pct", "trades"]
    return dict(hullspeed.sweep(STRATEGY, {"close": close}, params=params, metrics=metrics, **options))


def gpu_rungs() -> list[Rung]:
    """One for the first real GPU. OpenCL can also offer the CPU as a device, and that is no GPU."""
    cards = [device for device in hullspeed.devices() if device["type"] == "gpu"]
    return [
        Rung("hullspeed, GPU", card["name"], plain(partial(with_hullspeed, engine="gpu", device=card["id"])))
        for card in cards[:1]
    ]


def all_rungs() -> list[Rung]:
    cores = os.cpu_count()
    on_cpu = partial(with_hullspeed, engine="cpu")
    return [
        Rung("M0", "pandas rolling apply, Python loop", plain(with_numpy.m0)),
        Rung("M1", "numpy sliding windows", plain(with_numpy.m1)),
        Rung("M2", "numba, one thread", plain(with_numba.m2)),
        Rung("M3", f"numba prange, {cores} threads", plain(with_numba.m3)),
        Rung("M4", f"numba, pool of {cores} processes", with_numba.m4),
        Rung("M5", f"MLX fp32 on the {with_mlx.device()}", plain(with_mlx.m5), fp32=True),
        Rung("TA-Lib", "running sums, numba loop", plain(with_talib.sweep), must_pass=False),
        Rung("hullspeed", "one thread", plain(partial(on_cpu, threads=1))),
        Rung("hullspeed, all cores", f"{cores} threads", plain(on_cpu)),
        *gpu_rungs(),
    ]
