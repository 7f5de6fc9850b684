"""Starts the cascade's networks from the ONNX files of an earlier cascade.

Checkpoints are too large to keep in the repository, and a machine that holds them can be lost. The shipped
graphs hold the same weights to within rounding, so training can always go on from those.
"""

from pathlib import Path

import onnx
import torch
from onnx.numpy_helper import to_array
from torch import Tensor, nn

from .models import HEADS, Shape, Sieve, Stage, Tagger
from .recipe import Recipe


class ExportedGraph:
    """The tensors of one file that `graphs.write` made, by the names of the modules that they came from."""

    def __init__(self, path: Path) -> None:
        graph = onnx.load(path).graph
        self.nodes = {node.name: node for node in graph.node}
        self.tensors = {tensor.name: torch.tensor(to_array(tensor).copy()) for tensor in graph.initializer}
        for node in graph.node:
            if node.op_type == "Constant":
                self.tensors[node.output[0]] = torch.tensor(to_array(node.attribute[0].t).copy())

    def table(self) -> Tensor:
        rows, scale = (self.tensors[self.nodes[f"/table/{name}"].input[0]] for name in ("Gather", "Gather_1"))
        return rows.float() * scale

    def shape(self) -> Shape:
        """The encoder's shape, from the scout's graph."""
        layer = "/scout/layers.0"
        inner, width = self.matrix(f"{layer}/widen").shape
        _, _, parts, _ = self.tensors[self.nodes[f"{layer}/Reshape"].input[1]].tolist()
        norm = self.nodes["/norm/LayerNormalization"]
        epsilon = next(attribute.f for attribute in norm.attribute if attribute.name == "epsilon")
        return Shape(width, inner, parts // 3, epsilon)

    def matrix(self, module: str) -> Tensor:
        """An int8 layer's weights, with the damping of its loud inputs folded back in."""
        name = self.nodes[f"{module}/linear/MatMul_quant"].input[1].removesuffix("_quantized")
        weights = (self.tensors[f"{name}_quantized"].float() * self.tensors[f"{name}_scale"]).T
        damping = self.nodes.get(f"{module}/Mul")
        return weights * self.tensors[damping.input[1]] if damping else weights

    def copy(self, module: nn.Module, name: str) -> None:
        """Gives `module` the parameters that were exported as they were."""
        module.load_state_dict({kind: self.tensors[f"network.{name}.{kind}"] for kind in ("weight", "bias")})

    def copy_head(self, head: nn.Linear, node: str, name: str) -> None:
        """Copies the channels' columns, and the reasons' too if there are as many as before."""
        weight, bias = self.tensors[self.nodes[node].input[1]].T, self.tensors[f"network.{name}.bias"]
        kept = len(bias) if len(bias) == head.out_features else HEADS
        head.weight.data[:kept], head.bias.data[:kept] = weight[:kept], bias[:kept]

    def convolutions(self) -> list[tuple[int, Tensor]]:
        """The dilation and weight of each layer of a sieve. A stored model has convolutions or int8 products."""
        dilations: list[int] = []
        weights = []
        for node in self.nodes.values():
            if node.op_type == "Conv":
                dilations.extend(item.ints[0] for item in node.attribute if item.name == "dilations")
                weights.append(self.tensors[node.input[1]])
            elif node.op_type == "MatMulInteger":
                layer = node.name.removesuffix("/product")
                dilations.append(int(self.tensors[f"{layer}.offsets"][1]))
                matrix = (
                    self.tensors[f"{layer}.weight"] * self.tensors[f"{layer}.scale"] / self.tensors[f"{layer}.step"]
                )
                weights.append(matrix.T.unflatten(1, (3, -1)).transpose(1, 2))
        return list(zip(dilations, weights, strict=True))

    def copy_stage(self, stage: Stage, name: str) -> None:
        exported = sum(node.endswith("/project/linear/MatMul_quant") for node in self.nodes)
        if exported != len(stage.layers):
            raise SystemExit(f"the base has {exported} layers in its `{name}` stage: set `layers` and `scout_layers`")
        for index, layer in enumerate(stage.layers):
            for part in ("attention_norm", "norm"):
                self.copy(layer.get_submodule(part), f"{name}.layers.{index}.{part}")
            for part in ("project", "merge", "widen", "narrow"):
                weight = self.matrix(f"/{name}/layers.{index}/{part}")
                bias = self.tensors[f"network.{name}.layers.{index}.{part}.linear.bias"]
                layer.get_submodule(part).load_state_dict({"weight": weight, "bias": bias})
        self.copy_head(stage.head, f"/{name}/head/MatMul", f"{name}.head")


def networks(recipe: Recipe, folder: Path) -> tuple[Sieve, Tagger]:
    """Networks that compute what the cascade in `folder` does. The recipe must give its shape."""
    sieve_graph, scout, rest = (ExportedGraph(folder / f"{name}.onnx") for name in ("sieve", "scout", "tagger"))
    table = scout.table()

    sieve = Sieve(table, recipe.sieve, inherited=sieve_graph.table())
    dilations, weights = zip(*sieve_graph.convolutions(), strict=True)
    if list(dilations) != recipe.sieve.dilations:
        raise SystemExit(f"the base's sieve has the `dilations` {list(dilations)}")
    for index, convolution in enumerate(sieve.convolutions):
        bias = sieve_graph.tensors[f"network.convolutions.{index}.bias"]
        convolution.load_state_dict({"weight": weights[index], "bias": bias})
    sieve_graph.copy_head(sieve.head, "/network/head/MatMul", "head")

    tagger = Tagger(table, scout.shape(), recipe)
    positions = scout.tensors["network.positions"]
    if len(positions) < recipe.window:
        raise SystemExit(f"the base's `window` is {len(positions)}, and cannot grow")
    tagger.positions.data = positions[: recipe.window]
    tagger.inherited = True
    scout.copy(tagger.norm, "norm")
    scout.copy_stage(tagger.scout, "scout")
    rest.copy_stage(tagger.rest, "rest")
    return sieve, tagger
