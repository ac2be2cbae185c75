"""Columns of numpy arrays, which convert to pandas, Polars and Arrow, and can be saved and shown."""

from __future__ import annotations

import html
import os
from collections.abc import Iterable, Iterator, KeysView, Mapping
from typing import TYPE_CHECKING, Any, Self, overload

import numpy as np

from . import _core
from ._columns import Column, arrow_table

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow

FilePath = str | os.PathLike[str]

ROWS_SHOWN = 10


def absolute_paths(files: Iterable[FilePath]) -> tuple[str, ...]:
    """Paths that still lead to these files once the working directory has changed. `-` is standard input."""
    paths = map(os.path.expanduser, files)
    return tuple(
        path if path == "-" or os.path.isabs(path) else os.path.join(os.getcwd(), path) for path in paths
    )


def output_path(file: FilePath, inputs: Iterable[str]) -> str:
    """The path to write to. It is an Error if that would change one of the inputs."""
    path = os.path.expanduser(file)
    _core.refuse_overwriting([one for one in inputs if one == "-" or os.path.exists(one)], path)
    return path


class Table:
    """Named columns of equal length.

    `table["name"]` is a column as a numpy array, `table[3]` is a row as a dict, and a slice or a mask gives a
    table of those rows. Counts are int64, other numbers are float64 with NaN where undefined, and times are
    datetime64[ns] in UTC.
    """

    _inputs: tuple[str, ...] = ()  # The files that it was computed from, which `save` must not replace.

    def __init__(self, columns: Mapping[str, Column]) -> None:
        self._columns = dict(columns)

    def _computed_from(self, inputs: tuple[str, ...]) -> Self:
        self._inputs = inputs
        return self

    @staticmethod
    def of_row(row: Mapping[str, Any]) -> Table:
        """A table of one row."""
        return Table({name: np.array([cell]) for name, cell in row.items()})

    @property
    def columns(self) -> list[str]:
        """The names of the columns, in order."""
        return list(self._columns)

    def keys(self) -> KeysView[str]:
        """The same names, so that `dict(table)` gives a dict of arrays."""
        return self._columns.keys()

    def __len__(self) -> int:
        return len(next(iter(self._columns.values()), ()))

    def __contains__(self, name: object) -> bool:
        return name in self._columns

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return (self[row] for row in range(len(self)))

    @overload
    def __getitem__(self, key: str) -> Column: ...
    @overload
    def __getitem__(self, key: int) -> dict[str, Any]: ...
    @overload
    def __getitem__(self, key: slice | Column) -> Table: ...
    def __getitem__(self, key: str | int | slice | Column) -> Column | dict[str, Any] | Table:
        if isinstance(key, int | np.integer):
            return self._row(int(key))
        if not isinstance(key, str):
            return self._rows(key)
        if key not in self._columns:
            raise KeyError(f"There is no column {key!r}. The columns are {', '.join(self._columns)}.")
        return self._columns[key]

    def _rows(self, rows: slice | Column) -> Table:
        return Table({name: column[rows] for name, column in self._columns.items()})._computed_from(
            self._inputs
        )

    def _row(self, row: int) -> dict[str, Any]:
        return {
            name: column[row] if column.dtype.kind in "MO" else column[row].item()
            for name, column in self._columns.items()
        }

    def to_pandas(self) -> pandas.DataFrame:
        """A pandas DataFrame with the same columns. Its times carry the zone UTC."""
        import pandas

        return pandas.DataFrame(
            {
                name: pandas.to_datetime(column, utc=True) if column.dtype.kind == "M" else column
                for name, column in self._columns.items()
            }
        )

    def to_arrow(self) -> pyarrow.Table:
        """An Arrow table, with null where a value is undefined."""
        return arrow_table(self._columns)

    def to_polars(self) -> polars.DataFrame:
        """A Polars DataFrame, with null where a value is undefined, so that it sorts and averages rightly."""
        import polars

        return polars.DataFrame(self.to_arrow())

    def save(self, file: FilePath) -> None:
        """Writes a .csv, .json, .parquet or .feather file, which appears whole or not at all.

        It is an Error to save results over the prices or the strategy that they came from.
        """
        _core.write_table(self._columns, output_path(file, self._inputs))

    def _preview(self) -> tuple[str, Table]:
        """A caption, and the few rows that stand for the table."""
        shown = f", the first {ROWS_SHOWN} shown" if len(self) > ROWS_SHOWN else ""
        return f"{len(self):,} row{'s' * (len(self) != 1)}{shown}", self[:ROWS_SHOWN]

    def __repr__(self) -> str:
        caption, rows = self._preview()
        return f"{caption}\n{rows._text()}"

    def _repr_html_(self) -> str:
        caption, rows = self._preview()
        return rows._html(caption)

    def _text(self) -> str:
        return _core.to_text(self._columns).rstrip()

    def _html(self, caption: str) -> str:
        head = "".join(f"<th>{html.escape(name)}</th>" for name in self._columns)
        cells = [
            [f"<td>{html.escape(text)}</td>" for text in _texts(column)] for column in self._columns.values()
        ]
        body = "".join(f"<tr>{''.join(row)}</tr>" for row in zip(*cells, strict=True))
        return (
            f"<p>{html.escape(caption)}</p>"
            f'<table class="dataframe"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'
        )


def _texts(column: Column) -> list[str]:
    if column.dtype.kind == "f":
        return ["" if np.isnan(number) else f"{number:.6g}" for number in column]
    if column.dtype.kind == "M":
        return list(np.datetime_as_string(column, unit="s", timezone="UTC"))
    return [str(cell) for cell in column]
