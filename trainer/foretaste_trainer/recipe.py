"""The trainer's part of a recipe file."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path

EMBEDDED = Path(__file__).parents[2] / "crates/foretaste-model/model"


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """How one model is trained."""

    steps: int
    batch: int
    micro_batch: int
    rate: float
    dropout: float
    token_noise: float
    adversarial: float
    mix: dict[str, float]
    mine: int
    hard_share: float
    rounds: int
    anchored: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class TaggerRecipe(Schedule):
    layers: int
    scout_layers: int
    near_share: float
    paired: float
    screened: int = 1


@dataclass(frozen=True, kw_only=True)
class SieveRecipe(Schedule):
    width: int
    dilations: list[int]


@dataclass(frozen=True)
class Recipe:
    seed: int
    base: str
    window: int
    smooth: int
    heads: dict[str, int]
    reasons: int
    tagger: TaggerRecipe
    sieve: SieveRecipe

    @staticmethod
    def read(path: Path) -> "Recipe":
        file = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        manifest, sieve = file["manifest"], SieveRecipe(**file["sieve"])
        if sum(sieve.dilations) >= manifest["reach"]:
            raise SystemExit(f"{path}: `reach` must exceed the sum of the sieve's dilations")
        heads = {name: channel["head"] for name, channel in manifest["channels"].items()}
        tagger = TaggerRecipe(**file["tagger"])
        base = str(EMBEDDED) if file["base"] == "embedded" else file["base"]
        reasons = len(manifest.get("reasons", []))
        return Recipe(file["seed"], base, manifest["window"], manifest["smooth"], heads, reasons, tagger, sieve)
