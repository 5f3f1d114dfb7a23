"""A Raspberry Pi camera module on its ribbon cable, through picamera2."""

import atexit
import logging
import math
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType
from typing import Any

from firmware.core.calibration import Area, Controls
from firmware.devices.interfaces import Camera, TimedFrame
from firmware.errors import HardwareError, cause

log = logging.getLogger(__name__)

WIDTH_PX = 896
TRY_THE_DEMO = "To try Bluesday without one, run `bluesday demo`."
HUNG = "The camera has stopped sending pictures. Check its ribbon cable."
UNSETTLED = "The exposure or the colours will not settle. Use a steady light, or set camera.mains_hz."
# libcamera (awb.cpp) works out the white balance on every tenth frame, and has the answer a little later. So
# a shorter calm proves nothing.
SETTLE_FRAMES, MAX_FRAMES = 14, 120
# It then moves its gains 5% of the way each frame, so this step means that they are within 4%.
CALM_COLOUR_STEP = 0.002


class PiCamera(Camera):
    warm_up_s = 3.0

    def __init__(self, *, mains_hz: int = 0, timeout_s: float = 3.0) -> None:
        self._timeout_s = timeout_s
        self._camera = _open()
        try:
            with _as_hardware_error():
                self._start(mains_hz)
        except BaseException:
            self.close()
            raise

    def _start(self, mains_hz: int) -> None:
        camera = self._camera
        self.model = camera.camera_properties["Model"]
        self.focuses_itself = "AfMode" in camera.camera_controls
        width, height = camera.sensor_resolution
        camera.configure(
            camera.create_video_configuration(
                # RGB888 is blue, green, red in memory. Another aspect ratio would crop the view.
                main={"format": "RGB888", "size": (WIDTH_PX, 2 * round(WIDTH_PX * height / width / 2))},
                # Left to itself, libcamera may pick a mode that sees only the sensor's centre.
                sensor={"output_size": (width // 2, height // 2)},
                buffer_count=3,
                controls={"FrameDurationLimits": (33_333, 100_000)},
            )
        )
        if camera.camera_config["main"]["format"] != "RGB888":
            raise HardwareError(
                "This camera cannot give colour pictures here. If it is a webcam, choose it as one. "
                "The flag for that is --camera usb:0."
            )
        if mains_hz and "AeFlickerMode" in camera.camera_controls:
            camera.set_controls({"AeFlickerMode": 1, "AeFlickerPeriod": 500_000 // mains_hz})
        self.fix(None)
        camera.start()

    def capture(self, after_s: float) -> TimedFrame:
        # Without flush, the frame may be any age.
        flush = max(1, math.ceil(after_s * 1e9))
        with (
            _as_hardware_error(),
            self._camera.captured_request(flush=flush, wait=self._timeout_s) as request,
        ):
            frame, seen = request.make_array("main"), request.get_metadata()
        # The same sum by which picamera2 flushes.
        return TimedFrame(frame, seen["SensorTimestamp"] / 1e9 - seen["ExposureTime"] / 1e6)

    def sleep(self) -> None:
        with _as_hardware_error():
            self._camera.stop()

    def wake(self) -> None:
        from libcamera import controls

        def calm(before: dict[str, Any], now: dict[str, Any]) -> bool:
            return _is_steady(before, now) and now.get("AfState") != controls.AfStateEnum.Scanning

        self.fix(self._lock)
        with _as_hardware_error():
            self._camera.start()
        # Controls that are set before the start hold from the first frame.
        if not self._lock or (self.focuses_itself and self._lock.lens_position is None):
            self._settled(calm)  # If it never does, the reader can still judge the picture.

    def fix(self, lock: Controls | None) -> None:
        from libcamera import controls

        self._lock = lock
        # To libcamera, zero means automatic.
        wanted: dict[str, object] = {
            "ExposureTime": 0,
            "AnalogueGain": 0,
            "AwbEnable": True,
            "ColourGains": (0.0, 0.0),
        }
        if lock:
            wanted = {
                "ExposureTime": round(lock.exposure_us),
                "AnalogueGain": float(lock.gain),
                "AwbEnable": False,
                "ColourGains": (float(lock.red_gain), float(lock.blue_gain)),
            }
        if self.focuses_itself and lock and lock.lens_position is not None:
            wanted |= {"AfMode": controls.AfModeEnum.Manual, "LensPosition": float(lock.lens_position)}
        elif self.focuses_itself:  # It starts in manual focus at 1 m, where dice are a blur.
            wanted |= {"AfMode": controls.AfModeEnum.Continuous, "AfRange": controls.AfRangeEnum.Full}
        with _as_hardware_error():
            self._camera.set_controls(wanted)

    def focus_on(self, area: Area) -> None:
        """Left alone, autofocus weighs only the middle of the picture, where there may be no dice."""
        if "AfWindows" in self._camera.camera_controls:
            from libcamera import controls

            # Windows are in the pixels of ScalerCropMaximum, which in a full-view mode is the whole sensor.
            sides = self._camera.sensor_resolution * 2
            left, top, right, bottom = (round(share * side) for share, side in zip(area, sides, strict=True))
            window = (left, top, right - left, bottom - top)
            with _as_hardware_error():
                self._camera.set_controls(
                    {"AfMetering": controls.AfMeteringEnum.Windows, "AfWindows": [window]}
                )

    def tune(self) -> Controls:
        self.fix(None)
        with _as_hardware_error():
            focused = not self.focuses_itself or self._camera.autofocus_cycle(wait=4 * self._timeout_s)
        if not focused:
            raise HardwareError(
                "The camera could not find focus. Put dice in the tray, at least 10 cm from the lens."
            )
        if (seen := self._settled(_is_steady)) is None:
            raise HardwareError(UNSETTLED)
        lock = Controls(
            exposure_us=seen["ExposureTime"],
            gain=seen["AnalogueGain"],
            red_gain=seen["ColourGains"][0],
            blue_gain=seen["ColourGains"][1],
            lens_position=seen.get("LensPosition") if self.focuses_itself else None,
        )
        self.fix(lock)
        if not self._settled(lambda _, now: math.isclose(_light(now), _light(seen), rel_tol=0.05)):
            raise HardwareError(UNSETTLED)
        return lock

    def _settled(self, calm: Callable[[dict[str, Any], dict[str, Any]], bool]) -> dict[str, Any] | None:
        """The metadata, once it has been calm for several frames."""
        with _as_hardware_error():
            before, run = self._camera.capture_metadata(wait=self._timeout_s), 0
            for _ in range(MAX_FRAMES):
                now: dict[str, Any] = self._camera.capture_metadata(wait=self._timeout_s)
                before, run = now, run + 1 if calm(before, now) else 0
                if run == SETTLE_FRAMES:
                    return now
        return None

    def close(self) -> None:
        try:
            self._camera.cancel_all_and_flush()  # A capture that timed out would block the close.
            self._camera.close()
        except Exception as error:
            log.warning("The camera did not close cleanly: %s", cause(error))


def _light(metadata: dict[str, Any]) -> float:
    return float(metadata["ExposureTime"] * metadata["AnalogueGain"])


def _is_steady(before: dict[str, Any], now: dict[str, Any]) -> bool:
    """Whether the exposure and the white balance have both kept still from one frame to the next."""
    gains = (seen.get("ColourGains", ()) for seen in (before, now))  # A grey sensor has none.
    return math.isclose(_light(before), _light(now), rel_tol=0.02) and all(
        math.isclose(old, new, rel_tol=CALM_COLOUR_STEP) for old, new in zip(*gains, strict=False)
    )


def _open() -> Any:
    os.environ.setdefault("LIBCAMERA_LOG_LEVELS", "*:ERROR")
    try:
        cameras = import_picamera2().Picamera2
    except ImportError as error:
        raise HardwareError(
            f"No Pi camera: picamera2 did not load ({error}). On a Pi, run the installer. {TRY_THE_DEMO}"
        ) from error
    if not hasattr(cameras, "cancel_all_and_flush"):
        raise HardwareError("picamera2 is older than 0.3.20. Run the installer again to upgrade it.")
    if not cameras.global_camera_info():
        # libcamera lists cameras only as it starts, so it must start afresh to find a late one.
        cameras._cm.reset()
        raise HardwareError(f"No camera found. Check its ribbon cable, with the power off. {TRY_THE_DEMO}")
    # What a failed open leaves behind can be reached only through the half-made object.
    camera = cameras.__new__(cameras)
    try:
        camera.__init__()
    except Exception as error:
        acquired = getattr(camera, "is_open", False)
        _undo_open(camera)
        if acquired or not isinstance(error, RuntimeError | IndexError):
            raise HardwareError(f"The camera did not start: {cause(error)}. Try a restart.") from error
        raise HardwareError(
            "The camera is busy. Close the other program, or stop the bluesday service."
        ) from error
    return camera


def _undo_open(camera: Any) -> None:
    """Give back what a half-made Picamera2 holds. Its own `close` works only on a whole one."""
    atexit.unregister(camera.close)
    if getattr(camera, "is_open", False):
        camera.is_open = False
        camera.camera.release()
        for index in [index for index, listed in camera._cm.cameras.items() if listed is camera]:
            camera._cm.cleanup(index)
    if hasattr(camera, "notifyme_w"):
        camera.notifymeread.close()
        os.close(camera.notifyme_w)


@contextmanager
def _as_hardware_error() -> Iterator[None]:
    try:
        yield
    except TimeoutError as error:
        raise HardwareError(HUNG) from error
    except (RuntimeError, OSError) as error:
        raise HardwareError(f"The camera failed: {cause(error)}. Check its ribbon cable.") from error


class _PyAvOnDemand(ModuleType):
    def __getattr__(self, name: str) -> object:
        self.step_aside()
        return getattr(import_module("av"), name)

    def step_aside(self) -> None:
        if sys.modules.get("av") is self:
            del sys.modules["av"]


def import_picamera2() -> ModuleType:
    """The module without PyAV, which costs 24 MB. Its encoders still work: they load it on first use.

    Later versions of picamera2 put that import off themselves. Bookworm's 0.3.31 does not.
    """
    sys.modules.setdefault("av", on_demand := _PyAvOnDemand("av"))
    try:
        return import_module("picamera2")
    finally:
        on_demand.step_aside()
