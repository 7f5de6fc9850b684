"""The cascade's networks. Each gives, for every stage in it, `logits[batch, token, head]`."""

from dataclasses import dataclass
from typing import cast

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from .recipe import Recipe, SieveRecipe

# One for each channel. The tagger's last stage has a further column for each reason.
HEADS = 2


@dataclass(frozen=True)
class Shape:
    """The sizes of one layer of the encoder."""

    width: int
    inner_width: int
    attention_heads: int
    epsilon: float


class ByteTable(nn.Module):
    """A frozen embedding table, held as int8 with a scale for each row."""

    rows: Tensor
    scale: Tensor

    def __init__(self, table: Tensor) -> None:
        super().__init__()
        scale = table.abs().amax(1, keepdim=True).clamp_min(1e-8) / 127
        self.register_buffer("scale", scale, persistent=False)
        self.register_buffer("rows", (table / scale).round().to(torch.int8), persistent=False)

    def forward(self, ids: Tensor) -> Tensor:
        return self.rows[ids].float() * self.scale[ids]


def attend(query: Tensor, key: Tensor, value: Tensor, present: Tensor | None, scale: float) -> Tensor:
    if query.is_cuda:
        return F.scaled_dot_product_attention(query, key, value, present, scale=scale)
    # Written out: on a CPU, PyTorch's fused attention is several times slower on short windows.
    scores = query @ key.transpose(2, 3) * scale
    if present is not None:
        scores = scores + (present.to(scores.dtype) - 1) * 1e4
    return scores.softmax(-1) @ value


class Layer(nn.Module):
    def __init__(self, shape: Shape, dropout: float) -> None:
        super().__init__()
        width, inner, eps = shape.width, shape.inner_width, shape.epsilon
        self.heads, self.width = shape.attention_heads, width
        self.project, self.merge = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.widen, self.narrow = nn.Linear(width, inner), nn.Linear(inner, width)
        self.attention_norm, self.norm = nn.LayerNorm(width, eps), nn.LayerNorm(width, eps)
        self.dropout = nn.Dropout(dropout)

    def forward(self, x: Tensor, present: Tensor | None) -> Tensor:
        size = self.width // self.heads
        # Without a mask this is the exported graph, which reads one window at a time.
        batch = 1 if present is None else len(x)
        parts = self.project(x).reshape(batch, -1, 3 * self.heads, size).transpose(1, 2)
        query, key, value = parts.split(self.heads, 1)
        mixed = attend(query, key, value, None if present is None else present[:, None, None], size**-0.5)
        x = self.attention_norm(x + self.dropout(self.merge(mixed.transpose(1, 2).reshape(batch, -1, self.width))))
        return self.norm(x + self.dropout(self.narrow(F.gelu(self.widen(x)))))


class Stage(nn.Module):
    """Some layers of the encoder, and a head on the last."""

    def __init__(self, shape: Shape, layers: int, columns: int, dropout: float) -> None:
        super().__init__()
        self.layers = nn.ModuleList(Layer(shape, dropout) for _ in range(layers))
        self.head = nn.Linear(shape.width, columns)

    def forward(self, x: Tensor, present: Tensor | None = None) -> tuple[Tensor, Tensor]:
        for layer in self.layers:
            x = layer(x, present)
        return self.head(x), x


class Tagger(nn.Module):
    """The encoder, cut in two so that most windows can stop after the scout."""

    # Whether the weights come from an earlier cascade.
    inherited = False

    def __init__(self, table: Tensor, shape: Shape, recipe: Recipe) -> None:
        super().__init__()
        plan = recipe.tagger
        self.table = ByteTable(table)
        self.positions = nn.Parameter(torch.zeros(recipe.window, shape.width))
        self.norm = nn.LayerNorm(shape.width, shape.epsilon)
        self.dropout = nn.Dropout(plan.dropout)
        self.scout = Stage(shape, plan.scout_layers, HEADS, plan.dropout)
        self.rest = Stage(shape, plan.layers - plan.scout_layers, HEADS + recipe.reasons, plan.dropout)

    def embed(self, ids: Tensor) -> Tensor:
        return self.norm(self.table(ids) + self.positions[: ids.shape[1]])

    def forward(self, x: Tensor, present: Tensor | None = None) -> list[Tensor]:
        early, hidden = self.scout(self.dropout(x), present)
        return [early, self.rest(hidden, present)[0]]


class NarrowTable(nn.Module):
    """The sieve's embeddings while it trains: a function of the encoder's, so that unseen pieces get sound ones.

    A sieve that goes on from an earlier one learns a correction to the table that it `inherited`.
    """

    def __init__(self, wide: Tensor, recipe: SieveRecipe, inherited: Tensor | None) -> None:
        super().__init__()
        last = nn.Linear(256, recipe.width)
        self.narrow = nn.Sequential(
            ByteTable(wide / wide.std()), nn.Dropout(recipe.dropout), nn.Linear(wide.shape[1], 256), nn.GELU(), last
        )
        self.inherited = None if inherited is None else ByteTable(inherited)
        if inherited is not None:
            nn.init.zeros_(last.weight)
            nn.init.zeros_(last.bias)

    def forward(self, ids: Tensor) -> Tensor:
        return self.narrow(ids) if self.inherited is None else self.narrow(ids) + self.inherited(ids)


class Sieve(nn.Module):
    """Dilated convolutions over a narrow view of the encoder's embeddings."""

    def __init__(self, wide: Tensor, recipe: SieveRecipe, inherited: Tensor | None = None) -> None:
        super().__init__()
        width = recipe.width
        self.table: nn.Module = NarrowTable(wide, recipe, inherited)
        self.pieces = len(wide)
        self.inherited = inherited is not None
        self.convolutions = nn.ModuleList(nn.Conv1d(width, width, 3, padding=d, dilation=d) for d in recipe.dilations)
        self.head = nn.Linear(width, HEADS)

    def fold(self) -> None:
        """Replaces the narrowing network with a table of its results."""
        self.table = ByteTable(self.eval().table(torch.arange(self.pieces, device=self.head.bias.device)).detach())

    def embed(self, ids: Tensor) -> Tensor:
        if isinstance(self.table, ByteTable):
            return self.table(ids)
        pieces, places = ids.unique(return_inverse=True)
        return F.embedding(places, self.table(pieces))

    def forward(self, x: Tensor, present: Tensor | None = None) -> list[Tensor]:
        for convolution in self.convolutions:
            seen = x if present is None else x * present[..., None]
            x = x + F.relu(as_product(cast(nn.Conv1d, convolution), seen))
        return [self.head(x)]


def as_product(convolution: nn.Conv1d, x: Tensor) -> Tensor:
    """The convolution of `x[batch, token, width]` as one matrix product, which is faster than PyTorch's own."""
    step = convolution.dilation[0]
    edge = torch.zeros(len(x), step, convolution.in_channels, dtype=x.dtype, device=x.device)
    padded = torch.cat([edge, x, edge], 1)
    taps = torch.cat([padded[:, : -2 * step], x, padded[:, 2 * step :]], 2)
    return F.linear(taps, tap_weights(convolution), convolution.bias)


def tap_weights(convolution: nn.Conv1d) -> Tensor:
    """The weights as one matrix, for an input that has the token before, the token and the token after side by side."""
    return convolution.weight.transpose(1, 2).flatten(1)
