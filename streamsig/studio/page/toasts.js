// One short message at a time, at the foot of the page.

import { byId, h } from "./dom.js";
import { iconButton } from "./widgets.js";

const SHOWN_MS = 7000;
let timer = 0;

/** @param {string} text @param {{failed?: boolean, actions?: Record<string, () => unknown>, picture?: Node}} more */
export function toast(text, { failed = false, actions = {}, picture } = {}) {
  const buttons = Object.entries(actions).map(([title, act]) =>
    h("button.quiet", { onclick: () => [hideToast(), act()] }, title),
  );
  const holder = byId("toasts");
  // An open dialog makes the rest of the page inert.
  (document.querySelector("dialog[open]") ?? document.body).append(holder);
  holder.replaceChildren(
    h(
      "div.toast",
      { class: failed && "failed" },
      picture,
      h("span", {}, text),
      buttons,
      iconButton("close", "Dismiss", hideToast),
    ),
  );
  clearTimeout(timer);
  timer = setTimeout(hideToast, failed ? 2 * SHOWN_MS : SHOWN_MS);
}

export function hideToast() {
  byId("toasts").replaceChildren();
  document.body.append(byId("toasts"));
}
