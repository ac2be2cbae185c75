"""Rungs M2, M3 and M4: direct window sums in numba, alone, under prange and in a process pool."""

import multiprocessing
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing.synchronize import Barrier
from typing import Any

import numpy as np
from numba import prange

from bench.common import Columns, Floats, Ints
from bench.common.jit import jit
from bench.ladder import with_numpy, workload
from bench.ladder.workload import results

windows = jit()(workload.windows)
trade: Callable[[Any, Any], tuple[float, int]] = jit()(with_numpy.trade_bar_by_bar)


@jit()
def direct_wma(values: Floats, window: int) -> Floats:
    out = np.full(len(values), np.nan)
    divisor = window * (window + 1) / 2
    for start in range(len(values) - window + 1):
        total = 0.0
        for k in range(window):
            total += values[start + k] * (k + 1)
        out[start + window - 1] = total / divisor
    return out


@jit()
def hull_gap(close: Floats, length: int) -> Floats:
    """workload.hull_gap with its WMA fixed, since numba cannot cache a function that is passed another."""
    half, quarter, sixth, root = windows(length)
    hull = direct_wma(2 * direct_wma(close, half) - direct_wma(close, length), root)
    inner = 3 * direct_wma(close, sixth) - direct_wma(close, quarter) - direct_wma(close, half)
    return hull - direct_wma(inner, half)


@jit()
def backtest(close: Floats, length: int) -> tuple[float, int]:
    return trade(hull_gap(close, length), close)


def m2(close: Floats, lengths: Ints) -> Columns:
    return results(lengths, (backtest(close, length) for length in lengths.tolist()))


@jit(parallel=True)
def backtest_in_parallel(close: Floats, lengths: Ints, order: Ints) -> tuple[Floats, Ints]:
    pnl, trades = np.empty(len(lengths)), np.empty(len(lengths), np.int64)
    for turn in prange(len(order)):
        row = order[turn]
        pnl[row], trades[row] = backtest(close, lengths[row])
    return pnl, trades


def m3(close: Floats, lengths: Ints) -> Columns:
    # prange gives each thread one run of the loop. In grid order the last would get all the long windows.
    order = np.argsort(np.arange(len(lengths)) % (os.cpu_count() or 1), kind="stable")
    return results(lengths, zip(*backtest_in_parallel(close, lengths, order), strict=True))


_worker_close: Floats  # A pool's worker has no other place to keep what it is sent once.


def _start_worker(close: Floats, ready: Barrier) -> None:
    global _worker_close
    _worker_close = close
    backtest(close[:100], 6)
    ready.wait()


def _backtest_in_worker(length: int) -> tuple[float, int]:
    return backtest(_worker_close, length)


@contextmanager
def m4(close: Floats) -> Iterator[Callable[[Ints], Columns]]:
    """Gives the sweep once every worker holds the prices and the compiled code."""
    context, workers = multiprocessing.get_context("spawn"), os.cpu_count() or 1
    ready = context.Barrier(workers + 1)
    with context.Pool(workers, _start_worker, (close, ready)) as pool:
        ready.wait(timeout=120)
        yield lambda lengths: results(lengths, pool.map(_backtest_in_worker, lengths.tolist(), chunksize=1))
