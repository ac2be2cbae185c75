"""Studies of whether parameters hold up: later in time, and on other symbols.

Stored pickles name both result classes by this module, so they stay together.
"""

from __future__ import annotations

import html
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from numbers import Real
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from . import _core
from ._account import DailyReturns
from ._bars import Data, completed, symbols_in, whole
from ._report import Report
from ._study import (
    Options,
    Params,
    Pick,
    Settings,
    Strategy,
    Study,
    choice_rule,
    file_of,
    metrics_of,
    params_of,
    parse_with,
    reading_of,
    running,
)
from ._table import FilePath, Table, absolute_paths
from ._verdicts import Permutations, permutations_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from ._study import AnyExecutor


@dataclass(frozen=True, repr=False, eq=False)
class WalkForward(DailyReturns):
    """The folds of a walk-forward study, and their test spans joined as one account."""

    folds: Table
    """Each fold's spans, its chosen parameters, and their scores in training and in the test."""
    summary: dict[str, Any]
    """The metrics of the joined test spans."""
    trades: Table
    equity: Table
    verdict: str
    _study: Study
    _arguments: Mapping[str, Any]
    _walk: _core.WalkForwardData | None
    notes: list[str] = field(default_factory=list)
    """What deserves a look in the strategy, the prices or the result."""
    choice: dict[str, Any] | None = None
    """The parameters to trade now, chosen on the latest training span. None says to stay flat."""
    permutations: Permutations | None = None
    _explanation: str = ""

    def report(self, file: FilePath | None = None) -> Report | None:
        """Writes the folds and their tear sheet as one HTML page. Without a file, gives it to be shown."""
        if self._walk is None:
            raise _core.Error("A copied or unpickled result cannot write its report. Use the original.")
        page = self._study.report_file(file, "walkforward", self._arguments)
        with self._study.run() as study:
            text = page.write_walkforward(*study, self._study.metrics, self._walk)
        return Report(text) if file is None else None

    def plot(self) -> Figure:
        """The joined test spans' equity and drawdown, above the parameters that each fold chose."""
        from . import _figures

        bars, starts = self.equity["bar"], self.folds["test_from"]
        moments = self.equity["time"] if starts.dtype.kind == "M" else bars
        edges = np.append(bars[np.searchsorted(moments, starts)], bars[-1] + 1)
        swept = [name for name, values in self._study.strategy.parameters.items() if len(values) > 1]
        choices = {name: self.folds[name] for name in swept}
        return _figures.walk_figure(
            self.verdict.splitlines()[0], self._study.bars, self.equity, edges, choices
        )

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_walk": None}

    def __repr__(self) -> str:
        summary = Table.of_row(self.summary)._text()
        return f"{self.folds._text()}\n\nOut of sample:\n{summary}\n\n{self._ending()}"

    def _repr_html_(self) -> str:
        summary = Table.of_row(self.summary)._html("Out of sample")
        return f"{self.folds._html('Folds')}{summary}<pre>{html.escape(self._ending())}</pre>"

    def _ending(self) -> str:
        return f"{self.verdict}\n\n{self._explanation}"


def _params(strategy: _core.Strategy, combination: list[float] | None) -> dict[str, Any] | None:
    return None if combination is None else params_of(strategy, combination)


def _span(span: int | str | timedelta) -> str:
    return f"{span.total_seconds():.15g}s" if isinstance(span, timedelta) else str(span)


def walkforward(
    strategy: Strategy,
    data: Data,
    params: Params | None = None,
    *,
    settings: Settings | None = None,
    train: int | str | timedelta,
    test: int | str | timedelta,
    anchored: bool = False,
    sort: str | None = None,
    min_trades: int = 0,
    pick: Pick = "best",
    executor: AnyExecutor | None = None,
    min_score: float | None = None,
    permutations: int = 0,
    seed: int = 1,
    **options: Unpack[Options],
) -> WalkForward:
    """Chooses parameters on each training span, trades them over the test span that follows, and moves on.

    `train` and `test` are numbers of bars, or times such as "90d". With `anchored`, every training span
    begins at the first bar. `sort`, `min_trades` and `pick` say how to choose, as for `Result.best`. A
    choice whose training score is worse than `min_score` is not traded. `permutations` repeats the whole walk
    on so many shuffles of the bars.
    """
    study = Study.of(strategy, data, params, settings, options)
    sort = sort or _core.default_ranking(study.metrics)
    rule = choice_rule(sort, min_trades, pick)
    if min_score is not None and not isinstance(min_score, Real):
        raise _core.Error(f"min_score must be a number, not {min_score!r}.")
    spans = _span(train), _span(test), bool(anchored)
    least = None if min_score is None else float(min_score)
    draws = whole("permutations", permutations), whole("seed", seed)
    with study.run(executor) as arguments:
        found = _core.walkforward(*arguments, study.metrics, rule, *spans, least, *draws)
    folds, summary, trades, equity = (
        study.table(found[name]) for name in ("folds", "summary", "trades", "equity")
    )
    call = {
        "train": train,
        "test": test,
        "anchored": anchored,
        "sort": sort,
        "min_trades": min_trades,
        "pick": pick,
        "min_score": least,
        "permutations": permutations or None,
        "seed": None if seed == 1 else seed,
    }
    return WalkForward(
        folds,
        summary[0],
        trades,
        equity,
        found["verdict"].rstrip(),
        study,
        call,
        found["walk"],
        found["notes"],
        _params(study.strategy, found["choice"]),
        permutations_of(found["permutations"]),
        found["explanation"],
    )


@dataclass(frozen=True, repr=False, eq=False)
class EachResult:
    """One grid over several symbols."""

    rows: Table
    """A row for each symbol and combination."""
    ranking: Table
    """A row for each combination, best first, with its mean, worst and best score across the symbols."""
    choice: dict[str, Any] | None
    """The chosen parameters, as `params=` takes them, unless no combination has a score."""
    notes: list[str] = field(default_factory=list)
    """What deserves a look in the strategy, the prices or the result."""

    def __repr__(self) -> str:
        return repr(self.ranking)

    def _repr_html_(self) -> str:
        return self.ranking._repr_html_()


def sweep_each(
    strategy: Strategy,
    data: Data,
    params: Params | None = None,
    *,
    settings: Settings | None = None,
    sort: str | None = None,
    top: int | None = None,
    min_trades: int = 0,
    pick: Pick = "best",
    **options: Unpack[Options],
) -> EachResult:
    """Sweeps each symbol by itself, and ranks the combinations across them all by `sort`, or else Sharpe.

    `data` holds symbols in any of the forms that a portfolio takes. Those that have a file or a dict's entry
    each are loaded one at a time. `sort` and `top` apply to the rows of each as in `sweep`.
    """
    reading = reading_of(options)
    if reading.get("portfolio"):
        raise _core.Error("sweep_each gives every symbol an account of its own. For one account, use sweep.")
    symbols = symbols_in(data, reading, in_turn=True)
    names = [name for name, _ in symbols]
    inputs = set(absolute_paths(file_of(strategy)))

    def bars_of(number: int) -> _core.Bars:
        bars = completed(symbols[number][1](), reading)
        inputs.update(bars._files)
        return bars._core

    parsed = parse_with(strategy, params, settings, options)
    top, min_trades = whole("top", top or 0), whole("min_trades", min_trades)
    with running(parsed, options) as run:
        found = _core.sweep_each(
            parsed, names, bars_of, run, metrics_of(options), sort, top, min_trades, pick
        )
    choice = _params(parsed, found["choice"])
    rows, ranking = (Table(found[name])._computed_from(tuple(inputs)) for name in ("rows", "ranking"))
    return EachResult(rows, ranking, choice, found["notes"])
