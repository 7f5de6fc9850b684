"""Writes networks as ONNX graphs whose weights can be used in place."""

import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path

import onnx
import torch
from onnx.external_data_helper import set_external_data
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn

ALIGNMENT = 64
SMALLEST_EXTERNAL = 1024


class Graph(nn.Module):
    """One way of running a network."""

    def __init__(self, network: nn.Module, run: Callable[[Tensor], object]) -> None:
        super().__init__()
        self.network, self.run = network, run

    def forward(self, x: Tensor) -> object:
        return self.run(x)


def write(graph: Graph, example: Tensor, outputs: list[str], path: Path) -> None:
    """Writes `path` in int8, and its weights, `path.data`. Every tensor is one window of any length."""
    source = "hidden" if example.is_floating_point() else "input_ids"
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        plain = Path(scratch, "plain.onnx")
        torch.onnx.export(
            graph.eval(),
            (example,),
            plain,
            input_names=[source],
            output_names=outputs,
            dynamic_axes={name: {1: "tokens"} for name in (source, *outputs)},
            opset_version=17,
            dynamo=False,
        )
        # Seven-bit weights, so that processors without VNNI do not saturate and all agree.
        heads = [node.name for node in onnx.load(plain).graph.node if "/head/" in node.name]
        quantize_dynamic(plain, plain, ["MatMul"], True, True, QuantType.QInt8, nodes_to_exclude=heads)
        store(onnx.load(plain), path)


def store(model: onnx.ModelProto, path: Path) -> None:
    """Writes `model` to `path`, and its large tensors to `path.data`, where they can be used in place."""
    del model.graph.value_info[:]
    for node in [n for n in model.graph.node if n.op_type == "Constant" and n.ByteSize() >= SMALLEST_EXTERNAL]:
        node.attribute[0].t.name = node.output[0]
        model.graph.initializer.append(node.attribute[0].t)
        model.graph.node.remove(node)
    data = bytearray()
    for tensor in model.graph.initializer:
        if len(tensor.raw_data) >= SMALLEST_EXTERNAL:
            data += bytes(-len(data) % ALIGNMENT)
            set_external_data(tensor, f"{path.name}.data", len(data), len(tensor.raw_data))
            data += tensor.raw_data
            tensor.ClearField("raw_data")
    path.with_name(f"{path.name}.data").write_bytes(data)
    path.write_bytes(model.SerializeToString())
