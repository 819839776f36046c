const SVG = "http://www.w3.org/2000/svg";

const ICONS = {
  alert: "M12 4 3 20h18zM12 10v4M12 17v.1",
  check: "m5 12.5 4.5 4.5L19 7",
  clock: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM12 7v5l3 2",
  cross: "m6 6 12 12M18 6 6 18",
  download: "M12 4v11m-5-4 5 5 5-5M5 20h14",
  link: "M7 17 17 7M9 7h8v8",
  lock: "M5 11h14v9H5zM8 11V8a4 4 0 0 1 8 0v3",
  shield: "M12 3 5 6v6c0 4 3 7 7 9 4-2 7-5 7-9V6zM9 12l2 2 4-4",
};

export const byId = (id) => document.getElementById(id);

/** Makes an element. A string child is always text, never markup, and an empty child is left out. */
export function h(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat().filter(Boolean));
  return element;
}

export function icon(name) {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("class", "icon");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", ICONS[name]);
  return svg;
}

/** Unlike `disabled`, this leaves the keyboard's focus where it is. */
export function setEnabled(button, isEnabled) {
  const value = String(!isEnabled);
  if (button.getAttribute("aria-disabled") !== value) button.setAttribute("aria-disabled", value);
}

export function onPress(button, act) {
  button.addEventListener("click", () => button.getAttribute("aria-disabled") !== "true" && act());
  return button;
}
