// Shows the page that the address names. Going between them asks nothing of the device.

import { redraw } from "./device.js";
import { byId } from "./dom.js";

const pages = [...document.querySelectorAll(".page")];
const links = [...document.querySelectorAll("nav a")];

export const openPage = () => pages.find((page) => page.dataset.address === location.pathname);

export function fillSlots(holder) {
  for (const slot of holder.querySelectorAll("[data-slot]")) slot.append(byId(slot.dataset.slot));
}

export function showPage() {
  const page = openPage();
  for (const dialog of document.querySelectorAll("dialog[open]")) dialog.close();
  for (const other of pages) other.hidden = other !== page;
  for (const link of links) link.setAttribute("aria-current", link.pathname === location.pathname && "page");
  fillSlots(page);
  document.body.dataset.page = page.id;
  document.title = `${page.querySelector("h1").textContent} · Bluesday`;
  redraw();
}

export function goTo(address) {
  if (address !== location.pathname) history.pushState(null, "", address);
  showPage();
  document.querySelector("main").scrollTo(0, 0);
  openPage().querySelector("h1").focus({ preventScroll: true });
}

for (const link of links) {
  link.onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    goTo(link.pathname);
  };
}
window.onpopstate = showPage;
