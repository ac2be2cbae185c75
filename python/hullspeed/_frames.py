"""Takes pandas, Polars and Arrow tables and dicts apart into numpy columns. Imports none of those libraries
unless it is handed one of their tables."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._table import Column, Table


class Series(NamedTuple):
    name: str
    cells: Column
    zoned: bool = False  # Its datetime64 cells are in UTC, and not the readings of some clock.


def series_of(data: Any) -> list[Series]:
    """The columns of any kind of table. A float64 column that is contiguous is not copied."""
    if isinstance(data, Table):
        return [Series(name, data[name], zoned=True) for name in data.columns]
    if isinstance(data, Mapping):
        return [_series(str(name), cells) for name, cells in data.items()]
    if isinstance(data, np.ndarray) and data.dtype.names:
        return [_series(name, data[name]) for name in data.dtype.names]
    if isinstance(data, np.ndarray):
        return [_series("close", data)]
    if _is_pandas(data):
        return _from_pandas(data.to_frame("close") if data.ndim == 1 else data)
    if hasattr(data, "collect"):  # A lazy Polars frame.
        data = data.collect()
    if hasattr(data, "__arrow_c_stream__"):
        import pyarrow

        table = pyarrow.table(data)
        return [_from_arrow(*column) for column in zip(_arrow_names(table), table.columns, strict=True)]
    raise TypeError(
        "Expected a path, a list of paths, a pandas, Polars or Arrow table, or a dict of arrays, "
        f"not {type(data).__name__}."
    )


def _is_pandas(data: Any) -> bool:
    return any(kind.__module__.partition(".")[0] == "pandas" for kind in type(data).__mro__)


def _series(name: str, cells: Any) -> Series:
    if type(cells) is not np.ndarray:
        if _is_pandas(cells):
            return _from_pandas_column(name, cells)
        if np.ma.isMaskedArray(cells):
            cells = np.ma.filled(cells.astype(np.float64), np.nan)
        cells = np.asarray(cells)
    if cells.ndim != 1:
        raise _core.Error(f"The column {name!r} must have one dimension, but its shape is {cells.shape}.")
    return Series(name, cells)


def _from_pandas_column(name: str, column: Any) -> Series:
    kind = column.dtype.kind
    if isinstance(column.dtype, np.dtype) and kind != "O":
        return Series(name, column.to_numpy())
    if kind in "fiub":
        return Series(name, column.to_numpy(np.float64, na_value=np.nan))
    if kind == "M" or column.dtype.name.startswith("period"):
        import pandas

        times = pandas.DatetimeIndex(column) if kind == "M" else pandas.PeriodIndex(column).to_timestamp()
        return Series(name, (times.tz_convert(None) if times.tz else times).to_numpy(), times.tz is not None)
    return Series(name, column.to_numpy(object, na_value=None))


def _from_pandas(frame: Any) -> list[Series]:
    names = _price_names(list(frame.columns)) if frame.columns.nlevels > 1 else frame.columns
    series = [_from_pandas_column(str(name), frame.iloc[:, at]) for at, name in enumerate(names)]
    levels = (frame.index.get_level_values(at) for at in range(frame.index.nlevels))
    # An index of bare numbers only counts the rows.
    meaningful = [level for level in levels if level.name is not None or level.dtype.kind not in "iuf"]
    return [_from_pandas_column(str(level.name or "time"), level) for level in meaningful] + series


def _price_names(labels: list[tuple[Any, ...]]) -> list[str]:
    """Drops the symbol from labels such as yfinance's ("Close", "AAPL"), in whichever level it is."""
    rows = [[str(part) for part in label] for label in labels]
    level = max(
        range(len(rows[0])), key=lambda at: len({r[at] for r in rows if _core.is_known_heading(r[at])})
    )
    symbols = sorted({part for row in rows if row[level] for part in row[:level] + row[level + 1 :] if part})
    if len(symbols) >= len(rows[0]):
        raise _core.Error(
            f"The table holds several symbols: {', '.join(symbols[:10])}. Take one, as in "
            f"frame.xs({symbols[0]!r}, axis=1, level={int(level == 0)}), or give sweep_each a dict of them."
        )
    return [row[level] or row[0] for row in rows]


def _arrow_names(table: Any) -> list[str]:
    """pandas saves a label of two levels as the text `('Close', 'AAPL')`."""
    names: list[str] = table.column_names
    pairs = {name: pair.groups() for name in names if (pair := re.fullmatch(r"\('(.*)', '(.*)'\)", name))}
    plain = dict(zip(pairs, _price_names(list(pairs.values())), strict=True)) if pairs else {}
    return [plain.get(name, name) for name in names]


def _from_arrow(name: str, column: Any) -> Series:
    import pyarrow as pa

    if pa.types.is_decimal(column.type):  # By way of text, which rounds correctly where Arrow's cast may not.
        column = column.cast(pa.string()).cast(pa.float64())
    if pa.types.is_primitive(column.type) and not pa.types.is_time(column.type):
        array = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
        return Series(
            name, array.to_numpy(zero_copy_only=False), getattr(column.type, "tz", None) is not None
        )
    return Series(name, np.fromiter(column.to_pylist(), object, len(column)))


def _starts_like(series: Series, pattern: str) -> bool:
    first = next((cell for cell in series.cells if cell is not None), "")
    return re.match(pattern, str(first)) is not None


def _time_series(series: list[Series]) -> list[Series]:
    """The column of dates and times, or one of each. The C++ reader finds times that are numbers."""
    others = [one for one in series if one.cells.dtype.kind not in "fiub"]
    clocks = [one for one in others if one.cells.dtype.kind == "m" or _starts_like(one, r"\d\d?:\d\d")]
    others = [one for one in others if not any(one is clock for clock in clocks)]
    dates = [one for one in others if _core.names_time(one.name) and _starts_like(one, r".*\d")]
    dates = dates or [one for one in others if _starts_like(one, r"\d+[-/.]\w+[-/.]\d")]
    if not dates:
        return []
    has_clock = _starts_like(dates[0], r".*\d:\d\d") and dates[0].cells.dtype.kind != "M"
    return dates[:1] + [clock for clock in clocks if _core.names_time(clock.name) and not has_clock][:1]


def _texts(series: Series) -> list[str]:
    cells = series.cells
    if cells.dtype.kind == "M":
        return list(np.datetime_as_string(cells, unit="D").tolist())
    if cells.dtype.kind == "m":
        return [text.partition("T")[2] for text in np.datetime_as_string(np.datetime64(0, "s") + cells)]
    return [
        "" if cell is None else str(cell)
        for cell in (cells.astype(str) if cells.dtype.kind == "S" else cells)
    ]


def _nanoseconds(series: Series) -> Column:
    times = series.cells.astype("M8[ns]", copy=False)
    if times is not series.cells and not np.array_equal(times.astype(series.cells.dtype), series.cells, True):
        raise _core.Error(f"The column {series.name!r} has a time too far from today to be a bar's.")
    return np.require(times.view(np.int64), requirements=["C", "A"])


def _numbers(series: Series) -> Column | str:
    """The cells as float64, or the reason that they are not numbers."""
    if series.cells.dtype.kind in "Mmc":
        return f"the column {series.name!r} holds {series.cells.dtype} values, not plain numbers"
    try:
        return np.require(series.cells, np.float64, ["C", "A"])
    except (TypeError, ValueError) as error:
        return f"the column {series.name!r} does not hold numbers: {error}"


def prices_of(data: Any, columns_option: str = "") -> _core.Prices:
    """A table of prices as the C++ reader takes it, which names, checks and sorts the columns."""
    series = series_of(data)
    named = [
        item.partition("=")[2].strip()
        for item in columns_option.split(",")
        if re.match(" *(time|date) *=", item)
    ]
    when = _time_series([one for one in series if one.name in named] if named else series)
    # The reader must still find each column that the option names.
    others = [one for one in series if one.name in named or not any(one is time for time in when)]
    columns = [(one.name, _numbers(one)) for one in others]
    if len(when) == 1 and when[0].cells.dtype.kind == "M":
        return _core.Prices(columns, _nanoseconds(when[0]), not when[0].zoned, [])
    return _core.Prices(
        columns, None, True, [" ".join(parts) for parts in zip(*map(_texts, when), strict=True)]
    )


def results_of(data: Any) -> dict[str, Column]:
    """A table of results from any library."""
    return {one.name: one.cells for one in series_of(data)}
