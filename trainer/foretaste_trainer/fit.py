"""The training loop: class-weighted loss, mined hard negatives, best checkpoint, resuming."""

import copy
import math
import os
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor

from .losses import drift_loss, label_loss, own_column, reason_loss
from .models import Sieve, Tagger
from .recipe import Recipe, Schedule, TaggerRecipe
from .windows import ORIGINS, Windows, peaks

Network = Sieve | Tagger
UNKNOWN = 3
# The scout scores a quarter as dearly as the whole tagger, so it shortlists this share of what is mined.
SHORTLIST = 0.25
HEAD_BOOST = 8.0
# Merit rests on the few highest honest windows, and moves by this much between rounds that are equally good.
MERIT_NOISE = 0.02
CORES = ThreadPoolExecutor(os.cpu_count(), initializer=torch.set_num_threads, initargs=(1,))


def precision(device: torch.device) -> torch.autocast:
    native = device.type == "cuda" or torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device.type, torch.bfloat16, enabled=native)


def forward(network: Network, embedded: Tensor, batch: Windows) -> list[Tensor]:
    """Each stage's logits, with all their columns."""
    with precision(embedded.device):
        return [logits.float() for logits in network(embedded, batch.present())]


def embed(network: Network, ids: Tensor) -> Tensor:
    with precision(ids.device):
        return network.embed(ids)


def across(rows: Tensor) -> Callable:
    """A `map` over batches of `rows`. On a CPU, a batch for each core beats all cores on each small batch."""
    return map if rows.is_cuda else CORES.map


def score(network: Network, windows: Windows, rows: Tensor, smooth: int, scout_only: bool = False) -> Tensor:
    """The last stage's score for each of `rows`, or the scout's."""

    @torch.no_grad()
    def one(part: Tensor) -> Tensor:
        batch = windows.take(rows[part])
        embedded = embed(network, batch.ids)
        if scout_only and isinstance(network, Tagger):
            with precision(rows.device):
                logits = network.scout(embedded, batch.present())[0].float()
        else:
            logits = forward(network, embedded, batch)[-1]
        return peaks(own_column(logits, batch), batch.inner(), smooth)

    network.eval()
    size = 1024 if rows.is_cuda else 128 if isinstance(network, Sieve) else 16
    scores, parts = rows.float(), windows.by_length(rows, size) if len(rows) else ()
    for part, found in zip(parts, across(rows)(one, parts), strict=True):
        scores[part] = found
    return scores


def likeliest(network: Network, windows: Windows, rows: Tensor, share: float, smooth: int) -> Tensor:
    """The `share` of `rows` that look most like attacks, the likeliest first."""
    return rows[score(network, windows, rows, smooth).argsort(descending=True)][: math.ceil(len(rows) * share)]


@dataclass(frozen=True)
class Data:
    """Windows, and the real ones among them that the network will meet: for the tagger, what the sieve passes."""

    windows: Windows
    near: Tensor


@dataclass(frozen=True)
class Anchor:
    """Some heads, whose windows are trained to score as they do in `base`, whatever their labels."""

    base: Network
    heads: Tensor


def merit(network: Network, validation: Data, smooth: int) -> float:
    """Mean recall on held-out sources, over cuts like those that calibration will make."""
    windows = validation.windows
    real = score(network, windows, validation.near, smooth).sort(descending=True).values
    attack = score(network, windows, windows.rows("attack"), smooth)
    shares = (0.02, 0.05, 0.1) if isinstance(network, Sieve) else (1e-4, 3e-4, 1e-3)
    cuts = [real[min(int(share * len(windows.rows("real"))), len(real) - 1)] for share in shares]
    if isinstance(network, Tagger) and len(twin := score(network, windows, windows.rows("twin"), smooth)):
        cuts += [twin.quantile(1 - share) for share in (0.02, 0.05)]
    recalls = [(attack > cut).float().mean().item() for cut in cuts]
    print("  recall at each cut:", *(f"{r:.3f}@{c:.1f}" for r, c in zip(recalls, cuts, strict=True)), file=sys.stderr)
    return sum(recalls) / len(recalls)


def draw(rows: Tensor, count: int, bias: float = 1) -> Tensor:
    """Random `rows`; a `bias` over one favours the first."""
    return rows[(torch.rand(count, device=rows.device) ** bias * (len(rows) - 0.5)).long()]


def bias(network: Network) -> float:
    """The tagger's near windows come ranked, and the first teach it most."""
    return 2 if isinstance(network, Tagger) else 1


def mine(network: Network, train: Data, known: Tensor, schedule: Schedule, smooth: int) -> Tensor:
    """The real windows that look most like attacks, among the `known` ones and a fresh sample."""
    fresh = draw(train.near, schedule.mine, bias(network)).unique()
    if isinstance(network, Tagger):
        order = score(network, train.windows, fresh, smooth, scout_only=True).argsort(descending=True)
        fresh = fresh[order[: math.ceil(SHORTLIST * len(fresh))]]
    rows = torch.cat([known, fresh]).unique()
    return likeliest(network, train.windows, rows, min(1, schedule.hard_share * schedule.mine / len(rows)), smooth)


def screen(network: Network, windows: Windows, pool: Tensor, count: int, candidates: int, smooth: int) -> Tensor:
    """The `count` honest windows that the scout now likes least, of some `candidates` from `pool`.

    Thresholds are set by one honest window in a million, so a random one teaches almost nothing. The scout costs a
    twelfth of a gradient step, which makes it cheaper to look for a hard window than to train on an easy one.
    """
    rows = draw(pool, candidates, bias(network)).unique()
    scores = score(network, windows, rows, smooth, scout_only=True)
    network.train()
    return rows[scores.argsort(descending=True)[:count]]


def next_batch(network: Network, windows: Windows, pools: dict[str, Tensor], schedule: Schedule, smooth: int) -> Tensor:
    """The rows of one step, in the schedule's mix.

    Attacks are drawn evenly. Favouring those that the network gets wrong squeezes the scores of plain attacks down
    among those of false alarms.
    """
    counts = {name: round(share * schedule.batch) for name, share in schedule.mix.items() if len(pools[name])}
    drawn = {name: draw(pools[name], n, bias(network) if name == "near" else 1) for name, n in counts.items()}
    if isinstance(schedule, TaggerRecipe):
        if schedule.screened > 1 and "near" in counts:
            count = counts["near"]
            drawn["near"] = screen(network, windows, pools["near"], count, count * schedule.screened, smooth)
        # The lab writes each attack's twin right after it.
        paired = drawn["attack"][: round(schedule.paired * counts["attack"])]
        drawn["their twins"] = (paired + 1).clamp_max(len(windows.length) - 1)
    return torch.cat(list(drawn.values()))


def gradients(
    network: Network, batch: Windows, base: Network | None, schedule: Schedule, smooth: int
) -> Sequence[Tensor]:
    """The gradients towards the scores of `base`, or without one, towards the labels."""
    base_stages = None if base is None else forward(base, embed(base, batch.ids), batch)

    def loss(embedded: Tensor) -> Tensor:
        stages = forward(network, embedded, batch)
        if base_stages is None:
            return label_loss(stages, batch, smooth) + reason_loss(stages[-1], batch)
        return drift_loss(stages, base_stages, batch, smooth) + reason_loss(stages[-1], batch)

    embedded = embed(network, batch.ids)
    total = loss(embedded)
    if schedule.adversarial:
        # Once more, with each window's embeddings moved a little in the direction that hurts most.
        (slope,) = torch.autograd.grad(total, embedded, retain_graph=True)
        direction = F.normalize(slope.flatten(1).float(), eps=1e-20).view_as(embedded)
        size = schedule.adversarial * embedded.detach().flatten(1).norm(dim=1)[:, None, None]
        total = total + loss(embedded + size * direction)
    return torch.autograd.grad(total, list(network.parameters()))


def step(network: Network, windows: Windows, rows: Tensor, anchor: Anchor, schedule: Schedule, smooth: int) -> None:
    """Sets the network's gradients for one batch."""
    is_anchored = torch.isin(windows.head[rows], anchor.heads)
    batches: list[Windows] = []
    bases: list[Network | None] = []
    for own_rows, base in ((rows[is_anchored], anchor.base), (rows[~is_anchored], None)):
        if len(own_rows):
            parts = windows.by_length(own_rows, schedule.micro_batch)
            batches += [windows.take(own_rows[part]) for part in parts]
            bases += [base] * len(parts)
    for batch in batches:
        noise = torch.rand(batch.ids.shape, device=rows.device) < schedule.token_noise
        batch.ids.masked_fill_(noise & batch.inner(), UNKNOWN)
    # Dropout draws from one generator, whose order a seed can fix only on one thread.
    spread = map if schedule.dropout else across(rows)
    first, *others = spread(lambda batch, base: gradients(network, batch, base, schedule, smooth), batches, bases)
    for other in others:
        torch._foreach_add_(list(first), list(other))
    for parameter, gradient in zip(network.parameters(), first, strict=True):
        parameter.grad = gradient.contiguous()


def rate(done: int, steps: int) -> float:
    """A short warm-up, then a cosine."""
    return min(1, (done + 1) / (0.05 * steps)) * (0.51 + 0.49 * math.cos(math.pi * done / steps))


def parameter_groups(network: Network) -> list[dict[str, object]]:
    """The tagger's heads may be new, and the rate that suits trained layers would hardly move them."""
    heads, others = [], []
    for name, parameter in network.named_parameters():
        if ".head." in name:
            heads.append(parameter)
        else:
            others.append(parameter)
    return [{"params": others, "boost": 1.0}, {"params": heads, "boost": HEAD_BOOST}]


def save(state: object, path: Path) -> None:
    """Whole or not at all, so that a killed run can resume."""
    torch.save(state, path.with_suffix(".part"))
    path.with_suffix(".part").replace(path)


def fit(network: Network, schedule: Schedule, data: tuple[Data, Data], recipe: Recipe, out: Path) -> None:
    """Trains in rounds, and keeps at `out` the averaged weights of the last round that validates near the best."""
    train, windows, smooth, seed = data[0], data[0].windows, recipe.smooth, recipe.seed
    device, began = windows.ids.device, time.monotonic()
    average = copy.deepcopy(network.to(device)).requires_grad_(False)
    anchored_heads = torch.tensor([recipe.heads[channel] for channel in schedule.anchored], device=device)
    anchor = Anchor(copy.deepcopy(average).eval(), anchored_heads)
    optimizer = torch.optim.AdamW(parameter_groups(network), schedule.rate, fused=True)
    pools = {"near": train.near, "hard": train.near, **{origin: windows.rows(origin) for origin in ORIGINS}}
    first, best, hard = 0, -1.0, pools["real"][:0]
    checkpoint, identity = out.with_suffix(".checkpoint"), [repr(schedule), seed, int(windows.length.sum())]
    if checkpoint.exists() and (state := torch.load(checkpoint, device))["identity"] == identity:
        network.load_state_dict(state["network"])
        average.load_state_dict(state["average"])
        optimizer.load_state_dict(state["optimizer"])
        first, best, hard = state["round"], state["best"], state["hard"]
    for number in range(first, schedule.rounds):
        torch.manual_seed(seed * 1000 + number)
        # A new network has no opinion to mine by until its first round is over.
        if number or network.inherited:
            pools["hard"] = hard = mine(average, train, hard, schedule, smooth)
        network.train()
        for done in range(schedule.steps * number // schedule.rounds, schedule.steps * (number + 1) // schedule.rounds):
            rows = next_batch(network, windows, pools, schedule, smooth)
            step(network, windows, rows, anchor, schedule, smooth)
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            for group in optimizer.param_groups:
                group["lr"] = schedule.rate * group["boost"] * rate(done, schedule.steps)
            optimizer.step()
            with torch.no_grad():
                torch._foreach_lerp_(list(average.parameters()), list(network.parameters()), 12 / (done + 12))
        found = merit(average, data[1], smooth)
        print(f"{out.stem}: round {number + 1}, merit {found:.4f}, {time.monotonic() - began:.0f} s", file=sys.stderr)
        best = max(best, found)
        if found > best - MERIT_NOISE:
            save(average.state_dict(), out)
        weights = {"network": network.state_dict(), "average": average.state_dict()}
        progress = {"identity": identity, "round": number + 1, "best": best, "hard": hard}
        save({**weights, **progress, "optimizer": optimizer.state_dict()}, checkpoint)
