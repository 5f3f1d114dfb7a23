// The live view: the picture, the tray area and an outline around each die.

import { ask, poll, showPicture } from "./api.js";
import { onState, state } from "./device.js";
import { byId, fill, make, onChange } from "./dom.js";

const PORTRAIT_PX = 160;
const FINGER_PX = 22;
const tray = byId("tray");
const preview = byId("preview");

// How sharp the latest picture is, or null without one.
export let focusScore = null;

export function areaPath(area) {
  const [left, top, right, bottom] = area.map((share, i) => Math.round(share * (i % 2 ? state.view.height : state.view.width)));
  return `M${left} ${top}H${right}V${bottom}H${left}Z`;
}

const outline = ({ x, y, size }, kind) => make("circle", { cx: x, cy: y, r: 0.85 * size, class: kind });

const drawView = onChange((view) => {
  const svg = byId("outlines");
  const draft = svg.querySelector(".draft");
  if (!view) return fill(svg);
  svg.setAttribute("viewBox", `0 0 ${view.width} ${view.height}`);
  document.body.style.setProperty("--aspect", view.width / view.height);
  fill(
    svg,
    make("path", { class: "outside", d: `${areaPath([0, 0, 1, 1])} ${areaPath(view.tray)}` }),
    view.dice.map((die) => outline(die, null)),
    view.doubts.map((spot) => outline(spot, "doubt")),
    draft,
  );
});

// Where the pointer is, in the camera's pixels.
export const pointAt = (event) => new DOMPoint(event.clientX, event.clientY).matrixTransform(byId("outlines").getScreenCTM().inverse());

// The place in the list of the spot that a tap was meant for, or -1.
export function spotAt(event, spots) {
  const { x, y } = pointAt(event);
  const distances = spots.map((spot) => Math.hypot(spot.x - x, spot.y - y));
  const nearest = distances.indexOf(Math.min(...distances));
  const finger = FINGER_PX / byId("outlines").getScreenCTM().a;
  return distances[nearest] < spots[nearest]?.size + finger ? nearest : -1;
}

// One die, cut out of the picture.
export function portraitOf({ x, y, size }) {
  const canvas = make("canvas", { width: PORTRAIT_PX, height: PORTRAIT_PX });
  const source = [x - size, y - size, 2 * size, 2 * size].map((length) => (length * preview.naturalWidth) / state.view.width);
  canvas.getContext("2d").drawImage(preview, ...source, 0, 0, PORTRAIT_PX, PORTRAIT_PX);
  return canvas;
}

// Asking for the picture also keeps the camera awake, so a page with no tray does not ask.
async function loadPicture() {
  if (tray.closest("[hidden]")) return;
  const { body, headers } = await ask("/api/preview.jpg");
  focusScore = body.size ? Number(headers.get("X-Focus-Score")) : null;
  if (body.size) await showPicture(preview, body);
  preview.hidden = !body.size;
  byId("no-picture").hidden = Boolean(body.size);
}

onState(({ view }) => drawView(view));
poll(loadPicture, 150);
