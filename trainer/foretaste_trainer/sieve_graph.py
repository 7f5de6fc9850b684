"""Writes the sieve's ONNX graph, with its products in int8.

The sieve reads every token, so its products are most of the time that honest text takes. PyTorch's exporter and ONNX
Runtime's quantizer would scale each input by its own largest activation. A token's score would then depend on where the
runtime cuts a text into runs, so the scales are fixed here, from samples.
"""

from collections.abc import Iterable
from typing import Any, cast

import onnx
import torch
import torch.nn.functional as F
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from .models import HEADS, ByteTable, Sieve, as_product, tap_weights
from .rounding import LEVELS, on_grid

# An activation is one byte.
HIGHEST = 255


class Builder:
    """Collects the nodes and constants of a graph. A node and its output have the same name."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def node(self, name: str, operator: str, *inputs: str, **attributes: Any) -> str:
        self.nodes.append(helper.make_node(operator, inputs, [name], name, **attributes))
        return name

    def constant(self, name: str, value: Tensor) -> str:
        self.constants.append(numpy_helper.from_array(value.detach().contiguous().numpy(), name))
        return name


def add_table(graph: Builder, table: ByteTable) -> str:
    rows = graph.node("/table/Gather", "Gather", graph.constant("table.rows", table.rows), "input_ids")
    scale = graph.node("/table/Gather_1", "Gather", graph.constant("table.scale", table.scale), "input_ids")
    return graph.node("/table/Mul", "Mul", graph.node("/table/Cast", "Cast", rows, to=TensorProto.FLOAT), scale)


def add_places(graph: Builder) -> str:
    """Adds the tokens' positions, as a column."""
    zero, one = graph.constant("zero", torch.tensor(0)), graph.constant("one", torch.tensor(1))
    count = graph.node("/places/count", "Size", "input_ids")
    row = graph.node("/places/row", "Range", zero, count, one)
    return graph.node("/places/column", "Reshape", row, graph.constant("column", torch.tensor([-1, 1])))


def add_layer(graph: Builder, name: str, x: str, places: str, convolution: nn.Conv1d, seen: Tensor) -> str:
    """Adds one residual convolution of `x`. `seen[token, width]` is a sample of what `x` holds."""
    lowest, highest = min(seen.min().item(), 0.0), max(seen.max().item(), 0.0)
    step = torch.tensor((highest - lowest) / HIGHEST)
    zero = (-lowest / step).round().to(torch.uint8)
    graph.constant(f"{name}.zero", zero)
    small = graph.node(f"{name}/bytes", "QuantizeLinear", x, graph.constant(f"{name}.step", step), f"{name}.zero")

    # The neighbours are gathered as bytes, which is a quarter of the copying.
    dilation = convolution.dilation[0]
    edges = graph.constant(f"{name}.edges", torch.tensor([0, dilation, 0] * 2))
    padded = graph.node(f"{name}/padded", "Pad", small, edges, f"{name}.zero")
    offsets = graph.constant(f"{name}.offsets", torch.tensor([0, dilation, 2 * dilation]))
    taps = graph.node(f"{name}/taps", "Gather", padded, graph.node(f"{name}/places", "Add", places, offsets), axis=1)
    shape = graph.constant(f"{name}.shape", torch.tensor([1, -1, 3 * convolution.in_channels]))
    taps = graph.node(f"{name}/side_by_side", "Reshape", taps, shape)

    sample = torch.cat([seen.roll(dilation, 0), seen, seen.roll(-dilation, 0)], 1)
    weights = on_grid(tap_weights(convolution), sample.T @ sample)
    weight_step = weights.abs().amax(1) / LEVELS
    levels = graph.constant(f"{name}.weight", (weights.T / weight_step).round().to(torch.int8))
    no_offset = graph.constant(f"{name}.weight_zero", torch.tensor(0, dtype=torch.int8))
    product = graph.node(f"{name}/product", "MatMulInteger", taps, levels, f"{name}.zero", no_offset)
    y = graph.node(f"{name}/float", "Cast", product, to=TensorProto.FLOAT)
    y = graph.node(f"{name}/scaled", "Mul", y, graph.constant(f"{name}.scale", weight_step * step))
    y = graph.node(f"{name}/biased", "Add", y, graph.constant(f"network.{name}.bias", cast(Tensor, convolution.bias)))
    return graph.node(f"{name}/sum", "Add", x, graph.node(f"{name}/relu", "Relu", y))


@torch.no_grad()
def sieve_graph(sieve: Sieve, windows: Iterable[Tensor]) -> onnx.ModelProto:
    """The graph of a folded `sieve`, with scales that suit these `windows` of token ids."""
    graph = Builder()
    x = add_table(graph, cast(ByteTable, sieve.table))
    places = add_places(graph)
    seen = sieve.embed(torch.cat(list(windows), 1))
    for index, convolution in enumerate(cast(Iterable[nn.Conv1d], sieve.convolutions)):
        x = add_layer(graph, f"convolutions.{index}", x, places, convolution, seen[0])
        seen = seen + F.relu(as_product(convolution, seen))
    product = graph.node("/network/head/MatMul", "MatMul", x, graph.constant("head.weight", sieve.head.weight.T))
    graph.node("logits", "Add", product, graph.constant("network.head.bias", sieve.head.bias))

    ids = helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, "tokens"])
    logits = helper.make_tensor_value_info("logits", TensorProto.FLOAT, [1, "tokens", HEADS])
    whole = helper.make_graph(graph.nodes, "sieve", [ids], [logits], graph.constants)
    return helper.make_model_gen_version(whole, opset_imports=[helper.make_opsetid("", 17)])
