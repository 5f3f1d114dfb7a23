// Asks the device for things. Every request is short, since the server has few threads.

export class Unreachable extends Error {}

export class Refused extends Error {
  constructor({ message, confirm, setting }, status) {
    super(message);
    this.status = status;
    this.needsConfirming = Boolean(confirm);
    this.setting = setting;
  }
}

// Gives the whole answer, as `body` (JSON, or else a blob) and `headers`.
export async function ask(path, options = {}, timeoutMs = 4000) {
  let response, body;
  try {
    response = await fetch(path, { ...options, signal: AbortSignal.timeout(timeoutMs) });
    body = await (response.headers.get("Content-Type")?.includes("json") ? response.json() : response.blob());
  } catch {
    throw new Unreachable("The device did not answer. Try again when it is back.");
  }
  if (!response.ok) throw new Refused(body.message ? body : { message: `The device answered: ${response.statusText}.` }, response.status);
  return { body, headers: response.headers };
}

export const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));

// Runs `work` over and over, never two at once, and not while the page is out of sight.
export async function poll(work, pauseMs) {
  for (;;) {
    if (!document.hidden) await work().catch(() => {});
    await pause(pauseMs);
  }
}

const link = document.createElement("a");

// The file is fetched first. A plain link would leave the panel for an error page when the device is away.
// It gives the answer's headers.
export async function saveAs(name, path, timeoutMs) {
  const { body, headers } = await ask(path, {}, timeoutMs);
  URL.revokeObjectURL(link.href);
  Object.assign(link, { download: name, href: URL.createObjectURL(body) }).click();
  return headers;
}

export async function showPicture(image, blob) {
  const old = image.src;
  image.src = URL.createObjectURL(blob);
  await image.decode().finally(() => URL.revokeObjectURL(old));
}
