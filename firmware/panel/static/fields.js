// The controls of a settings form. Each maker takes a setting's value, and gives its element and a way to read it.

import { make } from "./dom.js";

const labelled = (label, control) => make("label", {}, label, control);

export const toggle = (label) => (value) => {
  const element = make("button", { type: "button", class: "switch", role: "switch", "aria-checked": value }, label);
  const read = () => element.getAttribute("aria-checked") === "true";
  element.onclick = () => {
    element.setAttribute("aria-checked", !read());
    element.dispatchEvent(new Event("change", { bubbles: true }));
  };
  return { element, read };
};

// Each option is a value and its words. A value that was typed into the file is offered too.
export const choice = (label, options, inWords = String) => (value) => {
  const all = options.some(([known]) => known === value) ? options : [...options, [value, inWords(value)]];
  const select = make("select", {}, all.map(([known, words]) => make("option", { selected: known === value ? "" : null }, words)));
  return { element: labelled(label, select), read: () => all[select.selectedIndex][0] };
};

export const text = (label, attributes = {}) => (value) => {
  const input = make("input", { value, autocomplete: "off", autocapitalize: "none", spellcheck: false, ...attributes });
  return { element: labelled(label, input), read: () => input.value };
};

export const number = (label, min, max) => (value) => {
  const { element, read } = text(label, { type: "number", min, max, required: "" })(value);
  return { element, read: () => Number(read()) };
};

export const several = (makers) => (values) => {
  const parts = makers.map((maker, place) => maker(values[place]));
  return { element: make("div", { class: "pair" }, parts.map(({ element }) => element)), read: () => parts.map(({ read }) => read()) };
};

// Those that are chosen keep their order, and new ones follow.
export const someOf = (legend, options) => (chosen) => {
  const parts = new Map(options.map(([value, words]) => [value, toggle(words)(chosen.includes(value))]));
  const element = make("fieldset", {}, make("legend", {}, legend), [...parts.values()].map((part) => part.element));
  return { element, read: () => [...new Set([...chosen, ...parts.keys()])].filter((value) => parts.get(value).read()) };
};

// The device never sends the password back, so an empty box means no change.
export const password = (isSet) => () => {
  const box = text("Password", { type: "password", autocomplete: "new-password", placeholder: isSet ? "Unchanged" : null })("");
  const remove = toggle("Remove the password")(false);
  return { element: make("div", {}, box.element, isSet && remove.element), read: () => (remove.read() ? "" : box.read() || undefined) };
};
