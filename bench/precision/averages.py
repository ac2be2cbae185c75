"""A WMA from prefix sums, in floating point and in whole numbers of any size."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.common import Floats


def weighted_sums(values: NDArray[Any], window: int) -> NDArray[Any]:
    """Each full window's weighted sum, from cumsum(x) and cumsum(j * x), in the type of the values."""
    bar = np.arange(len(values) + 1).astype(values.dtype)
    padded = np.insert(values, 0, 0)
    sums, moments = np.cumsum(padded), np.cumsum(bar * padded)
    totals: NDArray[Any] = (
        moments[window:] - moments[:-window] - bar[:-window] * (sums[window:] - sums[:-window])
    )
    return totals


def prefix_wma(values: NDArray[Any], window: int) -> NDArray[Any]:
    first = int(np.argmax(~np.isnan(values)))
    out = np.full_like(values, np.nan)
    out[first + window - 1 :] = weighted_sums(values[first:], window) / (window * (window + 1) // 2)
    return out


@dataclass(frozen=True)
class Exact:
    """A series of fractions with one denominator. It ends at the last bar, and starts where it is defined."""

    numerators: NDArray[np.object_]
    denominator: int

    @staticmethod
    def of(prices: Floats, denominator: int) -> Exact:
        """The prices must be whole multiples of one over the denominator."""
        return Exact(np.array([round(x * denominator) for x in prices.tolist()], dtype=object), denominator)

    def wma(self, window: int) -> Exact:
        return Exact(weighted_sums(self.numerators, window), self.denominator * window * (window + 1) // 2)

    def sma(self, window: int) -> Exact:
        sums = np.cumsum(np.insert(self.numerators, 0, 0))
        return Exact(sums[window:] - sums[:-window], self.denominator * window)

    def __rmul__(self, factor: int) -> Exact:
        return Exact(factor * self.numerators, self.denominator)

    def __sub__(self, other: Exact) -> Exact:
        count = min(len(self.numerators), len(other.numerators))
        common = math.lcm(self.denominator, other.denominator)
        left, right = (each.numerators[-count:] * (common // each.denominator) for each in (self, other))
        return Exact(left - right, common)

    def rounded(self, bars: int) -> Floats:
        """The nearest doubles, which have the exact signs and zeros, after NaN for the undefined bars."""
        out = np.full(bars, np.nan)
        out[bars - len(self.numerators) :] = self.numerators / self.denominator
        return out
