"""Rung M5: the averages as fp32 convolutions in MLX, and the trades on the CPU in fp64."""

from collections.abc import Sequence
from typing import Any

import mlx.core as mx
import numpy as np
from numpy.typing import NDArray

from bench.common import Columns, Floats, Ints
from bench.ladder.with_numba import trade
from bench.ladder.workload import results, weights, windows


def device() -> str:
    return "GPU" if mx.default_device() == mx.gpu else "CPU"


def convolve(series: Any, sizes: Sequence[int]) -> Any:
    """A WMA of the series for each size, as the columns of one conv1d. Zeros stand before the first bar."""
    widest = max(sizes)
    kernels = np.stack([np.pad(weights(size), (widest - size, 0)) for size in sizes]).astype(np.float32)
    return mx.conv1d(mx.pad(series, (widest - 1, 0))[None, :, None], mx.array(kernels)[:, :, None])[0]


def hull_gaps(close: Floats, lengths: Ints) -> list[NDArray[np.float32]]:
    distinct = sorted({size for length in lengths.tolist() for size in (length, *windows(length)[:3])})
    batch = mx.contiguous(convolve(mx.array(close.astype(np.float32)), distinct).T)
    wma = {size: batch[row] for row, size in enumerate(distinct)}
    gaps = []
    for length in lengths.tolist():
        half, quarter, sixth, root = windows(length)
        hull = convolve(2 * wma[half] - wma[length], [root])
        hull3 = convolve(3 * wma[sixth] - wma[quarter] - wma[half], [half])
        warm_up = max(length + root, 2 * half) - 2
        gaps.append(mx.where(mx.arange(len(close)) < warm_up, np.nan, (hull - hull3)[:, 0]))
    mx.eval(gaps)
    return [np.asarray(gap) for gap in gaps]


def m5(close: Floats, lengths: Ints) -> Columns:
    return results(lengths, (trade(gap, close) for gap in hull_gaps(close, lengths)))
