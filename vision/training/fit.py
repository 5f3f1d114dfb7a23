"""The training loop."""

import sys
from collections import defaultdict
from pathlib import Path

import torch
from torch import Tensor

from vision.stages.prediction import OUTPUTS
from vision.training.tasks import Task

SAVE_EVERY = 500


def fit(task: Task, steps: int, until: int, checkpoint: Path, peak_rate: float = 1) -> None:
    """Train up to step `until` of a schedule of `steps`, going on from the checkpoint if there is one.

    Inner layers learn by Muon (Keller Jordan and others, 2024), and the rest by AdamW.
    """
    network = task.network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    inner = [p for p in network.parameters() if p.ndim > 1 and len(p) > OUTPUTS]
    rest = [p for p in network.parameters() if p.ndim == 1 or len(p) <= OUTPUTS]
    adam = torch.optim.AdamW(rest, weight_decay=0.01, fused=True)
    momenta = [torch.zeros_like(p) for p in inner]
    done = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        network.load_state_dict(saved["network"])
        done = saved["done"]
    totals: dict[str, float] = defaultdict(float)
    for step in range(done + 1, until + 1):
        rate = peak_rate * min(step / 100, 1, 0.01 + (1 - step / steps) / 0.7)
        # bfloat16 is far quicker on processors that have it, and far slower on the others.
        with torch.autocast("cpu", enabled=torch.cpu._is_avx512_bf16_supported()):
            losses = task.losses()
        network.zero_grad()
        torch.autograd.backward(list(losses.values()))
        adam.param_groups[0]["lr"] = 3e-3 * rate
        adam.step()
        for weights, momentum in zip(inner, momenta, strict=True):
            _muon_step(weights, momentum, 0.012 * rate)
        for name, loss in losses.items():
            totals[name] += loss.item() / SAVE_EVERY
        if step % SAVE_EVERY == 0 or step == until:
            torch.save({"network": network.state_dict(), "done": step}, checkpoint.with_suffix(".new"))
            checkpoint.with_suffix(".new").replace(checkpoint)
            report = "  ".join(f"{name} {total:.4f}" for name, total in totals.items())
            print(f"{checkpoint.stem} {step}/{steps}  {report}", file=sys.stderr, flush=True)
            totals.clear()


@torch.no_grad()
def _muon_step(weights: Tensor, momentum: Tensor, rate: float) -> None:
    """Step along the momentum, with its singular values evened out by Newton-Schulz iteration."""
    if weights.grad is None:
        return
    momentum.lerp_(weights.grad, 0.08)
    step = weights.grad.lerp(momentum, 0.92).reshape(len(weights), -1)
    step /= step.norm() + 1e-9
    for _ in range(4):
        gram = step @ step.T
        step = 3.4445 * step + (-4.775 * gram + 2.0315 * gram @ gram) @ step
    weights.mul_(1 - rate * 0.03).sub_(step.view(weights.shape), alpha=rate)
