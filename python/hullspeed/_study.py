"""What all studies share: their options, and a strategy bound to bars."""

from __future__ import annotations

import datetime
import math
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, cast

import numpy as np

from . import _core
from ._bars import Bars, Data, ReadOptions, load, warn, whole
from ._columns import Column
from ._functions import Functions, Supplied
from ._progress import Progress
from ._table import FilePath, Table, absolute_paths, output_path

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from distributed import Client

    AnyExecutor: TypeAlias = Executor | Client

Strategy = str | os.PathLike[str]
"""The text of a strategy or a Pine script, or the path of its file."""
Params = Mapping[str, float | str | Iterable[float | str]]
"""Values in place of a `param` line's: a number, any iterable of numbers, or text such as "5..50 step 5".
Among numbers, "off" or infinity stands for no stop, target or `max_bars`. A script's options and
sources are given by their labels, such as ["EMA", "SMA"]."""
Settings = Mapping[str, float | str | None]
"""Values in place of the strategy's settings: a number, text such as "0.1%", or None for no such setting."""
Moment = str | int | datetime.date | np.datetime64
Pick = Literal["best", "plateau"]


class Options(ReadOptions, total=False):
    """The keyword arguments that every study takes, besides those of `load`."""

    metrics: str | Sequence[str] | None
    start: Moment | None  # Trading runs from here; series warm up on the earlier bars.
    end: Moment | None  # Up to, but not including, this.
    periods_per_year: float | None
    around: float | None  # Varies each number that has one value by up to this share, such as 0.5.
    engine: Literal["auto", "cpu", "gpu", "reference"]
    threads: int | None  # None uses every core.
    device: str | None
    precision: Literal["auto", "fp32", "fp64"]
    simd: str | None
    progress: bool | Callable[[float], object] | None  # None shows a bar in a terminal or a notebook.
    functions: Functions | None


STUDY_KEYS = Options.__optional_keys__ - ReadOptions.__optional_keys__


def reading_of(options: Options) -> ReadOptions:
    return cast(ReadOptions, {key: value for key, value in options.items() if key not in STUDY_KEYS})


ENTRY_STATEMENT = re.compile(r"\s*enter\s+(long|short)\s*(when\b|#|$)")


def file_of(strategy: Strategy) -> list[FilePath]:
    """The strategy's path, if it is given as one; otherwise none."""
    # One line without an `=` is a file's name, unless it is an order such as `enter long when close > open`.
    is_text = isinstance(strategy, str) and (
        "=" in strategy or "\n" in strategy or not strategy or ENTRY_STATEMENT.match(strategy) is not None
    )
    return [] if is_text else [strategy]


def parse(
    strategy: Strategy,
    params: Params | None,
    origin: str = "strategy",
    settings: Settings | None = None,
    around: float | None = None,
    functions: Functions | None = None,
) -> _core.Strategy:
    supplied = Supplied(functions)
    if file_of(strategy):
        parsed = _core.Strategy.load(os.path.expanduser(strategy), supplied.for_core())
    else:
        parsed = _core.Strategy.parse(str(strategy), origin, supplied.for_core())
    vars(parsed)["supplied"] = supplied
    if settings is not None:
        parsed.override_settings({name: setting_text(name, value) for name, value in settings.items()})
    for name, values in () if params is None else params.items():
        if isinstance(values, range) and values and values.step > 0:  # As text, a huge range is never built.
            values = f"{values[0]}..{values[-1]} step {values.step}"
        if isinstance(values, str):
            parsed.set_text(name, values)
        else:
            parsed.set_values(name, numbers_for(parsed, name, values))
    if around is not None:
        parsed.spread_around(around, list(params or ()))
    return parsed


def parse_with(
    strategy: Strategy, params: Params | None, settings: Settings | None, options: Options
) -> _core.Strategy:
    return parse(
        strategy, params, settings=settings, around=options.get("around"), functions=options.get("functions")
    )


def setting_text(name: str, value: Any) -> str:
    """A setting's value as a strategy would have it."""
    if value is None:
        return "none"
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value):
        return str(value)
    raise _core.Error(
        f"The setting {name!r} takes a finite number, text or None, not {value!r}. "
        "To sweep a setting, give the strategy a parameter for it."
    )


def numbers_for(strategy: _core.Strategy, name: str, values: Any) -> Any:
    """The values as the engines take them. A label, such as "EMA", is its place among the parameter's."""
    if strategy.has_labels(name):
        labels = values if isinstance(values, Iterable) else [values]
        return np.array(strategy.values_of_labels(name, [str(label) for label in labels]), np.float64)
    try:
        cells = values if isinstance(values, np.ndarray) or not isinstance(values, Iterable) else list(values)
        if isinstance(cells, list):
            cells = [math.inf if isinstance(cell, str) and cell == "off" else cell for cell in cells]
        return np.array(cells, np.float64).reshape(-1)
    except (TypeError, ValueError) as error:
        raise _core.Error(f"The values of {name!r} must be numbers: {error}") from None


def combination_of(strategy: _core.Strategy, params: Mapping[str, Any]) -> list[float]:
    return [float(numbers_for(strategy, name, [params[name]])[0]) for name in strategy.parameters]


def params_of(strategy: _core.Strategy, combination: Sequence[float]) -> dict[str, Any]:
    return {
        name: strategy.label_of(name, value) if strategy.has_labels(name) else value
        for name, value in zip(strategy.parameters, combination, strict=True)
    }


def moment_text(moment: Moment | None) -> str:
    return "" if moment is None else str(moment)


def metrics_of(options: Options) -> list[str] | None:
    metrics = options.get("metrics")
    if isinstance(metrics, str):
        return [name.strip() for name in metrics.split(",")]
    return None if metrics is None else list(metrics)


def choice_rule(metric: str, min_trades: int, pick: Pick = "best") -> _core.ChoiceRule:
    return _core.ChoiceRule(metric, whole("min_trades", min_trades), pick)


@contextmanager
def running(
    strategy: _core.Strategy, options: Options, executor: Any = None, bars: Bars | None = None
) -> Iterator[_core.Run]:
    """The C++ side's options for one call, with its progress bar and executor. Its notes become warnings."""
    engine: dict[str, Any] = {
        "engine": options.get("engine") or "auto",
        "threads": whole("threads", options.get("threads") or 0, 2**31 - 1),
        "device": options.get("device") or "",
        "precision": options.get("precision") or "auto",
        "simd": options.get("simd") or "",
    }
    dispatcher = None
    if executor is not None and bars is not None:
        from ._executors import Dispatcher

        if options.get("functions"):
            raise _core.Error("functions= run in this process alone, so they cannot be used with executor=.")
        dispatcher = Dispatcher(executor, bars, engine)
    start, end = moment_text(options.get("start")), moment_text(options.get("end"))
    with closing(Progress(options.get("progress"))) as progress:
        periods = float(options.get("periods_per_year") or 0)
        run = _core.Run(start, end, periods, **engine, progress=progress, dispatcher=dispatcher)
        run.on_interrupt = vars(strategy)["supplied"].interrupt
        yield run
    for note in run.warnings():
        warn(note)


@dataclass(frozen=True)
class Study:
    """A strategy, its bars and the options. Results keep it, to backtest a row or write a report later."""

    strategy: _core.Strategy
    bars: Bars
    options: Options
    inputs: tuple[str, ...] = ()
    """The files that the study reads, which none of its results may replace."""

    @classmethod
    def of(
        cls,
        strategy: Strategy,
        data: Data,
        params: Params | None,
        settings: Settings | None,
        options: Options,
    ) -> Study:
        parsed = parse_with(strategy, params, settings, options)
        bars = load(data, **reading_of(options))
        return cls(parsed, bars, options, absolute_paths(file_of(strategy)) + bars._files)

    def table(self, columns: Mapping[str, Column]) -> Table:
        """A table of this study's results."""
        return Table(columns)._computed_from(self.inputs)

    @contextmanager
    def run(self, executor: Any = None) -> Iterator[tuple[_core.Strategy, _core.Bars, _core.Run]]:
        """The first arguments of a C++ study."""
        with running(self.strategy, self.options, executor, self.bars) as run:
            yield self.strategy, self.bars._core, run

    @property
    def metrics(self) -> list[str] | None:
        return metrics_of(self.options)

    def report_file(
        self, file: FilePath | None, function: str, arguments: Mapping[str, Any], then: str = ""
    ) -> _core.ReportFile:
        """A report's file, with the call that reproduces it."""
        params = {name: _as_range(values) for name, values in self.strategy.parameters.items()}
        shown = {
            "params": params,
            "settings": self.strategy.overrides or None,
            **arguments,
            **self.options,
            "progress": None,
            "around": None,
            "others": None,
            "functions": None,
            "portfolio": True if self.bars._core.symbols else None,
            "benchmark": self.bars._benchmark,
        }
        shown |= {name: value for name, value in self.bars._clock_options().items() if value != "UTC"}
        keywords = "".join(f", {key}={value!r}" for key, value in shown.items() if value is not None)
        keywords += ", functions=functions" if self.options.get("functions") else ""
        return _core.ReportFile(
            None if file is None else output_path(file, self.inputs),
            self.bars._name,
            f"hullspeed.{function}(strategy, data{keywords}){then}",
        )

    def __reduce__(self) -> tuple[Any, ...]:
        parts = self.strategy.text, self.strategy.parameters, self.strategy.origin, self.strategy.overrides
        return _restore, (parts, self.bars, {**self.options, "progress": None, "others": None}, self.inputs)


def _restore(
    parts: tuple[str, Params, str, Settings], bars: Bars, options: Options, inputs: tuple[str, ...] = ()
) -> Study:
    return Study(parse(*parts, functions=options.get("functions")), bars, options, inputs)


def _as_range(values: Any) -> Any:
    """A parameter's values as a range, where they make one."""
    if values.dtype == object:
        return values.tolist()
    numbers = [int(value) if value.is_integer() else value for value in values.tolist()]
    numbers = ["off" if number == math.inf else number for number in numbers]
    if len(numbers) > 2 and all(isinstance(number, int) for number in numbers) and numbers[0] < numbers[1]:
        run = range(numbers[0], numbers[-1] + 1, numbers[1] - numbers[0])
        if len(run) == len(numbers) and list(run) == numbers:
            return run
    return numbers
