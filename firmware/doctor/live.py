"""The checks for the panel. The running device holds the camera and the pins, so it is asked about those."""

from firmware.app import Device
from firmware.doctor import hardware, software
from firmware.doctor.checks import findings
from firmware.doctor.context import CheckContext, Skip
from firmware.errors import HardwareError


def live_findings(device: Device) -> list[dict[str, str]]:
    def camera(context: CheckContext) -> str:
        if fault := device.loop.snapshot.state.fault:
            raise HardwareError(fault)
        if (view := device.camera.live_view) is None or view.outcome is None:
            raise Skip("It has no still picture yet. Check again in a moment.")
        return hardware.judge_view(context, device.settings.camera, view.outcome, view.tray_frame)

    def parts(_: CheckContext) -> str:
        if troubles := device.loop.snapshot.troubles:
            raise HardwareError(" ".join(troubles))
        return "No display or output reports trouble. LEDs and a stick cannot, so light them and look."

    checks = (
        software.settings, software.calibration, software.model, camera, parts, software.storage,
        hardware.power, software.mqtt,
    )  # fmt: skip
    return [finding.to_json() for finding in findings(device.home, lambda _: device.settings, None, checks)]
