// The settings: a form for each group of them, and the mistakes in their file.

import { ask } from "./api.js";
import { acrossRestart, onState, send, state } from "./device.js";
import { confirmed, openDialog } from "./dialogs.js";
import { byId, capitalised, fill, make, onChange, setText } from "./dom.js";
import { choice, number, password, several, someOf, text, toggle } from "./fields.js";
import { showNews } from "./messages.js";
import { onTap } from "./taps.js";

const named = (values) => values.map((value) => [value, capitalised(value)]);
const hex = (address) => `0x${address.toString(16).toUpperCase()}`;
const address = (label, usual) => choice(label, usual.map((value) => [value, hex(value)]), hex);
const COLOURS = named(["blue", "white", "red", "green", "yellow", "black"]);
const DAYS = named(["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"]);
const REMINDERS = [[false, "None"], [0, "As it begins"], [15, "15 minutes before"], [60, "An hour before"], [1440, "A day before"]];
const hasOled = (now) => now["display.oled"] !== "none";
const hasBroker = (now) => now["mqtt.host"] !== "";

// A row is a setting's key, its control, and when it applies.
const GROUPS = {
  displays: () => ({
    title: "Displays",
    hint: "A stick works only if Bluesday was installed with --stick.",
    rows: [
      ["display.leds", toggle("Seven LEDs")],
      ["display.oled", choice("OLED", [["none", "None"], ["ssd1306", "SSD1306 (most 0.96 inch ones)"], ["sh1106", "SH1106 (most 1.3 inch ones)"]])],
      ["display.oled_address", address("The OLED's address", [0x3c, 0x3d]), hasOled],
      ["display.oled_upside_down", toggle("The OLED is upside down"), hasOled],
      ["display.lcd", toggle("16x2 LCD")],
      ["display.lcd_address", address("The LCD's address", [0x27, 0x3f]), (now) => now["display.lcd"]],
      ["display.stick", toggle("Stick of eight pixels")],
      ["display.stick_brightness", number("The stick's brightness, 1 to 100", 1, 100), (now) => now["display.stick"]],
      ["display.stick_reversed", toggle("The week begins far from the wires"), (now) => now["display.stick"]],
      ["display.blank_after_s", number("Seconds until it goes dark", 1, 86400), (now) => hasOled(now) || now["display.lcd"]],
    ],
  }),
  camera: () => ({
    title: "Camera",
    rows: [
      ["camera.source", choice("Which camera", [["pi", "The Pi's camera module"], ["usb:0", "The first webcam"], ["usb:1", "The second webcam"]])],
      ["camera.mains_hz", choice("If lamps make the picture flicker", [[0, "They do not"], [50, "50 Hz mains"], [60, "60 Hz mains"]])],
    ],
  }),
  games: ({ games, values }) => ({
    title: "Dice and games",
    hint: String(values.dice) !== String(state.colours) && `The dice in use are ${state.colours.join(" and ")}, which were not chosen here.`,
    rows: [
      ["dice", several([choice("Plays blue", COLOURS), choice("Plays white", COLOURS)])],
      ["games", someOf("Holding the button goes through", named(games))],
      ["mode", choice("The game at start-up", named(games))],
      ["auto", toggle("Answer throws without a press")],
    ],
  }),
  week: () => ({
    title: "Week and calendar",
    hint: "The events' title is under Weeks.",
    rows: [
      ["first_day", choice("The week begins on", DAYS)],
      ["calendar.time", text("Events begin at (empty is all day)", { type: "time" })],
      ["calendar.minutes", number("And last for, in minutes", 1, 1440), (now) => now["calendar.time"] !== ""],
      ["calendar.reminder_minutes", choice("Reminder", REMINDERS, (minutes) => `${minutes} minutes before`)],
    ],
  }),
  mqtt: ({ has_password: hasPassword }) => ({
    title: "MQTT",
    rows: [
      ["mqtt.host", text("The broker's name or address (empty is off)")],
      ["mqtt.port", number("Port (0 is the usual one)", 0, 65535), hasBroker],
      ["mqtt.username", text("User name"), hasBroker],
      ["mqtt.password", password(hasPassword), hasBroker],
      ["mqtt.tls", toggle("Encrypt with TLS"), hasBroker],
      ["mqtt.topic", text("Topics begin with"), hasBroker],
      ["mqtt.discovery", toggle("Announce to Home Assistant"), hasBroker],
    ],
  }),
};

const form = byId("settings-form");
let changes = () => ({});
let inTheFile = {}; // Its mistakes when a form was last opened. It may have been edited since the device started.

async function openGroup(name) {
  const { body: settings } = await ask("/api/settings");
  inTheFile = { run: state.run, mistakes: settings.mistakes };
  const { title, hint, rows } = GROUPS[name](settings);
  const controls = rows.map(([key, maker, applies = () => true]) => {
    const { element, read } = maker(settings.values[key]);
    const flagged = settings.set_by_flags.includes(key);
    const note = flagged && make("p", { class: "hint" }, "The command that runs the device sets this.");
    return { key, read, applies, flagged, row: make("fieldset", {}, element, note) };
  });
  const now = () => Object.fromEntries(controls.map(({ key, read }) => [key, read()]));
  form.oninput = form.onchange = () => {
    for (const { row, applies, flagged } of controls) {
      row.hidden = !applies(now());
      row.disabled = row.hidden || flagged;
    }
  };
  // Only what was changed is sent, so that two phones do not undo each other.
  const isChanged = ({ key, read, row }) => !row.disabled && JSON.stringify(read()) !== JSON.stringify(settings.values[key]);
  changes = () => Object.fromEntries(controls.filter(isChanged).map(({ key, read }) => [key, read()]));
  setText(byId("settings-title"), title);
  fill(byId("settings-rows"), controls.map(({ row }) => row), hint && make("p", { class: "hint" }, hint));
  form.onchange();
  openDialog(byId("settings"));
}

const drawWarnings = (id) => onChange((texts) => fill(byId(id), texts.map((words) => make("li", { class: "warning" }, words))));
const drawMistakes = drawWarnings("mistake-list");
const drawTroubles = drawWarnings("troubles");

onState(({ run, mistakes: atStart, troubles, displays }) => {
  const mistakes = inTheFile.run === run ? inTheFile.mistakes : atStart;
  byId("mistakes").hidden = !mistakes.length;
  drawMistakes(mistakes);
  drawTroubles(troubles);
  setText(byId("displays-state"), capitalised(displays.join(", ") || "none"));
});

for (const button of document.querySelectorAll("[data-settings]")) onTap(button, () => openGroup(button.dataset.settings));

onTap(byId("save-settings"), async () => {
  if (!form.reportValidity()) return;
  const changed = Object.keys(changes()).length;
  if (changed) await acrossRestart(() => send("settings", changes()));
  byId("settings").close();
  showNews(changed ? "Saved, and in use." : "Nothing was changed.");
});
onTap(byId("hello"), async () => {
  await send("hello");
  showNews("The lights should fill from the first day to the last, and each screen should say Hello.");
});
onTap(byId("mend"), async () => {
  if (await confirmed("Leave those lines out?", "They stay in the file as comments, and the defaults take their place.", "Leave out")) {
    await acrossRestart(() => send("settings/mend"));
  }
});
