"""Starts the cascade's networks from a pretrained BERT or XLM-R encoder."""

import json
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from .models import Shape, Sieve, Tagger
from .recipe import Recipe

# Our names for the parts of a BERT layer, and Hugging Face's.
PARTS = {
    "merge": "attention.output.dense",
    "attention_norm": "attention.output.LayerNorm",
    "widen": "intermediate.dense",
    "narrow": "output.dense",
    "norm": "output.LayerNorm",
}


def fill(module: nn.Module, weights: dict[str, Tensor], *names: str) -> None:
    """Gives `module` the named parts' parameters, one after another."""
    kinds = ("weight", "bias")
    module.load_state_dict({kind: torch.cat([weights[f"{name}.{kind}"] for name in names]) for kind in kinds})


def networks(recipe: Recipe, folder: Path, pieces: Path) -> tuple[Sieve, Tagger]:
    """A new sieve, and the encoder in `folder` with only the embeddings of the `pieces` that the lab kept."""
    config = json.loads((folder / "config.json").read_text())
    weights = load_file(folder / "model.safetensors")
    table = weights["embeddings.word_embeddings.weight"][json.loads(pieces.read_text())].float()
    shape = Shape(
        config["hidden_size"], config["intermediate_size"], config["num_attention_heads"], config["layer_norm_eps"]
    )
    sieve, tagger = Sieve(table, recipe.sieve), Tagger(table, shape, recipe)

    first = config["pad_token_id"] + 1 if "roberta" in config["model_type"] else 0
    positions = weights["embeddings.position_embeddings.weight"][first : first + recipe.window].float()
    tagger.positions.data = positions + weights["embeddings.token_type_embeddings.weight"][0]
    fill(tagger.norm, weights, "embeddings.LayerNorm")
    for index, layer in enumerate([*tagger.scout.layers, *tagger.rest.layers]):
        prefix = f"encoder.layer.{index}"
        projections = (f"{prefix}.attention.self.{part}" for part in ("query", "key", "value"))
        fill(layer.get_submodule("project"), weights, *projections)
        for ours, theirs in PARTS.items():
            fill(layer.get_submodule(ours), weights, f"{prefix}.{theirs}")
    return sieve, tagger
