"""Three checks: what a strategy needs, an engine against the reference, and two tables of results."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from typing import Any, Unpack

from . import _core, _frames
from ._bars import Data, load, whole
from ._columns import Column
from ._study import Options, Params, Settings, Strategy, Study, parse_with, reading_of
from ._table import Table


@dataclass(frozen=True)
class StrategyCheck:
    """What a strategy takes and needs. It is true if the strategy can be run."""

    language: str
    parameters: Table
    refusal: str | None
    """Why it cannot be run, with every line to blame."""
    columns: list[str]
    needs_times: bool
    timeframes: list[str]
    """Shortest first. The data's bars must be no longer."""
    symbols: list[str]
    """Those to give with `others=`."""
    notes: list[str]
    _text: str = field(repr=False)
    needs_portfolio: bool = False

    def __bool__(self) -> bool:
        return self.refusal is None

    def __str__(self) -> str:
        return self._text + (self.refusal or "It can be run.")


def check(
    strategy: Strategy,
    data: Data = None,
    params: Params | None = None,
    *,
    settings: Settings | None = None,
    **options: Unpack[Options],
) -> StrategyCheck:
    """Looks a strategy or a Pine script over without running it. A fault of syntax is an Error."""
    parsed = parse_with(strategy, params, settings, options)
    found = _core.check(parsed, None if data is None else load(data, **reading_of(options))._core)
    return StrategyCheck(parameters=Table(found.pop("parameters")), **found)


@dataclass(frozen=True)
class Verification:
    """An engine against the reference. It is true if the engine passed."""

    passed: bool
    difference: str | None
    """Names the first differing combination and bar."""
    combinations: int
    trades: int
    sampled: bool
    compared_bars: int
    doubtful_bars: int
    """How many of the compared bars the fast path left to the reference's arithmetic."""
    engine: str
    notes: list[str] = field(default_factory=list, repr=False, compare=False)
    """What deserves a look in the strategy or the prices."""

    def __bool__(self) -> bool:
        return self.passed


def verify(
    strategy: Strategy,
    data: Data,
    params: Params | None = None,
    *,
    settings: Settings | None = None,
    all: bool = False,
    sample: int | None = None,
    seed: int = 1,
    **options: Unpack[Options],
) -> Verification:
    """Checks that an engine gives the reference engine's trades, and its metrics to 1e-6.

    Of a large grid it checks about `sample` combinations, unless `all` is true.
    """
    study = Study.of(strategy, data, params, settings, options)
    sample = None if sample is None else whole("sample", sample)
    with study.run() as arguments:
        return Verification(**_core.verify(*arguments, study.metrics, bool(all), sample, whole("seed", seed)))


@dataclass(frozen=True)
class Comparison:
    """Two tables of results, side by side. It is true if they agree to the standard asked for."""

    passed: bool
    combinations: int
    differing: int
    """Combinations outside the gate."""
    failing: int
    """Combinations outside the standard asked for, or in one table only."""
    max_pnl_difference: float
    max_trade_difference: int
    total_trade_difference: int
    total_trades: int
    first_failure: str

    def __bool__(self) -> bool:
        return self.passed


def compare(expected: Any, actual: Any, *, fp32: bool = False) -> Comparison:
    """Compares `pnl_pct` and `trades`, pairing rows by their parameters.

    Each side is a file of results, a `Result`, any library's table or a dict of arrays. The gate asks for
    equal trade counts and PnL within 1e-6 points; `fp32` allows 1% of the trades and 5 points.
    """
    return Comparison(**_core.compare(_columns(expected), _columns(actual), bool(fp32)))


def _columns(results: Any) -> dict[str, Column]:
    return (
        _core.read_table(os.path.expanduser(results))
        if isinstance(results, str | os.PathLike)
        else _frames.results_of(results)
    )
