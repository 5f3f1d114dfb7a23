"""The routes that give a backup, restore one, and undo that. Each can say first what it would do."""

import json
import shutil
import threading
from functools import partial
from tempfile import TemporaryFile

from flask import Flask, Response, abort, jsonify, request

from firmware.app import Device
from firmware.core.commands import Restart
from firmware.devices.cameras import is_a_camera
from firmware.panel.guard import Keys, give_token
from firmware.panel.json_api import Json, carry_out, one_at_a_time, posts
from firmware.storage.backup import SETTINGS, make_backup
from firmware.storage.files import Home
from firmware.storage.restoring import Staged, kept_folders, preview, put_in_place, staged, was_undone
from firmware.storage.settings import lacks_password, usable_settings

RESTORE = "/api/backup/restore"
MAX_BYTES = 30_000_000
TOO_LARGE = (
    f"That file is over {MAX_BYTES // 10**6} MB. A backup that large must be restored on the Pi itself."
)
NAMES_A_FILE = "That backup's camera is a file, which the panel may not set. Restore it on the Pi itself."
LACKS_THE_UNSAVED = "It lacks what the device has not been able to save yet."
HAS_A_MISTAKE = "The settings have a mistake. They are in the backup all the same."


def restore_view(home: Home) -> Json:
    """What the last restore has left for the page to offer."""
    kept = kept_folders(home)
    way_back = None if not kept else "redo" if was_undone(kept[-1]) else "undo"
    return {"way_back": way_back, "lacks_password": lacks_password(home)}


def add_backups(app: Flask, device: Device, keys: Keys) -> None:
    home = device.home
    alone = partial(one_at_a_time, threading.Lock(), "Another backup is being made or restored.")

    def swap_in(new: Staged, *, only_preview: bool, confirmed: bool) -> Response:
        """Another card's backup brings its own token, and the phone that sent it gets that.

        Where no token was shown, the keys stay: whoever sent the backup knows those in it.
        """
        if only_preview:
            return jsonify(status="ok", message=preview(new.files, home, keep_keys=not keys.token))
        put = partial(put_in_place, new, home, keep_panel=True, keep_keys=not keys.token)
        with keys.lock:
            carry_out(device, Restart(put, afresh=True, confirmed=confirmed))
            keys.load()
        response = jsonify(status="ok")
        if keys.token:
            give_token(response, keys.token)
        return response

    @app.get("/api/backup.zip")
    def download_backup() -> Response:
        with alone():
            made = make_backup(home, with_password=False, with_keys=keys.token is not None)
        faults = [HAS_A_MISTAKE if name == SETTINGS else why for name, why in made.faults.items()]
        if device.loop.snapshot.state.not_saved:
            faults.append(LACKS_THE_UNSAVED)
        headers = {
            "Content-Disposition": "attachment; filename=bluesday-backup.zip",
            "X-Faults": json.dumps(faults),
        }
        return Response(made.content, mimetype="application/zip", headers=headers)

    @app.post(RESTORE)
    def restore_backup() -> Response:
        if (request.content_length or 0) > MAX_BYTES:
            abort(413, TOO_LARGE)
        only_preview, confirmed = (request.args.get(name) == "true" for name in ("preview", "confirmed"))
        with alone(), TemporaryFile() as upload:
            shutil.copyfileobj(request.stream, upload)
            with staged(upload, "That file", home) as new:
                camera = usable_settings(new.files)[0].camera
                if not is_a_camera(camera) and camera != usable_settings(home)[0].camera:
                    abort(400, NAMES_A_FILE)
                return swap_in(new, only_preview=only_preview, confirmed=confirmed)

    def go_back(way: str, preview: bool = False, confirmed: bool = False) -> Response:
        with alone():
            if restore_view(home)["way_back"] != way:
                abort(400, f"There is no restore to {way}.")
            with staged(kept := kept_folders(home)[-1], kept.name, home) as old:
                return swap_in(old, only_preview=preview, confirmed=confirmed)

    for way in ("undo", "redo"):
        posts(app, device)(f"backup/{way}")(partial(go_back, way))
