// Asks the device to let this browser in, and shows the number that a person must give it.

import { Unreachable, ask, pause } from "./api.js";
import { byId, setText } from "./dom.js";

const post = async (path) => (await ask(`/api/${path}`, { method: "POST" }, 12000)).body;

function show(step, { number, leds } = {}) {
  setText(byId("step"), step);
  setText(byId("number"), String(number ?? ""));
  byId("number").hidden = byId("how").hidden = !number;
  leds?.forEach((led, place) => {
    const digit = String(number)[place];
    setText(byId(`digit-${place + 1}`), `Tap ${digit === "1" ? "once" : `${digit} times`}, to ${digit} or ${led}'s light. Then hold.`);
  });
}

// While the device is away the number is hidden, since a restart may give it to another phone.
async function follow() {
  try {
    return await post("pair/answer");
  } catch (error) {
    if (error instanceof Unreachable) return { status: "waiting" };
    throw error;
  }
}

async function pair() {
  byId("again").hidden = true;
  try {
    let request = await post("pair");
    while (request.status === "waiting") {
      show(request.number ? "Give the device this number" : "The device is not answering. Trying again…", request);
      await pause(700);
      request = await follow();
    }
    if (request.status === "admitted") return location.replace(location.pathname === "/pair" ? "/" : location.pathname);
    show("That number has run out.");
  } catch (error) {
    show(error.message);
  }
  byId("again").hidden = false;
}

byId("again").onclick = pair;
pair();
