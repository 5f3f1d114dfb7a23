"""The training loop."""

import copy
import sys
from collections import defaultdict
from pathlib import Path

import torch
from torch import Tensor, nn

from vision.stages.prediction import OUTPUTS
from vision.training.networks import export
from vision.training.tasks import Task

SAVE_EVERY = 500
AVERAGE_STEPS = 1000
# The rate falls to nearly nothing over this last share of the steps.
COOLING_SHARE = 0.5


def fit(task: Task, steps: int, checkpoint: Path, peak_rate: float = 1) -> None:
    """Train, going on from the checkpoint if there is one. Beside it goes the model so far, as ONNX.

    That model is a moving average of the weights, which is steadier than the last step's.
    Inner layers learn by Muon (Keller Jordan and others, 2024), and the rest by AdamW.
    """
    network = task.network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    inner = [p for p in network.parameters() if p.ndim > 1 and len(p) > OUTPUTS]
    rest = [p for p in network.parameters() if p.ndim == 1 or len(p) <= OUTPUTS]
    adam = torch.optim.AdamW(rest, weight_decay=0.01, fused=True)
    momenta = [torch.zeros_like(p) for p in inner]
    average, done = copy.deepcopy(network), 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        network.load_state_dict(saved["network"])
        average.load_state_dict(saved["average"])
        done = saved["done"]
    totals: dict[str, float] = defaultdict(float)
    for step in range(done + 1, steps + 1):
        rate = peak_rate * min(step / 200, 1, 0.03 + (1 - step / steps) / COOLING_SHARE)
        # bfloat16 is far quicker on processors that have it, and far slower on the others.
        with torch.autocast("cpu", enabled=torch.cpu._is_avx512_bf16_supported()):
            losses = task.losses(step)
        network.zero_grad()
        torch.autograd.backward(list(losses.values()))
        adam.param_groups[0]["lr"] = 3e-3 * rate
        adam.step()
        for weights, momentum in zip(inner, momenta, strict=True):
            _muon_step(weights, momentum, 0.012 * rate)
        _follow(average, network, 1 / min(AVERAGE_STEPS, 1 + step / 4))
        for name, loss in losses.items():
            totals[name] += loss.item() / SAVE_EVERY
        if step % SAVE_EVERY == 0 or step == steps:
            export(average, checkpoint.with_suffix(".onnx"))
            state = {"network": network.state_dict(), "average": average.state_dict(), "done": step}
            torch.save(state, checkpoint.with_suffix(".new"))
            checkpoint.with_suffix(".new").replace(checkpoint)
            report = "  ".join(f"{name} {total:.4f}" for name, total in totals.items())
            print(f"{checkpoint.stem} {step}/{steps}  {report}", file=sys.stderr, flush=True)
            totals.clear()


@torch.no_grad()
def _follow(average: nn.Module, network: nn.Module, share: float) -> None:
    """Move the average's weights and statistics this share of the way to the network's."""
    for mean, latest in zip(average.state_dict().values(), network.state_dict().values(), strict=True):
        if mean.is_floating_point():
            mean.lerp_(latest, share)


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
