// Talks to the device. Every request is short, since the server has few threads.

import { byId, setText } from "./dom.js";

export async function ask(path, options = {}, timeoutMs = 4000) {
  let response;
  try {
    response = await fetch(`/api/${path}`, { ...options, signal: AbortSignal.timeout(timeoutMs) });
  } catch {
    throw new Error("Connection lost. Trying again…");
  }
  if (!response.ok) {
    const body = await response.json().catch(() => ({}));
    throw new Error(body.message ?? `The device answered: ${response.statusText}.`);
  }
  return response;
}

// Posts a command, and gives whether the device took it.
export async function send(path, body = {}) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  try {
    await (await ask(path, options, 15000)).json();
    return true;
  } catch (error) {
    setText(byId("notice"), error.message);
    return false;
  }
}

// Runs `work` over and over, never two at once, and not while the page is out of sight.
export async function poll(work, pauseMs) {
  for (;;) {
    if (!document.hidden) await work().catch(() => {});
    await new Promise((resume) => setTimeout(resume, pauseMs()));
  }
}

export async function showPicture(image, response) {
  const old = image.src;
  image.src = URL.createObjectURL(await response.blob());
  await image.decode().finally(() => URL.revokeObjectURL(old));
}
