"""This machine's names and addresses, and the links by which the panel is reached there."""

import ipaddress
import re
import socket
from pathlib import Path

import ifaddr

from firmware.storage.keys import load_token

FEED = "/calendar.ics"
# What home routers put after a machine's name. Nobody can register a name under any of them.
HOME_DOMAINS = ("local", "lan", "home", "home.arpa", "internal", "localdomain", "fritz.box")


def token_for(host: str, path: Path) -> str | None:
    """The token that a panel on this address asks for."""
    return None if is_loopback(host) else load_token(path)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def own_addresses() -> list[str]:
    ips = (ip.ip for adapter in ifaddr.get_adapters() for ip in adapter.ips)
    return [ip if isinstance(ip, str) else ip[0] for ip in ips]  # IPv6 comes with its flow and scope.


def local_name() -> str:
    return socket.gethostname().lower().partition(".")[0] + ".local"


def is_own_host(header: str, listening_on: str) -> bool:
    """Whether a Host header names this machine. Another name may be a site that rebinds its DNS."""
    parts = re.fullmatch(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+?)\.?)(?::[0-9]+)?", header.lower())
    if parts is None:
        return False
    name = parts[1] or parts[2]
    own = local_name().removesuffix(".local")
    names = {socket.gethostname().lower(), listening_on.lower(), own, *(f"{own}.{d}" for d in HOME_DOMAINS)}
    renamed = re.fullmatch(rf"{re.escape(own)}-[0-9]{{1,3}}\.local", name)  # By mDNS, if the name was taken.
    return bool(is_loopback(name) or name in names or renamed or name in own_addresses())


def links(host: str, port: int, token: str | None) -> list[str]:
    hosts = [host]
    if host in ("0.0.0.0", "::"):
        hosts = [local_name(), *(a for a in own_addresses() if "." in a and not is_loopback(a))]
    return [
        f"http://{f'[{h}]' if ':' in h else h}:{port}/{f'?token={token}' if token else ''}" for h in hosts
    ]


def feed_path(key: str | None) -> str:
    return f"{FEED}?key={key}" if key else FEED
