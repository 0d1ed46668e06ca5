"""Rewriting an ONNX graph to int8.

ONNX Runtime's own dynamic quantiser takes one scale for a whole batch of activations. A text's result then depends on
the others in its batch, and an encoder's few huge activations cost every token its precision. Here each token has its
own scale.
"""

from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

# Seven bits, because processors without VNNI add pairs of products in 16 bits, which eight could overflow.
_WEIGHT_LEVELS = 63
_LEVELS = 127
_SMALLEST_WORTH_IT = 16_384  # weights; a head's few stay exact
_CONSTANTS = {
    "int8/step": np.float32(1 / _LEVELS),
    "int8/zero": np.uint8(128),
    "int8/floor": np.float32(1e-8),
    "int8/last_axis": np.array([-1]),
}


def _rounded(weights: np.ndarray, axis: int, levels: int) -> tuple[np.ndarray, np.ndarray]:
    scales = np.maximum(weights.max(axis, keepdims=True), -weights.min(axis, keepdims=True)).clip(min=1e-12) / levels
    return (weights / scales).round().astype(np.int8), scales.astype(np.float32)


def _node(kind: str, inputs: list[str], output: str, **attributes: Any) -> onnx.NodeProto:
    return helper.make_node(kind, inputs, [output], **attributes)


def _quantised_tokens(name: str) -> list[onnx.NodeProto]:
    return [
        _node("Abs", [name], f"{name}/abs"),
        _node("ReduceMax", [f"{name}/abs", "int8/last_axis"], f"{name}/peak"),
        _node("Max", [f"{name}/peak", "int8/floor"], f"{name}/range"),
        _node("Div", [name, f"{name}/range"], f"{name}/unit"),
        _node("QuantizeLinear", [f"{name}/unit", "int8/step", "int8/zero"], f"{name}/int8"),
    ]


def quantize(model: onnx.ModelProto) -> None:
    """In place: every large matrix product and embedding table."""
    graph = model.graph
    large = {
        tensor.name: tensor
        for tensor in graph.initializer
        if len(tensor.dims) == 2
        and tensor.data_type == onnx.TensorProto.FLOAT
        and np.prod(tensor.dims) >= _SMALLEST_WORTH_IT
    }
    added: dict[str, object] = dict(_CONSTANTS)
    nodes, quantised = [], set()
    for node in graph.node:
        output = node.output[0]
        if node.op_type == "MatMul" and node.input[1] in large:
            tokens, name = node.input
            added[f"{name}/int8"], scales = _rounded(numpy_helper.to_array(large[name]), 0, _WEIGHT_LEVELS)
            added[f"{name}/scales"] = scales[0]
            if tokens not in quantised:  # query, key and value share theirs
                quantised.add(tokens)
                nodes += _quantised_tokens(tokens)
            inputs = [f"{tokens}/int8", f"{name}/int8", "int8/step", f"{name}/scales", "int8/zero"]
            nodes.append(_node("MatMulIntegerToFloat", inputs, f"{output}/scaled", domain="com.microsoft"))
            nodes.append(_node("Mul", [f"{output}/scaled", f"{tokens}/range"], output))
        elif node.op_type == "Gather" and node.input[0] in large and node.input[1] == "input_ids":
            name, ids = node.input
            added[f"{name}/int8"], added[f"{name}/scales"] = _rounded(numpy_helper.to_array(large[name]), 1, _LEVELS)
            nodes += [
                _node("Gather", [f"{name}/int8", ids], f"{output}/rows"),
                _node("Gather", [f"{name}/scales", ids], f"{output}/row_scales"),
                _node("Cast", [f"{output}/rows"], f"{output}/floats", to=onnx.TensorProto.FLOAT),
                _node("Mul", [f"{output}/floats", f"{output}/row_scales"], output),
            ]
        else:
            nodes.append(node)
    for node in nodes:
        # The exporter notes the source file and line of each operation, with this machine's paths.
        node.ClearField("metadata_props")
        node.ClearField("doc_string")
    used = {name for node in nodes for name in node.input}
    kept = [tensor for tensor in graph.initializer if tensor.name in used]
    kept += [numpy_helper.from_array(np.asarray(array), name) for name, array in added.items() if name in used]
    graph.CopyFrom(helper.make_graph(nodes, "encoder", graph.input, graph.output, kept))
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
