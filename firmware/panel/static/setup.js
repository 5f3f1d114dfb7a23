// The camera and its calibration, in an owner's words.

import { onState, send } from "./device.js";
import { confirmed } from "./dialogs.js";
import { byId, setText } from "./dom.js";
import { showNews } from "./messages.js";
import { disableBecause, onTap } from "./taps.js";
import { focusScore } from "./tray.js";

// The scores below which the reader calls a picture soft, and refuses it.
const SOFT = 30;
const BLURRED = 24;
const CALIBRATION_TAKES_S = 30;
let calibrating = false;

function showChip(id, text, kind = "") {
  setText(byId(id), text);
  byId(id).className = `chip ${kind}`;
}

function focusInWords(view) {
  if (!view || focusScore === null) return ["No picture", "poor"];
  if (focusScore >= SOFT) return ["Sharp", "good"];
  if (!view.dice.length && !view.doubts.length) return ["No dice in sight"];
  return [focusScore < BLURRED ? "Blurred" : "A little soft", "poor"];
}

function calibrationInWords(view) {
  if (calibrating) return ["Calibrating…"];
  if (!view) return ["No picture"];
  const { flat, throws, throws_needed: needed } = view.learnt;
  if (flat) return [view.calibrated ? "Calibrated" : "Learnt", "good"];
  return [throws ? `${throws} of ${needed} throws` : "Not yet"];
}

function learntInWords({ throws, die_px: width, flat, pair, floor, landings }) {
  const known = [
    width && `that a die is ${width} pixels wide`,
    flat && "how a flat die looks",
    pair && `your ${pair.join(" and ")} dice`,
    floor && "the empty floor",
    landings && "where dice come to lie",
  ].filter(Boolean);
  if (!known.length) return "";
  const from = throws > 1 ? `After ${throws} throws it` : "It";
  return `${from} knows ${new Intl.ListFormat("en-GB").format(known)}.`;
}

onState(({ view, camera_fault: fault }) => {
  setText(byId("camera-fault"), fault ?? "");
  showChip("focus", ...focusInWords(view));
  showChip("calibrated", ...calibrationInWords(view));
  showChip("area-state", !view ? "No picture" : String(view.tray) === "0,0,1,1" ? "Whole picture" : "Part of it");
  byId("sharpness").value = focusScore ?? 0;
  const noPicture = !view && "There is no picture from the camera.";
  disableBecause(byId("set-area"), noPicture);
  disableBecause(byId("usual-area"), noPicture || (!view.own_tray && "No tray area has been set here."));
  disableBecause(byId("forget"), noPicture || (!view.calibrated && !view.learnt.throws && "Nothing has been calibrated or learnt yet."));
  setText(byId("learnt"), view ? learntInWords(view.learnt) : "");
});

onTap(byId("calibrate"), async () => {
  calibrating = true;
  const { message } = await send("calibrate", {}, CALIBRATION_TAKES_S).finally(() => (calibrating = false));
  showNews(message);
});
onTap(byId("forget"), async () => {
  if (await confirmed("Forget the calibration?", "What was learnt from play goes too. The tray area is kept, and the rest is learnt again as you play.", "Forget")) {
    showNews((await send("forget")).message);
  }
});
onTap(byId("usual-area"), async () => showNews((await send("tray", { area: null })).message));
