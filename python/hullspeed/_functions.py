"""Python indicators that a strategy can call."""

from __future__ import annotations

import ctypes
import threading
import weakref
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from . import _core
from ._bars import Bars
from ._columns import Column

Functions = Mapping[str, Callable[..., Any]]
"""By name. In a strategy, `name(20)` calls `f(bars, 20)`, which gives a value for each bar."""


class Supplied:
    """A study's functions. The engines refer to it weakly, since the collector cannot see into C++."""

    def __init__(self, functions: Functions | None) -> None:
        functions = {} if functions is None else functions
        if not isinstance(functions, Mapping) or not all(map(callable, functions.values())):
            raise _core.Error(
                'functions= takes a dict from names to functions, as in {"forecast": forecast}.'
            )
        self._functions = {str(name): function for name, function in functions.items()}
        self._calling_thread: int | None = None

    def for_core(self) -> dict[str, Callable[[_core.Bars, list[float]], Column]]:
        return {name: partial(Supplied._call, weakref.proxy(self), name) for name in self._functions}

    def interrupt(self) -> None:
        """Passes Ctrl-C on to a function that is running, since only the main thread gets signals."""
        if (thread := self._calling_thread) is not None:
            ctypes.pythonapi.PyThreadState_SetAsyncExc(
                ctypes.c_ulong(thread), ctypes.py_object(KeyboardInterrupt)
            )

    def _call(self, name: str, bars: _core.Bars, numbers: list[float]) -> Column:
        self._calling_thread = threading.get_ident()
        try:
            return _values_of(name, self._functions[name], bars, numbers)
        finally:
            self._calling_thread = None


def _values_of(name: str, function: Callable[..., Any], bars: _core.Bars, numbers: list[float]) -> Column:
    arguments = [int(number) if number.is_integer() else number for number in numbers]
    call = f"{name}({', '.join(map(str, arguments))})"
    try:
        result = function(Bars(bars, "the bars of a study"), *arguments)
    except Exception as error:
        error.add_note(f"The strategy called {call}: {error}")
        raise
    try:
        values = np.ma.filled(result.astype(np.float64), np.nan) if np.ma.isMaskedArray(result) else result
        values = np.asarray(values, np.float64)
    except (TypeError, ValueError) as error:
        raise _core.Error(f"{call} must give numbers: {error}") from None
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim != 1:
        given = type(result).__name__ if values.ndim == 0 else f"the shape {values.shape}"
        raise _core.Error(f"{call} must give one array, with a value for each bar, but gave {given}.")
    return np.ascontiguousarray(values)
