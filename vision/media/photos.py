"""Decodes photos as people really save them. OpenCV would decode half a JPEG without complaint."""

import io
import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np
from PIL import Image, ImageOps, PngImagePlugin, UnidentifiedImageError
from PIL.JpegImagePlugin import JpegImageFile
from PIL.TiffImagePlugin import TILELENGTH, TILEWIDTH, TiffImageFile

from vision.errors import InputError, cause
from vision.media import memory
from vision.media.pixels import Frame

MOST_PIXELS, LONGEST_SIDE_PX = 120_000_000, 65_535
LONGER_SIDE_PX = 1600
# Beside JPEG and HEIC.
FORMATS = ["PNG", "WEBP", "BMP", "TIFF", "GIF", "PPM"]
SUFFIXES = {".jpg", ".jpeg", ".png", ".webp", ".bmp", ".tif", ".tiff", ".gif", ".ppm", ".heic", ".heif"}
HEIC_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"mif1", b"msf1")
# The marker, length and number of components that open such a scan (ITU T.81, B.2.3).
SCAN_OF_THREE_COLOURS, SCAN_HEADER_BYTES = b"\xff\xda\x00\x0c\x03", 14
# The most memory that decoding takes for each pixel, whatever the file's depth and transparency.
BYTES_PER_PIXEL = {"JPEG": 10, "PNG": 17, "BMP": 17, "GIF": 17, "PPM": 17, "TIFF": 26, "WEBP": 26, "HEIF": 26}

# Pillow's own limit would warn about photos that ours admits.
Image.MAX_IMAGE_PIXELS = None
# And it would unpack 64 MB of comments from a small PNG.
PngImagePlugin.MAX_TEXT_MEMORY = 8_000_000


@dataclass(frozen=True)
class Photo:
    frame: Frame
    scale: float  # Pixels of the upright original for each of the frame's.
    comment: str = ""

    @property
    def is_grey(self) -> bool:
        return bool(np.ptp(self.frame[::3, ::3], axis=2).max() <= 2)


class NoPhotoError(InputError):
    """The file is in none of the formats for photos."""


class HeicError(InputError):
    """The photo is HEIC, and nothing here can decode that."""


class _Jpeg(JpegImageFile):
    """Pillow 9.4 reads the EXIF block as it opens a JPEG, and gives up on the pixels if that is damaged."""

    def getexif(self) -> Image.Exif:
        try:
            return super().getexif()
        except Exception:
            return Image.Exif()


def open_photo(path: Path) -> Photo:
    try:
        with path.open("rb") as file, memory.shortage_explained(str(path)):
            return decode_photo(file if file.seekable() else io.BytesIO(file.read()), str(path))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {cause(error)}.") from error


def decode_photo(file: BinaryIO, name: str, most_bytes: int | None = None) -> Photo:
    """A photo is refused from its header if it needs more memory than is free, or could pass `most_bytes`."""
    # Pillow gives a GIF its memory as it opens it, before the size can be checked.
    if file.read(3) == b"GIF" and most_bytes is not None:
        raise InputError(f"{name} is a GIF. Send it as JPEG or PNG.")
    file.seek(0)
    with opened(file, name) as image:
        width, height = image.size
        if width * height > MOST_PIXELS or max(width, height) > LONGEST_SIDE_PX:
            raise InputError(
                f"{name} is {width}x{height}, over the limit of {MOST_PIXELS // 10**6} megapixels "
                f"or {LONGEST_SIDE_PX:,} pixels a side. Shrink it."
            )
        shrink = max(
            1, max(width, height) / (LONGER_SIDE_PX if most_bytes is None else LONGER_SIDE_PX * 2 / 3)
        )
        image.draft(None, (math.ceil(width / shrink), math.ceil(height / shrink)))
        needed_bytes = _needed_bytes(image, file, width * height)
        if most_bytes is not None and needed_bytes > most_bytes:
            raise InputError(
                f"{name} is {width}x{height}: too many megapixels for this device, in that format. "
                f"Shrink it to {LONGER_SIDE_PX} pixels a side, or send it as an ordinary JPEG."
            )
        memory.require(name, (width, height), needed_bytes)
        image.load()
        small, comment = _plain(image), image.info.get("comment")
        small.thumbnail((LONGER_SIDE_PX, LONGER_SIDE_PX), Image.Resampling.BOX)
        return Photo(
            cv2.cvtColor(np.asarray(_upright(small, image)), cv2.COLOR_RGB2BGR),
            max(width, height) / max(small.size),
            comment.decode(errors="replace") if isinstance(comment, bytes) else "",
        )


@contextmanager
def opened(file: BinaryIO, name: str) -> Iterator[Image.Image]:
    """A photo with only its header read. Whatever goes wrong with it becomes an InputError."""
    head = file.read(12)
    if not head:
        raise InputError(f"{name} is empty.")
    formats = _heic(name) if head[4:8] == b"ftyp" and head[8:12] in HEIC_BRANDS else FORMATS
    try:
        with warnings.catch_warnings(), memory.shortage_explained(name):
            warnings.simplefilter("ignore")  # Damaged EXIF is no reason to refuse the pixels.
            file.seek(0)
            with (
                _Jpeg(file)
                if head.startswith(b"\xff\xd8\xff")
                else Image.open(file, formats=formats) as image
            ):
                yield image
    except InputError:
        raise
    except UnidentifiedImageError as error:
        raise NoPhotoError(
            f"{name} is not a photo that I can read. Use JPEG, PNG, WebP, BMP or TIFF."
        ) from error
    except Exception as error:  # Pillow's decoders raise nearly every type.
        raise InputError(f"{name} is cut short or damaged: {cause(error).strip()}.") from error


def _heic(name: str) -> list[str]:
    try:
        from pillow_heif import register_heif_opener
    except ImportError as error:
        raise HeicError(
            f"{name} is a HEIC photo. On a Pi, make a JPEG of it with heif-convert (sudo apt install "
            "libheif-examples). On a laptop, add the heic extra: pip install '.[heic]' in your clone."
        ) from error
    register_heif_opener()
    return ["HEIF"]


def _needed_bytes(image: Image.Image, file: BinaryIO, full_pixels: int) -> int:
    """The most memory that decoding could take. A JPEG may already be set to decode at a smaller size."""
    pixels = image.width * image.height
    if isinstance(image, TiffImageFile):  # A tile can be larger than the picture.
        pixels = max(pixels, int(image.tag_v2.get(TILEWIDTH, 0)) * int(image.tag_v2.get(TILELENGTH, 0)))
    scans = _scan_bytes(image, file, full_pixels) if isinstance(image, JpegImageFile) else 0
    return BYTES_PER_PIXEL[str(image.format)] * pixels + scans


def _scan_bytes(image: JpegImageFile, file: BinaryIO, full_pixels: int) -> int:
    """A JPEG that comes in several scans keeps two bytes for each sample of the whole picture."""
    samples = [across * down for _, across, down, _ in image.layer]
    return 0 if _is_one_scan(image, file) else 2 * full_pixels * sum(samples) // max(1, *samples)


def _is_one_scan(image: JpegImageFile, file: BinaryIO) -> bool:
    """Whether a JPEG's first scan holds all of its colours in full, as a camera writes them.

    Pillow does not say, but it stops reading a header just after that of the first scan.
    """
    file.seek(max(0, file.tell() - SCAN_HEADER_BYTES))
    all_colours = file.read(SCAN_HEADER_BYTES).startswith(SCAN_OF_THREE_COLOURS)
    grey = len(image.layer) == 1
    return (grey or (all_colours and len(image.layer) == 3)) and not image.info.get("progressive")


def _upright(small: Image.Image, original: Image.Image) -> Image.Image:
    """The shrunk photo, turned as the original's EXIF says. Turning the original would copy all of it."""
    if original.format == "TIFF":  # Pillow turned it as it loaded it.
        return small
    small.info = original.info
    try:
        return ImageOps.exif_transpose(small) or small
    except Exception:  # Its EXIF block is damaged, but its pixels are whole.
        return small


def _plain(image: Image.Image) -> Image.Image:
    """The image as 8-bit RGB, with white behind anything transparent."""
    if image.mode.startswith("I") or image.mode == "F":
        levels = np.asarray(image)
        full = next((top for top in (1, 255) if levels.max() <= top), 65535)
        image = Image.fromarray(cv2.convertScaleAbs(levels.astype(np.float32), alpha=255 / full))
    if image.mode in ("RGBA", "LA", "PA") or "transparency" in image.info:
        image = image.convert("RGBA")
        white = Image.new("RGB", image.size, "white")
        white.paste(image, mask=image)
        return white
    return image if image.mode == "RGB" else image.convert("RGB")


def jpeg(frame: Frame, quality: int = 95, comment: str = "") -> bytes:
    picture = Image.fromarray(cv2.cvtColor(frame, cv2.COLOR_BGR2RGB))
    picture.save(file := io.BytesIO(), "JPEG", quality=quality, comment=comment.encode())
    return file.getvalue()
