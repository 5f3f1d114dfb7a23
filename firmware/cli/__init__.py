"""The `bluesday` command. Each subcommand is a function of its name, loaded only when it is asked for."""

import io
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from firmware.cli.arguments import parser
from firmware.cli.console import Console
from firmware.cli.options import ready_home
from firmware.errors import BluesdayError, InputError, cause
from firmware.storage import clock
from firmware.storage.files import Home
from firmware.storage.settings import usable_settings

# The subcommands that share the module of another.
MODULES = {
    "plan": "days",
    "read": "photos",
    "odds": "yahtzee",
    "restore": "backup",
    "report": "doctor",
}


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    closed = [name for name in ("stdin", "stdout", "stderr") if getattr(sys, name) is None]
    for name in closed:
        setattr(sys, name, open(os.devnull, "r+"))  # noqa: SIM115 (it stays open, as the stream would)
    # OpenCV and FFmpeg would print their own versions of errors that we explain.
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    logging.basicConfig(format="bluesday: %(message)s")
    logging.getLogger("libav").setLevel(logging.CRITICAL + 1)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    console = Console(as_json="--json" in argv)
    try:
        clock.use_zone(usable_settings(Home.find())[0].time_zone)
        args = parser().parse_args(argv)
        if args.command is None:
            parser().print_help(sys.stderr)
            return 2
        if "stdout" in closed and args.command != "run":
            raise InputError("Standard output is closed, so there is nowhere to answer.")
        ready_home()
        module = import_module(f"firmware.cli.{MODULES.get(args.command, args.command)}")
        getattr(module, args.command)(args, console)
        sys.stdout.flush()
    except BluesdayError as error:
        console.error(error)
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        if error.filename is None:  # Standard output is gone or full; Python would try it again at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        if not isinstance(error, BrokenPipeError):
            console.error(InputError(f"Cannot use {error.filename or 'the output'}: {cause(error)}."))
    return console.status
