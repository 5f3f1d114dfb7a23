import os
import shutil
import struct
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from PIL import Image

from tests.samples import picture
from vision.errors import InputError
from vision.media.videos import is_video, timed_frames

KINDS = {"a.mp4": "mpeg4", "a.avi": "mjpeg", "a.mkv": "mpeg4", "a.mov": "mpeg4"}


def scenes():
    return [cv2.resize(picture(name), (256, 192)) for name in ("roll-3-5", "roll-2-2")]


def write(path, frames, codec="mpeg4", sound_s=0):
    options = {"movflags": "faststart"} if path.suffix in (".mp4", ".mov") else {}
    with av.open(str(path), "w", options=options) as video:
        stream = video.add_stream(codec, 10, width=frames[0].shape[1], height=frames[0].shape[0])
        stream.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        stream.codec_context.gop_size, stream.bit_rate = 1, 2_000_000
        sound = video.add_stream("aac", 8000, layout="mono") if sound_s else None
        for number, pixels in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(pixels, "bgr24")
            frame.pts, frame.time_base = number, Fraction(1, 10)
            video.mux(stream.encode(frame))
        video.mux(stream.encode())
        if sound:
            silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000 * sound_s), np.float32), "fltp", "mono")
            silence.sample_rate, silence.pts = 8000, 0
            video.mux([*sound.encode(silence), *sound.encode()])
    return path


def throws(ran):
    return [sorted(die["value"] for die in got["dice"]) for got in ran.json if got["status"] == "ok"]


@pytest.mark.slow
@pytest.mark.parametrize("name", KINDS)
def test_a_whole_video_gives_each_throw_and_a_cut_one_says_so_after_those_it_has(bluesday, tmp_path, name):
    first, second = scenes()
    path = write(tmp_path / name, [first] * 42 + [second] * 6, KINDS[name])
    ran = bluesday("read", "--json", path)
    assert (ran.status, throws(ran), 4.2 < ran.json[1]["at_s"] < 4.8) == (0, [[3, 5], [2, 2]], True)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 5 // 6])
    ran = bluesday("read", "--json", path)
    assert (ran.status, throws(ran), "cut short" in ran.err) == (2, [[3, 5]], True)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_sound_that_outlasts_the_pictures_is_no_cut(tmp_path, name):
    assert len(list(timed_frames(write(tmp_path / name, scenes() * 3, sound_s=4)))) == 6


@pytest.mark.parametrize(("matrix", "turns"), [((0, 1, -1, 0), -1), ((0, -1, 1, 0), 1), ((-1, 0, 0, -1), 2)])
def test_a_rotation_tag_is_obeyed(tmp_path, matrix, turns):
    """ISO 14496-12 maps (x, y) to (ax + cy, bx + dy), with y down. So the first turns x to y: clockwise."""
    content = bytearray(write(path := tmp_path / "a.mp4", scenes()[:1] * 2).read_bytes())
    a, b, c, d = (part << 16 for part in matrix)
    struct.pack_into(">5i", content, content.index(b"tkhd") + 44, a, b, 0, c, d)
    path.write_bytes(content)
    assert np.abs(next(timed_frames(path))[0].astype(int) - np.rot90(scenes()[0], turns)).mean() < 5


@pytest.mark.slow
@pytest.mark.parametrize("name", ["a.gif", "a.png", "a.mjpeg", "a.mjpg"])
def test_an_animation_or_raw_mjpeg_is_a_video(bluesday, tmp_path, name):
    first, second = (Image.fromarray(scene[..., ::-1]) for scene in scenes())
    if "mjp" in name:
        (tmp_path / name).write_bytes(b"".join(cv2.imencode(".jpg", s)[1].tobytes() * 15 for s in scenes()))
    else:
        first.save(tmp_path / name, save_all=True, append_images=[second], duration=1000)
    assert throws(bluesday("read", "--json", tmp_path / name)) == [[3, 5], [2, 2]]


@pytest.mark.parametrize("name", [b"caf\xe9.mp4", b"a:b %d.mp4", b"no-ending", b"really-a-video.jpg"])
def test_a_videos_name_does_not_matter(bluesday, tmp_path, name):
    path = shutil.move(write(tmp_path / "a.mp4", scenes()[:1] * 6), tmp_path / os.fsdecode(name))
    assert throws(bluesday("read", "--json", path)) == [[3, 5]]


def test_a_still_gif_is_a_photo_and_a_playlist_is_nothing(tmp_path):
    Image.new("P", (8, 8)).save(tmp_path / "a.gif")
    assert not is_video(tmp_path / "a.gif")
    write(tmp_path / "a.mp4", scenes())
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile a.mp4\n")
    with pytest.raises(InputError, match="no photo or video"):
        next(timed_frames(tmp_path / "list.mp4"))
