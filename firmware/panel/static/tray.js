// The live view: the picture, the outlines of the dice, and choosing the tray area.

import { ask, poll, send, showPicture } from "./api.js";
import { byId, fill, make, setText } from "./dom.js";

const form = byId("area");
const edges = [...form.querySelectorAll("input")];
let view = null;
let dragFrom = null;

const typedArea = () => edges.map((edge) => edge.value / 100);
const typeArea = (area) => edges.forEach((edge, i) => (edge.value = Math.round(area[i] * 100)));

function outline({ x, y, size }, label, kind) {
  const half = size * 0.78;
  const font = view.width / 30;
  return [
    make("rect", { x: x - half, y: y - half, width: 2 * half, height: 2 * half, rx: size / 5, class: kind }),
    make("text", { x, y: y - half > font * 1.4 ? y - half - font * 0.4 : y + half + font, "font-size": font }, label),
  ];
}

export function drawView(latest = view) {
  view = latest;
  const svg = byId("outlines");
  if (!view) return fill(svg);
  const { width, height } = view;
  const [left, top, right, bottom] = (form.hidden ? view.tray : typedArea()).map((share, i) => share * (i % 2 ? height : width));
  svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  fill(
    svg,
    make("path", { d: `M0 0H${width}V${height}H0Z M${left} ${top}H${right}V${bottom}H${left}Z` }),
    view.dice.flatMap((die) => outline(die, `${die.colour} ${die.value}`, null)),
    view.doubts.flatMap((spot) => outline(spot, "?", "doubt")),
  );
}

function choosing(on) {
  if (on) typeArea(view?.tray ?? [0, 0, 1, 1]);
  form.hidden = !on;
  byId("view").classList.toggle("choosing", on);
  byId("set-area").setAttribute("aria-expanded", on);
  drawView();
}

async function saveArea(area) {
  if (!(await send("tray", { area }))) return;
  choosing(false);
  byId("set-area").focus();
}

function shareAt(event) {
  const box = byId("view").getBoundingClientRect();
  return [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height].map((n) => Math.min(1, Math.max(0, n)));
}

export function startTray() {
  const picture = byId("view");
  picture.onpointerdown = (event) => {
    if (form.hidden) return;
    dragFrom = shareAt(event);
    picture.setPointerCapture(event.pointerId);
  };
  picture.onpointermove = (event) => {
    if (!dragFrom) return;
    const to = shareAt(event);
    typeArea([Math.min, Math.max].flatMap((end) => [0, 1].map((axis) => end(dragFrom[axis], to[axis]))));
    drawView();
  };
  picture.onpointerup = picture.onpointercancel = () => (dragFrom = null);
  form.oninput = () => drawView();
  form.onsubmit = (event) => {
    event.preventDefault();
    saveArea(typedArea());
  };
  byId("whole").onclick = () => saveArea([0, 0, 1, 1]);
  byId("set-area").onclick = () => choosing(form.hidden);
  byId("calibrate").onclick = () => send("calibrate");

  poll(async () => {
    const response = await ask("preview.jpg");
    const score = response.headers.get("X-Focus-Score");
    if (score) await showPicture(byId("preview"), response);
    byId("preview").hidden = !score;
    byId("no-picture").hidden = Boolean(score);
    setText(byId("focus"), score ? `Focus ${score}` : "");
  }, () => 150);
}
