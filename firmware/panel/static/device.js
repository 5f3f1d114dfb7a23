// Follows the device's state, from which everything is drawn, and sends it commands.

import { Unreachable, ask, pause } from "./api.js";
import { showConnection } from "./messages.js";

const COMMAND_WITHIN_S = 8;
// The page waits this much longer than the device may, so that a command which it gives up on can no longer begin.
const GRACE_S = 3;
const BACK_WITHIN_S = 30;
const NOT_LET_IN = 401;
const UNANSWERED = "The device did not answer. Unless the page shows that change, it was not made, and will not be.";

export let state = null;
const drawers = [];
let clockAheadS = 0;
let asked = 0;
let answered = 0;
let awayUntilS = 0;
let sending = Promise.resolve();

const nowS = () => performance.now() / 1000;

export const onState = (draw) => drawers.push(draw);

export function redraw() {
  if (state) for (const draw of drawers) draw(state);
}

// This phone has been shut out. The same address now gives the page that asks to be let in.
async function leaveForPairing() {
  document.body.hidden = true;
  location.reload();
  await new Promise(() => {}); // Nothing goes on meanwhile.
}

export async function refresh() {
  const number = ++asked;
  const { body, error } = await ask("/api/state").catch((error) => ({ error }));
  if (number < answered) return; // A later request has overtaken this one.
  answered = number;
  // A restore may change the token, and then its answer brings the new one.
  if (error?.status === NOT_LET_IN && awayUntilS !== Infinity) return leaveForPairing();
  if (!(error instanceof Unreachable && nowS() < awayUntilS)) showConnection(error);
  if (error) return;
  state = body;
  clockAheadS = state.now_s - nowS();
  redraw();
}

// Gives the device's reply once the page shows the change, or throws why there was none. Commands go in
// order, and each one's time runs from the tap, so none waits in line to happen long after.
export async function send(path, body = {}, takesS = 0) {
  const untilS = nowS() + COMMAND_WITHIN_S;
  const reply = sending.then(async () => {
    if (!state || nowS() > untilS) throw new Unreachable();
    const headers = { "Content-Type": "application/json", "X-Not-After": untilS + clockAheadS };
    const waitMs = Math.ceil(1000 * (untilS - nowS() + GRACE_S + takesS));
    return ask(`/api/${path}`, { method: "POST", headers, body: JSON.stringify(body) }, waitMs);
  });
  sending = reply.catch(() => {});
  const { body: answer, error } = await reply.catch((error) => ({ error }));
  if (error instanceof Unreachable) throw new Unreachable(UNANSWERED);
  await refresh();
  if (error) throw error;
  return answer;
}

// Runs a command after which the device starts afresh, and waits until it is back. That gap is no lost connection.
export async function acrossRestart(command) {
  const run = state?.run;
  try {
    awayUntilS = Infinity;
    const answer = await command();
    awayUntilS = nowS() + BACK_WITHIN_S;
    while (state.run === run) {
      if (nowS() > awayUntilS) throw new Unreachable("That was done, but the device has not come back yet.");
      await pause(100);
    }
    return answer;
  } finally {
    awayUntilS = 0;
  }
}

export const allSent = () => sending;
