"""The labelled windows that the lab writes."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

ORIGINS = ("real", "attack", "twin", "stray", "borderline")


@dataclass(frozen=True)
class Windows:
    """Padded rows of token ids, with the start and end tokens. A label is 1, 0, or -1 for unscored.

    A row's `reason` is its place among the manifest's reasons, or -1 if it has none.
    """

    origin: Tensor
    head: Tensor
    length: Tensor
    reason: Tensor
    ids: Tensor
    labels: Tensor

    @staticmethod
    def read(path: Path, width: int, device: torch.device) -> "Windows":
        records = torch.from_numpy(np.fromfile(path, "<i2").reshape(-1, 4 + 2 * width)).to(device)
        origin, head, length, reason = records[:, :4].long().unbind(1)
        return Windows(origin, head, length, reason, records[:, 4 : 4 + width], records[:, 4 + width :])

    def take(self, rows: Tensor) -> "Windows":
        """These rows, padded only to the longest of them."""
        width = int(self.length[rows].max() + 7) // 8 * 8
        ids = self.ids[rows, :width].long() & 0xFFFF
        labels = self.labels[rows, :width]
        return Windows(self.origin[rows], self.head[rows], self.length[rows], self.reason[rows], ids, labels)

    def by_length(self, rows: Tensor, size: int) -> tuple[Tensor, ...]:
        """Positions in `rows`, longest first, in groups that need little padding.

        A group has as many tokens as `size` rows of the mean length, so that each is the same work for a core.
        """
        ordered, order = self.length[rows].sort(descending=True, stable=True)
        lengths, tokens = ordered.tolist(), size * int(ordered.sum()) // len(rows)
        sizes, taken = [], 0
        while taken < len(rows):
            sizes.append(min(max(1, round(tokens / lengths[taken])), len(rows) - taken))
            taken += sizes[-1]
        return order.split(sizes)

    def rows(self, origin: str) -> Tensor:
        return (self.origin == ORIGINS.index(origin)).nonzero()[:, 0]

    def present(self) -> Tensor:
        """Which positions hold a token."""
        return torch.arange(self.ids.shape[1], device=self.ids.device) < self.length[:, None]

    def inner(self) -> Tensor:
        """Which positions hold a token of the text."""
        position = torch.arange(self.ids.shape[1], device=self.ids.device)
        return (position > 0) & (position < self.length[:, None] - 1)


def peaks(logits: Tensor, inner: Tensor, smooth: int) -> Tensor:
    """Each row's highest mean of `smooth` logits in a row; the mean of all, if it has fewer."""
    kept = logits * inner
    sums, counts = (x.unfold(1, min(smooth, x.shape[1]), 1).sum(2) for x in (kept, inner.float()))
    best = (sums / smooth).masked_fill(counts < smooth, -1e4).amax(1)
    total = inner.sum(1)
    return torch.where(total < smooth, kept.sum(1) / total, best)
