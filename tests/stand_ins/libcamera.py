"""A stand-in for the `libcamera` module and the kernel's DMA heap, under the real picamera2.

It has sensor modes, padded rows, frame timing, controls, a focus scan, white balance and faults. It has no
image processor: controls show in the metadata, never in the pixels. Mode tables are from the published
output of `rpicam-hello --list-cameras`.
"""

import os
import queue
import sys
import threading
import time
from dataclasses import dataclass
from enum import Enum, IntEnum
from types import ModuleType, SimpleNamespace
from unittest.mock import MagicMock

import cv2
import numpy as np

from firmware.devices.cameras.pi import import_picamera2

FRAME_S = 1 / 60
# For each sensor: the size of each mode, and the left, top, width and height that it sees.
SENSORS = {
    "ov5647": {
        (640, 480): (16, 0, 2560, 1920),
        (1296, 972): (0, 0, 2592, 1944),
        (1920, 1080): (348, 434, 1928, 1080),
        (2592, 1944): (0, 0, 2592, 1944),
    },
    "imx219": {
        (640, 480): (1000, 752, 1280, 960),
        (1640, 1232): (0, 0, 3280, 2464),
        (1920, 1080): (680, 692, 1920, 1080),
        (3280, 2464): (0, 0, 3280, 2464),
    },
    "imx708": {
        (1536, 864): (768, 432, 3072, 1728),
        (2304, 1296): (0, 0, 4608, 2592),
        (4608, 2592): (0, 0, 4608, 2592),
    },
    "imx477": {
        (1332, 990): (696, 528, 2664, 1980),
        (2028, 1080): (0, 440, 4056, 2160),
        (2028, 1520): (0, 0, 4056, 3040),
        (4056, 3040): (0, 0, 4056, 3040),
    },
}
# libcamera names a format from its last byte to its first.
FROM_BGR = {"RGB888": None, "BGR888": cv2.COLOR_BGR2RGB, "XBGR8888": cv2.COLOR_BGR2RGBA}
USUAL_CONTROLS = [
    *("AeEnable", "ExposureTime", "ExposureTimeMode", "AnalogueGain", "AnalogueGainMode"),
    *("AeFlickerMode", "AeFlickerPeriod", "AwbEnable", "ColourGains"),
    *("FrameDurationLimits", "NoiseReductionMode"),
]
FOCUS_CONTROLS = ["AfMode", "AfRange", "AfTrigger", "LensPosition", "AfMetering"]
# What picamera2 imports only to preview, to encode or to save files.
UNUSED_LIBRARIES = [
    "kms",
    "pykms",
    "prctl",
    "piexif",
    "pidng",
    "pidng.camdefs",
    "pidng.core",
    "simplejpeg",
]


@dataclass
class Size:
    width: int
    height: int


@dataclass
class Rectangle:
    x: int
    y: int
    width: int
    height: int


@dataclass(frozen=True)
class Control:
    name: str
    type: str | None = None


class Transform:
    def __init__(self, other=None, hflip=0, vflip=0, transpose=0):
        self.hflip, self.vflip, self.transpose = hflip, vflip, transpose

    def __str__(self):  # picamera2 makes repr call this.
        return "<Transform>"


class ColorSpace:
    YcbcrEncoding, Range = SimpleNamespace(Null=0), SimpleNamespace(Full=0)
    Sycc = Smpte170m = Rec709 = Raw = classmethod(lambda cls: cls())

    def __init__(self, other=None):
        self.primaries = self.transferFunction = self.ycbcrEncoding = self.range = 1

    def __str__(self):
        return "<ColorSpace>"


class FrameBuffer:
    Plane = SimpleNamespace

    def __init__(self, planes):
        self.planes, self.metadata = planes, SimpleNamespace(status="Success")


class Request:
    Status = SimpleNamespace(Complete="Complete")

    def __init__(self, cookie):
        self.cookie, self.buffers, self.controls, self.metadata = cookie, {}, {}, {}

    def add_buffer(self, stream, buffer):
        self.buffers[stream] = buffer

    def set_control(self, control, value):
        self.controls[control] = value

    def reuse(self):
        self.controls = {}


controls = SimpleNamespace(
    **{name: Control(name) for name in [*USUAL_CONTROLS, *FOCUS_CONTROLS, "SensorTimestamp", "AfState"]},
    ScalerCrop=Control("ScalerCrop", "Rectangle"),
    AfWindows=Control("AfWindows", "Rectangle"),
    AfMeteringEnum=IntEnum("AfMeteringEnum", "Auto Windows", start=0),
    AfModeEnum=IntEnum("AfModeEnum", "Manual Auto Continuous", start=0),
    AfRangeEnum=IntEnum("AfRangeEnum", "Normal Macro Full", start=0),
    AfStateEnum=IntEnum("AfStateEnum", "Idle Scanning Focused Failed", start=0),
    AfTriggerEnum=IntEnum("AfTriggerEnum", "Start Cancel", start=0),
    draft=SimpleNamespace(NoiseReductionModeEnum=IntEnum("Noise", "Off Fast HighQuality Minimal", start=0)),
)


class Configuration(list):
    sensor_config = None

    def at(self, index):
        return self[index]

    def validate(self):
        for stream in self:
            if stream.pixel_format in FROM_BGR:
                row = stream.size.width * stream.pixel_format.count("8")
                stream.stride = (row // 64 + 1) * 64
                stream.frame_size = stream.stride * stream.size.height
            else:  # The raw stream, which is never filled.
                stream.size, stream.stride, stream.frame_size = self.sensor_config.output_size, 64, 4096
        return "Valid"


class WhiteBalance:
    """The pace of libcamera's src/ipa/rpi/controller/rpi/awb.cpp, with its default tuning.

    Set `light` to the red and blue gains that the scene needs. A stop and a start reset nothing.
    """

    STARTUP_FRAMES, FRAME_PERIOD, SPEED = 10, 10, 0.05

    def __init__(self):
        self.light = self.gains = self._aim = (1.9, 1.6)
        self.frames = self.frames_since_estimate = 0

    def next_gains(self, manual):
        self.frames += 1
        self.frames_since_estimate += 1
        starting = self.frames < self.STARTUP_FRAMES
        if all(manual):
            self.gains = self._aim = tuple(manual)
            return self.gains
        speed = 1 if starting else self.SPEED
        self.gains = tuple(old + speed * (aim - old) for old, aim in zip(self.gains, self._aim, strict=True))
        if starting or self.frames_since_estimate >= self.FRAME_PERIOD:
            self._aim, self.frames_since_estimate = self.light, 0
        return self.gains


class Camera:
    """Set `scene` to a picture of all that the sensor faces; `busy` and `hung` are faults."""

    def __init__(self, model):
        self.id, self.modes = f"/base/i2c/{model}", SENSORS[model]
        self.full_size = max(self.modes)
        self.properties = {
            Control("Model"): model,
            Control("ColorFilterArrangement"): 0,
            Control("PixelArraySize"): Size(*self.full_size),
        }
        self.names = USUAL_CONTROLS + FOCUS_CONTROLS * (model == "imx708")
        self.scene = np.full((48, 64, 3), 128, np.uint8)
        self.busy = self.hung = False
        self.focus_ends = controls.AfStateEnum.Focused
        self.applied, self.scan, self.white_balance = {}, [], WhiteBalance()
        self.seen = self.modes[self.full_size]

    @property
    def controls(self):
        ranges = {Control(name): SimpleNamespace(min=1, max=200_000, default=1) for name in self.names}
        area = Rectangle(*self.seen)
        areas = [controls.ScalerCrop] + [controls.AfWindows] * ("AfMode" in self.names)
        return ranges | dict.fromkeys(areas, SimpleNamespace(min=area, max=area, default=area))

    def acquire(self):
        if self.busy:
            raise RuntimeError("Failed to acquire camera: Device or resource busy")
        self.busy = True

    def release(self):
        self.busy = False

    def generate_configuration(self, roles):
        formats = SimpleNamespace(
            pixel_formats=["SRGGB10_CSI2P"], sizes=lambda _: [Size(*s) for s in self.modes]
        )
        return Configuration(SimpleNamespace(formats=formats, stream=object()) for _ in roles)

    def configure(self, configuration):
        mode = configuration.sensor_config.output_size
        self.main, self.seen = configuration[0], self.modes[mode.width, mode.height]

    def create_request(self, cookie):
        return Request(cookie)

    def queue_request(self, request):
        self.requests.put(request)

    def start(self, wanted):
        self._apply(wanted)
        self.requests, self.stopping = queue.Queue(), threading.Event()
        self.thread = threading.Thread(target=self._stream, daemon=True)
        self.thread.start()

    def stop(self):
        self.stopping.set()
        self.thread.join()

    def _apply(self, wanted):
        self.applied |= {control.name: value for control, value in wanted.items()}
        if controls.AfTrigger in wanted:
            self.scan = [controls.AfStateEnum.Scanning] * 4

    def _stream(self):
        drawn, pixels, started_s = None, b"", time.monotonic()
        while True:
            began_ns, scene = time.monotonic_ns(), self.scene
            # A sensor keeps its own time, however long the last frame took to hand over.
            if self.stopping.wait(FRAME_S - (began_ns / 1e9 - started_s) % FRAME_S):
                return
            if self.hung or self.requests.empty():
                continue
            if scene is not drawn:
                drawn, pixels = scene, self._pixels(scene)
            request = self.requests.get()
            self._apply(request.controls)
            os.pwrite(request.buffers[self.main.stream].planes[0].fd, pixels, 0)
            request.status, request.metadata = "Complete", self._metadata(began_ns)
            MANAGER.finish(request)

    def _metadata(self, began_ns):
        exposure_us = self.applied["ExposureTime"] if self.applied.get("ExposureTimeMode") else 12_000
        return {
            controls.SensorTimestamp: began_ns + exposure_us * 1000,
            controls.ExposureTime: exposure_us,
            controls.AnalogueGain: 2.0,
            controls.ColourGains: self.white_balance.next_gains(self.applied.get("ColourGains", (0, 0))),
            controls.LensPosition: 4.0,
            controls.AfState: self.scan.pop() if self.scan else self.focus_ends,
        }

    def _pixels(self, scene):
        """The mode's part of the scene, cropped again to the output's shape, in padded rows."""
        size, (left, top, width, height) = self.main.size, self.seen
        zoom = min(width / size.width, height / size.height)
        shown = np.array([size.width, size.height]) * zoom
        corner = np.array([left + width / 2, top + height / 2]) - shown / 2
        (x0, y0), (x1, y1) = np.rint(
            np.array([corner, corner + shown]) / self.full_size * scene.shape[1::-1]
        ).astype(int)
        picture = cv2.resize(scene[y0:y1, x0:x1], (size.width, size.height))
        if (conversion := FROM_BGR[self.main.pixel_format]) is not None:
            picture = cv2.cvtColor(picture, conversion)
        rows = picture.reshape(size.height, -1)
        return np.pad(rows, ((0, 0), (0, self.main.stride - rows.shape[1]))).tobytes()


class Manager:
    """Like the real one, it lists cameras only when a program takes it up afresh."""

    def __init__(self):
        self.plugged, self.cameras = [], []
        self.finished = queue.SimpleQueue()

    def singleton(self):
        self.cameras = list(self.plugged)
        return self

    def finish(self, request):
        self.finished.put(request)
        os.eventfd_write(self.event_fd, 1)

    def get_ready_requests(self):
        os.eventfd_write(self.event_fd, 1)  # So that the read cannot block.
        os.eventfd_read(self.event_fd)
        return [self.finished.get() for _ in range(self.finished.qsize())]


MANAGER = Manager()


def plug(model):
    """Connect a camera module, or with None unplug it."""
    MANAGER.plugged = [Camera(model)] if model else []
    return MANAGER.plugged[0] if model else None


def install():
    """Put the stand-in where picamera2 will import it."""
    if "libcamera" not in sys.modules:
        MANAGER.event_fd = os.eventfd(0)
        sys.modules.update(libcamera=_module(), **{name: MagicMock() for name in UNUSED_LIBRARIES})
        _replace_dma_heap()
    sys.modules["picamera2"].Picamera2._cm._cms = None  # As in a new process.


def _module():
    module = ModuleType("libcamera")
    turns = [f"Rotate{angle}{mirror}" for angle in (0, 90, 180, 270) for mirror in ("", "Mirror")]
    vars(module).update(
        {
            kind.__name__: kind
            for kind in (Size, Rectangle, Transform, ColorSpace, FrameBuffer, Request, Camera)
        },
        _libcamera=module,
        controls=controls,
        CameraManager=type("CameraManager", (), {"singleton": staticmethod(MANAGER.singleton)}),
        PixelFormat=str,
        SensorConfiguration=SimpleNamespace,
        ControlType=SimpleNamespace(Rectangle="Rectangle", Size="Size"),
        FrameMetadata=SimpleNamespace(Status=SimpleNamespace(Success="Success")),
        CameraConfiguration=SimpleNamespace(Status=SimpleNamespace(Invalid="Invalid", Adjusted="Adjusted")),
        StreamRole=Enum("StreamRole", "Raw StillCapture VideoRecording Viewfinder"),
        Orientation=Enum("Orientation", turns),
    )
    return module


def _replace_dma_heap():
    import_picamera2()  # As the device does, or its memory would be measured with PyAV.
    from picamera2.allocators import dmaallocator
    from picamera2.dma_heap import UniqueFD

    class MemoryHeap:
        def alloc(self, name, size):
            descriptor = os.memfd_create(name)
            os.ftruncate(descriptor, size)
            return UniqueFD(descriptor)

        def close(self):
            pass

    dmaallocator.DmaHeap, dmaallocator.fcntl = MemoryHeap, SimpleNamespace(ioctl=lambda *_: 0)
