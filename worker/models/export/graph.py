"""An ONNX graph under construction, whose weights go straight to a file that processes can map."""

from collections.abc import Iterable
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, ValueInfoProto, helper, numpy_helper, save

Array = NDArray[Any]
BLOCK = 64
"""Weights, and inputs, that share one scale. One scale a layer is a third faster, and ten times as far off."""
PAGE = 65536
INLINE = 1024
"""Bytes up to which a constant stays in the graph, where shape inference can read it."""
_RUNTIME = "com.microsoft"
_RUNTIME_OPERATORS = ("Gelu", "MatMulNBits")


class Graph:
    """Each method adds nodes and returns the name of their result."""

    def __init__(self, weights: BinaryIO) -> None:
        self._weights, self._numbers = weights, count()
        self._nodes: list[Any] = []
        self._constants: list[TensorProto] = []
        self._inputs: list[ValueInfoProto] = []

    def input(self, name: str) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, TensorProto.INT64, [1, "tokens"]))
        return self.op("Squeeze", name, self.integers(0))

    def op(self, operator: str, *inputs: str | Array, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        result, domain = f"v{next(self._numbers)}", _RUNTIME if operator in _RUNTIME_OPERATORS else ""
        self._nodes.append(helper.make_node(operator, names, [result], domain=domain, **attributes))
        return result

    def constant(self, array: Array) -> str:
        name = f"c{next(self._numbers)}"
        if array.nbytes <= INLINE:
            self._constants.append(numpy_helper.from_array(array, name))
            return name
        self._weights.write(bytes(-self._weights.tell() % PAGE))
        place = {"location": Path(self._weights.name).name, "offset": self._weights.tell(), "length": array.nbytes}
        self._weights.write(np.ascontiguousarray(array).data)
        tensor = TensorProto(name=name, dims=array.shape, data_type=helper.np_dtype_to_tensor_dtype(array.dtype))
        tensor.data_location = TensorProto.EXTERNAL
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        self._constants.append(tensor)
        return name

    def integers(self, *values: int) -> str:
        return self.constant(np.array(values, dtype=np.int64))

    def slice(self, rows: str | Array, start: str, end: str, axis: int) -> str:
        return self.op("Slice", rows, start, end, self.integers(axis))

    def lookup(self, table: Iterable[Array], rows: str) -> str:
        """`table` comes in portions, since a large vocabulary would not fit in memory as floats."""
        whole, scales = (np.concatenate(parts) for parts in zip(*map(_in_8_bits, table), strict=True))
        found = self.op("Cast", self.op("Gather", whole, rows), to=TensorProto.FLOAT)
        return self.op("Mul", found, self.op("Gather", scales, rows))

    def dense(self, rows: str, weight: Array, bias: Array) -> str:
        outputs, inputs = weight.shape
        whole, scales = _in_8_bits(weight.reshape(outputs, -1, BLOCK))
        shifted = (whole.astype(np.int16) + 128).astype(np.uint8)
        shape = {"K": inputs, "N": outputs, "bits": 8, "block_size": BLOCK, "accuracy_level": 4}
        return self.op("MatMulNBits", rows, shifted, scales[..., 0], "", "", bias, **shape)

    def save(self, result: str, path: Path) -> None:
        output = helper.make_tensor_value_info(result, TensorProto.FLOAT, ["rows", "columns"])
        graph = helper.make_graph(self._nodes, path.stem, self._inputs, [output], self._constants)
        operators = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)]
        save(helper.make_model(graph, opset_imports=operators, ir_version=8), path)


def _in_8_bits(values: Array) -> tuple[Array, Array]:
    """Whole numbers, and a scale for each run along the last axis."""
    scales = np.maximum(np.abs(values).max(axis=-1, keepdims=True), 1e-12) / np.float32(127)
    return np.rint(values / scales).astype(np.int8), scales
