"""The real command in a process of its own, and its panel as a script sees it."""

import json
import re
import subprocess
import sys
import urllib.error
import urllib.request
from contextlib import contextmanager, suppress

from tests.samples import ROOT, eventually


class Service:
    def __init__(self, process, link):
        self.process, self.link = process, link

    def fetch(self, route, data=None):
        """The status and the bytes of the answer."""
        try:
            with urllib.request.urlopen(f"{self.link}api/{route}", data, timeout=30) as response:
                return response.status, response.read()
        except urllib.error.HTTPError as refusal:
            with refusal:
                return refusal.code, refusal.read()

    def state(self):
        with suppress(OSError):
            return json.loads(self.fetch("state")[1])
        return {}

    def until(self, condition):
        return eventually(lambda: (state := self.state()) and condition(state) and state)

    def press(self):
        attempt = self.state()["attempt"]
        self.fetch("press", b"{}")
        return self.until(lambda state: state["attempt"] > attempt and state["look"] != "reading")

    def reopen(self, route, body=None):
        """Gives a command after which the device starts afresh, and then its new state."""
        run = self.state()["run"]
        status, said = self.fetch(route, body if isinstance(body, bytes) else json.dumps(body or {}).encode())
        assert status < 300, said
        return self.until(lambda state: state["run"] != run)


@contextmanager
def service(*flags):
    command = [
        sys.executable,
        "-m",
        "firmware",
        "run",
        "--no-gpio",
        "--panel",
        "--port",
        "0",
        *map(str, flags),
    ]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=ROOT, text=True, **pipes) as process:
        try:
            yield Service(
                process, next(it[0] for line in process.stdout if (it := re.search(r"http\S+", line)))
            )
        finally:
            process.terminate()
