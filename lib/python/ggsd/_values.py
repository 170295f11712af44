"""Python's values as C's, and back. ctypes alone would wrap numbers and cut text without a word."""

import ctypes
import operator
import os
import tempfile
import weakref
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _abi
from ._abi import c
from .errors import ArgumentError

FilePath = str | os.PathLike[str]
Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

T = TypeVar("T")


class Handle:
    """Something that the library made, which goes to C as its pointer. `owner` outlives it."""

    def __init__(self, address: int, owner: object = None) -> None:
        self._as_parameter_ = ctypes.c_void_p(address)
        self.address, self.owner = address, owner


def create(
    function: Callable[..., None],
    free: Callable[[int], None],
    *arguments: Any,
    owner: object = None,
) -> Handle:
    """Calls a function whose last argument receives a handle, which is freed with its object."""
    address = ctypes.c_void_p()
    function(*arguments, ctypes.byref(address))
    made = Handle(address.value or 0)
    # The finalizer holds the owner, since a cycle's members are collected in any order. It is not
    # run at exit, when an abandoned call may still be at work.
    weakref.finalize(made, lambda pointer, _: free(pointer), made.address, owner).atexit = False
    return made


def wrap(kind: type[T], handle: Handle) -> T:
    made = object.__new__(kind)
    vars(made)["_handle"] = handle
    return made


def whole(name: str, value: Any, bits: int = 32) -> int:
    try:
        number: int = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be a whole number, not {value!r}") from None
    if not 0 <= number < 2**bits:
        raise ArgumentError(f"{name} must be from 0 to {2**bits - 1}, not {number}")
    return number


def choice(name: str, value: str, choices: Sequence[str]) -> int:
    if value not in choices:
        raise ArgumentError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
    return choices.index(value)


def eigenpair_count(k: int | str) -> int:
    return _abi.FULL_SPECTRUM if k == "full" else whole("k", k)


def encoded(value: FilePath | bytes) -> bytes:
    data = value.encode(errors="surrogateescape") if isinstance(value, str) else os.fsencode(value)
    if b"\0" in data:
        raise ArgumentError(f"{value!r} has a NUL in it")
    return data


def texts(values: Iterable[object]) -> Any:
    items = [encoded(str(value)) for value in values]
    return (ctypes.c_char_p * len(items))(*items)


def pointer_to(array: NDArray[Any]) -> Any:
    """It keeps the array, which must be contiguous, alive."""
    return array.ctypes.data_as(ctypes.POINTER(np.ctypeslib.as_ctypes_type(array.dtype)))


def copied(start: Any, *shape: int) -> NDArray[Any]:
    array: NDArray[Any] = np.empty(shape, start._type_)
    ctypes.memmove(array.ctypes.data, start, array.nbytes)
    return array


def filled(kind: Any, init: Callable[[Any, int], None], **fields: Any) -> Any:
    """A struct with its defaults, and with the `fields` that are not None. It keeps them alive."""
    struct = kind()
    init(struct, ctypes.sizeof(struct))
    struct.kept = fields
    types = dict(kind._fields_)
    for name, value in fields.items():
        if value is None:
            continue
        if types[name] is ctypes.c_char_p:
            value = encoded(value)
        elif types[name] in (ctypes.c_uint32, ctypes.c_uint64):
            value = whole(name, value, 8 * ctypes.sizeof(types[name]))
        setattr(struct, name, value.address if isinstance(value, Handle) else value)
    return struct


def seconds_in(duration: str | float | None) -> float | None:
    if duration is None:
        return None
    seconds = ctypes.c_double()
    spelled = duration if isinstance(duration, str) else np.format_float_positional(duration)
    c.duration_parse(encoded(spelled), seconds)
    return seconds.value


def saved_bytes(save: Callable[[Path], None]) -> bytes:
    """The file that `save` writes, for a pickle."""
    with tempfile.TemporaryDirectory() as directory:
        save(path := Path(directory, "pickled.h5"))
        return path.read_bytes()


def load_bytes(load: Callable[[Path], T], data: bytes) -> T:
    with tempfile.TemporaryDirectory() as directory:
        (path := Path(directory, "pickled.h5")).write_bytes(data)
        return load(path)
