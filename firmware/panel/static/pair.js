// Asks the device to let this browser in, and waits for its button.

import { ask, pause } from "./api.js";
import { byId, setText } from "./dom.js";

const BUSY = 409;
const WAIT_FOR_A_TURN_MS = 180000;

const post = async (path, body = {}) => (await ask(`/api/${path}`, { method: "POST", body: JSON.stringify(body) }, 12000)).body;

function show(step, detail = "", number = "") {
  setText(byId("step"), step);
  setText(byId("detail"), detail);
  setText(byId("number"), String(number));
  byId("number").hidden = !number;
}

async function takeTurn() {
  const untilMs = performance.now() + WAIT_FOR_A_TURN_MS;
  for (;;) {
    try {
      return await post("pair");
    } catch (error) {
      if (error.status !== BUSY || performance.now() > untilMs) throw error;
      show("Wait a moment", `${error.message} This page will tell you when to hold it.`);
      await pause(2000);
    }
  }
}

async function pair() {
  byId("again").hidden = true;
  try {
    const { ticket, number, led } = await takeTurn();
    show("Hold the device's button until this page opens", `First check that the device shows ${number}, or that ${led}'s light flickers. You have a minute.`, number);
    let status = "waiting";
    while (status === "waiting") {
      await pause(500);
      ({ status } = await post("pair/answer", { ticket }));
    }
    if (status === "admitted") return location.replace(location.pathname);
    show("This phone was not let in", "The minute ran out, or the device was used for something else.");
  } catch (error) {
    show("This phone was not let in", error.message);
  }
  byId("again").hidden = false;
}

byId("again").onclick = pair;
pair();
