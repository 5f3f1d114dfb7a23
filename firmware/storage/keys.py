"""The panel's token and the feed's key, and the record that keeps a revoked one from coming back."""

import hashlib
import re
import secrets
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from firmware.errors import InputError
from firmware.storage import database, history
from firmware.storage.files import OWNER_ONLY, Home, load_json, read_text, save, save_json

VERSION = 1
KEY_BYTES = 18


class PastKeys(NamedTuple):
    """The keys that a device had before its current ones, each as its SHA-256."""

    replaced: frozenset[str] = frozenset()  # By a restore, so undoing that brings them back.
    revoked: frozenset[str] = frozenset()


def load_token(path: Path) -> str:
    """The secret in a link. Deleting its file makes a new one."""
    return _stored_key(path) or _new_key(path)


def revoke_keys(home: Home) -> None:
    """Replace both keys. No key that this device has had will work on it again."""
    past = _past_keys_of(home)
    _save_past_keys(home, PastKeys(revoked=past.revoked | past.replaced | _digests(home)))
    for path in (home.feed_key, home.token):
        _new_key(path)


def changes_the_token(new: Home, home: Home) -> bool:
    """Whether the phones that are in now must be let in again, if these files are restored."""
    return _stored_key(home.token) not in (None, _keys_after(new, home, may_change=True)[new.token])


def settle_keys(new: Home, home: Home, *, may_change: bool) -> None:
    """Give a restore's files the keys that are to work after it, and both devices' records."""
    for path, key in _keys_after(new, home, may_change=may_change).items():
        if key:
            save(path, f"{key}\n".encode(), mode=OWNER_ONLY)
        else:
            path.unlink(missing_ok=True)
    past = _past_keys_of(new, home)
    replaced = (past.replaced | _digests(home)) - _digests(new) - past.revoked
    if replaced or past.revoked:
        _save_past_keys(new, PastKeys(replaced, past.revoked))


def read_past_keys(path: Path) -> PastKeys:
    def parse(stored: Any) -> PastKeys:
        return PastKeys(*(frozenset(map(str, stored[name])) for name in PastKeys._fields))

    return load_json(path, VERSION, parse) if path.exists() else PastKeys()


def _keys_after(new: Home, home: Home, *, may_change: bool) -> dict[Path, str | None]:
    """Another card's keys carry on, unless they were revoked there or here. Or else this one's stay."""
    try:
        read_past_keys(home.past_keys)
    except InputError:  # Any key may have been revoked.
        may_change = False
    # A key that was deleted by hand, or replaced by an earlier release, is in no record.
    is_from_here = (identity := _identity(home)) is not None and identity == _identity(new)
    revoked, keys = _past_keys_of(new, home).revoked, {}
    for staged, current in ((new.token, home.token), (new.feed_key, home.feed_key)):
        offered, own = _stored_key(staged) if may_change else None, _stored_key(current)
        candidates = (own, offered) if is_from_here else (offered, own)
        fresh = own and secrets.token_urlsafe(KEY_BYTES)
        keys[staged] = next((key for key in candidates if key and _digest(key) not in revoked), fresh)
    return keys


def _past_keys_of(*homes: Home) -> PastKeys:
    """All that their records have. A damaged one must not keep anyone from being shut out."""
    past = PastKeys()
    for home in homes:
        with suppress(InputError):
            more = read_past_keys(home.past_keys)
            past = PastKeys(past.replaced | more.replaced, past.revoked | more.revoked)
    return past


def _save_past_keys(home: Home, past: PastKeys) -> None:
    stored = {"replaced": sorted(past.replaced), "revoked": sorted(past.revoked)}
    save_json(home.past_keys, VERSION, stored, indent=2, mode=OWNER_ONLY)


def _stored_key(path: Path) -> str | None:
    key = read_text(path).strip() if path.exists() else ""
    return key if re.fullmatch(r"[\w-]{20,}", key, re.ASCII) else None


def _new_key(path: Path) -> str:
    key = secrets.token_urlsafe(KEY_BYTES)
    save(path, f"{key}\n".encode(), mode=OWNER_ONLY)
    return key


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()


def _digests(home: Home) -> frozenset[str]:
    return frozenset(_digest(key) for path in (home.token, home.feed_key) if (key := _stored_key(path)))


def _identity(home: Home) -> str | None:
    """The random name that a history gets as it begins."""
    with suppress(InputError), database.reading(home.history) as db:
        return history.note(db, "identity") if db else None
    return None
