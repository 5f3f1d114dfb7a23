// Builds elements. Text only ever goes in as text nodes, so a name cannot become markup.

const SVG_TAGS = new Set(["svg", "circle", "path", "use"]);

export const byId = (id) => document.getElementById(id);

export function make(tag, attributes = {}, ...children) {
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== null) element.setAttribute(name, value);
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat().filter(Boolean));
  return element;
}

export const icon = (name) => make("svg", { class: "icon" }, make("use", { href: `#${name}-icon` }));

export const capitalised = (word) => word[0].toUpperCase() + word.slice(1);

// Writing the same text again would make a screen reader repeat it.
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

// Calls `draw` only when the value differs from the last one.
export function onChange(draw) {
  let drawn;
  return (value) => {
    const text = JSON.stringify(value);
    if (text !== drawn) draw(value);
    drawn = text;
  };
}

// Marks the one button of a group that has this value.
export function markChosen(group, value) {
  for (const button of group.children) button.setAttribute("aria-pressed", button.value === value);
}
