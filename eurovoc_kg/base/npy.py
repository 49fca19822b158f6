"""Reads NumPy's .npy format, safely from any thread."""

import math
import mmap
import re
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

# NumPy reads this with Python's parser, which in 3.11 can fail if two threads use it at once.
_HEADER = re.compile(
    rb"(?s)\x93NUMPY\x01\x00..{'descr': ([^:]+), 'fortran_order': (True|False), "
    rb"'shape': \(([\d, ]*)\), } *\n"
)


def mapped_array(path: Path) -> NDArray[Any]:
    """A read-only view of a .npy file."""
    with path.open("rb") as file:
        content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    return array_at(content, 0, len(content))


def array_at(content: bytes | mmap.mmap, start: int, end: int) -> NDArray[Any]:
    """A view of the .npy file that lies between these offsets."""
    if not (header := _HEADER.match(content, start, end)):
        raise ValueError("not an array")
    words = header[1].decode().split("'")[1::2]  # One type, or each field's name and type.
    dtype = np.dtype(words[0] if len(words) == 1 else [*zip(words[::2], words[1::2], strict=True)])
    shape = [int(length) for length in re.findall(rb"\d+", header[3])]
    if dtype.hasobject or header.end() + math.prod(shape) * dtype.itemsize > end:
        raise ValueError("the header does not fit the array")
    order: Literal["F", "C"] = "F" if header[2] == b"True" else "C"
    return np.ndarray(shape, dtype, content, header.end(), order=order)
