"""The two networks, in layers that every OpenCV from 4.6 on can load."""

from pathlib import Path

import torch
from torch import Tensor, nn

from vision.faces import CROP_PX, OUTPUTS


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


class Locator(nn.Module):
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


class Faces(nn.Module):
    """For a crop: what it shows, and the die's colour, place and slant.

    In training it also marks the top face's pips, which teaches it to count much sooner.
    """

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

    def forward(self, x: Tensor) -> Tensor:
        return self.with_pips(x)[0]

    def with_pips(self, x: Tensor) -> tuple[Tensor, Tensor]:
        features = self.far(self.near(x))
        return self.head(features), self.pips(features)[:, 0] - 3


def export(network: nn.Module, path: Path) -> None:
    """Write one self-contained ONNX file. OpenCV 4.6 cannot load what the newer exporter writes."""
    free = {0: "batch", 2: "height", 3: "width"} if isinstance(network, Locator) else {0: "batch"}
    torch.onnx.export(
        network.eval(),
        (torch.zeros(1, 3, CROP_PX, CROP_PX),),
        str(path),
        dynamo=False,
        opset_version=13,
        input_names=["pixels"],
        dynamic_axes={"pixels": free},
    )
