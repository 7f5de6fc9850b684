"""The default recipe: fetch the base, train the sieve and the tagger, and export them."""

import argparse
import json
import math
from pathlib import Path

import torch
from huggingface_hub import snapshot_download
from torch import Tensor

from . import exported, pretrained
from .fit import Data, fit, likeliest, save
from .graphs import Graph, store, write
from .models import Sieve, Tagger
from .recipe import Recipe
from .rounding import round_weights
from .sieve_graph import sieve_graph
from .windows import Windows, peaks

ROUNDING_SAMPLES = 300


def fetch(recipe: Recipe, run: Path) -> None:
    files = ["config.json", "model.safetensors", "tokenizer.json"]
    snapshot_download(recipe.base, allow_patterns=files, local_dir=run / "base")


def networks(recipe: Recipe, run: Path) -> tuple[Sieve, Tagger]:
    torch.manual_seed(recipe.seed)
    folder = Path(recipe.base) if Path(recipe.base).is_dir() else run / "base"
    if (folder / "manifest.json").exists():
        return exported.networks(recipe, folder)
    return pretrained.networks(recipe, folder, run / "data/pieces.json")


def near(sieve: Sieve, both: list[Windows], recipe: Recipe, cache: Path) -> list[Tensor]:
    """The real windows that the tagger will meet, the hardest first, for training and for validation."""
    share, real = recipe.tagger.near_share, [w.rows("real") for w in both]
    identity = [share, sieve.head.weight.tolist(), *(int(w.length[r].sum()) for w, r in zip(both, real, strict=True))]
    if not cache.exists() or torch.load(cache, "cpu")["identity"] != identity:
        # Validation needs only the very top, where its cuts fall.
        validation = likeliest(sieve, both[1], real[1], share / 4, recipe.smooth)
        # The lab has ranked the borderline windows of a base that is a cascade. Without any, the sieve ranks.
        training = both[0].rows("borderline")[: math.ceil(share * len(real[0]))]
        if not len(training):
            training = likeliest(sieve, both[0], real[0], share, recipe.smooth)
        save({"identity": identity, "rows": [training, validation]}, cache)
    return torch.load(cache, real[0].device)["rows"]


def train(recipe: Recipe, run: Path) -> None:
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    # cuDNN's attention plans afresh for each shape of batch.
    torch.backends.cuda.enable_cudnn_sdp(False)
    if device.type == "cpu":
        # Each core takes its own micro-batch. Threads within an operation would only spin, waiting for a busy core.
        torch.set_num_threads(1)
    both = [Windows.read(run / f"data/{name}.bin", recipe.window, device) for name in ("train", "validation")]
    sieve, tagger = networks(recipe, run)
    train, validation = (Data(w, w.rows("real")) for w in both)
    fit(sieve, recipe.sieve, (train, validation), recipe, run / "sieve.pt")
    sieve.load_state_dict(torch.load(run / "sieve.pt", device))
    sieve.fold()
    train, validation = map(Data, both, near(sieve, both, recipe, run / "near.pt"))
    fit(tagger, recipe.tagger, (train, validation), recipe, run / "tagger.pt")


@torch.no_grad()
def export(recipe: Recipe, run: Path) -> None:
    """Writes the three graphs, and `scored.jsonl`: the lab's samples with PyTorch's scores."""
    sieve, tagger = networks(recipe, run)
    sieve.eval().load_state_dict(torch.load(run / "sieve.pt", "cpu"))
    sieve.fold()
    tagger.eval().load_state_dict(torch.load(run / "tagger.pt", "cpu"))

    samples = [json.loads(line) for line in (run / "data/samples.jsonl").read_bytes().splitlines()]
    with (run / "scored.jsonl").open("w") as out:
        for sample in samples:
            ids, head = torch.tensor([sample["ids"]]), recipe.heads[sample["channel"]]
            stages = [*sieve(sieve.embed(ids)), *tagger(tagger.embed(ids))]
            for name, logits in zip(("sieve", "scout", "tagger"), stages, strict=True):
                inner = logits[:, 1:-1, head]
                sample[name] = round(peaks(inner, torch.ones_like(inner, dtype=torch.bool), recipe.smooth).item(), 3)
            print(json.dumps(sample), file=out)

    windows = [torch.tensor([sample["ids"]]) for sample in samples]
    round_weights(tagger, windows[:ROUNDING_SAMPLES])
    model, ids = run / "model", torch.arange(4, 44)[None]
    model.mkdir(exist_ok=True)
    store(sieve_graph(sieve, windows), model / "sieve.onnx")
    scout = Graph(tagger, lambda x: tagger.scout(tagger.embed(x)))
    write(scout, ids, ["logits", "hidden"], model / "scout.onnx")
    rest = Graph(tagger, lambda x: tagger.rest(x)[0])
    write(rest, tagger.embed(ids), ["logits"], model / "tagger.onnx")


if __name__ == "__main__":
    commands = {"fetch": fetch, "train": train, "export": export}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=commands)
    parser.add_argument("recipe", type=Path)
    parser.add_argument("run", type=Path, help="the run's folder")
    arguments = parser.parse_args()
    commands[arguments.command](Recipe.read(arguments.recipe), arguments.run)
