"""The two networks, in layers that every OpenCV from 4.6 on can load."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn
from torch.utils.hooks import RemovableHandle

from vision.stages.prediction import CROP_PX, OUTPUTS

# About the length at which training leaves a filter. It sets how far a step turns a restored one.
FILTER_NORM = 1.3


def conv(inputs: int, outputs: int, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU(True)
    )


class Residual(nn.Module):
    """A block that changes nothing until it is trained, so a trained network can be given more of them."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.change = nn.Sequential(conv(channels, channels), conv(channels, channels)[:2])
        nn.init.zeros_(self.change.get_parameter("1.1.weight"))

    def forward(self, x: Tensor) -> Tensor:
        return torch.relu(x + self.change(x))


class Detector(nn.Module):
    """For every 8 px square, four cells of: a die's centre is here, its offset, its log size."""

    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            conv(3, 16, 2), conv(16, 32, 2), conv(32, 24), conv(24, 48, 2), Residual(48), Residual(48)
        )
        self.head = nn.Conv2d(48, 16, 1)
        with torch.no_grad():
            self.head.get_parameter("bias")[:4] = -4

    def forward(self, x: Tensor) -> Tensor:
        outputs: Tensor = self.head(self.body(x))
        return outputs


class Classifier(nn.Module):
    """For a crop: what it shows, and the die's colour, place and slant.

    In training it also marks the top face's pips, which teaches it to count much sooner.
    """

    def __init__(self) -> None:
        super().__init__()
        self.near = nn.Sequential(conv(3, 16, 2), conv(16, 32), conv(32, 48, 2), Residual(48))
        self.far = nn.Sequential(conv(48, 80, 2), Residual(80), Residual(80))
        self.head = nn.Sequential(
            conv(80, 80, 2),
            nn.Flatten(),
            nn.Linear(80 * (CROP_PX // 16) ** 2, 112),
            nn.ReLU(True),
            nn.Linear(112, OUTPUTS),
        )
        self.pips = nn.Sequential(nn.Conv2d(80, 16, 1), nn.PixelShuffle(4))

    def forward(self, x: Tensor) -> Tensor:
        return self.with_pips(x)[0]

    def with_pips(self, x: Tensor) -> tuple[Tensor, Tensor]:
        features = self.far(self.near(x))
        return self.head(features), self.pips(features)[:, 0] - 3


@torch.no_grad()
def restore(network: nn.Module, path: Path, run_batch: Callable[[], object]) -> None:
    """Give a network the weights of an exported one. It may have gained residual blocks since.

    Export folds each batch norm into its convolution. To unfold them, `run_batch` must run the
    network on a batch, and each norm is set to undo what it does to that batch.
    """
    graph = onnx.load(path).graph
    saved = {entry.name: torch.tensor(onnx.numpy_helper.to_array(entry)) for entry in graph.initializer}
    hooks: list[RemovableHandle] = []
    for node in (node for node in graph.node if node.op_type in ("Conv", "Gemm")):
        name = _layer_name(node.name)
        layer, weight, bias = network.get_submodule(name), saved[node.input[1]], saved[node.input[2]]
        if layer.bias is not None:
            layer.load_state_dict({"weight": weight, "bias": bias})
            continue
        gain = weight.flatten(1).norm(dim=1) / FILTER_NORM + 1e-9
        layer.load_state_dict({"weight": weight / gain[:, None, None, None]})
        norm = network.get_submodule(name.removesuffix("0") + "1")
        hooks.append(norm.register_forward_pre_hook(partial(_unfold, gain, bias)))
    run_batch()
    for hook in hooks:
        hook.remove()


def _layer_name(node_name: str) -> str:
    """Torch's name for the layer behind an exported node.

    >>> _layer_name("/far/far.1/change/change.0/change.0.0/Conv")
    'far.1.change.0.0'
    """
    return ".".join(scope.rpartition(".")[2] for scope in node_name.split("/")[1:-1])


def _unfold(gain: Tensor, bias: Tensor, norm: nn.BatchNorm2d, inputs: tuple[Tensor]) -> None:
    variance, mean = torch.var_mean(inputs[0], (0, 2, 3), correction=0)
    norm.weight[:], norm.bias[:] = gain * (variance + norm.eps).sqrt(), gain * mean + bias
    norm.get_buffer("running_mean")[:], norm.get_buffer("running_var")[:] = mean, variance


def export(network: nn.Module, path: Path) -> None:
    """Write one self-contained ONNX file. OpenCV 4.6 cannot load what the newer exporter writes."""
    free = {0: "batch", 2: "height", 3: "width"} if isinstance(network, Detector) else {0: "batch"}
    torch.onnx.export(
        network.eval(),
        (torch.zeros(1, 3, CROP_PX, CROP_PX),),
        str(path),
        dynamo=False,
        opset_version=13,
        input_names=["pixels"],
        dynamic_axes={"pixels": free},
    )
