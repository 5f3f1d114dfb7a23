"""The routes that give a backup, restore one, and undo that."""

import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from tempfile import TemporaryFile

from flask import Flask, Response, abort, jsonify, request

from firmware.app import Device
from firmware.core.commands import Restart
from firmware.panel.access import Keys, load_token
from firmware.panel.guard import give_token
from firmware.panel.json_api import carry_out, posts
from firmware.panel.setup import is_a_camera
from firmware.storage.backup import make_backup
from firmware.storage.files import Home
from firmware.storage.restoring import kept_folders, put_in_place, staged
from firmware.storage.settings import load_settings, usable_settings

RESTORE = "/api/backup/restore"
MAX_BYTES = 30_000_000
TOO_LARGE = f"That file is over {MAX_BYTES // 10**6} MB. A backup that large needs `bluesday restore`."
NAMES_A_FILE = "That backup's camera is a file, which the panel may not set. Use `bluesday restore`."


def add_backups(app: Flask, device: Device, keys: Keys) -> None:
    home, lock = device.home, threading.Lock()

    @contextmanager
    def one_at_a_time() -> Iterator[None]:
        if not lock.acquire(blocking=False):
            abort(429, "Another backup is being made or restored. Try again in a moment.")
        try:
            yield
        finally:
            lock.release()

    def swap_in(new: Home, *, confirmed: bool) -> Response:
        """The backup brings its own token, and the phone that sent it gets that."""
        carry_out(device, Restart(partial(put_in_place, new, home), afresh=True, confirmed=confirmed))
        response = jsonify(status="ok")
        if keys.token:
            give_token(response, load_token(home.token))
        return response

    @app.get("/api/backup.zip")
    def download_backup() -> Response:
        with one_at_a_time():
            headers = {"Content-Disposition": "attachment; filename=bluesday-backup.zip"}
            return Response(make_backup(home), mimetype="application/zip", headers=headers)

    @app.post(RESTORE)
    def restore_backup() -> Response:
        if (request.content_length or 0) > MAX_BYTES:
            abort(413, TOO_LARGE)
        with one_at_a_time(), TemporaryFile() as upload:
            shutil.copyfileobj(request.stream, upload)
            with staged(upload, "That file", home) as new:
                camera = load_settings(new).camera
                if not is_a_camera(camera) and camera != usable_settings(home)[0].camera:
                    abort(400, NAMES_A_FILE)
                return swap_in(new, confirmed=request.args.get("confirmed") == "true")

    @posts(app, device)("backup/undo")
    def undo_restore(confirmed: bool = False) -> Response:
        if not (kept := kept_folders(home)):
            abort(400, "Nothing has been restored.")
        with one_at_a_time(), staged(kept[-1], kept[-1].name, home) as old:
            return swap_in(old, confirmed=confirmed)
