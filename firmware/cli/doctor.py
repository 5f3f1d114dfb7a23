"""`bluesday doctor` and `bluesday report`"""

import sys
from argparse import Namespace

from firmware.cli.console import Console
from firmware.cli.options import become_the_owner, overridden, settings_for
from firmware.devices.network import links
from firmware.doctor import Health, findings
from firmware.errors import InputError
from firmware.storage.files import Home, save
from firmware.storage.keys import load_token
from firmware.storage.locks import running_device
from firmware.storage.report import is_report, make_report
from firmware.storage.settings import usable_settings


def doctor(args: Namespace, console: Console) -> None:
    become_the_owner()
    home = Home.find()
    if args.link:
        running = running_device(home.running)
        links_here = links(
            "0.0.0.0", (running and running.port) or settings_for(args).port, load_token(home.token)
        )
        for link in links_here:
            console.say({"link": link}, link)
        console.show_qr(links_here)
        return
    settings = overridden(usable_settings(home)[0], args)
    for finding in findings(home, settings, _ask if sys.stdin.isatty() else None):
        console.at_least(finding.exit_status)
        mark = "FAIL" if finding.status is Health.FAILED else finding.status
        console.say(finding.to_json(), f"{mark:8}{finding.check:13}{finding.message}")


def report(args: Namespace, console: Console) -> None:
    become_the_owner()
    if args.file.is_file() and args.file.stat().st_size and not is_report(args.file):
        raise InputError(f"{args.file} is there already, and is not a report. Choose another name.")
    home = Home.find()
    checks = (finding.to_json() for finding in findings(home, usable_settings(home)[0]))
    save(args.file, make_report(home, checks, pictures=args.pictures), mode=0o600)
    pictures = "the last refused frames" if args.pictures else "no pictures"
    message = f"Wrote the report. It holds {pictures} and no secrets, and lists what it does hold."
    console.say({"status": "ok", "message": message}, message, args.file)


def _ask(question: str) -> str:
    print(f"{'':21}{question} ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower()
