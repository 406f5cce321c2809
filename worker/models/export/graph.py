"""An ONNX graph under construction, whose weights go straight to a file that processes can map."""

from collections.abc import Iterable
from functools import reduce
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, ValueInfoProto, helper, numpy_helper, save

Array = NDArray[Any]
BLOCK = 64
"""Inputs that are turned together."""
_SPREAD = reduce(np.kron, [np.array([[1, 1], [1, -1]], dtype=np.float32)] * 6) / np.float32(BLOCK**0.5)
"""A Hadamard matrix. Turning inputs and weights by it leaves their product as it is, and spreads the few huge inputs
that would take all 8 bits for themselves (Ashkboos et al., 2024). One scale a row then does, which is fast."""
_NOT_ZERO = np.array([1e-12], dtype=np.float32)
PAGE = 65536
INLINE = 1024
"""Bytes up to which a constant stays in the graph, where shape inference can read it."""
_RUNTIME = "com.microsoft"
_RUNTIME_OPERATORS = ("Gelu", "DynamicQuantizeMatMul")


class Graph:
    """Each method adds nodes and returns the name of their result."""

    def __init__(self, weights: BinaryIO) -> None:
        self._weights, self._numbers = weights, count()
        self._nodes: list[Any] = []
        self._constants: list[TensorProto] = []
        self._inputs: list[ValueInfoProto] = []
        self._spread: dict[str, tuple[str, str]] = {}
        self._turn = self.constant(_SPREAD)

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
        if rows not in self._spread:
            turned = self.op("MatMul", self.op("Reshape", rows, self.integers(-1, BLOCK)), self._turn)
            turned = self.op("Reshape", turned, self.integers(-1, weight.shape[1]))
            largest = self.op("Add", self.op("ReduceMax", self.op("Abs", turned), axes=[1]), _NOT_ZERO)
            self._spread[rows] = self.op("Div", turned, largest), largest
        levelled, largest = self._spread[rows]
        whole, scales = _in_8_bits((weight.reshape(-1, BLOCK) @ _SPREAD).reshape(weight.shape))
        product = self.op("DynamicQuantizeMatMul", levelled, whole.T, scales[:, 0])
        return self.op("Add", self.op("Mul", product, largest), bias)

    def save(self, result: str, path: Path) -> None:
        output = helper.make_tensor_value_info(result, TensorProto.FLOAT, ["rows", "columns"])
        graph = helper.make_graph(self._nodes, path.stem, self._inputs, [output], self._constants)
        operators = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)]
        save(helper.make_model(graph, opset_imports=operators, ir_version=8), path)


def _in_8_bits(values: Array) -> tuple[Array, Array]:
    """Whole numbers, and a scale for each run along the last axis."""
    scales = np.maximum(np.abs(values).max(axis=-1, keepdims=True), _NOT_ZERO) / np.float32(127)
    return np.rint(values / scales).astype(np.int8), scales
