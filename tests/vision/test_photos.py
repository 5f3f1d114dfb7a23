import io
import shutil
import struct
import sys
import zlib
from contextlib import nullcontext
from unittest.mock import MagicMock

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from firmware.errors import InputError
from firmware.panel.uploads import MAX_DECODED_BYTES
from tests.samples import DAYS, fixture, picture
from vision.media.photos import decode_photo, open_photo

ROLL = fixture("roll-3-5")
SAVES = {
    "progressive.jpg": lambda image, path: image.save(path, progressive=True),
    "cmyk.jpg": lambda image, path: image.convert("CMYK").save(path, quality=90),
    "alpha.png": lambda image, path: image.convert("RGBA").save(path),
    "palette.png": lambda image, path: image.quantize().save(path),
    "deep.png": lambda _, path: cv2.imwrite(str(path), picture("roll-3-5").astype(np.uint16) * 257),
    "a.webp": Image.Image.save,
    "a.bmp": Image.Image.save,
    "a.tiff": Image.Image.save,
    "CAPITALS.JPG": Image.Image.save,
    "really-a-png.jpg": lambda image, path: image.save(path, "PNG"),
    "really-a-jpeg.mp4": lambda image, path: image.save(path, "JPEG"),
    "dés jetés 1.jpg": Image.Image.save,
}


@pytest.mark.parametrize("name", SAVES)
def test_any_usual_way_of_saving_gives_the_same_answer(bluesday, tmp_path, name):
    SAVES[name](Image.open(ROLL), tmp_path / name)
    assert bluesday("days", "--json", tmp_path / name).json[0]["days"] == DAYS[3, 5]
    assert bluesday("read", tmp_path / name).status == 0


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("kind", ["jpg", "tiff", "webp"])
def test_exif_rotation_is_undone(tmp_path, orientation, kind):
    exif, path = Image.Exif(), tmp_path / f"turned.{kind}"
    exif[0x0112] = orientation
    Image.open(ROLL).save(path, exif=exif)
    # EXIF 2.3 names, for each orientation, the sides of the picture on which row 0 and column 0 lie.
    frame = picture("roll-3-5")
    frame = frame.transpose(1, 0, 2) if orientation > 4 else frame
    upright = frame[:: -1 if orientation in (3, 4, 7, 8) else 1, :: -1 if orientation in (2, 3, 6, 7) else 1]
    assert np.abs(open_photo(path).frame.astype(int) - upright).mean() < 3


@given(st.integers(0, 60), st.binary(max_size=12), st.sampled_from(["JPEG", "PNG", "WEBP"]))
def test_damaged_exif_does_not_spoil_whole_pixels(keep, rubbish, kind):
    exif = Image.Exif()
    exif.update({0x0112: 1, 0x010F: "A maker", 0x011A: 72.0})
    Image.new("RGB", (8, 8)).save(file := io.BytesIO(), kind, exif=exif.tobytes()[:keep] + rubbish)
    content = file.getvalue()
    if kind == "JPEG":  # As cameras write it, with no JFIF block before the EXIF.
        content = content[:2] + content[20:]
    assert decode_photo(io.BytesIO(content), "a").frame.shape == (8, 8, 3)


def test_running_out_of_memory_is_one_photos_error(bluesday, monkeypatch):
    thumbnail = MagicMock(side_effect=[MemoryError, None])
    monkeypatch.setattr(Image.Image, "thumbnail", thumbnail)
    ran = bluesday("read", "--json", ROLL, ROLL)
    assert ([got["status"] for got in ran.json], "not enough memory" in ran.err) == (["error", "ok"], True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "size", "fits"),
    [
        ("PNG", (1, 15_000_000), False),
        ("WEBP", (2000, 2000), False),
        ("PNG", (1600, 1600), True),
        ("JPEG", (4000, 3000), True),
    ],
)
def test_an_upload_that_could_fill_the_memory_is_refused_from_its_header(kind, size, fits):
    Image.new("1" if kind == "PNG" else "RGB", size).save(file := io.BytesIO(), kind, method=0)
    with nullcontext() if fits else pytest.raises(InputError, match="Shrink it"):
        decode_photo(io.BytesIO(file.getvalue()), "a", MAX_DECODED_BYTES)


def test_a_jpeg_that_comes_in_several_scans_is_held_to_a_lower_limit():
    def saved(**options):
        Image.new("RGB", (4032, 3024)).save(file := io.BytesIO(), "JPEG", subsampling=0, **options)
        return file.getvalue()

    whole = saved()
    assert decode_photo(io.BytesIO(whole), "a", MAX_DECODED_BYTES).frame.shape == (1200, 1600, 3)
    before, _, scan = whole.partition(b"\xff\xda")
    one_colour_first = before + b"\xff\xda\x00\x08\x01\x01\x00\x00\x3f\x00" + scan[12:]
    for content in (saved(progressive=True), one_colour_first):
        with pytest.raises(InputError, match="Shrink it"):
            decode_photo(io.BytesIO(content), "a", MAX_DECODED_BYTES)


def test_an_uploaded_gif_is_refused_unopened():
    with pytest.raises(InputError, match="is a GIF"):
        decode_photo(io.BytesIO(b"GIF89a\xff\xff\xff\xff"), "a", MAX_DECODED_BYTES)


def test_places_are_in_the_pixels_of_a_large_original(bluesday, tmp_path):
    Image.open(ROLL).resize((512 * 8, 384 * 8), Image.Resampling.BILINEAR).save(tmp_path / "large.jpg")
    small, large = (got["dice"] for got in bluesday("read", "--json", ROLL, tmp_path / "large.jpg").json)
    assert np.allclose(
        [[d["x"], d["y"], d["size"]] for d in small],
        [[d["x"] / 8, d["y"] / 8, d["size"] / 8] for d in large],
        atol=4,
    )


@pytest.mark.parametrize("depth", [np.uint8, np.uint16])
def test_a_grey_photo_is_read_but_gives_no_days(bluesday, tmp_path, depth):
    grey = cv2.cvtColor(picture("roll-3-5"), cv2.COLOR_BGR2GRAY).astype(depth) * depth(
        np.iinfo(depth).max // 255
    )
    cv2.imwrite(str(path := tmp_path / "grey.png"), grey)
    assert sorted(die["value"] for die in bluesday("read", "--json", path).json[0]["dice"]) == [3, 5]
    assert "cannot tell the colours" in bluesday("days", path).out


def test_heic_works_with_the_extra(bluesday, tmp_path):
    pytest.importorskip("pillow_heif", reason="needs the heic extra").from_pillow(Image.open(ROLL)).save(
        tmp_path / "a.heic"
    )
    assert bluesday("days", "--json", tmp_path / "a.heic").json[0]["days"] == DAYS[3, 5]


def test_without_the_extra_the_message_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(InputError, match=r"\[heic\]"):
        decode_photo(io.BytesIO(b"\0\0\0\x18ftypheic" + bytes(100)), "a.heic")


def test_a_batch_goes_on_past_bad_files(bluesday, tmp_path):
    for name, content in {"a.jpg": b"", "b.jpg": ROLL.read_bytes()[:6000], "c.jpg": b"dear diary"}.items():
        (tmp_path / name).write_bytes(content)
    shutil.copy(ROLL, tmp_path / "d.jpg")
    ran = bluesday("read", "--json", tmp_path, tmp_path / "missing.jpg")
    assert (ran.status, [got["status"] for got in ran.json]) == (2, ["error"] * 3 + ["ok", "error"])
    for line, why in zip(
        ran.err.splitlines(), ["empty", "cut short", "not a photo", "No such file"], strict=True
    ):
        assert why in line


@pytest.mark.parametrize(("size", "why"), [((12000, 9000), "cut short"), ((12000, 10001), "120 megapixels")])
def test_the_pixel_limit_comes_from_the_header_and_admits_108_megapixels(size, why):
    header = b"IHDR" + struct.pack(">IIBBBBB", *size, 1, 0, 0, 0, 0)
    file = b"\x89PNG\r\n\x1a\n\0\0\0\x0d" + header + struct.pack(">I", zlib.crc32(header)) + b"\0\0\1\0IDAT"
    with pytest.raises(InputError, match=why):
        decode_photo(io.BytesIO(file), "huge.png")


@pytest.mark.slow
@given(st.sampled_from(["JPEG", "PNG", "WEBP", "BMP", "TIFF"]), st.floats(0, 0.9))
def test_a_file_cut_short_anywhere_is_an_error(kind, share):
    Image.open(ROLL).resize((96, 72)).save(file := io.BytesIO(), kind)
    with pytest.raises(InputError):
        decode_photo(io.BytesIO(file.getvalue()[: int(file.tell() * share)]), "short")
