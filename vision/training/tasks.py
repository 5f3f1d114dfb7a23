"""The batches that each network trains on, and its losses."""

import math
from typing import Protocol

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from vision.media.pixels import BEYOND, Array, Frame, scaled
from vision.scenes.randomness import Rng, pick, spread
from vision.stages import detect, prediction
from vision.stages.network import prepared
from vision.training.labels import BORDERLINE, DIE, LEAST_VISIBLE, NO_VALUE, SIDE_PX, UNKNOWN_COLOUR, is_blank
from vision.training.networks import Classifier, Detector
from vision.training.pool import Pool


class Task(Protocol):
    @property
    def network(self) -> nn.Module: ...

    def losses(self, step: int) -> dict[str, Tensor]:
        """The losses on a new batch."""


def _batch(frames: list[Frame]) -> Tensor:
    pixels = torch.from_numpy(np.stack([prepared(frame) for frame in frames]))
    return pixels.contiguous(memory_format=torch.channels_last)


def _colour_jitter(frame: Frame, rng: Rng) -> Frame:
    """The same scene from a slightly different camera."""
    gains = np.exp(rng.normal(0, 0.035, 3) + rng.normal(-0.03, 0.12))
    frame = cv2.transform(frame, np.column_stack([np.diag(gains), np.full(3, rng.normal(0, 4))]))
    tones = 255 * np.linspace(0, 1, 256) ** spread(rng, 0.8, 1.25)
    return cv2.LUT(frame, np.rint(tones).astype(np.uint8))


class DetectorTask:
    """Tiles of scenes, shrunk as the search shrinks them."""

    TILE_PX = 96
    BATCH = 32

    def __init__(self, samples: Array, rng: Rng) -> None:
        self.network = Detector()
        self._frames, self._dice, self._rng = samples["frame"], np.array(samples["dice"]), rng
        self._partial = np.array(samples["partial"])
        self._pool = Pool(np.full(len(samples), 0.8), least=0.2)

    def losses(self, step: int) -> dict[str, Tensor]:
        chosen = self._pool.draw(self.BATCH, self._rng)
        # The coarsest levels of the search are tiny pictures that are mostly border.
        tile_px = pick(self._rng, {self.TILE_PX: 10, 48: 1.3, 32: 1})
        tiles, maps = zip(*(self._tile(index, tile_px) for index in chosen), strict=True)
        heat, counted, placed, place = torch.split(torch.from_numpy(np.stack(maps)), [1, 1, 1, 3], 1)
        outputs = functional.pixel_shuffle(self.network(_batch(list(tiles))).float(), 2)
        score = outputs[:, :1]
        miss = _cross_entropy(score, heat)
        # A missed die costs more than a false one, which the classifier can dismiss.
        miss = (miss * (score.sigmoid() - heat).square() * counted * (1 + heat / 2)).sum((1, 2, 3))
        self._pool.record(chosen, (miss.detach() / 2.5).clamp(max=1).numpy())
        off = (functional.smooth_l1_loss(outputs[:, 1:], place, reduction="none", beta=0.05) * placed).sum()
        return {"heat": miss.mean(), "place": 2 * off / (placed.sum() + 1)}

    def _tile(self, index: int, tile_px: int) -> tuple[Frame, Array]:
        rng, dice = self._rng, self._dice[index]
        dice = dice[dice["size"] > 0]
        size = float(dice["size"].mean()) if len(dice) else spread(rng, 14, 40)
        if tile_px < self.TILE_PX and rng.random() < 0.6:
            scale = tile_px / SIDE_PX * rng.uniform(1, 1.3)
        elif rng.random() < (0.7 if size > 60 else 0.12):
            scale = spread(rng, 0.25, 1.6)
        else:
            scale = min(1.3, spread(rng, detect.SMALLEST_PX - 1, detect.LARGEST_PX) / size)
        frame = scaled(np.asarray(self._frames[index]), scale)
        side = frame.shape[0]
        x, y, sizes = (dice[field] * side / SIDE_PX for field in ("x", "y", "size"))
        if rng.random() < 0.5:
            frame, x = cv2.flip(frame, 1), side - x
        if rng.random() < 0.4:
            frame, x, y = cv2.transpose(frame), y, x
        if rng.random() < 0.2:
            frame = frame[..., rng.permutation(3)]
        left, top = rng.integers(max(0, side - tile_px) + 1, size=2)
        tile = np.ascontiguousarray(frame[top : top + tile_px, left : left + tile_px])
        spare = tile_px - tile.shape[0]
        shift, fill = int(rng.integers(spare + 1)), cv2.mean(tile) if rng.random() < 0.5 else (BEYOND,) * 3
        tile = cv2.copyMakeBorder(tile, *(shift, spare - shift) * 2, cv2.BORDER_CONSTANT, value=fill)
        places = np.column_stack([x - left + shift, y - top + shift, sizes, dice["visible"]])
        return _colour_jitter(tile, rng), self._maps(tile_px, places, partial=self._partial[index])

    def _maps(self, tile_px: int, places: Array, *, partial: bool) -> Array:
        """Heat, where heat counts, where place counts, then the three planes of place."""
        cells = tile_px // detect.CELL_PX
        down, across = (np.indices((cells, cells), np.float32) + 0.5) * detect.CELL_PX
        maps = np.zeros((6, cells, cells), np.float32)
        maps[1] = not partial
        for x, y, size, share in places.tolist():
            outside = max(-x, -y, x - tile_px, y - tile_px)
            if outside > size or not detect.SMALLEST_PX * 0.6 < size < detect.LARGEST_PX * 1.5:
                continue
            away = np.hypot(across - x, down - y)
            in_range = detect.SMALLEST_PX * 0.88 < size < detect.LARGEST_PX * 1.12
            if not in_range or share < LEAST_VISIBLE or outside > 0:
                maps[1, away < size * 0.55] = 0
                continue
            away = np.maximum(away - away.min(), 0)
            maps[1, away < size * 0.5] = 1
            maps[0] = np.maximum(maps[0], np.exp(-0.5 * (away / (0.13 * size + 0.6)) ** 2))
            near = away < 0.22 * size
            maps[2, near] = 1
            maps[3, near] = (x - across[near]) / detect.USUAL_PX
            maps[4, near] = (y - down[near]) / detect.USUAL_PX
            maps[5, near] = math.log(size / detect.USUAL_PX)
        return maps


class ClassifierTask:
    """Crops of dice, and of everything that the detector might take for one."""

    BATCH = 96
    DICE = 62
    # How many spots that are no die each scene offers, beside its decoys.
    BLANKS = 6
    # At first, a crop that goes very badly is of a kind that is still to be learnt. After this many steps it
    # is more likely one that nobody could read, and to insist on those makes the network doubt plain dice.
    TRUSTING_STEPS = 4000

    def __init__(self, samples: Array, false_finds: Array, rng: Rng) -> None:
        """For each scene, `false_finds` has rows of x, y, size and how badly an earlier reader was fooled."""
        self.network = Classifier()
        self._frames, self._dice, self._rng = samples["frame"], np.array(samples["dice"]), rng
        self._shown = np.argwhere((self._dice["size"] > 0) & (self._dice["visible"] > LEAST_VISIBLE))
        blanks = self._find_blanks(np.array(samples["decoys"]), np.array(samples["partial"]))
        found = np.nonzero(false_finds[..., 2])
        self._blanks = np.vstack([blanks, np.column_stack([found[0], false_finds[found][:, :3]])])
        self._die_pool = Pool(np.full(len(self._shown), 0.6), least=0.15)
        self._blank_pool = Pool(np.append(np.full(len(blanks), 0.03), false_finds[found][:, 3]), least=0.015)

    def _find_blanks(self, decoys: Array, partial: Array) -> Array:
        """Rows of scene, x, y and size: decoys, bare table, single pips, groups of dice, whole scenes."""
        rng, scenes = self._rng, len(decoys)
        spots = rng.uniform(4, SIDE_PX - 4, (scenes, self.BLANKS, 3))
        spots[..., 2] = np.exp(rng.uniform(math.log(13), math.log(200), (scenes, self.BLANKS)))
        for slot, (low, high) in enumerate([(0.2, 0.5), (1.9, 3.2)]):
            die = self._dice[:, slot]
            near = (
                np.column_stack([die["x"], die["y"]]) + rng.normal(0, 0.4, (scenes, 2)) * die["size"][:, None]
            )
            beside = np.column_stack([near, die["size"] * rng.uniform(low, high, scenes)])
            spots[:, slot] = np.where(beside[:, 2:] > 8, beside, spots[:, slot])
        spots[:, 2] = rng.normal(SIDE_PX / 2, 8, (scenes, 3)) * (
            1,
            1,
            1.7,
        )  # A tray's dice can pass for pips.
        spots = np.concatenate([spots, decoys, decoys * (1, 1, 0.75)], 1)
        blank = np.nonzero(is_blank(spots, self._dice[:, None]) & ~partial[:, None])
        return np.column_stack([blank[0], spots[blank]])

    def losses(self, step: int) -> dict[str, Tensor]:
        picks = (
            self._die_pool.draw(self.DICE, self._rng),
            self._blank_pool.draw(self.BATCH - self.DICE, self._rng),
        )
        crops, dice = zip(*(self._die_crop(*self._shown[i]) for i in picks[0]), strict=True)
        blanks = [self._blank_crop(*self._blanks[i]) for i in picks[1]]
        outputs, pips = (t.float() for t in self.network.with_pips(_batch([*crops, *blanks])))
        labels = np.concatenate(dice)
        truth = {name: torch.from_numpy(labels[name].copy()) for name in DIE.names or ()}

        kinds = functional.pad(truth["kind"].long(), (0, len(blanks)), value=prediction.NO_DIE)
        logs = outputs[:, prediction.KINDS].log_softmax(1)
        exact = -logs.gather(1, kinds.clamp(min=0)[:, None])[:, 0]
        miss = torch.where(kinds == BORDERLINE, -logs[:, 1:].logsumexp(1), exact)
        miss = torch.where(kinds == NO_VALUE, -logs[:, prediction.UNREADABLE :].logsumexp(1), miss)
        miss, felt = _without_hopeless(miss) if step > self.TRUSTING_STEPS else (miss, miss.clamp(max=1))
        self._die_pool.record(picks[0], felt[: self.DICE].detach().numpy())
        self._blank_pool.record(picks[1], felt[self.DICE :].detach().numpy())

        # Clutter must be taught not to spin as well, or a coin is waited for.
        spinning = functional.pad(truth["spins"].float(), (0, len(blanks)))
        spins_miss = _cross_entropy(outputs[:, prediction.SPINS], spinning)

        outputs, pips = outputs[: self.DICE], pips[: self.DICE]
        rendered = 1 - truth["real"].float()
        readable = ((truth["kind"] > 0) & (truth["kind"] != prediction.UNREADABLE)).float() * rendered
        place = torch.stack([truth["x"], truth["y"], truth["size"]], 1)
        off = functional.smooth_l1_loss(
            outputs[:, prediction.PLACE], place, beta=0.05, reduction="none"
        ).mean(1)
        leans, spins = (truth["lean"] > 0).float(), truth["spins"].float()
        whole = (truth["visible"] > 0.8).float()
        # Only the nearest rival counts, or a die that shows two faces would be taught their mean: flat.
        slant = (
            (outputs[:, None, prediction.SLANT] - truth["rivals"]).square().sum(2).add(0.002).sqrt().amin(1)
        )
        colour = functional.cross_entropy(
            outputs[:, prediction.HUES], truth["colour"].long(), ignore_index=UNKNOWN_COLOUR
        )
        return {
            "kind": miss.mean(),
            "colour": 0.25 * colour,
            "place": 2 * (off * (0.3 + 0.7 * rendered)).mean(),
            "slant": 1.3 * (slant * torch.maximum(readable, leans * whole * (1 - spins))).mean(),
            "leans": 0.3 * (_cross_entropy(outputs[:, prediction.LEANS], leans) * whole * (1 - spins)).mean(),
            "spins": 0.45 * spins_miss.mean(),
            "pips": 8
            * (_cross_entropy(pips, _pip_maps(truth["pips"], pips.shape[1])).mean((1, 2)) * readable).mean(),
        }

    def _die_crop(self, scene: int, slot: int) -> tuple[Frame, Array]:
        """A loosely aimed crop, and the die's label in shares of the size aimed at."""
        rng, label = self._rng, self._dice[scene, slot : slot + 1].copy()
        die, slack = label[0], 2 if rng.random() < 0.2 else 1
        x, y = (die["x"], die["y"]) + np.clip(rng.normal(0, 0.06 * slack, 2), -0.28, 0.28) * die["size"]
        size = float(die["size"] * math.exp(np.clip(rng.normal(0, 0.1 * slack), -0.4, 0.4)))
        if np.hypot(*die["slant"]) > 0.5 and rng.random() < 0.12:
            # Aimed at a side face, as if that were a die seen from above. It must aim again.
            x, y = (x, y) - die["slant"] * die["size"] * rng.uniform(0.2, 0.5)
            size *= rng.uniform(0.75, 1)
        left, top, side = prediction.window(x, y, size)
        crop = prediction.crop(np.asarray(self._frames[scene]), x, y, size)
        x, y, size = left + side / 2, top + side / 2, side / prediction.CROP_WIDTHS
        if rng.random() < 0.1:
            _crop_closely(crop, (die["x"] - x) / size, (die["y"] - y) / size, die["size"] / size, rng)
        if rng.random() < 0.15:
            crop, die["colour"] = np.ascontiguousarray(crop[..., rng.permutation(3)]), UNKNOWN_COLOUR
        turn = np.eye(2)
        if rng.random() < 0.5:
            crop, turn = cv2.flip(crop, 1), np.diag([-1.0, 1])
        if np.hypot(*die["slant"]) < 0.55 and not die["real"]:
            for _ in range(rng.integers(4)):
                crop, turn = cv2.rotate(crop, cv2.ROTATE_90_CLOCKWISE), np.array([[0, -1], [1, 0]]) @ turn
        die["x"], die["y"] = turn @ (die["x"] - x, die["y"] - y) / size
        die["size"] = math.log(die["size"] / size)
        die["slant"], die["rivals"] = turn @ die["slant"], die["rivals"] @ turn.T
        die["pips"] = (die["pips"] - (x, y)) @ turn.T / size
        return _colour_jitter(crop, rng), label

    def _blank_crop(self, scene: float, x: float, y: float, size: float) -> Frame:
        rng = self._rng
        x, y = rng.normal((x, y), 0.05 * size)
        size *= spread(rng, 0.88, 1.12)
        crop = prediction.crop(np.asarray(self._frames[int(scene)]), x, y, size)
        if rng.random() < 0.1:  # As if the frame ended here, or anything at its edge would pass for a die.
            crop[round(len(crop) * rng.uniform(0.38, 0.7)) :] = BEYOND
        elif rng.random() < 0.1:
            _crop_closely(crop, 0, 0, 1, rng)
        if rng.random() < 0.5:
            crop = crop[:, ::-1]
        if rng.random() < 0.25:
            crop = crop[..., rng.permutation(3)]
        return _colour_jitter(np.ascontiguousarray(np.rot90(crop, int(rng.integers(4)))), rng)


def _without_hopeless(miss: Tensor) -> tuple[Tensor, Tensor]:
    """From cross-entropies: losses that level off, and a worth from 0 to 1 that peaks at an even chance.

    The loss is Zhang and Sabuncu's generalised cross-entropy (2018), with q = 1/4.
    """
    chance = torch.exp(-miss)
    return 4 * (1 - torch.exp(-miss / 4)), 4 * chance * (1 - chance)


def _crop_closely(crop: Frame, x: float, y: float, size: float, rng: Rng) -> None:
    """As if the frame ended just beside the die, on any of its sides. The place is in shares of the aim."""
    for turns, centre in enumerate((y, -x, -y, x)):
        if rng.random() < 0.7:
            edge = 0.5 + (centre - size * rng.uniform(0.5, 0.8)) / prediction.CROP_WIDTHS
            np.rot90(crop, turns)[: max(0, round(edge * len(crop)))] = BEYOND


def _cross_entropy(scores: Tensor, truth: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(scores, truth, reduction="none")


def _pip_maps(pips: Tensor, cells: int) -> Tensor:
    steps = ((torch.arange(cells) + 0.5) / cells - 0.5) * prediction.CROP_WIDTHS
    across, down = (
        torch.exp((-0.5 * ((steps - pips[..., i, None]) / 0.065) ** 2).clamp(min=-20)) for i in (0, 1)
    )
    return (down[..., :, None] * across[..., None, :]).amax(1)
