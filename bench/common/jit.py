"""numba's decorator, with types."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def jit(**options: Any) -> Callable[[Function], Function]:
    """Compiles a function, without Python's check for division by zero, and keeps the code on disk."""
    return cast("Callable[[Function], Function]", numba.njit(cache=True, error_model="numpy", **options))
