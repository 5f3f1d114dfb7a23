"""What building the kernel and the disk share: commands, Debian's packages and the cache."""

import hashlib
import shutil
import subprocess
import tempfile
from pathlib import Path

from tests.samples import ROOT

HERE = Path(__file__).parent
CACHE = ROOT / "build/virtual-pi"


def run(*command, statuses=(0,), **options):
    """The output of a command that must end with one of these statuses."""
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False, **options)
    if done.returncode not in statuses:
        raise RuntimeError(f"{' '.join(done.args)} failed:\n{done.stdout[-3000:]}{done.stderr[-3000:]}")
    return done.stdout


def download(packages, folder):
    """Fetch Debian's packages through the host's apt."""
    folder.mkdir(parents=True, exist_ok=True)
    run("apt-get", "download", *packages, cwd=folder)
    return sorted(folder.glob("*.deb"))


def write(path, text, mode=0o644):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(mode)


def cached(name, recipe, build):
    """The folder that `build(folder, scratch)` fills. It is built again when the `recipe` text changes."""
    folder = CACHE / f"{name}-{hashlib.sha256(recipe.encode()).hexdigest()[:12]}"
    if not folder.exists():
        for stale in CACHE.glob(f"{name}-*"):
            shutil.rmtree(stale)
        (draft := folder.with_suffix(".new")).mkdir(parents=True)
        with tempfile.TemporaryDirectory(prefix="virtual-pi-") as scratch:
            Path(scratch).chmod(0o755)  # apt downloads as a user of its own.
            build(draft, Path(scratch))
        draft.rename(folder)
    return folder
