"""Checks of the files, the reader and the panel."""

import os
import shutil
import tempfile
from functools import partial
from timeit import repeat

import numpy as np

from firmware.doctor.context import CheckContext, Skip
from firmware.errors import HardwareError, InputError, cause
from firmware.panel.access import feed_path, is_loopback, links, token_for
from firmware.storage import clock, database
from firmware.storage.calibration import load_calibration
from firmware.storage.files import device_identity, make_folder
from firmware.storage.keys import load_token
from firmware.storage.owners_reader import OwnersReader
from firmware.storage.settings import load_settings
from procedure.dice import Colour
from vision.results import Reading, values_of
from vision.scenes.tray import Tray

MIN_FREE_MB = 50


def settings(context: CheckContext) -> str:
    path = context.home.settings
    context.settings = context.adjust(load_settings(context.home))
    return str(path) if path.exists() else f"The defaults. To change them, create {path}"


def time(context: CheckContext) -> str:
    clock.use_zone(context.settings.time_zone)
    if not clock.is_set():
        raise HardwareError(f"The clock is not set yet. Check the network. The zone is {clock.zone_name()}.")
    return f"{clock.now():%a %d %b, %H:%M}, in {clock.zone_name()}. If you are elsewhere, set time_zone."


def calibration(context: CheckContext) -> str:
    context.calibration = load_calibration(context.home.calibration)
    camera, learnt = context.calibration.camera, context.calibration.learnt
    if not (camera or learnt.flat):
        raise Skip("None yet. The device learns its tray from play. `bluesday calibrate` is quicker.")
    return (
        f"Made for the {camera} camera." if camera else f"Learnt from play, for the {learnt.camera} camera."
    )


def model(context: CheckContext) -> str:
    reader = context.reader = OwnersReader(context.home, context.settings.dice)
    tray = Tray(np.random.default_rng(0), felt=True, die_px=52)
    frame = tray.photograph(tray.throw([(Colour.BLUE, 3), (Colour.WHITE, 5)]))
    outcome = reader.read(frame)
    if not isinstance(outcome, Reading) or values_of(outcome.dice) != [3, 5]:
        raise InputError("The reader failed on a rendered picture. Install Bluesday again.")
    full, quick = (
        1000 * min(repeat(partial(reader.read, frame, px), number=1, repeat=3)) for px in (None, 52)
    )
    return f"{reader.version} read a rendered frame in {full:.0f} ms here, {quick:.0f} ms if calibrated."


def storage(context: CheckContext) -> str:
    folder = context.home.data
    try:
        make_folder(folder)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(
            f"Cannot write in {folder}: {cause(error)}. Make it yours, or set BLUESDAY_HOME."
        ) from error
    database.verify(context.home.history)
    if context.home.history.exists() and not os.access(context.home.history, os.W_OK):
        raise InputError(f"{context.home.history} is read-only. Make it yours with `chown` and `chmod`.")
    free_mb = shutil.disk_usage(folder).free // 10**6
    if free_mb < MIN_FREE_MB:
        raise HardwareError(f"Only {free_mb} MB is free in {folder}. Make room, or rolls will not be saved.")
    return f"{folder}, {free_mb:,} MB free."


def panel(context: CheckContext) -> str:
    settings, running, token = context.settings, context.running, context.home.token
    if running and running.host and running.port:
        return "  ".join(links(running.host, running.port, token_for(running.host, token)))
    if token.exists() and not (settings.panel and not is_loopback(settings.host)):
        return "When open to the network: " + "  ".join(links("0.0.0.0", settings.port, load_token(token)))
    if not settings.panel:
        raise Skip("Off. `bluesday run --panel` serves it.")
    return "  ".join(links(settings.host, settings.port, token_for(settings.host, token)))


def calendar(context: CheckContext) -> str:
    running, settings = context.running, context.settings
    if not (settings.panel or (running and running.host)):
        raise Skip("The panel serves the feed, and it is off. `bluesday history --ics FILE` works without.")
    host, port = (running and running.host) or settings.host, (running and running.port) or settings.port
    return (
        "Subscribe to "
        + links(host, port, None)[0].rstrip("/")
        + feed_path(token_for(host, context.home.feed_key))
    )


def mqtt(context: CheckContext) -> str:
    if not context.settings.mqtt_host:
        raise Skip("Off, since mqtt.host is empty.")
    from firmware.devices.mqtt import probe

    return probe(context.settings, device_identity(context.home))
