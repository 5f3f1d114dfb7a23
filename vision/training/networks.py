"""The three networks, in layers that every OpenCV from 4.6 on can load."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from vision.stages.prediction import CROP_PX, OUTPUTS, REFEREE_PX

# About the length at which training leaves a filter. It sets how far a step turns a restored one.
FILTER_NORM = 1.3


def conv(inputs: int, outputs: int, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU(True)
    )


class Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.change = nn.Sequential(conv(channels, channels), conv(channels, channels)[:2])

    def forward(self, x: Tensor) -> Tensor:
        return torch.relu(x + self.change(x))


class Halving(nn.Module):
    """A residual block that halves the picture."""

    def __init__(self, inputs: int, inner: int, outputs: int) -> None:
        super().__init__()
        self.change = nn.Sequential(conv(inputs, inner, 2), conv(inner, outputs)[:2])
        self.shortcut = nn.Sequential(nn.Conv2d(inputs, outputs, 1, 2, bias=False), nn.BatchNorm2d(outputs))

    def forward(self, x: Tensor) -> Tensor:
        return torch.relu(self.change(x) + self.shortcut(x))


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


class CropNetwork(nn.Module):
    """For a crop: what it shows, and the die's colour, place and slant.

    In training it also marks the top face's pips, which teaches it to count much sooner.
    """

    crop_px: int
    near: nn.Sequential
    far: nn.Module
    head: nn.Sequential
    pips: nn.Sequential

    def forward(self, x: Tensor) -> Tensor:
        return self.with_pips(x)[0]

    def with_pips(self, x: Tensor) -> tuple[Tensor, Tensor]:
        features = self.far(self.near(x))
        return self.head(features), self.pips(features)[:, 0] - 3


class Classifier(CropNetwork):
    """The network that sees every detection."""

    crop_px = CROP_PX

    def __init__(self) -> None:
        super().__init__()
        self.near = nn.Sequential(conv(3, 16, 2), conv(16, 32), conv(32, 48, 2), Residual(48))
        self.far = nn.Sequential(conv(48, 80, 2), Residual(80))
        self.head = nn.Sequential(
            conv(80, 80, 2),
            nn.Flatten(),
            nn.Linear(80 * (CROP_PX // 16) ** 2, 112),
            nn.ReLU(True),
            nn.Linear(112, OUTPUTS),
        )
        self.pips = nn.Sequential(nn.Conv2d(80, 16, 1), nn.PixelShuffle(4))


class Referee(CropNetwork):
    """Slower than the classifier, and for doubtful detections. Its body is the first half of ResNet-18."""

    crop_px = REFEREE_PX

    def __init__(self) -> None:
        super().__init__()
        stem = nn.Conv2d(3, 64, 7, 2, 3, bias=False), nn.BatchNorm2d(64), nn.MaxPool2d(3, 2, 1), nn.ReLU(True)
        self.near = nn.Sequential(*stem, Residual(64), Residual(64), Halving(64, 128, 128), Residual(128))
        self.far = Halving(128, 160, 256)
        self.head = nn.Sequential(
            nn.Conv2d(256, 48, 1, bias=False),
            nn.BatchNorm2d(48),
            nn.ReLU(True),
            nn.Flatten(),
            nn.Linear(48 * (REFEREE_PX // 16) ** 2, 128),
            nn.ReLU(True),
            nn.Linear(128, OUTPUTS),
        )
        self.pips = nn.Sequential(nn.Conv2d(256, 64, 1), nn.PixelShuffle(8))

    @torch.no_grad()
    def start_from_resnet(self, weights: dict[str, Tensor]) -> None:
        """Take ResNet-18's weights, by torchvision's names. A narrower layer takes the first channels."""
        blocks = ("layer1.0", "layer1.1", "layer2.0", "layer2.1", "layer3.0")
        parts = ("conv1", "bn1", "conv2", "bn2", "downsample.0", "downsample.1")
        names = ["conv1", "bn1", *(f"{block}.{part}" for block in blocks for part in parts)]
        layers = (layer for layer in self.modules() if isinstance(layer, nn.Conv2d | nn.BatchNorm2d))
        weights = weights | {"conv1.weight": weights["conv1.weight"].flip(1)}  # It saw red first.
        for name, layer in zip((name for name in names if f"{name}.weight" in weights), layers, strict=False):
            for field, ours in layer.named_parameters():
                ours[:] = weights[f"{name}.{field}"][tuple(map(slice, ours.shape))]


@torch.no_grad()
def restore(network: nn.Module, path: Path, run_batch: Callable[[], object]) -> None:
    """Give a network the weights of an exported one. Outputs that it lacked keep their random weights.

    Export folds each batch norm into its convolution. To unfold them, `run_batch` must run the
    network on a batch, and each norm is set to undo what it does to that batch.
    """
    graph = onnx.load(path).graph
    saved = {entry.name: torch.tensor(onnx.numpy_helper.to_array(entry)) for entry in graph.initializer}
    nodes = [node for node in graph.node if node.op_type in ("Conv", "Gemm")]
    layers = [layer for layer in network.modules() if isinstance(layer, nn.Conv2d | nn.Linear)]
    norms = (layer for layer in network.modules() if isinstance(layer, nn.BatchNorm2d))
    hooks = []
    for node, layer in zip(nodes, layers, strict=False):  # The pips are not exported.
        weight, bias = saved[node.input[1]], saved[node.input[2]]
        if layer.bias is not None:
            layer.weight[: len(weight)], layer.bias[: len(bias)] = weight, bias
            continue
        gain = weight.flatten(1).norm(dim=1) / FILTER_NORM + 1e-9
        layer.weight[:] = weight / gain[:, None, None, None]
        hooks.append(next(norms).register_forward_pre_hook(partial(_unfold, gain, bias)))
    run_batch()
    for hook in hooks:
        hook.remove()


def _unfold(gain: Tensor, bias: Tensor, norm: nn.BatchNorm2d, inputs: tuple[Tensor]) -> None:
    variance, mean = torch.var_mean(inputs[0], (0, 2, 3), correction=0)
    norm.weight[:], norm.bias[:] = gain * (variance + norm.eps).sqrt(), gain * mean + bias
    norm.get_buffer("running_mean")[:], norm.get_buffer("running_var")[:] = mean, variance


def export(network: nn.Module, path: Path) -> None:
    """Write one self-contained ONNX file. OpenCV 4.6 cannot load what the newer exporter writes."""
    free = {0: "batch", 2: "height", 3: "width"} if isinstance(network, Detector) else {0: "batch"}
    side_px = network.crop_px if isinstance(network, CropNetwork) else CROP_PX
    torch.onnx.export(
        network.eval(),
        (torch.zeros(1, 3, side_px, side_px),),
        str(path),
        dynamo=False,
        opset_version=13,
        input_names=["pixels"],
        dynamic_axes={"pixels": free},
    )


def average_with(path: Path, earlier: Path) -> None:
    """Replace each weight of an exported model by its mean with that of the model that it was trained from.

    The mean forgets less than the trained model (Wortsman and others, "Robust fine-tuning of zero-shot
    models", 2022). A layer that has gained outputs since keeps its trained weights.
    """
    model = onnx.load(path)
    for ours, theirs in zip(model.graph.initializer, onnx.load(earlier).graph.initializer, strict=True):
        if ours.dims == theirs.dims:
            mean = (onnx.numpy_helper.to_array(ours) + onnx.numpy_helper.to_array(theirs)) / 2
            ours.CopyFrom(onnx.numpy_helper.from_array(mean, ours.name))
    onnx.save(model, path)
