"""Writes an ONNX file. The `onnx` package would add more to the install than the runtime does.

The numbers are those of the fields in the standard's `onnx.proto`.
"""

import struct
from typing import Any

from numpy.typing import NDArray

_TYPES = {"float32": 1, "uint8": 2, "int8": 3, "int64": 7}
_IR_VERSION = 8
_OPERATOR_SETS = {"": 17, "com.microsoft": 1}


class OnnxGraph:
    def __init__(self) -> None:
        self._fields = [_field(2, "encoder")]

    def input(self, name: str, dtype: str) -> str:
        self._fields.append(_field(11, _declaration(name, dtype)))
        return name

    def add(
        self, operator: str, *inputs: str | NDArray[Any], **attributes: float | list[int]
    ) -> str:
        """Adds a node, and gives its output's name. An input is such a name, or a constant."""
        domain, _, kind = operator.rpartition(".")
        names = [given if isinstance(given, str) else self._constant(given) for given in inputs]
        output = self._new_name()
        node = [_field(1, name) for name in names]
        node += [_field(2, output), _field(4, kind), _field(7, domain)]
        node += [_field(5, _field(1, name) + _attribute(x)) for name, x in attributes.items()]
        self._fields.append(_field(1, b"".join(node)))
        return output

    def model(self, output: str) -> bytes:
        graph = b"".join([*self._fields, _field(12, _declaration(output, "float32"))])
        sets = [_field(8, _field(1, x) + _field(2, n)) for x, n in _OPERATOR_SETS.items()]
        return b"".join([_field(1, _IR_VERSION), _field(7, graph), *sets])

    def _constant(self, array: NDArray[Any]) -> str:
        name = self._new_name()
        tensor = [_field(1, size) for size in array.shape]
        content = array.astype(array.dtype.newbyteorder("<")).tobytes()
        tensor += [_field(2, _TYPES[array.dtype.name]), _field(8, name), _field(9, content)]
        self._fields.append(_field(5, b"".join(tensor)))
        return name

    def _new_name(self) -> str:
        return f"v{len(self._fields)}"


def _attribute(value: float | list[int]) -> bytes:
    """The value, and its type."""
    if isinstance(value, list):
        return b"".join(_field(8, item) for item in value) + _field(20, 7)
    if isinstance(value, int):
        return _field(3, value) + _field(20, 2)
    return _field(2, value) + _field(20, 1)


def _declaration(name: str, dtype: str) -> bytes:
    return _field(1, name) + _field(2, _field(1, _field(1, _TYPES[dtype])))


def _field(number: int, value: float | str | bytes) -> bytes:
    """A field in the encoding of Protocol Buffers. Whole numbers must not be negative."""
    if isinstance(value, int):
        return _varint(number << 3) + _varint(value)
    if isinstance(value, float):
        return _varint(number << 3 | 5) + struct.pack("<f", value)
    content = value.encode() if isinstance(value, str) else value
    return _varint(number << 3 | 2) + _varint(len(content)) + content


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _varint(value >> 7)
