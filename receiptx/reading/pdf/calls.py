"""Call one of PDFium's functions for many characters or objects, without a loop in Python.

Handles are plain addresses here, which is several times as fast as pypdfium2's typed pointers.
"""

import ctypes
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import repeat
from typing import Any

import numpy as np
import pypdfium2.raw as raw
from numpy.typing import NDArray

Handle = int


def handle_of(pointer: Any) -> Handle:
    return ctypes.addressof(pointer.contents)


def each(name: str, *arguments: Sequence[int] | int) -> list[Any]:
    """Return what the function returns for each value of the arguments that are sequences."""
    columns = (repeat(one) if isinstance(one, int) else one for one in arguments)
    return list(map(_untyped(name), *columns))


def outputs(name: str, *arguments: Sequence[int] | int, unset: int = 0) -> NDArray[Any]:
    """Return a row for each call, with the numbers that it writes to its remaining arguments."""
    pointers = getattr(raw, name).argtypes[len(arguments) :]
    count = max(len(one) for one in arguments if not isinstance(one, int))
    table = np.full((count, len(pointers)), unset, pointers[0]._type_)
    start, step = table.ctypes.data, table.itemsize * len(pointers)
    places = range(start, start + step, table.itemsize)
    each(name, *arguments, *(range(first, start + table.nbytes, step) for first in places))
    return table.view(table.dtype[0]) if table.dtype.names else table


@cache
def _untyped(name: str) -> Any:
    function = getattr(raw, name)
    kinds: Iterable[Any] = function.restype, *function.argtypes
    plain = (ctypes.c_void_p if hasattr(kind, "contents") else kind for kind in kinds)
    return ctypes.cast(function, ctypes.PYFUNCTYPE(*plain))
