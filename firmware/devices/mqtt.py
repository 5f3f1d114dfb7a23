"""Publishes to an MQTT broker, and takes presses from it. It works with paho-mqtt 1.6 and 2."""

import json
import logging
import socket
import ssl
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from paho.mqtt import client as paho

from firmware.config import Settings
from firmware.core.plans import Plans, Week
from firmware.core.results import ROLLS, Fault, JsonObject, Refused, Result, Status, in_words
from firmware.core.screen import Screen, ScreenKind
from firmware.devices.home_assistant import BUTTONS, discovery, topic_announced_by
from firmware.devices.interfaces import Output
from firmware.errors import HardwareError, cause
from vision.results import values_of

log = logging.getLogger(__name__)

KEEP_ALIVE_S = 30
# After each failure the wait doubles, from the first of these up to the second.
RETRY_S = (1, 30)
ANSWER_WITHIN_S, DEVICES_ANSWER_WITHIN_S = 5, 0.5
# Each device answers this on the topic `device` with its identity, which shows up two that share a topic.
WHO_IS_THERE = b"?"
# The device rests on one of these only while it has no fault.
AT_REST = (ScreenKind.READY, ScreenKind.EARLIER)


class Mqtt(Output):
    """paho's own thread does all the waiting, and keeps reconnecting."""

    def __init__(self, settings: Settings, identity: str) -> None:
        self._settings, self._topic, self._identity = settings, settings.mqtt_topic, identity
        self._lock, self._connected = threading.Lock(), False
        # What the broker should be holding. It is all sent again at each connection.
        self._retained = discovery(self._topic, identity) if settings.mqtt_discovery else {}
        self._retained[f"{self._topic}/availability"] = "online"
        self._has_a_fault = False
        self._set_status("ready")
        # The name is the same at each start, so that the last will of the run before cannot come late.
        self._client = _client(settings, f"bluesday-{identity}")
        self._client.will_set(f"{self._topic}/availability", "offline", qos=1, retain=True)
        self._client.reconnect_delay_set(*RETRY_S)
        self._client.on_connect, self._client.on_message = self._on_connect, self._on_message
        self._client.on_connect_fail = self._client.on_disconnect = self._on_loss

    def start(self, press: Callable[[], None]) -> None:
        self._press = press
        self._client.connect_async(self._settings.mqtt_host, _port(self._settings), KEEP_ALIVE_S)
        self._client.loop_start()

    def show(self, screen: Screen) -> None:
        if screen.kind is ScreenKind.FAULT:
            self._set_status("fault", screen.lines[0])
        elif screen.kind in AT_REST and self._has_a_fault:
            self._set_status("ready")

    def publish(self, result: Result) -> None:
        """Send a result now, or not at all: an old one would mislead."""
        fields = result.to_json()
        self._send("result", {"source": self._settings.camera, **fields})
        if "total" in fields and not (result.repeat or result.corrected):
            self._send(
                "roll", {"event_type": "roll", "values": values_of(result.dice), "total": fields["total"]}
            )
        if not result.repeat and (event_type := _event_type(result)):
            self._send("event", {"event_type": event_type, **fields})
        if result.dice and (result.status in ROLLS or result.corrected):
            self._retain("dice", in_words(result.dice))
        # A fault that lasts is on the screen.
        if not (isinstance(result, Fault) or (result.corrected and self._has_a_fault)):
            self._set_status(*("refused", result.summary()) if isinstance(result, Refused) else ("ready", ""))

    def plan(self, plans: Plans) -> None:
        for name, plan in (("week", plans.latest), ("coming", plans.coming)):
            fields = Week(start=plans.today, plan=plan).to_json()
            self._retain(name, json.dumps({"days": fields["days"], "dates": fields["dates"]}))
        for name, week in plans.weeks.items():
            self._retain(f"{name}_week", json.dumps(week.to_json()))
        self._retain("next_date", plans.next_date.isoformat() if plans.next_date else "None")
        self._retain("today", "ON" if plans.next_date == plans.today else "OFF")

    def close(self) -> None:
        """It does not wait for paho's thread, which may be stuck on a broker that does not answer."""
        self._client.on_disconnect = None
        if self._connected:
            sent = self._client.publish(f"{self._topic}/availability", "offline", qos=1, retain=True)
            with suppress(RuntimeError, ValueError):
                sent.wait_for_publish(0.4)
        self._client.disconnect()

    def _send(self, name: str, fields: JsonObject) -> None:
        if self._connected:
            self._client.publish(f"{self._topic}/{name}", json.dumps(fields))

    def _set_status(self, status: str, message: str = "") -> None:
        self._has_a_fault = status == "fault"
        self._retain("status", json.dumps({"status": status, "message": message}))

    def _send_retained(self) -> None:
        with self._lock:
            self._connected, self.trouble = True, None
            for topic, payload in self._retained.items():
                self._client.publish(topic, payload, retain=True)

    def _withdraw(self, old_topic: str) -> None:
        """Remove this device's entries under a topic that it has left. Any other there sends its own."""
        with self._lock:
            ours = self._retained.keys() - discovery(self._topic, self._identity).keys()
        ours.remove(f"{self._topic}/availability")  # Whoever still listens there is left with "offline".
        states = [old_topic + name.removeprefix(self._topic) for name in ours]
        for topic in (*discovery(old_topic, self._identity), *states):
            self._client.publish(topic, "", retain=True)
        self._client.publish(f"{old_topic}/device", WHO_IS_THERE)

    def _retain(self, name: str, payload: str) -> None:
        with self._lock:
            self._retained[topic := f"{self._topic}/{name}"] = payload
            if self._connected:
                self._client.publish(topic, payload, retain=True)

    def _on_connect(self, client: Any, _data: Any, _flags: Any, code: Any, *_: Any) -> None:
        if code != 0:
            self._complain(_refusal(self._settings, code))
            return
        client.subscribe([(f"{self._topic}/{name}", 0) for name in ("press", "device")])
        client.publish(f"{self._topic}/device", WHO_IS_THERE)
        self._send_retained()
        if self._settings.mqtt_discovery:
            client.subscribe(BUTTONS)

    def _on_loss(self, *_: Any) -> None:
        self._connected = False
        if not self.trouble:
            self._complain(
                f"{_broker(self._settings)} cannot be reached. "
                "The checks say why. `bluesday doctor` runs them."
            )

    def _on_message(self, client: Any, _data: Any, message: Any) -> None:
        if message.topic.endswith("/config"):
            if (topic := topic_announced_by(self._identity, message.payload)) not in (None, self._topic):
                self._withdraw(str(topic))
        elif message.retain:  # It is from before this connection.
            return
        elif message.topic.endswith("/press"):
            self._press()
        elif message.payload == WHO_IS_THERE:
            self._send_retained()
            client.publish(message.topic, self._identity)
        elif message.payload != self._identity.encode():
            self._complain(_shared_topic(self._settings))

    def _complain(self, trouble: str) -> None:
        if trouble != self.trouble:
            log.warning("%s", trouble)
        self.trouble = trouble


def _event_type(result: Result) -> str | None:
    if result.status is Status.OK:
        return "days" if result.pair() else "roll"
    return result.status if result.status in (Status.START_OVER, Status.REFUSED) else None


def probe(settings: Settings, identity: str) -> str:
    """Connect once, and return a message if that works. Otherwise raise HardwareError with the cause."""
    client, codes, broker = _client(settings, ""), [], _broker(settings)
    client.on_connect = lambda _client, _data, _flags, code, *_: codes.append(code)
    topic, heard = f"{settings.mqtt_topic}/device", set()
    client.on_message = lambda _client, _data, message: heard.add(message.payload)
    try:
        client.connect(settings.mqtt_host, _port(settings), ANSWER_WITHIN_S)
        until_s = time.monotonic() + ANSWER_WITHIN_S
        while not codes and time.monotonic() < until_s and client.loop(0.1) == 0:
            pass
        client.subscribe(topic)
        client.publish(topic, WHO_IS_THERE)
        until_s = time.monotonic() + DEVICES_ANSWER_WITHIN_S
        while codes and time.monotonic() < until_s and client.loop(0.1) == 0:
            pass
        client.disconnect()
    except socket.gaierror as error:
        raise HardwareError(f"{broker} has a name that cannot be found. Check mqtt.host.") from error
    except ssl.SSLCertVerificationError as error:
        raise HardwareError(
            f"{broker} has a certificate that is not trusted: {error.verify_message}."
        ) from error
    except OSError as error:
        fix = "Check that it is running, and mqtt.port and mqtt.tls"
        raise HardwareError(f"{broker} cannot be reached: {cause(error)}. {fix}.") from error
    if not codes:
        raise HardwareError(f"{broker} does not answer in MQTT. Check mqtt.port and mqtt.tls.")
    if codes[0] != 0:
        raise HardwareError(_refusal(settings, codes[0]))
    if heard - {WHO_IS_THERE, identity.encode()}:
        raise HardwareError(_shared_topic(settings))
    return f"{broker} accepts this device."


def _shared_topic(settings: Settings) -> str:
    return f'Another Bluesday uses the MQTT topic "{settings.mqtt_topic}" too. Give each its own mqtt.topic.'


def _client(settings: Settings, name: str) -> Any:
    version = [paho.CallbackAPIVersion.VERSION2] if hasattr(paho, "CallbackAPIVersion") else []
    client = paho.Client(*version, client_id=name)  # type: ignore[misc]
    if settings.mqtt_username:
        client.username_pw_set(settings.mqtt_username, settings.mqtt_password or None)
    if settings.mqtt_tls:
        context = ssl.create_default_context()
        # From Python 3.13 this flag is on, and refuses an authority made by Mosquitto's own recipe.
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
        client.tls_set_context(context)
    return client


def _port(settings: Settings) -> int:
    return settings.mqtt_port or (8883 if settings.mqtt_tls else 1883)


def _broker(settings: Settings) -> str:
    return f"The MQTT broker at {settings.mqtt_host}, port {_port(settings)},"


def _refusal(settings: Settings, code: Any) -> str:
    why = str(paho.connack_string(code) if isinstance(code, int) else code).rstrip(".")
    return f"{_broker(settings)} refuses this device ({why}). Check mqtt.username and mqtt.password."
