"""A file that is too large for the machine is refused for that reason."""

import builtins
import io
import math
import subprocess
import sys
from unittest.mock import MagicMock

import av
import cv2
import numpy as np
import pytest
from PIL import Image

from tests.samples import ROOT, fixture, write_video
from vision.errors import InputError
from vision.media import memory
from vision.media.photos import decode_photo

LIMITS = "Max data size  unlimited  unlimited  bytes\nMax address space  {0}  {0}  bytes\n"


@pytest.fixture
def machine(monkeypatch, tmp_path):
    """Gives the machine this much free memory. The program has 100 MB of addresses in use."""
    (tmp_path / "proc/self").mkdir(parents=True)
    monkeypatch.setattr(memory, "PROC", proc := tmp_path / "proc")

    def have(free_mb, ulimit="unlimited"):
        (proc / "meminfo").write_text(f"MemFree: 1 kB\nMemAvailable: {free_mb * 10**6 // 1024} kB\n")
        (proc / "self/status").write_text(f"VmPeak: 999999 kB\nVmSize:\t {10**8 // 1024} kB\n")
        (proc / "self/limits").write_text(LIMITS.format(ulimit))

    return have


@pytest.mark.parametrize(("ulimit", "free_mb"), [("unlimited", 200), (10**9, 200), (150 * 10**6, 50), (1, 0)])
def test_free_memory_is_the_machines_or_what_ulimit_leaves(machine, ulimit, free_mb):
    assert memory.free_bytes() == math.inf
    machine(200, ulimit)
    assert memory.free_bytes() == pytest.approx(free_mb * 10**6, abs=2000)


@pytest.mark.parametrize(
    ("mode", "options", "needed_mb"),
    [
        ("RGB", {"format": "JPEG"}, 20),
        ("L", {"format": "JPEG"}, 20),
        ("RGB", {"format": "JPEG", "progressive": True}, 26),
        ("RGBA", {"format": "PNG"}, 34),
        ("RGB", {"format": "BMP"}, 34),
        ("RGB", {"format": "PPM"}, 34),
        ("P", {"format": "GIF"}, 34),
        ("CMYK", {"format": "TIFF"}, 52),
        ("RGBA", {"format": "WEBP", "method": 0}, 52),
    ],
)
def test_a_photo_is_read_only_if_it_fits(machine, mode, options, needed_mb):
    Image.new(mode, (2000, 1000)).save(file := io.BytesIO(), **options)
    machine(needed_mb - 1)
    with pytest.raises(
        InputError, match=f"not enough memory for a: at 2000x1000 it needs about {needed_mb} MB"
    ):
        decode_photo(io.BytesIO(file.getvalue()), "a")
    machine(needed_mb + 1)
    assert decode_photo(io.BytesIO(file.getvalue()), "a").frame.shape == (800, 1600, 3)


@pytest.fixture
def video(tmp_path):
    return write_video(tmp_path / "a.avi", [np.zeros((720, 1280, 3), np.uint8)] * 2)


def test_a_video_that_does_not_fit_is_refused_and_the_batch_goes_on(machine, bluesday, video):
    machine(10)
    ran = bluesday("read", "--json", video, fixture("roll-3-5"))
    assert (ran.status, [got["status"] for got in ran.json]) == (2, ["error", "ok"])
    assert f"not enough memory for {video}: at 1280x720 it needs about 13 MB" in ran.err


@pytest.mark.parametrize(
    ("part", "error"),
    [
        ("av.open", av.error.MemoryError(12, "Cannot allocate memory")),
        ("av.open", av.error.BlockingIOError(11, "Resource temporarily unavailable")),
        ("numpy.rot90", MemoryError()),
        ("cv2.resize", cv2.error("error: (-4:Insufficient memory) Failed to allocate 6220800 bytes")),
    ],
)
def test_memory_that_runs_out_in_a_video_is_named(bluesday, monkeypatch, video, part, error):
    monkeypatch.setattr(part, MagicMock(side_effect=error))
    ran = bluesday("read", video)
    assert (ran.status, "not enough memory" in ran.err) == (2, True)


def test_so_is_a_video_decoder_with_no_room_to_load(bluesday, monkeypatch, video):
    def load(name, *rest, usual=builtins.__import__, **named):
        if name == "av":
            raise ImportError("libdav1d.so.7: failed to map segment from shared object")
        return usual(name, *rest, **named)

    monkeypatch.setattr(builtins, "__import__", load)
    assert "not enough memory" in bluesday("read", video).err


def test_a_files_name_is_not_taken_for_the_reason(bluesday, tmp_path):
    (path := tmp_path / "memory.jpg").write_bytes(fixture("roll-3-5").read_bytes()[:6000])
    ran = bluesday("read", path, tmp_path / "memory.mp4")
    assert ("cut short" in ran.err, "No such file" in ran.err, "not enough" in ran.err) == (True, True, False)


def test_a_video_with_no_decoder_is_an_error_though_it_has_no_size(bluesday, video):
    video.write_bytes(video.read_bytes().replace(b"MJPG", b"QQQQ"))
    ran = bluesday("read", video)
    assert (ran.status, "a codec that I cannot decode" in ran.err) == (2, True)


UNDER_ULIMIT = """
import resource, sys
import vision.reader, vision.media.videos
from firmware.cli import main
in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + 300 * 10**6,) * 2)
sys.exit(main(["read", sys.argv[1]]))
"""


@pytest.mark.slow
def test_108_progressive_megapixels_under_a_real_limit_are_not_called_damaged(need, tmp_path):
    need(sys.platform == "linux", "needs Linux")
    Image.new("RGB", (12000, 9000)).save(path := tmp_path / "a.jpg", progressive=True)
    ran = subprocess.run([sys.executable, "-c", UNDER_ULIMIT, path], cwd=ROOT, capture_output=True, text=True)
    assert (ran.returncode, "at 12000x9000 it needs about 392 MB" in ran.stderr) == (2, True)
