// Small parts that several screens use.

import { h } from "./dom.js";
import { colourOf } from "./state.js";

const ICONS = {
  close: "M6 6l12 12M18 6L6 18",
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  back: "M14 6l-6 6 6 6",
  forward: "M10 6l6 6-6 6",
  pen: "M4 20l1-4L16 5l3 3L8 19zM14 7l3 3",
  bin: "M5 7h14M10 7V4h4v3M7 7l1 13h8l1-13",
  undo: "M9 5L4 10l5 5M4 10h10a5 5 0 010 10h-3",
  play: "M8 5v14l11-7z",
  pause: "M8 5v14M16 5v14",
  film: "M4 6h11v12H4zM15 11l5-3v8l-5-3",
  figure: "M12 4a1.6 1.6 0 100 3.2A1.6 1.6 0 0012 4M5 9l7 1 7-3M12 10v4l-3 6M12 14l3 6",
  keys: "M3 7h18v11H3zM7 11h.01M11 11h.01M15 11h2M8 15h8",
  download: "M12 4v11M7 11l5 5 5-5M5 20h14",
  upload: "M12 16V5M7 9l5-5 5 5M5 20h14",
  warning: "M12 4l9 16H3zM12 10v4M12 17h.01",
};

/** @param {keyof typeof ICONS} name */
export function icon(name) {
  return h("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": true }, h("path", { d: ICONS[name] }));
}

/** @param {keyof typeof ICONS} name @param {string} title @param {(event: Event) => unknown} onclick */
export function iconButton(name, title, onclick) {
  return h("button.quiet.square", { type: "button", title, "aria-label": title, onclick }, icon(name));
}

/** @param {string} text @param {boolean} checked @param {(on: boolean) => unknown} change */
export function toggle(text, checked, change) {
  const onchange = (/** @type {{target: HTMLInputElement}} */ { target }) => change(target.checked);
  return h("label.switch", {}, h("input", { type: "checkbox", role: "switch", checked, onchange }), text);
}

/** @param {string} title @param {[string, string][]} options values and their names
 * @param {string} value @param {(value: string) => unknown} change */
export function select(title, options, value, change) {
  const onchange = (/** @type {{target: HTMLSelectElement}} */ { target }) => change(target.value);
  const items = options.map(([value, name]) => h("option", { key: value, value }, name));
  return h("select", { "aria-label": title, value, onchange }, items);
}

/** @param {string} title @param {[string, string][]} options values and their names
 * @param {string} chosen @param {(value: string) => unknown} change */
export function segments(title, options, chosen, change) {
  const buttons = options.map(([value, name]) =>
    h("button", { "aria-pressed": value === chosen, onclick: () => change(value) }, name),
  );
  return h("div.segments", { role: "group", "aria-label": title }, buttons);
}

/** A button in a gesture's colour, with the digit that stands for it.
 * @param {string} label @param {number} index @param {import("./dom.js").Props} props */
export function labelChip(label, index, props) {
  const digit = index < 9 && key(String(index + 1));
  return h(
    "button.chip",
    { key: label, style: tint(label), title: label, ...props },
    h("i.dot"),
    name(label),
    digit,
  );
}

/** A user's text, cut short where it does not fit. @param {string} text */
export function name(text) {
  return h("bdi.name", {}, text);
}

/** @param {string} text */
export function key(text) {
  return h("kbd", { "aria-hidden": true }, text);
}

/** @param {string} label */
export function tint(label) {
  return `--tint: ${colourOf(label)};`;
}

/** @param {number} share */
export function bar(share) {
  return h("div.bar", { style: `--share: ${share.toFixed(2)}` });
}

/** @param {string} text @param {boolean} failed */
export function note(text, failed = false) {
  return h("p.note", { key: text, class: failed && "failed" }, icon("warning"), h("span", {}, text));
}

/** @param {number} count @param {string} thing */
export function counted(count, thing) {
  return `${count} ${thing}${count === 1 ? "" : "s"}`;
}

/** The digit of a key from 1 to 9 as an index, on any keyboard layout. @param {KeyboardEvent} event */
export function digitIndex(event) {
  return Number(/^(?:Digit|Numpad)([1-9])$/.exec(event.code)?.[1] ?? 0) - 1;
}
