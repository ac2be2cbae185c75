"""The form in which the package holds a table: a dict of numpy arrays."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

if TYPE_CHECKING:
    import pyarrow

Column = NDArray[Any]


def arrow_table(columns: Mapping[str, Column]) -> pyarrow.Table:
    """The same columns in Arrow, with null for NaN. pyarrow is slow to import, so that waits until now."""
    import pyarrow as pa

    types = {"M": pa.timestamp("ns", "UTC"), "O": pa.string()}
    return pa.table(
        {
            name: pa.array(cells, types.get(cells.dtype.kind), from_pandas=True)
            for name, cells in columns.items()
        }
    )
