// Choosing the tray area. It is a draft until it is saved.

import { send, state } from "./device.js";
import { openDialog } from "./dialogs.js";
import { byId, make } from "./dom.js";
import { blaming, clearMessage, showNews } from "./messages.js";
import { fillSlots, openPage } from "./pages.js";
import { onTap } from "./taps.js";
import { areaPath, pointAt } from "./tray.js";

const dialog = byId("area");
const tray = byId("tray");
const edges = [...dialog.querySelectorAll("input")];
const draft = make("path", { class: "draft" });
let dragFrom = null;

const typedArea = () => edges.map((edge) => edge.value / 100);

function drawDraft() {
  clearMessage();
  draft.setAttribute("d", areaPath(typedArea()));
  byId("outlines").append(draft);
}

function typeArea(area) {
  edges.forEach((edge, i) => (edge.value = Math.round(area[i] * 100)));
  drawDraft();
}

function shareAt(event) {
  const { x, y } = pointAt(event);
  return [x / state.view.width, y / state.view.height].map((share) => Math.min(1, Math.max(0, share)));
}

byId("set-area").onclick = () => {
  fillSlots(dialog);
  typeArea(state.view.tray);
  openDialog(dialog);
};
dialog.onclose = () => {
  draft.remove();
  fillSlots(openPage());
};

tray.onpointerdown = (event) => {
  if (!dialog.open) return;
  dragFrom = shareAt(event);
  tray.setPointerCapture(event.pointerId);
};
tray.onpointermove = (event) => {
  if (!dragFrom) return;
  const to = shareAt(event);
  typeArea([Math.min, Math.max].flatMap((end) => [0, 1].map((axis) => end(dragFrom[axis], to[axis]))));
};
tray.onpointerup = tray.onpointercancel = () => (dragFrom = null);

byId("area-form").oninput = drawDraft;
byId("whole").onclick = () => typeArea([0, 0, 1, 1]);
onTap(byId("save-area"), async () => {
  const { message } = await send("tray", { area: typedArea() }).catch(blaming(dialog.querySelector(".edges")));
  dialog.close();
  showNews(message);
});
