// The controls of a settings form. Each takes a row of the form and its value, and gives its element and a way to read it.

import { make } from "./dom.js";

const labelled = (label, control) => make("label", {}, label, control);

const toggle = ({ label }, value) => {
  const element = make("button", { type: "button", class: "switch", role: "switch", "aria-checked": value }, label);
  const read = () => element.getAttribute("aria-checked") === "true";
  element.onclick = () => {
    element.setAttribute("aria-checked", !read());
    element.dispatchEvent(new Event("change", { bubbles: true }));
  };
  return { element, read };
};

// Each option is a value and its words. A value that was typed into the file is offered too.
const choice = ({ label, options, hex, unit = "" }, value) => {
  const words = hex ? `0x${value.toString(16).toUpperCase()}` : value + unit;
  const all = options.some(([known]) => known === value) ? options : [...options, [value, words]];
  const select = make("select", {}, all.map(([known, name]) => make("option", { selected: known === value ? "" : null }, name)));
  return { element: labelled(label, select), read: () => all[select.selectedIndex][0] };
};

const text = ({ label, type }, value, attributes = {}) => {
  const input = make("input", { type, value, autocomplete: "off", autocapitalize: "none", spellcheck: false, ...attributes });
  // A time that is only half typed has an empty value, which would mean all day.
  return { element: labelled(label, input), read: () => (input.validity.badInput ? null : input.value) };
};

const number = (row, value) => {
  const { element, read } = text(row, value, { min: row.min, max: row.max });
  return { element, read: () => (read() ? Number(read()) : null) };
};

const pair = ({ labels, options }, values) => {
  const parts = labels.map((label, place) => choice({ label, options }, values[place]));
  return { element: make("div", { class: "pair" }, parts.map(({ element }) => element)), read: () => parts.map(({ read }) => read()) };
};

// Those that are chosen keep their order, and new ones follow.
const someOf = ({ label: legend, options }, chosen) => {
  const parts = new Map(options.map(([value, label]) => [value, toggle({ label }, chosen.includes(value))]));
  const element = make("fieldset", {}, make("legend", {}, legend), [...parts.values()].map((part) => part.element));
  return { element, read: () => [...new Set([...chosen, ...parts.keys()])].filter((value) => parts.get(value).read()) };
};

// The device never sends the password back, so an empty box means no change.
const password = (row) => {
  const box = text(row, "", { autocomplete: "new-password", placeholder: row.is_set ? "Unchanged" : null });
  const remove = toggle({ label: "Remove the password" }, false);
  return { element: make("div", {}, box.element, row.is_set && remove.element), read: () => (remove.read() ? "" : box.read() || undefined) };
};

export const CONTROLS = { toggle, choice, text, time: text, number, pair, someOf, password };
