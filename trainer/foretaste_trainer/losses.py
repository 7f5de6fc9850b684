"""What training asks of a batch's logits. Each loss is a sum over the batch's windows."""

import torch
import torch.nn.functional as F
from torch import Tensor

from .models import HEADS
from .windows import Windows, peaks

# About one scored token in four is part of an attack; this is the root of those odds.
ATTACK_WEIGHT = 1.7
# Reasons are a by-product, and must not crowd out detection.
REASON_WEIGHT = 0.25
# The last stage decides, and the scout only has to let attacks through to it.
STAGE_WEIGHTS = (1.0, 0.3)
# Every anchored window has some drift, while the model gets few labels wrong, so drift must weigh less.
DRIFT_WEIGHT = 0.15
# Nothing is suspect below this logit, so a drift there does not matter.
LOWEST_LOGIT = -5.0


def own_column(logits: Tensor, batch: Windows) -> Tensor:
    """The logits from the head of each row's channel."""
    return logits.take_along_dim(batch.head[:, None, None], 2)[..., 0]


def label_loss(stages: list[Tensor], batch: Windows, smooth: int) -> Tensor:
    """Tokens are weighted against their class's frequency; a window also answers for its peak."""
    scored, marked = batch.labels >= 0, (batch.labels == 1).float()
    rarity = marked.new_tensor(ATTACK_WEIGHT)
    total = marked.new_zeros(())
    for stage, weight in zip(reversed(stages), STAGE_WEIGHTS, strict=False):
        logits = own_column(stage, batch)
        tokens = F.binary_cross_entropy_with_logits(logits, marked, scored.float(), reduction="sum", pos_weight=rarity)
        window = F.binary_cross_entropy_with_logits(peaks(logits, batch.inner(), smooth), marked.amax(1))
        total = total + weight * (tokens / scored.sum() + 0.5 * window) * len(logits)
    return total


def drift_loss(stages: list[Tensor], base_stages: list[Tensor], batch: Windows, smooth: int) -> Tensor:
    """How far the logits of the tokens, and their peaks, have moved from the base's."""
    inner = batch.inner()
    total = stages[0].new_zeros(())
    for stage, base, weight in zip(reversed(stages), reversed(base_stages), STAGE_WEIGHTS, strict=False):
        ours, theirs = own_column(stage, batch), own_column(base, batch)
        window = distance(peaks(ours, inner, smooth), peaks(theirs, inner, smooth))
        total = total + weight * (distance(ours[inner], theirs[inner]) + window) * len(ours)
    return DRIFT_WEIGHT * total


def distance(ours: Tensor, theirs: Tensor) -> Tensor:
    matters = torch.maximum(ours, theirs) > LOWEST_LOGIT
    return (F.huber_loss(ours, theirs, reduction="none") * matters).mean()


def reason_loss(logits: Tensor, batch: Windows) -> Tensor:
    """The loss of the columns after the heads, if the last stage's `logits` have any."""
    if logits.shape[2] == HEADS:
        return logits.new_zeros(())
    # The runtime, too, sums each reason's logits over the attack's tokens.
    marked = (batch.labels == 1).float()
    pooled = (logits[..., HEADS:] * marked[..., None]).sum(1) / marked.sum(1, keepdim=True).clamp_min(1)
    return REASON_WEIGHT * F.cross_entropy(pooled, batch.reason, ignore_index=-1, reduction="sum", label_smoothing=0.05)
