"""The retained messages by which Home Assistant discovers the device."""

import json
import re
from contextlib import suppress
from importlib.metadata import version

from firmware.core.plans import WEEK_NAMES
from firmware.storage.files import JSON_DAMAGE

# Each device has one such entry. It names the device's topic, and as its serial number its identity.
BUTTONS = "homeassistant/button/+/press/config"
EVENT_TYPES = ["days", "start_over", "roll", "refused"]
DAYS_OR_NONE = "{{ value_json.days | join(', ') or 'No plan' }}"


def topic_announced_by(serial: str, button: bytes) -> str | None:
    """The topic in a button's entry, if this device wrote that."""
    with suppress(*JSON_DAMAGE):
        entry = json.loads(button)
        if entry["device"]["serial_number"] == serial:
            return str(entry["command_topic"].removesuffix("/press"))
    return None


def discovery(topic: str, serial: str) -> dict[str, str]:
    """The payload for each topic. The device is known by its own topic, so a new Pi can take its place."""
    identity = "bluesday_" + re.sub(r"[^A-Za-z0-9]", lambda other: f"_{ord(other[0]):x}_", topic)
    device = {
        "identifiers": [identity],
        "name": "Bluesday" if topic == "bluesday" else f"Bluesday {topic}",
        "model": "Dice reader",
        "serial_number": serial,
        "sw_version": version("bluesday"),
    }
    entities: dict[tuple[str, str], dict[str, object]] = {
        ("sensor", "days"): {
            "name": "Days",
            "icon": "mdi:calendar-week",
            "state_topic": f"{topic}/coming",
            "value_template": DAYS_OR_NONE,
            "json_attributes_topic": f"{topic}/coming",
        },
        **{
            ("sensor", f"{name}_week"): {
                "name": f"{name.capitalize()} week",
                "icon": "mdi:calendar-week",
                "state_topic": f"{topic}/{name}_week",
                "value_template": DAYS_OR_NONE,
                "json_attributes_topic": f"{topic}/{name}_week",
            }
            for name in WEEK_NAMES
        },
        ("sensor", "next_date"): {
            "name": "Next chosen date",
            "device_class": "date",
            "state_topic": f"{topic}/next_date",
        },
        ("binary_sensor", "today"): {
            "name": "Today is a chosen day",
            "icon": "mdi:calendar-check",
            "state_topic": f"{topic}/today",
        },
        ("sensor", "dice"): {
            "name": "Last dice",
            "icon": "mdi:dice-multiple",
            "state_topic": f"{topic}/dice",
            "value_template": "{{ value[:255] }}",  # A longer state is an error there.
        },
        ("event", "roll"): {
            "name": "Dice rolled",
            "icon": "mdi:dice-multiple",
            "state_topic": f"{topic}/roll",
            "event_types": ["roll"],
        },
        ("sensor", "status"): {
            "name": "Status",
            "device_class": "enum",
            "options": ["ready", "refused", "fault"],
            "state_topic": f"{topic}/status",
            "value_template": "{{ value_json.status }}",
            "json_attributes_topic": f"{topic}/status",
        },
        ("event", "attempt"): {
            "name": "Dice read",
            "icon": "mdi:dice-5",
            "state_topic": f"{topic}/event",
            "event_types": EVENT_TYPES,
        },
        ("button", "press"): {
            "name": "Read the dice",
            "icon": "mdi:dice-5",
            "command_topic": f"{topic}/press",
        },
    }
    common = {"device": device, "availability_topic": f"{topic}/availability"}
    return {
        f"homeassistant/{kind}/{identity}/{name}/config": json.dumps(
            {**config, **common, "unique_id": f"{identity}_{name}"}
        )
        for (kind, name), config in entities.items()
    }
