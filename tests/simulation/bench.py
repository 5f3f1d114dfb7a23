"""The real machine, storage and routes in one thread, with a made-up clock, disk and camera."""

import io
import json
import logging
import os
import resource
import time
from collections import deque
from contextlib import ExitStack, contextmanager, redirect_stdout
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np

from firmware.app import open_device
from firmware.cli import main
from firmware.cli.arguments import parser
from firmware.core import events, machine
from firmware.core.calibration import Calibration
from firmware.core.events import Origin
from firmware.devices.interfaces import Hardware, Output
from firmware.panel.routes import create_app
from firmware.storage import clock
from firmware.storage.files import Home
from firmware.storage.keys import load_token
from firmware.storage.settings import usable_settings
from vision.results import Reading, Reason, Refusal
from vision.stages.pair import learn
from vision.tray.learning import Landing, Snapshot, Survey, from_calibration

EMPTY = Refusal(Reason.NO_DICE, "I see no dice.")
# Each place in it looks unlike every other, so a taught picture is that of one die as it once lay.
FRAME = np.random.default_rng(0).integers(0, 255, (600, 800, 3), np.uint8)
PARSER = cache(parser)


class Inbox:
    """Has the loop handle each message at once, or as soon as it is done with the one before."""

    def __init__(self):
        self.loop, self._messages, self._busy = None, deque(), False

    def put(self, message):
        self._messages.append(message)
        if self.loop and not self._busy:
            self._busy = True
            while self._messages and not self.loop.exit:
                self.loop.handle(self._messages.popleft())
            self._busy = False


class Camera:
    """Stands in for the camera thread. It reports whatever `tray` holds."""

    live_view = None

    def __init__(self, bench, post):
        self.bench, self.post, self.watching = bench, post, False

    @property
    def heartbeat_s(self):
        return time.monotonic()

    def ask(self, job):
        tray = self.bench.tray
        match job:
            case events.ReadDice(attempt) if self.bench.camera_answers:
                self.post(events.DiceRead(attempt, tray, FRAME, self.bench.survey()))
            case events.SetWatching(on):
                self.watching = on
                self.post(events.WatchingRestarted())
            case events.SetUp():
                self.post(events.WatchingRestarted())
            case events.Measure() if isinstance(tray, Reading):
                learnt = learn(*tray.dice, self.bench.state.game.colours) if len(tray.dice) == 2 else EMPTY
                pair = None if isinstance(learnt, Refusal) else learnt[0]
                seen = from_calibration(self.bench.survey())
                measured = Calibration(camera=seen.camera, die_share=seen.die_share, pair=pair, learnt=seen)
                self.post(events.Measured(measured, "Done."))
            case events.Measure():
                self.post(events.Measured(None, tray.message))

    open = start = close = lambda self: None


class Watcher(Output):
    """A display and an output, which keeps all that it is told during a step."""

    def __init__(self):
        self.screen, self.screens, self.results = None, [], []

    def show(self, screen, now_s=None):
        if screen is not self.screen:
            self.screens.append(screen)
        self.screen = screen

    def publish(self, result):
        self.results.append(result.to_json())


class Bench:
    def __init__(self):
        self.time, self.stale_by = datetime(2027, 3, 2, 18, tzinfo=UTC), None
        self.up_s, self.disk_is_full = 0.0, False
        self.tray, self.camera_answers = EMPTY, True
        self.noticed = {}  # What the camera finds amiss with the tray, as fields of its survey.
        self.commands = set()  # The types of those that have reached the machine.
        self.device = self.mqtt = None
        self._parts = ExitStack()

    @contextmanager
    def running(self):
        with ExitStack() as stack:
            memory = "/dev/shm" if os.path.isdir("/dev/shm") else None
            folder = Path(stack.enter_context(TemporaryDirectory(dir=memory)))
            self.home = Home(folder, folder)
            stack.callback(time.tzset)
            stack.enter_context(patch.dict(os.environ, BLUESDAY_HOME=str(folder)))
            for target, stand_in in self._stand_ins().items():
                stack.enter_context(patch(target, stand_in))
            stack.callback(clock.use_zone, "")
            stack.callback(logging.disable, logging.NOTSET)
            logging.disable()
            self.set_zone("Europe/London")
            self.home.settings.write_text('[mqtt]\nhost = "broker"\n')
            self.open()
            with self._parts:
                yield self

    def _stand_ins(self):
        on_command, bench = machine._on_command, self

        def counted(state, command, now):
            self.commands.add(type(command))
            return on_command(state, command, now)

        def start(mqtt, press):
            bench.mqtt, mqtt.press = mqtt, press

        def look_alikes(face, others):
            return [it for it in others if it is not face and np.array_equal(it.picture, face.picture)]

        quiet = SimpleNamespace(**dict.fromkeys(("will_set", "reconnect_delay_set", "disconnect"), _nothing))
        return {
            "firmware.storage.clock.now": self.now,
            "firmware.storage.clock.is_set": lambda: self.stale_by is None,
            "firmware.storage.clock.monotonic": lambda: self.up_s,
            "firmware.app.SimpleQueue": lambda: self.inbox,
            "firmware.app.CameraThread": lambda _, post, *rest: Camera(self, post),
            "firmware.app.OutputThread": lambda output: output,
            "firmware.app.OwnersReader": lambda *_: SimpleNamespace(version="made up"),
            "firmware.app._displays": lambda *_: (),
            "firmware.devices.mqtt._client": lambda *_: quiet,
            "firmware.devices.mqtt.Mqtt.start": start,
            "firmware.storage.taught.look_alikes": look_alikes,
            "firmware.core.machine._on_command": counted,
            # These are simplified only because they are slow. Other tests have the real ones.
            "firmware.runtime.loop.keep_refused": _nothing,
            "firmware.storage.database._version": lambda db, _: db.execute("PRAGMA user_version").fetchone()[
                0
            ],
            "firmware.storage.calendars.event": plain_event,
            "firmware.cli.parser": PARSER,
            "werkzeug.routing.Rule._compile_builder": lambda *_: _nothing,
        }

    def survey(self):
        if not isinstance(self.tray, Reading):
            return None
        dice = (Landing(x=it.x / 800, y=it.y / 800, size=0.01, slant=(0, 0)) for it in self.tray.dice)
        return Survey(snapshot=Snapshot(b"", tuple(dice)), camera="made up", **self.noticed)

    def now(self):
        return (self.time - (self.stale_by or timedelta())).astimezone()

    def set_zone(self, name):
        os.environ["TZ"] = name
        time.tzset()

    def pass_time(self, seconds):
        self.time, self.up_s = self.time + timedelta(seconds=seconds), self.up_s + seconds

    @contextmanager
    def disk(self):
        """While the disk is full, the kernel lets no file grow."""
        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (0 if self.disk_is_full else limits[0], limits[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)

    def open(self, old=None):
        """Build the device from its files. With no `old` one, that is as after a power cut."""
        self._parts.close()
        self.inbox, self.watcher, self.mqtt = Inbox(), getattr(self, "watcher", Watcher()), None
        settings, mistakes = usable_settings(self.home)
        hardware = Hardware(open_camera=None, origin=Origin.CAMERA, can_switch_off=True)
        parts = {"displays": [self.watcher], "outputs": [self.watcher], "mistakes": mistakes, "old": old}
        self.device = self._parts.enter_context(open_device(settings, self.home, hardware, **parts))
        self.token = load_token(self.home.token)
        self.app = create_app(self.device, self.token)
        self.device.loop.start()
        self.inbox.loop = self.device.loop
        self.send(events.Tick())

    @property
    def state(self):
        return self.device.loop.snapshot.state

    @property
    def screen(self):
        return self.watcher.screen

    def send(self, *messages):
        for message in messages:
            self.device.loop.post(message)

    def request(self, method, address, body=b"", headers=None):
        """The status, the bytes and the headers of the panel's answer."""
        (path, _, query), heard = address.partition("?"), []
        environ = {
            "REQUEST_METHOD": method, "PATH_INFO": path, "QUERY_STRING": query, "HTTP_HOST": "localhost",
            "SERVER_NAME": "localhost", "SERVER_PORT": "80", "REMOTE_ADDR": "127.0.0.1",
            "wsgi.url_scheme": "http", "wsgi.input": io.BytesIO(body), "wsgi.errors": io.StringIO(),
            "CONTENT_LENGTH": str(len(body)),
            **({"HTTP_AUTHORIZATION": f"Bearer {self.token}"} if headers is None else headers),
        }  # fmt: skip
        self.app.testing = True  # A crash is then raised, with its traceback.
        content = b"".join(self.app(environ, lambda *answer: heard.extend(answer)))
        if self.device.loop.reopening:
            self.open(self.device)
        return int(heard[0][:3]), content, dict(heard[1])

    def post(self, route, **body):
        """The status and the JSON of the answer."""
        status, content, _ = self.request("POST", f"/api/{route}", json.dumps(body).encode())
        return status, json.loads(content)

    def get(self, address):
        status, content, _ = self.request("GET", address)
        assert status == 200, content
        return content

    def command(self, *words):
        """A second program on the same files: its exit status, and its lines of JSON."""
        with redirect_stdout(printed := io.StringIO()), patch("sys.stderr", io.StringIO()):
            status = main([*map(str, words), "--json"])
        return status, [json.loads(line) for line in printed.getvalue().splitlines()]


def plain_event(name, start, style, stamp, sequence):
    starts = start.strftime("%Y%m%dT%H%M%SZ" if style.time_of_day else "%Y%m%d")
    fields = f"SUMMARY:{style}", f"DTSTART:{starts}", f"UID:{name}", f"SEQUENCE:{sequence}"
    return "\r\n".join(["BEGIN:VEVENT", *fields, "END:VEVENT", ""])


def _nothing(*args, **kwargs):
    return None
