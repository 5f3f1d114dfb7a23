"""Who may use the panel. It shows a camera in someone's home."""

import ipaddress
import re
import socket
import threading
from pathlib import Path

import ifaddr

from firmware.storage.files import Home
from firmware.storage.keys import load_token, revoke_keys

FEED = "/calendar.ics"
# What home routers put after a machine's name. Nobody can register a name under any of them.
HOME_DOMAINS = ("local", "lan", "home", "home.arpa", "internal", "localdomain", "fritz.box")


class Keys:
    """The panel's token and the feed's key. A panel that only this machine can reach has neither."""

    def __init__(self, home: Home, token: str | None) -> None:
        self._home, self.token = home, token
        self.feed = load_token(home.feed_key) if token else None
        self.lock = threading.Lock()  # Held while they are changed or given out.

    def replace(self) -> None:
        try:
            revoke_keys(self._home)
        finally:
            self.load()

    def load(self) -> None:
        """Take up the files' keys, which may have changed."""
        if self.token:
            self.token, self.feed = load_token(self._home.token), load_token(self._home.feed_key)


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
