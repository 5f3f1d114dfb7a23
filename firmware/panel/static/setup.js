// The camera and its calibration, in an owner's words.

import { onState, send } from "./device.js";
import { confirmed } from "./dialogs.js";
import { byId, setText } from "./dom.js";
import { showNews } from "./messages.js";
import { onTap } from "./taps.js";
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
  return view.calibrated ? ["Calibrated", "good"] : ["Not yet"];
}

onState(({ view, camera_fault: fault }) => {
  setText(byId("camera-fault"), fault ?? "");
  showChip("focus", ...focusInWords(view));
  showChip("calibrated", ...calibrationInWords(view));
  showChip("area-state", !view ? "No picture" : String(view.tray) === "0,0,1,1" ? "Whole picture" : "Part of it");
  byId("sharpness").value = focusScore ?? 0;
  byId("set-area").disabled = !view;
  byId("usual-area").disabled = !view?.own_tray;
  byId("forget").disabled = !view?.calibrated;
});

onTap(byId("calibrate"), async () => {
  calibrating = true;
  const { message } = await send("calibrate", {}, CALIBRATION_TAKES_S).finally(() => (calibrating = false));
  showNews(message);
});
onTap(byId("forget"), async () => {
  if (await confirmed("Forget the calibration?", "The tray area is kept. You can calibrate again at any time.", "Forget")) {
    showNews((await send("forget")).message);
  }
});
onTap(byId("usual-area"), async () => showNews((await send("tray", { area: null })).message));
