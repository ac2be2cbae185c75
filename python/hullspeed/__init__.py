"""A parameter-sweep backtester: very fast, with exactly the trades of the slow definition.

    result = hullspeed.sweep("sma_cross.strategy", "prices.csv", params={"fast": range(5, 51)})
    result.best("sharpe").backtest().trades

Each command of the command line is a function here. Bad input raises `Error`.
"""

from . import _core
from ._backtest import Backtest, TradeListMatch, backtest
from ._bars import Bars, Finding, Inspection, Note, ReadOptions, inspect, load
from ._checks import Comparison, StrategyCheck, Verification, check, compare, verify
from ._core import Error
from ._decide import EachResult, WalkForward, sweep_each, walkforward
from ._report import Report
from ._result import Result, Row
from ._study import Options
from ._sweep import evaluate, search, sweep
from ._synth import synth, synth_portfolio
from ._table import Table
from ._verdicts import Overfitting, Permutations

__version__: str = _core.version

__all__ = [
    "Backtest",
    "Bars",
    "Comparison",
    "EachResult",
    "Error",
    "Finding",
    "Inspection",
    "Note",
    "Options",
    "Overfitting",
    "Permutations",
    "ReadOptions",
    "Report",
    "Result",
    "Row",
    "StrategyCheck",
    "Table",
    "TradeListMatch",
    "Verification",
    "WalkForward",
    "backtest",
    "check",
    "compare",
    "devices",
    "evaluate",
    "indicators",
    "inspect",
    "load",
    "search",
    "sweep",
    "sweep_each",
    "synth",
    "synth_portfolio",
    "verify",
    "walkforward",
]


def indicators() -> Table:
    """The functions that every strategy can call, with their signatures."""
    return Table(_core.indicators())


def devices() -> Table:
    """The GPUs and other OpenCL devices that `device=` can name."""
    return Table(_core.devices())
