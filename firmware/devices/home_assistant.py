"""The retained messages by which Home Assistant discovers the device."""

import json
import re
from importlib.metadata import version

from firmware.core.plans import WEEK_NAMES


def discovery(topic: str) -> dict[str, str]:
    """The payload for each topic. The device is known by its own topic, so a new Pi can take its place."""
    identity = "bluesday_" + re.sub(r"[^A-Za-z0-9]", lambda other: f"_{ord(other[0]):x}_", topic)
    device = {
        "identifiers": [identity],
        "name": "Bluesday" if topic == "bluesday" else f"Bluesday {topic}",
        "model": "Dice reader",
        "sw_version": version("bluesday"),
    }
    entities: dict[tuple[str, str], dict[str, object]] = {
        ("sensor", "days"): {
            "name": "Days",
            "icon": "mdi:calendar-week",
            "state_topic": f"{topic}/week",
            "value_template": "{{ value_json.days | join(', ') or 'None' }}",
            "json_attributes_topic": f"{topic}/week",
        },
        **{
            ("sensor", f"{name}_week"): {
                "name": f"{name.capitalize()} week",
                "icon": "mdi:calendar-week",
                "state_topic": f"{topic}/{name}_week",
                "value_template": "{{ value_json.days | join(', ') or 'None' }}",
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
