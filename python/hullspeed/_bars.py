"""Price bars, loaded and inspected."""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal, TypedDict, Unpack, cast

import numpy as np

from . import _core
from ._columns import Column
from ._frames import is_table
from ._prices import prices_of
from ._table import Table, absolute_paths

Data = Any
"""Paths, Bars, a pandas, Polars or Arrow table, a dict of arrays, or an array of closes."""


class Note(UserWarning):
    """Something to know that does not stop the work, such as that rows were sorted or dropped."""


def warn(text: str) -> None:
    """Issues a Note that points at the first caller outside this package."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] in (
        __package__,
        "contextlib",
    ):
        frame, level = frame.f_back, level + 1
    warnings.warn(text, Note, stacklevel=level)


class ReadOptions(TypedDict, total=False):
    """How to read prices. Each is the command line's option of the same name."""

    timezone: str
    date_format: str
    decimal: Literal[".", ","]
    columns: str
    duplicates: Literal["first", "last", "error"]
    session: str
    calendar: Literal["data"]
    stamps: Literal["open", "close"]
    file_timezone: str
    adjust: bool
    bad_rows: Literal["skip", "error"]
    resample: str
    symbol: str
    join: str | os.PathLike[str] | Sequence[str | os.PathLike[str]]
    encoding: str
    others: Mapping[str, Data] | None  # Symbols that the strategy reads and does not trade, as for --with.
    portfolio: bool  # Trades all the symbols of the data from one account.
    benchmark: str | None


class Bars(Table):
    """One checked price series, oldest bar first, from `load` or `synth`. Its columns are read-only.

    Every study takes Bars as they are, so load once when running many studies on the same data.
    A portfolio's rows are the times of all its symbols, and its close is the benchmark.
    """

    _files: tuple[str, ...] = ()  # Where they were read from. Bars may be saved there, but results may not.
    _others: tuple[tuple[str, Bars], ...] = ()
    _benchmark: str | None = None

    def __init__(self, core: _core.Bars, name: str) -> None:
        self._core = core
        self._name = name
        times = {"time": core.times.view("M8[ns]")} if len(core.times) else {}
        usable = {name: cells for name, cells in core.columns.items() if not isinstance(cells, str)}
        super().__init__(usable | times if "time" in usable else times | usable)

    @property
    def timezone(self) -> str:
        """Where days, hours and timeframes begin."""
        return self._core.timezone

    @property
    def session(self) -> str | None:
        """The market's hours, if they were given."""
        return self._core.session or None

    @property
    def symbol(self) -> str | None:
        """Its name, if it is one of a portfolio's symbols or of `others`."""
        return self._core.symbol or None

    @property
    def symbols(self) -> dict[str, Bars]:
        """Those of a portfolio, by name. Otherwise none."""
        return {one.symbol: Bars(one, one.symbol)._read_from(self._files) for one in self._core.symbols}

    def _clock_options(self) -> dict[str, Any]:
        """The options that say when days begin and end. Giving them again changes nothing."""
        return {"timezone": self.timezone, "session": self.session, "calendar": self._core.calendar or None}

    def _preview(self) -> tuple[str, Table]:
        if not (symbols := self._core.symbols):
            return super()._preview()
        caption, rows = Table(
            {
                "symbol": np.array([one.symbol for one in symbols]),
                "bars": np.array([len(one.times) for one in symbols]),
                "first": np.array([one.times[0] for one in symbols]).view("M8[ns]"),
                "last": np.array([one.times[-1] for one in symbols]).view("M8[ns]"),
            }
        )._preview()
        return f"A portfolio over {len(self):,} times. Its symbols: {caption}", rows

    def _rows(self, rows: slice | Column) -> Bars:
        if self._core.symbols:
            raise _core.Error("A portfolio cannot be cut. Give a study start= and end=, or cut its .symbols.")
        part = load(super()._rows(rows), timezone=self.timezone)
        columns, times = part._arrays()
        restored = _restore(columns, times, self.timezone, part._name, *self._market())
        return restored._read_from(self._files)._with_others(self._others)

    def _arrays(self) -> tuple[list[tuple[str, Column | str]], Column]:
        return list(self._core.columns.items()), self._core.times

    def _market(self) -> tuple[str, str, str, list[tuple[str, str]]]:
        return self._core.session, self._core.calendar, self._core.stamped_zone, self._core.options

    def _read_from(self, files: tuple[str, ...]) -> Bars:
        self._files = files
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        state = {"_files": self._files, "_others": self._others, "_benchmark": self._benchmark}
        if symbols := self.symbols:
            return _portfolio_of, (list(symbols.items()), self._name), state
        return _restore, (*self._arrays(), self.timezone, self._name, *self._market()), state

    def __setstate__(self, state: dict[str, Any]) -> None:
        whole = self._with_others(state.get("_others", ()))._with_benchmark(state.get("_benchmark"))
        self.__dict__.update(whole.__dict__ | state)

    def _with_benchmark(self, name: str | None) -> Bars:
        if name is None:
            return self
        bars = Bars(self._core.with_benchmark(name), self._name)._read_from(self._files)
        bars._others, bars._benchmark = self._others, name
        return bars

    def _with_others(self, others: Sequence[tuple[str, Bars]]) -> Bars:
        core, files = self._core, self._files
        for name, other in others:
            core, files = core.with_other(name, other._core), files + other._files
        bars = Bars(core, self._name)._read_from(files)
        bars._others, bars._benchmark = (*self._others, *others), self._benchmark
        return bars


def _restore(
    columns: list[tuple[str, Column | str]],
    times: Column,
    timezone: str,
    name: str,
    session: str = "",
    calendar: str = "",
    stamped_zone: str = "",
    options: Sequence[tuple[str, str]] = (),
) -> Bars:
    """Stored pickles call this by name, and older ones give only the first four arguments."""
    prices = _core.Prices(columns, times, False, [], stamped_zone)
    return Bars(_core.restore_bars(prices, timezone, session, calendar, options), name)


def _portfolio_of(symbols: Sequence[tuple[str, Bars]], name: str) -> Bars:
    """Stored pickles call this by name."""
    core = _core.make_portfolio([(symbol, bars._core) for symbol, bars in symbols])
    shared = {id(bars._files): bars._files for _, bars in symbols}  # Symbols read together have one list.
    return Bars(core, name)._read_from(tuple(file for files in shared.values() for file in files))


def paths_in(data: Data) -> list[str]:
    """The paths, if that is what the data is; otherwise none."""
    items = data if isinstance(data, list | tuple) else [data]
    are_paths = all(isinstance(item, str | os.PathLike) for item in items)
    return list(map(os.path.expanduser, items)) if are_paths else []


def _given(options: ReadOptions) -> dict[str, Any]:
    """Those that were given, and bear on reading the traded symbols."""
    if unknown := options.keys() - ReadOptions.__optional_keys__:
        raise TypeError(f"There is no option {min(unknown)!r}.")
    given = {name: value for name, value in options.items() if value is not None and value is not False}
    return {name: value for name, value in given.items() if name not in ("others", "benchmark")}


def symbols_in(
    data: Data, options: ReadOptions, in_turn: bool = False
) -> list[tuple[str, Callable[[], Bars]]]:
    """Each symbol's name, and a call that reads it. With `in_turn`, a symbol's own file waits for that."""
    if isinstance(data, Bars):
        data = data.symbols or {"data": data}
    if isinstance(data, Mapping) and not is_one_table(data):
        return [(str(name), partial(_read_symbol, str(name), one, options)) for name, one in data.items()]
    reading, paths = _core_options(_given(options)), paths_in(data)
    files = absolute_paths([*_core.price_files_in(paths), *reading.join])

    def bars_of(name: str, read: Callable[[], _core.Bars]) -> tuple[str, Callable[[], Bars]]:
        return name, lambda: Bars(read(), name)._read_from(files)

    if paths and in_turn:
        return [bars_of(one.name, one.load) for one in _core.symbols_in(paths, reading)]
    read = (
        _core.read_symbols(paths, reading)
        if paths
        else _core.make_symbols(prices_of(data, reading.columns), reading)
    )
    return [bars_of(one.symbol, partial(read.__getitem__, at)) for at, one in enumerate(read)]


def is_one_table(data: Mapping[str, Any]) -> bool:
    """Whether a dict holds columns, and not the prices of a symbol under each key."""
    times = (cells for name, cells in data.items() if len(str(name)) > 3 and _core.names_time(str(name)))
    return any(not is_table(cells) and not isinstance(cells, str | os.PathLike) for cells in times)


def _read_symbol(name: str, data: Data, options: ReadOptions) -> Bars:
    try:
        return _read(data, options)
    except _core.Error as error:
        raise _core.Error(f"for the symbol {name}: {error}") from None


def _read(data: Data, options: ReadOptions) -> Bars:
    given = _given(options)
    if given.pop("portfolio", False) and not (isinstance(data, Bars) and data._core.symbols):
        symbols = [(name, read()) for name, read in symbols_in(data, cast(ReadOptions, given))]
        return _portfolio_of(symbols, ", ".join(paths_in(data)) or f"a {type(data).__name__}")
    if isinstance(data, Bars):
        loaded = data._clock_options()
        if changed := [name for name, value in given.items() if str(value) != loaded.get(name)]:
            raise _core.Error(f"These bars are already loaded. Give {min(changed)}= to load() instead.")
        return data
    reading = _core_options(given)
    if paths := paths_in(data):
        bars = Bars(_core.read_bars(paths, reading), ", ".join(paths))
    else:
        bars = Bars(_core.make_bars(prices_of(data, reading.columns), reading), f"a {type(data).__name__}")
    return bars._read_from(absolute_paths([*paths, *reading.join]))


def _core_options(given: dict[str, Any]) -> _core.ReadOptions:
    reading = _core.ReadOptions()
    reading.timezone_chosen = "timezone" in given
    reading.adjust = bool(given.get("adjust"))
    joined = given.get("join", [])
    reading.join = paths_in(joined)
    if not reading.join and not (isinstance(joined, list | tuple) and len(joined) == 0):
        raise _core.Error(f"join= takes a path or a list of paths, not a {type(joined).__name__}.")
    for name in given.keys() - {"adjust", "join"}:
        setattr(reading, name, str(given[name]))
    return reading


def load(data: Data, **options: Unpack[ReadOptions]) -> Bars:
    """Reads and checks prices. Several files are joined into one series, in time order.

    Column names may be in any letter case, and the time may be a pandas index. Contiguous float64 columns are
    shared, not copied, so leave them unchanged while the bars or their results are in use. Whatever had to be
    sorted, skipped or dropped is reported as a `Note` warning.
    """
    bars = _read(data, options)
    return completed(bars, options, len(bars._core.notes) if bars is data else 0)


def completed(bars: Bars, options: ReadOptions, known_notes: int = 0) -> Bars:
    """Adds the other symbols and the benchmark, and warns of the reader's notes."""
    others = options.get("others") or {}
    if not isinstance(others, Mapping):
        raise _core.Error(
            f"others= takes a dict from symbols to their prices, not a {type(others).__name__}."
        )
    shared: Any = {
        name: value for name, value in options.items() if name not in ("symbol", "join", "portfolio")
    }
    if others:
        bars = bars._with_others(
            [(str(name), _read(one, {} if isinstance(one, Bars) else shared)) for name, one in others.items()]
        )
    for note in bars._core.notes[known_notes:]:
        warn(note)
    return bars._with_benchmark(options.get("benchmark"))


def whole(name: str, value: int, most: int = 2**64 - 1) -> int:
    """The value, or an Error that names it if it is no count."""
    if not isinstance(value, int | np.integer) or not 0 <= int(value) <= most:
        raise _core.Error(f"{name} must be an int from 0 to {most}, not {value!r}.")
    return int(value)


@dataclass(frozen=True)
class Finding:
    """Bars that deserve a look, all of one kind, with the worst few described."""

    count: int
    examples: list[str]


@dataclass(frozen=True)
class Inspection:
    """What was understood of some prices, and what looks wrong with them. Times are in UTC."""

    bars: int
    first_time: np.datetime64 | None
    last_time: np.datetime64 | None
    first_close: float
    last_close: float
    bar_length: np.timedelta64 | None
    timezone: str
    columns: list[str]
    problems: list[str]
    reading: list[str]
    notes: list[str]
    gaps: Finding
    jumps: Finding
    contradictions: Finding
    options: dict[str, str] = field(default_factory=dict)
    hours: str = ""
    fitting_session: str = ""


def inspect(data: Data, **options: Unpack[ReadOptions]) -> Inspection:
    """Shows how prices are read: their span and columns, gaps, split-sized jumps and contradictory bars."""
    found = _read(data, options)._core.inspect()
    for name in ("first_time", "last_time"):
        found[name] = None if found[name] is None else np.datetime64(found[name], "ns")
    for name in ("gaps", "jumps", "contradictions"):
        found[name] = Finding(**found[name])
    found["bar_length"] = np.timedelta64(found["bar_length"], "ns") if found["bar_length"] else None
    return Inspection(**found)
