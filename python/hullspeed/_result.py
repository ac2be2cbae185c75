"""The rows of a sweep, with methods that choose one, judge it and write the report."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np

from . import _core
from ._backtest import Backtest, Swept, backtest_of
from ._bars import warn, whole
from ._columns import Column
from ._report import Report
from ._study import Pick, Study, choice_rule, combination_of, params_of
from ._table import ROWS_SHOWN, FilePath, Table
from ._verdicts import Overfitting, permutations_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Row(dict[str, Any]):
    """One combination's parameters and metrics."""

    _study: Study
    _swept: Swept = (None, 0)

    @property
    def params(self) -> dict[str, Any]:
        """The parameters alone, as `params=` takes them."""
        return {name: self[name] for name in self._study.strategy.parameters}

    def backtest(self) -> Backtest:
        """This combination's trades, equity and series, on the same bars with the same options."""
        return backtest_of(self._study, combination_of(self._study.strategy, self), self._swept)


@dataclass(repr=False, eq=False)
class Result(Table):
    """A row for each combination: its parameters, then its metrics. `result[3]` is a `Row`."""

    _columns: dict[str, Column]
    _study: Study
    _call: tuple[str, Mapping[str, Any]]  # The function that made it, and its own arguments.
    ranked_by: str
    """The metric that ranks the rows when none is named."""
    combinations: int
    """How many were run, whether or not their rows were kept."""
    engine: str = ""
    seconds: float = float("nan")
    """How long a sweep or a search took, not counting the reading of its inputs."""
    resumed: int = 0
    """How many combinations came from the checkpoint."""
    _tried: Column | None = None  # What was run, unless that is the grid.
    notes: list[str] = field(default_factory=list)
    """What deserves a look in the strategy, the prices or the result."""
    _report_notes: Sequence[str] = ()

    def __post_init__(self) -> None:
        self._inputs = self._study.inputs

    @overload
    def __getitem__(self, key: str) -> Column: ...
    @overload
    def __getitem__(self, key: int) -> Row: ...
    @overload
    def __getitem__(self, key: slice | Column) -> Table: ...
    def __getitem__(self, key: str | int | slice | Column) -> Column | Row | Table:
        found = super().__getitem__(key)
        if not isinstance(found, dict):
            return found
        row = Row(found)
        row._study, row._swept = self._study, (self._tried, self._min_trades(None))
        return row

    def __iter__(self) -> Iterator[Row]:
        return (self[row] for row in range(len(self)))

    def best(self, metric: str | None = None, *, min_trades: int | None = None, pick: Pick = "best") -> Row:
        """The best row: the highest score, or the smallest drawdown. Ties go to the earlier row.

        `pick="plateau"` takes the peak of the score averaged over neighbouring grid points. A choice on the
        grid's edge gives a `Note` warning. It is an Error if no row has a score and enough trades.
        """
        strategy, rule = self._study.strategy, self._rule(metric, min_trades, pick)
        combination, notes = _core.choose(strategy, self._study.bars._core, self._columns, rule)
        if self._call[0] != "evaluate":  # A list of combinations has no edge.
            for note in notes:
                warn(note)
        matches = np.ones(len(self), bool)
        for name, value in params_of(strategy, combination).items():
            matches &= self[name] == value
        row = self[int(matches.argmax())]
        row._swept = self._tried, self._min_trades(min_trades)
        return row

    def top(self, count: int = 10, metric: str | None = None) -> Table:
        """The best rows, best first."""
        return self[self._ranking(whole("count", count), metric or self.ranked_by)]

    def buy_and_hold(self) -> dict[str, Any]:
        """The same metrics for buying at the first close and holding, without costs."""
        with self._study.run() as (_, bars, run):
            metrics = self.columns[len(self._study.strategy.parameters) :]
            return Table(_core.buy_and_hold(bars, run, metrics))[0]

    def overfit(
        self,
        metric: str | None = None,
        *,
        min_trades: int | None = None,
        pick: Pick = "best",
        seed: int = 1,
        permutations: int = 0,
    ) -> Overfitting:
        """Asks whether the row that `best` gives for the same arguments is more than luck.

        `permutations` repeats the whole study on so many shuffles of the bars as well.
        """
        rule = self._rule(metric, min_trades, pick)
        draws = whole("seed", seed), whole("permutations", permutations)
        with self._study.run() as study:
            found = _core.overfit(*study, self._columns, self._tried, rule, *draws)
        return Overfitting(permutations=permutations_of(found.pop("permutations")), **found)

    def report(
        self,
        file: FilePath | None = None,
        metric: str | None = None,
        *,
        min_trades: int | None = None,
        pick: Pick = "best",
        seed: int = 1,
        permutations: int = 0,
    ) -> Report | None:
        """Writes one HTML page: a heat map of these rows, the winner's tear sheet and the verdict on it.

        Without a file, it gives the page for a notebook to show.
        """
        rule = self._rule(metric, min_trades, pick)
        draws = whole("seed", seed), whole("permutations", permutations)
        more = "" if draws == (1, 0) else f", seed={seed!r}, permutations={permutations!r}"
        then = f".report(file, {metric!r}, min_trades={min_trades!r}, pick={pick!r}{more})"
        page = self._study.report_file(file, *self._call, then)
        with self._study.run() as study:
            html = page.write_sweep(
                *study, self._study.metrics, self._columns, self._tried, rule, *draws, self._report_notes
            )
        return Report(html) if file is None else None

    def heatmap(
        self,
        x: str,
        y: str | None = None,
        metric: str | None = None,
        *,
        where: Mapping[str, float | str] | None = None,
        merge: Literal["best", "mean"] = "best",
        min_trades: int | None = None,
    ) -> Figure:
        """A metric along one parameter or two, in colours that are centred on zero.

        A cell has the best or the mean score over the other parameters, of which `where` may fix some.
        """
        from . import _figures

        strategy, metric, where = self._study.strategy, metric or self.ranked_by, where or {}
        names, shown = list(strategy.parameters), [x] if y is None else [x, y]
        if unknown := [name for name in [*shown, *where] if name not in names]:
            raise _core.Error(f"There is no parameter {unknown[0]!r}, only {', '.join(names)}.")
        if x == y or merge not in ("best", "mean"):
            raise _core.Error('A heat map needs two different parameters, and merge="best" or "mean".')
        least = self._min_trades(min_trades)
        kept = self["trades"] >= least if least else np.ones(len(self), bool)
        for name, value in where.items():
            kept &= self[name] == (np.inf if value == "off" and not strategy.has_labels(name) else value)
        if not kept.any():
            raise _core.Error("No row has those parameters and enough trades.")
        rows = {name: self[name][kept] for name in [*names, metric]}
        found = _core.heat_map(strategy, rows, [names.index(name) for name in shown], metric)
        axes = {
            name: [strategy.label_of(name, low) if strategy.has_labels(name) else low for low in lows]
            for name, lows in zip(shown, found["lows"], strict=True)
        }
        others = [name for name in names if name not in shown and len(set(rows[name])) > 1]
        title = ", ".join([metric, *(f"{name}={value}" for name, value in where.items())])
        title += f", the {merge} over {', '.join(others)}" if others else ""
        return _figures.heat_figure(title, axes, found[merge], found)

    def _min_trades(self, given: int | None) -> int:
        return whole("min_trades", self._call[1].get("min_trades", 0) if given is None else given)

    def _rule(self, metric: str | None, min_trades: int | None, pick: Pick) -> _core.ChoiceRule:
        arguments = self._call[1]
        if pick == "plateau" and (self._tried is not None or arguments["top"] or arguments["shard"]):
            raise _core.Error("A plateau needs every row of the grid. Sweep it without top= or shard=.")
        return choice_rule(metric or self.ranked_by, self._min_trades(min_trades), pick)

    def _ranking(self, count: int, metric: str) -> Column:
        ranking: Column = _core.rank(metric, self[metric], count)
        return ranking

    def _preview(self) -> tuple[str, Table]:
        rows = self._ranking(ROWS_SHOWN, self.ranked_by)
        caption = f"The best {len(rows)} of {self.combinations:,} by {self.ranked_by}"
        return caption, Table({"row": rows} | self[rows]._columns)
